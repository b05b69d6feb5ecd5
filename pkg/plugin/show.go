// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

package plugin

import (
	"context"
	"strings"

	"github.com/spf13/cobra"

	"github.com/kube-categories/kube-categories/pkg/apis/categories/v1alpha1"
)

func (p *plugin) showCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "show CATEGORY",
		Short: "Show the members of a category",
		Long: `Shows the members of a category. kubectl acts on those marked CLUSTER-WIDE
even when it is given a namespace.

Warns if kubectl's discovery cache would expand the category differently.`,
		Example: `  # What "kubectl delete all --all" would act on
  kubectl category show all`,
		Args:              takes(1, 1),
		ValidArgsFunction: p.completeCategory(0),
		RunE:              func(cmd *cobra.Command, args []string) error { return p.show(cmd.Context(), args[0]) },
	}
}

func (p *plugin) show(ctx context.Context, word string) error {
	snapshot, err := p.snapshot(ctx)
	if err != nil {
		return err
	}
	category, err := findCategory(snapshot, word)
	if err != nil {
		p.warnIfCacheDiffers(word, nil)
		return err
	}
	members := category.Status.Members
	p.warnIfCacheDiffers(category.Status.Category, members)

	table := newTable([]string{"Name", "Version", "Kind", "Scope"}, "Verbs")
	for _, m := range members {
		addRow(table, m.Name, m.Version, m.Kind, scope(m.Namespaced), strings.Join(m.Verbs, ","))
	}
	return answer[v1alpha1.CategoryMembership]{
		data:  category,
		table: table,
		names: func() []string { return p.spellings(snapshot, members) },
	}.print(p)
}
