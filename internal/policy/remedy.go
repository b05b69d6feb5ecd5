// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

package policy

import (
	"context"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/kube-categories/kube-categories/internal/selection"
	"github.com/kube-categories/kube-categories/pkg/apis/categories/v1alpha1"
)

// ownersCategory is the definition that we suggest for owners that are in no category of use.
const ownersCategory = "protected.owners"

// Remedy is how to protect some categories along with their owners.
type Remedy struct {
	categories []string
	flags      Flags
	// defined are the owners that need ownersCategory.
	defined []string
}

// CanBeProtected is false for an owner that must stay deletable, such as a pod.
func (o Owner) CanBeProtected() bool { return protectable(o.Member) }

// Remedy adds to the categories those that cover the owners, and the owners of those in turn.
func (r *Reader) Remedy(ctx context.Context, categories []string, flags Flags, owners []Owner, protected sets.Set[string]) (Remedy, error) {
	remedy, protected := Remedy{categories: slices.Clone(categories), flags: flags}, protected.Clone()
	for len(owners) > 0 {
		var added []v1alpha1.Member
		for _, owner := range owners {
			if !owner.CanBeProtected() || protected.Has(owner.Name) {
				continue
			}
			if !remedy.flags.meantFor(owner.Member) {
				remedy.flags.GroupPatterns = union(remedy.flags.GroupPatterns, []string{selection.GroupName(owner.Group)})
			}
			name, members := r.categoryFor(owner.Member, categories), []v1alpha1.Member{owner.Member}
			if name != "" {
				members = where(r.members(name), func(m v1alpha1.Member) bool { return protectable(m) && remedy.flags.meantFor(m) })
			} else {
				name, remedy.defined = ownersCategory, union(namesOf(r.members(ownersCategory)), remedy.defined, []string{owner.Name})
			}
			remedy.categories = union(remedy.categories, []string{name})
			protected.Insert(namesOf(members)...)
			added = append(added, members...)
		}
		var err error
		if owners, err = r.UnprotectedOwners(ctx, added, protected); err != nil {
			return remedy, err
		}
	}
	slices.Sort(remedy.categories)
	return remedy, nil
}

// categoryFor chooses the category to protect a type by: one of the preferred or
// of Crossplane's, or else the smallest that may be protected. It is empty if there is none.
func (r *Reader) categoryFor(m v1alpha1.Member, preferred []string) string {
	bySize := r.reading.CategoryNames()
	slices.SortStableFunc(bySize, func(a, b string) int { return len(r.members(a)) - len(r.members(b)) })
	for _, name := range slices.Concat(preferred, crossplaneLayers, bySize) {
		if members := r.members(name); slices.Contains(namesOf(members), m.Name) && checkSafe(name, members) == nil {
			return name
		}
	}
	return ""
}

// Commands returns the lines for a shell. The files hold definitions that are not applied yet.
func (r Remedy) Commands(files ...string) []string {
	const apply = " | kubectl apply -f -"
	var commands []string
	if len(r.defined) > 0 {
		commands = append(commands, "kubectl category define "+ownersCategory+" "+shellWord(strings.Join(r.defined, ","))+apply)
	}
	words := []string{r.flags.Command(r.categories...)}
	for _, file := range files {
		words = append(words, "-f", shellWord(file))
	}
	return append(commands, strings.Join(words, " ")+apply)
}
