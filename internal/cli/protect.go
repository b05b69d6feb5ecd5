// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/yaml"

	"github.com/kube-categories/kube-categories/internal/cluster"
	"github.com/kube-categories/kube-categories/internal/cluster/definitions"
	"github.com/kube-categories/kube-categories/internal/output"
	"github.com/kube-categories/kube-categories/internal/policy"
	"github.com/kube-categories/kube-categories/internal/selection"
	"github.com/kube-categories/kube-categories/pkg/apis/categories/v1alpha1"
	configv1alpha1 "github.com/kube-categories/kube-categories/pkg/apis/config/v1alpha1"
)

type protectOptions struct {
	cluster cluster.Cluster
	input   *inputFlags
	groups  selection.Globs
	request policy.Request
	force   bool
}

func newProtectCommand(c cluster.Cluster) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "protect CATEGORY[,...]",
		Short: "Print the admission policies that protect categories from deletion",
		Long: `Prints ValidatingAdmissionPolicies and their bindings for you to apply. It
changes nothing in the cluster.

They deny deleting a member's objects or its CRD, and any edit that takes a
member out of the category. To release an object, a CRD or a definition,
annotate it with kube-categories.dev/allow-delete=true.

The usual policies ask the kube-categories server, and so cover types that join
later. For up to 30 seconds after kube-apiserver restarts, and for longer if the
server is down, they deny deleting any custom resource. Those of a defined
category also deny changing any CRD in those 30 seconds.

With --pinned the policies list today's members, and need no server. Each form
replaces the other without a gap, and keeps its --api-group and --exempt-user.`,
		Example: `  # Crossplane's managed resources and their owners, including the types that are installed later
  kubectl category protect claim,composite,managed | kubectl apply -f -

  # A defined category, whose objects one operator may still delete
  kubectl category protect data.acme --exempt-user system:serviceaccount:cnpg-system:cnpg-manager | kubectl apply -f -

  # In an outage, or before you uninstall the server: pin every protected category
  kubectl category protect --pinned | kubectl apply -f -`,
		Args:              takes(0, 1),
		ValidArgsFunction: positional(onlyCategories(c).completeList),
	}
	o := &protectOptions{cluster: c, input: &inputFlags{cmd: cmd, withCategories: true}}
	flags := cmd.Flags()
	flags.Var(&o.groups, "api-group", `Protect only objects in these groups, such as apps or core. A glob such as '*.upbound.io' stands for the groups that have a member now.`)
	flags.StringArrayVar(&o.request.ExemptUsers, "exempt-user", nil, "Let this user delete the members' objects and CRDs. May be repeated.")
	flags.BoolVar(&o.request.Pinned, "pinned", false, "List today's members in the policies, so that they need no server. Without a category, pin all that are protected.")
	flags.BoolVar(&o.request.ResetFlags, "reset-flags", false, "When pinning or unpinning, do not keep the --api-group and --exempt-user of the applied policies.")
	flags.StringArrayVarP(&o.input.options.Filenames, "filename", "f", nil, "File or directory with a CategoryDefinition that is not applied yet, or - for standard input. May be repeated.")
	flags.BoolVar(&o.force, "force", false, "Print the policies even if owners stay unprotected, or a category, an entry or a group matches nothing yet.")
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc("api-group", groups(c).completeList))
	return withOutput(cmd, o.run)
}

func (o *protectOptions) run(ctx context.Context, p *output.Printer, args []string) (exitCode, error) {
	if err := o.complete(ctx, args); err != nil {
		return exitError, err
	}
	r, err := cluster.Read(ctx, o.cluster, discard)
	if err != nil {
		return exitError, err
	}
	// Pinning is the answer to an outage of our own API, whose types cannot be deleted.
	complete := r.Complete() || o.request.Pinned && slices.Equal(r.Unavailable, []string{v1alpha1.SchemeGroupVersion.String()})
	if !complete {
		r.Warn(p.Warn)
	}
	if len(args) > 0 && r.Category(args[0]) != nil {
		o.request.Categories = args // An extension server can put a comma in a name.
	}
	reader := policy.NewReader(o.cluster, r, defaultConcurrency)
	plan, err := reader.Plan(ctx, o.request)
	if err != nil {
		return exitError, err
	}
	if len(plan.Gaps) > 0 && !o.force {
		return exitError, fmt.Errorf("%s\nto print the policies anyway, add --force", strings.Join(plan.Gaps, "\n"))
	}
	for _, warning := range slices.Concat(plan.Gaps, plan.Warnings) {
		for line := range strings.SplitSeq(warning, "\n") {
			p.Warn(strings.ReplaceAll(line, "\t", "  "))
		}
	}
	if err := reader.Unlisted(); err != nil {
		p.Warn(err.Error())
		complete = false
	}
	if len(plan.Targets) == 0 {
		p.Notef("There are no policies to pin.")
		return codeFor(false, complete), nil
	}
	documents, err := plan.Render()
	if err != nil {
		return exitError, err
	}
	return codeFor(false, complete), printPolicies(p, documents)
}

// complete fills in the request from the arguments and the files.
func (o *protectOptions) complete(ctx context.Context, args []string) error {
	switch {
	case slices.Contains(o.request.ExemptUsers, ""):
		return errors.New("--exempt-user needs a user name")
	case len(args) > 0:
		o.request.Categories = strings.Split(args[0], ",")
	case !o.request.Pinned || o.input.given() || len(o.groups) > 0:
		return errors.New("name the categories to protect, as in claim,composite,managed")
	}
	for _, pattern := range o.groups {
		o.request.GroupPatterns = append(o.request.GroupPatterns, selection.GroupName(pattern))
	}
	if !o.input.given() {
		return nil
	}
	in, err := o.input.read(ctx)
	if err != nil {
		return err
	}
	// What could not be read may hold the definition, or a later copy of it.
	if len(in.Problems) > 0 {
		return fmt.Errorf("cannot read %s", in.Problems[0])
	}
	o.request.Files, o.request.Definitions = o.input.options.Filenames, map[string]*configv1alpha1.CategoryDefinition{}
	for _, c := range in.Categories {
		if name := c.Definition.Name; slices.Contains(o.request.Categories, name) {
			if err := definitions.ValidateName(name); err != nil {
				return fmt.Errorf("%s: %w", c.Source, err)
			}
			o.request.Definitions[name] = &c.Definition
		}
	}
	if len(o.request.Definitions) == 0 {
		return fmt.Errorf("the input has no CategoryDefinition named %s", strings.Join(o.request.Categories, " or "))
	}
	return nil
}

// printPolicies keeps the comments in YAML. Other formats get a List.
func printPolicies(p *output.Printer, documents string) error {
	if p.Format.IsTable() || p.Format == output.YAML {
		return p.Lines(strings.Split(strings.TrimSuffix(documents, "\n"), "\n")...)
	}
	list := &metav1.List{TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "List"}}
	var names []string
	for document := range strings.SplitSeq(documents, "\n---\n") {
		var object metav1.PartialObjectMetadata
		data, err := yaml.YAMLToJSON([]byte(document))
		if err := errors.Join(err, yaml.Unmarshal(data, &object)); err != nil {
			return err
		}
		list.Items = append(list.Items, runtime.RawExtension{Raw: data})
		names = append(names, strings.ToLower(object.GroupVersionKind().GroupKind().String())+"/"+object.Name)
	}
	return output.Answer[metav1.List]{Data: list, Names: func() []string { return names }}.Print(p)
}
