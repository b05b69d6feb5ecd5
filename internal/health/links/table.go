// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

// Package links knows how the objects of a kind are linked to others: by owner
// references, by fields and by labels. All that it knows is in links.yaml.
package links

import (
	"bytes"
	_ "embed"
	"slices"
	"sync"

	"go.yaml.in/yaml/v3"
	"k8s.io/apimachinery/pkg/runtime/schema"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	"k8s.io/client-go/kubernetes/scheme"
)

//go:embed links.yaml
var shipped []byte

// Entry is what is known of some kinds. The top of links.yaml explains the fields.
type Entry struct {
	Kinds      []Kind   `yaml:"kinds"`
	Categories []string `yaml:"categories"`

	Owns     []Kind `yaml:"owns"`
	Makes    []link `yaml:"makes"`
	Needs    []link `yaml:"needs"`
	Holds    []link `yaml:"holds"`
	MadeBy   *link  `yaml:"madeBy"`
	Labels   Labels `yaml:"labels"`
	Revision string `yaml:"revision"`
}

// Kind is a kind that is written as KIND.GROUP.
type Kind struct{ schema.GroupKind }

// UnmarshalText implements encoding.TextUnmarshaler.
func (k *Kind) UnmarshalText(text []byte) error {
	k.GroupKind = schema.ParseGroupKind(string(text))
	return nil
}

// Labels are the keys of the labels that name an object on all that it has made.
type Labels struct {
	Name string `yaml:"name"`
	// Namespace is empty if what the object makes is in its own namespace, or the object has none.
	Namespace string `yaml:"namespace"`
	// Inherited is set if the labels may name the object's own maker instead.
	Inherited bool `yaml:"inherited"`
}

var table = sync.OnceValue(func() (entries []*Entry) {
	decoder := yaml.NewDecoder(bytes.NewReader(shipped))
	decoder.KnownFields(true)
	utilruntime.Must(decoder.Decode(&entries))
	return entries
})

// None is the entry of a kind that is linked to nothing.
var None = &Entry{}

// For returns the entry for a kind whose type is in these categories. It is nil if nothing is known of the kind.
func For(kind schema.GroupKind, categories []string) *Entry {
	for _, e := range table() {
		if e.fits(kind, categories) {
			return e
		}
	}
	if IsBuiltIn(kind) {
		return None
	}
	return nil
}

func (e *Entry) fits(kind schema.GroupKind, categories []string) bool {
	if e.Categories != nil {
		return !slices.ContainsFunc(e.Categories, func(category string) bool { return !slices.Contains(categories, category) })
	}
	return slices.ContainsFunc(e.Kinds, func(k Kind) bool { return k.Group == kind.Group && (k.Kind == kind.Kind || k.Kind == "*") })
}

// IsBuiltIn reports whether a kind is one of Kubernetes' own.
func IsBuiltIn(kind schema.GroupKind) bool { return scheme.Scheme.IsGroupRegistered(kind.Group) }

// IsNeeded reports whether some kind needs the objects of a group.
func IsNeeded(group string) bool {
	return slices.ContainsFunc(table(), func(e *Entry) bool {
		return slices.ContainsFunc(e.Needs, func(l link) bool { return l.Group == group })
	})
}

// Holders returns the kinds that can prevent another object's deletion.
func Holders() []Kind {
	var kinds []Kind
	for _, e := range table() {
		if e.Holds != nil {
			kinds = append(kinds, e.Kinds...)
		}
	}
	return kinds
}

// MayOwn reports whether an owner of this entry counts a kind among its dependents. One without an entry counts any.
func (e *Entry) MayOwn(kind schema.GroupKind) bool {
	return e == nil || slices.Contains(e.Owns, Kind{kind})
}

// LeadsToOperator reports whether it has dependents besides built-in ones that it owns.
func (e *Entry) LeadsToOperator() bool {
	return e != nil && (e.Makes != nil || slices.ContainsFunc(e.Owns, func(k Kind) bool { return !IsBuiltIn(k.GroupKind) }))
}
