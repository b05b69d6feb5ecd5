// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

package e2e

import (
	"errors"
	"net/http"
	"strings"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"

	"github.com/kube-categories/kube-categories/test/harness"
)

func TestStalledWatcherLimitAndShutdown(t *testing.T) {
	e, server := served(t, "--max-watches=3", "--shutdown-delay-duration=8s", "--poll-interval=100ms")
	ctx := t.Context()

	// This category is larger than the buffers between the server and a client.
	huge := metav1.APIResource{Name: "huges", Kind: strings.Repeat("K", 5<<20), Categories: []string{"huge"}}
	_, err := e.StartExtension(ctx, "huge.example.com", huge)
	e.ok(err)
	e.waitForCategory("huge", complete)
	for _, query := range []string{"", "?watch=1&timeoutSeconds=3"} {
		req, err := http.NewRequestWithContext(ctx, http.MethodGet, server.URL(categoriesPath+query), http.NoBody)
		e.ok(err)
		req.Header.Set("Accept-Encoding", "identity")
		unread, err := server.Admin.Do(req)
		e.ok(err)
		defer func() { _ = unread.Body.Close() }()
	}

	w, err := e.catm.Watch(ctx, metav1.ListOptions{FieldSelector: "metadata.name=huge"})
	e.ok(err)
	equal(t, e.nextEvent(w), "ADDED huge")
	for i := range 3 {
		e.install(takos([][]string{{"huge"}, nil}[i%2]...))
		equal(t, e.nextEvent(w), "MODIFIED huge")
	}

	// client-go turns a cut connection into a clean end, but net/http does not.
	ended := make(chan error, 1)
	go func() {
		_, err := e.Admin.Get(ctx, categoriesPath+"?watch=1&fieldSelector=metadata.name%3Dall")
		ended <- err
	}()
	// The stalled watch is past its timeout, but counts while its handler is stuck.
	e.waitForMetric(server, "kube_categories_open_watches", 3)
	refused := e.wantStatus(e.Admin, harness.APIPath+"/resourcememberships?watch=1", http.StatusTooManyRequests, "limit of 3 open watches")
	equal(t, refused.Header.Get("Retry-After"), "1")

	server.Terminate()
	e.eventually(func() error {
		resp, err := harness.Do(ctx, server.Admin, http.MethodGet, server.URL("/readyz"), nil)
		return errors.Join(err, differ(resp.Code, http.StatusInternalServerError))
	})
	e.category("all") // It still serves.
	equal(t, e.nextEvent(w), "closed")
	e.ok(<-ended)
	e.ok(server.Wait(20 * time.Second))
}

func TestStartsInAnyOrder(t *testing.T) {
	e := bare(t)
	ctx, port := t.Context(), harness.FreePort()
	account, err := e.Install(ctx)
	e.ok(err)
	e.ok(e.Register(ctx, port))
	e.kubectl("wait --for=condition=Available=false apiservice/" + harness.APIService)

	e.KillAPIServer()
	server, err := e.StartServer(account, port)
	e.ok(err)
	e.servers = append(e.servers, server)
	e.waitForOutput(server.Process, "retrying with backoff")
	_, err = server.Get(ctx, "/livez")
	e.ok(err)
	if _, err := server.Get(ctx, "/readyz"); err == nil {
		t.Error("ready without a cluster")
	}
	impatient, err := e.StartServer(account, harness.FreePort())
	e.ok(err)
	e.waitForOutput(impatient.Process, "retrying with backoff")
	impatient.Terminate()
	e.ok(impatient.Wait(harness.Patience))
	equal(t, len(complaint.FindAllString(server.Log(), -1)), 1)

	e.ok(e.StartAPIServer(ctx))
	e.ok(e.WaitForAPI(ctx))
	equal(t, names(e.category("all").Members), bareAll)
}

func TestProbesPassWhileMainServerHangs(t *testing.T) {
	e, server := served(t, "--max-requests-inflight=1", "--discovery-timeout=4s", "--authorization-webhook-cache-authorized-ttl=1h")
	ctx := t.Context()
	e.kubectl("create clusterrolebinding viewer --clusterrole=kube-categories-viewer --user=viewer")
	viewer := e.NewUser("viewer")
	e.waitUntilServed(viewer, categoriesPath)
	anonymous, err := rest.HTTPClientFor(rest.AnonymousClientConfig(viewer.Config))
	e.ok(err)
	status := func(client *http.Client, path string) int {
		resp, _ := harness.Do(ctx, client, http.MethodGet, server.URL(path), nil)
		return resp.Code
	}
	equal(t, status(viewer.HTTP, categoriesPath), http.StatusOK) // The replica now remembers the grant.

	thaw, err := e.FreezeAPIServer(ctx)
	e.ok(err)
	codes := make(chan int, 2)
	for range cap(codes) {
		go func() { codes <- status(viewer.HTTP, categoriesPath) }()
	}
	equal(t, <-codes, http.StatusTooManyRequests)
	equal(t, status(anonymous, "/livez"), http.StatusOK)
	equal(t, status(anonymous, "/readyz"), http.StatusOK)
	equal(t, <-codes, http.StatusServiceUnavailable)

	thaw()
	e.waitForCategory("all", complete)
}
