// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

package catalog

import (
	"fmt"
	"runtime"
	"testing"
)

// BenchmarkDefinitions shows what definitions add to a rebuild, which every category
// waits for, and to the heap. Each takes three groups, and every tenth also "managed".
func BenchmarkDefinitions(b *testing.B) {
	for _, count := range []int{0, 100} {
		b.Run(fmt.Sprint("definitions=", count), func(b *testing.B) {
			doc := provider(2262, "marker")
			for i := range count {
				var s spec
				for _, gv := range doc.GroupVersions[1+3*i:][:3] {
					s.Include = append(s.Include, "*."+gv.Group)
				}
				if i%10 == 0 {
					s.Categories = []string{"managed"}
				}
				doc = defining(doc, fmt.Sprint("data.team", i), s)
			}
			s := Build(doc, nil, now)
			for b.Loop() {
				s = Build(doc, s, now)
			}
			var memory runtime.MemStats
			runtime.GC()
			runtime.ReadMemStats(&memory)
			b.ReportMetric(float64(memory.HeapAlloc)/(1<<20), "live-MiB")
			runtime.KeepAlive(s)
		})
	}
}
