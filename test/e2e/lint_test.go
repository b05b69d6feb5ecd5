// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

package e2e

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"

	"github.com/kube-categories/kube-categories/pkg/apis/categories/v1alpha1"
	"github.com/kube-categories/kube-categories/test/corpus"
	"github.com/kube-categories/kube-categories/test/harness"
)

func crdText(kind, categories string) string {
	return fmt.Sprintf(`apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: %[2]ss.example.com
spec:
  group: example.com
  scope: Namespaced
  names:
    plural: %[2]ss
    kind: %[1]s
    categories: [%[3]s]
  versions:
  - {name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}}
`, kind, strings.ToLower(kind), categories)
}

func writeTree(t *testing.T, files map[string]string) string {
	t.Helper()
	dir := t.TempDir()
	for name, content := range files {
		path := filepath.Join(dir, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(content), 0o600)); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

// TestLintWithHelm needs no control plane.
func TestLintWithHelm(t *testing.T) {
	t.Parallel()
	e := &env{t: t}
	helm := e.tool("helm")
	programs, err := harness.Programs()
	e.ok(err)

	chart := func(name string) string { return "apiVersion: v2\nversion: 1.0.0\nname: " + name + "\n" }
	dir := writeTree(t, map[string]string{
		"app/Chart.yaml":                     chart("app") + "dependencies: [{name: sub, version: 1.0.0, alias: second}]",
		"app/values.yaml":                    "category: harmless\nsecond: {category: fine}",
		"app/templates/crd.yaml":             crdText("Tako", "{{ .Values.category }}"),
		"app/templates/plain.yaml":           crdText("Ebi", ""),
		"app/templates/extra.yaml":           "{{ with .Values.extra }}{{ toYaml . }}{{ end }}",
		"sub/Chart.yaml":                     chart("sub"),
		"sub/templates/_crd.tpl":             `{{ define "crd" }}` + crdText("Ika", "{{ .Values.category }}") + "{{ end }}",
		"sub/templates/hook.yaml":            `{{ include "crd" . }}`,
		"optional/Chart.yaml":                chart("optional"),
		"optional/templates/crds.yaml":       crdText("Ika", "") + "{{ if .Values.on }}\n---\n" + crdText("Tako", "secrets") + "{{ end }}",
		"loop/Chart.yaml":                    chart("loop"),
		"loop/templates/crds.yaml":           `{{ range list "a" "b" }}` + "\n---\n" + crdText("X{{ . }}", "") + "{{ end }}{{ if .Values.on }}\n---\n" + crdText("Tako", "secrets") + "{{ end }}",
		"computed/Chart.yaml":                chart("computed"),
		"computed/templates/crd.yaml":        "{{ if .Values.on }}\n" + strings.Replace(crdText("Tako", "secrets"), "CustomResourceDefinition", `{{ "CustomResourceDefinition" }}`, 1) + "{{ end }}",
		"policy/Chart.yaml":                  chart("policy"),
		"policy/templates/policy.yaml":       "apiVersion: example.com/v1\nkind: Policy\nname: {{ .Release.Name }}\ntargets:\n- kind: CustomResourceDefinition\n",
		"demanding/Chart.yaml":               chart("demanding"),
		"demanding/templates/crd.yaml":       crdText("Tako", `{{ required "name a category" .Values.category }}`),
		"unrelated/Chart.yaml":               chart("unrelated"),
		"unrelated/crds/crd.yaml":            crdText("Tako", ""),
		"unrelated/templates/config.yaml":    `{{ fail "no" }}`,
		"needy/Chart.yaml":                   chart("needy") + "dependencies: [{name: common, version: 2.0.0}]",
		"needy/templates/crd.yaml":           strings.Replace(crdText("Tako", `{{ include "own" . }}`), "spec:", `  labels: {{ include "common.labels" . }}`+"\nspec:", 1),
		"needy/templates/pod.yaml":           "{{ .Values.common.image.tag }}",
		"needy/templates/_own.tpl":           `{{ define "own" }}secrets{{ end }}`,
		"user/Chart.yaml":                    chart("user"),
		"user/charts/lib/Chart.yaml":         chart("lib") + "type: library",
		"user/charts/lib/templates/_crd.tpl": `{{ define "crd" }}` + crdText("Ika", "sea") + "{{ end }}",
		"values.yaml":                        "extra:\n  " + strings.ReplaceAll(crdText("Uni", "nodes"), "\n", "\n  "),
	})
	command := func(program, line string) *exec.Cmd {
		cmd := exec.CommandContext(t.Context(), program, strings.Fields(line)...)
		cmd.Dir, cmd.Env = dir, append(os.Environ(), "PATH="+filepath.Dir(helm))
		return cmd
	}
	succeed(t, command(helm, "package sub --destination app/charts"))
	succeed(t, command(helm, "package app"))

	for _, test := range []struct {
		line string
		code int
		says []string
	}{
		{"app", 0, []string{"No findings.\nChecked 3 definitions in 3 files.\n"}},
		{"app --set category=secrets", 2, []string{"shadow/secrets/secrets app/templates/crd.yaml "}},
		{"app --set category=secrets --exclude-path crd.yaml", 0, []string{"Checked 2 definitions"}},
		{"app-1.0.0.tgz --set second.category=pods", 2, []string{"shadow/pods/pods app-1.0.0.tgz/app/charts/sub/templates/hook.yaml "}},
		{"app --set second.category=pods", 2, []string{"shadow/pods/pods app/charts/sub-1.0.0.tgz/sub/templates/hook.yaml "}},
		{"app --values values.yaml", 2, []string{"shadow/nodes/nodes app/templates/extra.yaml "}},
		{"app --values gone.yaml", 1, []string{"gone.yaml: no such file"}},
		{"app --set category=Secrets", 1, []string{`error: app/templates/crd.yaml as rendered: line 1: invalid CRD: category "Secrets"`}},
		{"optional", 3, []string{"not checked: optional/templates/crds.yaml: it holds a definition that these values do not render"}},
		{"optional --set on=true", 2, []string{"shadow/secrets/secrets", "Checked 2 definitions in 1 file.\n"}},
		{"loop", 3, []string{"not checked: loop/templates/crds.yaml: ", "Checked 2 definitions"}},
		{"loop --set on=true", 2, []string{"Checked 3 definitions in 1 file.\n"}},
		{"computed", 3, []string{"not checked: computed/templates/crd.yaml: "}},
		{"computed --set on=true", 2, []string{"Checked 1 definition in 1 file.\n"}},
		{"policy", 0, []string{"Checked 0 definitions in 0 files.\n"}},
		{"demanding", 3, []string{"name a category", "helm template demanding --include-crds | kubectl category lint -f -"}},
		{"needy --ignore-missing", 2, []string{"shadow/secrets/secrets needy/templates/crd.yaml ", "needy/charts/common: the dependency is missing"}},
		{"needy --allow shadow", 3, []string{"could not check 1 part of the input.\n"}},
		{"user", 0, []string{"Checked 0 definitions in 0 files.\n"}},
		{"unrelated", 0, []string{"Checked 1 definition in 1 file.\n"}},
	} {
		r := run(t, command(filepath.Join(programs, "kubectl-category"), "lint --local -f "+test.line))
		if r.code != test.code {
			t.Errorf("%s: got %+v, want the code %d", test.line, r, test.code)
		}
		contains(t, squeeze(r.stdout+r.stderr), test.says...)
	}
}

func TestDiff(t *testing.T) {
	e, _ := served(t)
	e.install(takos("managed", "deploy"), corpus.New("Ika", "example.com", "managed"))
	extension := e.startMetrics("all")
	e.waitForCategory("all", func(s v1alpha1.CategoryMembershipStatus) bool {
		return slices.Contains(names(s.Members), "gauges.metrics.example.com")
	})
	saved := []string{e.WriteFile([]byte(e.kubectl("category list -o json"))), e.WriteFile([]byte(e.kubectl("get catm -o yaml")))}
	for _, file := range saved {
		equal(t, e.try("category diff --with-list", file), result{stderr: "No differences.\n"})
	}

	// The preview must be what kubectl then brings about, by a patch and with a repeated key.
	release := writeTree(t, map[string]string{
		"base/kustomization.yaml": "resources: [tako.yaml]\npatches: [{target: {name: takos.*}, patch: '- {op: add, path: /spec/names/categories/-, value: secrets}'}]",
		"base/tako.yaml":          crdText("Tako", "all"),
		"ebi.yaml":                strings.Replace(crdText("Ebi", "managed"), "    plural:", "    categories: [pods]\n    plural:", 1),
	})
	preview := e.try("category diff -f", release)
	equal(t, preview.code, 2)
	equal(t, squeeze(preview.stdout), "EVENT CATEGORY MEMBER\nJOINED all takos.example.com\nLEFT deploy takos.example.com\n"+
		"LEFT managed takos.example.com\nJOINED managed ebis.example.com\nJOINED secrets takos.example.com\n\n"+
		"HIJACK CATEGORY RESOURCE FINDING\nGOES deploy deployments.apps shadow/deploy/deployments.apps\nAPPEARS secrets secrets shadow/secrets/secrets\n")
	e.kubectl("apply --server-side --force-conflicts -k", filepath.Join(release, "base"))
	e.kubectl("apply -f", filepath.Join(release, "ebi.yaml"))
	for _, file := range saved {
		e.eventually(func() error {
			return differ(e.try("category diff --with-list", file), result{stdout: preview.stdout, code: 2})
		})
	}
	equal(t, e.try("category diff -f", release).code, 0)

	staging := start(t)
	config, err := clientcmd.LoadFromFile(e.Admin.Kubeconfig)
	e.ok(err)
	other, err := clientcmd.LoadFromFile(staging.Admin.Kubeconfig)
	e.ok(err)
	config.Clusters["staging"], config.AuthInfos["staging"] = other.Clusters[other.CurrentContext], other.AuthInfos[other.CurrentContext]
	config.Contexts["staging"] = &clientcmdapi.Context{Cluster: "staging", AuthInfo: "staging"}
	both, err := clientcmd.Write(*config)
	e.ok(err)
	staging.install(takos("managed"), corpus.New("Ika", "example.com", "managed"))
	equal(t, e.try("category diff managed -o name --with-context staging --kubeconfig", e.WriteFile(both)),
		result{stdout: "left/managed/ebis.example.com\njoined/managed/takos.example.com\n", code: 2})
	contains(t, e.try("category diff --with-context gone").stderr, `context "gone" does not exist`)

	e.ok(extension.SetDown(t.Context(), true))
	e.eventually(func() error {
		return differ(e.try("category diff all -o name --with-list", saved[0]), result{
			stdout: "joined/all/takos.example.com\n", code: 2,
			stderr: "Warning: the cluster is incomplete: discovery is unavailable for metrics.example.com/v1\n",
		})
	})
	equal(t, e.try("category diff -f", release).code, 3)
}
