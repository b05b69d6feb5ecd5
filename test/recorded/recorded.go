// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

// Package recorded reads recordings of real clusters: those in testdata, and the dumps in $CLUSTER_DUMPS.
package recorded

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/kube-categories/kube-categories/test/harness"
)

// Recording is the objects of a namespace or of a cluster at one moment.
type Recording struct {
	Name, Namespace string
	// Recorded is the moment, after every time in the recording has been moved.
	Recorded time.Time
	Objects  []*unstructured.Unstructured
	// Types are the CRDs that the objects need.
	Types []Type
	// Cause and Log are patterns that an answer must match, and Stale those that it must not. Without a Cause all is well.
	Cause, Log, Stale []string
	// Logs are keyed by POD/CONTAINER or POD/CONTAINER/previous.
	Logs map[string]string
	// Runs are commands with their right answers.
	Runs []Run
}

// Type describes a CRD.
type Type struct {
	Group, Plural, Kind string
	Scope               apiextensionsv1.ResourceScope
	Categories          []string
	Versions            []apiextensionsv1.CustomResourceDefinitionVersion
}

// Incidents returns the recorded faults and their healthy look-alikes.
func Incidents(t *testing.T) []*Recording {
	t.Helper()
	files, err := filepath.Glob(filepath.Join(harness.Path("test/recorded/testdata/incidents"), "*.json"))
	if len(files) == 0 {
		t.Fatalf("found no recording (%v)", err)
	}
	var all []*Recording
	for _, file := range files {
		all = append(all, read(t, file))
	}
	return all
}

// Dump returns the dump of a cluster.
func Dump(t *testing.T, name string) *Recording {
	t.Helper()
	return read(t, filepath.Join(directory(t, "CLUSTER_DUMPS"), name+".json.gz"))
}

func directory(t *testing.T, variable string) string {
	t.Helper()
	dir := os.Getenv(variable)
	if dir == "" && os.Getenv("CI") == "" {
		t.Skipf("$%s is not set", variable)
	} else if dir == "" {
		t.Fatalf("$%s is not set", variable)
	}
	return dir
}

var timestamp = regexp.MustCompile(`"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d+)?Z"`)

// read moves every time in the file, so that it was recorded just now.
func read(t *testing.T, file string) *Recording {
	t.Helper()
	check := func(err error) {
		if err != nil {
			t.Fatalf("%s: %v", file, err)
		}
	}
	data, err := os.ReadFile(file)
	check(err)
	if strings.HasSuffix(file, ".gz") {
		unzipped, err := gzip.NewReader(bytes.NewReader(data))
		check(err)
		data, err = io.ReadAll(unzipped)
		check(err)
	}
	var head struct{ Recorded time.Time }
	check(json.Unmarshal(data, &head))
	shift := time.Since(head.Recorded).Truncate(time.Second)
	const seconds = `"2006-01-02T15:04:05`
	data = timestamp.ReplaceAllFunc(data, func(quoted []byte) []byte {
		then, err := time.Parse(seconds, string(quoted[:len(seconds)]))
		check(err)
		return append(then.Add(shift).AppendFormat(nil, seconds), quoted[len(seconds):]...)
	})
	var r Recording
	check(json.Unmarshal(data, &r))
	return &r
}

// ResourceOf returns the resource of a kind of object.
func (r *Recording) ResourceOf(kind schema.GroupVersionKind) schema.GroupVersionResource {
	for _, t := range r.Types {
		if t.Group == kind.Group && t.Kind == kind.Kind {
			return kind.GroupVersion().WithResource(t.Plural)
		}
	}
	resource, _ := meta.UnsafeGuessKindToResource(kind)
	return resource
}

// Check fails the test unless the answer names the cause, and none that was repaired.
func (r *Recording) Check(t *testing.T, answer string, withLogs bool) {
	t.Helper()
	unwrapped := strings.Join(strings.Fields(answer), " ")
	expect := func(patterns []string, want bool) {
		for _, pattern := range patterns {
			if got := regexp.MustCompile("(?i)" + pattern).MatchString(unwrapped); got != want {
				t.Errorf("matching %q gave %t in:\n%s", pattern, got, answer)
			}
		}
	}
	expect(r.Cause, true)
	expect(r.Stale, false)
	expect(r.Log, withLogs)
	if lines := strings.Count(answer, "\n"); lines > 24 {
		t.Errorf("the answer has %d lines:\n%s", lines, answer)
	}
}
