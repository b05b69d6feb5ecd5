// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

package cli

import (
	"context"
	"strings"

	"github.com/spf13/cobra"

	"github.com/kube-categories/kube-categories/internal/cluster"
	"github.com/kube-categories/kube-categories/internal/kubectlcache"
	"github.com/kube-categories/kube-categories/internal/output"
	"github.com/kube-categories/kube-categories/internal/selection"
	"github.com/kube-categories/kube-categories/pkg/apis/categories/v1alpha1"
)

type showOptions struct {
	cluster cluster.Cluster
	types   selection.Filter
}

func newShowCommand(c cluster.Cluster) *cobra.Command {
	o := &showOptions{cluster: c}
	cmd := &cobra.Command{
		Use:   "show CATEGORY",
		Short: "Show the members of a category",
		Long: `Shows the members of a category. kubectl acts on those marked CLUSTER-WIDE
even when it is given a namespace.

Warns if kubectl's discovery cache would expand the category differently.`,
		Example: `  # What "kubectl delete all --all" would act on
  kubectl category show all`,
		Args:              takes(1, 1),
		ValidArgsFunction: positional(categories(c).complete),
	}
	addFilterFlags(cmd, c, &o.types)
	return withOutput(cmd, o.run)
}

func (o *showOptions) run(ctx context.Context, p *output.Printer, args []string) (exitCode, error) {
	r, err := cluster.Read(ctx, o.cluster, p.Console)
	if err != nil {
		return exitError, err
	}
	category, err := r.Find(args[0])
	if err != nil {
		kubectlcache.WarnIfDiffers(o.cluster, p.Console, r, args[0], nil)
		return exitError, err
	}
	kubectlcache.WarnIfDiffers(o.cluster, p.Console, r, category.Status.Category, category.Status.Members)

	members := o.types.Apply(r, p.Console, category.Status.Members)
	table := output.NewTable([]string{"Name", "Version", "Kind", "Scope"}, "Verbs")
	for _, m := range members {
		output.AddRow(table, m.Name, m.Version, m.Kind, scope(m.Namespaced), strings.Join(m.Verbs, ","))
	}
	return codeFor(false, r.Complete()), output.Answer[v1alpha1.CategoryMembership]{
		Data:  narrowed(*category, members),
		Table: table,
		Names: func() []string { return r.Spellings(p.Console, members) },
		None:  noMemberMatches,
	}.Print(p)
}

const noMemberMatches = "No member matches."

// narrowed returns the category with only these members, in every field that tells of them.
func narrowed(category v1alpha1.CategoryMembership, members []v1alpha1.Member) *v1alpha1.CategoryMembership {
	s := &category.Status
	s.Members, s.MemberCount, s.ClusterScopedCount, s.ResourcesByGroup = members, 0, 0, map[string][]string{}
	for _, m := range members {
		s.MemberCount++
		if !m.Namespaced {
			s.ClusterScopedCount++
		}
		s.ResourcesByGroup[m.Group] = append(s.ResourcesByGroup[m.Group], m.Resource)
	}
	return &category
}

func scope(namespaced bool) string {
	if namespaced {
		return "namespaced"
	}
	return "CLUSTER-WIDE"
}
