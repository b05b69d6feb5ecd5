// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

package cli

import (
	"slices"
	"strconv"

	"github.com/spf13/cobra"
	"k8s.io/klog/v2"
)

// traceLevel is the level at which client-go logs each request.
const traceLevel = "6"

// verbosity is the value of -v. Setting it sets klog's level too.
type verbosity struct{ klog.Level }

func (*verbosity) Type() string { return "level" }

func (v *verbosity) Set(value string) error {
	level, err := strconv.ParseUint(value, 10, 31)
	if err != nil {
		return err
	}
	v.Level = klog.Level(level)
	return v.Level.Set(value)
}

func addVerbosityFlag(root *cobra.Command) {
	root.PersistentFlags().VarP(&verbosity{}, "v", "v", "Log level. 1 names the types that a warning only counts. 6, or -v alone, traces requests.")
}

func isVerbose(cmd *cobra.Command) bool { return cmd.Flag("v").Value.String() != "0" }

// expandBareV lets -v stand alone. pflag's own way to allow that would break kubectl's "-v 6" and "-v6".
func expandBareV(args []string) []string {
	// Without a command, -v has always meant --version.
	if slices.Equal(args, []string{"-v"}) {
		return []string{"--version"}
	}
	args = slices.Clone(args)
	for i, arg := range args {
		if arg != "-v" && arg != "--v" {
			continue
		}
		if i+1 < len(args) {
			if _, err := strconv.Atoi(args[i+1]); err == nil {
				continue
			}
		}
		args[i] = "--v=" + traceLevel
	}
	return args
}
