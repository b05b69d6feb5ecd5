// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

package cli

import (
	"context"

	"github.com/kube-categories/kube-categories/internal/listing"
	"github.com/kube-categories/kube-categories/internal/objects"
	"github.com/kube-categories/kube-categories/internal/output"
	"github.com/kube-categories/kube-categories/internal/poll"
	"github.com/kube-categories/kube-categories/internal/spelling"
	"github.com/kube-categories/kube-categories/internal/unseen"
	"github.com/kube-categories/kube-categories/pkg/catalog"
)

// observer prints what a watch sees.
type observer struct {
	writer listing.Writer
	report *unseen.Report
}

func (o observer) Changed(b objects.Batch) error     { return o.writer.Write(b) }
func (o observer) Failed(failures []objects.Failure) { o.report.Print(failures) }

func (o *getOptions) follow(ctx context.Context, p *output.Printer, _ []string) (exitCode, error) {
	poller, err := poll.Start(ctx, o.cluster)
	if err != nil {
		return exitError, err
	}
	r, state := poller.Latest()
	r.Warn(p.Console)
	types, source, err := o.choose(r, p.Console)
	if err != nil {
		return exitError, err
	}

	report := o.newFailureReport(p.Console)
	o.listing.Prefix = report.Prefix(func() *spelling.Speller {
		r, _ := poller.Latest()
		return spelling.New(r.Document)
	})
	// A second type may join at any time.
	o.listing.WithKind = true
	w, err := listing.New(p, o.listing)
	if err != nil {
		return exitError, err
	}
	progress := p.Progress(progressFormat, len(types), progressDelay)
	defer progress.Stop()
	o.query.OnListed = progress.Step

	updates := make(chan []objects.Type)
	go o.reselect(ctx, p.Console, poller, state, updates)
	failures, err := source.Follow(ctx, types, updates, o.query, observer{w, report})
	r, state = poller.Latest()
	return codeFor(false, o.selection.Complete(r) && state.Outage == nil && report.Excuses(failures)), err
}

// reselect sends the chosen types after each change of discovery since seen.
func (o *getOptions) reselect(ctx context.Context, console *output.Console, poller *poll.Poller, seen catalog.State, updates chan<- []objects.Type) {
	for {
		select {
		case <-seen.Superseded:
		case <-ctx.Done():
			return
		}
		r, state := poller.Latest()
		if state.Outage != nil && seen.Outage == nil {
			console.Warnf("types that join are not seen until discovery can be read again: %v", state.Outage)
		}
		if r.Warning != seen.History[0].Warning {
			r.Warn(console)
		}
		seen = state
		types, _ := o.selection.Types(r)
		select {
		case updates <- types:
		case <-ctx.Done():
			return
		}
	}
}
