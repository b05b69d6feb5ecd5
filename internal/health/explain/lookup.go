// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

package explain

import (
	"sync"

	"github.com/kube-categories/kube-categories/internal/health"
	"github.com/kube-categories/kube-categories/internal/health/verdict"
	"github.com/kube-categories/kube-categories/internal/objects"
	"github.com/kube-categories/kube-categories/pkg/apis/categories/v1alpha1"
)

// query is a list that checks can read.
type query struct {
	member       v1alpha1.Member
	fields       string
	metadataOnly bool
}

// index holds what checks need of each object in a list, under the keys by which they look it up.
type index[T any] struct {
	query
	// keep returns the keys under which the object is found. Without any it is dropped.
	keep func(encoded []byte) (T, []string)
	// keepJudged takes the place of keep in an index that needs each object's verdict.
	keepJudged func(encoded []byte, v verdict.Verdict) (T, []string)
}

func (s *index[T]) read(object objects.Item, judge *health.Judge) (T, []string) {
	if s.keep != nil {
		return s.keep(object.JSON())
	}
	return s.keepJudged(object.JSON(), judge.Of(object))
}

func newIndex[T any](q query, keep func(encoded []byte) (T, []string)) *index[T] {
	return &index[T]{query: q, keep: keep}
}

// presence tells an object that does not exist from one that we cannot see.
type presence int

const (
	// unreadable proves nothing.
	unreadable presence = iota
	absent
	present
)

// lookup is a check's view of the cluster, from the namespace of its subject.
type lookup struct {
	cache     *cache
	check     *check
	namespace string
}

// all returns the objects under a key. They must not be modified.
func (s *index[T]) all(l lookup, key string) ([]T, presence) {
	if !l.cache.allows(l.check, &s.query) {
		return nil, unreadable
	}
	if !s.member.Namespaced {
		l.namespace = ""
	}
	t, known := l.cache.tables.Load(s)
	if !known {
		t, _ = l.cache.tables.LoadOrStore(s, newTable(s, l.cache))
	}
	found, ok := t.(*table[T]).in(l.namespace)
	values := found[entry{l.namespace, key}]
	switch {
	case !ok:
		return nil, unreadable
	case len(values) == 0:
		return nil, absent
	}
	return values, present
}

// get returns the object under a key that is unique.
func (s *index[T]) get(l lookup, key string) (value T, p presence) {
	values, p := s.all(l, key)
	if p == present {
		value = values[0]
	}
	return value, p
}

// has returns the presence of the objects under a key.
func (s *index[T]) has(l lookup, key string) presence {
	_, p := s.all(l, key)
	return p
}

// lister passes the objects of a namespace, or of all, to each. It reports whether that was all of them.
type lister func(q *query, namespace string, each func(objects.Item)) bool

// cache fills each index when a check first reads it, so nothing is fetched for a cause that is not in question.
type cache struct {
	judge  *health.Judge
	list   lister
	allows func(*check, *query) bool
	tables sync.Map
}

func newCache(judge *health.Judge, list lister) *cache {
	return &cache{judge: judge, list: list, allows: (*check).declares}
}

// manyNamespaces is how many namespaces are listed one by one. For more, a single list across all of them is cheaper.
const manyNamespaces = 16

type entry struct{ namespace, key string }

type listing[T any] func() (map[entry][]T, bool)

// table holds the lists of one index.
type table[T any] struct {
	newListing func(namespace string) listing[T]
	everywhere listing[T]

	mu          sync.Mutex
	byNamespace map[string]listing[T]
}

func newTable[T any](s *index[T], c *cache) *table[T] {
	newListing := func(namespace string) listing[T] {
		return sync.OnceValues(func() (map[entry][]T, bool) {
			found := map[entry][]T{}
			return found, c.list(&s.query, namespace, func(object objects.Item) {
				value, keys := s.read(object, c.judge)
				for _, key := range keys {
					at := entry{object.Namespace, key}
					found[at] = append(found[at], value)
				}
			})
		})
	}
	return &table[T]{newListing: newListing, everywhere: newListing(""), byNamespace: map[string]listing[T]{}}
}

func (t *table[T]) in(namespace string) (map[entry][]T, bool) {
	t.mu.Lock()
	list := t.byNamespace[namespace]
	if list == nil {
		list = t.newListing(namespace)
		if len(t.byNamespace) >= manyNamespaces {
			list = t.everywhereOr(list)
		}
		t.byNamespace[namespace] = list
	}
	t.mu.Unlock()
	return list()
}

// everywhereOr lists across all namespaces, and falls back to one namespace for a user who has rights only there.
func (t *table[T]) everywhereOr(alone listing[T]) listing[T] {
	return func() (map[entry][]T, bool) {
		if found, ok := t.everywhere(); ok {
			return found, true
		}
		return alone()
	}
}
