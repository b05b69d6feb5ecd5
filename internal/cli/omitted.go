// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/kube-categories/kube-categories/internal/cluster"
	"github.com/kube-categories/kube-categories/internal/output"
	"github.com/kube-categories/kube-categories/internal/selection"
	"github.com/kube-categories/kube-categories/internal/table"
	"github.com/kube-categories/kube-categories/pkg/apis/categories/v1alpha1"
)

type omittedOptions struct {
	cluster       cluster.Cluster
	types         selection.Filter
	clusterScoped bool
}

func newOmittedCommand(c cluster.Cluster) *cobra.Command {
	o := &omittedOptions{cluster: c}
	cmd := &cobra.Command{
		Use:   "omitted CATEGORY",
		Short: "List the resources that a category leaves out",
		Long: `Lists the namespaced resources that can be listed and are not in the category.
"kubectl category get CATEGORY --omitted" lists their objects.`,
		Example:           `  kubectl category omitted all`,
		Args:              takes(1, 1),
		ValidArgsFunction: positional(categories(c).complete),
	}
	addFilterFlags(cmd, c, &o.types)
	cmd.Flags().BoolVar(&o.clusterScoped, "include-cluster-scoped", false, "List cluster-scoped resources too.")
	return withOutput(cmd, o.run)
}

func (o *omittedOptions) run(ctx context.Context, p *output.Printer, args []string) (exitCode, error) {
	r, category, err := cluster.ReadCategory(ctx, o.cluster, p.Console, args[0])
	if err != nil {
		return exitError, err
	}
	o.types.Check(r, p.Console)
	resources := o.types.Outside(r, []string{category.Status.Category}, o.clusterScoped)

	list := &v1alpha1.ResourceMembershipList{TypeMeta: listType("ResourceMembershipList"), Items: []v1alpha1.ResourceMembership{}}
	list.ResourceVersion = r.Resources.Version().String()
	for _, resource := range resources {
		list.Items = append(list.Items, *resource)
	}
	return codeFor(false, r.Complete()), output.Answer[v1alpha1.ResourceMembershipList]{
		Data:  list,
		Table: table.Resources.Table(resources...),
		Names: func() []string { return r.Spellings(p.Console, cluster.MembersOf(resources)) },
		None:  "Nothing is left out.",
	}.Print(p)
}
