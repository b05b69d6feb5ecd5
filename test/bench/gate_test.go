// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

package bench

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/kube-categories/kube-categories/test/corpus"
	"github.com/kube-categories/kube-categories/test/harness"
)

// applyRelease stores a release with a ClusterRole. It returns the file, and the number of objects that count.
func (c *cluster) applyRelease(b *testing.B, namespaceOf func(int) string) (file string, objects int) {
	b.Helper()
	applied, owned := release(namespaceOf)
	applied = append(applied, builtin("rbac.authorization.k8s.io", "ClusterRole", "", "app", "", `"rules":[]`))
	var manifest []byte
	for _, object := range applied {
		manifest = fmt.Appendf(manifest, "%s\n", object.JSON)
	}
	must(b, c.Store(b.Context(), slices.Values(slices.Concat(applied, owned))))
	for i := range 100 {
		must(b, c.Store(b.Context(), slices.Values([]harness.Stored{namespace(namespaceOf(i))})))
	}
	return c.WriteFile(manifest), len(applied) + len(owned)
}

// requests runs the plugin, whatever its exit code, and counts its requests and the watches among them.
func (c *cluster) requests(b *testing.B, args string) (all, watches float64) {
	b.Helper()
	log, _ := c.user.Command(b.Context(), c.Program("kubectl-category"), strings.Fields(args+" -v")...).CombinedOutput()
	return float64(bytes.Count(log, []byte(c.user.Config.Host))), float64(bytes.Count(log, []byte("watch=true")))
}

func BenchmarkWaitForFiles(b *testing.B) {
	c := withCRDs(b, fewObjects)
	together, objects := c.applyRelease(b, func(int) string { return "app" })
	spread, _ := c.applyRelease(b, func(i int) string { return fmt.Sprint("app", i) })
	wait := func(name, file string) *operation { return c.allReady(name, "wait -f "+file, objects) }
	c.eventually(b, wait("spread", spread).run)
	c.settle(b)
	lateFile := func(name string) string {
		return c.WriteFile(fmt.Appendf(nil, "{apiVersion: v1, kind: ConfigMap, metadata: {name: %s, namespace: app}}", name))
	}

	b.Run("ready", func(b *testing.B) {
		compare(b, wait("wait", together), c.plugin("list", "list", "\nmanaged ", 1), wait("spread", spread))
		requests, _ := c.requests(b, "wait -f "+together)
		spreadRequests, _ := c.requests(b, "wait -f "+spread)
		_, watches := c.requests(b, "wait --timeout=3s -f "+together+","+lateFile("never"))
		b.ReportMetric(requests, "requests")
		b.ReportMetric(spreadRequests, "spread-requests")
		b.ReportMetric(watches, "watches")
	})

	b.Run("twenty", func(b *testing.B) {
		var lags []float64
		for round := 0; b.Loop(); round++ {
			name := fmt.Sprint("late", round)
			file := together + "," + lateFile(name)
			var group errgroup.Group
			for range 20 {
				group.Go(func() error { return c.allReady("wait", "wait -f "+file, objects+1).run(b.Context()) })
			}
			time.Sleep(10 * time.Second)
			must(b, c.Store(b.Context(), slices.Values([]harness.Stored{builtin("", "ConfigMap", "app", name, "", `"data":{}`)})))
			came := time.Now()
			must(b, group.Wait())
			lags = append(lags, time.Since(came).Seconds()*1000)
		}
		b.ReportMetric(0, "ns/op")
		b.ReportMetric(median(lags), "last-exit-ms")
	})
}

// BenchmarkWaitForClaim has a cluster of its own, since it adds types and managed resources.
func BenchmarkWaitForClaim(b *testing.B) {
	c := withoutCRDs(b)
	ecosystem, err := corpus.Ecosystem()
	must(b, err)
	provider, err := corpus.Provider()
	must(b, err)
	claim, composite := corpus.New("Stack", "acme.example", "claim"), corpus.New("XStack", "acme.example", "composite")
	composite.Scope = "Cluster"
	must(b, corpus.Store(b.Context(), c.Cluster, slices.Concat(ecosystem, provider, []corpus.CRD{claim, composite})...))

	managed := slices.DeleteFunc(provider, func(crd corpus.CRD) bool {
		return crd.Scope != "Cluster" || !slices.Contains(crd.Categories, "managed")
	})
	stored := slices.Collect(customObjects(managed[:5], "", 0, 10))
	var refs []string
	for _, o := range stored {
		kind := managed[slices.IndexFunc(managed, func(crd corpus.CRD) bool { return crd.Name() == o.Resource.String() })].Kind
		refs = append(refs, fmt.Sprintf(`{"apiVersion":"%s/v1","kind":%q,"name":%q}`, o.Resource.Group, kind, o.Name))
	}
	ready := func(crd corpus.CRD, namespace, spec string) harness.Stored {
		gvr := schema.GroupVersionResource{Group: crd.Group, Version: "v1", Resource: crd.Plural}
		return object(gvr, crd.Kind, namespace, "web", "", `"spec":{`+spec+`},"status":{"conditions":[{"type":"Ready","status":"True"}]}`)
	}
	stored = append(stored,
		ready(claim, "default", `"resourceRef":{"apiVersion":"acme.example/v1","kind":"XStack","name":"web"}`),
		ready(composite, "", `"resourceRefs":[`+strings.Join(refs, ",")+"]"))
	must(b, c.Store(b.Context(), slices.Values(stored)))

	const args = "wait stacks.acme.example/web"
	c.eventually(b, c.allReady("wait", args, 12).run)
	c.settle(b)
	compare(b, c.allReady("wait", args, 12), c.plugin("list", "list", "\nmanaged ", 1))
	requests, _ := c.requests(b, args)
	b.ReportMetric(requests, "requests")
}
