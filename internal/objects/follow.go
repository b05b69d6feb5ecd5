// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

package objects

import (
	"context"
	"maps"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/semaphore"
)

// Follower follows the objects of a changing set of types. One goroutine must both receive its events and call Set.
type Follower struct {
	// Events has each type's objects as Added, and then their changes. A type is
	// neither synced nor failed until an event says so.
	Events <-chan Event

	ctx     context.Context
	client  *Client
	query   Query
	events  chan Event
	pacer   pacer
	mirrors map[TypeKey]*mirror
	// size is the number of mirrors, for their own goroutines to read.
	size atomic.Int64
	// refusedDials counts the attempts that found no server listening.
	refusedDials atomic.Int64

	// Limit sets these.
	pages, retriedPages *semaphore.Weighted
	watchSpacing        time.Duration
	// Prepare sets this.
	newPreparer func(Type) Preparer
}

// Preparer returns the event to send in place of a batch. A struct that embeds the Batch is one.
type Preparer func(context.Context, Batch) Event

// Prepare gives each type a Preparer, which runs in that type's goroutine, so that slow work holds up no
// other type. It must be called before the Follower has a type, and Set then calls newPreparer.
func (f *Follower) Prepare(newPreparer func(Type) Preparer) { f.newPreparer = newPreparer }

// Expired says that a type's watch cannot be resumed. Changes are missed until its next Synced.
type Expired struct{ Type Type }

func (Expired) isEvent() {}

// Follow follows the types until ctx is done. Their first lists come in order.
func (c *Client) Follow(ctx context.Context, types []Type, q Query) *Follower {
	if q.Keep == nil {
		// A filter makes each row of a table come with its object, which a mirror needs to tell objects apart.
		q.Keep = func(Item) bool { return true }
	}
	events := make(chan Event)
	f := &Follower{Events: events, ctx: ctx, client: c, query: q, events: events, mirrors: map[TypeKey]*mirror{}}
	var previous <-chan struct{}
	for _, t := range types {
		previous = f.start(t, previous)
	}
	return f
}

// Set replaces the types. A type that is dropped has no more events. The exception is with KeepObjects:
// if its CRD was deleted, the deletions of its objects still follow.
func (f *Follower) Set(types []Type) {
	f.size.Store(int64(len(types)))
	dropped := maps.Clone(f.mirrors)
	for _, t := range types {
		delete(dropped, t.Key())
		if m := f.mirrors[t.Key()]; m != nil {
			m.current.Store(&t)
		} else {
			f.start(t, nil)
		}
	}
	for key, m := range dropped {
		m.stop()
		delete(f.mirrors, key)
	}
}

// CatchUp asks for a CaughtUp of each type that is watched. An open watch proves
// nothing, since its connection may be dead, so each type makes a short one that must end well.
func (f *Follower) CatchUp() {
	for _, m := range f.mirrors {
		m.catchUp.Store(true)
		m.interruptWatch()
	}
}

// Resend lists a type that is followed again, and passes on its unchanged objects too, as Modified.
func (f *Follower) Resend(t Type) {
	m := f.mirrors[t.Key()]
	m.resend.Store(true)
	m.interruptWatch()
}

// start follows a type, whose events are held back until previous is closed.
// It returns a channel that is closed once the type's first list has ended or failed.
func (f *Follower) start(t Type, previous <-chan struct{}) <-chan struct{} {
	ctx, cancel := context.WithCancel(f.ctx)
	listed, stopped := make(chan struct{}), make(chan struct{})
	m := &mirror{Follower: f, known: map[string]Item{}, previous: previous, releaseNext: sync.OnceFunc(func() { close(listed) })}
	m.current.Store(&t)
	m.prepare = func(_ context.Context, b Batch) Event { return b }
	if f.newPreparer != nil {
		m.prepare = f.newPreparer(t)
	}
	m.stop = func() {
		cancel()
		<-stopped
	}
	f.mirrors[t.Key()] = m
	go func() {
		m.run(ctx)
		m.releaseNext()
		close(stopped)
		if f.query.KeepObjects {
			<-ctx.Done()
			m.finish(f.ctx)
		}
	}()
	return listed
}
