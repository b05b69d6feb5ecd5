// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

package apiserver

import (
	"context"
	"net/http"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/semaphore"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apiserver/pkg/endpoints/responsewriter"

	"github.com/kube-categories/kube-categories/internal/server/queue"
)

const (
	// largeResponse is the size from which the generic server compresses, at a
	// megabyte of state for each response.
	largeResponse = 128 << 10
	// maxSendTime is how long a client may take to read while others need its slot.
	// A compressed response usually fits the aggregator's buffer, and takes no time at all.
	maxSendTime = 4 * time.Second
	// maxQueueWait outlasts a dozen slow readers, and ends well before the
	// request's timeout, whose 504 clients do not retry.
	maxQueueWait = 40 * time.Second
	// queueRetrySeconds lets client-go's ten retries outlast a long queue.
	queueRetrySeconds = 5
)

// withLargeResponseLimit queues large gets and lists. The generic
// limit would refuse them instead, counts small ones alike, and exempts administrators.
// Waiting requests are in flight too, so one user may have only half of maxInFlight.
func withLargeResponseLimit(next http.Handler, maxInFlight int) http.Handler {
	// kube-apiserver's requests take next to no memory, since their JSON is streamed.
	slotsOf := [...]*pool{ordinary: newPool(2, 1), administrator: newPool(1, 1), mainServer: newPool(1, 1)}
	// YAML takes ten times the memory of JSON while it is encoded, which ends
	// before the header is sent. So one is encoded at a time, and no client can prolong that.
	yamlEncoder := semaphore.NewWeighted(1)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		name, rank := caller(r)
		slots := slotsOf[rank]
		ctx, cancel := context.WithCancel(r.Context())
		freeSlot, endEncoding, startSending := func() {}, func() {}, func() {}
		defer func() { cancel(); endEncoding(); freeSlot() }()

		w = responsewriter.WrapForHTTP1Or2(headerHook{w, func() { endEncoding(); startSending() }})
		next.ServeHTTP(w, r.WithContext(queue.With(ctx, func(size int) error {
			if size < largeResponse {
				return nil
			}
			busy := apierrors.NewTooManyRequests("this replica is busy with other large responses", queueRetrySeconds)
			waiting, stopWaiting := context.WithTimeout(ctx, maxQueueWait)
			defer stopWaiting()
			release, err := slots.take(waiting, name, max(1, maxInFlight/2))
			if err != nil {
				return busy
			}
			freeSlot = release
			if strings.Contains(r.Header.Get("Accept"), "yaml") {
				if yamlEncoder.Acquire(waiting, 1) != nil {
					return busy
				}
				endEncoding = sync.OnceFunc(func() { yamlEncoder.Release(1) })
			}
			startSending = func() { go cutOffIfSlow(ctx, func() bool { return slots.wanted(name) }) }
			return nil
		})))
	})
}

// cutOffIfSlow ends a response that has outlasted maxSendTime, once it is in somebody's way.
func cutOffIfSlow(ctx context.Context, inTheWay func() bool) {
	for delay := maxSendTime; ; delay = maxSendTime / 16 {
		select {
		case <-ctx.Done():
			return
		case <-time.After(delay):
			if inTheWay() {
				cutOff(ctx)
				return
			}
		}
	}
}

// headerHook calls a function before the header is sent.
type headerHook struct {
	http.ResponseWriter
	before func()
}

func (w headerHook) Unwrap() http.ResponseWriter { return w.ResponseWriter }

func (w headerHook) WriteHeader(code int) {
	w.before()
	w.ResponseWriter.WriteHeader(code)
}
