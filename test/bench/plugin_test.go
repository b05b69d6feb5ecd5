// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

package bench

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/rest"

	"github.com/kube-categories/kube-categories/test/harness"
)

const (
	fewObjects  = 420
	acceptTable = "application/json;as=Table;g=meta.k8s.io;v=v1"
)

func BenchmarkGet(b *testing.B) {
	c := withCRDs(b, fewObjects)
	distant, err := c.Distant(30 * time.Millisecond)
	must(b, err)
	for _, route := range []struct{ name, server string }{{"loopback", c.user.Config.Host}, {"30ms", distant}} {
		b.Run(route.name, func(b *testing.B) {
			bare := &operation{name: "bare", run: func(ctx context.Context) error { return c.bareGet(ctx, route.server) }}
			compare(b, append(c.withBaseline("get", "get managed -A --server "+route.server, "/object-", fewObjects), bare)...)
		})
	}
}

// bareGet is the floor for get. It reads discovery and then each member's table, which it does not decode.
func (c *cluster) bareGet(ctx context.Context, server string) error {
	config := rest.CopyConfig(c.user.Config)
	config.Host = server
	_, lists, err := discovery.NewDiscoveryClientForConfigOrDie(config).ServerGroupsAndResources()
	if err != nil {
		return err
	}
	paths := map[string]string{}
	for _, list := range lists {
		group, _, _ := strings.Cut(list.GroupVersion, "/")
		for _, r := range list.APIResources {
			if slices.Contains(r.Categories, "managed") {
				paths[r.Name+"."+group] = "/apis/" + list.GroupVersion + "/" + r.Name
			}
		}
	}
	var group errgroup.Group
	group.SetLimit(64)
	for _, path := range paths {
		group.Go(func() error {
			_, err := c.request(ctx, server+path+"?limit=500", http.Header{"Accept": {acceptTable}}, http.StatusOK)
			return err
		})
	}
	return group.Wait()
}

func (c *cluster) request(ctx context.Context, url string, header http.Header, want int) (harness.Response, error) {
	resp, err := harness.Do(ctx, c.user.HTTP, http.MethodGet, url, header)
	if err == nil && resp.Code != want {
		err = fmt.Errorf("GET %s: got %d, want %d", url, resp.Code, want)
	}
	return resp, err
}

// allReady runs a command that must find so many objects Ready.
func (c *cluster) allReady(name, args string, objects int) *operation {
	return c.plugin(name, args, fmt.Sprint(": ", objects, " Ready"), 1)
}

func BenchmarkStatus(b *testing.B) {
	c := withCRDs(b, fewObjects)
	compare(b,
		c.allReady("status", "status managed -A", fewObjects),
		c.plugin("get", "get managed -A", "/object-", fewObjects),
		c.allReady("wait", "wait managed -A", fewObjects))
}

func BenchmarkList(b *testing.B) {
	c := withCRDs(b, fewObjects)
	kubectl := c.command("kubectl", c.Program("kubectl"), "api-resources", "SHORTNAMES", 1)
	compare(b, append(c.withBaseline("list", "list", "\nmanaged ", 1), kubectl)...)
}

// BenchmarkKubectl takes minutes for one round.
func BenchmarkKubectl(b *testing.B) {
	c := withCRDs(b, fewObjects)
	const args = "get managed -A"
	compare(b, c.command("kubectl", c.Program("kubectl"), args, "/object-", fewObjects), c.plugin("get", args, "/object-", fewObjects))
}
