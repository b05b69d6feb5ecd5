// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

package apiserver

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"
	"time"

	"k8s.io/client-go/rest"
	"k8s.io/component-base/metrics"

	"github.com/kube-categories/kube-categories/internal/cluster/definitions"
	configv1alpha1 "github.com/kube-categories/kube-categories/pkg/apis/config/v1alpha1"
	"github.com/kube-categories/kube-categories/pkg/catalog"
	"github.com/kube-categories/kube-categories/pkg/discovery"
)

// definedCluster has one definition, and the faults that a real cluster cannot be made to show.
type definedCluster struct {
	doc *discovery.Document
	err error
	// refusals is how many lists fail, with the status code, before one succeeds.
	refusals int64
	code     int
	requests atomic.Int64
}

var docWithCRD = &discovery.Document{GroupVersions: []discovery.GroupVersion{
	{Group: configv1alpha1.GroupName, Version: "v1alpha1", Resources: []discovery.Resource{{Plural: "categorydefinitions"}}},
}}

func (c *definedCluster) Read(context.Context) (*discovery.Document, error) { return c.doc, c.err }

func (c *definedCluster) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Content-Type", "application/json")
	switch {
	case c.requests.Add(1) <= c.refusals:
		w.WriteHeader(c.code)
	case r.URL.Query().Has("watch"):
		<-r.Context().Done()
	default:
		_, _ = fmt.Fprint(w, `{"items":[{"metadata":{"name":"data.acme"}}]}`)
	}
}

func (c *definedCluster) source(t *testing.T) *definedSource {
	server := httptest.NewServer(c)
	t.Cleanup(server.Close)
	client, err := definitions.NewClient(&rest.Config{Host: server.URL})
	if err != nil {
		t.Fatal(err)
	}
	s := &definedSource{
		discovery: c, client: client, timeout: time.Minute,
		refresh: func(context.Context) {}, failing: metrics.NewGauge(&metrics.GaugeOpts{Name: "unregistered"}),
	}
	t.Cleanup(func() {
		if s.cache != nil {
			s.cache.stop()
		}
	})
	return s
}

func TestDefinitionsAreNotAskedForWithoutTheCRD(t *testing.T) {
	c := &definedCluster{doc: &discovery.Document{}}
	s := c.source(t)
	if doc, err := s.Read(t.Context()); doc != c.doc || err != nil || s.cache != nil {
		t.Errorf("got %+v, %v and the cache %+v", doc, err, s.cache)
	}
}

func TestDefinitionsSurviveALateGrantAndPartialDiscovery(t *testing.T) {
	c := &definedCluster{doc: docWithCRD, refusals: 1, code: http.StatusForbidden}
	s := c.source(t)
	for _, c.doc = range []*discovery.Document{docWithCRD, {}} {
		if doc, err := s.Read(t.Context()); err != nil || len(doc.Definitions) != 1 {
			t.Fatalf("for %+v: got %+v, %v", c.doc, doc, err)
		}
	}
}

func TestDefinitionsStayUnreadWhileDiscoveryFailsOrIsPartial(t *testing.T) {
	c := &definedCluster{refusals: 1000, code: http.StatusServiceUnavailable}
	s := c.source(t)
	expired, cancel := context.WithCancel(t.Context())
	cancel()
	for _, reading := range []struct {
		doc *discovery.Document
		err error
	}{{doc: docWithCRD}, {err: errors.New("down")}, {doc: &discovery.Document{}}} {
		c.doc, c.err = reading.doc, reading.err
		if _, err := s.Read(expired); !errors.Is(err, catalog.ErrDefinitionsUnread) {
			t.Errorf("after the reading %+v: got %v", reading, err)
		}
	}
}
