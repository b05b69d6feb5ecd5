// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/kube-categories/kube-categories/internal/cluster"
	"github.com/kube-categories/kube-categories/internal/health"
	"github.com/kube-categories/kube-categories/internal/health/assess"
	"github.com/kube-categories/kube-categories/internal/health/await"
	"github.com/kube-categories/kube-categories/internal/objects/unreadable"
	"github.com/kube-categories/kube-categories/internal/output"
	"github.com/kube-categories/kube-categories/internal/output/report"
	"github.com/kube-categories/kube-categories/internal/selection"
	"github.com/kube-categories/kube-categories/pkg/discovery"
)

// gateOptions are what status and wait share. Their objects are those of some types, or are named.
type gateOptions struct {
	objectOptions
	cmd      *cobra.Command
	input    *inputFlags
	verdicts verdictOptions
	goal     assess.Goal
	logs     bool

	judge *health.Judge
	// named is nil unless the arguments or the files name objects.
	named *selection.Named
}

func (o *gateOptions) addFlags(cmd *cobra.Command, c cluster.Cluster) {
	o.cmd, o.input, o.selection.Gate = cmd, addInputFlags(cmd), true
	o.objectOptions.addFlags(cmd, c)
	o.verdicts.addFlags(cmd)
	cmd.Flags().IntVar(&o.goal.Min, "min", 1, "The number of objects that must exist.")
	cmd.Flags().BoolVar(&o.goal.WarningsAsErrors, "warnings-as-errors", false, "Take an object that has a warning for Failed.")
	cmd.Flags().BoolVar(&o.logs, "logs", false, "Show the last lines of each failing container's log. Logs can hold secrets.")
	cmd.Args = func(cmd *cobra.Command, args []string) error {
		if o.names(args) {
			return nil
		}
		return takes(0, 1)(cmd, args)
	}
}

// names reports whether the command line names objects, and not types.
func (o *gateOptions) names(args []string) bool {
	return o.input.given() || slices.ContainsFunc(args, selection.IsObject)
}

func (o *gateOptions) complete(args []string) (err error) {
	if o.goal.Min < 0 {
		return errors.New("--min cannot be negative")
	}
	if err := cmp.Or(o.input.validate(), o.objectOptions.complete()); err != nil {
		return err
	}
	o.goal.Allow, o.goal.IgnoreForbidden = o.verdicts.allow, o.ignoreForbidden
	o.judge, err = o.verdicts.newJudge()
	if err != nil {
		return err
	}
	if !o.names(args) {
		return o.selection.Parse(args)
	}
	for _, name := range []string{"all-namespaces", "selector", "field-selector", "terminating", "everything", "omitted", "include-cluster-scoped"} {
		if o.cmd.Flags().Changed(name) {
			return fmt.Errorf("--%s chooses among the objects of a category, and cannot be used with TYPE/NAME, -f or -k", name)
		}
	}
	o.cluster.SkipDefinitions()
	// Dependents can be of any type, so the server's warnings are not about one that the user chose.
	o.selection.Everything = true
	o.named = &selection.Named{Namespace: o.selection.Namespace}
	o.named.Objects, err = selection.ParseObjects(args)
	return err
}

// readFiles adds the objects that the files name. It needs discovery, since charts are rendered for the cluster.
func (o *gateOptions) readFiles(ctx context.Context, doc *discovery.Document) error {
	o.input.renderFor(o.cluster, doc)
	found, err := o.input.objects(ctx, o.named.Namespace)
	for _, object := range found {
		o.named.Objects = append(o.named.Objects, selection.Object{
			Kind: schema.FromAPIVersionAndKind(object.APIVersion, object.Kind), Namespace: object.Namespace, Name: object.Name, Source: object.Source,
		})
	}
	return err
}

func (o *gateOptions) newAssessor(r cluster.Reading, console *output.Console) (*assess.Assessor, error) {
	if err := o.judge.CheckRules(r.Document, console.Warn); err != nil {
		return nil, err
	}
	client, err := o.client(console)
	if err != nil {
		return nil, err
	}
	o.judge.SetClock(client.Now)
	a := &assess.Assessor{Selection: &o.selection, Namespace: o.selection.Namespace, Goal: &o.goal, Client: client, Query: o.query, Judge: o.judge}
	if o.named != nil {
		a.Selection, a.Dependents, a.Namespace = o.named, o.selection.Filter, ""
		a.Dependents.Check(r, console.Warn)
	}
	return a, nil
}

// newWaiter starts to follow discovery, until ctx is done.
func (o *gateOptions) newWaiter(ctx context.Context, p *output.Printer, options await.Options) (*await.Waiter, error) {
	// Building a kustomization swaps globals that the poller uses, so the files come first.
	var prepare func(*discovery.Document) error
	if o.input.given() {
		prepare = func(doc *discovery.Document) error { return o.readFiles(ctx, doc) }
	}
	poller, err := cluster.Poll(ctx, o.cluster, prepare)
	if err != nil && ctx.Err() != nil {
		return nil, cluster.MaybeAbsentError{Err: err}
	} else if err != nil {
		return nil, err
	}
	assessor, err := o.newAssessor(poller.Reading(), p.Console)
	if err != nil {
		return nil, err
	}
	assessor.Trouble = poller.Trouble
	return &await.Waiter{
		Options: options, Assessor: assessor, Discovery: poller, Unreadable: &unreadable.Tracker{Report: o.unreadable(p.Console)},
		OnListing: func(types int) (step, stop func()) {
			progress := p.Listing(types)
			return progress.Step, progress.Stop
		},
	}, nil
}

// print adds the logs, if they were asked for, and prints the report.
func (o *gateOptions) print(ctx context.Context, p *output.Printer, assessor *assess.Assessor, r *health.Report, options report.Options) error {
	if o.logs {
		assessor.AddLogs(ctx, r)
	}
	options.WithNamespace = slices.ContainsFunc(r.Sorted(), func(item *health.Item) bool { return item.Namespace != "" && item.Namespace != o.selection.Namespace })
	options.ListUnknown = options.ListUnknown || o.named != nil
	options.Now = assessor.Judge.Now()
	return report.Print(p, r, options)
}
