// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

package harness

import (
	"context"
	"io"
	"net"
	"sync"
	"sync/atomic"
)

// LinkMode is what a Link does with a new connection.
type LinkMode int

// The modes.
const (
	// Open passes it on.
	Open LinkMode = iota
	// Closing and Resetting accept and then end it, as a balancer without backends does.
	Closing
	Resetting
	// Mute accepts it and never answers.
	Mute
)

// Link is a way to the main server that can fail as networks do.
type Link struct {
	URL string

	mu   sync.Mutex
	mode LinkMode
	// live holds the clients' connections, each with a flag that silences it.
	live map[net.Conn]*atomic.Bool
}

// NewLink returns an open Link.
func (c *Cluster) NewLink() (*Link, error) {
	port := FreePort()
	listener, err := listen(port)
	if err != nil {
		return nil, err
	}
	l := &Link{URL: "https://" + address(port), live: map[net.Conn]*atomic.Bool{}}
	c.onStop(func() {
		_ = listener.Close()
		l.Set(Closing)
	})
	go func() {
		for {
			client, err := listener.Accept()
			if err != nil {
				return
			}
			go l.serve(client, address(c.port))
		}
	}()
	return l, nil
}

// Strand lets the connections so far die in silence, as when a NAT forgets them.
func (l *Link) Strand() {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, silent := range l.live {
		silent.Store(true)
	}
}

// Set changes the mode. The connections so far are stranded if it is Mute, and otherwise closed.
func (l *Link) Set(mode LinkMode) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.mode = mode
	for conn, silent := range l.live {
		if silent.Store(true); mode != Mute {
			_ = conn.Close()
			delete(l.live, conn)
		}
	}
}

func (l *Link) serve(client net.Conn, address string) {
	l.mu.Lock()
	mode, silent := l.mode, new(atomic.Bool)
	l.live[client] = silent
	l.mu.Unlock()
	switch mode {
	case Mute:
		return
	case Resetting:
		_ = client.(*net.TCPConn).SetLinger(0)
	case Open:
		if server, err := new(net.Dialer).DialContext(context.Background(), "tcp", address); err == nil {
			go func() {
				_, _ = io.Copy(gate{server, silent}, client)
				_ = server.Close()
			}()
			_, _ = io.Copy(gate{client, silent}, server)
		}
		if silent.Load() {
			return
		}
	}
	_ = client.Close()
}

// gate drops what is written while it is silent.
type gate struct {
	to     io.Writer
	silent *atomic.Bool
}

func (g gate) Write(p []byte) (int, error) {
	if g.silent.Load() {
		return len(p), nil
	}
	return g.to.Write(p)
}
