// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

package apiserver

import (
	"context"
	"net"
	"net/http"
	"sync/atomic"
	"time"
)

// maxConnectionBytes is how much one connection may carry before its client is asked to reconnect. The
// aggregator sends all its clients' requests over one HTTP/2 connection, with a window of 1 GiB. Bytes that a
// client leaves unread use up that window for good, and a full window would stop every client. The limit
// leaves room for 100 open streams of 4 MiB each.
const maxConnectionBytes = 512 << 20

// withConnectionShedding asks a client to reconnect once its connection has carried maxBytes, or ctx is done.
// Open watches go on. If a replica did not ask as it shuts down, the aggregator would use its connection until
// the end of the shutdown delay, and a request sent at that moment would fail.
func withConnectionShedding(ctx context.Context, next http.Handler, maxBytes int64) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		addr, ok := r.Context().Value(http.LocalAddrContextKey).(guardedAddr)
		if ctx.Err() != nil || ok && addr.conn.written.Load() >= maxBytes {
			w.Header().Set("Connection", "close")
		}
		next.ServeHTTP(w, r)
	})
}

// guardedListener counts what its connections write, and closes one that accepts nothing.
// HTTP/2 enforces a deadline by sending a frame, which is no use once the socket itself is full.
type guardedListener struct{ net.Listener }

func (l guardedListener) Accept() (net.Conn, error) {
	conn, err := l.Listener.Accept()
	if err != nil {
		return nil, err
	}
	return &guardedConn{Conn: conn}, nil
}

type guardedConn struct {
	net.Conn
	written atomic.Int64
}

// Write gets one TLS record at a time.
func (c *guardedConn) Write(p []byte) (int, error) {
	defer time.AfterFunc(stallTimeout, func() { _ = c.Close() }).Stop()
	c.written.Add(int64(len(p)))
	return c.Conn.Write(p)
}

// guardedAddr is a connection's local address, with a pointer to the connection. The address is all that the
// generic server lets a handler see of it.
type guardedAddr struct {
	net.Addr
	conn *guardedConn
}

func (c *guardedConn) LocalAddr() net.Addr { return guardedAddr{c.Conn.LocalAddr(), c} }
