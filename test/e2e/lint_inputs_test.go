// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

package e2e

import (
	"cmp"
	"errors"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/kube-categories/kube-categories/test/harness"
)

// workshop runs shell lines in a folder, with the plugin, helm and kubectl on the path and no cluster.
type workshop struct {
	t         *testing.T
	dir, path string
}

func newWorkshop(t *testing.T, dir string) workshop {
	t.Helper()
	e := &env{t: t}
	programs, err := harness.Programs()
	e.ok(err)
	return workshop{t, dir, strings.Join([]string{programs, filepath.Dir(e.tool("helm")), e.tool("control-plane"), os.Getenv("PATH")}, ":")}
}

func (w workshop) command(line string) *exec.Cmd {
	cmd := exec.CommandContext(w.t.Context(), "sh", "-c", line)
	cmd.Dir, cmd.Env = w.dir, append(os.Environ(), "PATH="+w.path, "KUBECONFIG=/dev/null")
	return cmd
}

func (w workshop) run(line string) result {
	w.t.Helper()
	return run(w.t, w.command(line))
}

const (
	lintLocally  = "kubectl-category lint --local -o name "
	secretsTaken = "shadow/secrets/secrets\n"
)

// conditionalCRD joins the category if a template's condition holds.
func conditionalCRD(kind, condition, category string) string {
	return crdText(kind, "{{ if "+condition+" }}"+category+"{{ end }}")
}

// TestLintMatchesTheTools compares each input with what its own tool makes of it.
func TestLintMatchesTheTools(t *testing.T) {
	t.Parallel()
	const chart = "apiVersion: v2\nversion: 1.0.0\nname: app\n"
	const addSecrets = "patch: '- {op: add, path: /spec/names/categories/-, value: secrets}'"
	w := newWorkshop(t, writeTree(t, map[string]string{
		// Labels are set after `patches`, and before `patchesJson6902`.
		"late/a.yaml":              crdText("Tako", "sea"),
		"late/kustomization.yaml":  "resources: [a.yaml]\ncommonLabels: {a: b}\npatchesJson6902: [{target: {name: .*, labelSelector: a=b}, " + addSecrets + "}]",
		"early/a.yaml":             crdText("Tako", "sea"),
		"early/kustomization.yaml": "resources: [a.yaml]\ncommonLabels: {a: b}\npatches: [{target: {labelSelector: a=b}, " + addSecrets + "}]",
		"able/Chart.yaml":          chart,
		"able/templates/a.yaml":    conditionalCRD("Tako", `.Capabilities.APIVersions.Has "x.io/v1"`, "secrets"),
		"old/Chart.yaml":           chart + "kubeVersion: <1.30.0-0",
		"old/templates/a.yaml":     conditionalCRD("Tako", `eq .Capabilities.KubeVersion.Minor "29"`, "secrets"),
		"tidy/Chart.yaml":          chart,
		"tidy/.helmignore":         "drafts/",
		"tidy/crds/a.yaml":         crdText("Tako", "sea"),
		"tidy/crds/drafts/a.yaml":  crdText("Ika", "secrets"),
	}))
	const kustomize, helm = "kubectl kustomize ", "helm template --include-crds "
	for _, test := range []struct{ tool, input, want string }{
		{kustomize, "late", secretsTaken},
		{kustomize, "early", ""},
		{helm, "able", ""},
		{helm, "able --api-versions y.io/v1,x.io/v1", secretsTaken},
		{helm, "old --kube-version 1.29.0", secretsTaken},
		{helm, "old --kube-version 1.28.0", ""},
		{helm, "tidy", ""},
	} {
		piped := w.run(test.tool + test.input + " 2>/dev/null | " + lintLocally + "-f -")
		equal(t, piped.stdout, test.want)
		equal(t, w.run(lintLocally+"-f "+test.input), piped)
	}
}

func TestChartsSeeTheCluster(t *testing.T) {
	e := bare(t)
	e.install(takos())
	minor := regexp.MustCompile(`"minor": "(\d+)`).FindStringSubmatch(e.kubectl("get --raw /version"))[1]
	w := newWorkshop(t, writeTree(t, map[string]string{
		"Chart.yaml":       "apiVersion: v2\nversion: 1.0.0\nname: app",
		"templates/a.yaml": conditionalCRD("Ika", `.Capabilities.APIVersions.Has "example.com/v1"`, "secrets"),
		"templates/b.yaml": conditionalCRD("Ebi", `.Capabilities.APIVersions.Has "example.com/v1/Tako"`, "pods"),
		"templates/c.yaml": conditionalCRD("Uni", `eq .Capabilities.KubeVersion.Minor "`+minor+`"`, "nodes"),
	}))
	const nodes, others = "shadow/nodes/nodes\n", "shadow/pods/pods\n" + secretsTaken
	for line, want := range map[string]string{
		"lint":                           nodes + others,
		"lint --kube-version 1.20.0":     others,
		"lint --api-versions unknown/v1": nodes,
		"diff pods":                      "joined/pods/ebis.example.com\nappears/pods/pods\n",
	} {
		equal(t, w.run("kubectl-category "+line+" -o name -f . --kubeconfig "+e.Admin.Kubeconfig).stdout, want)
	}
}

// documentedJob returns the command of the CI job in the manual.
func documentedJob(t *testing.T) string {
	t.Helper()
	page, err := os.ReadFile(harness.Path("docs/reference/lint.md"))
	job := regexp.MustCompile(`- run: (kubectl-category lint .*)`).FindSubmatch(page)
	if job == nil {
		t.Fatalf("the page has no job: %v", err)
	}
	return string(job[1])
}

func TestDocumentedJob(t *testing.T) {
	t.Parallel()
	w := newWorkshop(t, writeTree(t, map[string]string{
		"chart/Chart.yaml":              "apiVersion: v2\nversion: 1.0.0\nname: app\ndependencies: [{name: db, version: 1.0.0}]",
		"chart/templates/crd.yaml":      crdText("Tako", "{{ .Values.category }}"),
		"chart/values.yaml":             "category: sea",
		"config/crd.yaml":               crdText("Ika", "sea"),
		"config/kustomization.yaml":     "resources: [crd.yaml, generated.yaml]",
		"monitoring/kustomization.yaml": "resources: ['file:///elsewhere//base']",
		"docs/kinds.md.tpl":             "{{ range . }}\nkind: CustomResourceDefinition\n{{ end }}",
	}))
	job := documentedJob(t)
	r := w.run("ln -s ../site manual && " + job)
	equal(t, r.code, 0)
	contains(t, r.stderr, "Checked 2 definitions in 2 files; could not check 4 parts of the input (4 ignored as missing).")
	equal(t, w.run(strings.Replace(job, " --ignore-missing", "", 1)).code, 1)
	equal(t, w.run("echo 'category: secrets' > chart/values.yaml && "+job).code, 2)
}

// TestLintInputs goes through a set of inputs that is kept outside the project, if LINT_INPUTS names it.
func TestLintInputs(t *testing.T) {
	t.Parallel()
	inputs := os.Getenv("LINT_INPUTS")
	if inputs == "" {
		need(t, errors.New("$LINT_INPUTS is not set"))
	}
	server := httptest.NewServer(http.FileServer(http.Dir(inputs)))
	defer server.Close()
	hijack := result{stdout: secretsTaken, code: 2}
	for _, test := range []struct {
		folder, prepare, line string
		want                  result
	}{
		{"kustomize-patch", "", "-f crd", hijack},
		{"kustomize-adds-category", "", "-f crd", hijack},
		{"helm-chart-dir", "", "-f gym", hijack},
		{"chart-archive", "tar czf gym-0.1.0.tgz gym", "-f gym-0.1.0.tgz", hijack},
		{"symlinked-dir", "ln -s ../shared chart/crds", "-f chart", hijack},
		{"unrelated-file", "", "-f repo", hijack},
		{"crossplane-xrd", "", "-f definition.yaml", hijack},
		{"kcp-schema", "", "-f schema.yaml", hijack},
		{"v1beta1", "", "-f lockers.yaml", hijack},
		{"duplicate-key", "", "-f lockers.yaml", hijack},
		{"kubectl-file-syntax", "", "-R -f crds", hijack},
		{"url", "", "-f " + server.URL + "/url/lockers.yaml", hijack},
		{"empty-input", "helm template ./gym --include-crds > out", "--warnings-as-errors -f - < out", result{code: 2}},
		{"kustomize-order", "", "-f crd", hijack},
		{"helm-capabilities", "", "-f gym --api-versions monitoring.coreos.com/v1", hijack},
		{"helm-kube-version", "", "-f gym --kube-version 1.29.0", hijack},
		{"helm-library", "", "-f .", result{}},
		{"helm-ignore", "", "-f gym", result{}},
		{"chart-dependency", "", "-f gym", hijack},
		{"mrd-default-scope", "", "-f definition.yaml", hijack},
		{"kcp-core-group", "", "-f schema.yaml", hijack},
		{"kro-schema", "", "-f graph.yaml", hijack},
		{"anchored-list", `{ printf s/PADDING/; head -c 1200000 /dev/zero | tr '\0' x; echo /; } | sed -i -f - list.yaml`, "-f list.yaml", hijack},
		{"healthy-repository", "ln -s ../website/docs repo/manual", "-f repo --warnings-as-errors --ignore-missing", result{}},
	} {
		w := newWorkshop(t, t.TempDir())
		if err := os.CopyFS(w.dir, os.DirFS(filepath.Join(inputs, test.folder))); err != nil {
			t.Fatal(err)
		}
		if r := w.run(cmp.Or(test.prepare, ":") + "; " + lintLocally + test.line); r.stdout != test.want.stdout || r.code != test.want.code {
			t.Errorf("%s: got %+v, want %+v", test.folder, r, test.want)
		}
	}
}
