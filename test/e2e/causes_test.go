// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

package e2e

import (
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/kube-categories/kube-categories/test/recorded"
)

// serveLogs stands in for the kubelet of the recordings' nodes, which it points at itself.
// It ends each log with an escape sequence and with what was asked for.
func (e *env) serveLogs(recordings []*recorded.Recording) {
	e.t.Helper()
	logs := map[string]string{}
	kubelet := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		key := strings.TrimPrefix(r.URL.Path, "/containerLogs/")
		if r.FormValue("previous") == "true" {
			key += "/previous"
		}
		_, _ = io.WriteString(w, logs[key]+"\x1b[2J"+key+"\n")
	}))
	e.t.Cleanup(kubelet.Close)
	for _, r := range recordings {
		for key, log := range r.Logs {
			logs[r.Namespace+"/"+key] = log
		}
		for _, o := range r.Objects {
			if o.GetKind() == "Node" {
				e.ok(unstructured.SetNestedSlice(o.Object, []any{map[string]any{"type": "InternalIP", "address": "127.0.0.1"}}, "status", "addresses"))
				e.ok(unstructured.SetNestedField(o.Object, int64(kubelet.Listener.Addr().(*net.TCPAddr).Port), "status", "daemonEndpoints", "kubeletEndpoint", "Port"))
			}
		}
	}
}

// reloadSlowCrash moves a recording to the present again, since its pod is Ready two minutes later.
func (e *env) reloadSlowCrash() *recorded.Recording {
	e.t.Helper()
	all := recorded.Incidents(e.t)
	r := all[slices.IndexFunc(all, func(r *recorded.Recording) bool { return r.Name == "slow-crash" })]
	r.Objects = slices.DeleteFunc(r.Objects, func(o *unstructured.Unstructured) bool { return o.GetNamespace() == "" })
	e.ok(recorded.Load(e.t.Context(), e.Cluster, r))
	return r
}

func TestStatusOfIncidents(t *testing.T) {
	incidents := recorded.Incidents(t)
	e := bare(t)
	e.serveLogs(incidents)
	e.ok(recorded.Load(t.Context(), e.Cluster, incidents...))
	// No controller aggregates these rules into the role "view" here.
	e.kubectl("create clusterrolebinding viewer --clusterrole=system:aggregate-to-view --user=viewer")
	e.eventually(func() error { return differ(e.try("auth can-i list pods --as viewer").code, 0) })
	in := func(name string) string {
		return " -n " + incidents[slices.IndexFunc(incidents, func(r *recorded.Recording) bool { return r.Name == name })].Namespace
	}

	for _, incident := range incidents {
		t.Run(incident.Name, func(t *testing.T) {
			e := e.within(t)
			if incident.Name == "slow-crash" {
				e.reloadSlowCrash()
			}
			for flags, withLogs := range map[string]bool{"": false, "--as viewer --ignore-forbidden --logs": true} {
				r := e.try("category status -n " + incident.Namespace + " " + flags)
				incident.Check(t, r.stdout, withLogs)
				equal(t, r.code, 2*min(len(incident.Cause), 1))
			}
		})
	}

	t.Run("a denied look-up proves nothing", func(t *testing.T) {
		e := e.within(t)
		e.kubectl("delete secret web-tls" + in("web"))
		r := e.try("category status ingresses --show-ready" + in("web"))
		contains(t, r.stdout, `Warning: ingress.networking.k8s.io/web: secret "web-tls" not found`)
		equal(t, r.code, 0)
		equal(t, e.try("category status ingresses --as viewer"+in("web")), result{stdout: "1 object: 1 Ready.\n"})

		e.kubectl("create role pods --verb=list --resource=pods" + in("liveness-kills"))
		e.kubectl("create rolebinding pods --role=pods --user=jane" + in("liveness-kills"))
		e.eventually(func() error { return differ(e.try("auth can-i list pods --as jane"+in("liveness-kills")).code, 0) })
		report, code := e.report("status pods --logs --as jane" + in("liveness-kills"))
		equal(t, fmt.Sprintln(code, report.Complete, report.Items[0].Reason), "2 true CrashLoopBackOff\n")
	})

	t.Run("logs are escaped, and shown once for each row", func(t *testing.T) {
		e := e.within(t)
		out := e.try("category status deploy/mail --logs" + in("crash")).stdout
		t.Log("\n" + out)
		contains(t, out, "\ndeployment.apps/mail ", "\n replicaset.apps/mail-", "\n pod/mail-", `| \x1b[2J`, "/app/previous\n")
		equal(t, strings.Count(out, "SMTP_HOST"), 1)
	})

	t.Run("JSON has the UID and the evidence", func(t *testing.T) {
		e := e.within(t)
		var report struct {
			Items []struct {
				UID      string
				Evidence []struct{ Source, Reason string }
			}
		}
		e.ok(json.Unmarshal([]byte(e.try("category status pods -o json"+in("new-cause")).stdout), &report))
		equal(t, report.Items[0].UID, e.kubectl("get pods -o jsonpath={.items[0].metadata.uid}"+in("new-cause")))
		equal(t, fmt.Sprint(report.Items[0].Evidence), "[{Event Unhealthy} {Container } {Status ContainersNotReady}]")
	})

	t.Run("wait gives the causes, and passes history", func(t *testing.T) {
		e := e.within(t)
		r := e.try("category wait deployments --timeout 0 -o wide" + in("missing-configmap"))
		contains(t, r.stdout, `configmap "settings" not found`)
		equal(t, r.code, 2)
		for _, name := range []string{"job-retried", "unused-claim", "scaled-to-zero"} {
			equal(t, e.try("category wait --everything --timeout 1m"+in(name)).code, 0)
		}
	})

	t.Run("a Deployment does not pass between the crashes of its pod", func(t *testing.T) {
		e := e.within(t)
		crashing := e.reloadSlowCrash()
		for _, command := range []string{"status deployments", "wait deployments --timeout 0"} {
			r := e.try("category " + command + in("slow-crash"))
			crashing.Check(t, r.stdout, false)
			equal(t, r.code, 2)
		}
	})

	t.Run("wait notices a repaired reference", func(t *testing.T) {
		e := e.within(t)
		waiting := e.background(e.Admin.KubectlCommand(t.Context(), strings.Fields("category wait ingresses"+in("ingress-service"))...))
		e.waitForOutput(waiting, "0 of 1 ready")
		e.kubectl("create service externalname shop-web --external-name shop.example.com" + in("ingress-service"))
		e.ok(waiting.Wait(time.Minute))
	})
}

func TestStatusOfDumps(t *testing.T) {
	for _, c := range []struct {
		dump        string
		lines, code int
		want        []string
	}{
		{"openshift-aws-2021", 12, 0, nil},
		{"openshift-metal-2021", 30, 2, []string{"Role.rbac.authorization.k8s.io", "is invalid"}},
	} {
		t.Run(c.dump, func(t *testing.T) {
			dump := recorded.Dump(t, c.dump)
			e := bare(t)
			e.ok(recorded.Load(t.Context(), e.Cluster, dump))
			e.waitForTypes(dump.Types)
			r := e.try("category status -A --allow unknown")
			t.Log("\n" + r.stdout + r.stderr)
			contains(t, strings.Join(strings.Fields(r.stdout), " "), c.want...)
			if lines := strings.Count(r.stdout+r.stderr, "\n"); lines > c.lines || r.code != c.code {
				t.Errorf("got %d lines and exit code %d", lines, r.code)
			}
			contains(t, e.try("category status -A --show-ready -o name").stdout, "\nnode/", "\nclusteroperator.config.openshift.io/")
		})
	}
}
