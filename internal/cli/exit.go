// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

package cli

import "fmt"

// exitCode is the result of a command. It is an error only to get through cobra.
type exitCode int

const (
	exitOK         exitCode = 0
	exitError      exitCode = 1
	exitFindings   exitCode = 2
	exitIncomplete exitCode = 3
)

func (c exitCode) Error() string { return fmt.Sprintf("exit code %d", int(c)) }

// codeFor returns the code for an answer. Findings outrank what is missing.
func codeFor(findings, complete bool) exitCode {
	switch {
	case findings:
		return exitFindings
	case !complete:
		return exitIncomplete
	}
	return exitOK
}
