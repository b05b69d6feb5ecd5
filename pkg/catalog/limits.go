// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

package catalog

import (
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/kube-categories/kube-categories/pkg/discovery"
)

// Without these limits on one API group, a few hundred kilobytes of discovery
// could expand to gigabytes and take down every replica.
const (
	// maxExpansion bounds the group's memberships times its largest entry, since
	// each category repeats its members. 22,000 CRDs in one group, with three
	// categories each, would use a third of it.
	maxExpansion = 64 << 20
	// entryOverhead is about what a member's fixed parts take as JSON.
	entryOverhead = 200
	// maxOddCategories bounds those that are not DNS labels. Only these can
	// spell one name in many ways, and so multiply the shadows.
	maxOddCategories = 256
)

// oversizedGroups returns, sorted, the groups that are past a limit.
func oversizedGroups(groupVersions []discovery.GroupVersion) []string {
	type usage struct {
		memberships, largest int64
		odd                  sets.Set[string]
	}
	groups := map[string]*usage{}
	isOdd := map[string]bool{}
	var oversized []string
	for _, gv := range groupVersions {
		u := groups[gv.Group]
		if u == nil {
			u = &usage{odd: sets.New[string]()}
			groups[gv.Group] = u
		}
		for _, r := range gv.Resources {
			u.memberships += int64(len(r.Categories))
			u.largest = max(u.largest, entrySize(&r))
			for _, category := range r.Categories {
				if _, checked := isOdd[category]; !checked {
					isOdd[category] = len(validation.IsDNS1123Label(category)) > 0
				}
				if isOdd[category] {
					u.odd.Insert(category)
				}
			}
		}
	}
	for group, u := range groups {
		if u.memberships*u.largest > maxExpansion || len(u.odd) > maxOddCategories {
			oversized = append(oversized, group)
		}
	}
	slices.Sort(oversized)
	return oversized
}

func entrySize(r *discovery.Resource) int64 {
	size := entryOverhead + 2*len(r.Plural) + len(r.Kind)
	for _, list := range [][]string{r.Verbs, r.ShortNames} {
		for _, s := range list {
			size += len(s) + len(`"",`)
		}
	}
	return int64(size)
}
