// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

// Package bench measures the plugin and the server on a real control plane,
// side by side with their peers. docs/reference/performance.md has the results.
package bench

import (
	"context"
	"slices"
	"testing"
	"time"

	"github.com/kube-categories/kube-categories/test/corpus"
	"github.com/kube-categories/kube-categories/test/harness"
)

const patience = 5 * time.Minute

// readerRole lets the group "readers" and our server read everything.
const readerRole = `
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: reader}
rules: [{apiGroups: ["*"], resources: ["*"], verbs: [get, list, watch]}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: reader}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: reader}
subjects:
  - {kind: Group, name: readers}
  - {kind: ServiceAccount, name: kube-categories, namespace: kube-categories}`

// cluster is a control plane with a user who, unlike an administrator, is under flow control.
type cluster struct {
	*harness.Cluster
	user *harness.User
	// managed are the members of that category, and managedObjects counts their objects.
	managed        []corpus.CRD
	managedObjects int
}

// shared is the cluster that withCRDs returns.
var shared *cluster

func TestMain(m *testing.M) {
	m.Run()
	if shared != nil {
		shared.Stop()
	}
}

func must(b *testing.B, err error) {
	b.Helper()
	if err != nil {
		b.Fatal(err)
	}
}

func start(b *testing.B) *cluster {
	b.Helper()
	c, err := harness.Start(b.Context())
	must(b, err)
	if err := c.Apply(b.Context(), readerRole); err != nil {
		c.Stop()
		b.Fatal(err)
	}
	return &cluster{Cluster: c, user: c.NewUser("reader", "readers")}
}

// withoutCRDs returns an empty cluster for b alone.
func withoutCRDs(b *testing.B) *cluster {
	b.Helper()
	c := start(b)
	b.Cleanup(c.Stop)
	return c
}

// withCRDs returns the shared cluster, with 2,262 CRDs and so many objects in
// "managed". Objects are never removed, so benchmarks that need more come later.
func withCRDs(b *testing.B, objects int) *cluster {
	b.Helper()
	if shared == nil {
		ecosystem, err := corpus.Ecosystem()
		must(b, err)
		provider, err := corpus.Provider()
		must(b, err)
		shared = start(b)
		crds := slices.Concat(ecosystem, provider)
		shared.managed = slices.DeleteFunc(provider, func(crd corpus.CRD) bool { return !slices.Contains(crd.Categories, "managed") })
		must(b, corpus.Store(b.Context(), shared.Cluster, crds...))
	}
	c := shared
	if objects < c.managedObjects {
		b.Fatalf("an earlier benchmark left %d objects, and this one needs %d", c.managedObjects, objects)
	}
	if objects > c.managedObjects {
		must(b, c.Store(b.Context(), customObjects(c.managed, "default", c.managedObjects, objects)))
		c.managedObjects = objects
		// The first list of a type makes kube-apiserver build its cache, whoever asks.
		c.eventually(b, c.plugin("get", "get managed -A -o name", "/object-", objects).run)
	}
	c.settle(b)
	return c
}

// eventually repeats check, but not so often that it would slow down what it waits for.
func (c *cluster) eventually(b *testing.B, check func(context.Context) error) {
	b.Helper()
	for deadline := time.Now().Add(patience); ; time.Sleep(time.Second) {
		if err := check(b.Context()); err == nil || time.Now().After(deadline) {
			must(b, err)
			return
		}
	}
}

// settle waits until kube-apiserver has finished the work that a set-up gave it.
func (c *cluster) settle(b *testing.B) {
	b.Helper()
	for deadline := time.Now().Add(patience); time.Now().Before(deadline); {
		millicores := cpuMeter(b, c.APIServerPID())
		time.Sleep(time.Second)
		if millicores() < 500 { // The caches of 2,060 types alone take 200.
			return
		}
	}
	b.Fatal("kube-apiserver stays busy")
}

// serve runs a new replica, whose memory owes nothing to earlier work, until b ends.
func (c *cluster) serve(b *testing.B, flags ...string) *harness.Server {
	b.Helper()
	server, err := c.Serve(b.Context(), flags...)
	must(b, err)
	b.Cleanup(func() {
		_, err := c.Admin.Kubectl(context.Background(), "delete", "apiservice/"+harness.APIService, "service/kube-categories", "-n", harness.Namespace)
		server.Kill()
		must(b, err)
	})
	return server
}
