// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"time"

	"github.com/spf13/cobra"

	"github.com/kube-categories/kube-categories/internal/cluster"
	"github.com/kube-categories/kube-categories/internal/health/await"
	"github.com/kube-categories/kube-categories/internal/output"
	"github.com/kube-categories/kube-categories/internal/output/report"
)

const defaultWaitTimeout = 5 * time.Minute

type waitOptions struct {
	gateOptions
	wait    await.Options
	timeout time.Duration
}

func newWaitCommand(c cluster.Cluster) *cobra.Command {
	o := &waitOptions{}
	cmd := &cobra.Command{
		Use:   "wait (CATEGORY[,CATEGORY...] | --everything | TYPE/NAME... | -f FILE | -k DIR)",
		Short: "Wait until objects are ready, or gone",
		Long: `Waits until all the chosen objects are ready, are gone, or have a condition. Objects and types that appear meanwhile count too.
If you name objects, on the command line or in files, then they count with all that they own, and nothing else does.

The exit code is 0 only after a fresh listing of every type has shown that the goal is met. Otherwise the command shows what is left, and the
exit code is 2, or 3 if only types that it could not read stand in the way.`,
		Example: `  # A gate for exactly what was applied
  kubectl apply -f app/ && kubectl category wait -f app/

  # The same for a Helm release
  helm get manifest web -n shop | kubectl category wait -n shop -f -

  # After applying Crossplane resources
  kubectl category wait managed -A --timeout=30m

  # Before removing a provider
  kubectl category wait managed -A --for=delete`,
	}
	o.addFlags(cmd, c)
	f := cmd.Flags()
	f.Var(&o.goal, "for", "What to wait for: ready, create, delete, condition=NAME[=VALUE] or jsonpath={PATH}[=VALUE]. If you repeat it, all must hold.")
	f.DurationVar(&o.timeout, "timeout", defaultWaitTimeout, "How long to wait. With 0 it looks once.")
	f.DurationVar(&o.wait.Settle, "settle", 0, "How long the goal must hold, for controllers that create more objects late.")
	f.BoolVar(&o.goal.FailFast, "fail-fast", false, "Stop at the first object that is Failed.")
	f.BoolVar(&o.wait.IgnoreNotFound, "ignore-not-found", false, "With --for=delete, succeed if the category or the type does not exist.")
	goals := []string{"ready", "create", "delete", "condition=", "jsonpath="}
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc("for", cobra.FixedCompletions(goals, cobra.ShellCompDirectiveNoFileComp)))
	return withOutput(cmd, untilInterrupted(o.run))
}

func (o *waitOptions) validate() error {
	switch {
	case o.timeout < 0 || o.wait.Settle < 0:
		return errors.New("--timeout and --settle cannot be negative")
	case o.wait.Settle > 0 && o.wait.Settle >= o.timeout:
		return errors.New("--settle must be shorter than --timeout")
	case o.wait.IgnoreNotFound && !o.goal.Delete:
		return errors.New("--ignore-not-found needs --for=delete; for other goals, a category that does not exist is waited for")
	}
	return nil
}

func (o *waitOptions) run(ctx context.Context, p *output.Printer, args []string) (exitCode, error) {
	if err := cmp.Or(o.complete(args), o.validate()); err != nil {
		return exitError, err
	}
	o.wait.Once = o.timeout == 0
	ctx, cancel := context.WithTimeoutCause(ctx, cmp.Or(o.timeout, math.MaxInt64), fmt.Errorf("timed out after %s", o.timeout))
	defer cancel()
	waiter, err := o.newWaiter(ctx, p, o.wait)
	if err != nil {
		return exitError, err
	}
	waiter.Assessor.Gate = true
	live := &output.Live{Console: p.Console}
	result, err := waiter.Run(ctx, live.Show)
	live.Show("")
	if err != nil {
		return exitError, err
	}
	// Each log has a short timeout of its own.
	err = o.print(context.WithoutCancel(ctx), p, waiter.Assessor, result.Report,
		report.Options{ListUnknown: true, Prefix: newPrefixes(waiter.Discovery.Reading, p.Warn).of})
	if result.Met {
		return exitOK, err
	}
	p.Notef("Stopped waiting (%s): %s.", cmp.Or(context.Cause(ctx), o.whyEarly()), result.Progress)
	return codeFor(!result.Incomplete, false), err
}

// whyEarly is why a wait that has time left can end without success.
func (o *waitOptions) whyEarly() error {
	if o.wait.Once {
		return errors.New("--timeout is 0")
	}
	return errors.New("an object has failed")
}
