// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

package bench

import (
	"fmt"
	"testing"

	"github.com/kube-categories/kube-categories/test/corpus"
)

// These benchmarks run before the shared cluster starts, since it takes CPU even while idle.

func BenchmarkFailingPods(b *testing.B) {
	for _, pods := range []int{5000, 50_000} {
		b.Run(fmt.Sprint(pods), func(b *testing.B) {
			c := withoutCRDs(b)
			must(b, c.Store(b.Context(), failingPods(pods)))
			c.eventually(b, c.plugin("get", "get pods -A -o name", "pod/", pods).run)
			c.settle(b)
			b.Run("table", func(b *testing.B) {
				compare(b, c.withBaseline("status", "status -A", " objects: ", 1)...)
				requests, _ := c.requests(b, "status -A")
				b.ReportMetric(requests, "requests")
			})
			b.Run("documents", func(b *testing.B) {
				compare(b, c.plugin("yaml", "status -A -o yaml", "\nsummary:", 1), c.plugin("json", "status -A -o json", `"summary":`, 1))
			})
		})
	}
}

func BenchmarkIdleServices(b *testing.B) {
	for _, services := range []int{5000, 50_000} {
		b.Run(fmt.Sprint(services), func(b *testing.B) {
			c := withoutCRDs(b)
			must(b, c.Store(b.Context(), idleServices(services)))
			c.eventually(b, c.plugin("get", "get services -n idle -o name", "service/", services).run)
			c.settle(b)
			compare(b, c.plugin("status", "status all -n idle", fmt.Sprint(2*services, " Ready"), 1), c.plugin("get", "get all -n idle --not-ready -o name", "/", 0))
		})
	}
}

func BenchmarkManyObjects(b *testing.B) {
	c := withoutCRDs(b)
	var crds []corpus.CRD
	for i := range 20 {
		crds = append(crds, corpus.New(fmt.Sprint("Fish", i), "example.com", "shoal"))
	}
	must(b, corpus.Store(b.Context(), c.Cluster, crds...))
	stored := 0
	for _, n := range []int{20_000, 200_000} {
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			must(b, c.Store(b.Context(), customObjects(crds, "default", stored, n)))
			stored = n
			c.eventually(b, c.plugin("get", "get shoal -o name", "/object-", n).run)
			c.settle(b)
			for _, form := range []struct {
				name, args, word string
				times            int
			}{
				{"get", "get shoal", "/object-", n},
				{"json", "get shoal -o json", `"object-`, n},
				{"yaml", "get shoal -o yaml", " object-", n},
				{"watch", "get shoal -w -o json", `"object-`, n},
				{"status", "status shoal", fmt.Sprint(n, " Ready"), 1},
			} {
				b.Run(form.name, func(b *testing.B) { compare(b, c.withBaseline(form.name, form.args, form.word, form.times)...) })
			}
		})
	}
}
