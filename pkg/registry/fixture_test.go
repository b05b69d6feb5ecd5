// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

package registry

import (
	"context"
	"errors"
	"sync/atomic"
	"testing"
	"testing/synctest"

	"k8s.io/apimachinery/pkg/apis/meta/internalversion"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/watch"

	"github.com/kube-categories/kube-categories/pkg/catalog"
	"github.com/kube-categories/kube-categories/pkg/discovery"
)

// cluster is the discovery that replicas read. It fails while it holds nothing.
type cluster struct {
	atomic.Pointer[discovery.Document]
}

func (c *cluster) Read(context.Context) (*discovery.Document, error) {
	if doc := c.Load(); doc != nil {
		return doc, nil
	}
	return nil, errors.New("connection refused")
}

// serve makes pods the only member of each category.
func (c *cluster) serve(categories ...string) {
	c.Store(&discovery.Document{Conditional: true, GroupVersions: []discovery.GroupVersion{
		{Version: "v1", Resources: []discovery.Resource{{Plural: "pods", Kind: "Pod", Categories: categories}}},
	}})
}

func startReplica[T catalog.Object](ctx context.Context, k kind[T], from func(Catalog) setProvider[T], c *cluster) *storage[T] {
	refresher := catalog.NewRefresher(c, catalog.DefaultRefresherOptions())
	go refresher.Run(ctx)
	synctest.Wait()
	return k.newStorage(from(refresher))
}

func mustList[T catalog.Object](t *testing.T, s *storage[T], options internalversion.ListOptions) (items []T, version string) {
	t.Helper()
	list, err := s.List(t.Context(), &options)
	if err != nil {
		t.Fatal(err)
	}
	table, err := s.ConvertToTable(t.Context(), list, &metav1.TableOptions{})
	if err != nil {
		t.Fatal(err)
	}
	for _, row := range table.Rows {
		items = append(items, row.Object.Object.(T))
	}
	return items, table.ResourceVersion
}

func mustWatch[T catalog.Object](ctx context.Context, t *testing.T, s *storage[T], options internalversion.ListOptions) watch.Interface {
	t.Helper()
	w, err := s.Watch(ctx, &options)
	if err != nil {
		t.Fatal(err)
	}
	return w
}

// receive returns the next event, or false if the watcher has none to give now.
func receive(w watch.Interface) (watch.Event, bool) {
	synctest.Wait()
	select {
	case event, ok := <-w.ResultChan():
		if cached, isCached := event.Object.(runtime.CacheableObject); isCached {
			event.Object = cached.GetObject()
		}
		return event, ok
	default:
		return watch.Event{}, false
	}
}
