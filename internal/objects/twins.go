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

// twins finds the objects that an earlier type of a list has served. It remembers
// an object only while a type of the same kind is still to come.
type twins struct {
	remaining map[string]int
	seen      map[string]sets.Set[identity]
}

func newTwins(types []Type) *twins {
	t := &twins{remaining: map[string]int{}, seen: map[string]sets.Set[identity]{}}
	for _, typ := range types {
		if t.remaining[typ.Kind]++; t.remaining[typ.Kind] == 2 {
			t.seen[typ.Kind] = sets.New[identity]()
		}
	}
	return t
}

// unseen returns the new items of b.
func (t *twins) unseen(b Batch) []Item {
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
		if t.remaining[kind]--; t.remaining[kind] == 0 {
			delete(t.seen, kind)
		}
	}
	return items
}

// recentDeletions is how many deletions a twin's watch may lag by.
const recentDeletions = 2048

// History is twins for a Follower, in which either type may be ahead or have failed. The zero History is empty.
type History struct {
	states map[identity]state
	// ended holds the objects that are followed no more, oldest first.
	ended []identity
}

// state is the last that was told of an object, and the type that told it.
type state struct {
	teller, version string
	deleted, ended  bool
}

// News returns the items of b that go beyond what another type has told. keep is the query's.
func (h *History) News(b Batch, keep func(Item) bool) Batch {
	if h.states == nil {
		h.states = map[identity]state{}
	}
	b.Items = slices.DeleteFunc(slices.Clone(b.Items), func(item Item) bool {
		id, ok := identify(item)
		now := state{teller: b.Type.Name, version: item.version, deleted: b.Event == watch.Deleted}
		if last, told := h.states[id]; !ok || told && last.teller != now.teller && !last.precedes(now, b.Event) {
			return ok
		}
		if now.ended = now.deleted || b.Event == watch.Modified && keep != nil && !keep(item); now.ended {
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

// precedes is false for versions that have no order, which leaves the object to its first teller.
func (s state) precedes(next state, event watch.EventType) bool {
	order, err := resourceversion.CompareResourceVersion(s.version, next.version)
	if s.deleted {
		// It can only come back by matching a selector again.
		return err == nil && order < 0 && event == watch.Added
	}
	// A deletion that a list reveals has the version of the last state.
	return err == nil && (order < 0 || order == 0 && next.deleted)
}
