// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

package apiserver

import (
	"os/exec"
	"strings"
	"testing"

	logsapi "k8s.io/component-base/logs/api/v1"
)

func TestBadFlagGetsOneClearMessage(t *testing.T) {
	t.Setenv("KUBERNETES_SERVICE_HOST", "")
	for args, want := range map[string]string{
		"--no-such-flag":                           "unknown flag: --no-such-flag (see --help)",
		"--poll-interval=soon":                     `invalid argument "soon" for "--poll-interval"`,
		"--poll-interval=0":                        "--poll-interval must be positive",
		"--max-watches=-1":                         "--max-watches must be positive",
		"--max-watches-per-user=-1":                "--max-watches-per-user must not be negative",
		"--health-categories=managed,My.Apps":      `"My.Apps" cannot be the name of a CategoryMembership`,
		"--health-categories=managed,":             `"" cannot be the name`,
		"--health-labels=team,a/b/c":               `"a/b/c" cannot be the key of a label`,
		"--health-max-objects=0":                   "--health-max-objects must be positive",
		"--logging-format=xml":                     "Unsupported log format",
		"--shutdown-delay-duration=-1s":            "--shutdown-delay-duration must not be negative",
		"--secure-port=0":                          "--secure-port 0 must be between 1 and 65535",
		"--tls-cert-file=tls.crt":                  "must be given together",
		"--kubeconfig=missing":                     "loading the kubeconfig: stat missing",
		"--secure-port=8443":                       "outside a cluster, --kubeconfig is required",
		"--authorization-always-allow-paths=/*":    "unknown flag",
		"--authentication-skip-lookup":             "unknown flag",
		"--authentication-tolerate-lookup-failure": "unknown flag",
		"serve": `unknown command "serve"`,
	} {
		if err := logsapi.ResetForTest(nil); err != nil {
			t.Fatal(err)
		}
		var out strings.Builder
		cmd := NewCommand()
		cmd.SetArgs([]string{args})
		cmd.SetOut(&out)
		cmd.SetErr(&out)
		if err := cmd.ExecuteContext(t.Context()); err == nil || !strings.Contains(out.String(), want) || strings.Count(out.String(), "\n") != 1 {
			t.Errorf("%s: got %q, want one line with %q", args, &out, want)
		}
	}
}

func TestServerLinksNoTools(t *testing.T) {
	packages, err := exec.CommandContext(t.Context(), "go", "list", "-deps", ".").Output()
	if err != nil {
		t.Fatal(err)
	}
	for _, tool := range []string{"helm.sh/", "sigs.k8s.io/kustomize/", "k8s.io/kubectl/", "k8s.io/cli-runtime/"} {
		if strings.Contains(string(packages), "\n"+tool) {
			t.Errorf("the server links %s", tool)
		}
	}
}
