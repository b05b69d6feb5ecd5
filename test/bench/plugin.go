// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

package main

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os/exec"
	"strings"
	"sync/atomic"
	"time"

	"github.com/kube-categories/kube-categories/test/harness"
)

// counter counts a word in a stream of output, without keeping that.
type counter struct {
	word []byte
	want int

	got  atomic.Int64
	tail []byte
	// last is the end of the output, for an error.
	last atomic.Pointer[string]
}

func (c *counter) Write(p []byte) (int, error) {
	c.last.Store(new(string(p[max(0, len(p)-200):])))
	c.tail = append(c.tail, p...)
	c.got.Add(int64(bytes.Count(c.tail, c.word)))
	c.tail = append(c.tail[:0], c.tail[max(0, len(c.tail)-len(c.word)+1):]...)
	return len(p), nil
}

func (c *counter) check() error {
	if got := int(c.got.Load()); got != c.want {
		return fmt.Errorf("it printed %q %d times, and not %d; it ended with %q", c.word, got, c.want, *cmp.Or(c.last.Load(), new("")))
	}
	return nil
}

func (g *getter) plugin(ctx context.Context, line string) *exec.Cmd {
	return g.Command(ctx, g.cluster.Program("kubectl-category"), strings.Fields(line)...)
}

// measured times a command that must print what out wants, and records its peak memory.
func (g *getter) measured(ctx context.Context, line string, out *counter, peaks *[]int64) *timer {
	return timed(func() error {
		cmd := g.plugin(ctx, line)
		out.got.Store(0)
		if cmd.Stdout = out; cmd.Start() != nil {
			return fmt.Errorf("cannot start %s", cmd)
		}
		done := make(chan error)
		go func() { done <- cmd.Wait() }()
		// The kernel's figure for a child that has ended includes the memory of its parent.
		for peak := int64(0); ; {
			select {
			case <-time.After(5 * time.Millisecond):
				if hwm, err := procStatus(cmd.Process.Pid, "VmHWM"); err == nil {
					peak = hwm
				}
			case err := <-done:
				*peaks = append(*peaks, peak)
				if err := errors.Join(err, out.check()); err != nil {
					return fmt.Errorf("%s: %w", line, err)
				}
				return nil
			}
		}
	})
}

// watchPeak runs a watch until it has printed what out wants, and returns its peak memory.
func (g *getter) watchPeak(ctx context.Context, line string, out *counter) (int64, error) {
	cmd := g.plugin(ctx, line)
	if cmd.Stdout = out; cmd.Start() != nil {
		return 0, fmt.Errorf("cannot start %s", cmd)
	}
	defer func() { _, _ = cmd.Process.Kill(), cmd.Wait() }()
	if err := harness.Eventually(ctx, out.check); err != nil {
		return 0, fmt.Errorf("%s: %w", line, err)
	}
	return procStatus(cmd.Process.Pid, "VmHWM")
}
