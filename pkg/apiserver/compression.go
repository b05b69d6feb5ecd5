// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

package apiserver

import (
	"bytes"
	"compress/gzip"
	"net/http"
	"sync"

	utilnet "k8s.io/apimachinery/pkg/util/net"
	"k8s.io/apiserver/pkg/endpoints/handlers/responsewriters"
	"k8s.io/apiserver/pkg/endpoints/request"
	"k8s.io/apiserver/pkg/features"
	"k8s.io/utils/lru"
)

const (
	// gzipThreshold is the size past which the generic server compresses too.
	gzipThreshold = 128 << 10
	// gzipLevel takes twice as long as the generic server's 1, but only once, and
	// every client then inflates a fifth less.
	gzipLevel = 4
	// maxCompressedBodies is ample, since only a category of 500 members is that large.
	maxCompressedBodies = 8
)

// withCompressionCache takes over the compression of gets from the generic
// server, which would compress a large category anew for each of them. The
// handler runs every time, and only the very bytes that it writes can match.
func withCompressionCache(next http.Handler) http.Handler {
	bodies := lru.New(maxCompressedBodies)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		info, ok := request.RequestInfoFrom(r.Context())
		if !ok || !info.IsResourceRequest || info.Verb != "get" ||
			responsewriters.ContentEncodingSupported(r, features.APIResponseCompression) != "gzip" {
			next.ServeHTTP(w, r)
			return
		}
		r = utilnet.CloneRequest(r)
		r.Header.Del("Accept-Encoding")
		writer := &compressingWriter{ResponseWriter: w, bodies: bodies, path: r.URL.Path, status: http.StatusOK}
		next.ServeHTTP(writer, r)
		writer.begin(false)
	})
}

// compressingWriter holds back the header until the first write shows whether
// the body is large. Encoders write an object in one piece.
type compressingWriter struct {
	http.ResponseWriter
	bodies *lru.Cache
	path   string

	status             int
	begun, compressing bool
}

func (w *compressingWriter) WriteHeader(status int) { w.status = status }

func (w *compressingWriter) begin(compress bool) {
	if w.begun {
		return
	}
	w.begun, w.compressing = true, compress
	if compress {
		w.Header().Set("Content-Encoding", "gzip")
		w.Header().Add("Vary", "Accept-Encoding")
	}
	w.ResponseWriter.WriteHeader(w.status)
}

func (w *compressingWriter) Write(p []byte) (int, error) {
	if w.begin(len(p) > gzipThreshold); !w.compressing {
		return w.ResponseWriter.Write(p)
	}
	// Keyed by object and format, a new version takes the place of the old one.
	key := [2]string{w.path, w.Header().Get("Content-Type")}
	cached, _ := w.bodies.Get(key)
	body, ok := cached.(*compressedBody)
	if !ok || !bytes.Equal(body.plain, p) {
		body = newCompressedBody(bytes.Clone(p))
		w.bodies.Add(key, body)
	}
	// A gzip stream may have many members, so further writes would decode too.
	if _, err := w.ResponseWriter.Write(body.gzipped()); err != nil {
		return 0, err
	}
	return len(p), nil
}

type compressedBody struct {
	plain   []byte
	gzipped func() []byte
}

func newCompressedBody(plain []byte) *compressedBody {
	return &compressedBody{plain, sync.OnceValue(func() []byte {
		var out bytes.Buffer
		// With a valid level, writing to memory cannot fail.
		zw, _ := gzip.NewWriterLevel(&out, gzipLevel)
		_, _ = zw.Write(plain)
		_ = zw.Close()
		return out.Bytes()
	})}
}
