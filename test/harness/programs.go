// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

package harness

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"
	"sync"
)

// ErrNoTool means that this machine has no way to get a tool.
var ErrNoTool = errors.New("the tool is not available")

// Root returns the top directory of the checkout.
var Root = sync.OnceValue(func() string {
	out, err := exec.CommandContext(context.Background(), "go", "env", "GOMOD").Output()
	if err != nil {
		panic(fmt.Sprintf("finding the checkout: %v", err))
	}
	return filepath.Dir(strings.TrimSpace(string(out)))
})

// Path returns the absolute path of a file in the checkout.
func Path(name string) string { return filepath.Join(Root(), filepath.FromSlash(name)) }

// Tool returns the location of a pinned tool, which it installs if need be.
func Tool(name string) (string, error) {
	cmd := exec.CommandContext(context.Background(), Path("hack/tool.sh"), name)
	cmd.Stderr = os.Stderr
	out, err := cmd.Output()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok && exit.ExitCode() == 3 {
		err = ErrNoTool
	}
	if err != nil {
		return "", fmt.Errorf("getting %s: %w", name, err)
	}
	return strings.TrimSpace(string(out)), nil
}

// ControlPlane returns the directory that holds etcd, kube-apiserver and kubectl.
var ControlPlane = sync.OnceValues(func() (string, error) { return Tool("control-plane") })

// Programs builds the server and the plugin, and returns their directory. They
// get the race detector if the caller has it.
var Programs = sync.OnceValues(func() (string, error) {
	dir, flags, env := Path(".cache/programs"), []string{"-trimpath"}, "CGO_ENABLED=0"
	if info, ok := debug.ReadBuildInfo(); ok && slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"}) {
		dir, flags, env = dir+"-race", []string{"-race"}, "CGO_ENABLED=1"
	}
	cmd := exec.CommandContext(context.Background(), "go", slices.Concat([]string{"build", "-o", dir + "/"}, flags, []string{"./cmd/..."})...)
	cmd.Dir, cmd.Env = Root(), append(os.Environ(), env)
	if out, err := cmd.CombinedOutput(); err != nil {
		return "", fmt.Errorf("building the programs: %w\n%s", err, bytes.TrimSpace(out))
	}
	return dir, nil
})
