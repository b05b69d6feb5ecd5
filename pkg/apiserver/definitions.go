// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

package apiserver

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/rest"
	"k8s.io/component-base/metrics"
	"k8s.io/component-base/metrics/legacyregistry"
	"k8s.io/klog/v2"

	"github.com/kube-categories/kube-categories/internal/cluster/definitions"
	configv1alpha1 "github.com/kube-categories/kube-categories/pkg/apis/config/v1alpha1"
	"github.com/kube-categories/kube-categories/pkg/catalog"
	"github.com/kube-categories/kube-categories/pkg/discovery"
)

const (
	// definitionsRetry does not grow, so that edits show promptly after an outage too.
	definitionsRetry = time.Second
	// definitionsGrace is how long readings wait for the first list before they
	// fail. Helm applies the CRD a moment before the grant to read it.
	definitionsGrace = 5 * time.Second
	// definitionsResync bounds how long a watch that has gone silent can hide an edit.
	definitionsResync = 5 * time.Minute
)

// definedSource is discovery with the cluster's definitions. It follows them
// only while discovery has their CRD, so that a cluster without the CRD sees no
// request for them and needs no grant.
type definedSource struct {
	discovery catalog.Source
	client    *definitions.Client
	// timeout bounds one list.
	timeout time.Duration
	// refresh makes the catalog read this source.
	refresh func(context.Context)

	// failing is 1 while the last list has failed.
	failing *metrics.Gauge

	cache  *definitionCache
	joiner definitions.Joiner
}

// newDefinedSource registers a metric, so a process may call it once. The caller sets refresh.
func newDefinedSource(reader catalog.Source, config *rest.Config, timeout time.Duration) (*definedSource, error) {
	client, err := definitions.NewClient(config)
	if err != nil {
		return nil, err
	}
	failing := metrics.NewGauge(&metrics.GaugeOpts{
		Name: metricPrefix + "definitions_failing",
		Help: "1 while the CategoryDefinitions cannot be listed, so that edits to them do not show.",
	})
	legacyregistry.MustRegister(failing)
	return &definedSource{discovery: reader, client: client, timeout: timeout, failing: failing}, nil
}

// Read fails with catalog.ErrDefinitionsUnread while there may be definitions that it has never seen.
func (s *definedSource) Read(ctx context.Context) (*discovery.Document, error) {
	doc, err := s.discovery.Read(ctx)
	if err != nil {
		if s.cache != nil && !s.cache.latest.Load().read {
			err = fmt.Errorf("%w: %w", catalog.ErrDefinitionsUnread, err)
		}
		return nil, err
	}
	switch installed := definitions.Installed(doc); {
	case installed && s.cache == nil:
		s.cache = s.startCache(context.WithoutCancel(ctx))
	case !installed && s.cache != nil && s.cache.latest.Load().mayBeUninstalled():
		s.cache.stop()
		s.cache = nil
	}
	if s.cache == nil {
		s.failing.Set(0)
		return doc, nil
	}

	select {
	case <-s.cache.read:
	case <-time.After(time.Until(s.cache.graceEnds)):
	case <-ctx.Done():
	}
	latest, failing := s.cache.latest.Load(), 0.0
	if latest.err != nil {
		failing = 1
	}
	s.failing.Set(failing)
	if !latest.read {
		return nil, fmt.Errorf("%w: %w", catalog.ErrDefinitionsUnread, latest.err)
	}
	return s.joiner.Join(doc, latest.items), nil
}

// definitionCache holds the latest list of the definitions, which a goroutine keeps current.
type definitionCache struct {
	latest atomic.Pointer[listing]
	// read is closed once a list has succeeded.
	read      chan struct{}
	graceEnds time.Time
	stop      context.CancelFunc
}

// listing is what is known of the definitions.
type listing struct {
	// items are from the last list that succeeded, if read says that one has.
	items []configv1alpha1.CategoryDefinition
	read  bool
	// err is that of the last list.
	err error
}

// mayBeUninstalled reports whether l agrees with a discovery that lacks the CRD.
// Discovery alone drops no definition, since a starting server's can be partial.
func (l *listing) mayBeUninstalled() bool {
	return l.read && len(l.items) == 0 || errors.Is(l.err, definitions.ErrNotInstalled) || errors.Is(l.err, definitions.ErrForbidden)
}

func (s *definedSource) startCache(ctx context.Context) *definitionCache {
	ctx, stop := context.WithCancel(ctx)
	cache := &definitionCache{read: make(chan struct{}), graceEnds: time.Now().Add(definitionsGrace), stop: stop}
	cache.latest.Store(&listing{err: errors.New("the main server has not answered")})
	go func() {
		// The log gets a line a minute while the definitions may be out of date, not one a second.
		var logged time.Time
		for ctx.Err() == nil {
			if err := s.listAndWait(ctx, cache); err != nil && ctx.Err() == nil {
				if time.Since(logged) > time.Minute {
					klog.ErrorS(err, "Cannot follow the CategoryDefinitions, retrying")
					logged = time.Now()
				}
				time.Sleep(definitionsRetry)
			}
		}
	}()
	return cache
}

// listAndWait lists the definitions, and returns once they may have changed.
// The watch only says when to list again, so every state that is served is one
// that the cluster had. The client's rate limit paces a burst of edits.
func (s *definedSource) listAndWait(ctx context.Context, cache *definitionCache) error {
	listCtx, cancel := context.WithTimeout(ctx, s.timeout)
	defer cancel()
	list, err := s.client.List(listCtx)
	previous := cache.latest.Load()
	next := &listing{items: previous.items, read: previous.read, err: err}
	if err == nil {
		for i := range list.Items {
			// The rest of the metadata is larger than most specs, and changes no category.
			list.Items[i].ObjectMeta = metav1.ObjectMeta{Name: list.Items[i].Name}
		}
		next.items, next.read = list.Items, true
	}
	cache.latest.Store(next)
	if next.read && !previous.read {
		close(cache.read)
	}
	if err == nil || previous.err == nil {
		s.refresh(ctx)
	}
	if err != nil {
		return err
	}
	return s.waitForEdit(ctx, list.ResourceVersion)
}

func (s *definedSource) waitForEdit(ctx context.Context, version string) error {
	ctx, cancel := context.WithTimeout(ctx, definitionsResync)
	defer cancel()
	w, err := s.client.Watch(ctx, metav1.ListOptions{ResourceVersion: version})
	if err != nil {
		return fmt.Errorf("cannot watch CategoryDefinitions: %w", err)
	}
	defer w.Stop()
	if event := <-w.ResultChan(); event.Type == watch.Error && ctx.Err() == nil {
		return apierrors.FromObject(event.Object)
	}
	return nil
}
