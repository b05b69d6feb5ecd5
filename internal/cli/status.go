// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

package cli

import (
	"context"
	"errors"
	"slices"

	"github.com/spf13/cobra"

	"github.com/kube-categories/kube-categories/internal/cluster"
	"github.com/kube-categories/kube-categories/internal/health"
	"github.com/kube-categories/kube-categories/internal/health/assess"
	"github.com/kube-categories/kube-categories/internal/health/await"
	"github.com/kube-categories/kube-categories/internal/health/verdict"
	"github.com/kube-categories/kube-categories/internal/objects"
	"github.com/kube-categories/kube-categories/internal/output"
	"github.com/kube-categories/kube-categories/internal/output/report"
	"github.com/kube-categories/kube-categories/internal/text"
)

type statusOptions struct {
	gateOptions
	showReady, watch bool
}

func newStatusCommand(c cluster.Cluster) *cobra.Command {
	o := &statusOptions{}
	cmd := &cobra.Command{
		Use:   "status [CATEGORY[,CATEGORY...] | TYPE/NAME... | -f FILE | -k DIR]",
		Short: "Show what is not ready, and why",
		Long: `Shows each object that is not Ready, with its state and the cause. Without a category it looks at every namespaced type,
and with -A at the cluster-scoped ones too. If you name objects, it looks at them and at all that they own.

The exit code is 0 if everything is Ready, and 2 if something is not, or if nothing matches. It is 3 if all that could be read is Ready,
but some type could not be read.`,
		Example: `  # What is broken in a namespace, or why its deletion is stuck
  kubectl category status -n shop

  # Why a Deployment is not ready, with the last lines of its log
  kubectl category status deploy/web -n shop --logs

  # A gate for CI that lets paused Crossplane resources pass
  kubectl category status managed -A --allow suspended`,
	}
	o.addFlags(cmd, c)
	cmd.Flags().BoolVar(&o.showReady, "show-ready", false, "Show the objects that are Ready too.")
	cmd.Flags().BoolVarP(&o.watch, "watch", "w", false, "Print the report again whenever it changes, until interrupted.")
	return withOutput(cmd, o.run)
}

func (o *statusOptions) run(ctx context.Context, p *output.Printer, args []string) (exitCode, error) {
	if s := &o.selection; len(args) == 0 && !s.Omitted && !s.Everything {
		s.Everything, s.ClusterScoped = true, s.ClusterScoped || o.allNamespaces
	}
	if err := o.complete(args); err != nil {
		return exitError, err
	}
	if o.watch {
		return untilInterrupted(o.follow)(ctx, p, args)
	}
	r, err := cluster.Read(ctx, o.cluster, p.Warn)
	if err != nil {
		return exitError, err
	}
	if o.input.given() {
		if err := o.readFiles(ctx, r.Document); err != nil {
			return exitError, err
		}
	}
	assessor, err := o.newAssessor(r, p.Console)
	if err != nil {
		return exitError, err
	}
	if err := assessor.Selection.Check(r, p.Warn, p.Note); err != nil {
		return exitError, err
	}
	assessor.CountReady = !o.showReady
	assessment := assessor.Look(ctx, r, func(listing objects.Listing) objects.Lister { return o.listOnce(p.Console, listing) })
	if err := assessment.Namespace.Absent; err != nil {
		return exitError, err
	}
	outcome, result := o.goal.Check(assessment), assessor.Report(assessment, o.shows)
	assessor.Explain(ctx, assessment, result)

	prefixes := newPrefixes(func() cluster.Reading { return r }, p.Warn)
	err = o.print(ctx, p, assessor, result, report.Options{ShowReady: o.showReady, Prefix: prefixes.of})
	unread := o.unreadable(p.Console)
	unread.Print(slices.Concat(assessment.Failures(), assessment.OtherFailures()))
	unread.NoteUnseen(assessment.Unseen())
	if outcome.Complete && outcome.Total < o.goal.Min {
		p.Notef("Found %s, and --min asks for at least %d.", text.Count(outcome.Total, "object"), o.goal.Min)
	}
	return codeFor(outcome.Blocked, outcome.Complete && !prefixes.incomplete), err
}

func (o *statusOptions) shows(object *assess.Object) bool {
	return o.showReady || object.State != verdict.Ready
}

// follow keeps the report current.
func (o *statusOptions) follow(ctx context.Context, p *output.Printer, _ []string) (exitCode, error) {
	waiter, err := o.newWaiter(ctx, p, await.Options{MustExist: true})
	if err != nil {
		return exitError, err
	}
	prefixes := newPrefixes(waiter.Discovery.Reading, p.Warn)
	var separator []string
	result, err := waiter.Watch(ctx, o.shows, func(current *health.Report) error {
		err := errors.Join(p.Lines(separator...), o.print(ctx, p, waiter.Assessor, current, report.Options{ShowReady: o.showReady, Prefix: prefixes.of}))
		separator = []string{""}
		if p.Format == output.YAML {
			separator = []string{"---"}
		}
		return err
	})
	return codeFor(!result.Met && !result.Incomplete, !result.Incomplete && !prefixes.incomplete), err
}
