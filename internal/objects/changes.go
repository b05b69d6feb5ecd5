// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

package objects

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/watch"
)

var errMixed = errors.New("the list expires before it ends")

// list passes on how the server's objects differ from the known ones.
func (m *mirror) list(ctx context.Context, t *Type) error {
	p := pager{client: m.client, t: t, query: &m.query}
	gone := maps.Clone(m.known)
	// If the list fails, the changes in its earlier pages are still passed on.
	defer m.flush(ctx)
	for !p.done {
		release := m.waitForSlot(ctx)
		page, err := p.next(ctx)
		m.listFailed = err != nil
		if err != nil {
			release()
			m.wasted += p.size.total
			return err
		}
		m.apply(watch.Modified, page)
		for _, item := range page.items {
			delete(gone, item.Key())
		}
		// A type that may be waiting for its turn keeps its pages until the list ends. If it blocked here, its
		// continue token could expire.
		if m.previous == nil {
			m.flush(ctx)
		}
		// The slot bounds memory too, so it is kept until the page has been taken.
		release()
	}
	m.apply(watch.Deleted, pageOf(gone))
	// No watch can begin from pages of different moments: it would miss a deletion between them.
	if p.mixed {
		m.wasted += p.size.total
		return errMixed
	}
	m.listed, m.version, m.wasted = true, p.version, 0
	return nil
}

func pageOf(items map[string]Item) page {
	return page{items: slices.SortedFunc(maps.Values(items), func(a, b Item) int { return cmp.Compare(a.Key(), b.Key()) })}
}

// finish passes on the known objects as deleted if their type is gone, since the watch may have ended first.
func (m *mirror) finish(ctx context.Context) {
	if len(m.known)+len(m.unsent) == 0 {
		return
	}
	p := pager{client: m.client, t: m.current.Load(), query: &Query{ChunkSize: 1}}
	if _, err := p.next(ctx); apierrors.IsNotFound(err) {
		m.apply(watch.Deleted, pageOf(m.known))
		m.flush(ctx)
	}
}

// apply updates the known objects from a page, and queues the changes. The page's objects exist unless event
// is Deleted.
func (m *mirror) apply(event watch.EventType, p page) {
	// Only the first event of a watch has the columns.
	if len(p.columns) > 0 {
		m.columns = p.columns
	}
	add := func(event watch.EventType, item Item) {
		if len(m.unsent) == 0 || m.unsent[len(m.unsent)-1].Event != event {
			m.unsent = append(m.unsent, Batch{Type: *item.Type, Event: event, Columns: m.columns})
		}
		last := &m.unsent[len(m.unsent)-1]
		last.Items = append(last.Items, item)
	}
	for _, item := range p.items {
		key := item.Key()
		old, known := m.known[key]
		if known && old.UID != item.UID {
			add(watch.Deleted, old)
			known = false
		}
		kept := event != watch.Deleted && m.query.keeps(item)
		if kept && m.query.KeepObjects {
			// The batch shares this copy, since a whole list may have to wait before it is sent.
			item = item.packed()
		}
		switch {
		case !known && kept:
			add(watch.Added, item)
		case known && event == watch.Deleted:
			add(watch.Deleted, item)
		case known && (old.version != item.version || item.version == "" && !bytes.Equal(old.JSON(), item.JSON())):
			// An object that has left the query's filter is sent once more, or its old state would seem to be current.
			add(watch.Modified, item)
		}
		switch {
		case !kept:
			delete(m.known, key)
		case m.query.KeepObjects:
			m.known[key] = item
		default:
			m.known[key] = item.stub()
		}
	}
}

func (m *mirror) flush(ctx context.Context) {
	for len(m.unsent) > 0 && m.send(ctx, m.prepare(ctx, m.unsent[0])) {
		// The array must not keep the objects alive.
		m.unsent[0], m.unsent = Batch{}, m.unsent[1:]
	}
}

// send reports whether the event was received.
func (m *mirror) send(ctx context.Context, event Event) bool {
	if m.previous != nil {
		select {
		case <-m.previous:
		case <-ctx.Done():
			return false
		}
	}
	select {
	case m.events <- event:
		return true
	case <-ctx.Done():
		return false
	}
}
