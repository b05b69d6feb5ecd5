// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

package cli

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/kube-categories/kube-categories/internal/audit/diff"
	"github.com/kube-categories/kube-categories/internal/cluster"
	"github.com/kube-categories/kube-categories/internal/output"
	"github.com/kube-categories/kube-categories/internal/selection"
	"github.com/kube-categories/kube-categories/internal/selection/spelling"
	"github.com/kube-categories/kube-categories/pkg/apis/categories/v1alpha1"
)

type watchOptions struct{ cluster cluster.Cluster }

func newWatchCommand(c cluster.Cluster) *cobra.Command {
	o := &watchOptions{cluster: c}
	return withOutput(&cobra.Command{
		Use:   "watch [CATEGORY]",
		Short: "Print a line for each member that joins or leaves",
		Long: `Prints a line whenever a resource type joins or leaves a category, until you
interrupt it. Without a category, it watches them all.

A member does not count as leaving while its extension server is down, or while
kube-apiserver restarts. To watch objects, use "kubectl category get --watch".`,
		Example: `  kubectl category watch all

  # Watch every category, and print each change as a line of JSON
  kubectl category watch -o json`,
		Args:              takes(0, 1),
		ValidArgsFunction: positional(onlyCategories(c).complete),
	}, untilInterrupted(o.run))
}

func (o *watchOptions) run(ctx context.Context, p *output.Printer, args []string) (exitCode, error) {
	if len(args) > 0 {
		skipUnnamedDefinitions(o.cluster, args)
	}
	poller, err := cluster.Poll(ctx, o.cluster, nil)
	if err != nil {
		return exitError, err
	}
	seen, state := poller.Latest()
	seen.Warn(p.Warn)
	gap, complete := definitionsGap(seen, args)
	if gap != "" {
		p.Warnf("%s", gap)
	}
	if err := expectCategory(seen, p.Console, args); err != nil {
		return exitError, err
	}
	if err := printMoveHeader(p); err != nil {
		return exitError, err
	}

	tracker := diff.NewMoveTracker(seen.Categories, func(c *v1alpha1.CategoryMembership) bool {
		return len(args) == 0 || c.Name == args[0] || c.Status.Category == args[0]
	})
	for {
		select {
		case <-state.Superseded:
		case <-ctx.Done():
			return codeFor(false, seen.Complete() && complete), nil
		}
		var current cluster.Reading
		current, state = poller.Latest()
		if state.Outage != nil {
			return exitError, fmt.Errorf("cannot read discovery: %w", state.Outage)
		}
		if current.Warning != seen.Warning {
			current.Warn(p.Warn)
		}
		before := gap
		gap, complete = definitionsGap(current, args)
		if gap != "" && gap != before {
			p.Warnf("%s", gap)
		}
		if err := printMoves(p, spelling.New(current.Document), tracker.Advance(current.Categories)); err != nil {
			return exitError, err
		}
		seen = current
	}
}

// expectCategory fails if the category certainly does not exist. One that may be in a group that is down is waited for.
func expectCategory(r cluster.Reading, console *output.Console, args []string) error {
	if len(args) == 0 {
		return nil
	}
	_, err := selection.FindCategory(r, args[0])
	if _, maybe := errors.AsType[cluster.MaybeAbsentError](err); !maybe {
		return err
	}
	console.Warnf("waiting for the category %q, which is not in the part of the cluster that can be read", args[0])
	return nil
}

// definitionsGap is Reading.DefinitionsGap for the categories that are watched.
func definitionsGap(r cluster.Reading, args []string) (warning string, complete bool) {
	if len(args) == 0 {
		return r.DefinitionsGap()
	}
	if err := r.Doubt(args[0]); err != nil {
		return err.Error(), false
	}
	return "", true
}
