// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

package crd

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/kube-categories/kube-categories/internal/files/manifest"
)

var componentKind = regexp.MustCompile(`(?m)^kind:\s*["']?Component\b`)

// build is a build of a kustomization, with what its output and its local inputs hold.
type build struct {
	*manifest.Build
	output *content
	inputs []buildInput
}

type buildInput struct {
	manifest.File
	*content
}

// buildAll builds the kustomizations among the files, and then the targets of
// -k. A base is built on its own too, since it can be installed so. It returns
// the files that are left to read.
func (r *reader) buildAll(ctx context.Context, files []manifest.File) []manifest.File {
	var builds []build
	scanned := map[string]*content{}
	for _, f := range files {
		if !f.IsKustomization() {
			continue
		}
		// A component means nothing until another kustomization uses it.
		if data, _ := f.Read(); !componentKind.Match(data) {
			b := r.Build(ctx, f, nil)
			if b.Err != nil && len(b.Gaps) > 0 {
				b = r.Build(ctx, f, patchesOtherKind)
			}
			builds = append(builds, scanBuild(b, scanned))
		}
	}
	for _, f := range r.Targets() {
		builds = append(builds, scanBuild(r.Build(ctx, f, nil), scanned))
	}

	// settled holds the inputs of the builds that succeeded and lack no file. Any
	// other input with a definition is checked as it stands.
	settled := sets.New[string]()
	for _, b := range builds {
		if b.Err != nil {
			continue
		}
		for _, f := range b.inputs {
			r.built.Insert(f.Real)
			if !slices.ContainsFunc(b.Gaps, func(g manifest.Gap) bool { return g.IsLocal }) {
				settled.Insert(f.Real)
			}
		}
	}
	for _, b := range builds {
		relevant := b.Named
		for _, f := range b.inputs {
			if f.relevant() && !settled.Has(f.Real) {
				relevant = true
				if !r.Excludes(f.File) {
					files = append(files, f.File)
				}
			}
		}
		r.reportGaps(b, relevant)
		if b.Err != nil {
			r.reportFailure(b, relevant)
		} else {
			r.addOutput(b)
		}
	}
	return slices.DeleteFunc(files, func(f manifest.File) bool { return r.built.Has(f.Real) && !f.Named })
}

func patchesOtherKind(patch []byte) bool { return has(patch, "kind") && !mentionsKind(patch) }

// scanBuild scans an input only once, since overlays share their bases.
func scanBuild(b *manifest.Build, scanned map[string]*content) build {
	result := build{Build: b, output: scan(b.Output)}
	b.Output = nil // The outputs of a repository's builds would add up.
	for _, f := range b.Inputs {
		if f.Real == "" {
			continue
		}
		if scanned[f.Real] == nil {
			data, _ := f.Read() // The build has just read it.
			scanned[f.Real] = scan(data)
		}
		result.inputs = append(result.inputs, buildInput{f, scanned[f.Real]})
	}
	return result
}

func (r *reader) reportGaps(b build, relevant bool) {
	for _, g := range b.Gaps {
		if !r.Excludes(g.File) {
			r.Problems.Add(manifest.Class{Broken: g.IsLocal && relevant, Missing: !errors.Is(g.Err, manifest.ErrPlugin)}, g.Name, g.Err)
		}
	}
}

// reportFailure reports a failed build, unless the build is known to involve no definition.
func (r *reader) reportFailure(b build, relevant bool) {
	// A patch may be meant for an object in one of the entries that were left out.
	class := manifest.Class{Broken: len(b.Gaps) == 0, Missing: !b.Fetched && (len(b.Gaps) > 0 || b.LacksFile)}
	switch {
	case manifest.IsLimit(b.Err):
		r.Problems.Add(manifest.Broken, b.Name, b.Failure())
	case errors.Is(b.Err, manifest.ErrPlugin), !relevant && errors.Is(b.Err, manifest.ErrNotKustomization):
		r.Problems.Add(manifest.Unresolved, b.Name, b.Failure())
	case relevant:
		r.Problems.Add(class, b.Name, b.Failure())
	case slices.ContainsFunc(b.inputs, func(f buildInput) bool { return len(f.categories)+len(f.categoryErrors) > 0 }):
		r.categoryProblems.Add(class, b.Name, b.Failure())
	}
}

func (r *reader) addOutput(b build) {
	// A definition that the build has not changed is best named by its own file.
	origins := map[string]Definition{}
	for _, f := range b.inputs {
		for _, d := range f.definitions {
			d.file, d.Source = f.Name, fmt.Sprint(f.Name, ":", d.line)
			origins[d.fingerprint()] = d
		}
	}
	for _, d := range b.output.definitions {
		f, source := b.File, b.Name
		if origin, ok := origins[d.fingerprint()]; ok {
			f.Name, source = origin.file, origin.Source
		}
		d.inputs = len(b.Inputs)
		if !r.Excludes(f) {
			r.add(d, f, source)
		}
	}
	for _, category := range b.output.categories {
		category.inputs = len(b.Inputs)
		r.addCategory(category, b.File, b.Name)
	}
	r.reportFlaws(manifest.File{Name: b.Name + " as built"}, b.output, manifest.Broken)
}
