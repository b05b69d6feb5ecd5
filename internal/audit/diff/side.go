// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

// Package diff compares the categories of two states of a cluster.
package diff

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"time"

	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/yaml"

	"github.com/kube-categories/kube-categories/internal/cluster"
	"github.com/kube-categories/kube-categories/internal/files/manifest"
	"github.com/kube-categories/kube-categories/pkg/apis/categories/v1alpha1"
	"github.com/kube-categories/kube-categories/pkg/catalog"
	"github.com/kube-categories/kube-categories/pkg/discovery"
)

// Side is one of the two states that diff compares.
type Side struct {
	Label string
	// categories is keyed by the name of the object.
	categories map[string]*v1alpha1.CategoryMembership
	// Unavailable names the group-versions of which it knows nothing certain.
	Unavailable []string
	// Unread is why its definitions could not be read.
	Unread error
	// single is set if it was saved from one category, and so says nothing of others.
	single bool
}

// OfDocument is Of for a document.
func OfDocument(label string, doc *discovery.Document) Side {
	s := Of(label, catalog.Build(doc, nil, time.Now()))
	s.Unread = doc.DefinitionsErr
	return s
}

// Of returns the side that a snapshot stands for.
func Of(label string, snapshot *catalog.Snapshot) Side {
	s := Side{Label: label, categories: map[string]*v1alpha1.CategoryMembership{}, Unavailable: snapshot.Unavailable}
	for category := range snapshot.Categories.All() {
		s.categories[category.Name] = category
	}
	return s
}

// nameOf returns the name of the category with this exact string or name, or "".
func (s Side) nameOf(word string) string {
	for name, category := range s.categories {
		if name == word || category.Status.Category == word {
			return name
		}
	}
	return ""
}

// ReadSaved reads a saved list of categories, from stdin if path is "-".
func ReadSaved(path string, stdin io.Reader) (Side, error) {
	label, in := "the saved list", stdin
	if path != "-" {
		f, err := os.Open(path)
		if err != nil {
			return Side{}, err
		}
		defer func() { _ = f.Close() }()
		label, in = path, f
	}
	data, err := manifest.ReadAll(in)
	if err != nil {
		return Side{}, fmt.Errorf("%s: %w", label, err)
	}
	s, err := decodeSaved(data)
	if err != nil {
		return Side{}, fmt.Errorf(`%s: %w; expected the output of "kubectl category list" or "kubectl get catm" with -o json or -o yaml`, label, err)
	}
	s.Label = label
	return s, nil
}

func decodeSaved(data []byte) (Side, error) {
	const kind = "CategoryMembership"
	var saved struct {
		v1alpha1.CategoryMembership
		Items []v1alpha1.CategoryMembership `json:"items"`
	}
	data, err := yaml.ToJSON(data)
	if err == nil {
		err = json.Unmarshal(data, &saved)
	}
	s := Side{categories: map[string]*v1alpha1.CategoryMembership{}, single: saved.Kind == kind}
	switch {
	case err != nil:
		return s, err
	case s.single:
		saved.Items = []v1alpha1.CategoryMembership{saved.CategoryMembership}
	// In YAML the kind comes after the items, so a file that was cut short lacks it.
	case saved.Kind != "List" && saved.Kind != kind+"List" || len(saved.Items) == 0:
		return s, errors.New("it holds no whole list of categories")
	}
	unavailable := sets.New[string]()
	for i := range saved.Items {
		category := &saved.Items[i]
		if !isWhole(category) {
			return s, fmt.Errorf("item %d is not a %s", i+1, kind)
		}
		s.categories[category.Name] = category
		unavailable.Insert(category.Status.UnavailableGroupVersions...)
	}
	s.Unavailable = sets.List(unavailable)
	return s, nil
}

// isWhole tells a category from another kind of object, and from one that was
// cut short. Only a defined category can be without members.
func isWhole(category *v1alpha1.CategoryMembership) bool {
	s := &category.Status
	return category.Name != "" &&
		(len(s.Members) > 0 || cluster.IsDefined(category) && s.Members != nil && s.MemberCount == 0) &&
		(s.Complete || s.TooCostly || len(s.UnavailableGroupVersions) > 0)
}
