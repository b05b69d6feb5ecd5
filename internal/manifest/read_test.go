// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

package manifest

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

const (
	takosYAML = `apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
spec:
  group: example.com
  scope: Cluster
  names: {plural: takos, kind: Tako, categories: [all]}
  versions:
  - {name: v1, served: true}
  - {name: v2, served: false}
`
	takosSpec = `"spec": {"group": "example.com", "scope": "Cluster", "names": {"plural": "takos", "kind": "Tako", "categories": ["all"]},` +
		` "versions": [{"name": "v1", "served": true, "description": "\ud83d\udc19 \/", "n": 1e3, "x": null}]}`
	takosJSON = `{"apiVersion": "apiextensions.k8s.io/v1", "kind": "CustomResourceDefinition", ` + takosSpec + "}"
	service   = "apiVersion: v1\nkind: Service\nspec: {group: [1], names: 2}\n"
)

func indent(s string) string { return strings.ReplaceAll(s, "\n", "\n  ") }

func TestReadForms(t *testing.T) {
	utf16 := func(order unicode.Endianness) string {
		s, err := unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(strings.ReplaceAll(takosYAML, "\n", "\r\n"))
		if err != nil {
			t.Fatal(err)
		}
		return s
	}
	for name, test := range map[string]struct {
		input string
		lines []int
	}{
		"plain":            {takosYAML, []int{1}},
		"helm template":    {"---\n# Source: a\n---\n" + service + "---\n\n--- # next\n" + takosYAML + "...\n---\n", []int{10}},
		"CRLF":             {strings.ReplaceAll("---\n"+takosYAML, "\n", "\r\n"), []int{2}},
		"BOMs":             {"\uFEFF" + takosYAML + "---\n\uFEFF" + takosYAML, []int{1, 11}},
		"UTF-16LE":         {utf16(unicode.LittleEndian), []int{1}},
		"UTF-16BE":         {utf16(unicode.BigEndian), []int{1}},
		"Latin-1 comment":  {"# caf\xe9\n" + takosYAML, []int{2}},
		"List":             {"kind: List\nitems:\n- " + indent(takosYAML) + "\n- " + indent(service), []int{3}},
		"alias loop":       {"&a\nkind: List\nitems:\n- *a\n- " + indent(takosYAML), []int{5}},
		"JSON":             {takosJSON, []int{1}},
		"JSON stream":      {takosJSON + "\n\n\t" + takosJSON + "\n", []int{1, 3}},
		"JSON array":       {"[\n" + takosJSON + "]", []int{2}},
		"typed JSON list":  {`{"kind": "CustomResourceDefinitionList", "items": [{` + takosSpec + "}]}", []int{1}},
		"flow YAML":        {"{kind: Service}\n---\n" + takosYAML, []int{3}},
		"YAML 1.1 boolean": {strings.Replace(takosYAML, "true", "yes", 1), []int{1}},
		"values file":      {"kind: {a: b}\nitems: 3\n", nil},
		"empty":            {"", nil},
	} {
		t.Run(name, func(t *testing.T) {
			crds, err := Read([]string{"-"}, strings.NewReader(test.input))
			if err != nil || len(crds) != len(test.lines) {
				t.Fatalf("got %+v, %v; want %d CRDs", crds, err, len(test.lines))
			}
			for i, crd := range crds {
				got := fmt.Sprintln(crd.Source, crd.Resource.Plural, crd.Group, crd.ServedVersions, crd.Resource.Categories, crd.Resource.Namespaced)
				if want := fmt.Sprintf("stdin:%d takos example.com [v1] [all] false\n", test.lines[i]); got != want {
					t.Errorf("got %q, want %q", got, want)
				}
			}
		})
	}
}

func TestReadErrors(t *testing.T) {
	for _, test := range []struct{ input, want string }{
		{service + "---\na: b\n\tc: d\n", "stdin: line 5: found a tab"},
		{service + takosYAML, `stdin: line 4: mapping key "apiVersion" already defined at line 1`},
		{"Error: no such chart\n---\njust text\n", `stdin: line 3: expected a Kubernetes object, found "just text"`},
		{"{\n\"a\": 1,\n\"b\": ]}", "stdin: line 3: invalid character ']'"},
		{"{\n\"a\": [1,", "stdin: line 2: unexpected EOF"},
		{strings.Replace(takosYAML, "[all]", "all", 1), "stdin: line 6: cannot unmarshal"},
		{strings.Replace(takosYAML, "[all]", "[All]", 1), `stdin: line 1: invalid CRD: category "All"`},
		{strings.Replace(takosYAML, "plural", "Plural", 1), "spec.names.plural is missing"},
		{strings.Replace(takosYAML, "Cluster", "cluster", 1), `spec.scope must be Namespaced or Cluster, found "cluster"`},
		{strings.Replace(takosYAML, "io/v1", "io/v1beta1", 1), "a CRD needs apiVersion apiextensions.k8s.io/v1"},
		{"a\x00:\x00", `stdin: line 1: control character '\x00'`},
		{service + "\x1b[0m", `stdin: line 4: control character '\x1b'`},
		{"```yaml\n" + takosYAML, "stdin: document 1: found character that cannot start any token"},
		{service + "---\na: *b", "stdin: document 2: unknown anchor 'b'"},
		{strings.Repeat("[", 1e6), "limit of 1000 levels"},
		{"a: " + strings.Repeat("[", 1e6), "limit of 1000 levels"},
		{"a: " + strings.Repeat("[", 1001) + strings.Repeat("]", 1001), "line 1: nested deeper"},
	} {
		if _, err := Read([]string{"-"}, strings.NewReader(test.input)); err == nil || !strings.Contains(err.Error(), test.want) {
			t.Errorf("%.60q: got %v, want %q", test.input, err, test.want)
		}
	}
}

func TestReadDirectory(t *testing.T) {
	dir := t.TempDir()
	for name, content := range map[string]string{
		"a.YAML": takosYAML, "sub/b.json": takosJSON, "README.md": "{", ".git/c.yaml": "{", "._a.yaml": "\x00", "empty/.keep": "", "huge.txt": "",
	} {
		path := filepath.Join(dir, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(content), 0o600)); err != nil {
			t.Fatal(err)
		}
	}
	crds, err := Read([]string{dir}, nil)
	if err != nil || len(crds) != 2 || crds[1].Source != filepath.Join(dir, "sub", "b.json:1") {
		t.Errorf("got %+v, %v", crds, err)
	}

	if err := os.Truncate(filepath.Join(dir, "huge.txt"), maxBytes+1); err != nil {
		t.Fatal(err)
	}
	for name, want := range map[string]string{"huge.txt": "huge.txt: larger than the limit of 256 MiB", "empty": "no .yaml", "missing": "missing: no such file"} {
		if _, err := Read([]string{filepath.Join(dir, name)}, nil); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", name, err, want)
		}
	}
}
