// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

package objects

import (
	"context"
	"math/rand/v2"
	"net/http"
	"sync"
	"time"
)

const (
	// A type's pause between attempts doubles within these bounds while it gets nowhere.
	minPause = 250 * time.Millisecond
	maxPause = 5 * time.Second
	// maxRefusedPause is for a type that has never been allowed. A tenant may be
	// denied thousands, and asking often would fill the audit log.
	maxRefusedPause = 5 * time.Minute
	// wastedBytesPerSecond turns what failed lists have read into a pause, which can also reach maxRefusedPause.
	wastedBytesPerSecond = 4 << 20
	// spacing is the mean time between the attempts of all the types that fail alike.
	spacing = 50 * time.Millisecond
)

// fault is a kind of failure. Types with the same fault wait in one queue. Its code is an HTTP status, or zero
// if no answer came.
type fault struct {
	code int32
	// refused is set if the server refuses a type that has never been listed.
	refused bool
	// silent is set for a watch that opened, but did not end when it should have.
	silent bool
}

// polling is the fault of the types that can be listed, but not watched.
var polling = fault{code: http.StatusOK}

// pacer spaces out the attempts of failing types. However many fail alike, the
// server gets only a trickle, and the first one to succeed wakes the others.
type pacer struct {
	mu     sync.Mutex
	queues map[fault]*queue
}

type queue struct {
	waiting int
	over    chan struct{}
}

// wait sleeps for up to pause, and longer the more types have the same fault. It returns early if one of them
// recovers, or ctx ends.
func (p *pacer) wait(ctx context.Context, f fault, pause time.Duration) {
	p.mu.Lock()
	if p.queues == nil {
		p.queues = map[fault]*queue{}
	}
	q := p.queues[f]
	if q == nil {
		q = &queue{over: make(chan struct{})}
		p.queues[f] = q
	}
	q.waiting++
	pause = pause/2 + rand.N(pause/2+2*spacing*time.Duration(q.waiting))
	p.mu.Unlock()

	select {
	case <-time.After(pause):
	case <-q.over:
	case <-ctx.Done():
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	q.waiting--
}

// over says that a type has recovered from f, and wakes the others that have it.
func (p *pacer) over(f fault) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if q := p.queues[f]; q != nil {
		close(q.over)
		delete(p.queues, f)
	}
}
