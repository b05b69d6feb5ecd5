// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

// Package plugin implements `kubectl category`. It reads discovery itself, so
// it needs nothing installed in the cluster.
package plugin

import (
	"context"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"
	"k8s.io/cli-runtime/pkg/genericclioptions"
	"k8s.io/cli-runtime/pkg/genericiooptions"

	"github.com/kube-categories/kube-categories/internal/text"
	"github.com/kube-categories/kube-categories/internal/version"
)

// Exit codes. If several apply, the lowest but zero wins.
const (
	exitOK         = 0
	exitError      = 1
	exitFindings   = 2
	exitIncomplete = 3
)

// plugin is the state of one invocation.
type plugin struct {
	genericiooptions.IOStreams
	flags *genericclioptions.ConfigFlags

	format    format
	noHeaders bool

	findings, incomplete bool
}

// Run executes a command line, whose first word is the program, and returns the exit code.
func Run(ctx context.Context, argv []string, streams genericiooptions.IOStreams) int {
	p := &plugin{IOStreams: streams, flags: genericclioptions.NewConfigFlags(true)}
	args := argv[1:]
	// kubectl asks a program of this name for completions, and a link to us will do.
	if strings.HasPrefix(filepath.Base(argv[0]), "kubectl_complete-") {
		args = append([]string{cobra.ShellCompRequestCmd}, args...)
	}
	cmd := p.rootCommand()
	cmd.SetArgs(args)

	switch err := cmd.ExecuteContext(ctx); {
	case err != nil:
		for line := range strings.SplitSeq("error: "+strings.TrimSpace(err.Error()), "\n") {
			_, _ = fmt.Fprintln(p.ErrOut, text.Escape(strings.ReplaceAll(line, "\t", "  ")))
		}
		return exitError
	case p.findings:
		return exitFindings
	case p.incomplete:
		return exitIncomplete
	}
	return exitOK
}

func (p *plugin) rootCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:         "kubectl-category",
		Annotations: map[string]string{cobra.CommandDisplayNameAnnotation: "kubectl category"},
		Long: `Explains the categories of a cluster, such as "all".

Exit codes:
  0  success
  1  error
  2  findings: lint found an error, or can-i found a member that is denied
  3  incomplete: an answer was printed, but part of discovery is unavailable`,
		Example: `  # Every category
  kubectl category list

  # What "kubectl get all" leaves out
  kubectl category omitted all`,
		Version:       version.Get(),
		SilenceUsage:  true,
		SilenceErrors: true,
	}
	cmd.SetIn(p.In)
	cmd.SetOut(p.Out)
	cmd.SetErr(p.ErrOut)
	p.flags.AddFlags(cmd.PersistentFlags())
	for _, sub := range []*cobra.Command{
		p.listCommand(), p.showCommand(), p.ofCommand(), p.omittedCommand(),
		p.canICommand(), p.watchCommand(), p.lintCommand(),
	} {
		p.addOutputFlags(sub)
		cmd.AddCommand(sub)
	}
	return cmd
}

// takes checks the number of arguments, and shows the usage line if it is wrong.
func takes(least, most int) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		if err := cobra.RangeArgs(least, most)(cmd, args); err != nil {
			return fmt.Errorf("wrong number of arguments; usage: %s", cmd.UseLine())
		}
		return nil
	}
}

func (p *plugin) warnf(format string, args ...any) {
	_, _ = fmt.Fprintln(p.ErrOut, "Warning:", text.Escape(fmt.Sprintf(format, args...)))
}
