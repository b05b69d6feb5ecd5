// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

package apiserver

import (
	"compress/gzip"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"k8s.io/apiserver/pkg/endpoints/request"
)

// recorder also notes which memory the body was written from.
type recorder struct {
	*httptest.ResponseRecorder
	source *byte
}

func (r *recorder) Write(p []byte) (int, error) {
	r.source = &p[0]
	return r.ResponseRecorder.Write(p)
}

func TestCompressionCache(t *testing.T) {
	var writes []string
	handler := withCompressionCache(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(http.StatusTeapot)
		for _, s := range writes {
			buf := []byte(s)
			if n, err := w.Write(buf); n != len(s) || err != nil {
				t.Errorf("wrote %d of %d bytes: %v", n, len(s), err)
			}
			clear(buf) // Encoders reuse their buffers.
		}
	}))
	limit := strings.Repeat("x", gzipThreshold)

	var lastSource *byte
	for _, step := range []struct {
		name, verb, accepts string
		writes              []string
		compressed, reused  bool
	}{
		{name: "no body", verb: "get", accepts: "gzip"},
		{name: "small", verb: "get", accepts: "gzip", writes: []string{limit}},
		{name: "small, then large", verb: "get", accepts: "gzip", writes: []string{"{", limit + "a"}},
		{name: "gzip not accepted", verb: "get", accepts: "identity", writes: []string{limit + "a"}},
		{name: "list", verb: "list", accepts: "gzip", writes: []string{limit + "a"}},
		{name: "large", verb: "get", accepts: "br, gzip", writes: []string{limit + "a"}, compressed: true},
		{name: "the same again", verb: "get", accepts: "gzip", writes: []string{limit + "a"}, compressed: true, reused: true},
		{name: "one byte differs", verb: "get", accepts: "gzip", writes: []string{limit + "b"}, compressed: true},
		{name: "large, then small", verb: "get", accepts: "gzip", writes: []string{limit + "b", "}"}, compressed: true},
	} {
		ctx := request.WithRequestInfo(t.Context(), &request.RequestInfo{IsResourceRequest: true, Verb: step.verb})
		req := httptest.NewRequestWithContext(ctx, http.MethodGet, "/things/one", http.NoBody)
		req.Header.Set("Accept-Encoding", step.accepts)
		w := &recorder{ResponseRecorder: httptest.NewRecorder()}
		writes = step.writes
		handler.ServeHTTP(w, req)

		var body io.Reader = w.Body
		compressed := w.Result().Header.Get("Content-Encoding") == "gzip"
		if compressed {
			var err error
			if body, err = gzip.NewReader(body); err != nil {
				t.Fatalf("%s: %v", step.name, err)
			}
		}
		if got, err := io.ReadAll(body); err != nil || string(got) != strings.Join(writes, "") || w.Code != http.StatusTeapot {
			t.Errorf("%s: got status %d and a body of %d bytes, which is not what was written: %v", step.name, w.Code, len(got), err)
		}
		if reused := w.source != nil && w.source == lastSource; compressed != step.compressed || reused != step.reused {
			t.Errorf("%s: got compressed %t and reused %t, want %t and %t", step.name, compressed, reused, step.compressed, step.reused)
		}
		lastSource = w.source
	}
}
