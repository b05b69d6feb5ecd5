// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

package apiserver

import (
	"context"
	"errors"
	"io"
	"math"
	"net"
	"net/http"
	"net/http/httptest"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"golang.org/x/net/websocket"
	genericapiserver "k8s.io/apiserver/pkg/server"
)

func TestLifetime(t *testing.T) {
	api, err := newAPI()
	if err != nil {
		t.Fatal(err)
	}
	config := genericapiserver.NewConfig(api.codecs)
	config.RequestInfoResolver = genericapiserver.NewRequestInfoResolver(config)
	for path, want := range map[string]time.Duration{
		"/metrics?watch=1":                           time.Minute,
		"/apis/g/v1/things?timeoutSeconds=900":       time.Minute,
		"/apis/g/v1/things?watch=1":                  time.Hour,
		"/apis/g/v1/things?watch=1&timeoutSeconds=0": time.Hour,
		"/apis/g/v1/things?watch=1&timeoutSeconds=7": 7 * time.Second,
		"/apis/g/v1/watch/things?timeoutSeconds=7":   7 * time.Second,

		"/apis/g/v1/things?watch=1&timeoutSeconds=9223372036854775807": math.MaxInt32 * time.Second,
	} {
		if got := lifetime(httptest.NewRequestWithContext(t.Context(), http.MethodGet, path, nil), config); got != want+timeoutGrace {
			t.Errorf("%s: got %v, want %v", path, got, want+timeoutGrace)
		}
	}
}

// pipeListener holds one connection in memory, so that net/http runs in virtual time.
type pipeListener chan net.Conn

func (l pipeListener) Accept() (net.Conn, error) {
	if conn, ok := <-l; ok {
		return conn, nil
	}
	return nil, net.ErrClosed
}
func (l pipeListener) Close() error   { close(l); return nil }
func (l pipeListener) Addr() net.Addr { return &net.TCPAddr{} }

// freezableConn stops reading from its socket for good once frozen is closed.
type freezableConn struct {
	net.Conn
	frozen, done <-chan struct{}
}

func (c freezableConn) Read(p []byte) (int, error) {
	select {
	case <-c.frozen:
		<-c.done
		return 0, net.ErrClosed
	default:
		return c.Conn.Read(p)
	}
}

const testLifetime = 10 * time.Minute

// flood writes until that fails, after a long silence that must do no harm.
func flood(w io.Writer) {
	time.Sleep(2 * stallTimeout)
	for event := make([]byte, 1<<20); ; {
		if _, err := w.Write(event); err != nil {
			return
		}
	}
}

func TestResponseEnds(t *testing.T) {
	const stalled = 3 * stallTimeout
	for _, protocol := range []string{"HTTP/1", "HTTP/2", "WebSocket"} {
		for client, want := range map[string]time.Duration{"unread body": stalled, "unread socket": stalled, "slow": testLifetime} {
			t.Run(protocol+"/"+client, func(t *testing.T) {
				synctest.Test(t, func(t *testing.T) {
					start, ended, frozen := time.Now(), make(chan struct{}), make(chan struct{})
					body := open(t, protocol, frozen, ended)
					var wg sync.WaitGroup
					defer wg.Wait()
					switch client {
					case "unread socket":
						close(frozen)
					case "slow":
						wg.Go(func() {
							for err := error(nil); err == nil; time.Sleep(stallTimeout / 3) {
								_, err = io.CopyN(io.Discard, body, 2*progressBytes)
							}
						})
					}
					<-ended
					if got := time.Since(start); (got - want).Abs() > time.Second {
						t.Errorf("the handler ended after %v, want %v", got, want)
					}
				})
			})
		}
	}
}

// open returns the body of a flood. The handler closes ended.
func open(t *testing.T, protocol string, frozen, ended chan struct{}) io.Reader {
	var handler http.Handler = http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		defer close(ended)
		w.(http.Flusher).Flush()
		flood(w)
	})
	if protocol == "WebSocket" {
		handler = websocket.Handler(func(ws *websocket.Conn) {
			defer close(ended)
			flood(smallWrites{ws})
		})
	}
	var protocols http.Protocols
	protocols.SetHTTP1(protocol != "HTTP/2")
	protocols.SetUnencryptedHTTP2(protocol == "HTTP/2")
	server := &http.Server{Protocols: &protocols, Handler: withWriteDeadlines(handler, func(*http.Request) time.Duration { return testLifetime })}

	near, far := net.Pipe()
	conn, listener := freezableConn{near, frozen, t.Context().Done()}, make(pipeListener, 1)
	listener <- far
	go func() { _ = server.Serve(guardedListener{listener}) }()
	t.Cleanup(func() {
		_ = errors.Join(near.Close(), server.Close())
		time.Sleep(time.Minute) // The server's goroutines linger.
	})

	if protocol == "WebSocket" {
		config, _ := websocket.NewConfig("ws://server/", "http://client")
		ws, err := websocket.NewClient(config, conn)
		if err != nil {
			t.Fatal(err)
		}
		return ws
	}
	client := &http.Client{Transport: &http.Transport{
		Protocols:   &protocols,
		DialContext: func(context.Context, string, string) (net.Conn, error) { return conn, nil },
	}}
	req, _ := http.NewRequestWithContext(t.Context(), http.MethodGet, "http://server/", http.NoBody)
	resp, err := client.Do(req) //nolint:bodyclose // The connection is closed instead.
	if err != nil {
		t.Fatal(err)
	}
	return resp.Body
}

// smallWrites stands in for TLS, which splits a write into records.
type smallWrites struct{ io.Writer }

func (w smallWrites) Write(p []byte) (int, error) { return w.Writer.Write(p[:16<<10]) }

// deadlineRecorder remembers the last deadline that was set.
type deadlineRecorder struct {
	*httptest.ResponseRecorder
	deadline time.Time
}

func (w *deadlineRecorder) SetWriteDeadline(deadline time.Time) error {
	w.deadline = deadline
	return nil
}

func TestCutOff(t *testing.T) {
	serve := func(handler http.HandlerFunc) *deadlineRecorder {
		w := &deadlineRecorder{ResponseRecorder: httptest.NewRecorder()}
		withWriteDeadlines(handler, func(*http.Request) time.Duration { return time.Hour }).
			ServeHTTP(w, httptest.NewRequestWithContext(t.Context(), http.MethodGet, "/", nil))
		return w
	}
	w := serve(func(w http.ResponseWriter, r *http.Request) {
		cutOff(r.Context())
		_, _ = w.Write([]byte("more"))
	})
	if w.deadline.After(time.Now()) {
		t.Error("a later write undid the cut")
	}

	var finished *http.Request
	w = serve(func(_ http.ResponseWriter, r *http.Request) { finished = r })
	cutOff(finished.Context())
	if !w.deadline.After(time.Now()) {
		t.Error("the cut reached a connection whose response had ended")
	}
}
