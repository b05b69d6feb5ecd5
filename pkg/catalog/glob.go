// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

package catalog

import (
	"path"
	"strings"
)

// slowGlobCost is about how many times longer path.Match takes than matchParts.
const slowGlobCost = 64

// globCost returns the budget that entry takes for each name that it is tried
// on. It is zero for a plain name, which is looked up.
func globCost(entry string) int64 {
	switch {
	case strings.ContainsAny(entry, `?[\`):
		return slowGlobCost
	case strings.Contains(entry, "*"):
		return 1
	}
	return 0
}

// matcher returns path.Match for one glob. A malformed glob matches nothing.
func matcher(glob string) func(name string) bool {
	if globCost(glob) == 1 {
		// Every rebuild tries each glob on every name, and nearly all globs have only stars.
		parts := strings.Split(glob, "*")
		return func(name string) bool { return matchParts(parts, name) }
	}
	return func(name string) bool {
		matched, _ := path.Match(glob, name)
		return matched
	}
}

// matchParts reports whether name is two or more parts with anything between them.
func matchParts(parts []string, name string) bool {
	name, ok := strings.CutPrefix(name, parts[0])
	for i := 1; ok && i < len(parts)-1; i++ {
		_, name, ok = strings.Cut(name, parts[i])
	}
	return ok && strings.HasSuffix(name, parts[len(parts)-1])
}
