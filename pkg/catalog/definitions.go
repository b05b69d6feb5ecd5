// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

package catalog

import (
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/kube-categories/kube-categories/pkg/apis/categories/v1alpha1"
	configv1alpha1 "github.com/kube-categories/kube-categories/pkg/apis/config/v1alpha1"
)

// definition is a defined category while a snapshot is built.
type definition struct {
	name string
	spec *configv1alpha1.CategoryDefinitionSpec
	// standings has one for each resource of the snapshot, or none if tooCostly.
	standings []standing
	unmatched []string
	tooCostly bool
}

// standing is what a definition says of one resource. The highest that any entry gives counts.
type standing uint8

const (
	notNamed standing = iota
	staleMember
	liveMember
	excluded
)

func (s standing) member() bool { return s == staleMember || s == liveMember }

func memberStanding(stale bool) standing {
	if stale {
		return staleMember
	}
	return liveMember
}

// isDefinedName reports whether name has the form that sets a defined category's
// object apart from every declared one's.
func isDefinedName(name string) bool {
	return strings.Contains(name, ".") && !strings.HasPrefix(name, hashPrefix)
}

// define finds the members of each definition, within what the declared
// categories have left of the budget. Each also pays fixedCost. It returns the
// definitions sorted by name, and records on each resource those that it is in.
func define(objects []configv1alpha1.CategoryDefinition, resources []*resource, categories map[string]*category, budget, fixedCost int64) []*definition {
	if len(objects) == 0 {
		return nil
	}
	byName, costs := map[string]*definition{}, bill{}
	for i := range objects {
		// The CRD refuses other names, but a cluster's copy of it can be edited.
		if name := objects[i].Name; isDefinedName(name) && len(name) <= validation.LabelValueMaxLength && len(validation.IsDNS1123Subdomain(name)) == 0 {
			byName[name] = &definition{name: name, spec: &objects[i].Spec}
			costs[name] = fixedCost + byName[name].matchingCost(len(resources))
		}
	}
	// Members are counted by matching, so the matching has to fit first.
	tooCostly := costs.cutTo(budget)
	index := newResourceIndex(resources, categories)
	for name := range costs {
		costs[name] += byName[name].match(index)
	}
	for _, name := range append(tooCostly, costs.cutTo(budget)...) {
		*byName[name] = definition{name: name, spec: byName[name].spec, tooCostly: true}
	}

	definitions := slices.SortedFunc(maps.Values(byName), func(a, b *definition) int { return strings.Compare(a.name, b.name) })
	for _, d := range definitions {
		label := v1alpha1.CategoryLabelPrefix + d.name
		for i, s := range d.standings {
			if s.member() {
				resources[i].definedLabels = append(resources[i].definedLabels, label)
			}
		}
	}
	return definitions
}

// resourceIndex finds resources, by their positions, for the entries of definitions.
type resourceIndex struct {
	resources []*resource
	names     []string
	sizes     []int64
	byName    map[string]int
	// declared gives a category's exact string for its object's name.
	declared map[string]string
}

func newResourceIndex(resources []*resource, categories map[string]*category) *resourceIndex {
	x := &resourceIndex{resources: resources, byName: make(map[string]int, len(resources)), declared: map[string]string{}}
	for i, r := range resources {
		x.names, x.sizes = append(x.names, resourceName(r.id)), append(x.sizes, r.versions[0].size())
		x.byName[x.names[i]] = i
	}
	for category := range categories {
		x.declared[categoryName(category)] = category
	}
	return x
}

// named appends to found the positions of the resources that an entry names.
func (x *resourceIndex) named(entry string, found []int) []int {
	if globCost(entry) == 0 {
		if i, ok := x.byName[entry]; ok {
			found = append(found, i)
		}
		return found
	}
	matches := matcher(entry)
	for i, name := range x.names {
		if matches(name) {
			found = append(found, i)
		}
	}
	return found
}

// matchingCost is what d costs without members. Time is charged as well as
// memory, since every category waits for the rebuild.
func (d *definition) matchingCost(resources int) int64 {
	entries := slices.Concat(d.spec.Include, d.spec.Exclude)
	perResource := int64(1 + len(d.spec.Categories))
	for _, entry := range entries {
		perResource += globCost(entry)
	}
	return categoryCost + textSize(d.spec.Description) + textSize(d.spec.Categories...) + textSize(entries...) + perResource*int64(resources)
}

// match fills in d, and returns what its members cost.
func (d *definition) match(x *resourceIndex) (cost int64) {
	d.standings = make([]standing, len(x.resources))
	for _, entry := range d.spec.Categories {
		category, ok := x.declared[entry]
		if !ok {
			d.unmatched = append(d.unmatched, entry)
			continue
		}
		for i, r := range x.resources {
			if _, in := slices.BinarySearch(r.categories, category); in {
				d.standings[i] = max(d.standings[i], memberStanding(r.staleIn(category)))
			}
		}
	}
	var found []int
	for n, entry := range slices.Concat(d.spec.Include, d.spec.Exclude) {
		if found = x.named(entry, found[:0]); len(found) == 0 {
			d.unmatched = append(d.unmatched, entry)
		}
		for _, i := range found {
			s := excluded
			if n < len(d.spec.Include) {
				s = memberStanding(x.resources[i].versions[0].in.Unavailable)
			}
			d.standings[i] = max(d.standings[i], s)
		}
	}
	d.unmatched = sortedSet(d.unmatched)

	label := labelCost + textSize(d.name)
	for i, s := range d.standings {
		if s.member() {
			cost += x.sizes[i] + label
		}
	}
	return cost
}

// object returns the API object for d: the previous one if it is still right.
func (d *definition) object(resources []*resource, complete bool, unavailable []string, previous *Set[*v1alpha1.CategoryMembership]) *v1alpha1.CategoryMembership {
	status := v1alpha1.CategoryMembershipStatus{
		Category:         d.name,
		Description:      d.spec.Description,
		UnmatchedEntries: d.unmatched,
		TooCostly:        d.tooCostly,
	}
	if !d.tooCostly {
		status.Complete, status.UnavailableGroupVersions = complete, unavailable
	}
	count := 0
	for _, s := range d.standings {
		if s.member() {
			count++
		}
	}
	status.Members = make([]v1alpha1.Member, 0, count)
	for i, s := range d.standings {
		if s.member() {
			status.Members = append(status.Members, resources[i].member(s == staleMember))
		}
	}
	return membership(d.name, &status, previous)
}
