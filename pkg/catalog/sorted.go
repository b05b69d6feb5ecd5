// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

package catalog

import "slices"

// sortedSet sorts s in place and drops duplicates and the empty string. It
// returns nil if nothing is left.
func sortedSet(s []string) []string {
	s = slices.DeleteFunc(s, func(v string) bool { return v == "" })
	if len(s) == 0 {
		return nil
	}
	slices.Sort(s)
	return slices.Compact(s)
}

// union builds one sorted set after another. Neighbouring resources mostly have
// the same verbs and categories, so the same input gives the same slice again.
type union struct {
	input, lastInput, lastSet []string
}

func (u *union) add(items []string) { u.input = append(u.input, items...) }

// take returns the sortedSet of what was added since the last call. It must not be modified.
func (u *union) take() []string {
	if !slices.Equal(u.input, u.lastInput) {
		u.lastSet = sortedSet(slices.Clone(u.input))
	}
	u.input, u.lastInput = u.lastInput[:0], u.input
	return u.lastSet
}
