// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

package selection

import (
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/kube-categories/kube-categories/internal/cluster"
	"github.com/kube-categories/kube-categories/internal/text"
	"github.com/kube-categories/kube-categories/pkg/apis/categories/v1alpha1"
)

// Filter is the flags that choose among resource types.
type Filter struct {
	// Namespaced is nil for both scopes.
	Namespaced      *bool
	Groups, Exclude Globs
}

// selects returns the test that a type of r must pass.
func (f *Filter) selects(r cluster.Reading) func(v1alpha1.Member) bool {
	excluded := sets.New[string]()
	for _, word := range f.Exclude {
		excluded.Insert(excludedBy(r, word)...)
	}
	return func(m v1alpha1.Member) bool {
		return (f.Namespaced == nil || *f.Namespaced == m.Namespaced) &&
			f.SelectsGroup(m.Group) && !excluded.Has(m.Name)
	}
}

// SelectsGroup reports whether types of an API group can pass.
func (f *Filter) SelectsGroup(group string) bool {
	return f.Groups == nil || f.Groups.match(group) || f.Groups.match(GroupName(group))
}

// Apply returns the members that pass, and warns of a likely typo.
func (f *Filter) Apply(r cluster.Reading, warn func(string), members []v1alpha1.Member) []v1alpha1.Member {
	f.Check(r, warn)
	selects := f.selects(r)
	return slices.DeleteFunc(slices.Clone(members), func(m v1alpha1.Member) bool { return !selects(m) })
}

// Check only warns, since one script may serve clusters with different CRDs.
func (f *Filter) Check(r cluster.Reading, warn func(string)) {
	for _, word := range f.Exclude {
		if word != "" && len(excludedBy(r, word)) == 0 {
			warn(fmt.Sprintf("--exclude %s matches no resource%s", word, suggestResource(r, word)))
		}
	}
	var known []string
	for _, gv := range r.Document.GroupVersions {
		known = append(known, GroupName(gv.Group))
	}
	for _, glob := range f.Groups {
		if !slices.ContainsFunc(known, Globs{GroupName(glob)}.match) {
			warn(fmt.Sprintf("--api-group %s matches no group%s", glob, text.DidYouMean(glob, known)))
		}
	}
}

// excludedBy returns the names of the resources that one word of --exclude stands for.
func excludedBy(r cluster.Reading, word string) []string {
	var names []string
	found := r.Resolve(word)
	// As in kubectl, "services" means the core group's. But both kinds of events are one set of objects.
	if len(found) > 0 && found[0].Status.Group == "" {
		found = found[:1]
		if found[0].Name == "events" {
			names = append(names, "events.events.k8s.io")
		}
	}
	for _, resource := range found {
		names = append(names, resource.Status.Name)
	}
	if isGlob(word) {
		for resource := range r.Resources.All() {
			if (Globs{word}).match(resource.Status.Name) {
				names = append(names, resource.Status.Name)
			}
		}
	}
	return names
}

// GroupName gives the core group a name that no CRD can take, having no dot.
func GroupName(group string) string {
	if group == "" {
		return "core"
	}
	return group
}

// Outside returns the listable resources that pass the filter and are not among the members, which are sorted.
func (f *Filter) Outside(r cluster.Reading, members []v1alpha1.Member, clusterScoped bool) []*v1alpha1.ResourceMembership {
	// Whoever writes --namespaced=false has asked for them.
	clusterScoped = clusterScoped || f.Namespaced != nil
	selects := f.selects(r)
	var resources []*v1alpha1.ResourceMembership
	for resource := range r.Resources.All() {
		s := &resource.Status
		_, member := slices.BinarySearchFunc(members, s.Member, byGroup)
		if !member && (s.Namespaced || clusterScoped) && slices.Contains(s.Verbs, "list") && selects(s.Member) {
			resources = append(resources, resource)
		}
	}
	return resources
}
