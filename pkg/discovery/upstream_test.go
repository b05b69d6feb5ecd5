// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

package discovery

import (
	"errors"
	"fmt"
	"net/http"
	"strings"
	"testing"

	apidiscoveryv2 "k8s.io/api/apidiscovery/v2"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	discoveryendpoint "k8s.io/apiserver/pkg/endpoints/discovery/aggregated"
	"k8s.io/apiserver/pkg/server/healthz"
)

// These tests run the handlers of k8s.io/apiserver, which is newer than any kube-apiserver that we can start.

func TestDiscoveryIsTheAnsweringServersOwn(t *testing.T) {
	own := discoveryendpoint.NewResourceManager("apis")
	own.AddGroupVersion("apps", apidiscoveryv2.APIVersionDiscovery{Version: "v1", Resources: []apidiscoveryv2.APIResourceDiscovery{
		{Resource: "deployments", ResponseKind: &metav1.GroupVersionKind{Kind: "Deployment"}},
	}})
	for name, withPeers := range map[string]http.Handler{"with peers": aggregated("apps", "deployments", "deleted"), "alone": nil} {
		t.Run(name, func(t *testing.T) {
			s, r := start(t)
			s.set("/apis", discoveryendpoint.WrapAggregatedDiscoveryToHandler(status(http.StatusGone), own, withPeers).ServeHTTP)
			if doc := wantDocument(t, r, "v1/pods apps/v1/deployments"); !doc.Conditional {
				t.Error("the document has no ETag")
			}
		})
	}
}

func TestSickKMSDoesNotFailAReading(t *testing.T) {
	numbered := func(n int) (names []string) {
		for i := range n {
			names = append(names, fmt.Sprint("kms-provider-", i))
		}
		return names
	}
	for name, test := range map[string]struct {
		failing []string
		// mayRun is false if no failing check may be run at all, since it could hang.
		mayRun, ready bool
	}{
		"one check for all":    {failing: []string{"kms-providers"}, ready: true},
		"one check for each":   {failing: numbered(3), ready: true},
		"a hundred providers":  {failing: numbered(100), mayRun: true, ready: true},
		"while it is starting": {failing: append(numbered(100), "poststarthook/crd-informer-synced"), mayRun: true},
	} {
		t.Run(name, func(t *testing.T) {
			checks := []healthz.HealthChecker{healthz.PingHealthz}
			for _, name := range test.failing {
				checks = append(checks, healthz.NamedCheck(name, func(*http.Request) error {
					if !test.mayRun {
						t.Errorf("%s was run", name)
					}
					return errors.New("sick")
				}))
			}
			mux := http.NewServeMux()
			healthz.InstallReadyzHandler(mux, checks...)
			s, r := start(t)
			s.set("/readyz", mux.ServeHTTP)
			r.Warn = func(message string) { t.Errorf("got the warning %q", message) }
			if _, err := r.Read(t.Context()); (err == nil) != test.ready || err != nil && !strings.Contains(err.Error(), "not ready") {
				t.Errorf("got %v, want ready=%t", err, test.ready)
			}
		})
	}
}
