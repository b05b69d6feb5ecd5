// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"os/exec"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/restmapper"

	"github.com/kube-categories/kube-categories/pkg/apis/categories/v1alpha1"
	"github.com/kube-categories/kube-categories/pkg/generated/clientset/versioned/scheme"
	"github.com/kube-categories/kube-categories/test/corpus"
	"github.com/kube-categories/kube-categories/test/harness"
)

const (
	acceptDiscovery = "application/json;g=apidiscovery.k8s.io;v=v2;as=APIGroupDiscoveryList"
	readingsMetric  = "kube_categories_discovery_readings_total"
	expanderName    = "client-go"
)

func (b *bench) expander() *timer {
	expander := restmapper.NewDiscoveryCategoryExpander(b.user.Kube.Discovery())
	return timed(func() error {
		if _, ok := expander.Expand("all"); !ok {
			return errors.New("client-go found no category all")
		}
		return nil
	})
}

func get(ctx context.Context, user *harness.User, name string) *timer {
	client := user.Client.CategoriesV1alpha1().CategoryMemberships()
	return timed(func() error {
		_, err := client.Get(ctx, name, metav1.GetOptions{})
		return err
	})
}

func (b *bench) request(ctx context.Context, path, accept, etag string) (harness.Response, error) {
	return harness.Do(ctx, b.user.HTTP, http.MethodGet, b.user.Config.Host+path, http.Header{"Accept": {accept}, "If-None-Match": {etag}})
}

func (b *bench) notModified(ctx context.Context, path string) (*timer, error) {
	first, err := b.request(ctx, path, acceptDiscovery, "")
	return timed(func() error {
		resp, err := b.request(ctx, path, acceptDiscovery, first.Header.Get("ETag"))
		if err == nil && resp.Code != http.StatusNotModified {
			err = fmt.Errorf("GET %s: got %d, want 304", path, resp.Code)
		}
		return err
	}), err
}

func (b *bench) reads(ctx context.Context) error {
	expander, all, managed := b.expander(), get(ctx, b.user, "all"), get(ctx, b.user, "managed")
	table := timed(func() error {
		resp, err := b.request(ctx, categoriesPath, "application/json;as=Table;g=meta.k8s.io;v=v1", "")
		var table metav1.Table
		if err = errors.Join(err, json.Unmarshal(resp.Body, &table)); err == nil && len(table.Rows) == 0 {
			err = fmt.Errorf("got no table: %s", resp.Body)
		}
		return err
	})
	trivial := timed(func() error {
		_, err := b.user.Get(ctx, harness.APIPath)
		return err
	})
	api, apiErr := b.notModified(ctx, "/api")
	apis, apisErr := b.notModified(ctx, "/apis")
	if err := errors.Join(apiErr, apisErr); err != nil {
		return err
	}

	body, err := b.user.Get(ctx, categoriesPath+"/managed")
	if err != nil {
		return err
	}
	decode := timed(func() error {
		return runtime.DecodeInto(scheme.Codecs.UniversalDeserializer(), body, &v1alpha1.CategoryMembership{})
	})

	for round := range 100 {
		if err := sample(round, expander, managed, decode); err != nil {
			return err
		}
		for turn := range 10 {
			if err := sample(round+turn, all, trivial, api, table, apis); err != nil {
				return err
			}
		}
	}
	floor := trivial.median() + api.median() + apis.median()
	b.faster("fresh get of `all`", all.median(), expanderName, expander.median(), 20)
	b.within("the same", ms(all.median()), "the floor: "+ms(floor), float64(all.median())/float64(floor), 1.5)
	b.faster("the floor itself", floor, expanderName, expander.median(), 0)
	b.faster("fresh table of all categories", table.median(), expanderName, expander.median(), 15)
	b.faster("fresh get of `managed`", managed.median(), expanderName, expander.median(), 2)
	b.faster("the client's decoding of `managed` alone", decode.median(), expanderName, expander.median(), 0)

	if err := pause(ctx, 10*time.Second); err != nil {
		return err
	}
	return b.memory("memory at rest, after those reads", 48)
}

func (b *bench) processes(ctx context.Context) error {
	// One home directory each, so that kubectl's cache is warm, as it is for its users.
	process := func(program string, args ...string) *timer {
		template := b.user.Command(ctx, b.cluster.Program(program), args...)
		return timed(func() error {
			cmd := exec.CommandContext(ctx, template.Path, args...)
			cmd.Env = template.Env
			const denied = 2 // The exit code of can-i for this user.
			if out, err := cmd.CombinedOutput(); err != nil && (args[0] != "can-i" || cmd.ProcessState.ExitCode() != denied) {
				return fmt.Errorf("%s: %w: %.500s", cmd, err, out)
			}
			return nil
		})
	}
	peer, plugin := process("kubectl", "api-resources"), process("kubectl-category", "list")
	served := process("kubectl", "get", "categorymemberships")
	// Each run of this one gets a new home directory.
	cold := timed(func() error {
		_, err := b.user.Kubectl(ctx, "get", "categorymemberships")
		return err
	})
	canI := process("kubectl-category", "can-i", "list", "managed")
	for round := range 21 {
		if err := sample(round, peer, plugin, served, cold); err != nil {
			return err
		}
	}
	b.faster("`kubectl-category list`", plugin.median(), "`kubectl api-resources`", peer.median(), 2)
	b.faster("`kubectl get categorymemberships`, warm cache", served.median(), "`kubectl api-resources`", peer.median(), 0)
	b.faster("`kubectl get categorymemberships`, no cache", cold.median(), "`kubectl api-resources`", peer.median(), 0)

	if err := sample(0, canI, canI, canI); err != nil {
		return err
	}
	b.add("`kubectl-category can-i list managed`", ms(canI.median()), "", "", "none", "")
	return nil
}

// toggle installs a CRD on even turns and deletes it on odd ones. It returns
// the last moment at which discovery did not have the change.
func (b *bench) toggle(ctx context.Context, turn int, categories ...string) (time.Time, error) {
	before, err := b.request(ctx, "/apis", acceptDiscovery, "")
	if err != nil {
		return time.Time{}, err
	}
	act := corpus.Put
	if turn%2 == 1 {
		act = corpus.Delete
	}
	unchanged := time.Now()
	if err := act(ctx, b.cluster.Admin, corpus.New("Toggle", "bench.example.com", categories...)); err != nil {
		return time.Time{}, err
	}
	for deadline := unchanged.Add(harness.Patience); time.Now().Before(deadline); time.Sleep(2 * time.Millisecond) {
		asked := time.Now()
		resp, err := b.request(ctx, "/apis", acceptDiscovery, before.Header.Get("ETag"))
		if err != nil || resp.Code == http.StatusOK {
			return unchanged, err
		}
		unchanged = asked
	}
	return time.Time{}, errors.New("discovery did not change")
}

// largest are the categories whose change costs the most.
var largest = []string{"all", "managed", "crossplane", "aws"}

func (b *bench) change(ctx context.Context) error {
	const changed = readingsMetric + `{result="changed"}`
	expander, first := b.expander(), get(ctx, b.user, "all")
	for round := range 40 {
		before, err := b.server.Metric(ctx, changed)
		if err != nil {
			return err
		}
		if _, err := b.toggle(ctx, round, largest...); err != nil {
			return err
		}
		if err := pause(ctx, 500*time.Millisecond); err != nil {
			return err
		}
		idle, err := b.server.Metric(ctx, changed)
		if err = errors.Join(err, sample(round/2, expander, first)); err != nil {
			return err
		}
		if idle != before {
			// The idle poll came first and did the work.
			first.samples = slices.Delete(first.samples, len(first.samples)-1, len(first.samples))
		}
	}
	b.faster("first read after a CRD changes", first.median(), expanderName, expander.median(), 1)
	return nil
}

func (b *bench) crowd(ctx context.Context) error {
	const clients, each = 64, 200
	before, err := b.server.Metric(ctx, readingsMetric)
	if err != nil {
		return err
	}
	var group errgroup.Group
	for range clients {
		// Its own certificate gives each client its own connection.
		read := get(ctx, b.cluster.NewUser("bench"), "all").operation
		group.Go(func() error {
			for range each {
				if err := read(); err != nil {
					return err
				}
			}
			return nil
		})
	}
	if err := group.Wait(); err != nil {
		return err
	}
	after, err := b.server.Metric(ctx, readingsMetric)
	perReading := clients * each / (after - before)
	b.add("64 clients at once", fmt.Sprintf("%.0f readings, no errors", after-before), fmt.Sprintf("%d requests", clients*each),
		fmt.Sprintf("%.1f requests a reading", perReading), "≥ 8", verdict(perReading >= 8))
	return err
}
