// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

package cluster

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/kube-categories/kube-categories/internal/objects"
	"github.com/kube-categories/kube-categories/internal/output"
	"github.com/kube-categories/kube-categories/internal/spelling"
	"github.com/kube-categories/kube-categories/internal/suggest"
	"github.com/kube-categories/kube-categories/internal/text"
	"github.com/kube-categories/kube-categories/pkg/apis/categories/v1alpha1"
	"github.com/kube-categories/kube-categories/pkg/catalog"
	"github.com/kube-categories/kube-categories/pkg/discovery"
)

// Reading is a cluster's discovery at one moment.
type Reading struct {
	*catalog.Snapshot
	Document *discovery.Document
}

// ReadDocument reads discovery, and builds nothing from it.
func ReadDocument(ctx context.Context, c Cluster) (*discovery.Document, error) {
	source, err := c.Discovery()
	if err != nil {
		return nil, err
	}
	doc, err := source.Read(ctx)
	if err != nil {
		return nil, fmt.Errorf("cannot read discovery: %w", err)
	}
	return doc, nil
}

// Read reads the cluster, and warns if the result is incomplete.
func Read(ctx context.Context, c Cluster, console *output.Console) (Reading, error) {
	doc, err := ReadDocument(ctx, c)
	if err != nil {
		return Reading{}, err
	}
	r := Reading{catalog.Build(doc, nil, time.Now()), doc}
	r.Warn(console)
	return r, nil
}

// ReadCategory is Read for a command about one category.
func ReadCategory(ctx context.Context, c Cluster, console *output.Console, word string) (Reading, *v1alpha1.CategoryMembership, error) {
	r, err := Read(ctx, c, console)
	if err != nil {
		return r, nil, err
	}
	category, err := r.Find(word)
	return r, category, err
}

// Complete reports whether all of discovery was available.
func (r Reading) Complete() bool { return r.Warning == "" }

// Warn says so if the reading is incomplete.
func (r Reading) Warn(console *output.Console) {
	if !r.Complete() {
		console.Warnf("%s", r.Warning)
	}
}

// Find returns the category that word names, or an error with suggestions.
func (r Reading) Find(word string) (*v1alpha1.CategoryMembership, error) {
	if category := r.Category(word); category != nil {
		return category, nil
	}
	hint := cmp.Or(suggest.DidYouMean(word, r.CategoryNames()), `; "kubectl category list" shows those that exist`)
	return nil, r.notFound("category", word, hint)
}

func (r Reading) notFound(what, word, hint string) error {
	if r.Complete() {
		return fmt.Errorf("the cluster has no %s %q%s", what, word, hint)
	}
	return MaybeAbsentError{fmt.Errorf("the %s %q is not in the part of discovery that is available%s", what, word, hint)}
}

// CategoryNames returns the name of every category, sorted.
func (r Reading) CategoryNames() []string {
	var names []string
	for category := range r.Categories.All() {
		names = append(names, category.Name)
	}
	return names
}

// Spellings returns words that take kubectl to the members, and to nothing else.
func (r Reading) Spellings(console *output.Console, members []v1alpha1.Member) []string {
	speller := spelling.New(r.Document)
	var words []string
	for _, m := range members {
		if word := speller.Type(m); word != "" {
			words = append(words, word)
		} else {
			WarnUnnameable(console, m)
		}
	}
	return words
}

// WarnUnnameable says that -o name leaves out a member.
func WarnUnnameable(console *output.Console, m v1alpha1.Member) {
	console.Warnf("leaving out %s, which cannot be named safely to kubectl", text.Cell(m.Name))
}

// SuggestResource suggests a spelling of the sort that word is: with a group, or without.
func (r Reading) SuggestResource(word string) string {
	var plurals, kinds, shortNames []string
	for resource := range r.Resources.All() {
		s := &resource.Status
		spell := func(name string) string {
			if !strings.Contains(word, ".") {
				return name
			}
			return schema.GroupResource{Group: s.Group, Resource: name}.String()
		}
		plurals, kinds = append(plurals, spell(s.Resource)), append(kinds, spell(strings.ToLower(s.Kind)))
		for _, name := range s.ShortNames {
			shortNames = append(shortNames, spell(name))
		}
	}
	return suggest.DidYouMean(word, plurals, kinds, shortNames)
}

// Lacks reports whether a type is certainly not served, in any version.
func (r Reading) Lacks(t objects.Type) bool {
	return !slices.ContainsFunc(r.Document.GroupVersions, func(gv discovery.GroupVersion) bool {
		return gv.Group == t.Group && (gv.Unavailable || slices.ContainsFunc(gv.Resources, func(r discovery.Resource) bool { return r.Plural == t.Resource }))
	})
}

// Resource returns the one resource that word names.
func (r Reading) Resource(console *output.Console, word string) (*v1alpha1.ResourceMembership, error) {
	found := r.Resolve(word)
	switch {
	case len(found) == 0 && r.Category(word) != nil:
		return nil, fmt.Errorf(`%q is a category, not a resource; "kubectl category show" lists its members`, word)
	case len(found) == 0:
		return nil, r.notFound("resource", word, r.SuggestResource(word))
	case len(found) == 1:
		return found[0], nil
	}
	speller := spelling.New(r.Document)
	var names []string
	for _, m := range MembersOf(found) {
		names = append(names, text.Cell(cmp.Or(speller.Type(m), m.Name)))
	}
	if found[0].Status.Group != "" {
		return nil, fmt.Errorf("%q is ambiguous; name one of:\n\t%s", word, strings.Join(names, "\n\t"))
	}
	// The core group has no suffix to ask for it by, and kubectl always prefers it.
	console.Warnf("%q could also mean %s", word, strings.Join(names[1:], ", "))
	return found[0], nil
}

// Await checks the categories that a command is to follow. One that may be
// hidden by an outage is waited for.
func (r Reading) Await(console *output.Console, words []string) error {
	for _, word := range words {
		if _, err := r.Find(word); err != nil && r.Complete() {
			return err
		} else if err != nil {
			console.Warnf("waiting for the category %q, which is not in the part of discovery that is available", word)
		}
	}
	return nil
}

// MaybeAbsentError is a name that was not found while part of discovery is
// unavailable. An outage is not absence, so its exit code is 3.
type MaybeAbsentError struct{ error }

// MembersOf returns the resources as members.
func MembersOf(resources []*v1alpha1.ResourceMembership) []v1alpha1.Member {
	members := make([]v1alpha1.Member, len(resources))
	for i, resource := range resources {
		members[i] = resource.Status.Member
	}
	return members
}
