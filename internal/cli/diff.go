// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/kube-categories/kube-categories/internal/audit/diff"
	"github.com/kube-categories/kube-categories/internal/cluster"
	"github.com/kube-categories/kube-categories/internal/files/crd"
	"github.com/kube-categories/kube-categories/internal/files/manifest"
	"github.com/kube-categories/kube-categories/internal/output"
	"github.com/kube-categories/kube-categories/internal/text"
)

type diffOptions struct {
	cluster cluster.Cluster
	input   *inputFlags

	withContext, withList string
}

// diffReport is the JSON output of diff.
type diffReport struct {
	Complete  bool               `json:"complete"`
	Changes   []diff.Move        `json:"changes"`
	Hijacks   []diff.Hijack      `json:"hijacks"`
	Unchecked []manifest.Problem `json:"unchecked,omitempty"`
}

func newDiffCommand(c cluster.Cluster) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "diff [CATEGORY...] (-f FILE | -k DIR | --with-context NAME | --with-list FILE)",
		Short: "Show which types would join or leave a category",
		Long: `Compares the categories of two states. It shows which types join or leave a
category, and which hijacks of a resource's name appear or go.

With -f or -k, it shows what applying those CRDs and CategoryDefinitions would change.
With --with-context, it shows how the other cluster differs from this one.
With --with-list, it shows what has changed since you saved the list.

The exit code is 2 if there is any difference. A difference is not shown if it
could come from an API group or a definition that cannot be read.`,
		Example: `  # Before an upgrade, see what the new release would change
  kubectl category diff -f new-release/

  # Compare "all" and "managed" with those of another cluster
  kubectl category diff all managed --with-context staging

  # Save the categories, upgrade, and then see what has changed
  kubectl category list -o json > before.json
  kubectl category diff --with-list before.json`,
		ValidArgsFunction: onlyCategories(c).completeList,
	}
	o := &diffOptions{cluster: c, input: addInputFlags(cmd)}
	o.input.withCategories = true
	cmd.Flags().StringVar(&o.withContext, "with-context", "", "Compare this cluster with the one in this context of your kubeconfig.")
	cmd.Flags().StringVar(&o.withList, "with-list", "", `Compare with the saved output of "list -o json" or "kubectl get catm -o yaml". Use - for standard input.`)
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc("with-context", candidates(c.Contexts).complete))
	return withOutput(cmd, o.run)
}

func (o *diffOptions) run(ctx context.Context, p *output.Printer, args []string) (exitCode, error) {
	modes := slices.DeleteFunc([]bool{o.input.given(), o.withContext != "", o.withList != ""}, func(given bool) bool { return !given })
	if len(modes) != 1 {
		return exitError, errors.New("give one thing to compare with: files by -f or -k, --with-context, or --with-list")
	}
	if err := o.input.validate(); err != nil {
		return exitError, err
	}
	if len(args) > 0 {
		skipUnnamedDefinitions(o.cluster, args)
	}
	before, after, in, err := o.sides(ctx)
	if err != nil {
		return exitError, err
	}
	report := &diffReport{Complete: len(in.Problems) == 0, Unchecked: in.Problems}
	for _, s := range []diff.Side{before, after} {
		if len(s.Unavailable) > 0 {
			report.Complete = false
			p.Warnf("%s is incomplete: discovery is unavailable for %s", s.Label, text.List(s.Unavailable, 10))
		}
	}
	selected, known, err := diff.Select(p.Warn, before, after, args, report.Complete)
	if err == nil {
		report.Complete = report.Complete && known
		report.Changes, report.Hijacks = diff.Compare(before, after, selected)
		err = report.print(p)
	}
	in.explain(p.Console)
	if err != nil {
		return exitError, err
	}
	if o.input.given() {
		in.summarize(p.Console)
	}
	if in.broken() {
		return exitError, nil
	}
	return codeFor(len(report.Changes)+len(report.Hijacks) > 0, report.Complete), nil
}

func (o *diffOptions) sides(ctx context.Context) (before, after diff.Side, in input, err error) {
	in = input{Input: &crd.Input{}}
	doc, err := cluster.ReadDocument(ctx, o.cluster)
	if err != nil {
		return before, after, in, err
	}
	current := diff.OfDocument("the cluster", doc)

	switch {
	case o.withList != "":
		saved, err := diff.ReadSaved(o.withList, o.input.cmd.InOrStdin())
		return saved, current, in, err
	case o.withContext != "":
		label := fmt.Sprintf("the context %q", o.withContext)
		other, err := cluster.ReadDocument(ctx, o.cluster.InContext(o.withContext))
		if err != nil {
			return before, after, in, fmt.Errorf("%s: %w", label, err)
		}
		return current, diff.OfDocument(label, other), in, nil
	}

	o.input.renderFor(o.cluster, doc)
	in, err = o.input.read(ctx)
	if err != nil {
		return before, after, in, err
	}
	after = diff.Applied(doc, in.Input)
	// The cluster's own gaps are named once.
	after.Unavailable = sets.List(sets.New(after.Unavailable...).Delete(current.Unavailable...))
	return current, after, in, nil
}

func (r *diffReport) print(p *output.Printer) error {
	hijacks := output.NewTable([]string{"Hijack", "Category", "Resource", "Finding"}, "Safe Name")
	var names []string
	for _, m := range r.Changes {
		names = append(names, strings.ToLower(m.Event)+"/"+m.Category+"/"+m.Member.Name)
	}
	for _, h := range r.Hijacks {
		output.AddRow(hijacks, h.Event, h.Category, h.Shadow.Name, h.Finding, h.Shadow.SafeName)
		names = append(names, strings.ToLower(h.Event)+"/"+h.Category+"/"+h.Shadow.Name)
	}
	answer := output.Answer[diffReport]{Data: r, Table: hijacks, Names: func() []string { return names }}
	if len(names) == 0 && r.Complete {
		answer.None = "No differences."
	}
	if p.Format.IsTable() && len(r.Changes) > 0 {
		// A table needs no speller.
		if err := errors.Join(printMoveHeader(p), printMoves(p, nil, r.Changes)); err != nil {
			return err
		}
		if len(r.Hijacks) > 0 && !p.NoHeaders {
			return errors.Join(p.Lines(""), answer.Print(p))
		}
	}
	return answer.Print(p)
}
