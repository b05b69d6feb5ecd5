// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

package catalog

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"hash"
	"iter"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/watch"

	"github.com/kube-categories/kube-categories/pkg/apis/categories/v1alpha1"
)

// Object is one of the kinds that the API serves.
type Object interface {
	*v1alpha1.CategoryMembership | *v1alpha1.ResourceMembership | *v1alpha1.CategoryHealth
	metav1.Object
	runtime.Object
}

// Set holds all objects of one kind at one moment. Sets share their unchanged
// objects, so neither a Set nor its objects may be modified. The zero Set is
// empty.
type Set[T Object] struct {
	entries []*entry[T] // sorted by name
	digest  digest
	version Version
}

type entry[T Object] struct {
	name    string
	object  T
	digest  digest
	version Version
	size    int // as JSON
}

// Next returns the successor of s, or s itself if nothing has changed. Each
// object is either taken from s, or is new and gets its version here.
func (s *Set[T]) Next(objects []T, now time.Time) *Set[T] {
	t := nextTick(s.version, now)
	next := &Set[T]{entries: make([]*entry[T], 0, len(objects))}
	// Kept entries go first and in their old order, which leaves little to sort.
	remaining := sets.New(objects...)
	for _, e := range s.entries {
		if remaining.Has(e.object) {
			remaining.Delete(e.object)
			next.entries = append(next.entries, e)
		}
	}
	for object := range remaining {
		next.entries = append(next.entries, newEntry(object, t))
	}
	slices.SortFunc(next.entries, func(a, b *entry[T]) int { return strings.Compare(a.name, b.name) })

	hash := sha256.New()
	for _, e := range next.entries {
		hash.Write(e.digest[:])
	}
	next.digest = digest(hash.Sum(nil))
	if next.digest == s.digest {
		return s
	}
	// A tick of its own puts the set's version above those of all its objects.
	next.version = newVersion(t+1, next.digest)
	return next
}

func newEntry[T Object](object T, t tick) *entry[T] {
	// Hashing the served form cannot miss a field, even one added later.
	hash := countingHash{Hash: sha256.New()}
	utilruntime.Must(json.NewEncoder(&hash).Encode(object))
	d := digest(hash.Sum(nil))
	e := &entry[T]{name: object.GetName(), object: object, digest: d, version: newVersion(t, d), size: hash.written}
	object.SetResourceVersion(e.version.String())
	return e
}

type countingHash struct {
	hash.Hash
	written int
}

func (h *countingHash) Write(p []byte) (int, error) {
	h.written += len(p)
	return h.Hash.Write(p)
}

func (s *Set[T]) find(name string) *entry[T] {
	i, ok := slices.BinarySearchFunc(s.entries, name, func(e *entry[T], name string) int { return strings.Compare(e.name, name) })
	if !ok {
		return nil
	}
	return s.entries[i]
}

// Get returns the object with this name, or nil.
func (s *Set[T]) Get(name string) T {
	if e := s.find(name); e != nil {
		return e.object
	}
	return nil
}

// Size returns about how many bytes the named object takes as JSON, or 0 if there is none.
func (s *Set[T]) Size(name string) int {
	if e := s.find(name); e != nil {
		return e.size
	}
	return 0
}

// All yields the objects in order of name.
func (s *Set[T]) All() iter.Seq[T] {
	return func(yield func(T) bool) {
		for _, e := range s.entries {
			if !yield(e.object) {
				return
			}
		}
	}
}

// Len returns the number of objects.
func (s *Set[T]) Len() int { return len(s.entries) }

// Version returns the version of the set as a whole.
func (s *Set[T]) Version() Version { return s.version }

// VersionFrom returns the lowest version for the set's content that is at least the set's own version, and at
// least the given one. That one may come from another replica.
func (s *Set[T]) VersionFrom(least Version) Version {
	v := newVersion(least.tick(), s.digest)
	if v < least {
		v = newVersion(least.tick()+1, s.digest) // It is negative past the last tick.
	}
	return max(v, s.version)
}

// Matches reports whether v, from any replica, stands for the set's content.
func (s *Set[T]) Matches(v Version) bool { return v.standsFor(s.digest) }

// ObjectMatches reports whether v, from any replica, stands for the content
// that the named object has in this set.
func (s *Set[T]) ObjectMatches(name string, v Version) bool {
	e := s.find(name)
	return e != nil && v.standsFor(e.digest)
}

// Change is one step from an older Set to a newer one.
type Change[T Object] struct {
	Type watch.EventType
	// Object is the new object, or the old one if Type is Deleted.
	Object T
	// Version stands for the content of Object. It is above the version of the
	// older set and below that of the newer one.
	Version Version
}

// Since returns the changes that turn the selected objects of old into those
// of s, in order of version.
func (s *Set[T]) Since(old *Set[T], selected func(T) bool) []Change[T] {
	var changes []Change[T]
	for before, after := range join(old.entries, s.entries) {
		if before == after || before != nil && after != nil && before.digest == after.digest {
			continue
		}
		was := before != nil && selected(before.object)
		is := after != nil && selected(after.object)
		switch {
		case was && is:
			changes = append(changes, Change[T]{watch.Modified, after.object, after.version})
		case is:
			changes = append(changes, Change[T]{watch.Added, after.object, after.version})
		case was:
			changes = append(changes, Change[T]{watch.Deleted, before.object, newVersion(s.version.tick()-1, before.digest)})
		}
	}
	slices.SortFunc(changes, func(a, b Change[T]) int { return cmp.Compare(a.Version, b.Version) })
	return changes
}

// join pairs two sorted lists by name, with nil for a missing partner.
func join[T Object](a, b []*entry[T]) iter.Seq2[*entry[T], *entry[T]] {
	return func(yield func(*entry[T], *entry[T]) bool) {
		for len(a) > 0 || len(b) > 0 {
			var x, y *entry[T]
			switch {
			case len(b) == 0 || len(a) > 0 && a[0].name < b[0].name:
				x, a = a[0], a[1:]
			case len(a) == 0 || b[0].name < a[0].name:
				y, b = b[0], b[1:]
			default:
				x, y, a, b = a[0], b[0], a[1:], b[1:]
			}
			if !yield(x, y) {
				return
			}
		}
	}
}
