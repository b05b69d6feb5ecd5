// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

package verdict

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/kube-categories/kube-categories/pkg/discovery"
)

const (
	takoRule      = "- apiVersion: example.com/v1\n  kind: Tako\n  current: true\n"
	gitRepository = "apiVersion: source.toolkit.fluxcd.io/v1\nkind: GitRepository\nspec: {url: 'https://example.com/a'}\n"
	kustomization = "apiVersion: kustomize.toolkit.fluxcd.io/v1\nkind: Kustomization\nspec:\n  prune: true\n"
	withRules     = kustomization + "  healthCheckExprs:\n  - apiVersion: example.com/v1\n    kind: Tako\n    current: true\n"
)

func load(t *testing.T, content string) (j *Rulebook, path string, err error) {
	t.Helper()
	j, path = NewRulebook(), filepath.Join(t.TempDir(), "rules.yaml")
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return j, path, j.AddFile(path)
}

func mustLoad(t *testing.T, content string) *Rulebook {
	t.Helper()
	j, _, err := load(t, content)
	if err != nil {
		t.Fatalf("%q: %v", content, err)
	}
	return j
}

// asSaved returns a file as editors and tools save it.
func asSaved(content string) []string {
	crlf := strings.ReplaceAll(content, "\n", "\r\n")
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(crlf)
	return []string{content, "\ufeff" + crlf, utf16, "---\n# None here.\n---\n" + content + "\n---\n", strings.TrimSuffix(content, "\n")}
}

func indent(s string) string { return "  " + strings.ReplaceAll(s, "\n", "\n  ") + "\n" }

func TestAcceptedFiles(t *testing.T) {
	for _, content := range []string{
		takoRule,
		indent(takoRule),
		"healthCheckExprs:\n" + takoRule,
		`[{"apiVersion": "example.com/v1", "kind": "Tako", "current": "!has(spec.legs)"}]`,
		"- apiVersion: example.com/v1\n  current: >-\n    !has(spec.legs)\n",
		"- &a {apiVersion: example.com/v1, kind: Ika, current: 'true'}\n- {<<: *a, kind: Tako}\n",
		withRules,
		strings.Replace(withRules, "Kustomization", "HelmRelease", 1),
		gitRepository + "---\n" + withRules,
		kustomization + "---\n" + withRules + "---\n" + kustomization + "  healthCheckExprs:\n",
		withRules + "---\n" + withRules,
		"apiVersion: v1\nkind: List\nitems:\n-\n" + indent(gitRepository) + "-\n" + indent(withRules),
		"kind: CustomResourceDefinition\nspec: {properties: {healthCheckExprs: {type: array}}}\n---\n" + withRules,
	} {
		for _, saved := range asSaved(content) {
			if got := judge(t, mustLoad(t, saved), "Tako.example.com", "spec: {}"); got != "Ready" {
				t.Errorf("%q: the rule does not apply: %s", saved, got)
			}
		}
	}
}

func TestRefusedFiles(t *testing.T) {
	const needsQuotes = `the rule for Tako: failed: an expression that begins with "!" needs quotes`
	version := func(apiVersion string) string { return strings.Replace(takoRule, "example.com/v1", apiVersion, 1) }
	for content, want := range map[string]string{
		"":                                      "it has no rules",
		gitRepository:                           "it has no rules",
		"[":                                     "yaml: line",
		"- Tako\n":                              "cannot unmarshal",
		"- \n" + takoRule:                       "the rule for no kind: apiVersion must be",
		takoRule + "---\nrules: []\n":           "it must be a list of entries",
		"healthCheckExprs: {kind: Tako}\n":      "it must be a list of entries",
		" " + takoRule[1:] + "---\n" + takoRule: "it must be a list of entries",

		version("example.com"):     `the rule for Tako: apiVersion must be a group and a version, as in cert-manager.io/v1, but is "example.com"`,
		version("example.com/"):    "the rule for Tako: apiVersion must be",
		version("apps"):            "the rule for Tako: apiVersion must be",
		version("/v1"):             "the rule for Tako: apiVersion must be",
		version("example.com/v1/"): "the rule for Tako: apiVersion must be",

		withRules + "  healthCheckExprs: []\n":                   "the key healthCheckExprs is repeated",
		strings.Repeat("healthCheckExprs:\n"+takoRule, 2):        "the key healthCheckExprs is repeated",
		withRules + "  healthcheckExpr: []\n":                    `"healthcheckExpr" must be spelled healthCheckExprs`,
		withRules + "  failed: 'true'\n":                         "an expression stands beside healthCheckExprs",
		takoRule + "  current: 'false'\n":                        `mapping key "current" already defined`,
		takoRule + "  faild: 'true'\n":                           `the rule for Tako: unknown field "faild"`,
		takoRule + strings.Replace(takoRule, "true", "false", 1): "the rule for Tako: it differs from the rule for the same type at ",

		takoRule + "  failed: !has(status.legs)\n":           needsQuotes,
		takoRule + "  failed: ! has(status.legs)\n":          needsQuotes,
		takoRule + "  failed:\n    !(status.legs == 8)\n":    needsQuotes,
		takoRule + "  failed: !has(status.a) && status.b\n":  `begins with "!" needs quotes`,
		takoRule + "  failed: !has(status.a) || status.b\n":  `begins with "!" needs quotes`,
		"[{apiVersion: v1, current: 'true'}]\n[{kind: A}]\n": "a document must be one value",
		indent(takoRule) + takoRule:                          "a document must be one value",
		takoRule + "---\nand more\n":                         "it must be a list of entries",

		"- {apiVersion: v1, kind: Pod, failed: 'true'}\n": "the rule for Pod: current must be given",
		takoRule + "  failed: a b\n":                      "the rule for Tako: failed: ERROR",
		takoRule + "  failed: status.nonsense()\n":        "undeclared reference to 'nonsense'",
		takoRule + "  failed: size(status.legs)\n":        "its value is of the type int",
	} {
		for _, saved := range asSaved(content) {
			_, path, err := load(t, saved)
			if err == nil || !strings.Contains(err.Error(), want) || !strings.HasPrefix(err.Error(), path+": ") {
				t.Errorf("%q: got %v, want %q", saved, err, want)
			}
		}
	}
	if err := NewRulebook().AddFile("absent.yaml"); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("got %v", err)
	}
	if _, _, err := load(t, strings.Repeat("#", maxRuleFileBytes+1)); err == nil || !strings.Contains(err.Error(), "larger than") {
		t.Errorf("got %v", err)
	}
}

func TestExpressionsThatFluxAccepts(t *testing.T) {
	for _, source := range []string{
		"size(status.conditions) == 1.0",
		"status.legs > 0 ? true : 'never'",
		"type == 'Opaque' && kind == 'Tako' && apiVersion == 'example.com/v1'",
		"type(status.legs) == int",
		"status.legs > 7.5 && status.?ink.orValue('BLACK').lowerAscii() == 'black'",
		"status.conditions.filter(e, e.type == 'Inked').all(e, e.status == 'True')",
		"sets.contains(status.conditions.map(c, c.type), ['Inked'])",
		"base64.decode('YQ==') == b'a' && '%d'.format([status.legs]) == '8'",
		"timestamp('2026-01-01T01:00:00+01:00').getHours() == 0",
		"status.absent || true",
	} {
		j := mustLoad(t, fmt.Sprintf("[{apiVersion: example.com/v1, current: %q}]", source))
		if got := judge(t, j, "Tako.example.com", "type: Opaque, status: {legs: 8, "+conditions("Inked=True")+"}"); got != "Ready" {
			t.Errorf("%s: got %s", source, got)
		}
	}
}

func TestCheckRules(t *testing.T) {
	doc := &discovery.Document{GroupVersions: []discovery.GroupVersion{
		{Version: "v1", Resources: []discovery.Resource{{Plural: "endpoints", Kind: "Endpoints"}}},
		{Group: "example.com", Version: "v1", Resources: []discovery.Resource{{Plural: "policies", Kind: "Policy"}, {Plural: "takos", Kind: "Tako"}}},
		{Group: "example.com", Version: "v2", Resources: []discovery.Resource{{Plural: "takoses", Kind: "TAKO"}}},
		{Group: "down.example.com", Version: "v1", Unavailable: true},
	}}
	for _, c := range []struct{ apiVersion, kind, warning, err string }{
		{"example.com/v1", "Tako", "", ""},
		{"example.com/v1", "TAKO", "", ""},
		{"example.com/v9", "Policy", "", ""},
		{"example.com/v1", "", "", ""},
		{"down.example.com/v1", "Ika", "", ""},
		{"example.com/v1", "Ika", "line 1: the rule for Ika is not used: the cluster does not have Ika.example.com", ""},
		{"example.org/v1", "", "the cluster does not have the group example.org", ""},
		{"v1", "Tako", "the cluster does not have Tako", ""},
		{"example.com/v1", "policy", "", "line 1: the rule for policy: the cluster does not have policy.example.com; did you mean Policy.example.com?"},
		{"example.com/v1", "Policies", "", "did you mean Policy.example.com?"},
		{"Example.com/v1", "Policy", "", "did you mean Policy.example.com?"},
		{"Example.com/v1", "", "", "did you mean the group example.com?"},
		{"v1", "Endpoint", "", "did you mean Endpoints?"},
	} {
		warnings, err := mustLoad(t, fmt.Sprintf("[{apiVersion: %q, kind: %q, current: 'true'}]", c.apiVersion, c.kind)).CheckRules(doc)
		problem := ""
		if err != nil {
			problem = err.Error()
		}
		for _, pair := range [][2]string{{strings.Join(warnings, "\n"), c.warning}, {problem, c.err}} {
			if got, want := pair[0], pair[1]; !strings.HasSuffix(got, want) || strings.Contains(got, "rules.yaml: ") != (want != "") {
				t.Errorf("%s %s: got %q, want %q", c.apiVersion, c.kind, got, want)
			}
		}
	}
	warnings, err := mustLoad(t, gitRepository+"---\n"+kustomization).CheckRules(doc)
	if err != nil || len(warnings) != 1 || !strings.HasSuffix(warnings[0], "rules.yaml: it has no healthCheckExprs") {
		t.Errorf("a Kustomization without rules: got %q, %v", warnings, err)
	}
}

func TestAddedRules(t *testing.T) {
	j := mustLoad(t, `
- apiVersion: example.com/v2
  kind: Tako
  inProgress: status.legs < 8
  failed: status.legs != 8
  current: status.?ink.orValue('').lowerAscii() == 'black'
- {apiVersion: example.com/v1, current: status.fine}
- {apiVersion: example.com/v1, kind: Glutton, current: "spec.all(a, spec.all(b, spec != [a, b] && !(0 in spec)))"}
- {apiVersion: v1, kind: ConfigMap, current: "type(data.done) == string && has(metadata.name)"}
- {apiVersion: argoproj.io/v1alpha1, current: "true"}
- {apiVersion: traefik.io/v1alpha1, current: "false"}
`)
	check(t, j, []example{
		{"", "status: {legs: 7}", `Progressing Rule: its rule's "inProgress" is true`},
		{"", "status: {legs: 9, message: too many}", "Failed Rule: too many"},
		{"", "status: {legs: 9, " + conditions("Ready=False/Growing") + "}", "Failed Growing"},
		{"", "status: {legs: 8, ink: BLACK, phase: Failed}", "Ready"},
		{"", "status: {legs: 8, phase: Ready}", `Progressing Rule: its rule's "current" is not true`},
		{"", third + "status: {legs: 8, ink: black, observedGeneration: 2}", "Progressing GenerationBehind"},
		{"", "spec: {paused: true}, status: {legs: 7}", "Suspended"},
		{"", third + "spec: {paused: true}, status: {legs: 9, observedGeneration: 2}", "Failed Rule"},
		{"", "status: {}", "Unknown RuleError: inProgress: no such key: legs"},
		{"Ika.example.com", "status: {fine: true}", "Ready"},
		{"Ika.example.com", "status: {fine: yes please}", "Unknown RuleError: current: its value is of the type string"},
		{"Glutton.example.com", "spec: [" + strings.Repeat("1,", 1000) + "]", "Unknown RuleError: current: operation cancelled: actual cost limit exceeded"},
		{"ConfigMap", "metadata: {name: a}, data: {done: 'yes'}", "Ready"},
		// A user's rule for a group comes before ours for a kind.
		{"Experiment.argoproj.io", "status: {phase: Failed}", "Ready"},
		{"Middleware.traefik.io", "spec: {}", "Progressing"},
	})

	for kind, want := range map[Type]bool{
		{GroupVersionKind: schema.FromAPIVersionAndKind("v1", "Secret")}:                                   false,
		{GroupVersionKind: schema.FromAPIVersionAndKind("v1", "ConfigMap")}:                                true,
		{GroupVersionKind: schema.FromAPIVersionAndKind("v1", "Pod"), HasStatus: true}:                     true,
		{GroupVersionKind: schema.FromAPIVersionAndKind("autoscaling.k8s.io/v1", "VerticalPodAutoscaler")}: true,
	} {
		if j.NeedsWhole(kind) != want {
			t.Errorf("%s: want NeedsWhole to be %v", kind.Kind, want)
		}
	}
}
