// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

package cli

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"path"
	"strings"
	"testing"

	"k8s.io/client-go/rest"
)

// withObjects serves two pods, a service and a secret in the namespace "team". Deployments are forbidden.
func withObjects(t *testing.T) *fakeCluster {
	t.Helper()
	items := map[string]string{
		"pods": `{"metadata":{"name":"well"},"status":{"phase":"Succeeded"}},
			{"metadata":{"name":"evicted"},"status":{"phase":"Failed","reason":"Evicted"}}`,
		"services": `{"metadata":{"name":"web"}}`,
		"secrets":  `{"metadata":{"name":"key","deletionTimestamp":"2026-01-01T00:00:00Z","finalizers":["example.com/hold"]}}`,
	}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch last := path.Base(r.URL.Path); {
		case !strings.Contains(r.URL.Path, "/namespaces/team"):
			w.WriteHeader(http.StatusNotFound)
		case last == "deployments":
			w.WriteHeader(http.StatusForbidden)
		default:
			_, _ = fmt.Fprintf(w, `{"kind":"List","items":[%s]}`, items[last])
		}
	}))
	t.Cleanup(server.Close)
	pods := resource("Pod", "all")
	pods.HasStatus = true
	c := newCluster()
	c.doc.Load().GroupVersions[0].Resources[0] = pods
	c.server = &rest.Config{Host: server.URL}
	return c
}

func TestGet(t *testing.T) {
	const denied, found = "access is forbidden to 1 type", "pod/well\npod/evicted\nservice/web\n"
	expect(t, withObjects(t), map[string]result{
		"get all -o name":                    {found, denied, exitIncomplete},
		"get all -o name --ignore-forbidden": {found, denied, exitOK},
		"get all -o name --api-group core":   {Stdout: found},
		"get all --omitted -o name":          {"secret/key\n", "Leaving out events", exitOK},
		"get pods,secrets --count":           {Stdout: "NAME COUNT\npods 2\nsecrets 1\n"},
		"get pods,secrets --terminating":     {Stdout: "NAME AGE FINALIZERS\nsecret/key <unknown> example.com/hold\n"},
		"get pods --not-ready":               {Stdout: "NAME AGE WHY\nevicted <unknown> Failed: Evicted\n"},
		"get services --not-ready":           {Stderr: "No resources found in team namespace."},

		"status -o name": {"pod/evicted\nsecret/key\n", denied, exitFindings},
		"status -o name --allow failed,terminating": {"pod/evicted\nsecret/key\n", denied, exitIncomplete},
		"status services":     {Stdout: "1 object: 1 Ready.\n"},
		"status --allow sick": {"", `"sick" is not one of`, exitError},
	})
}
