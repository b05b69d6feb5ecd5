// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

package bench

import (
	"context"
	"fmt"
	"strconv"
	"strings"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kube-categories/kube-categories/test/harness"
)

// BenchmarkHealth comes last, since it leaves many objects in the shared cluster.
func BenchmarkHealth(b *testing.B) {
	b.Run("20000", func(b *testing.B) {
		c := withCRDs(b, 20_000)
		b.Run("off", func(b *testing.B) { c.idleRequests(b, c.serve(b)) })
		b.Run("cost", c.costToAPIServer)
		b.Run("restart-bare", func(b *testing.B) {
			c.restart(b, func(ctx context.Context) error { return c.bareGet(ctx, c.user.Config.Host) })
		})
		server := c.serveHealth(b)
		b.Run("idle", func(b *testing.B) { c.idleRequests(b, server) })
		b.Run("get", func(b *testing.B) {
			compare(b, c.allReady("status", "status managed -A", c.managedObjects), &operation{name: "health", run: c.healthIsWhole})
		})
		b.Run("membership", func(b *testing.B) { compare(b, c.membership("all"), c.floor(b)) })
		b.Run("restart", func(b *testing.B) {
			peak := memoryMeter(server.PID(), "RssAnon")
			c.restart(b, c.healthIsWhole)
			b.ReportMetric(peak(), "server-peak-MiB")
		})
	})
	b.Run("200000", func(b *testing.B) {
		c := withCRDs(b, 200_000)
		c.reportIdle(b, c.serveHealth(b))
	})
}

// restart reports how long after a restart of kube-apiserver whole passes, and how busy kube-apiserver is meanwhile.
func (c *cluster) restart(b *testing.B, whole func(context.Context) error) {
	b.Helper()
	for b.Loop() {
		c.KillAPIServer()
		must(b, c.StartAPIServer(b.Context()))
		ready, millicores := time.Now(), cpuMeter(b, c.APIServerPID())
		c.eventually(b, whole)
		b.ReportMetric(time.Since(ready).Seconds(), "whole-after-s")
		b.ReportMetric(millicores(), "apiserver-millicores")
	}
	lists, _ := c.requestCounts(b)
	b.ReportMetric(lists, "lists")
	b.ReportMetric(0, "ns/op")
}

func (c *cluster) serveHealth(b *testing.B) *harness.Server {
	b.Helper()
	server := c.serve(b, "--health-categories=managed")
	c.eventually(b, c.healthIsWhole)
	return server
}

func (c *cluster) healthIsWhole(ctx context.Context) error {
	health, err := c.user.Client.CategoriesV1alpha1().CategoryHealths().Get(ctx, "managed", metav1.GetOptions{})
	if err != nil {
		return err
	}
	if status := health.Status; !status.Complete || int(status.Counts.Ready) != c.managedObjects {
		return fmt.Errorf("%d of %d objects are Ready, and complete is %t", status.Counts.Ready, c.managedObjects, status.Complete)
	}
	return nil
}

// idleRequests is reportIdle, with the lists that kube-apiserver serves meanwhile and its open watches.
func (c *cluster) idleRequests(b *testing.B, server *harness.Server) {
	b.Helper()
	before, _ := c.requestCounts(b)
	c.reportIdle(b, server)
	after, watches := c.requestCounts(b)
	b.ReportMetric(after-before, "lists")
	b.ReportMetric(watches, "watches")
}

func (c *cluster) requestCounts(b *testing.B) (lists, watches float64) {
	b.Helper()
	sum := c.apiServerMetrics(b)
	return sum("apiserver_request_total{", `verb="LIST"`), sum("apiserver_longrunning_requests{", `verb="WATCH"`)
}

// apiServerMetrics scrapes kube-apiserver, and returns a function that adds up a metric's series that have a label.
func (c *cluster) apiServerMetrics(b *testing.B) func(metric, label string) float64 {
	b.Helper()
	page, err := c.Admin.Get(b.Context(), "/metrics")
	must(b, err)
	return func(metric, label string) (total float64) {
		for line := range strings.Lines(string(page)) {
			if strings.HasPrefix(line, metric) && strings.Contains(line, label) {
				value, err := strconv.ParseFloat(strings.TrimSpace(line[strings.LastIndex(line, " "):]), 64)
				must(b, err)
				total += value
			}
		}
		return total
	}
}
