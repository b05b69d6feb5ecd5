// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

package main

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"time"

	"github.com/kube-categories/kube-categories/test/corpus"
	"github.com/kube-categories/kube-categories/test/harness"
)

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

// largest are the categories whose change costs the most, and the one that is read.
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
		if err = errors.Join(err, sample(expander, first)); err != nil {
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
