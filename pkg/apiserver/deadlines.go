// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

package apiserver

import (
	"bufio"
	"context"
	"math"
	"net"
	"net/http"
	"slices"
	"strconv"
	"sync"
	"time"

	"k8s.io/apiserver/pkg/endpoints/responsewriter"
	genericapiserver "k8s.io/apiserver/pkg/server"
)

// The generic server's timeouts cannot interrupt a write. Without what follows,
// a client that stops reading would keep its slot and its buffers for good.
const (
	// stallTimeout is how long a client may accept nothing.
	stallTimeout = 30 * time.Second
	// timeoutGrace lets a request that times out end cleanly.
	timeoutGrace = 5 * time.Second
	// progressBytes is the most that one write waits for, so that a large object does not look like a stall.
	progressBytes = 64 << 10
)

// lifetime returns how long the response to r may take.
func lifetime(r *http.Request, c *genericapiserver.Config) time.Duration {
	if info, err := c.RequestInfoResolver.NewRequestInfo(r); err != nil || !isWatch(info) {
		return c.RequestTimeout + timeoutGrace
	}
	seconds, _ := strconv.ParseInt(r.URL.Query().Get("timeoutSeconds"), 10, 64)
	if seconds <= 0 {
		seconds = 2 * int64(c.MinRequestTimeout) // The longest that the generic server picks.
	}
	return time.Duration(min(seconds, math.MaxInt32))*time.Second + timeoutGrace
}

// withWriteDeadlines cuts off a response that outlasts its lifetime or stalls.
// It must wrap the generic timeout filter, whose handler can outlive the response.
func withWriteDeadlines(next http.Handler, lifetime func(*http.Request) time.Duration) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		d := &deadlineWriter{ResponseWriter: w, controller: http.NewResponseController(w), end: time.Now().Add(lifetime(r))}
		d.setDeadline(d.end)
		defer d.freeze()
		next.ServeHTTP(responsewriter.WrapForHTTP1Or2(d), r.WithContext(context.WithValue(r.Context(), deadlineWriterKey{}, d)))
	})
}

type deadlineWriterKey struct{}

// cutOff breaks off the response to the request that ctx belongs to, even in
// the middle of a write. The client gets an error, and never a clean end.
func cutOff(ctx context.Context) {
	if w, ok := ctx.Value(deadlineWriterKey{}).(*deadlineWriter); ok {
		w.mu.Lock()
		defer w.mu.Unlock()
		if !w.frozen {
			w.frozen = true
			_ = w.controller.SetWriteDeadline(time.Now())
		}
	}
}

// deadlineWriter shortens the response's deadline to stallTimeout from each write until the next flush. It
// then restores the deadline, because HTTP/2 would otherwise reset a watch that merely has nothing to send.
type deadlineWriter struct {
	http.ResponseWriter
	controller    *http.ResponseController
	end, deadline time.Time

	mu sync.Mutex
	// Once frozen is set, the deadline no longer changes. A response that was cut off thus stays so, and a late
	// cut cannot hit the next response on the same connection.
	frozen bool
}

func (w *deadlineWriter) freeze() {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.frozen = true
}

func (w *deadlineWriter) Unwrap() http.ResponseWriter { return w.ResponseWriter }

func (w *deadlineWriter) Write(p []byte) (written int, err error) {
	for chunk := range slices.Chunk(p, progressBytes) {
		w.expectProgress()
		n, err := w.ResponseWriter.Write(chunk)
		written += n
		if err != nil {
			return written, err
		}
	}
	return written, nil
}

func (w *deadlineWriter) Flush() {
	w.expectProgress()
	_ = w.controller.Flush()
	w.setDeadline(w.end)
}

// Hijack gives a WebSocket the response's deadline. guardedListener notices if it stalls.
func (w *deadlineWriter) Hijack() (net.Conn, *bufio.ReadWriter, error) {
	conn, buffers, err := w.controller.Hijack()
	if err == nil {
		_ = conn.SetWriteDeadline(w.end)
	}
	return conn, buffers, err
}

func (w *deadlineWriter) expectProgress() {
	next := time.Now().Add(stallTimeout)
	if next.After(w.end) {
		next = w.end
	}
	// The deadline is not moved on every write. A list makes thousands, and each move is a message to another
	// goroutine.
	if next.Sub(w.deadline).Abs() > stallTimeout/30 {
		w.setDeadline(next)
	}
}

func (w *deadlineWriter) setDeadline(deadline time.Time) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if !w.frozen {
		w.deadline = deadline
		_ = w.controller.SetWriteDeadline(deadline)
	}
}
