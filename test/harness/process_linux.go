// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

package harness

import "syscall"

// childAttributes keeps Ctrl-C away from the child, so that we stop things in
// order, and has the kernel kill it if we die first.
func childAttributes() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGKILL}
}
