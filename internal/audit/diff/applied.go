// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

package diff

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/kube-categories/kube-categories/internal/audit/lint"
	"github.com/kube-categories/kube-categories/internal/cluster/definitions"
	"github.com/kube-categories/kube-categories/internal/files/crd"
	"github.com/kube-categories/kube-categories/internal/files/manifest"
	"github.com/kube-categories/kube-categories/internal/text"
	configv1alpha1 "github.com/kube-categories/kube-categories/pkg/apis/config/v1alpha1"
	"github.com/kube-categories/kube-categories/pkg/discovery"
)

// Applied returns the cluster as it would be with the input applied in order.
// It adds its problems and warnings to those of the input.
func Applied(doc *discovery.Document, in *crd.Input) Side {
	last := lastCopies(in)
	defined := *doc
	defined.Definitions = slices.DeleteFunc(slices.Clone(doc.Definitions), func(d configv1alpha1.CategoryDefinition) bool { return last[d.Name] != nil })
	names := slices.Sorted(maps.Keys(last))
	for _, name := range names {
		defined.Definitions = append(defined.Definitions, last[name].Definition)
	}

	snapshot, warnings := lint.Install(&defined, in.Definitions)
	in.Warnings = append(in.Warnings, warnings...)
	for _, name := range names {
		if unmatched := snapshot.Categories.Get(name).Status.UnmatchedEntries; len(unmatched) > 0 {
			in.Warnings = append(in.Warnings, fmt.Sprintf("%s: %s has entries that match nothing: %s", last[name].Source, name, text.List(unmatched, 10)))
		}
	}
	return Of("the cluster with these installed", snapshot)
}

// lastCopies returns the last valid CategoryDefinition of each name.
func lastCopies(in *crd.Input) map[string]*crd.Category {
	last, warned := map[string]*crd.Category{}, sets.New[string]()
	for i := range slices.Backward(in.Categories) {
		c := &in.Categories[i]
		name := c.Definition.Name
		switch err := cmp.Or(definitions.ValidateName(name), definitions.ValidateSpec(c.Definition.Spec)); {
		case err != nil:
			in.Problems = append(in.Problems, manifest.Problem{Source: c.Source, Reason: "invalid CategoryDefinition: " + err.Error(), Class: manifest.Broken})
		case last[name] == nil:
			last[name] = c
		case !warned.Has(name) && !equality.Semantic.DeepEqual(c.Definition.Spec, last[name].Definition.Spec):
			warned.Insert(name)
			in.Warnings = append(in.Warnings, fmt.Sprintf("%s is defined differently in %s than in %s; taking the latter", name, c.Source, last[name].Source))
		}
	}
	return last
}
