// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

package cli

import (
	"fmt"
	"strconv"

	"github.com/spf13/cobra"
)

const (
	// defaultConcurrency hides a round trip of 30 ms, and is the most that kube-apiserver
	// takes on one connection.
	defaultConcurrency = 100
	// maxConcurrency is below the 300 requests that flow control queues for one user.
	maxConcurrency = 256
)

// concurrency is the number of requests that a command has in flight.
type concurrency int

func (c *concurrency) addFlag(cmd *cobra.Command) {
	*c = defaultConcurrency
	cmd.Flags().Var(c, "concurrency", "The most requests in flight at once.")
}

func (c *concurrency) String() string { return strconv.Itoa(int(*c)) }
func (c *concurrency) Type() string   { return "int" }

func (c *concurrency) Set(value string) error {
	n, err := strconv.Atoi(value)
	if err != nil || n < 1 || n > maxConcurrency {
		return fmt.Errorf("must be from 1 to %d", maxConcurrency)
	}
	*c = concurrency(n)
	return nil
}
