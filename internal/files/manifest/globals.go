// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

package manifest

import (
	"cmp"
	"io"
	"log"
	"net/http"
	"os"
	"runtime"
	"sync"
)

// globals guards what kustomize and Helm take from the process, since they have no options for it: os.Stderr,
// the standard logger, http.DefaultTransport, the temporary folder and kustomize's own OpenAPI schema. The
// lock orders only this package's goroutines. So a command must read its files before it starts anything that
// runs in the background, such as a poller or a watch. Requests that have already ended do no harm.
var globals sync.Mutex

// silence drops the libraries' remarks on style, which name no file.
func silence() (restore func()) {
	globals.Lock()
	stderr, logger := os.Stderr, log.Writer()
	os.Stderr = nil // Writing to it fails quietly.
	log.SetOutput(io.Discard)
	return func() {
		os.Stderr = stderr
		log.SetOutput(logger)
		globals.Unlock()
	}
}

// confine also sends kustomize's downloads through a transport, and its clones to a folder.
func confine(transport http.RoundTripper, folder string) (restore func()) {
	speak := silence()
	variable := "TMPDIR"
	if runtime.GOOS == "windows" {
		variable = "TMP"
	}
	oldTransport, oldFolder := http.DefaultTransport, os.TempDir()
	http.DefaultTransport = transport
	_ = os.Setenv(variable, cmp.Or(folder, oldFolder)) // It fails only for a malformed name.
	return func() {
		http.DefaultTransport = oldTransport
		_ = os.Setenv(variable, oldFolder)
		speak()
	}
}
