// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

package policy

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/kube-categories/kube-categories/internal/selection"
	"github.com/kube-categories/kube-categories/pkg/apis/categories/v1alpha1"
)

// Flags are the choices that a category's policies are made with.
type Flags struct {
	// GroupPatterns are the names and globs of the only API groups whose objects are protected, with "core" for "".
	// The bindings record them, so that lint can tell a choice from a lapse.
	GroupPatterns []string
	// ExemptUsers may delete the members' objects and CRDs.
	ExemptUsers []string
	// Pinned policies list the members, and have no parameter.
	Pinned bool
}

// Command returns the line for a shell that prints the categories' policies with these flags.
func (f Flags) Command(categories ...string) string {
	words := slices.Concat([]string{"kubectl category protect", shellWord(strings.Join(categories, ","))}, f.args())
	if f.Pinned {
		words = append(words, "--pinned")
	}
	return strings.Join(words, " ")
}

// args returns the flags that take a value, each with its value.
func (f Flags) args() []string {
	var args []string
	for _, pattern := range f.GroupPatterns {
		args = append(args, "--api-group "+shellWord(pattern))
	}
	for _, user := range f.ExemptUsers {
		args = append(args, "--exempt-user "+shellWord(user))
	}
	return args
}

// lacks returns the args of other that f does not have.
func (f Flags) lacks(other Flags) string {
	own := f.args()
	return strings.Join(slices.DeleteFunc(other.args(), func(arg string) bool { return slices.Contains(own, arg) }), " ")
}

// meantFor reports whether the member's group is among those that the user chose.
func (f Flags) meantFor(m v1alpha1.Member) bool {
	return len(f.GroupPatterns) == 0 || slices.ContainsFunc(f.GroupPatterns, func(pattern string) bool { return matchesGroup(pattern, m) })
}

func matchesGroup(pattern string, m v1alpha1.Member) bool {
	matched, _ := path.Match(pattern, selection.GroupName(m.Group))
	return matched
}

var plainWord = regexp.MustCompile(`^[-\w.,:/@]+$`)

func shellWord(s string) string {
	if plainWord.MatchString(s) {
		return s
	}
	return "'" + strings.ReplaceAll(s, "'", `'\''`) + "'"
}

// union returns a new list with each item once, in the order given.
func union(lists ...[]string) []string {
	var all []string
	for _, item := range slices.Concat(lists...) {
		if !slices.Contains(all, item) {
			all = append(all, item)
		}
	}
	return all
}
