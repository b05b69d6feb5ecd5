// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

package cli

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/kube-categories/kube-categories/internal/cluster"
	"github.com/kube-categories/kube-categories/internal/diff"
	"github.com/kube-categories/kube-categories/internal/output"
	"github.com/kube-categories/kube-categories/internal/poll"
	"github.com/kube-categories/kube-categories/internal/spelling"
	"github.com/kube-categories/kube-categories/pkg/apis/categories/v1alpha1"
)

type watchOptions struct{ cluster cluster.Cluster }

func newWatchCommand(c cluster.Cluster) *cobra.Command {
	o := &watchOptions{cluster: c}
	return withOutput(&cobra.Command{
		Use:   "watch [CATEGORY]",
		Short: "Print a line for each member that joins or leaves",
		Long: `Prints a line for each member that joins or leaves a category, until interrupted.
An outage of an extension server or a restart of the main server is not a departure.`,
		Example: `  kubectl category watch all

  # Every category, one JSON object a line
  kubectl category watch -o json`,
		Args:              takes(0, 1),
		ValidArgsFunction: positional(categories(c).complete),
	}, untilInterrupted(o.run))
}

func (o *watchOptions) run(ctx context.Context, p *output.Printer, args []string) (exitCode, error) {
	poller, err := poll.Start(ctx, o.cluster)
	if err != nil {
		return exitError, err
	}
	seen, state := poller.Latest()
	seen.Warn(p.Console)
	if err := seen.Await(p.Console, args); err != nil {
		return exitError, err
	}
	selected := func(c *v1alpha1.CategoryMembership) bool {
		return len(args) == 0 || c.Name == args[0] || c.Status.Category == args[0]
	}
	if err := printMoveHeader(p); err != nil {
		return exitError, err
	}

	for {
		select {
		case <-state.Superseded:
		case <-ctx.Done():
			return codeFor(false, seen.Complete()), nil
		}
		var current cluster.Reading
		if current, state = poller.Latest(); state.Outage != nil {
			return exitError, fmt.Errorf("cannot read discovery: %w", state.Outage)
		}
		if current.Warning != seen.Warning {
			current.Warn(p.Console)
		}
		var moves []diff.Move
		for _, change := range current.Categories.Since(seen.Categories, selected) {
			before, after := seen.Categories.Get(change.Object.Name), current.Categories.Get(change.Object.Name)
			moves = append(moves, diff.Moves(before, after)...)
		}
		if err := printMoves(p, spelling.New(current.Document), moves); err != nil {
			return exitError, err
		}
		seen = current
	}
}
