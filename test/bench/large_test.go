// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

package bench

import (
	"crypto/rand"
	"encoding/base64"
	"fmt"
	"testing"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/kube-categories/kube-categories/test/corpus"
	"github.com/kube-categories/kube-categories/test/harness"
)

// BenchmarkLargeObjects has 600 objects of 1 MiB. Like those in many_test.go, it runs before the shared cluster starts.
func BenchmarkLargeObjects(b *testing.B) {
	const total = 600
	for _, types := range []int{4, 40} {
		b.Run(fmt.Sprint(types, "-types"), func(b *testing.B) {
			c := withoutCRDs(b)
			c.managedObjects = total
			for i := range types {
				c.managed = append(c.managed, corpus.New(fmt.Sprint("Whale", i), "example.com", "managed"))
			}
			must(b, corpus.Store(b.Context(), c.Cluster, c.managed...))
			must(b, c.Store(b.Context(), func(yield func(harness.Stored) bool) {
				for i := range total {
					if !yield(largeObject(c.managed[i%types], i)) {
						return
					}
				}
			}))
			c.eventually(b, c.plugin("get", "get managed -A -o name", "/object-", total).run)
			c.settle(b)

			b.Run("plugin", func(b *testing.B) {
				compare(b, append(c.withBaseline("status", "status managed -A", fmt.Sprint(total, " Ready"), 1), c.allReady("wait", "wait managed -A", total))...)
			})
			b.Run("server", func(b *testing.B) {
				server := c.serve(b, "--health-categories=managed")
				c.eventually(b, c.healthIsWhole)
				c.reportIdle(b, server)
				peak, err := harness.MemoryMiB(server.PID(), "VmHWM")
				must(b, err)
				b.ReportMetric(peak, "server-peak-MiB")
			})
		})
	}
}

func largeObject(crd corpus.CRD, i int) harness.Stored {
	data := make([]byte, 3<<18)
	_, _ = rand.Read(data)
	body := `"spec":{"data":"` + base64.StdEncoding.EncodeToString(data) + `"},"status":{"conditions":[{"type":"Ready","status":"True"}]}`
	return object(schema.GroupVersionResource{Group: crd.Group, Version: "v1", Resource: crd.Plural}, crd.Kind, "default", fmt.Sprint("object-", i), "", body)
}
