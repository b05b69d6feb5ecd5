// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

package cluster

import (
	"context"
	"net"
	"net/http"
	"time"

	utilnet "k8s.io/apimachinery/pkg/util/net"
)

const (
	// An HTTP/2 connection is pinged after quietTime without a byte, and closed after answerTime more.
	quietTime  = 3 * time.Second
	answerTime = 5 * time.Second
)

// StayConnected implements Cluster.
func (k *Kubeconfig) StayConnected() { k.impatient = true }

// share gives every client the first one's transport, so that a burst of requests uses the connection that
// discovery opened. Otherwise each request of the burst would dial a connection of its own.
func (k *Kubeconfig) share(own http.RoundTripper) http.RoundTripper {
	if k.transport.CompareAndSwap(nil, &own) && k.impatient {
		hasten(own)
	}
	return *k.transport.Load()
}

// hasten makes a transport give up within seconds on a connection that has died in
// silence, as behind a NAT or a VPN. client-go has no setting for most of this.
func hasten(rt http.RoundTripper) {
	switch t := rt.(type) {
	case utilnet.RoundTripperWrapper:
		hasten(t.WrappedRoundTripper())
	case *http.Transport:
		dial := t.DialContext
		t.DialContext = func(ctx context.Context, network, address string) (net.Conn, error) {
			ctx, cancel := context.WithTimeout(ctx, answerTime)
			defer cancel()
			return dial(ctx, network, address)
		}
		t.TLSHandshakeTimeout = answerTime
		t.HTTP2 = &http.HTTP2Config{SendPingTimeout: quietTime, PingTimeout: answerTime}
		// HTTP/1.1 has no ping, so a connection that has lain idle is not trusted.
		t.IdleConnTimeout = answerTime
	}
}
