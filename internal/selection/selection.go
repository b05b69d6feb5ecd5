// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

// Package selection chooses the resource types that a command works on.
package selection

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/kube-categories/kube-categories/internal/cluster"
	"github.com/kube-categories/kube-categories/internal/objects"
	"github.com/kube-categories/kube-categories/internal/output"
	"github.com/kube-categories/kube-categories/internal/text"
)

// ephemeral are the types that --omitted and --everything leave out by default:
// they tell about other objects, and outnumber them.
var ephemeral = Globs{"events", "events.events.k8s.io", "*.metrics.k8s.io"}

// Selection is the arguments and flags that choose the types of get.
type Selection struct {
	words                              []string
	Filter                             Filter
	Omitted, Everything, ClusterScoped bool
}

// Parse takes the words of the command line.
func (s *Selection) Parse(args []string) error {
	if len(args) > 0 {
		s.words = strings.FieldsFunc(args[0], func(r rune) bool { return r == ',' })
	}
	switch {
	case s.Everything && (len(args) > 0 || s.Omitted):
		return errors.New("--everything takes no category, and cannot be used with --omitted")
	case !s.Everything && len(s.words) == 0:
		return errors.New(`name a category, or use --everything; "kubectl category list" shows the categories`)
	}
	return nil
}

// Check fails if a category does not exist. During an outage, the others still have objects to show.
func (s *Selection) Check(r cluster.Reading, console *output.Console) error {
	for _, word := range s.words {
		_, err := r.Find(word)
		switch {
		case err == nil:
		case r.Complete() && len(r.Resolve(word)) > 0:
			return errors.Join(err, errors.New(`it is a resource, which "kubectl get" lists`))
		case r.Complete() || s.Omitted:
			return err
		default:
			console.Warnf("%s", err)
		}
	}
	s.Filter.Check(r, console)
	if _, left := s.Types(r); len(left) > 0 {
		console.Notef("Leaving out events and metrics samples (%s); --exclude= includes them.", text.ListFunc(left, 5, typeName))
	}
	return nil
}

// Types returns the chosen types, sorted by group and then resource, and those left out as ephemeral.
func (s *Selection) Types(r cluster.Reading) (chosen, left []objects.Type) {
	var categories []string
	selects := s.Filter.selects(r)
	for _, word := range s.words {
		if category := r.Category(word); category != nil {
			categories = append(categories, category.Status.Category)
			chosen = append(chosen, category.Status.Members...)
		}
	}
	outside := s.Omitted || s.Everything
	if outside {
		chosen = cluster.MembersOf(s.Filter.Outside(r, categories, s.ClusterScoped))
	}
	slices.SortFunc(chosen, func(a, b objects.Type) int {
		return cmp.Or(cmp.Compare(a.Group, b.Group), cmp.Compare(a.Resource, b.Resource))
	})
	chosen = slices.CompactFunc(chosen, func(a, b objects.Type) bool { return a.Name == b.Name })
	chosen = slices.DeleteFunc(chosen, func(t objects.Type) bool {
		if outside && s.Filter.Exclude == nil && ephemeral.match(t.Name) {
			left = append(left, t)
			return true
		}
		return !selects(t) || !slices.Contains(t.Verbs, "list")
	})
	return chosen, left
}

func typeName(t objects.Type) string { return t.Name }
