// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

package main

import (
	"context"
	"fmt"
	"os/exec"
)

func (b *bench) processes(ctx context.Context) error {
	// One home directory each, so that kubectl's cache is warm, as it is for its users.
	process := func(program string, args ...string) *timer {
		template := b.user.Command(ctx, b.cluster.Program(program), args...)
		return timed(func() error {
			cmd := exec.CommandContext(ctx, template.Path, args...)
			cmd.Env = template.Env
			const denied = 2 // The exit code of can-i for this user.
			if out, err := cmd.CombinedOutput(); err != nil && (args[0] != "can-i" || cmd.ProcessState.ExitCode() != denied) {
				return fmt.Errorf("%s: %w: %.500s", cmd, err, out)
			}
			return nil
		})
	}
	peer, plugin := process("kubectl", "api-resources"), process("kubectl-category", "list")
	served := process("kubectl", "get", "categorymemberships")
	// Each run of this one gets a new home directory.
	cold := timed(func() error {
		_, err := b.user.Kubectl(ctx, "get", "categorymemberships")
		return err
	})
	canI := process("kubectl-category", "can-i", "list", "managed")
	for range 21 {
		if err := sample(peer, plugin, served, cold); err != nil {
			return err
		}
	}
	b.faster("`kubectl-category list`", plugin.median(), "`kubectl api-resources`", peer.median(), 2)
	b.faster("`kubectl get categorymemberships`, warm cache", served.median(), "`kubectl api-resources`", peer.median(), 0)
	b.faster("`kubectl get categorymemberships`, no cache", cold.median(), "`kubectl api-resources`", peer.median(), 0)

	if err := sample(canI, canI, canI); err != nil {
		return err
	}
	b.add("`kubectl-category can-i list managed`", ms(canI.median()), "", "", "none", "")
	return nil
}
