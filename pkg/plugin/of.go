// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

package plugin

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/kube-categories/kube-categories/internal/table"
	"github.com/kube-categories/kube-categories/internal/text"
	"github.com/kube-categories/kube-categories/pkg/apis/categories/v1alpha1"
	"github.com/kube-categories/kube-categories/pkg/catalog"
)

func (p *plugin) ofCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "of RESOURCE",
		Short: "Show the categories of a resource",
		Long:  "Shows the categories of a resource, given by its plural, singular, short name or kind, with or without its group.",
		Example: `  kubectl category of deploy
  kubectl category of certificates.cert-manager.io -o name`,
		Args:              takes(1, 1),
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE:              func(cmd *cobra.Command, args []string) error { return p.of(cmd.Context(), args[0]) },
	}
}

func (p *plugin) of(ctx context.Context, word string) error {
	snapshot, err := p.snapshot(ctx)
	if err != nil {
		return err
	}
	resource, err := p.findResource(snapshot, word)
	if err != nil {
		return err
	}
	if slices.Contains(resource.Status.ShadowedBy, word) {
		p.warnf("to kubectl, %q is a category and not %s", word, resource.Name)
	}
	return answer[v1alpha1.ResourceMembership]{
		data:  resource,
		table: table.Resources.Table(resource),
		names: func() []string { return resource.Status.Categories },
	}.print(p)
}

func (p *plugin) findResource(snapshot *catalog.Snapshot, word string) (*v1alpha1.ResourceMembership, error) {
	found := snapshot.Resolve(word)
	var names []string
	for _, r := range found {
		names = append(names, text.Cell(r.Status.Name))
	}
	switch {
	case len(found) == 0 && snapshot.Category(word) != nil:
		return nil, fmt.Errorf(`%q is a category, not a resource; "kubectl category show" lists its members`, word)
	case len(found) == 0:
		for r := range snapshot.Resources.All() {
			names = append(names, r.Name)
		}
		return nil, fmt.Errorf("the cluster has no resource %q%s", word, didYouMean(word, names))
	case len(found) == 1:
	case found[0].Status.Group == "":
		// The core group has no suffix to ask for it by, and kubectl always prefers it.
		p.warnf("%q could also mean %s", word, strings.Join(names[1:], ", "))
	default:
		return nil, fmt.Errorf("%q is ambiguous; name one of:\n\t%s", word, strings.Join(names, "\n\t"))
	}
	return found[0], nil
}
