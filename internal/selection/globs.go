// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

package selection

import (
	"fmt"
	"path"
	"slices"
	"strings"
)

// Globs is a flag's comma-separated patterns. Unlike pflag's list it keeps "", which is the core group.
type Globs []string

func (g *Globs) String() string { return strings.Join(*g, ",") }

// Type implements pflag.Value.
func (g *Globs) Type() string { return "strings" }

// Set adds the patterns in value.
func (g *Globs) Set(value string) error {
	for glob := range strings.SplitSeq(value, ",") {
		if _, err := path.Match(glob, ""); err != nil {
			return fmt.Errorf("%q: %w", glob, err)
		}
		*g = append(*g, strings.TrimSpace(glob))
	}
	return nil
}

func isGlob(word string) bool { return strings.ContainsAny(word, "*?[") }

func (g Globs) match(name string) bool {
	return slices.ContainsFunc(g, func(glob string) bool {
		matched, _ := path.Match(glob, name)
		return matched
	})
}
