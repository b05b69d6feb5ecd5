// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

package assess

import (
	"errors"
	"maps"
	"slices"
	"sync"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	"github.com/kube-categories/kube-categories/internal/cluster"
	"github.com/kube-categories/kube-categories/internal/health/links"
	"github.com/kube-categories/kube-categories/internal/objects"
	"github.com/kube-categories/kube-categories/internal/selection"
	"github.com/kube-categories/kube-categories/pkg/apis/categories/v1alpha1"
)

// scope is what the selection stands for in one reading of discovery.
type scope struct {
	reading cluster.Reading
	refs    []objects.Ref
	chosen  []objects.Type
	// departed are the types that have left the selection, or are no longer served. They still count, since their objects may exist.
	departed map[objects.TypeKey]objects.Type
	// kinds has the departed types too.
	kinds map[schema.GroupKind]v1alpha1.Member
	// search chooses the types in which dependents count, and searched returns them by name.
	search   *selection.Selection
	searched func() map[string]v1alpha1.Member
	// entries holds each kind's entry in the table of links, once it has been asked for.
	entries map[schema.GroupKind]*links.Entry
	// complete is false if discovery may be hiding chosen types, or those of named objects.
	complete bool
	// missing is why a word of the command line names nothing.
	missing error
}

// take moves on to a reading.
func (a *Assessor) take(r cluster.Reading) {
	old := a.scope
	if r == old.reading {
		return
	}
	if a.past == nil {
		a.past, a.tables = newPast(), map[objects.TypeKey]*table{}
	}
	a.Judge.Learn(r.Document)
	s := scope{
		reading: r, refs: a.Selection.Refs(r), chosen: a.Selection.Types(r), missing: a.Selection.Missing(r), kinds: r.Kinds(),
		departed: map[objects.TypeKey]objects.Type{}, entries: map[schema.GroupKind]*links.Entry{},
		search: &selection.Selection{Filter: a.Dependents, Everything: true, ClusterScoped: true},
	}
	_, hidden := errors.AsType[cluster.MaybeAbsentError](s.missing)
	s.complete = a.Selection.Complete(r) && !hidden
	s.searched = sync.OnceValue(func() map[string]v1alpha1.Member {
		members := map[string]v1alpha1.Member{}
		for _, t := range s.search.Types(r) {
			members[t.Name] = t.Member
		}
		return members
	})
	for i := range s.chosen {
		s.chosen[i].LabelSelector, s.chosen[i].FieldSelector = a.Query.LabelSelector, a.Query.FieldSelector
	}

	before := slices.AppendSeq(slices.Clone(old.chosen), maps.Values(old.departed))
	if s.refs != nil && a.latest != nil {
		for _, t := range a.latest.Types {
			if !t.Departed {
				before = append(before, t.Type)
			}
		}
	}
	for _, t := range before {
		resource := r.Resources.Get(t.Name)
		if resource != nil {
			// Its version may have changed.
			t.Member = resource.Status.Member
		} else if kind := objects.KindOf(t).GroupKind(); t.Kind != "" {
			s.kinds[kind], s.entries[kind] = t.Member, old.entries[kind]
		}
		if resource == nil || s.refs == nil {
			s.departed[t.Key()] = t
		}
	}
	for _, t := range s.chosen {
		delete(s.departed, t.Key())
	}
	// An owner was taken for gone if its kind was not served, which its CRD may since have changed.
	maps.DeleteFunc(a.goneOwners, func(_ types.UID, kind schema.GroupKind) bool {
		return old.reading.Resources.Get(old.kinds[kind].Name) == nil && r.Resources.Get(s.kinds[kind].Name) != nil
	})
	a.scope, a.outdated = s, true
}

// Hold makes a type that is not served count, as a departed one does.
func (a *Assessor) Hold(r cluster.Reading, t objects.Type) {
	a.take(r)
	a.scope.departed[t.Key()], a.outdated = t, true
}

// Release stops counting a departed type.
func (a *Assessor) Release(t objects.Type) {
	delete(a.scope.departed, t.Key())
	if a.scope.reading.Resources.Get(t.Name) == nil {
		delete(a.scope.kinds, objects.KindOf(t).GroupKind())
	}
	a.outdated = true
}

// entryFor returns what is known of a kind's links, or nil.
func (a *Assessor) entryFor(kind schema.GroupKind) *links.Entry {
	entry, known := a.scope.entries[kind]
	if known {
		return entry
	}
	var categories []string
	if resource := a.scope.reading.Resources.Get(a.scope.kinds[kind].Name); resource != nil {
		categories = resource.Status.Categories
	}
	entry = links.For(kind, categories)
	// A kind that no controller reports on has none to make dependents either.
	if entry == nil && a.Judge.IsPassive(kind) {
		entry = links.None
	}
	a.scope.entries[kind] = entry
	return entry
}

// counts reports whether dependents count in a type. A departed one is taken to, since it once did.
func (s *scope) counts(member v1alpha1.Member) bool {
	_, searched := s.searched()[member.Name]
	return searched || s.reading.Resources.Get(member.Name) == nil
}
