// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

package lint

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/version"

	"github.com/kube-categories/kube-categories/internal/files/crd"
	"github.com/kube-categories/kube-categories/pkg/apis/categories/v1alpha1"
	"github.com/kube-categories/kube-categories/pkg/catalog"
	"github.com/kube-categories/kube-categories/pkg/discovery"
)

// defined is one resource of one definition. Several may have the same name.
type defined struct {
	discovery.Resource
	name, group, source string
	versions            []string
}

func resourcesOf(definitions []crd.Definition) []defined {
	var resources []defined
	for _, d := range definitions {
		highestFirst := slices.SortedFunc(slices.Values(d.ServedVersions), func(a, b string) int {
			return version.CompareKubeAwareVersionStrings(b, a)
		})
		for _, r := range d.Resources {
			resources = append(resources, defined{r, memberName(d.Group, r), d.Group, d.Source, highestFirst})
		}
	}
	return resources
}

// Definitions returns the findings that the definitions have a part in, when
// they replace their namesakes in base. Any copy of a definition may be the one
// that is installed, so the snapshot gives a resource the names and categories of all.
func Definitions(base *discovery.Document, definitions []crd.Definition) (*catalog.Snapshot, []Finding) {
	resources := resourcesOf(definitions)
	snapshot := apply(base, resources)

	type membership struct{ category, member string }
	var findings []Finding
	definedAt, joinsAt := map[string]string{}, map[membership]string{}
	for _, r := range resources {
		definedAt[r.name] = cmp.Or(definedAt[r.name], r.source)
		for _, word := range r.Categories {
			if category := snapshot.Category(word); category != nil && len(r.versions) > 0 {
				key := membership{category.Name, r.name}
				joinsAt[key] = cmp.Or(joinsAt[key], r.source)
				for _, f := range checkMember(category, v1alpha1.Member{Name: r.name, Group: r.group, Namespaced: r.Namespaced, Verbs: r.Verbs}) {
					f.Source = r.source
					findings = append(findings, f)
				}
			}
		}
	}

	for category := range snapshot.Categories.All() {
		// The definition to change is one that brings the category, if there is one.
		var culprit string
		for _, m := range category.Status.Members {
			culprit = cmp.Or(culprit, joinsAt[membership{category.Name, m.Name}])
		}
		for _, f := range checkShadows(category) {
			f.Source = cmp.Or(culprit, definedAt[f.Resource])
			if f.Source != "" {
				findings = append(findings, f)
			}
		}
	}
	return snapshot, Sorted(findings)
}

// Install returns what base would be with the definitions applied in order. The
// last copy of a definition wins, and there is a warning if that decides its categories.
func Install(base *discovery.Document, definitions []crd.Definition) (snapshot *catalog.Snapshot, warnings []string) {
	var applied []defined
	last, warned := map[string]defined{}, sets.New[string]()
	for _, r := range slices.Backward(resourcesOf(definitions)) {
		winner, replaced := last[r.name]
		switch {
		case !replaced:
			last[r.name], applied = r, append(applied, r)
		case !warned.Has(r.name) && !sets.New(r.Categories...).Equal(sets.New(winner.Categories...)):
			warned.Insert(r.name)
			warnings = append(warnings, fmt.Sprintf("%s has other categories in %s than in %s; taking the latter", r.name, r.source, winner.source))
		}
	}
	slices.Sort(warnings)
	return apply(base, applied), warnings
}

func apply(base *discovery.Document, resources []defined) *catalog.Snapshot {
	replaced := sets.New[string]()
	for _, r := range resources {
		replaced.Insert(r.name)
	}
	doc := &discovery.Document{Definitions: base.Definitions}
	for _, gv := range base.GroupVersions {
		gv.Resources = slices.DeleteFunc(slices.Clone(gv.Resources), func(r discovery.Resource) bool {
			return replaced.Has(memberName(gv.Group, r))
		})
		doc.GroupVersions = append(doc.GroupVersions, gv)
	}
	for _, r := range resources {
		for _, v := range r.versions {
			doc.GroupVersions = append(doc.GroupVersions, discovery.GroupVersion{
				Group: r.group, Version: v, Resources: []discovery.Resource{r.Resource},
			})
		}
	}
	return catalog.Build(doc, nil, time.Now())
}

func memberName(group string, r discovery.Resource) string {
	return schema.GroupResource{Group: group, Resource: r.Plural}.String()
}
