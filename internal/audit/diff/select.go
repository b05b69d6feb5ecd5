// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

package diff

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/kube-categories/kube-categories/internal/cluster"
	"github.com/kube-categories/kube-categories/internal/cluster/definitions"
	"github.com/kube-categories/kube-categories/internal/text"
	"github.com/kube-categories/kube-categories/pkg/apis/categories/v1alpha1"
)

// Select returns the names of the categories to compare, sorted. It leaves out a
// defined category whose members one side does not know, and known is then false.
func Select(warn func(string), before, after Side, args []string, complete bool) (names []string, known bool, err error) {
	unread := before.Unread != nil || after.Unread != nil
	all := sets.KeySet(before.categories).Union(sets.KeySet(after.categories))
	if before.single {
		all = sets.KeySet(before.categories)
	}
	known = true
	for _, s := range []Side{before, after} {
		if s.Unread != nil {
			warn(fmt.Sprintf("%s may have more defined categories: %s", s.Label, s.Unread))
			// As for list, a refusal alone does not make the declared categories an incomplete answer.
			known = known && (len(args) > 0 || before.single || errors.Is(s.Unread, definitions.ErrForbidden))
		}
	}

	selected := all
	if len(args) > 0 {
		selected = sets.New[string]()
		for word := range strings.SplitSeq(strings.Join(args, ","), ",") {
			switch name := cmp.Or(before.nameOf(word), after.nameOf(word)); {
			case all.Has(name):
				selected.Insert(name)
			case name != "":
				return nil, false, fmt.Errorf("%s holds one category, and not %q", before.Label, word)
			case complete && (!unread || !cluster.MayBeDefined(word)):
				return nil, false, fmt.Errorf("neither side has a category %q%s", word, text.DidYouMean(word, sets.List(all)))
			default:
				known = false
				warn(fmt.Sprintf("the category %q is not in what could be read of either side", word))
			}
		}
	}

	var skipped []string
	names = slices.DeleteFunc(sets.List(selected), func(name string) bool {
		for _, category := range []*v1alpha1.CategoryMembership{before.categories[name], after.categories[name]} {
			if cluster.IsDefined(category) && (unread || category.Status.TooCostly) {
				skipped = append(skipped, name)
				return true
			}
		}
		return false
	})
	if len(skipped) > 0 {
		warn(fmt.Sprintf("cannot compare %s, whose definition is unread or too costly on one side", text.List(skipped, 5)))
	}
	return names, known && len(skipped) == 0, nil
}
