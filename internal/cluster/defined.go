// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

package cluster

import (
	"errors"
	"fmt"
	"strings"

	"github.com/kube-categories/kube-categories/internal/cluster/definitions"
	"github.com/kube-categories/kube-categories/internal/text"
	"github.com/kube-categories/kube-categories/pkg/apis/categories/v1alpha1"
)

// MaybeAbsentError is a name that was not found while part of discovery is
// unavailable, or a defined category whose members are not known. An outage is
// not absence, so its exit code is 3.
type MaybeAbsentError struct{ Err error }

func (e MaybeAbsentError) Error() string { return e.Err.Error() }
func (e MaybeAbsentError) Unwrap() error { return e.Err }

// MayBeDefined reports whether there could be the name of a definition in word.
func MayBeDefined(word string) bool { return strings.Contains(word, ".") }

// IsDefined reports whether a category, which may be nil, comes from a definition.
func IsDefined(category *v1alpha1.CategoryMembership) bool {
	return category != nil && category.Labels[v1alpha1.DefinedLabel] == "true"
}

// DefinedOf returns the names of the defined categories that a resource is in, sorted.
func (r Reading) DefinedOf(resource *v1alpha1.ResourceMembership) []string {
	var names []string
	for category := range r.Categories.All() {
		if IsDefined(category) && resource.Labels[v1alpha1.CategoryLabelPrefix+category.Name] == "true" {
			names = append(names, category.Name)
		}
	}
	return names
}

// Doubt returns a MaybeAbsentError if word is, or could be, a defined category
// whose members are not known.
func (r Reading) Doubt(word string) error {
	category, unread := r.Category(word), r.Document.DefinitionsErr
	switch {
	case category == nil && unread != nil && MayBeDefined(word):
		return MaybeAbsentError{fmt.Errorf("cannot tell whether %q is a defined category: %w", word, unread)}
	case !IsDefined(category):
		return nil
	case category.Status.TooCostly:
		return MaybeAbsentError{fmt.Errorf("the members of %q are not known: its definition is too costly", word)}
	case unread != nil:
		return MaybeAbsentError{fmt.Errorf("the members of %q may be out of date: %w", word, unread)}
	}
	return nil
}

// DefinitionsGap says what an answer about all categories lacks of the defined
// ones, or "". Someone who may not read definitions still has a complete answer,
// or installing the CRD would change the exit code of their scripts.
func (r Reading) DefinitionsGap() (warning string, complete bool) {
	if err := r.Document.DefinitionsErr; err != nil {
		return "defined categories may be missing: " + err.Error(), errors.Is(err, definitions.ErrForbidden)
	}
	var costly []string
	for category := range r.Categories.All() {
		if category.Status.TooCostly {
			costly = append(costly, category.Name)
		}
	}
	if len(costly) > 0 {
		return "the members of " + text.List(costly, 5) + " are not known: too costly", false
	}
	return "", true
}

// WarnOfDefinitions prints DefinitionsGap, and reports whether an answer about all categories is complete.
func (r Reading) WarnOfDefinitions(warn func(string)) bool {
	warning, complete := r.DefinitionsGap()
	if warning != "" {
		warn(warning)
	}
	return complete && r.Complete()
}
