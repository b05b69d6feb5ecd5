// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

package apiserver

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apiserver/pkg/endpoints/handlers/responsewriters"
	"k8s.io/apiserver/pkg/endpoints/request"

	"github.com/kube-categories/kube-categories/pkg/apis/categories/v1alpha1"
)

// watchSlots holds a token for each open watch. The generic server's limit on
// requests in flight does not cover watches.
type watchSlots chan struct{}

// withWatchLimit is a filter, and not part of the storage, because the handler
// of a client that does not read outlives its watcher. It runs after authorization.
func withWatchLimit(next http.Handler, slots watchSlots, s runtime.NegotiatedSerializer) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if info, ok := request.RequestInfoFrom(r.Context()); ok && info.IsResourceRequest && info.Verb == "watch" {
			select {
			case slots <- struct{}{}:
				defer func() { <-slots }()
			default:
				message := fmt.Sprintf("this replica has reached its limit of %d open watches (--max-watches)", cap(slots))
				responsewriters.ErrorNegotiated(apierrors.NewTooManyRequests(message, 1), s, v1alpha1.SchemeGroupVersion, w, r)
				return
			}
			// Lifts the deadline of withWriteDeadline.
			_ = http.NewResponseController(w).SetWriteDeadline(time.Time{})
		}
		next.ServeHTTP(w, r)
	})
}

// withWriteDeadline takes back the in-flight slot of a client that does not
// read its response. The generic request timeout cannot interrupt a write.
func withWriteDeadline(next http.Handler, timeout time.Duration) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_ = http.NewResponseController(w).SetWriteDeadline(time.Now().Add(timeout))
		next.ServeHTTP(w, r)
	})
}

// withConnectionShedding asks clients to reconnect once ctx is done. The
// aggregator would otherwise keep its connection to this replica until the
// end of the shutdown delay, and a request sent at that moment would fail.
func withConnectionShedding(ctx context.Context, next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if ctx.Err() != nil {
			w.Header().Set("Connection", "close")
		}
		next.ServeHTTP(w, r)
	})
}

// exemptProbes keeps probes out of the limit on requests in flight. While the
// main server hangs, waiting requests fill it, and a 429 would get us killed.
func exemptProbes(longRunning request.LongRunningRequestCheck) request.LongRunningRequestCheck {
	return func(r *http.Request, info *request.RequestInfo) bool {
		return slices.Contains([]string{"/healthz", "/livez", "/readyz"}, r.URL.Path) || longRunning(r, info)
	}
}
