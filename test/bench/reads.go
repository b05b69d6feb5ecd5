// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"time"

	"golang.org/x/sync/errgroup"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/restmapper"

	"github.com/kube-categories/kube-categories/test/harness"
)

const (
	acceptDiscovery = "application/json;g=apidiscovery.k8s.io;v=v2;as=APIGroupDiscoveryList"
	acceptTable     = "application/json;as=Table;g=meta.k8s.io;v=v1"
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

func (b *bench) table(ctx context.Context) *timer {
	return timed(func() error {
		resp, err := b.request(ctx, categoriesPath, acceptTable, "")
		var table metav1.Table
		if err = errors.Join(err, json.Unmarshal(resp.Body, &table)); err == nil && len(table.Rows) == 0 {
			err = fmt.Errorf("got no table: %s", resp.Body)
		}
		return err
	})
}

// floor returns the three requests that a server which does nothing would have to make.
func (b *bench) floor(ctx context.Context) (trivial, api, apis *timer, err error) {
	trivial = timed(func() error {
		_, err := b.user.Get(ctx, harness.APIPath)
		return err
	})
	api, apiErr := b.notModified(ctx, "/api")
	apis, apisErr := b.notModified(ctx, "/apis")
	return trivial, api, apis, errors.Join(apiErr, apisErr)
}

func (b *bench) reads(ctx context.Context) error {
	expander := b.expander()
	all, table, managed := get(ctx, b.user, "all"), b.table(ctx), get(ctx, b.user, "managed")
	trivial, api, apis, err := b.floor(ctx)
	if err != nil {
		return err
	}

	for range 200 {
		if err := sample(expander, managed); err != nil {
			return err
		}
		for range 10 {
			if err := sample(all, table, trivial, api, apis); err != nil {
				return err
			}
		}
	}
	floor := trivial.median() + api.median() + apis.median()
	b.within("fresh get of `all`", ms(all.median()), "the floor: "+ms(floor), float64(all.median())/float64(floor), 1.5)
	b.faster("the same", all.median(), expanderName, expander.median(), 0)
	b.faster("fresh table of all categories", table.median(), expanderName, expander.median(), 0)
	b.faster("fresh get of `managed`", managed.median(), expanderName, expander.median(), 0)

	if err := pause(ctx, 10*time.Second); err != nil {
		return err
	}
	return b.memory("memory at rest, after those reads", 64)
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
