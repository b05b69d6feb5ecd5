// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

package plugin

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"k8s.io/client-go/rest"

	"github.com/kube-categories/kube-categories/pkg/apis/categories/v1alpha1"
	"github.com/kube-categories/kube-categories/pkg/catalog"
	"github.com/kube-categories/kube-categories/pkg/discovery"
)

// defaultTimeout is what kubectl allows a discovery request.
const defaultTimeout = 32 * time.Second

func (p *plugin) restConfig() (*rest.Config, error) {
	config, err := p.flags.ToRESTConfig()
	if err != nil {
		return nil, err
	}
	config.Timeout = cmp.Or(config.Timeout, defaultTimeout)
	return config, nil
}

func (p *plugin) reader() (*discovery.Reader, error) {
	config, err := p.restConfig()
	if err != nil {
		return nil, err
	}
	return discovery.NewReader(config)
}

func (p *plugin) document(ctx context.Context) (*discovery.Document, error) {
	reader, err := p.reader()
	if err != nil {
		return nil, err
	}
	doc, err := reader.Read(ctx)
	if err != nil {
		return nil, fmt.Errorf("cannot read discovery: %w", err)
	}
	return doc, nil
}

// snapshot reads the cluster, and warns if the result is incomplete.
func (p *plugin) snapshot(ctx context.Context) (*catalog.Snapshot, error) {
	doc, err := p.document(ctx)
	if err != nil {
		return nil, err
	}
	snapshot := catalog.Build(doc, nil, time.Now())
	p.noteCompleteness(snapshot)
	return snapshot, nil
}

func (p *plugin) noteCompleteness(snapshot *catalog.Snapshot) {
	if p.incomplete = snapshot.Warning != ""; p.incomplete {
		p.warnf("%s", snapshot.Warning)
	}
}

func findCategory(snapshot *catalog.Snapshot, word string) (*v1alpha1.CategoryMembership, error) {
	if category := snapshot.Category(word); category != nil {
		return category, nil
	}
	hint := cmp.Or(didYouMean(word, categoryNames(snapshot)), `; "kubectl category list" shows those that exist`)
	return nil, fmt.Errorf("the cluster has no category %q%s", word, hint)
}

func categoryNames(snapshot *catalog.Snapshot) []string {
	var names []string
	for category := range snapshot.Categories.All() {
		names = append(names, category.Name)
	}
	return names
}

// didYouMean borrows cobra's suggestions for mistyped commands. It returns "" if it has none.
func didYouMean(word string, candidates []string) string {
	parent := &cobra.Command{SuggestionsMinimumDistance: 2}
	for _, name := range candidates {
		parent.AddCommand(&cobra.Command{Use: name, Run: func(*cobra.Command, []string) {}})
	}
	near := parent.SuggestionsFor(word)
	if len(near) == 0 {
		return ""
	}
	return `; did you mean "` + strings.Join(near[:min(len(near), 5)], `" or "`) + `"?`
}

// completeCategory completes the argument at position with category names.
func (p *plugin) completeCategory(position int) cobra.CompletionFunc {
	return func(cmd *cobra.Command, args []string, prefix string) ([]cobra.Completion, cobra.ShellCompDirective) {
		if len(args) != position {
			return nil, cobra.ShellCompDirectiveNoFileComp
		}
		doc, err := p.document(cmd.Context())
		if err != nil {
			return nil, cobra.ShellCompDirectiveError
		}
		var names []cobra.Completion
		for _, name := range categoryNames(catalog.Build(doc, nil, time.Now())) {
			if strings.HasPrefix(name, prefix) {
				names = append(names, name)
			}
		}
		return names, cobra.ShellCompDirectiveNoFileComp
	}
}
