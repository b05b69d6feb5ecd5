// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

package plugin

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/kube-categories/kube-categories/internal/text"
	"github.com/kube-categories/kube-categories/pkg/apis/categories/v1alpha1"
	"github.com/kube-categories/kube-categories/pkg/catalog"
)

// move is a member joining or leaving a category, and the JSON output of watch.
type move struct {
	Event    string          `json:"event"`
	Category string          `json:"category"`
	Member   v1alpha1.Member `json:"member"`
}

func (p *plugin) watchCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "watch [CATEGORY]",
		Short: "Print a line for each member that joins or leaves",
		Long: `Prints a line for each member that joins or leaves a category, until interrupted.
An outage of an extension server or a restart of the main server is not a departure.`,
		Example: `  kubectl category watch all

  # Every category, one JSON object a line
  kubectl category watch -o json`,
		Args:              takes(0, 1),
		ValidArgsFunction: p.completeCategory(0),
		RunE: func(cmd *cobra.Command, args []string) error {
			ctx, stop := signal.NotifyContext(cmd.Context(), os.Interrupt, syscall.SIGTERM)
			defer stop()
			if err := p.watch(ctx, args); ctx.Err() == nil {
				return err
			}
			return nil
		},
	}
}

func (p *plugin) watch(ctx context.Context, args []string) error {
	reader, err := p.reader()
	if err != nil {
		return err
	}
	options := catalog.DefaultRefresherOptions()
	options.Timeout = 2 * defaultTimeout
	refresher := catalog.NewRefresher(reader, options)
	defer refresher.Watch()()
	go refresher.Run(ctx)

	seen, err := refresher.Fresh(ctx)
	if err != nil {
		return fmt.Errorf("cannot read discovery: %w", err)
	}
	p.noteCompleteness(seen)
	selected := func(*v1alpha1.CategoryMembership) bool { return true }
	if len(args) > 0 {
		category, err := findCategory(seen, args[0])
		if err != nil {
			return err
		}
		selected = func(c *v1alpha1.CategoryMembership) bool { return c.Name == category.Name }
	}
	if !p.noHeaders && (p.format == "" || p.format == formatWide) {
		if err := p.printLine("EVENT", "CATEGORY", "MEMBER", "KIND", "SCOPE"); err != nil {
			return err
		}
	}

	for {
		state := refresher.State()
		if state.Outage != nil {
			return fmt.Errorf("cannot read discovery: %w", state.Outage)
		}
		current := state.History[0]
		if current.Warning != seen.Warning {
			p.noteCompleteness(current)
		}
		for _, change := range current.Categories.Since(seen.Categories, selected) {
			before, after := seen.Categories.Get(change.Object.Name), current.Categories.Get(change.Object.Name)
			for _, m := range slices.Concat(onlyIn(before, after, "LEFT"), onlyIn(after, before, "JOINED")) {
				if err := p.printMove(m); err != nil {
					return err
				}
			}
		}
		seen = current
		select {
		case <-state.Superseded:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// onlyIn returns an event for each member of a that b lacks. Either may be nil.
func onlyIn(a, b *v1alpha1.CategoryMembership, event string) []move {
	if a == nil {
		return nil
	}
	others := sets.New[string]()
	if b != nil {
		for _, m := range b.Status.Members {
			others.Insert(m.Name)
		}
	}
	var moves []move
	for _, m := range a.Status.Members {
		if !others.Has(m.Name) {
			moves = append(moves, move{Event: event, Category: a.Status.Category, Member: m})
		}
	}
	return moves
}

func (p *plugin) printMove(m move) error {
	switch p.format {
	case formatJSON:
		return writeJSON(p.Out, m, "")
	case formatYAML:
		return writeYAML(p.Out, &m, "---\n")
	case formatName:
		_, err := fmt.Fprintln(p.Out, text.Escape(m.Member.Name))
		return err
	default:
		return p.printLine(m.Event, m.Category, m.Member.Name, m.Member.Kind, scope(m.Member.Namespaced))
	}
}

// printLine uses fixed widths, since the rows to come are unknown.
func (p *plugin) printLine(event, category, member, kind, scope string) error {
	line := fmt.Sprintf("%-6s   %-16s   %-40s", event, text.Cell(category), text.Cell(member))
	if p.format == formatWide {
		line += fmt.Sprintf("   %-24s   %s", text.Cell(kind), scope)
	}
	_, err := fmt.Fprintln(p.Out, strings.TrimRight(line, " "))
	return err
}
