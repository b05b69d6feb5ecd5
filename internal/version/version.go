// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

// Package version tells which release a program is.
package version

import "runtime/debug"

// release is set by the linker in release builds.
var release string

// Get returns the release. After `go install` that is the module's version.
func Get() string {
	if release != "" {
		return release
	}
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(devel)"
}
