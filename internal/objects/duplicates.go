// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

package objects

import (
	"crypto/sha256"
	"slices"

	"k8s.io/apimachinery/pkg/util/resourceversion"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/watch"
)

// identity is the same for an object in every group that serves it, as two do events.
type identity [16]byte

// identify returns false for an object without a UID, which cannot be told from its namesakes.
func identify(item Item) (identity, bool) {
	sum := sha256.Sum256([]byte(item.Type.Kind + "/" + item.Key() + "/" + string(item.UID)))
	return identity(sum[:]), item.UID != ""
}

// duplicates finds the objects that an earlier type of a list has served. It remembers
// an object only while a type of the same kind is still to come.
type duplicates struct {
	remaining map[string]int
	seen      map[string]sets.Set[identity]
}

func newDuplicates(types []Type) *duplicates {
	t := &duplicates{remaining: map[string]int{}, seen: map[string]sets.Set[identity]{}}
	for _, typ := range types {
		t.remaining[typ.Kind]++
		if t.remaining[typ.Kind] == 2 {
			t.seen[typ.Kind] = sets.New[identity]()
		}
	}
	return t
}

// drop returns the items of b that no earlier type has served.
func (t *duplicates) drop(b Batch) []Item {
	kind := b.Type.Kind
	seen := t.seen[kind]
	if seen == nil {
		return b.Items
	}
	items := slices.DeleteFunc(b.Items, func(item Item) bool {
		id, ok := identify(item)
		repeated := seen.Has(id)
		if ok && t.remaining[kind] > 1 {
			seen.Insert(id)
		}
		return repeated
	})
	if !b.More {
		t.remaining[kind]--
		if t.remaining[kind] == 0 {
			delete(t.seen, kind)
		}
	}
	return items
}

// recentDeletions is how far, in deletions, one watch of an object may lag behind another.
const recentDeletions = 2048

// History drops the repeated events of an object that two types serve. Either
// type's watch may be ahead, or may have failed. The zero History is empty.
type History struct {
	states map[identity]state
	// ended holds the objects that are followed no more, oldest first.
	ended []identity
}

// state is an object's last event that was passed on, and source the type that it came from.
type state struct {
	source, version string
	deleted, ended  bool
}

// News returns the items of b that are newer than what another type has shown. keep is the query's.
func (h *History) News(b Batch, keep func(Item) bool) Batch {
	if h.states == nil {
		h.states = map[identity]state{}
	}
	b.Items = slices.DeleteFunc(slices.Clone(b.Items), func(item Item) bool {
		id, ok := identify(item)
		now := state{source: b.Type.Name, version: item.version, deleted: b.Event == watch.Deleted}
		if last, known := h.states[id]; !ok || known && last.source != now.source && !last.precedes(now, b.Event) {
			return ok
		}
		now.ended = now.deleted || b.Event == watch.Modified && keep != nil && !keep(item)
		if now.ended {
			h.ended = append(h.ended, id)
		}
		h.states[id] = now
		return false
	})
	for ; len(h.ended) > recentDeletions; h.ended = h.ended[1:] {
		if h.states[h.ended[0]].ended {
			delete(h.states, h.ended[0])
		}
	}
	return b
}

// precedes reports whether next is newer than s. It is false for versions that cannot be compared, so that
// only the events of the first type to show the object count.
func (s state) precedes(next state, event watch.EventType) bool {
	order, err := resourceversion.CompareResourceVersion(s.version, next.version)
	if s.deleted {
		// A deleted object returns only if it had left a selector, and now matches again.
		return err == nil && order < 0 && event == watch.Added
	}
	// A deletion that a list reveals has the version of the last state.
	return err == nil && (order < 0 || order == 0 && next.deleted)
}
