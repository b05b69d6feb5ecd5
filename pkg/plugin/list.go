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

func (p *plugin) listCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "list",
		Short: "List every category",
		Example: `  # With the resources that each category hides
  kubectl category list -o wide`,
		Args:              takes(0, 0),
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE:              func(cmd *cobra.Command, _ []string) error { return p.list(cmd.Context()) },
	}
}

func (p *plugin) list(ctx context.Context) error {
	snapshot, err := p.snapshot(ctx)
	if err != nil {
		return err
	}
	categories := slices.Collect(snapshot.Categories.All())
	list := &v1alpha1.CategoryMembershipList{TypeMeta: listType("CategoryMembershipList"), Items: []v1alpha1.CategoryMembership{}}
	list.ResourceVersion = snapshot.Categories.Version().String()
	for _, category := range categories {
		list.Items = append(list.Items, *category)
	}
	return answer[v1alpha1.CategoryMembershipList]{
		data:  list,
		table: table.Categories.Table(categories...),
		names: func() []string { return categoryNames(snapshot) },
		none:  "No categories found.",
	}.print(p)
}
