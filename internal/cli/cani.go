// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

package cli

import (
	"cmp"
	"context"
	"strings"

	"github.com/spf13/cobra"

	"github.com/kube-categories/kube-categories/internal/access"
	"github.com/kube-categories/kube-categories/internal/cluster"
	"github.com/kube-categories/kube-categories/internal/output"
	"github.com/kube-categories/kube-categories/internal/selection"
	"github.com/kube-categories/kube-categories/internal/suggest"
	"github.com/kube-categories/kube-categories/pkg/apis/categories/v1alpha1"
)

// accessReport is the JSON output of can-i.
type accessReport struct {
	// Verb is a comma-separated list if several were asked about.
	Verb     string `json:"verb"`
	Category string `json:"category"`
	// Namespace is empty for all namespaces.
	Namespace string          `json:"namespace"`
	Complete  bool            `json:"complete"`
	Members   []access.Answer `json:"members"`
}

type canIOptions struct {
	cluster                    cluster.Cluster
	types                      selection.Filter
	concurrency                concurrency
	allNamespaces, customVerbs bool
}

func newCanICommand(c cluster.Cluster) *cobra.Command {
	o := &canIOptions{cluster: c}
	verbs := candidates(func(context.Context) ([]string, error) { return access.RequestVerbs, nil })
	cmd := &cobra.Command{
		Use:   "can-i VERB[,VERB...] CATEGORY",
		Short: "Check which members of a category you may use",
		Long: `Checks each verb against each member of a category, and exits with 2 if any is denied.
Cluster-scoped members are checked across the cluster. -o name prints the allowed ones.`,
		Example: `  kubectl category can-i get,list all -n demo
  kubectl category can-i delete all -n demo --as jane`,
		Args:              takes(2, 2),
		ValidArgsFunction: positional(verbs.completeList, categories(c).complete),
	}
	addFilterFlags(cmd, c, &o.types)
	o.concurrency.addFlag(cmd)
	cmd.Flags().BoolVarP(&o.allNamespaces, "all-namespaces", "A", false, "Check access across all namespaces.")
	cmd.Flags().BoolVar(&o.customVerbs, "custom-verbs", false, "Take the verbs as they are, even if they look like typos.")
	return withOutput(cmd, o.run)
}

func (o *canIOptions) run(ctx context.Context, p *output.Printer, args []string) (exitCode, error) {
	verbs, unknown, err := access.ParseVerbs(args[0], o.customVerbs)
	if err != nil {
		return exitError, err
	}
	for _, verb := range unknown {
		p.Warnf("%q is not a known verb%s", verb, suggest.DidYouMean(verb, access.RequestVerbs))
	}
	r, category, err := cluster.ReadCategory(ctx, o.cluster, p.Console, args[1])
	if err != nil {
		return exitError, err
	}
	report := &accessReport{Verb: strings.Join(verbs, ","), Category: category.Status.Category, Complete: category.Status.Complete}
	if !o.allNamespaces {
		if report.Namespace, err = o.cluster.Namespace(); err != nil {
			return exitError, err
		}
	}
	members := o.types.Apply(r, p.Console, category.Status.Members)
	if report.Members, err = access.Review(ctx, o.cluster, p.Console, int(o.concurrency), verbs, report.Namespace, members); err != nil {
		return exitError, err
	}

	table := output.NewTable([]string{"Name", "Scope", "Allowed"}, "Reason")
	var allowed []v1alpha1.Member
	for _, a := range report.Members {
		answer := "no"
		if a.Allowed {
			answer, allowed = "yes", append(allowed, a.Member)
		} else if len(a.DeniedVerbs) < len(verbs) {
			answer = "no (" + strings.Join(a.DeniedVerbs, ",") + ")"
		}
		output.AddRow(table, a.Name, scope(a.Namespaced), answer, cmp.Or(a.Reason, "<none>"))
	}
	return codeFor(len(allowed) < len(members), r.Complete()), output.Answer[accessReport]{
		Data:  report,
		Table: table,
		Names: func() []string { return r.Spellings(p.Console, allowed) },
		None:  noMemberMatches,
	}.Print(p)
}
