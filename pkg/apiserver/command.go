// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

// Package apiserver wires discovery, the catalog and the registry into an
// aggregated API server.
package apiserver

import (
	"context"
	"fmt"
	"os"
	"runtime/debug"

	"github.com/spf13/cobra"
	cliflag "k8s.io/component-base/cli/flag"
	logsapi "k8s.io/component-base/logs/api/v1"
	"k8s.io/component-base/term"
	"k8s.io/klog/v2"

	"github.com/kube-categories/kube-categories/internal/version"
)

const programName = "kube-categories-apiserver"

const description = `Serves a cluster's resource categories as read-only Kubernetes objects, which you
can list with "kubectl get categorymemberships".

This is an aggregated API server, so it needs an APIService that points to it. The
Helm chart sets that up. To test an installation, run "` + programName + ` check".`

// NewCommand returns the server's command. It serves until its context is done.
func NewCommand() *cobra.Command {
	o := newOptions()
	cmd := &cobra.Command{
		Use:     programName,
		Long:    description,
		Version: version.Get(),
		Args:    cobra.NoArgs,
		// One message says what is wrong; the usage would bury it.
		SilenceUsage: true,
		RunE:         func(cmd *cobra.Command, _ []string) error { return runCommand(cmd.Context(), o) },
	}
	cmd.SetFlagErrorFunc(func(_ *cobra.Command, err error) error { return fmt.Errorf("%w (see --help)", err) })

	cmd.AddCommand(newCheckCommand())
	cmd.CompletionOptions.DisableDefaultCmd = true

	sections := o.flags()
	global := sections.FlagSet("global")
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

func runCommand(ctx context.Context, o *options) error {
	if err := o.validate(); err != nil {
		return err
	}
	if err := logsapi.ValidateAndApply(o.logging, nil); err != nil {
		return err
	}
	klog.InfoS("Starting", "version", version.Get())
	tuneCollector()

	if err := o.complete(); err != nil {
		return err
	}
	settings, err := waitForCluster(ctx, o)
	if err != nil || ctx.Err() != nil {
		return err
	}
	config, err := o.config(settings)
	if err != nil {
		return err
	}
	server, err := config.newServer(ctx)
	if err != nil {
		return err
	}
	return server.run(ctx)
}

// tuneCollector suits a server that is mostly idle, whose memory is dearer than its CPU.
func tuneCollector() {
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(70)
	}
}
