// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

package cli

import (
	"context"
	"io"
	"slices"
	"sync"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/kube-categories/kube-categories/internal/cluster"
	"github.com/kube-categories/kube-categories/internal/listing"
	"github.com/kube-categories/kube-categories/internal/objects"
	"github.com/kube-categories/kube-categories/internal/output"
	"github.com/kube-categories/kube-categories/internal/spelling"
	"github.com/kube-categories/kube-categories/internal/unseen"
)

const (
	progressFormat = "Listed %d of %d types"
	// progressDelay keeps the line away from answers that come at once.
	progressDelay = 500 * time.Millisecond
	discoveryLag  = time.Second
)

func (o *getOptions) run(ctx context.Context, p *output.Printer, args []string) (exitCode, error) {
	if err := o.selection.Parse(args); err != nil {
		return exitError, err
	}
	if err := o.validate(); err != nil {
		return exitError, err
	}
	if err := o.complete(p.Format); err != nil {
		return exitError, err
	}
	if o.listing.Watch {
		return untilInterrupted(o.follow)(ctx, p, args)
	}
	return o.list(ctx, p)
}

// choose returns the types that the command line names, and where their objects come from.
func (o *getOptions) choose(r cluster.Reading, console *output.Console) ([]objects.Type, *objects.Client, error) {
	if err := o.selection.Check(r, console); err != nil {
		return nil, nil, err
	}
	types, _ := o.selection.Types(r)
	source, err := o.cluster.Objects(int(o.concurrency), func(message string) { console.Warnf("%s", message) })
	return types, source, err
}

func (o *getOptions) list(ctx context.Context, p *output.Printer) (exitCode, error) {
	r, err := cluster.Read(ctx, o.cluster, p.Console)
	if err != nil {
		return exitError, err
	}
	types, source, err := o.choose(r, p.Console)
	if err != nil {
		return exitError, err
	}
	report := o.newFailureReport(p.Console)
	speller := sync.OnceValue(func() *spelling.Speller { return spelling.New(r.Document) })
	o.listing.Prefix = report.Prefix(speller)
	o.listing.WithKind = o.listing.WithKind || len(types) > 1
	counts := &counter{printer: p, reading: r}
	var w listing.Writer = counts
	if !o.count {
		if w, err = listing.New(p, o.listing); err != nil {
			return exitError, err
		}
	}

	progress := p.Progress(progressFormat, len(types), progressDelay)
	o.query.OnListed = progress.Step
	found := false
	failures, err := source.List(ctx, types, o.query, func(b objects.Batch) error {
		found = true
		return w.Write(b)
	})
	progress.Stop()
	if err != nil {
		return exitError, err
	}
	failures = o.withoutDeleted(ctx, failures)
	counts.complete = o.selection.Complete(r) && len(failures) == 0
	err = w.Flush()
	report.Print(failures)
	if !found && counts.complete && p.Format.IsTable() {
		p.Notef("%s", noResources(o.query.Namespace, types))
	}
	return codeFor(false, o.selection.Complete(r) && report.Excuses(failures)), err
}

// withoutDeleted drops the types that were deleted meanwhile. A broken extension
// answers 404 as well, and so does a type that has moved to another version.
func (o *getOptions) withoutDeleted(ctx context.Context, failures []objects.Failure) []objects.Failure {
	notFound := func(f objects.Failure) bool { return apierrors.IsNotFound(f.Err) }
	// Discovery follows a deletion a moment later.
	for pause := time.Duration(0); pause <= discoveryLag && slices.ContainsFunc(failures, notFound); pause += discoveryLag / 2 {
		time.Sleep(pause)
		r, err := cluster.Read(ctx, o.cluster, output.NewConsole(io.Discard, io.Discard))
		if err != nil {
			break
		}
		failures = slices.DeleteFunc(failures, func(f objects.Failure) bool { return notFound(f) && r.Lacks(f.Type) })
	}
	return failures
}

// noResources is kubectl's message.
func noResources(namespace string, types []objects.Type) string {
	if namespace == "" || slices.ContainsFunc(types, func(t objects.Type) bool { return !t.Namespaced }) {
		return "No resources found"
	}
	return "No resources found in " + namespace + " namespace."
}

func (o *getOptions) newFailureReport(console *output.Console) *unseen.Report {
	return &unseen.Report{Console: console, Verbose: o.verbose(), IgnoreForbidden: o.ignoreForbidden}
}
