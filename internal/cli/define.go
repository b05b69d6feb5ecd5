// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

package cli

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/kube-categories/kube-categories/internal/cluster"
	"github.com/kube-categories/kube-categories/internal/cluster/definitions"
	"github.com/kube-categories/kube-categories/internal/output"
	"github.com/kube-categories/kube-categories/internal/selection"
	configv1alpha1 "github.com/kube-categories/kube-categories/pkg/apis/config/v1alpha1"
)

type defineOptions struct {
	cluster     cluster.Cluster
	exclude     selection.Globs
	description string
}

func newDefineCommand(c cluster.Cluster) *cobra.Command {
	o := &defineOptions{cluster: c}
	cmd := &cobra.Command{
		Use:   "define NAME CATEGORY|RESOURCE|GLOB[,...]",
		Short: "Print the definition of a category of your own",
		Long: `Prints a CategoryDefinition for you to apply. It changes nothing in the cluster.

The name must have a dot, so that no CRD can declare the same category. The
members can come from declared categories, from resources, and
from globs such as '*.cnpg.io'. Short names are written out in full.

"kubectl category" accepts the name once you have applied the definition.
kubectl itself does not expand it.`,
		Example: `  # Claims, managed resources and all types of CloudNativePG, but no IAM types
  kubectl category define data.acme pvc,managed,'*.cnpg.io' --exclude '*.iam.aws.upbound.io' | kubectl apply -f -`,
		Args:              takes(2, 2),
		ValidArgsFunction: positional(cobra.NoFileCompletions, categories(c).completeList),
	}
	cmd.Flags().Var(&o.exclude, "exclude", `Keep these resources out of the category, such as secrets or '*.iam.aws.upbound.io'.`)
	cmd.Flags().StringVar(&o.description, "description", "", "Say what the category is for.")
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc("exclude", resources(c).completeList))
	return withOutput(cmd, o.run)
}

func (o *defineOptions) run(ctx context.Context, p *output.Printer, args []string) (exitCode, error) {
	name := args[0]
	var include selection.Globs
	if err := errors.Join(definitions.ValidateName(name), include.Set(args[1])); err != nil {
		return exitError, err
	}
	r, err := cluster.Read(ctx, o.cluster, p.Warn)
	if err != nil {
		return exitError, err
	}
	spec, err := selection.Define(r, p.Warn, include, o.exclude)
	if err != nil {
		return exitError, err
	}
	if err := definitions.ValidateSpec(spec); err != nil {
		return exitError, err
	}
	if len(spec.Categories)+len(spec.Include) == 0 {
		return exitError, errors.New("name at least one category, resource or glob to include")
	}
	if found := r.Resolve(name); len(found) > 0 {
		return exitError, fmt.Errorf("%q already means the resource %s, which would win over the definition; choose another name", name, found[0].Name)
	}
	if !definitions.Installed(r.Document) {
		p.Warnf("%s in this cluster; install it before you apply the definition", definitions.ErrNotInstalled)
	}

	definition := &configv1alpha1.CategoryDefinition{Spec: spec}
	definition.SetGroupVersionKind(configv1alpha1.SchemeGroupVersion.WithKind("CategoryDefinition"))
	definition.Name, definition.Spec.Description = name, o.description
	if p.Format.IsTable() {
		p.Format = output.YAML
	}
	return codeFor(false, r.Complete()), output.Answer[configv1alpha1.CategoryDefinition]{
		Data:  definition,
		Names: func() []string { return []string{name} },
	}.Print(p)
}
