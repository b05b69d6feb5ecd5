// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

package e2e

import (
	"bytes"
	"fmt"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/kube-categories/kube-categories/pkg/apis/categories/v1alpha1"
)

type result struct {
	stdout, stderr string
	code           int
}

func run(t *testing.T, cmd *exec.Cmd) result {
	t.Helper()
	var stdout, stderr bytes.Buffer
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	if err := cmd.Run(); cmd.ProcessState == nil {
		t.Fatal(err)
	}
	return result{stdout.String(), stderr.String(), cmd.ProcessState.ExitCode()}
}

func succeed(t *testing.T, cmd *exec.Cmd) result {
	t.Helper()
	r := run(t, cmd)
	if r.code != 0 {
		t.Fatalf("%s exited with %d:\n%s%s", cmd, r.code, r.stdout, r.stderr)
	}
	return r
}

var spaces = regexp.MustCompile(` +`)

// squeeze frees a table of its padding.
func squeeze(s string) string { return spaces.ReplaceAllString(s, " ") }

func names(members []v1alpha1.Member) []string {
	var names []string
	for _, m := range members {
		names = append(names, m.Name)
	}
	return names
}

func sorted(s []string) []string { return slices.Sorted(slices.Values(s)) }

func differ[T any](got, want T) error {
	if diff := cmp.Diff(want, got, cmp.AllowUnexported(result{})); diff != "" {
		return fmt.Errorf("-want +got:\n%s", diff)
	}
	return nil
}

func equal[T any](t *testing.T, got, want T) {
	t.Helper()
	if err := differ(got, want); err != nil {
		t.Error(err)
	}
}

func contains(t *testing.T, got string, wants ...string) {
	t.Helper()
	for _, want := range wants {
		if !strings.Contains(squeeze(got), want) {
			t.Errorf("no %q in:\n%.3000s", want, got)
		}
	}
}

func lacks(t *testing.T, got string, unwanted ...string) {
	t.Helper()
	for _, s := range unwanted {
		if strings.Contains(got, s) {
			t.Errorf("found %q in:\n%.3000s", s, got)
		}
	}
}
