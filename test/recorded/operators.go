// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

package recorded

import (
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/kube-categories/kube-categories/test/harness"
)

// Run is a command of the plugin, with its right answer.
type Run struct {
	Args []string
	Exit int
	// Says and Never are patterns that the output must match, and must not.
	Says, Never []string
}

const operators = "test/recorded/testdata/operators"

// Operators names the recordings of real operators.
func Operators(t *testing.T) []string {
	t.Helper()
	files, err := filepath.Glob(filepath.Join(harness.Path(operators), "*.json"))
	if len(files) == 0 {
		t.Fatalf("%s holds no recording (%v)", operators, err)
	}
	for i, file := range files {
		files[i] = strings.TrimSuffix(filepath.Base(file), ".json")
	}
	return files
}

// Operator returns one of those recordings.
func Operator(t *testing.T, name string) *Recording {
	t.Helper()
	return read(t, filepath.Join(harness.Path(operators), name+".json"))
}

// AddNamespaces adds those that the objects are in, and that the recording lacks.
func (r *Recording) AddNamespaces() {
	lacking := sets.New[string]()
	for _, object := range r.Objects {
		lacking.Insert(object.GetNamespace())
	}
	for _, object := range r.Objects {
		if object.GetKind() == "Namespace" {
			lacking.Delete(object.GetName())
		}
	}
	for name := range lacking.Delete("", metav1.NamespaceDefault) {
		r.Objects = append(r.Objects, &unstructured.Unstructured{Object: map[string]any{
			"apiVersion": "v1", "kind": "Namespace", "metadata": map[string]any{"name": name, "uid": name}, "status": map[string]any{"phase": "Active"},
		}})
	}
}

// Check fails the test unless the answer is right.
func (r Run) Check(t *testing.T, output string, exit int) {
	t.Helper()
	unwrapped := strings.Join(strings.Fields(output), " ")
	expect := func(patterns []string, want bool) {
		for _, pattern := range patterns {
			if regexp.MustCompile("(?i)"+pattern).MatchString(unwrapped) != want {
				t.Errorf("%s: matching %q is not %t in:\n%s", r.Args, pattern, want, output)
			}
		}
	}
	expect(r.Says, true)
	expect(r.Never, false)
	if exit != r.Exit {
		t.Errorf("%s: got exit code %d, want %d:\n%s", r.Args, exit, r.Exit, output)
	}
}
