// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

package e2e

import (
	"bufio"
	"net/http"
	"strings"
	"testing"

	"github.com/kube-categories/kube-categories/test/harness"
)

// The name puts this among the tests that `make test-compat` runs on older clusters.
func TestDiscoveryOfTheDefinitionsCRD(t *testing.T) {
	e := bare(t)
	ctx := t.Context()
	account, err := e.Install(ctx)
	e.ok(err)
	grant := func() {
		e.kubectl("apply --server-side --force-conflicts -f", harness.Path("artifacts/manifests/rbac.yaml"))
	}
	// revoke leaves the grants of the releases that had no definitions.
	revoke := func() {
		t.Helper()
		e.kubectl("patch clusterrole kube-categories-server --type=json -p",
			`[{"op":"test","path":"/rules/3/resources","value":["categorydefinitions"]},{"op":"remove","path":"/rules/3"}]`)
		e.eventually(func() error {
			return differ(e.request(account, http.MethodGet, definitionsPath).Code, http.StatusForbidden)
		})
	}
	ask := func(s *harness.Server, path string) harness.Response {
		t.Helper()
		resp, err := harness.Do(ctx, s.Admin, http.MethodGet, s.URL(path), nil)
		e.ok(err)
		return resp
	}
	waitFor := func(s *harness.Server, path string, code int) {
		t.Helper()
		e.eventually(func() error { return differ(ask(s, path).Code, code) })
	}

	revoke()
	running := e.startReplica(account, harness.FreePort())
	e.ok(e.Register(ctx, running.Port))
	e.ok(e.WaitForAPI(ctx))
	e.wantStatus(e.Admin, categoriesPath+"/data.acme", http.StatusNotFound)
	e.wantQuietLog(running)

	// The CRD comes without the grant, to one replica that runs and one that starts.
	e.installDefinitionsCRD()
	contains(t, e.applyDefinition(e.Admin, "all", including("secrets")).Error(), "must have a dot")
	e.putDefinition("data.acme", including("secrets"))
	starting, err := e.StartServer(account, harness.FreePort())
	e.ok(err)
	e.servers = append(e.servers, starting)
	for _, s := range []*harness.Server{running, starting} {
		e.eventually(func() error {
			_, err := s.Get(ctx, categoriesPath+"/data.acme")
			return wantDenial(err, "have not been read yet: not allowed to list CategoryDefinitions")
		})
		for _, path := range []string{"/data.acme", "/data.acme?resourceVersion=0", "", "?resourceVersion=0", "?watch=1"} {
			equal(t, ask(s, categoriesPath+path).Code, http.StatusServiceUnavailable)
		}
		contains(t, string(ask(s, "/readyz").Body), "[-]definitions failed")
		e.waitForOutput(s.Process, "Cannot follow the CategoryDefinitions")
		equal(t, ask(s, "/livez").Code, http.StatusOK)
	}
	grant()
	for _, s := range []*harness.Server{running, starting} {
		e.ok(s.WaitReady(ctx))
		contains(t, string(ask(s, categoriesPath+"/data.acme?resourceVersion=0").Body), `"name":"secrets"`)
	}
	starting.Kill()

	// A restart of kube-apiserver deletes nothing, and edits go on after it.
	events := bufio.NewScanner(e.stream(running.Admin, running.URL(categoriesPath+"?watch=1&timeoutSeconds=180&fieldSelector=metadata.name%3Ddata.acme"), nil))
	e.KillAPIServer()
	e.ok(e.StartAPIServer(ctx))
	e.waitForDefinitionsCRD()
	e.putDefinition("data.acme", including("pods"))
	for events.Scan() && !strings.Contains(events.Text(), `"name":"pods"`) {
		contains(t, events.Text(), `"name":"secrets"`)
		lacks(t, events.Text(), "DELETED")
	}
	contains(t, events.Text(), "MODIFIED")

	// The replica keeps the definitions while it cannot read them, and stays ready.
	const failing = "kube_categories_definitions_failing"
	e.waitForMetric(running, failing, 0)
	revoke()
	e.putDefinition("data.acme", including("services"))
	e.waitForMetric(running, failing, 1)
	waitFor(running, categoriesPath+"/data.acme", http.StatusOK)
	contains(t, string(ask(running, categoriesPath+"/data.acme").Body), `"name":"pods"`)
	equal(t, ask(running, "/readyz").Code, http.StatusOK)

	// The CRD goes, comes and goes again, with the grant and without.
	e.kubectl("delete crd", definitionsCRD)
	waitFor(running, categoriesPath+"/data.acme", http.StatusNotFound)
	e.installDefinitionsCRD()
	waitFor(running, categoriesPath+"/all", http.StatusServiceUnavailable)
	e.kubectl("delete crd", definitionsCRD)
	waitFor(running, categoriesPath+"/all", http.StatusOK)
	e.ok(running.WaitReady(ctx))
	e.waitForMetric(running, failing, 0)

	grant()
	e.installDefinitionsCRD()
	e.putDefinition("data.acme", including("secrets"))
	waitFor(running, categoriesPath+"/data.acme", http.StatusOK)
	e.kubectl("delete crd", definitionsCRD)
	waitFor(running, categoriesPath+"/data.acme", http.StatusNotFound)
	equal(t, ask(running, "/readyz").Code, http.StatusOK)
}
