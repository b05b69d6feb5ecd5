// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

package plugin

import (
	"context"
	"errors"
	"slices"

	"github.com/spf13/cobra"

	"github.com/kube-categories/kube-categories/internal/lint"
	"github.com/kube-categories/kube-categories/internal/manifest"
)

type lintOptions struct {
	files, allow            []string
	local, warningsAsErrors bool
}

// lintReport is the JSON output of lint.
type lintReport struct {
	Complete bool           `json:"complete"`
	Findings []lint.Finding `json:"findings"`
}

func (p *plugin) lintCommand() *cobra.Command {
	var o lintOptions
	cmd := &cobra.Command{
		Use:   "lint",
		Short: "Find categories that hide a resource or surprise their users",
		Long: `Checks the cluster's categories, or with -f those of CRDs that are not installed yet.
A finding is named RULE/CATEGORY/RESOURCE. An error makes the exit code 2.

  shadow           error     the category hides the resource from kubectl
  third-party      warning   a member of "all" that is not built into Kubernetes
  cluster-scoped   warning   a member of "all" that is not namespaced
  unlistable       warning   a member that cannot be listed`,
		Example: `  kubectl category lint --allow shadow/bindings

  # In CI, without a cluster
  helm template ./chart --include-crds | kubectl category lint --local -f -`,
		Args:              takes(0, 0),
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE:              func(cmd *cobra.Command, _ []string) error { return p.lint(cmd.Context(), o) },
	}
	cmd.Flags().StringArrayVarP(&o.files, "filename", "f", nil, "File with CRDs, directory to search for such files, or - for standard input. May be repeated.")
	cmd.Flags().BoolVar(&o.local, "local", false, "Check the files against one another and Kubernetes' built-in names, without a cluster.")
	cmd.Flags().StringSliceVar(&o.allow, "allow", nil, "Findings to leave out: a finding's name, RULE/CATEGORY, or a rule, category or resource alone.")
	cmd.Flags().BoolVar(&o.warningsAsErrors, "warnings-as-errors", false, "Exit with 2 on warnings too.")
	return cmd
}

func (p *plugin) lint(ctx context.Context, o lintOptions) error {
	findings, err := p.check(ctx, o)
	if err != nil {
		return err
	}
	for _, name := range o.allow {
		if !slices.ContainsFunc(findings, func(f lint.Finding) bool { return f.Is(name) }) {
			p.warnf("--allow %s matches no finding", name)
		}
	}

	report := &lintReport{Complete: !p.incomplete, Findings: []lint.Finding{}}
	table := newTable([]string{"Severity", "Name", "Message"})
	if len(o.files) > 0 {
		table = newTable([]string{"Severity", "Name", "Source", "Message"})
	}
	var names []string
	for _, f := range findings {
		if slices.ContainsFunc(o.allow, f.Is) {
			continue
		}
		p.findings = p.findings || f.Severity == lint.Error || o.warningsAsErrors
		report.Findings, names = append(report.Findings, f), append(names, f.Name)
		if len(o.files) > 0 {
			addRow(table, string(f.Severity), f.Name, f.Source, f.Message)
		} else {
			addRow(table, string(f.Severity), f.Name, f.Message)
		}
	}
	return answer[lintReport]{data: report, table: table, names: func() []string { return names }, none: "No findings."}.print(p)
}

func (p *plugin) check(ctx context.Context, o lintOptions) ([]lint.Finding, error) {
	if len(o.files) == 0 {
		if o.local {
			return nil, errors.New("--local needs files to check; give them with -f")
		}
		snapshot, err := p.snapshot(ctx)
		if err != nil {
			return nil, err
		}
		return lint.Cluster(snapshot), nil
	}

	crds, err := manifest.Read(o.files, p.In)
	if err != nil {
		return nil, err
	}
	if len(crds) == 0 {
		p.warnf("the input has no CustomResourceDefinition")
	}
	base := lint.Builtin
	if !o.local {
		if base, err = p.document(ctx); err != nil {
			return nil, err
		}
	}
	snapshot, findings := lint.CRDs(base, crds)
	p.noteCompleteness(snapshot)
	return findings, nil
}
