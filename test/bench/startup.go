// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

package main

import (
	"context"
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/kube-categories/kube-categories/test/harness"
)

// beforeVerdicts is the last commit whose plugin has no CEL and no Helm in it.
const beforeVerdicts = "eca0de5"

// startUp compares short commands with those of an earlier commit, on an empty cluster.
func startUp(ctx context.Context, r *report) error {
	cluster, err := harness.Start(ctx)
	if err != nil {
		return err
	}
	defer cluster.Stop()
	earlier := filepath.Join(cluster.Dir, "earlier")
	build := exec.CommandContext(ctx, "sh", "-ec", `mkdir "$1"; git archive "$2" | tar -x -C "$1"; go -C "$1" build -o plugin ./cmd/kubectl-category`, "sh", earlier, beforeVerdicts)
	build.Dir = harness.Root()
	if out, err := build.CombinedOutput(); err != nil {
		return fmt.Errorf("building %s: %w: %s", beforeVerdicts, err, out)
	}
	for _, line := range []string{"--version", "get all --not-ready"} {
		command := func(program string) *timer {
			template := cluster.Admin.Command(ctx, program)
			return timed(func() error {
				cmd := exec.CommandContext(ctx, program, strings.Fields(line)...)
				cmd.Env = template.Env
				return cmd.Run()
			})
		}
		before, now := command(filepath.Join(earlier, "plugin")), command(cluster.Program("kubectl-category"))
		for range 301 {
			if err := sample(before, now); err != nil {
				return err
			}
		}
		r.compare("Start-up: `"+line+"`", ms(now.median()), beforeVerdicts+": "+ms(before.median()), float64(now.median())/float64(before.median()))
	}
	return nil
}
