// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

// Package selection chooses the resource types that a command works on.
package selection

import (
	"errors"
	"fmt"
	"slices"

	"github.com/kube-categories/kube-categories/internal/cluster"
	"github.com/kube-categories/kube-categories/internal/objects"
	"github.com/kube-categories/kube-categories/internal/text"
	"github.com/kube-categories/kube-categories/pkg/apis/categories/v1alpha1"
)

// ephemeral are the types that --omitted and --everything leave out, unless
// there is an empty --exclude. They tell about other objects, and outnumber them.
var ephemeral = Globs{"events", "events.events.k8s.io", "*.metrics.k8s.io"}

// summaries are the types whose state only repeats that of other objects.
var summaries = Globs{"categoryhealths." + v1alpha1.GroupName}

// Selection is the arguments and flags that choose the types of get, status and wait.
type Selection struct {
	words                              Words
	Filter                             Filter
	Omitted, Everything, ClusterScoped bool
	// Namespace is empty for all.
	Namespace string
	// Gate is set for status and wait, which also leave out the summaries. They do not mention what they
	// leave out, since none of it has a state of its own.
	Gate bool
}

// Parse takes the words of the command line.
func (s *Selection) Parse(args []string) error {
	if len(args) > 0 {
		s.words = Split(args[0])
	}
	switch {
	case s.Everything && (len(args) > 0 || s.Omitted):
		return errors.New("--everything takes no category, and cannot be used with --omitted")
	case !s.Everything && len(s.words) == 0:
		return errors.New(`name a category or a resource, or use --everything; "kubectl category list" shows the categories`)
	}
	return nil
}

// Check fails if a word is ambiguous or certainly names nothing. During an outage,
// the other words still have objects to show, but what they omit cannot be told.
func (s *Selection) Check(r cluster.Reading, warn, note func(string)) error {
	if err := s.words.check(r, warn, s.unknown, s.Omitted); err != nil {
		return err
	}
	for _, word := range s.words {
		if _, found := meaning(r, word); !s.Omitted && len(found) > 0 && !slices.Contains(found[0].Status.Verbs, "list") {
			return fmt.Errorf("the resource %s cannot be listed", found[0].Name)
		}
	}
	s.Filter.Check(r, warn)
	if _, left := s.members(r); len(left) > 0 && !s.Gate {
		note("Leaving out events and metrics samples (" + text.List(left, 5) + "). To see them too, add --exclude=''.")
	}
	return nil
}

// Types returns the chosen types, sorted by group and then resource.
func (s *Selection) Types(r cluster.Reading) []objects.Type {
	chosen, _ := s.members(r)
	return objects.TypesIn(chosen, s.Namespace)
}

// members also names the types that are left out by default.
func (s *Selection) members(r cluster.Reading) (chosen []v1alpha1.Member, left []string) {
	selects := s.Filter.selects(r)
	chosen = s.words.Members(r)
	outside := s.Omitted || s.Everything
	if outside {
		chosen = cluster.MembersOf(s.Filter.Outside(r, chosen, s.ClusterScoped))
		slices.SortFunc(chosen, byGroup)
	}
	byDefault := outside && !slices.Contains(s.Filter.Exclude, "")
	chosen = slices.DeleteFunc(chosen, func(t v1alpha1.Member) bool {
		if byDefault && (ephemeral.match(t.Name) || s.Gate && summaries.match(t.Name)) {
			left = append(left, t.Name)
			return true
		}
		return !selects(t) || !slices.Contains(t.Verbs, "list")
	})
	return chosen, left
}

// Refs returns nil, since a Selection names no objects.
func (*Selection) Refs(cluster.Reading) []objects.Ref { return nil }
