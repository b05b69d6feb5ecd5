// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

package manifest

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"
)

// maxErrors keeps a folder of another format from filling the screen.
const maxErrors = 10

// Objects returns what applying the input would create or update. A gate must not pass on a part of its input,
// so Objects fails if any part cannot be read or built, or if an argument names no object.
func Objects(ctx context.Context, o Options) ([]Object, error) {
	l := &lister{Input: &Input{options: o, strict: true}, withObjects: sets.New[int]()}
	if err := l.read(ctx, func(*Input) { l.list(ctx) }); err != nil {
		return nil, err
	}
	var errs []error
	for _, p := range l.Problems[:min(len(l.Problems), maxErrors)] {
		errs = append(errs, errors.New(p.String()))
	}
	if more := len(l.Problems) - maxErrors; more > 0 {
		errs = append(errs, fmt.Errorf("and %d more", more))
	}
	switch {
	case len(errs) > 0:
		return nil, errors.Join(errs...)
	case len(l.Charts) == 0 && l.HasValues():
		return nil, errNoChart
	case len(l.objects) == 0:
		return nil, errors.New("the input names no object")
	}
	return l.objects, nil
}

// lister collects the objects of an input.
type lister struct {
	*Input
	objects []Object
	// withObjects holds the Order of each argument that has led to an object.
	withObjects sets.Set[int]
}

func (l *lister) list(ctx context.Context) {
	targets := l.Targets()
	files := slices.Concat(l.Files, targets)

	// A base, a patch or a listed resource is applied only as part of the build that uses it. But a base that the
	// user also gives as an argument of its own is applied too.
	type use struct {
		argument int
		path     string
	}
	builds, used := map[int]*Build{}, sets.New[use]()
	for i, f := range files {
		if !f.IsKustomization() && !f.mayFetch {
			continue
		}
		builds[i] = l.Build(ctx, f, nil)
		for _, input := range builds[i].Inputs {
			if builds[i].Err == nil && input.Real != f.Real {
				used.Insert(use{f.Order, input.Real})
			}
		}
	}
	for i, f := range files {
		switch {
		case ctx.Err() != nil, !f.Named && used.Has(use{f.Order, f.Real}):
		case builds[i] != nil:
			l.addBuild(builds[i])
		default:
			l.addFile(f)
		}
	}
	for _, c := range l.Charts {
		if !c.IsLibrary() {
			l.addChart(ctx, c)
		}
	}

	// A failed command at the head of a pipe leaves an empty argument, which the others must not hide.
	if len(l.Problems) == 0 {
		for _, argument := range slices.Concat(l.arguments, targets) {
			if !l.withObjects.Has(argument.Order) {
				l.Problems.Add(Broken, argument.Name, errors.New("it names no object"))
			}
		}
	}
}

func (l *lister) addFile(f File) {
	data, err := f.Read()
	if err != nil {
		l.Problems.Add(Broken, f.Name, err)
		return
	}
	objects, errs := parseObjects(data, func(line int) string { return fmt.Sprint(f.Name, ":", line) })
	l.Problems.Add(Broken, f.Name, errs...)
	l.add(f, objects)
}

func (l *lister) addBuild(b *Build) {
	for _, gap := range b.Gaps {
		l.Problems.Add(Missing, gap.Name, gap.Err)
	}
	if b.Err != nil {
		l.Problems.Add(Broken, b.Name, b.Failure())
		return
	}
	objects, errs := parseObjects(b.Output, func(int) string { return b.Name })
	l.Problems.Add(Broken, b.Name+" as built", errs...)
	l.add(b.File, objects)
}

// addChart leaves out hooks, which are no part of a release and may be deleted once they have run.
func (l *lister) addChart(ctx context.Context, c *Chart) {
	output, err := l.options.Helm.template(ctx, c.Real, "--include-crds", "--no-hooks")
	if err != nil {
		l.Problems.Add(Broken, c.Name, fmt.Errorf("cannot render: %w", err))
		return
	}
	objects, errs := parseObjects(output, func(int) string { return c.Name })
	l.Problems.Add(Broken, c.Name+" as rendered", errs...)
	// This is the release name that "helm template" makes up. No object in the cluster has it, so --for=delete
	// would succeed at once.
	if slices.ContainsFunc(objects, func(o Object) bool { return strings.Contains(o.Namespace+"/"+o.Name, "release-name") }) {
		l.Problems.Add(Unresolved, c.Name, errors.New(`its objects are named after the release; pipe "helm get manifest RELEASE" to -f -`))
	}
	l.add(c.File, objects)
}

func (l *lister) add(from File, objects []Object) {
	if len(objects) > 0 {
		l.withObjects.Insert(from.Order)
	}
	l.objects = append(l.objects, objects...)
}
