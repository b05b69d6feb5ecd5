// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

package bench

import (
	"context"
	"fmt"
	"slices"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/metadata"

	"github.com/kube-categories/kube-categories/test/corpus"
	"github.com/kube-categories/kube-categories/test/harness"
)

// costToAPIServer measures what each replica that follows health adds to kube-apiserver. As in
// any real cluster, kube-controller-manager runs, and its garbage collector watches every type.
func (c *cluster) costToAPIServer(b *testing.B) {
	_, watches := c.requestCounts(b)
	manager, err := c.StartControllerManager("*")
	must(b, err)
	b.Cleanup(manager.Kill)
	account, err := c.Install(b.Context())
	must(b, err)

	addReplica := func() {
		server, err := c.StartServer(account, harness.FreePort(), "--health-categories=managed")
		must(b, err)
		b.Cleanup(server.Kill)
	}
	for _, step := range []struct {
		name string
		add  func()
	}{{"0-replicas", func() {}}, {"1-replicas", addReplica}, {"2-replicas", addReplica}, {"and-bare", func() { c.bareWatch(b) }}} {
		step.add()
		// The newcomer is done when it has a watch for each type, and opens no more. A few other watches come and go.
		least := watches + 0.99*float64(len(c.managed))
		c.eventually(b, func(context.Context) error {
			time.Sleep(10 * time.Second)
			before := watches
			if _, watches = c.requestCounts(b); watches < least || watches > before {
				return fmt.Errorf("%.0f watches are open, after %.0f", watches, before)
			}
			return nil
		})
		b.Run(step.name, func(b *testing.B) {
			c.reportAPIServer(b)
			b.ReportMetric(watches, "watches")
		})
	}
}

// bareWatch is the floor for a replica. Until b ends it holds a watch of each member, which asks for metadata and gets no event.
func (c *cluster) bareWatch(b *testing.B) {
	b.Helper()
	client := metadata.NewForConfigOrDie(c.user.Config)
	var group errgroup.Group
	group.SetLimit(16)
	for _, crd := range c.managed {
		version := crd.Versions[slices.IndexFunc(crd.Versions, func(v corpus.Version) bool { return v.Storage })].Name
		resource := client.Resource(schema.GroupVersionResource{Group: crd.Group, Version: version, Resource: crd.Plural})
		group.Go(func() error {
			_, err := resource.Watch(b.Context(), metav1.ListOptions{LabelSelector: "none", ResourceVersion: "0"})
			return err
		})
	}
	must(b, group.Wait())
}

// reportAPIServer reports what kube-apiserver uses while nothing happens. Its resident memory swings
// with its garbage, so the figure to compare is what is live: its heap after a collection, and its stacks.
func (c *cluster) reportAPIServer(b *testing.B) {
	b.Helper()
	_, err := c.Admin.Get(b.Context(), "/debug/pprof/heap?gc=1")
	must(b, err)
	sum := c.apiServerMetrics(b)
	millicores := cpuMeter(b, c.APIServerPID())
	for b.Loop() {
		time.Sleep(time.Second)
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(millicores(), "apiserver-millicores")
	b.ReportMetric((sum("go_gc_heap_live_bytes ", "")+sum("go_memstats_stack_inuse_bytes ", ""))/(1<<20), "apiserver-live-MiB")
	resident, err := harness.MemoryMiB(c.APIServerPID(), "RssAnon")
	must(b, err)
	b.ReportMetric(resident, "apiserver-MiB")
}
