// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

package apiserver

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"runtime/debug"
	"time"

	openapinamer "k8s.io/apiserver/pkg/endpoints/openapi"
	genericapiserver "k8s.io/apiserver/pkg/server"
	"k8s.io/apiserver/pkg/server/healthz"
	"k8s.io/apiserver/pkg/util/compatibility"
	"k8s.io/klog/v2"

	"github.com/kube-categories/kube-categories/internal/version"
	"github.com/kube-categories/kube-categories/pkg/catalog"
	"github.com/kube-categories/kube-categories/pkg/discovery"
	"github.com/kube-categories/kube-categories/pkg/generated/openapi"
)

// Both count from the end of the shutdown delay. Without them, a client that
// does not read would hold up the exit for a minute or more.
const (
	// drainTimeout bounds the wait for watches and connections.
	drainTimeout = 2 * time.Second
	// exitTimeout bounds the wait for other requests.
	exitTimeout = 5 * time.Second
)

func run(ctx context.Context, o *options) error {
	klog.InfoS("Starting", "version", version.Get())
	if os.Getenv("GOGC") == "" {
		// The server is mostly idle, so its memory is dearer than its CPU.
		debug.SetGCPercent(70)
	}
	o.authentication.RemoteKubeConfigFile = cmp.Or(o.authentication.RemoteKubeConfigFile, o.kubeconfig)
	o.authorization.RemoteKubeConfigFile = cmp.Or(o.authorization.RemoteKubeConfigFile, o.kubeconfig)
	if err := o.serving.MaybeDefaultWithSelfSignedCerts("localhost", nil, nil); err != nil {
		return err
	}
	cluster, err := clientConfig(o.kubeconfig)
	if err != nil {
		return err
	}
	reader, err := discovery.NewReader(cluster)
	if err != nil {
		return err
	}
	if err := waitForCluster(ctx, o); err != nil || ctx.Err() != nil {
		return err
	}

	api, err := newAPI()
	if err != nil {
		return err
	}
	watches := make(watchSlots, o.maxWatches)
	config, err := o.serverConfig(ctx, api, watches)
	if err != nil {
		return err
	}
	o.refresher.OnReading = newObserver(watches, config.SecureServing.Cert).observe
	refresher := catalog.NewRefresher(reader, o.refresher)
	config.AddReadyzChecks(discoveryRead(refresher), frontProxyKnown(&config.Authentication))

	server, err := config.Complete(nil).New(programName, genericapiserver.NewEmptyDelegate())
	if err != nil {
		return err
	}
	server.ShutdownTimeout = drainTimeout
	if err := api.install(server, refresher); err != nil {
		return err
	}

	// Requests are still served during the shutdown delay, so readings outlast ctx.
	reading, stopReading := context.WithCancel(context.WithoutCancel(ctx))
	defer stopReading()
	go refresher.Run(reading)
	return serve(ctx, server)
}

// serve runs the server until ctx is done and it has drained, or has had time to.
func serve(ctx context.Context, server *genericapiserver.GenericAPIServer) error {
	done := make(chan error, 1)
	go func() { done <- server.PrepareRun().RunWithContext(ctx) }()
	select {
	case err := <-done:
		return err
	case <-ctx.Done():
	}
	select {
	case err := <-done:
		return err
	case <-time.After(server.ShutdownDelayDuration + exitTimeout):
		klog.InfoS("Exiting with requests still in flight")
		return nil
	}
}

func (o *options) serverConfig(ctx context.Context, api *api, watches watchSlots) (*genericapiserver.Config, error) {
	config := genericapiserver.NewConfig(api.codecs)
	config.EffectiveVersion = compatibility.DefaultBuildEffectiveVersion()
	config.EnableProfiling = o.profiling
	config.MaxRequestsInFlight = o.maxRequestsInFlight
	config.ShutdownDelayDuration = o.shutdownDelay
	config.ShutdownWatchTerminationGracePeriod = drainTimeout
	config.LongRunningFunc = exemptProbes(config.LongRunningFunc)
	config.BuildHandlerChainFunc = func(handler http.Handler, c *genericapiserver.Config) http.Handler {
		handler = withCompressionCache(handler)
		handler = withWatchLimit(handler, watches, c.Serializer)
		handler = genericapiserver.DefaultBuildHandlerChain(handler, c)
		// The extra time lets a request that times out be told so.
		handler = withWriteDeadline(handler, c.RequestTimeout+5*time.Second)
		return withConnectionShedding(ctx, handler)
	}

	namer := openapinamer.NewDefinitionNamer(api.scheme)
	config.OpenAPIConfig = genericapiserver.DefaultOpenAPIConfig(openapi.GetOpenAPIDefinitions, namer)
	config.OpenAPIConfig.Info.Title, config.OpenAPIConfig.Info.Version = "kube-categories", version.Get()
	config.OpenAPIV3Config = genericapiserver.DefaultOpenAPIV3Config(openapi.GetOpenAPIDefinitions, namer)
	config.OpenAPIV3Config.Info = config.OpenAPIConfig.Info

	if err := o.serving.ApplyTo(&config.SecureServing, &config.LoopbackClientConfig); err != nil {
		return nil, fmt.Errorf("setting up serving: %w", err)
	}
	if err := o.authentication.ApplyTo(&config.Authentication, config.SecureServing, config.OpenAPIConfig); err != nil {
		return nil, fmt.Errorf("setting up authentication: %w", err)
	}
	if err := o.authorization.ApplyTo(&config.Authorization); err != nil {
		return nil, fmt.Errorf("setting up authorization: %w", err)
	}
	return config, nil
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

// frontProxyKnown passes once the aggregator's requests can be authenticated.
// Its CA is loaded in the background, after the server has begun to listen.
func frontProxyKnown(authentication *genericapiserver.AuthenticationInfo) healthz.HealthChecker {
	return healthz.NamedCheck("front-proxy-ca", func(*http.Request) error {
		if len(authentication.RequestHeaderConfig.CAContentProvider.CurrentCABundleContent()) == 0 {
			return errors.New("the cluster's requestheader-client-ca-file has not been loaded yet")
		}
		return nil
	})
}
