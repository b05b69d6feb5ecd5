// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

package cli

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/kube-categories/kube-categories/internal/cluster"
	"github.com/kube-categories/kube-categories/internal/health"
	"github.com/kube-categories/kube-categories/internal/health/verdict"
	"github.com/kube-categories/kube-categories/internal/objects"
	"github.com/kube-categories/kube-categories/internal/output"
	"github.com/kube-categories/kube-categories/internal/output/listing"
	"github.com/kube-categories/kube-categories/internal/text"
)

func (o *getOptions) run(ctx context.Context, p *output.Printer, args []string) (exitCode, error) {
	if err := cmp.Or(o.selection.Parse(args), o.complete(), o.validate(), o.shape(p.Format)); err != nil {
		return exitError, err
	}
	if o.listing.Watch {
		return untilInterrupted(o.follow)(ctx, p, args)
	}
	r, err := cluster.Read(ctx, o.cluster, p.Warn)
	if err != nil {
		return exitError, err
	}
	types, client, err := o.choose(ctx, r, p.Console)
	if err != nil {
		return exitError, err
	}
	o.learn(r)
	prefixes := newPrefixes(func() cluster.Reading { return r }, p.Warn)
	o.listing.Prefix = prefixes.of
	o.listing.WithKind = o.listing.WithKind || len(types) > 1
	counts := &counter{printer: p, reading: r}
	var w listing.Writer = counts
	if !o.count {
		w, err = listing.New(p, o.listing)
		if err != nil {
			return exitError, err
		}
	}

	found := false
	failures, unknown, err := o.list(ctx, o.listOnce(p.Console, objects.Listing{Client: client, Types: types, Query: o.query}), func(b objects.Batch) error {
		found = true
		return w.Write(b)
	})
	if err != nil {
		return exitError, err
	}
	failures = append(failures, o.unreadableOwners(failures)...)
	counts.complete = o.selection.Complete(r) && len(failures) == 0
	err = w.Flush()
	unread := o.unreadable(p.Console)
	unread.Print(failures)
	stuck := o.explainNamespace(ctx, p.Console, client, types, found)
	if unknown > 0 {
		p.Notef(`The state of %s is Unknown; "kubectl category status" shows which.`, text.Count(unknown, "object"))
	} else if !found && !stuck && counts.complete && p.Format.IsTable() {
		p.Notef("%s", noResources(o.selection.Namespace, types))
	}
	return codeFor(false, o.selection.Complete(r) && unread.Excuses(failures) && !prefixes.incomplete), err
}

// list passes on the objects to print. With --not-ready it also counts those whose state is Unknown.
func (o *getOptions) list(ctx context.Context, from objects.Lister, each func(objects.Batch) error) (failures []objects.Failure, unknown int, err error) {
	failures, err = from.List(ctx, func(b objects.Batch) error {
		if o.notReady {
			b.Items = slices.DeleteFunc(slices.Clone(b.Items), func(object objects.Item) bool {
				state := o.judge.Of(object).State
				if state == verdict.Unknown {
					unknown++
				}
				return !o.selects(state)
			})
		}
		if len(b.Items) == 0 {
			return nil
		}
		return each(b)
	})
	return failures, unknown, err
}

// choose returns the types that the command line names, and where their objects come from.
func (o *getOptions) choose(ctx context.Context, r cluster.Reading, console *output.Console) ([]objects.Type, *objects.Client, error) {
	if err := o.selection.Check(r, console.Warn, console.Note); err != nil {
		return nil, nil, err
	}
	if o.notReady {
		if err := o.judge.CheckRules(r.Document, console.Warn); err != nil {
			return nil, nil, err
		}
	}
	client, err := o.client(console)
	if err != nil {
		return nil, nil, err
	}
	if o.notReady {
		o.judge.SetClock(client.Now)
	}
	if o.terminating {
		o.orphans = cluster.NewOrphans(client, r, o.allNamespaces, o.query.ChunkSize)
		o.query.Keep = func(object objects.Item) bool { return object.Terminating || o.orphans.Has(ctx, object) }
	}
	return o.selection.Types(r), client, nil
}

// unreadableOwners returns the types of owners that --terminating could not read, beyond the known ones.
func (o *getOptions) unreadableOwners(known []objects.Failure) []objects.Failure {
	if o.orphans == nil {
		return nil
	}
	return slices.DeleteFunc(o.orphans.Failures(), func(owner objects.Failure) bool {
		return slices.ContainsFunc(known, func(f objects.Failure) bool { return f.Type.Key() == owner.Type.Key() })
	})
}

func (o *getOptions) learn(r cluster.Reading) {
	if o.notReady {
		o.judge.Learn(r.Document)
	}
}

// explainNamespace says if the namespace does not exist, or what is holding up
// its deletion. It reports the latter. Only --terminating and an empty answer are worth the request.
func (o *getOptions) explainNamespace(ctx context.Context, console *output.Console, client *objects.Client, types []objects.Type, found bool) bool {
	if found && !o.terminating {
		return false
	}
	namespace, err := health.Namespace(ctx, client, o.selection.Namespace, types)
	if errors.Is(err, health.ErrNoNamespace) {
		console.Warnf("%s", err)
	}
	if namespace == nil {
		return false
	}
	console.Notef("The namespace %s is Terminating. %s", namespace.Name, namespace.Reason)
	for line := range strings.Lines(namespace.Message) {
		console.Notef("  %s", strings.TrimSpace(line))
	}
	return o.terminating
}

// noResources is kubectl's message.
func noResources(namespace string, types []objects.Type) string {
	if namespace == "" || slices.ContainsFunc(types, func(t objects.Type) bool { return !t.Namespaced }) {
		return "No resources found"
	}
	return "No resources found in " + namespace + " namespace."
}
