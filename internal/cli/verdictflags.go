// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

package cli

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/kube-categories/kube-categories/internal/health"
	"github.com/kube-categories/kube-categories/internal/health/verdict"
)

// verdictOptions are the flags that say how objects are judged.
type verdictOptions struct {
	ruleFiles []string
	allow     health.Tolerance
}

func (o *verdictOptions) addFlags(cmd *cobra.Command) {
	cmd.Flags().StringArrayVar(&o.ruleFiles, "rules", nil, "A file of readiness rules for particular kinds, in the format of Flux's healthCheckExprs.")
	cmd.Flags().Var(&o.allow, "allow", "Let these states pass as well as Ready, such as unknown,suspended.")
	states := candidates(func(context.Context) ([]string, error) {
		return []string{"failed", "progressing", "suspended", "terminating", "unknown"}, nil
	})
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc("allow", states.completeList))
}

// newJudge returns a Judge with the rules that we ship, and those in the files.
func (o *verdictOptions) newJudge() (*health.Judge, error) {
	rules := verdict.NewRulebook()
	for _, file := range o.ruleFiles {
		if err := rules.AddFile(file); err != nil {
			return nil, fmt.Errorf("--rules %w", err)
		}
	}
	return health.NewJudge(rules), nil
}
