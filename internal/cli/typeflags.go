// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

package cli

import (
	"slices"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/kube-categories/kube-categories/internal/cluster"
	"github.com/kube-categories/kube-categories/internal/selection"
)

// skipUnnamedDefinitions is for a command that works only on the categories in
// args. Unless one could be defined, it then makes no request for definitions.
func skipUnnamedDefinitions(c cluster.Cluster, args []string) {
	if !slices.ContainsFunc(args, cluster.MayBeDefined) {
		c.SkipDefinitions()
	}
}

// addFilterFlags prepares a command whose arguments choose types.
func addFilterFlags(cmd *cobra.Command, c cluster.Cluster, f *selection.Filter) {
	cmd.PreRun = func(_ *cobra.Command, args []string) { skipUnnamedDefinitions(c, args) }
	cmd.Flags().BoolFunc("namespaced", "Select only namespaced types. With --namespaced=false, select only cluster-scoped ones.", func(value string) error {
		namespaced, err := strconv.ParseBool(value)
		f.Namespaced = &namespaced
		return err
	})
	cmd.Flags().Var(&f.Groups, "api-group", `Select only types in these groups, such as apps, core or '*.upbound.io'.`)
	cmd.Flags().Var(&f.Exclude, "exclude", `Leave out these types, such as secrets, deploy.apps or '*.metrics.k8s.io'.`)
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc("api-group", groups(c).completeList))
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc("exclude", resources(c).completeList))
}

func addSelectionFlags(cmd *cobra.Command, c cluster.Cluster, s *selection.Selection) {
	addFilterFlags(cmd, c, &s.Filter)
	cmd.Flags().BoolVar(&s.Omitted, "omitted", false, "Select the namespaced types that are not in the categories or resources that you name.")
	cmd.Flags().BoolVar(&s.Everything, "everything", false, "Select every namespaced type.")
	cmd.Flags().BoolVar(&s.ClusterScoped, "include-cluster-scoped", false, "With --omitted or --everything, select cluster-scoped types too.")
}
