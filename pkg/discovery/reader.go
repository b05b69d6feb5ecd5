// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

package discovery

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"reflect"
	"slices"
	"sync"

	clientdiscovery "k8s.io/client-go/discovery"
	"k8s.io/client-go/rest"
)

// Reader reads discovery, and remembers enough to make the next reading cheap.
// It is not safe for concurrent use.
type Reader struct {
	client *http.Client
	server *url.URL
	legacy *clientdiscovery.DiscoveryClient

	core, groups endpoint

	fetched  *Document // what the endpoints last added up to, trusted or not
	accepted *Document // what Read last returned
	failed   bool      // whether the last Read failed
}

// NewReader returns a Reader for the cluster that config names.
func NewReader(config *rest.Config) (*Reader, error) {
	config = rest.CopyConfig(config)
	// One reading at a time bounds the load. A rate limit would only make a
	// legacy reading of many groups time out.
	config.QPS = -1
	config.Wrap(func(next http.RoundTripper) http.RoundTripper { return sizeLimiter{next} })

	server, _, err := rest.DefaultServerUrlFor(config)
	if err != nil {
		return nil, err
	}
	client, err := rest.HTTPClientFor(config)
	if err != nil {
		return nil, err
	}
	legacy, err := clientdiscovery.NewDiscoveryClientForConfigAndClient(config, client)
	if err != nil {
		return nil, err
	}
	legacy.UseLegacyDiscovery = true
	return &Reader{
		client: client,
		server: server,
		legacy: legacy,
		core:   endpoint{url: server.JoinPath("api")},
		groups: endpoint{url: server.JoinPath("apis")},
	}, nil
}

// Read returns the current discovery document. While nothing changes it
// returns the same pointer.
func (r *Reader) Read(ctx context.Context) (*Document, error) {
	doc, err := r.fetch(ctx)
	if err == nil && r.mayBePartial(doc) {
		// The server may have become ready since it answered, so only a
		// document fetched after the check is known to be whole.
		if err = r.checkReady(ctx); err == nil {
			doc, err = r.fetch(ctx)
		}
	}
	if r.failed = err != nil; r.failed {
		return nil, err
	}
	r.accepted = doc
	return doc, nil
}

// mayBePartial reports whether doc could come from a kube-apiserver that is
// still starting. Such a server answers 200 with what it has loaded so far.
func (r *Reader) mayBePartial(doc *Document) bool {
	return doc != r.accepted && (r.accepted == nil || r.failed || doc.loses(r.accepted))
}

func (r *Reader) checkReady(ctx context.Context) error {
	resp, err := get(ctx, r.client, r.server.JoinPath("readyz"), http.Header{})
	if err != nil {
		return err
	}
	if resp.status != http.StatusOK {
		return fmt.Errorf("the main server is not ready, so its discovery may be partial: %w", resp.unexpected())
	}
	return nil
}

func (r *Reader) fetch(ctx context.Context) (*Document, error) {
	var (
		wg      sync.WaitGroup
		coreErr error
	)
	wg.Go(func() { coreErr = r.core.refresh(ctx, r.client) })
	err := r.groups.refresh(ctx, r.client)
	wg.Wait()
	if err == nil {
		err = coreErr
	}

	switch {
	case errors.Is(err, errNotAggregated):
		doc, err := readLegacy(ctx, r.legacy)
		if err != nil {
			return nil, err
		}
		if !reflect.DeepEqual(doc, r.fetched) {
			r.fetched = doc
		}
		// Whatever the endpoints hold is no longer what fetched was made of.
		r.core.changed = true
	case err != nil:
		return nil, err
	case r.core.changed || r.groups.changed:
		r.fetched = &Document{
			GroupVersions: slices.Concat(r.core.groupVersions, r.groups.groupVersions),
			Conditional:   r.core.etag != "" && r.groups.etag != "",
		}
		r.core.changed, r.groups.changed = false, false
	}
	return r.fetched, nil
}
