// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

package lint

import (
	"fmt"
	"strings"
	"testing"

	"github.com/kube-categories/kube-categories/internal/files/crd"
	"github.com/kube-categories/kube-categories/internal/files/manifest"
)

// BenchmarkClashes reads and checks CRDs that all have the name of a category which they all join.
func BenchmarkClashes(b *testing.B) {
	for _, count := range []int{500, 5000} {
		var bundle strings.Builder
		for i := range count {
			fmt.Fprintf(&bundle, "---\n{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, spec: {group: g%d.io, scope: Cluster,"+
				" names: {kind: Tako, plural: takos, categories: [takos, all]}, versions: [{name: v1, served: true}]}}\n", i)
		}
		b.Run(fmt.Sprint(count), func(b *testing.B) {
			for b.Loop() {
				input, err := crd.Read(b.Context(), manifest.Options{Filenames: []string{"-"}, Stdin: strings.NewReader(bundle.String())})
				if err != nil {
					b.Fatal(err)
				}
				if _, findings := Definitions(Builtin, input.Definitions); len(findings) != 3*count {
					b.Fatalf("got %d findings", len(findings))
				}
			}
		})
	}
}
