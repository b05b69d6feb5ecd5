// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

package cli

import (
	"context"
	"errors"
	"slices"

	"github.com/spf13/cobra"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/kube-categories/kube-categories/internal/audit/lint"
	"github.com/kube-categories/kube-categories/internal/cluster"
	"github.com/kube-categories/kube-categories/internal/files/manifest"
	"github.com/kube-categories/kube-categories/internal/output"
	"github.com/kube-categories/kube-categories/internal/policy"
)

type lintOptions struct {
	cluster cluster.Cluster
	input   *inputFlags

	allow                   []string
	local, warningsAsErrors bool
}

// lintReport is the JSON output of lint.
type lintReport struct {
	Complete  bool               `json:"complete"`
	Findings  []lint.Finding     `json:"findings"`
	Unchecked []manifest.Problem `json:"unchecked,omitempty"`
}

func newLintCommand(c cluster.Cluster) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "lint",
		Short: "Find categories that hide a resource, surprise their users or have lost protection",
		Long: `Checks the cluster's categories, or with -f or -k those of CRDs that are not installed yet.
A finding is named RULE/CATEGORY/RESOURCE. An error makes the exit code 2.

  shadow              error     the category hides the resource from kubectl
  unserved            error     a protected category that the server does not serve
  unprotected         error     a member of a protected category that no policy covers
  unprotected-owner   error     an unprotected type whose objects own protected ones
  unguarded           error     a protected category whose CRDs or definition can be deleted
  undeletable         error     a protected type that its controller must be able to delete
  third-party         warning   a member of "all" that is not built into Kubernetes
  cluster-scoped      warning   a member of "all" that is not namespaced
  unlistable          warning   a member that cannot be listed

A part of the input that cannot be checked is named. The exit code is then 1
if that part is broken, and 3 if it needs something that is missing.`,
		Example: `  kubectl category lint --allow shadow/bindings

  # In CI, without a cluster: every manifest, kustomization and chart of a repository
  kubectl category lint --local -f . --warnings-as-errors --ignore-missing

  # A chart whose CRDs are off by default
  kubectl category lint -f chart-1.0.0.tgz --set crds.enabled=true`,
		Args:              takes(0, 0),
		ValidArgsFunction: cobra.NoFileCompletions,
	}
	o := &lintOptions{cluster: c, input: addInputFlags(cmd)}
	cmd.Flags().BoolVar(&o.local, "local", false, "Check the files against one another and Kubernetes' built-in names, without a cluster.")
	cmd.Flags().StringSliceVar(&o.allow, "allow", nil, "Accept these findings. Give a finding's name, RULE/CATEGORY, or just a rule, category or resource.")
	cmd.Flags().BoolVar(&o.warningsAsErrors, "warnings-as-errors", false, "Exit with 2 on warnings too, such as that the input has no CRD.")
	cmd.Flags().BoolVar(&o.input.ignoreMissing, "ignore-missing", false,
		"Do not fail because the input points to something that it does not hold, such as a chart's dependency or a remote base.")
	return withOutput(cmd, o.run)
}

func (o *lintOptions) run(ctx context.Context, p *output.Printer, _ []string) (exitCode, error) {
	// kubectl does not expand a defined category, so only one that is protected matters.
	o.cluster.SkipDefinitions()
	if err := o.input.validate(); err != nil {
		return exitError, err
	}
	if o.input.given() {
		return o.checkInput(ctx, p)
	}
	if o.local {
		return exitError, errors.New("--local needs files to check; give them with -f or -k")
	}
	r, err := cluster.Read(ctx, o.cluster, p.Warn)
	if err != nil {
		return exitError, err
	}
	lapses, unread := lint.Protection(ctx, policy.NewReader(o.cluster, r, defaultConcurrency))
	if unread != nil {
		p.Warnf("protection is not checked: %s", unread)
	}
	report := &lintReport{
		// Few users may read policies, and the other checks are whole without them.
		Complete: r.Complete() && (unread == nil || apierrors.IsForbidden(unread)),
		Findings: o.disallowed(p.Console, lint.Sorted(append(lint.Cluster(r.Snapshot), lapses...))),
	}
	return codeFor(o.fails(report), report.Complete), o.print(p, report, noFindings)
}

const noFindings = "No findings."

func (o *lintOptions) checkInput(ctx context.Context, p *output.Printer) (exitCode, error) {
	base := lint.Builtin
	if !o.local {
		var err error
		base, err = cluster.ReadDocument(ctx, o.cluster)
		if err != nil {
			return exitError, err
		}
		o.input.renderFor(o.cluster, base)
	}
	in, err := o.input.read(ctx)
	if err != nil {
		return exitError, err
	}
	snapshot, findings := lint.Definitions(base, in.Definitions)
	r := cluster.Reading{Snapshot: snapshot}
	r.Warn(p.Warn)

	report := &lintReport{Complete: r.Complete() && len(in.Problems) == 0, Findings: o.disallowed(p.Console, findings), Unchecked: in.Problems}
	none := noFindings
	if len(in.Problems) > 0 || len(in.Definitions) == 0 {
		none = "" // "No findings" would suggest that everything was checked.
	}
	if err := o.print(p, report, none); err != nil {
		return exitError, err
	}
	in.explain(p.Console)
	in.summarize(p.Console)
	if in.broken() {
		return exitError, nil
	}
	return codeFor(o.fails(report) || o.warningsAsErrors && len(in.Warnings) > 0, r.Complete() && len(in.gaps()) == 0), nil
}

func (o *lintOptions) disallowed(console *output.Console, findings []lint.Finding) []lint.Finding {
	for _, name := range o.allow {
		if !slices.ContainsFunc(findings, func(f lint.Finding) bool { return f.Is(name) }) {
			console.Warnf("--allow %s matches no finding", name)
		}
	}
	// JSON shows an empty list, not null.
	return slices.DeleteFunc(append([]lint.Finding{}, findings...), func(f lint.Finding) bool { return slices.ContainsFunc(o.allow, f.Is) })
}

func (o *lintOptions) fails(report *lintReport) bool {
	return slices.ContainsFunc(report.Findings, func(f lint.Finding) bool { return f.Severity == lint.Error || o.warningsAsErrors })
}

func (o *lintOptions) print(p *output.Printer, report *lintReport, none string) error {
	columns := func(severity, name, source, message string) []string {
		if o.input.given() {
			return []string{severity, name, source, message}
		}
		return []string{severity, name, message}
	}
	table := output.NewTable(columns("Severity", "Name", "Source", "Message"))
	var names []string
	for _, f := range report.Findings {
		output.AddRow(table, columns(string(f.Severity), f.Name, f.Source, f.Message)...)
		names = append(names, f.Name)
	}
	return output.Answer[lintReport]{Data: report, Table: table, Names: func() []string { return names }, None: none}.Print(p)
}
