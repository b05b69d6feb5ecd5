// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

package main

import (
	"bytes"
	"context"
	"fmt"
	"hash/crc32"
	"log"
	"math/rand/v2"
	"net/http"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/rest"

	"github.com/kube-categories/kube-categories/test/corpus"
	"github.com/kube-categories/kube-categories/test/harness"
)

const (
	managedObjects = 420
	roundTrip      = 30 * time.Millisecond
	// getRounds is high because a collection in kube-apiserver takes as long as a run.
	getRounds       = 41
	bareConcurrency = 64
)

// getter is an ordinary user, and so under flow control, who may read everything.
type getter struct {
	*harness.User
	cluster *harness.Cluster
	// distant is the main server, a round trip away.
	distant string
}

func newGetter(ctx context.Context, cluster *harness.Cluster) (*getter, error) {
	distant, err := cluster.Distant(roundTrip)
	if err != nil {
		return nil, err
	}
	return &getter{cluster.NewUser("getter"), cluster, distant}, cluster.Apply(ctx, `
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: getter}
rules: [{apiGroups: ["*"], resources: ["*"], verbs: [get, list, watch]}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: getter}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: getter}
subjects: [{kind: User, name: getter}]`)
}

// objectsOf returns the client for a CRD's objects, and one of them that is Ready and has so many bytes of padding.
func objectsOf(admin *harness.User, crd corpus.CRD, namespace, name string, padding int) (dynamic.ResourceInterface, *unstructured.Unstructured) {
	served := crd.Versions[slices.IndexFunc(crd.Versions, func(v corpus.Version) bool { return v.Served })]
	gv, object := schema.GroupVersion{Group: crd.Group, Version: served.Name}, &unstructured.Unstructured{}
	utilruntime.Must(object.UnmarshalJSON(fmt.Appendf(nil, `{"apiVersion":%q,"kind":%q,"metadata":{"name":%q},"status":{"conditions":[{"type":"Ready","status":"True"}]}}`, gv, crd.Kind, name)))
	// Values that differ keep the objects from compressing better than real ones.
	random := rand.New(rand.NewPCG(uint64(crc32.ChecksumIEEE([]byte(name))), 0))
	const fieldSize = 50 // With its entry in managedFields.
	for i := range padding / fieldSize {
		utilruntime.Must(unstructured.SetNestedField(object.Object, fmt.Sprintf("value-%014x", random.Uint64()>>8), "spec", fmt.Sprint("field", i)))
	}
	if crd.Scope == "Namespaced" {
		object.SetNamespace(namespace)
	}
	return admin.Dynamic.Resource(gv.WithResource(crd.Plural)).Namespace(object.GetNamespace()), object
}

// createObjects makes n objects, spread evenly over the CRDs.
func createObjects(ctx context.Context, admin *harness.User, crds []corpus.CRD, namespace string, n, padding int) error {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(32)
	for i := range n {
		group.Go(func() error {
			client, object := objectsOf(admin, crds[i*len(crds)/n], namespace, fmt.Sprint("object-", i), padding)
			_, err := client.Create(ctx, object, metav1.CreateOptions{})
			return err
		})
	}
	return group.Wait()
}

// get measures `get managed -A`. kubectl takes minutes, and runs only if its part is wanted.
func (b *bench) get(ctx context.Context) error {
	g, err := newGetter(ctx, b.cluster)
	if err != nil {
		return err
	}
	provider, err := corpus.Provider()
	if err != nil {
		return err
	}
	managed := slices.DeleteFunc(provider, func(crd corpus.CRD) bool { return !slices.Contains(crd.Categories, "managed") })
	if err := createObjects(ctx, b.cluster.Admin, managed, "default", managedObjects, 0); err != nil {
		return err
	}
	// The first list of a CRD makes kube-apiserver build its storage, whoever asks.
	if err := harness.Eventually(ctx, g.run(ctx, "kubectl-category", g.Config.Host).operation); err != nil {
		return err
	}

	if wanted("status") {
		if err := b.statusAndWait(ctx, g, managed); err != nil || *only == "status" {
			return err
		}
	}
	if err := b.getFrom(ctx, g, "loopback", g.Config.Host); err != nil {
		return err
	}
	return b.getFrom(ctx, g, fmt.Sprint(roundTrip, " away"), g.distant)
}

// getFrom measures one route to the main server.
func (b *bench) getFrom(ctx context.Context, g *getter, route, server string) error {
	plugin, kubectl := g.run(ctx, "kubectl-category", server), g.run(ctx, "kubectl", server)
	bare := timed(func() error { return g.bare(ctx, server) })
	timers := []*timer{plugin, bare}
	var levels []string
	if wanted("get-concurrency") {
		levels = []string{"16", "64", "128"}
	}
	for _, level := range levels {
		timers = append(timers, g.run(ctx, "kubectl-category", server, "--concurrency", level))
	}
	for round := range getRounds {
		// In the middle, so that a drift in the machine's speed favours neither side.
		if round == getRounds/2 && wanted("get-kubectl") {
			log.Print("Measuring: get-kubectl, ", route)
			if err := sample(kubectl); err != nil {
				return err
			}
		}
		if err := sample(timers...); err != nil {
			return err
		}
	}
	work := "`get managed -A`, " + route
	b.within(work, ms(plugin.median()), "a bare client: "+ms(bare.median()), float64(plugin.median())/float64(bare.median()), 1.5)
	if wanted("get-kubectl") {
		b.faster(work, plugin.median(), "kubectl", kubectl.median(), 150)
		b.faster("the bare client, "+route, bare.median(), "kubectl", kubectl.median(), 0)
	}
	for i, level := range levels {
		b.faster(work+", `--concurrency "+level+"`", timers[2+i].median(), "the default", plugin.median(), 0)
	}

	canI := timed(func() error {
		_, err := g.Kubectl(ctx, "category", "can-i", "list", "managed", "--server", server)
		return err
	})
	if err := sample(canI, canI, canI); err != nil {
		return err
	}
	b.add("`can-i list managed`, "+route, ms(canI.median()), "", "", "none", "")
	return nil
}

// run times a program's `get managed -A`, which must print every object.
func (g *getter) run(ctx context.Context, program, server string, flags ...string) *timer {
	return timed(func() error {
		cmd := g.Command(ctx, g.cluster.Program(program), append([]string{"get", "managed", "-A", "--server", server}, flags...)...)
		out, err := cmd.CombinedOutput()
		if n := bytes.Count(out, []byte("/object-")); err != nil || n != managedObjects {
			return fmt.Errorf("%s printed %d objects: %w: %.500s", cmd, n, err, out)
		}
		return nil
	})
}

// bare reads discovery and then each member's Table, which it does not even decode.
func (g *getter) bare(ctx context.Context, server string) error {
	config := rest.CopyConfig(g.Config)
	config.Host = server
	client, err := rest.HTTPClientFor(config)
	if err != nil {
		return err
	}
	_, lists, err := discovery.NewDiscoveryClientForConfigOrDie(config).ServerGroupsAndResources()
	if err != nil {
		return err
	}
	paths := map[string]string{}
	for _, list := range lists {
		group, _, _ := strings.Cut(list.GroupVersion, "/")
		for _, r := range list.APIResources {
			if slices.Contains(r.Categories, "managed") {
				paths[r.Name+"."+group] = "/apis/" + list.GroupVersion + "/" + r.Name
			}
		}
	}
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(bareConcurrency)
	for _, path := range paths {
		group.Go(func() error {
			_, err := getAs(ctx, client, server+path+"?limit=500", "Table")
			return err
		})
	}
	return group.Wait()
}

// getAs requests a list as one of the kinds of meta.k8s.io.
func getAs(ctx context.Context, client *http.Client, url, kind string) ([]byte, error) {
	resp, err := harness.Do(ctx, client, http.MethodGet, url, http.Header{"Accept": {"application/json;as=" + kind + ";v=v1;g=meta.k8s.io"}})
	if err == nil && resp.Code != http.StatusOK {
		err = fmt.Errorf("GET %s: %d", url, resp.Code)
	}
	return resp.Body, err
}
