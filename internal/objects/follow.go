// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

package objects

import (
	"context"
	"maps"
	"sync"
)

// Follower follows the objects of a changing set of types. One goroutine must both receive its events and call Set.
type Follower struct {
	// Events has each type's objects as Added, and then their changes. A type is
	// neither in step nor failed until an event says so.
	Events <-chan Event

	ctx     context.Context
	client  *Client
	query   Query
	events  chan Event
	pacer   pacer
	mirrors map[string]*mirror
}

// Follow follows the types until ctx is done. Their first lists come in order.
func (c *Client) Follow(ctx context.Context, types []Type, q Query) *Follower {
	if q.Keep == nil {
		// To tell objects apart we need them, as a filter does, and not only their rows.
		q.Keep = func(Item) bool { return true }
	}
	events := make(chan Event)
	f := &Follower{Events: events, ctx: ctx, client: c, query: q, events: events, mirrors: map[string]*mirror{}}
	var previous <-chan struct{}
	for _, t := range types {
		previous = f.start(t, previous)
	}
	return f
}

// Set replaces the types. One that is dropped has no more events, but for the
// deletions that came with its own.
func (f *Follower) Set(types []Type) {
	dropped := maps.Clone(f.mirrors)
	for _, t := range types {
		delete(dropped, t.Name)
		if m := f.mirrors[t.Name]; m != nil {
			m.current.Store(&t)
		} else {
			f.start(t, nil)
		}
	}
	for name, m := range dropped {
		m.stop()
		delete(f.mirrors, name)
	}
}

// start returns a channel that is closed when the type's first attempt has been told. Its own turn comes after previous.
func (f *Follower) start(t Type, previous <-chan struct{}) <-chan struct{} {
	ctx, cancel := context.WithCancel(f.ctx)
	told, stopped := make(chan struct{}), make(chan struct{})
	m := &mirror{Follower: f, known: map[string]Item{}, turn: previous, endTurn: sync.OnceFunc(func() { close(told) })}
	m.current.Store(&t)
	m.stop = func() {
		cancel()
		<-stopped
	}
	f.mirrors[t.Name] = m
	go func() {
		m.run(ctx)
		m.endTurn()
		close(stopped)
		<-ctx.Done()
		m.finish(f.ctx)
	}()
	return told
}
