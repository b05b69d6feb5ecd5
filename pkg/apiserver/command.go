// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

// Package apiserver wires discovery, the catalog and the registry into an
// aggregated API server.
package apiserver

import (
	"fmt"

	"github.com/spf13/cobra"
	cliflag "k8s.io/component-base/cli/flag"
	"k8s.io/component-base/logs"
	"k8s.io/component-base/term"

	"github.com/kube-categories/kube-categories/internal/version"
)

const programName = "kube-categories-apiserver"

// NewCommand returns the server's command. It serves until its context is done.
func NewCommand() *cobra.Command {
	o := newOptions()
	cmd := &cobra.Command{
		Use:     programName,
		Long:    "Serves the categories in a cluster's API discovery as read-only Kubernetes objects.",
		Version: version.Get(),
		Args:    cobra.NoArgs,
		// One message says what is wrong; the usage would bury it.
		SilenceUsage: true,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if err := o.validate(); err != nil {
				return err
			}
			return run(cmd.Context(), o)
		},
	}
	cmd.SetFlagErrorFunc(func(_ *cobra.Command, err error) error { return fmt.Errorf("%w (see --help)", err) })

	sections := o.flags()
	global := sections.FlagSet("global")
	logs.AddFlags(global)
	global.BoolP("help", "h", false, "Print this help and exit.")
	global.Bool("version", false, "Print the release and exit.")
	for _, fs := range sections.FlagSets {
		cmd.Flags().AddFlagSet(fs)
	}
	// Without a terminal the width is zero, which turns wrapping off.
	width, _, _ := term.TerminalSize(cmd.OutOrStdout())
	cliflag.SetUsageAndHelpFunc(cmd, sections, width)
	return cmd
}
