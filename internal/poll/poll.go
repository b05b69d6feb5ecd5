// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

// Package poll follows a cluster's discovery for the commands that keep running.
package poll

import (
	"context"
	"fmt"
	"sync/atomic"

	"github.com/kube-categories/kube-categories/internal/cluster"
	"github.com/kube-categories/kube-categories/pkg/catalog"
	"github.com/kube-categories/kube-categories/pkg/discovery"
)

// Poller follows a cluster's discovery.
type Poller struct {
	source    catalog.Source
	refresher *catalog.Refresher
	doc       atomic.Pointer[discovery.Document]
}

// Start polls until ctx is done, and returns after the first reading.
func Start(ctx context.Context, c cluster.Cluster) (*Poller, error) {
	c.StayConnected()
	source, err := c.Discovery()
	if err != nil {
		return nil, err
	}
	p := &Poller{source: source}
	options := catalog.DefaultRefresherOptions()
	options.Timeout = 2 * cluster.DefaultTimeout
	p.refresher = catalog.NewRefresher(p, options)
	context.AfterFunc(ctx, p.refresher.Watch())
	go p.refresher.Run(ctx)
	if _, err := p.refresher.Fresh(ctx); err != nil {
		return nil, fmt.Errorf("cannot read discovery: %w", err)
	}
	return p, nil
}

// Read keeps the document, which a Refresher does not hand out.
func (p *Poller) Read(ctx context.Context) (*discovery.Document, error) {
	doc, err := p.source.Read(ctx)
	if err == nil {
		p.doc.Store(doc)
	}
	return doc, err
}

// Latest returns the last good reading, and the state that it is part of.
func (p *Poller) Latest() (cluster.Reading, catalog.State) {
	state := p.refresher.State()
	return cluster.Reading{Snapshot: state.History[0], Document: p.doc.Load()}, state
}
