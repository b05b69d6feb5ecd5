// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

package apiserver

import (
	"context"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"k8s.io/apiserver/pkg/authentication/user"
	"k8s.io/apiserver/pkg/endpoints/request"
)

// as returns a context with a user, whose name is followed by its groups.
func as(ctx context.Context, who string) context.Context {
	words := strings.Fields(who)
	return request.WithUser(ctx, &user.DefaultInfo{Name: words[0], Groups: words[1:]})
}

const (
	anAdmin, anotherAdmin = "admin system:masters", "root system:masters"
	kubeAPIServer         = "system:apiserver system:masters"
)

func TestKubeAPIServerAlwaysGetsAWatch(t *testing.T) {
	api, err := newAPI()
	if err != nil {
		t.Fatal(err)
	}
	watches := newPool(1, 1)
	if _, err := watches.tryTake("a"); err != nil {
		t.Fatal(err)
	}
	handler := withWatchLimit(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {
		if open := watches.taken.Load(); open != 2 {
			t.Errorf("%d watches count as open, want 2", open)
		}
	}), watches, api.codecs)
	for who, want := range map[string]int{"b": http.StatusTooManyRequests, anAdmin: http.StatusTooManyRequests, kubeAPIServer: http.StatusOK} {
		ctx := request.WithRequestInfo(as(t.Context(), who), &request.RequestInfo{IsResourceRequest: true, Verb: "watch"})
		w := httptest.NewRecorder()
		handler.ServeHTTP(w, httptest.NewRequestWithContext(ctx, http.MethodGet, "/", nil))
		if open := watches.taken.Load(); w.Code != want || open != 1 {
			t.Errorf("%s: got %d with %d watches left open, want %d with 1", who, w.Code, open, want)
		}
	}
}
