// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

package catalog

import (
	"fmt"
	"testing"

	"github.com/kube-categories/kube-categories/pkg/discovery"
)

// provider has n resources in three categories, and a marker in a fourth.
func provider(n int, marker string) *discovery.Document {
	doc := document(groupVersion("", "v1", kind("Marker", marker)))
	for i := range n {
		if i%6 == 0 {
			doc.GroupVersions = append(doc.GroupVersions, groupVersion(fmt.Sprintf("service%d.cloud.example.com", i), "v1beta1"))
		}
		r := kind(fmt.Sprint("ManagedResource", i), "crossplane", "managed", "aws")
		r.Verbs = []string{"delete", "deletecollection", "get", "list", "patch", "create", "update", "watch"}
		gv := &doc.GroupVersions[len(doc.GroupVersions)-1]
		gv.Resources = append(gv.Resources, r)
	}
	return doc
}

func TestHistoryIsBounded(t *testing.T) {
	for _, test := range []struct {
		name                   string
		resources, steps, want int
	}{
		{"small changes", 10, 100, maxHistory},
		{"large changes", 1400, 10, 5},
		{"huge changes", 4000, 6, minHistory},
	} {
		var history []*Snapshot
		for step := range test.steps {
			doc := provider(test.resources+step%2, fmt.Sprint("c", step))
			history, _ = extend(history, doc, now)
			if again, changed := extend(history, doc, now); changed || len(again) != len(history) {
				t.Fatalf("%s: the same content took a place", test.name)
			}
		}
		if len(history) != test.want {
			t.Errorf("%s: got %d snapshots, want %d", test.name, len(history), test.want)
		}
		for age, s := range history {
			if (s.Document != nil) != (age == 0) {
				t.Errorf("%s: only the newest snapshot should have its document, unlike snapshot %d", test.name, age)
			}
			if want := fmt.Sprint("c", test.steps-1-age); s.Category(want) == nil {
				t.Errorf("%s: snapshot %d lacks %s", test.name, age, want)
			}
			if found := s.Resolve("markers"); len(found) != 1 || found[0] != s.Resources.Get("markers") {
				t.Errorf("%s: snapshot %d resolves markers to %v", test.name, age, found)
			}
		}
	}
}

// BenchmarkRebuild shows how the cost of one changed CRD grows with the cluster.
func BenchmarkRebuild(b *testing.B) {
	for _, n := range []int{2200, 22000} {
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			docs := []*discovery.Document{provider(n, "a"), provider(n+1, "a")}
			s := Build(docs[1], nil, now)
			b.ReportAllocs()
			for i := 0; b.Loop(); i++ {
				s = Build(docs[i%2], s, now)
			}
		})
	}
}
