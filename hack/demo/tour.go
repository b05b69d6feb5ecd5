// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

package main

import (
	"context"
	"fmt"

	"github.com/kube-categories/kube-categories/test/harness"
)

// step is a line for the shell.
type step struct {
	line string
	// code is the exit code that it should have.
	code int
	// ready, if set, is a line that succeeds once the cluster has caught up with the earlier steps.
	ready string
}

var tour = []step{
	{line: "kubectl get categorymemberships"},
	{
		line:  "kubectl get categoryhealths",
		ready: "kubectl get categoryhealth managed -o jsonpath={.status.complete} | grep true",
	},
	{line: "kubectl category protect claim,composite,managed | kubectl apply -f -"},
	{
		line: "kubectl delete bucket photos", code: 1,
		// kube-apiserver can take 30 seconds to find a policy's parameters.
		ready: "kubectl delete bucket photos --dry-run=server 2>&1 | grep 'is protected by the category'",
	},
	{line: "kubectl category status -n shop", code: 2},
}

// show runs the step, and prints it with its output.
func (s step) show(ctx context.Context, user *harness.User) error {
	if s.ready != "" {
		if err := harness.Eventually(ctx, func() error { return user.Command(ctx, "sh", "-c", s.ready).Run() }); err != nil {
			return fmt.Errorf("waiting for %s: %w", s.ready, err)
		}
	}
	cmd := user.Command(ctx, "sh", "-c", s.line)
	out, _ := cmd.CombinedOutput() // The exit code is -1 if it could not run.
	if code := cmd.ProcessState.ExitCode(); code != s.code {
		return fmt.Errorf("%s exited with %d, not %d:\n%s", s.line, code, s.code, out)
	}
	fmt.Printf("\n$ %s\n%s", s.line, out)
	return nil
}
