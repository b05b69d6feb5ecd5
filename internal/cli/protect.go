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
	"github.com/kube-categories/kube-categories/internal/output"
	"github.com/kube-categories/kube-categories/internal/policy"
	"github.com/kube-categories/kube-categories/internal/selection"
)

type protectOptions struct {
	cluster     cluster.Cluster
	groups      selection.Globs
	exemptUsers []string
	force       bool
}

func newProtectCommand(c cluster.Cluster) *cobra.Command {
	o := &protectOptions{cluster: c}
	cmd := &cobra.Command{
		Use:   "protect CATEGORY",
		Short: "Print the admission policies that protect a category from deletion",
		Long: `Prints ValidatingAdmissionPolicies and their bindings for you to apply. It
changes nothing in the cluster. The policies need the kube-categories server.

They deny deleting a member's objects or its CRD, and any edit that takes a
member out of the category. To release an object, a CRD or a definition,
annotate it with kube-categories.dev/allow-delete=true.

For up to 30 seconds after kube-apiserver restarts, and for longer if the server
is down, they deny deleting any custom resource. Use --api-group to limit that.
Those of a defined category also deny changing any CRD in those 30 seconds.`,
		Example: `  # Crossplane's managed resources, including the types that are installed later
  kubectl category protect managed | kubectl apply -f -

  # A defined category, whose objects one operator may still delete
  kubectl category protect data.acme --exempt-user system:serviceaccount:cnpg-system:cnpg-manager | kubectl apply -f -`,
		Args:              takes(1, 1),
		ValidArgsFunction: positional(onlyCategories(c).complete),
	}
	cmd.Flags().Var(&o.groups, "api-group", `Protect only objects in these groups, such as apps or core. A glob such as '*.upbound.io' stands for the groups that have a member now.`)
	cmd.Flags().StringArrayVar(&o.exemptUsers, "exempt-user", nil, "Let this user delete the members' objects and CRDs. May be repeated.")
	cmd.Flags().BoolVar(&o.force, "force", false, "Print the policies even if the category is not served, or an entry or a group matches nothing yet.")
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc("api-group", groups(c).completeList))
	return withOutput(cmd, o.run)
}

func (o *protectOptions) run(ctx context.Context, p *output.Printer, args []string) (exitCode, error) {
	if slices.Contains(o.exemptUsers, "") {
		return exitError, errors.New("--exempt-user needs a user name")
	}
	skipUnnamedDefinitions(o.cluster, args)
	r, err := cluster.Read(ctx, o.cluster, p.Warn)
	if err != nil {
		return exitError, err
	}
	target, err := policy.NewReader(o.cluster, r).Target(ctx, args[0], o.groups)
	if err != nil {
		return exitError, err
	}
	documents, err := policy.Render(target.Category, policy.Options{Groups: target.Groups, GroupPatterns: target.GroupPatterns, ExemptUsers: o.exemptUsers})
	if err != nil {
		return exitError, err
	}
	if len(target.Gaps) > 0 && !o.force {
		return exitError, fmt.Errorf("%s\nto print the policies anyway, for types that come later, add --force", strings.Join(target.Gaps, "\n"))
	}
	for _, gap := range target.Gaps {
		p.Warn(gap)
	}
	return codeFor(false, r.Complete()), printPolicies(p, documents)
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
