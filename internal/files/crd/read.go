// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

// Package crd finds what may define a category in the documents that package
// manifest reads. Each such thing becomes either a Definition or a Problem, and
// a faulty part of the input is passed over if it can hold none.
package crd

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/kube-categories/kube-categories/internal/files/manifest"
)

// Input is all that was found.
type Input struct {
	// Definitions are in the order in which they would be applied.
	Definitions []Definition
	// Files is the number of files that the definitions come from.
	Files    int
	Problems []manifest.Problem
	Warnings []string

	// Categories are in the order in which they would be applied.
	Categories []Category
	// CategoryProblems are the further parts that may hide a CategoryDefinition.
	CategoryProblems []manifest.Problem
}

// place is where something was found.
type place struct {
	file string
	line int
	// order is that of the argument.
	order int
	// inputs counts the files of the build that it comes from. An overlay has more than its base.
	inputs int
}

// compare puts what a build makes of an object after any plain copy from the same argument.
func (p place) compare(other place) int { return cmp.Or(p.order-other.order, p.inputs-other.inputs) }

// reader collects what the files, the charts and the builds hold.
type reader struct {
	*manifest.Input
	definitions      []Definition
	categories       []Category
	categoryProblems manifest.Problems
	// built holds the real paths of the files that a successful build has used.
	built sets.Set[string]
}

// Read fails only for wrong options, or when ctx ends. Trouble with a part of the input is a Problem.
func Read(ctx context.Context, o manifest.Options) (*Input, error) {
	r := &reader{built: sets.New[string]()}
	_, err := manifest.Read(ctx, o, func(in *manifest.Input) {
		r.Input = in
		files := r.renderAll(ctx)
		files = r.buildAll(ctx, files)
		r.readAll(ctx, files)
	})
	if err != nil {
		return nil, err
	}
	return r.result(), nil
}

// readAll reads files as they stand. One that has several names keeps its first.
func (r *reader) readAll(ctx context.Context, files []manifest.File) {
	names := map[string]string{}
	for _, f := range files {
		first, done := names[f.Real]
		if done && !f.Named || ctx.Err() != nil {
			continue
		}
		if f.Real != "" {
			f.Name = cmp.Or(first, f.Name)
			names[f.Real] = f.Name
		}
		data, err := f.Read()
		if err != nil {
			r.Problems.Add(manifest.Broken, f.Name, err)
			continue
		}
		c := scan(data)
		for _, d := range c.definitions {
			r.add(d, f, fmt.Sprint(f.Name, ":", d.line))
		}
		for _, category := range c.categories {
			r.addCategory(category, f, fmt.Sprint(f.Name, ":", category.line))
		}
		if !r.built.Has(f.Real) {
			r.reportFlaws(f, c, manifest.Broken)
		}
	}
}

func (r *reader) add(d Definition, f manifest.File, source string) {
	d.Source, d.file, d.order = source, f.Name, f.Order
	r.definitions = append(r.definitions, d)
}

func (r *reader) addCategory(c Category, f manifest.File, source string) {
	c.Source, c.order = source, f.Order
	r.categories = append(r.categories, c)
}

var errNotManifest = errors.New("it seems to hold a definition, but is not YAML or JSON; check what it generates with -f -")

// reportFlaws reports what is wrong with a file, if that could hide a category or the user named the file.
func (r *reader) reportFlaws(f manifest.File, c *content, class manifest.Class) {
	if f.Loose {
		class = manifest.Unresolved
	}
	r.categoryProblems.Add(class, f.Name, c.categoryErrors...)
	switch {
	case f.Loose && c.suspect && c.flawed() && f.Refusal != nil:
		r.Problems.Add(class, f.Name, fmt.Errorf("it seems to hold a definition, but Helm refuses its chart: %w", f.Refusal))
		return
	case f.Loose && c.suspect && (c.flawed() || len(c.definitions) == 0) && f.Refusal == nil:
		r.Problems.Add(class, f.Name, errNotManifest)
		return
	case f.Loose:
	case f.Named || c.suspect:
		r.Problems.Add(class, f.Name, slices.Concat(c.syntax[:min(len(c.syntax), maxSyntaxErrors)], c.invalid)...)
	default:
		r.Problems.Add(class, f.Name, c.invalid...)
	}
	if f.Named && !f.BelowKustomization() {
		r.Problems.Add(class, f.Name, c.fragments...)
	}
	r.Problems.Add(manifest.Unresolved, f.Name, c.partial...)
}

// result drops what several builds have in common, and sums up.
func (r *reader) result() *Input {
	slices.SortStableFunc(r.definitions, func(a, b Definition) int { return a.compare(b.place) })
	slices.SortStableFunc(r.categories, func(a, b Category) int { return a.compare(b.place) })
	seen := sets.New[string]()
	repeated := func(key string) bool {
		defer seen.Insert(key)
		return seen.Has(key)
	}
	repeatedProblem := func(p manifest.Problem) bool { return repeated(fmt.Sprint(p, p.Class)) }
	in := &Input{
		Definitions:      slices.DeleteFunc(r.definitions, func(d Definition) bool { return repeated(d.Source + d.fingerprint()) }),
		Problems:         slices.DeleteFunc(r.Problems, repeatedProblem),
		Warnings:         r.Warnings,
		Categories:       slices.DeleteFunc(r.categories, func(c Category) bool { return repeated(c.Source + c.Definition.Name + fmt.Sprint(c.Definition.Spec)) }),
		CategoryProblems: slices.DeleteFunc(r.categoryProblems, repeatedProblem),
	}

	files := sets.New[string]()
	var obsolete []string
	for _, d := range in.Definitions {
		files.Insert(d.file)
		if d.obsolete {
			obsolete = append(obsolete, d.Source)
		}
	}
	in.Files = files.Len()
	if len(obsolete) > 1 {
		obsolete[0] += fmt.Sprintf(" and %d more", len(obsolete)-1)
	}
	if len(obsolete) > 0 {
		in.Warnings = append(in.Warnings, obsolete[0]+": Kubernetes 1.22 and later refuse "+crdGroup+"/v1beta1")
	}
	return in
}
