// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

package apiserver

import (
	"context"
	"errors"
	"net/http"
	"sync/atomic"
	"time"

	genericapiserver "k8s.io/apiserver/pkg/server"
	"k8s.io/apiserver/pkg/server/healthz"
	"k8s.io/klog/v2"

	"github.com/kube-categories/kube-categories/internal/server/monitor"
	"github.com/kube-categories/kube-categories/pkg/catalog"
	"github.com/kube-categories/kube-categories/pkg/discovery"
)

// Both count from the end of the shutdown delay. Without them, a client that
// does not read would hold up the exit for a minute or more.
const (
	// drainTimeout bounds the wait for watches and connections.
	drainTimeout = 2 * time.Second
	// exitTimeout bounds the wait for other requests.
	exitTimeout = 5 * time.Second
)

// server is the generic server and what feeds it.
type server struct {
	generic   *genericapiserver.GenericAPIServer
	refresher *catalog.Refresher
	monitor   *monitor.Monitor
}

// newServer wires the parts together. The server sheds its connections once ctx is done.
func (c *config) newServer(ctx context.Context) (*server, error) {
	reader, err := discovery.NewReader(c.cluster)
	if err != nil {
		return nil, err
	}
	reader.Warn = func(message string) { klog.InfoS("Reading discovery without a check of readiness", "warning", message) }
	source, err := newDefinedSource(reader, c.cluster, c.refresher.Timeout)
	if err != nil {
		return nil, err
	}
	watches := newPool(c.maxWatches, c.maxWatchesPerUser)
	c.refresher.OnReading = newObserver(watches, c.generic.SecureServing.Cert).observe
	refresher := catalog.NewRefresher(source, c.refresher)
	// The observer reports a failed reading, and the refresher repeats it.
	source.refresh = func(ctx context.Context) { _, _ = refresher.Fresh(ctx) }
	health, err := c.newMonitor(refresher)
	if err != nil {
		return nil, err
	}

	canAuthenticate := latch(c.canAuthenticate)
	c.generic.AddReadyzChecks(discoveryRead(refresher), definitionsRead(refresher),
		healthz.NamedCheck("front-proxy-ca", func(*http.Request) error { return canAuthenticate() }))
	c.generic.SecureServing.Listener = guardedListener{c.generic.SecureServing.Listener}
	c.generic.BuildHandlerChainFunc = func(handler http.Handler, generic *genericapiserver.Config) http.Handler {
		handler = withLargeResponseLimit(handler, generic.MaxRequestsInFlight)
		handler = withWatchLimit(handler, watches, generic.Serializer)
		handler = genericapiserver.DefaultBuildHandlerChain(handler, generic)
		handler = withAuthenticationGate(handler, canAuthenticate, generic.Serializer)
		handler = withWriteDeadlines(handler, func(r *http.Request) time.Duration { return lifetime(r, generic) })
		return withConnectionShedding(ctx, handler, maxConnectionBytes)
	}

	generic, err := c.generic.Complete(nil).New(programName, genericapiserver.NewEmptyDelegate())
	if err != nil {
		return nil, err
	}
	generic.ShutdownTimeout = drainTimeout
	if err := c.api.install(generic, refresher, health); err != nil {
		return nil, err
	}
	return &server{generic: generic, refresher: refresher, monitor: health}, nil
}

// run serves until ctx is done and the server has drained, or has had time to.
func (s *server) run(ctx context.Context) error {
	// Requests are still served during the shutdown delay, so readings outlast ctx.
	reading, stopReading := context.WithCancel(context.WithoutCancel(ctx))
	defer stopReading()
	go s.refresher.Run(reading)
	go s.monitor.Run(reading)

	done := make(chan error, 1)
	go func() { done <- s.generic.PrepareRun().RunWithContext(ctx) }()
	select {
	case err := <-done:
		return err
	case <-ctx.Done():
	}
	select {
	case err := <-done:
		return err
	case <-time.After(s.generic.ShutdownDelayDuration + exitTimeout):
		klog.InfoS("Exiting with requests still in flight")
		return nil
	}
}

// discoveryRead passes from the first good reading on. Failing again later
// would take the APIService down, which blocks namespace deletion cluster-wide.
func discoveryRead(refresher *catalog.Refresher) healthz.HealthChecker {
	return healthz.NamedCheck("discovery", func(*http.Request) error {
		if len(refresher.State().History) == 0 {
			return errors.New("discovery has not been read yet")
		}
		return nil
	})
}

// definitionsRead fails while the CRD is installed and its objects have never been read.
func definitionsRead(refresher *catalog.Refresher) healthz.HealthChecker {
	return healthz.NamedCheck("definitions", func(*http.Request) error {
		if err := refresher.State().Outage; errors.Is(err, catalog.ErrDefinitionsUnread) {
			return err
		}
		return nil
	})
}

// latch returns a check that passes, at no cost, from the first time that check does.
func latch(check func() error) func() error {
	var passed atomic.Bool
	return func() error {
		if passed.Load() {
			return nil
		}
		err := check()
		if err == nil {
			passed.Store(true)
		}
		return err
	}
}
