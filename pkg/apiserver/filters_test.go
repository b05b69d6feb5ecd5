// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

package apiserver

import (
	"io"
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	genericapiserver "k8s.io/apiserver/pkg/server"
	"k8s.io/apiserver/pkg/util/feature"
)

func TestWriteDeadlineSparesOnlyWatches(t *testing.T) {
	api, err := newAPI()
	if err != nil {
		t.Fatal(err)
	}
	config := genericapiserver.NewConfig(api.codecs)
	config.FeatureGate = feature.DefaultFeatureGate
	config.RequestInfoResolver = genericapiserver.NewRequestInfoResolver(config)

	const deadline = 100 * time.Millisecond
	slow := http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		time.Sleep(10 * deadline)
		_, _ = io.WriteString(w, "late")
	})
	// The generic filters in between wrap the ResponseWriter, and must let the deadline through.
	chain := genericapiserver.DefaultBuildHandlerChain(withWatchLimit(slow, make(watchSlots, 1), api.codecs), config)
	server := httptest.NewUnstartedServer(withWriteDeadline(chain, deadline))
	server.EnableHTTP2 = true
	server.StartTLS()
	defer server.Close()

	for query, wantAnswer := range map[string]bool{"": false, "?watch=1": true} {
		req, err := http.NewRequestWithContext(t.Context(), http.MethodGet, server.URL+"/apis/g/v1/things"+query, http.NoBody)
		if err != nil {
			t.Fatal(err)
		}
		resp, err := server.Client().Do(req)
		if err == nil {
			_ = resp.Body.Close()
		}
		if (err == nil) != wantAnswer {
			t.Errorf("%q: got %v, want an answer: %t", query, err, wantAnswer)
		}
	}
}
