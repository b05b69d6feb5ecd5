// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

package catalog

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/kube-categories/kube-categories/pkg/discovery"
)

const (
	// maxOutage is how long readings may fail before watchers are told.
	maxOutage = time.Minute
	// firstRetry is the first delay after a failure. It doubles up to the poll interval.
	firstRetry = 250 * time.Millisecond
)

var errStopped = errors.New("shutting down")

// ErrDefinitionsUnread is the failure of a Source that knows of the CategoryDefinition CRD,
// and has never been able to list the definitions. No earlier snapshot may stand in for its
// answer, because an admission policy takes a missing category as nothing to protect.
var ErrDefinitionsUnread = errors.New("the CategoryDefinitions have not been read yet")

// Source reads discovery. It returns the same pointer while nothing changes.
type Source interface {
	Read(ctx context.Context) (*discovery.Document, error)
}

// RefresherOptions configure a Refresher. All durations must be positive.
type RefresherOptions struct {
	// Timeout bounds one reading.
	Timeout time.Duration
	// PollInterval is the time between readings while anyone watches, and
	// IdlePollInterval while nobody does.
	PollInterval, IdlePollInterval time.Duration
	// LegacyPollInterval is the least time between polls of a server without ETags.
	LegacyPollInterval time.Duration
	// OnReading, if set, is called after each reading, before its callers resume.
	OnReading func(Reading)
}

// DefaultRefresherOptions returns the options that suit most clusters.
func DefaultRefresherOptions() RefresherOptions {
	return RefresherOptions{
		// A legacy reading may wait 6 s for a hung extension server, twice.
		Timeout:            15 * time.Second,
		PollInterval:       time.Second,
		IdlePollInterval:   30 * time.Second,
		LegacyPollInterval: 10 * time.Second,
	}
}

// Reading is the outcome of one reading of discovery.
type Reading struct {
	// Snapshot is nil if Err is set.
	Snapshot *Snapshot
	Err      error
	Changed  bool
	Duration time.Duration
}

// State is what a Refresher holds at one moment. It must not be modified.
type State struct {
	// History holds recent snapshots, newest first. It is empty until a reading succeeds.
	History []*Snapshot
	// Outage is the latest error, once readings have failed for a minute, or at
	// once if it is that the definitions have never been read.
	Outage error
	// Superseded is closed when there is a newer State.
	Superseded <-chan struct{}
}

// Refresher holds the current snapshot. It runs one reading at a time, when
// asked to and at intervals.
type Refresher struct {
	source  Source
	options RefresherOptions
	wake    chan struct{}
	stopped chan struct{}

	mu         sync.Mutex
	next       *pending // the reading that has callers but has not begun
	watchers   int
	state      State
	superseded chan struct{}

	// These belong to Run.
	doc          *discovery.Document
	failingSince time.Time
	retryDelay   time.Duration
}

type pending struct {
	done    chan struct{}
	reading Reading
}

// NewRefresher returns a Refresher that reads once Run is called.
func NewRefresher(source Source, options RefresherOptions) *Refresher {
	superseded := make(chan struct{})
	return &Refresher{
		source:     source,
		options:    options,
		wake:       make(chan struct{}, 1),
		stopped:    make(chan struct{}),
		state:      State{Superseded: superseded},
		superseded: superseded,
	}
}

// Fresh returns the result of a reading that began after the call. All who
// call during one reading share the next, and ctx cancels only the wait.
func (r *Refresher) Fresh(ctx context.Context) (*Snapshot, error) {
	r.mu.Lock()
	if r.next == nil {
		r.next = &pending{done: make(chan struct{})}
		r.nudge()
	}
	p := r.next
	r.mu.Unlock()

	select {
	case <-p.done:
		return p.reading.Snapshot, p.reading.Err
	case <-r.stopped:
		return nil, errStopped
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

// State returns what is held now, without reading.
func (r *Refresher) State() State {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.state
}

// Watch makes Run poll at the faster interval until release is called.
func (r *Refresher) Watch() (release func()) {
	r.addWatchers(1)
	return sync.OnceFunc(func() { r.addWatchers(-1) })
}

func (r *Refresher) addWatchers(n int) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.watchers += n
	r.nudge()
}

// nudge makes Run work out anew when the next reading is due.
func (r *Refresher) nudge() {
	select {
	case r.wake <- struct{}{}:
	default:
	}
}

// Run reads until ctx is done. It may be called once.
func (r *Refresher) Run(ctx context.Context) {
	defer close(r.stopped)
	timer := time.NewTimer(0)
	defer timer.Stop()
	var last time.Time
	for ctx.Err() == nil {
		r.mu.Lock()
		p, watched := r.next, r.watchers > 0
		r.next = nil
		r.mu.Unlock()

		if wait := time.Until(last.Add(r.interval(watched))); p == nil && wait > 0 {
			timer.Reset(wait)
			select {
			case <-ctx.Done():
			case <-r.wake:
			case <-timer.C:
			}
			continue
		}

		reading := r.read(ctx)
		if ctx.Err() != nil {
			return
		}
		// Counting from the end leaves a slow server time to rest.
		last = time.Now()
		if r.options.OnReading != nil {
			r.options.OnReading(reading)
		}
		if p != nil {
			p.reading = reading
			close(p.done)
		}
	}
}

func (r *Refresher) interval(watched bool) time.Duration {
	interval := r.options.IdlePollInterval
	if watched {
		interval = r.options.PollInterval
	}
	if r.retryDelay > 0 {
		interval = min(interval, r.retryDelay)
	}
	if r.doc != nil && !r.doc.Conditional {
		interval = max(interval, r.options.LegacyPollInterval)
	}
	return interval
}

func (r *Refresher) read(ctx context.Context) Reading {
	start := time.Now()
	ctx, cancel := context.WithTimeout(ctx, r.options.Timeout)
	defer cancel()
	doc, err := r.source.Read(ctx)
	state := r.State()

	if err != nil {
		if r.failingSince.IsZero() {
			r.failingSince = start
		}
		r.retryDelay = min(max(firstRetry, 2*r.retryDelay), r.options.IdlePollInterval)
		if time.Since(r.failingSince) >= maxOutage || errors.Is(err, ErrDefinitionsUnread) {
			r.publish(state.History, err)
		}
		return Reading{Err: err, Duration: time.Since(start)}
	}

	r.failingSince, r.retryDelay = time.Time{}, 0
	history, changed := state.History, false
	if doc != r.doc {
		history, changed = extend(history, doc, time.Now())
	}
	if doc != r.doc || state.Outage != nil {
		r.publish(history, nil)
	}
	r.doc = doc
	return Reading{Snapshot: history[0], Changed: changed, Duration: time.Since(start)}
}

func (r *Refresher) publish(history []*Snapshot, outage error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	close(r.superseded)
	r.superseded = make(chan struct{})
	r.state = State{History: history, Outage: outage, Superseded: r.superseded}
}
