// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

package plugin

import (
	"context"
	"slices"

	"github.com/spf13/cobra"

	"github.com/kube-categories/kube-categories/internal/table"
	"github.com/kube-categories/kube-categories/pkg/apis/categories/v1alpha1"
)

func (p *plugin) omittedCommand() *cobra.Command {
	var clusterScoped bool
	cmd := &cobra.Command{
		Use:   "omitted CATEGORY",
		Short: "List the resources that a category leaves out",
		Long: `Lists the namespaced resources that can be listed and are not in the category.
-o name prints spellings that no category hides.`,
		Example: `  # The objects that "kubectl get all" does not show
  kubectl get "$(kubectl category omitted all -o name | paste -sd, -)"`,
		Args:              takes(1, 1),
		ValidArgsFunction: p.completeCategory(0),
		RunE:              func(cmd *cobra.Command, args []string) error { return p.omitted(cmd.Context(), args[0], clusterScoped) },
	}
	cmd.Flags().BoolVar(&clusterScoped, "include-cluster-scoped", false, "List cluster-scoped resources too.")
	return cmd
}

func (p *plugin) omitted(ctx context.Context, word string, clusterScoped bool) error {
	snapshot, err := p.snapshot(ctx)
	if err != nil {
		return err
	}
	category, err := findCategory(snapshot, word)
	if err != nil {
		return err
	}

	list := &v1alpha1.ResourceMembershipList{TypeMeta: listType("ResourceMembershipList"), Items: []v1alpha1.ResourceMembership{}}
	list.ResourceVersion = snapshot.Resources.Version().String()
	var (
		resources []*v1alpha1.ResourceMembership
		members   []v1alpha1.Member
	)
	for r := range snapshot.Resources.All() {
		s := &r.Status
		if (s.Namespaced || clusterScoped) && slices.Contains(s.Verbs, "list") && !slices.Contains(s.Categories, category.Status.Category) {
			list.Items, resources, members = append(list.Items, *r), append(resources, r), append(members, s.Member)
		}
	}
	return answer[v1alpha1.ResourceMembershipList]{
		data:  list,
		table: table.Resources.Table(resources...),
		names: func() []string { return p.spellings(snapshot, members) },
		none:  "Nothing is left out.",
	}.print(p)
}
