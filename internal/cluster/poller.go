// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

package cluster

import (
	"cmp"
	"context"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/kube-categories/kube-categories/pkg/catalog"
	"github.com/kube-categories/kube-categories/pkg/discovery"
)

// A reading counts as hung after this long. Without ETags, one may wait twice for a hung extension server.
const (
	patience       = 5 * time.Second
	legacyPatience = 15 * time.Second
)

// Poller follows a cluster's discovery.
type Poller struct {
	ctx       context.Context
	source    catalog.Source
	refresher *catalog.Refresher
	// began is when the reading under way did, and failure why the readings before it began to fail.
	began   atomic.Pointer[time.Time]
	failure atomic.Pointer[error]
}

// Poll polls until ctx is done, and returns after the first reading. If prepare is set, it
// is called with the cluster's discovery while nothing runs in the background yet.
func Poll(ctx context.Context, c Cluster, prepare func(*discovery.Document) error) (*Poller, error) {
	c.StayConnected()
	source, err := c.Discovery()
	if err != nil {
		return nil, err
	}
	if prepare != nil {
		doc, err := source.Read(ctx)
		if err != nil {
			return nil, fmt.Errorf("cannot read discovery: %w", cmp.Or(context.Cause(ctx), err))
		}
		if err := prepare(doc); err != nil {
			return nil, err
		}
	}
	p := &Poller{ctx: ctx, source: source}
	options := catalog.DefaultRefresherOptions()
	options.Timeout = 2 * DefaultTimeout
	p.refresher = catalog.NewRefresher(p, options)
	context.AfterFunc(ctx, p.refresher.Watch())
	go p.refresher.Run(ctx)
	return p, p.Refresh(ctx)
}

// Refresh returns after a reading that began after the call.
func (p *Poller) Refresh(ctx context.Context) error {
	if _, err := p.refresher.Fresh(ctx); err != nil {
		return fmt.Errorf("cannot read discovery: %w", cmp.Or(context.Cause(ctx), err))
	}
	return nil
}

// Read is the refresher's source. It notes what Trouble needs to know.
func (p *Poller) Read(ctx context.Context) (*discovery.Document, error) {
	p.began.Store(new(time.Now()))
	doc, err := p.source.Read(ctx)
	switch {
	case err == nil:
		p.failure.Store(nil)
	case p.ctx.Err() != nil:
		// The end of the command says nothing about the cluster, and must not hide that the reading hung.
		return nil, err
	default:
		// The first error is the telling one. A server that starts again refuses everyone for a moment.
		p.failure.CompareAndSwap(nil, &err)
	}
	p.began.Store(nil)
	return doc, err
}

// Trouble returns why the latest reading may be out of date, or nil.
func (p *Poller) Trouble() error {
	limit := patience
	if !p.Reading().Document.Conditional {
		limit = legacyPatience
	}
	if err := p.failure.Load(); err != nil {
		return *err
	} else if began := p.began.Load(); began != nil && time.Since(*began) > limit {
		return fmt.Errorf("no answer within %s", limit)
	}
	return nil
}

// Reading returns the last good reading.
func (p *Poller) Reading() Reading {
	r, _ := p.Latest()
	return r
}

// Latest returns the last good reading, and the state that it is part of.
func (p *Poller) Latest() (Reading, catalog.State) {
	state := p.refresher.State()
	return Reading{Snapshot: state.History[0]}, state
}
