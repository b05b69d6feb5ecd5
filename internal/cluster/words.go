// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

package cluster

import (
	"cmp"
	"fmt"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/kube-categories/kube-categories/internal/output"
	"github.com/kube-categories/kube-categories/internal/spelling"
	"github.com/kube-categories/kube-categories/internal/suggest"
	"github.com/kube-categories/kube-categories/internal/text"
	"github.com/kube-categories/kube-categories/pkg/apis/categories/v1alpha1"
)

// MaybeAbsentError is a name that was not found while part of discovery is
// unavailable, or a defined category whose members are not known. An outage is
// not absence, so its exit code is 3.
type MaybeAbsentError struct{ error }

func (e MaybeAbsentError) Unwrap() error { return e.error }

const listHint = `; "kubectl category list" shows the categories`

// Meaning returns what word stands for among categories and resources, which
// may be nothing. As in kubectl, a declared category comes before a resource.
// A definition comes last, so that none can take a word from kubectl.
// More than one resource means that the word is ambiguous.
func (r Reading) Meaning(word string) (*v1alpha1.CategoryMembership, []*v1alpha1.ResourceMembership) {
	category := r.Category(word)
	if category != nil && !IsDefined(category) {
		return category, nil
	}
	switch found := r.Resolve(word); {
	case len(found) == 0:
		return category, nil
	case found[0].Status.Group == "":
		return nil, found[:1]
	default:
		return nil, found
	}
}

// Unknown returns the error for a word that has no Meaning.
func (r Reading) Unknown(word string) error {
	// Some short name is near to almost any short word.
	plurals, kinds, _ := r.resourceWords(word)
	hint := suggest.DidYouMean(word, r.CategoryNames(), plurals, kinds)
	if err := r.Doubt(word); err != nil {
		return fmt.Errorf("%w%s", err, hint)
	}
	return r.notFound(word, cmp.Or(hint, listHint), "resource", "category")
}

// Find returns the category that word names, or an error with suggestions.
func (r Reading) Find(word string) (*v1alpha1.CategoryMembership, error) {
	if category := r.Category(word); category != nil {
		return category, nil
	}
	if err := r.Doubt(word); err != nil {
		return nil, err
	}
	return nil, r.notFound(word, cmp.Or(suggest.DidYouMean(word, r.CategoryNames()), listHint), "category")
}

func (r Reading) notFound(word, hint string, sorts ...string) error {
	if r.Complete() {
		return fmt.Errorf("the cluster has no %s %q%s", strings.Join(sorts, " and no "), word, hint)
	}
	return MaybeAbsentError{fmt.Errorf("the %s %q is not in the part of discovery that is available%s", strings.Join(sorts, " or "), word, hint)}
}

// Resource returns the one resource that word names.
func (r Reading) Resource(console *output.Console, word string) (*v1alpha1.ResourceMembership, error) {
	found := r.Resolve(word)
	switch {
	case len(found) == 0 && r.Category(word) != nil:
		return nil, fmt.Errorf(`%q is a category, not a resource; "kubectl category show" lists its members`, word)
	case len(found) == 0:
		return nil, r.notFound(word, r.SuggestResource(word), "resource")
	case len(found) == 1:
	case found[0].Status.Group != "":
		return nil, r.Ambiguous(word, found)
	default:
		// The core group has no suffix to ask for it by, and kubectl always prefers it.
		console.Warnf("%q could also mean %s", word, strings.Join(r.candidates(found[1:]), ", "))
	}
	return found[0], nil
}

// Ambiguous returns the error for a word that names all of found.
func (r Reading) Ambiguous(word string, found []*v1alpha1.ResourceMembership) error {
	return fmt.Errorf("%q is ambiguous; name one of:\n\t%s", word, strings.Join(r.candidates(found), "\n\t"))
}

func (r Reading) candidates(found []*v1alpha1.ResourceMembership) []string {
	speller := spelling.New(r.Document)
	var names []string
	for _, m := range MembersOf(found) {
		names = append(names, text.Cell(cmp.Or(speller.Type(m), m.Name)))
	}
	return names
}

// SuggestResource suggests a resource that word may have meant.
func (r Reading) SuggestResource(word string) string {
	plurals, kinds, shortNames := r.resourceWords(word)
	return suggest.DidYouMean(word, plurals, kinds, shortNames)
}

// resourceWords returns spellings of the sort that word is: with a group, or without.
func (r Reading) resourceWords(word string) (plurals, kinds, shortNames []string) {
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
	return plurals, kinds, shortNames
}
