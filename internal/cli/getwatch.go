// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

package cli

import (
	"context"
	"os"
	"runtime/debug"

	"github.com/kube-categories/kube-categories/internal/cluster"
	"github.com/kube-categories/kube-categories/internal/objects"
	"github.com/kube-categories/kube-categories/internal/objects/unreadable"
	"github.com/kube-categories/kube-categories/internal/output"
	"github.com/kube-categories/kube-categories/internal/output/listing"
)

// watchGCPercent keeps a watch's memory close to what its objects take. It holds them all, for hours.
const watchGCPercent = 40

func (o *getOptions) follow(ctx context.Context, p *output.Printer, _ []string) (exitCode, error) {
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(watchGCPercent)
	}
	poller, err := cluster.Poll(ctx, o.cluster, nil)
	if err != nil {
		return exitError, err
	}
	r := poller.Reading()
	r.Warn(p.Warn)
	types, client, err := o.choose(ctx, r, p.Console)
	if err != nil {
		return exitError, err
	}
	o.learn(r)
	if o.orphans != nil {
		o.orphans.Poller = poller
	}
	prefixes := newPrefixes(poller.Reading, p.Warn)
	o.listing.Prefix = prefixes.of
	// A second type may join at any time.
	o.listing.WithKind = true
	writer, err := listing.New(p, o.listing)
	if err != nil {
		return exitError, err
	}
	o.explainNamespace(ctx, p.Console, client, types, false)
	progress := p.Listing(len(types))
	defer progress.Stop()

	o.query.KeepObjects = true
	// An object that is being deleted is not ready either.
	if o.notReady && !o.terminating {
		o.query.Keep = func(object objects.Item) bool { return o.selects(o.judge.Of(object).State) }
	}
	tracker := &unreadable.Tracker{Report: o.unreadable(p.Console)}
	tracker.Expect(types)
	w := &objectWatch{options: o, poller: poller, tracker: tracker, writer: writer, progress: progress, reading: r}
	if err := poller.Follow(ctx, client, types, o.query, tracker, w); err != nil {
		return exitError, err
	}
	owners := o.unreadableOwners(tracker.Failures())
	tracker.Report.Print(owners)
	return codeFor(false, tracker.Close(poller.Trouble()) && tracker.Report.Excuses(owners) && o.selection.Complete(w.reading) && !prefixes.incomplete), nil
}

// objectWatch prints each change to the chosen objects.
type objectWatch struct {
	options  *getOptions
	poller   *cluster.Poller
	tracker  *unreadable.Tracker
	writer   listing.Writer
	progress *output.Progress

	reading cluster.Reading
	history objects.History
}

// Event implements cluster.Handler.
func (w *objectWatch) Event(event objects.Event) error {
	batch, ok := event.(objects.Batch)
	if !ok {
		w.progress.Step()
		return nil
	}
	if news := w.history.News(batch, w.options.query.Keep); len(news.Items) > 0 {
		return w.writer.Write(news)
	}
	return nil
}

// Tick implements cluster.Handler.
func (w *objectWatch) Tick(_ context.Context, follower *objects.Follower) (bool, error) {
	latest, chosen := w.poller.Reading(), &w.options.selection
	if latest == w.reading {
		return false, nil
	}
	if gap := chosen.Gap(latest); gap != "" && gap != chosen.Gap(w.reading) {
		w.tracker.Report.Warn(gap)
	}
	w.reading = latest
	w.options.learn(latest)
	types := chosen.Types(latest)
	w.tracker.Expect(types)
	follower.Set(types)
	return false, nil
}
