// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

package catalog

import (
	"cmp"
	"slices"
	"strings"

	"github.com/kube-categories/kube-categories/pkg/apis/categories/v1alpha1"
)

// match says how a word names a resource. kubectl prefers the higher values.
type match int

const (
	noMatch match = iota
	byKind
	byGroupPrefix
	byShortName
	byName
)

// match follows kubectl's reading of NAME, NAME.GROUP and NAME.VERSION.GROUP.
func (v served) match(word string) match {
	name, qualifier, _ := strings.Cut(word, ".")
	var m match
	switch lower := strings.ToLower(name); {
	case name == "":
		return noMatch
	case lower == v.Plural || lower == v.singular():
		m = byName
	case slices.Contains(v.ShortNames, name):
		m = byShortName
	case name == v.Kind || name == strings.ToLower(v.Kind):
		m = byKind
	}
	switch {
	case qualifier == "" || qualifier == v.in.Group || qualifier == v.in.Version+"."+v.in.Group:
		return m
	case m > byKind && strings.HasPrefix(v.in.Group, qualifier):
		return byGroupPrefix
	}
	return noMatch
}

// singular falls back on the kind, as kubectl does for servers before 1.27.
func (v served) singular() string {
	if v.Singular == "" {
		return strings.ToLower(v.Kind)
	}
	return v.Singular
}

func (r *resource) match(word string) match {
	best := noMatch
	for _, v := range r.versions {
		best = max(best, v.match(word))
	}
	return best
}

// findShadows records which categories hide which resources. kubectl expands
// categories before it looks at resources, so a category wins any shared name.
func findShadows(resources []*resource, categories map[string]*category) {
	// A category can only match a resource that has its first part as a name.
	byStem := make(map[string][]string, len(categories))
	for name := range categories {
		stem, _, _ := strings.Cut(name, ".")
		stem = strings.ToLower(stem)
		byStem[stem] = append(byStem[stem], name)
	}
	for _, r := range resources {
		var stems, suspects []string
		for _, v := range r.versions {
			for _, name := range append([]string{v.Plural, v.Singular, v.Kind}, v.ShortNames...) {
				if stem := strings.ToLower(name); byStem[stem] != nil {
					stems = append(stems, stem)
				}
			}
		}
		for _, stem := range sortedSet(stems) {
			suspects = append(suspects, byStem[stem]...)
		}
		for _, name := range sortedSet(suspects) {
			c := categories[name]
			// A category of r alone leads where the word would have led anyway.
			if r.match(name) == noMatch || len(c.members) == 1 && c.members[0] == r {
				continue
			}
			r.shadowedBy = append(r.shadowedBy, name)
			c.shadows = append(c.shadows, v1alpha1.Shadow{
				Name:     r.id.String(),
				Group:    r.id.Group,
				Resource: r.id.Resource,
				SafeName: r.safeName(categories),
			})
		}
	}
}

// safeName returns a fully qualified spelling of r that is not a category. No
// CRD can take one, since their categories have no dots; an extension server can.
func (r *resource) safeName(categories map[string]*category) string {
	v := r.versions[0]
	for _, name := range []string{v.Plural, v.singular(), cmp.Or(v.Kind, v.Plural)} {
		if word := name + "." + v.in.Version + "." + v.in.Group; categories[word] == nil {
			return word
		}
	}
	return ""
}

// Category returns the category with this exact string or object name, or nil.
func (s *Snapshot) Category(word string) *v1alpha1.CategoryMembership {
	return cmp.Or(s.Categories.Get(categoryName(word)), s.Categories.Get(word))
}

// Resolve returns the resources that word names best when kubectl reads it as
// a resource type, sorted by group. More than one means that it is ambiguous.
func (s *Snapshot) Resolve(word string) []*v1alpha1.ResourceMembership {
	var found []*v1alpha1.ResourceMembership
	best := byKind
	for _, r := range mergeVersions(s.known) {
		m := r.match(word)
		if m > best {
			best, found = m, nil
		}
		if m == best {
			found = append(found, s.Resources.Get(resourceName(r.id)))
		}
	}
	return found
}
