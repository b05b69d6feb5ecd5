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
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/restmapper"

	"github.com/kube-categories/kube-categories/pkg/apis/categories/v1alpha1"
	"github.com/kube-categories/kube-categories/pkg/generated/clientset/versioned/scheme"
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

func (b *bench) table(ctx context.Context, path string) *timer {
	return timed(func() error {
		resp, err := b.request(ctx, path, acceptTable, "")
		var table metav1.Table
		if err = errors.Join(err, json.Unmarshal(resp.Body, &table)); err == nil && len(table.Rows) == 0 {
			err = fmt.Errorf("got no table: %s", resp.Body)
		}
		return err
	})
}

// getFromStandIn does what the typed client does, at another path.
func (b *bench) getFromStandIn(ctx context.Context, name string) *timer {
	client := b.user.Client.CategoriesV1alpha1().RESTClient()
	return timed(func() error {
		return client.Get().AbsPath(standInPath, name).Do(ctx).Into(&v1alpha1.CategoryMembership{})
	})
}

func (b *bench) reads(ctx context.Context) error {
	expander := b.expander()
	all, table, managed := get(ctx, b.user, "all"), b.table(ctx, categoriesPath), get(ctx, b.user, "managed")
	storedAll, storedTable, storedManaged := b.getFromStandIn(ctx, "all"), b.table(ctx, standInPath), b.getFromStandIn(ctx, "managed")
	trivial := timed(func() error {
		_, err := b.user.Get(ctx, harness.APIPath)
		return err
	})
	api, apiErr := b.notModified(ctx, "/api")
	apis, apisErr := b.notModified(ctx, "/apis")
	body, bodyErr := b.user.Get(ctx, categoriesPath+"/managed")
	if err := errors.Join(apiErr, apisErr, bodyErr); err != nil {
		return err
	}
	decode := timed(func() error {
		return runtime.DecodeInto(scheme.Codecs.UniversalDeserializer(), body, &v1alpha1.CategoryMembership{})
	})

	for range 200 {
		if err := sample(expander, managed, storedManaged, decode); err != nil {
			return err
		}
		for range 10 {
			if err := sample(all, storedAll, table, storedTable, trivial, api, apis); err != nil {
				return err
			}
		}
	}
	compare := func(work string, took time.Duration, target float64) {
		b.faster(work, took, expanderName, expander.median(), target)
	}
	floor := trivial.median() + api.median() + apis.median()
	compare("fresh get of `all`", all.median(), 20)
	b.within("the same", ms(all.median()), "the floor: "+ms(floor), float64(all.median())/float64(floor), 1.5)
	compare("the floor itself", floor, 0)
	compare("the stand-in's `all`", storedAll.median(), 0)
	compare("fresh table of all categories", table.median(), 15)
	compare("the stand-in's table", storedTable.median(), 0)
	compare("fresh get of `managed`", managed.median(), 2)
	compare("the stand-in's `managed`", storedManaged.median(), 0)
	compare("the client's decoding of `managed` alone", decode.median(), 0)

	if err := pause(ctx, 10*time.Second); err != nil {
		return err
	}
	return b.memory("memory at rest, after those reads", 48)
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
