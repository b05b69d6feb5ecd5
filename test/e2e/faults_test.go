// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

package e2e

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/tools/cache"

	"github.com/kube-categories/kube-categories/pkg/apis/categories/v1alpha1"
	"github.com/kube-categories/kube-categories/pkg/generated/informers"
	"github.com/kube-categories/kube-categories/test/corpus"
	"github.com/kube-categories/kube-categories/test/harness"
)

// pair is two replicas behind a balancer.
type pair struct {
	*harness.Balancer
	account  *harness.User
	replicas [2]*harness.Server
}

func (e *env) servePair(balance func() (*harness.Balancer, error), flags ...string) *pair {
	e.t.Helper()
	ctx, p := e.t.Context(), &pair{}
	var err error
	p.account, err = e.Install(ctx)
	e.ok(err)
	p.Balancer, err = balance()
	e.ok(err)
	for i := range p.replicas {
		p.replicas[i] = e.startReplica(p.account, harness.FreePort(), flags...)
		p.Add(p.replicas[i])
	}
	e.ok(e.Register(ctx, p.Port))
	e.ok(e.WaitForAPI(ctx))
	return p
}

func TestListOnOneReplicaWatchOnTheOther(t *testing.T) {
	e := bare(t)
	p := e.servePair(e.BalanceRequests)
	ctx := t.Context()
	const counter = `apiserver_request_total{code="200",component="apiserver",dry_run="",group="kube-categories.dev",resource="categorymemberships",scope="cluster",subresource="",verb="LIST"`

	for i := range 10 {
		if i%2 == 1 {
			e.category("all") // Swaps the replicas' roles.
		}
		if i == 5 {
			// A restart loses the history, but not the ability to recognize content.
			p.replicas[0].Kill()
			p.replicas[0] = e.startReplica(p.account, p.replicas[0].Port)
			e.ok(e.WaitForAPI(ctx))
		}
		list, err := e.catm.List(ctx, metav1.ListOptions{})
		e.ok(err)
		w, err := e.catm.Watch(ctx, metav1.ListOptions{ResourceVersion: list.ResourceVersion})
		e.ok(err)
		name := fmt.Sprint("round", i)
		e.install(corpus.New(fmt.Sprintf("Round%dItem", i), "example.com", name))
		equal(t, e.nextEvent(w), "ADDED "+name)
		w.Stop()
	}
	for _, replica := range p.replicas {
		if e.metric(replica, counter) == 0 {
			t.Errorf("the replica on port %d served no list", replica.Port)
		}
	}
}

func TestInformersConvergeThroughFaults(t *testing.T) {
	e := bare(t)
	p := e.servePair(e.BalanceRequests, "--profiling")
	e.install(takos("seafoods"))
	extension := e.startMetrics("metrics")
	e.waitForCategory("metrics", complete)
	survivor := p.replicas[1]
	goroutines := e.metric(survivor, "go_goroutines")

	ctx, stopInformers := context.WithCancel(t.Context())
	defer stopInformers()
	api := informers.NewSharedInformerFactory(e.Admin.Client, 0).Categories().V1alpha1()
	categories, resources := api.CategoryMemberships().Informer(), api.ResourceMemberships().Informer()
	for _, informer := range []cache.SharedIndexInformer{categories, resources} {
		_, err := informer.AddEventHandler(cache.ResourceEventHandlerFuncs{DeleteFunc: func(object any) {
			if key, _ := cache.DeletionHandlingMetaNamespaceKeyFunc(object); !strings.Contains(key, "churn") {
				t.Errorf("%s was deleted", key)
			}
		}})
		e.ok(err)
	}
	e.runInformers(ctx, categories, resources)

	churning, stopChurn := context.WithTimeout(ctx, 3*harness.Patience)
	var wg sync.WaitGroup
	defer wg.Wait()
	defer stopChurn()
	wg.Go(func() {
		step := 0
		wait.UntilWithContext(churning, func(ctx context.Context) {
			// Errors are expected while kube-apiserver is down.
			crd := corpus.New(fmt.Sprintf("Churn%dItem", step%4), "example.com", "all", fmt.Sprint("churn", step%7))
			if step++; step%3 == 0 {
				_ = corpus.Delete(ctx, e.Admin, crd)
			} else {
				_ = corpus.Put(ctx, e.Admin, crd)
			}
		}, 200*time.Millisecond)
	})
	// Each fault lasts until the informers show a change that was made during it.
	seesNewCategory := func(name string) {
		crd := corpus.New("Marker", name+".example.com", name)
		e.install(crd)
		e.eventually(func() error {
			_, categoryErr := api.CategoryMemberships().Lister().Get(name)
			_, resourceErr := api.ResourceMemberships().Lister().Get(crd.Name())
			return errors.Join(categoryErr, resourceErr)
		})
	}
	seesCompleteness := func(want bool) {
		e.eventually(func() error {
			metrics, err := api.CategoryMemberships().Lister().Get("metrics")
			if err != nil {
				return err
			}
			return differ(metrics.Status.Complete, want)
		})
	}

	p.Remove(p.replicas[0])
	p.replicas[0].Kill()
	seesNewCategory("one-replica")
	p.replicas[0] = e.startReplica(p.account, harness.FreePort())
	p.Add(p.replicas[0])

	e.KillAPIServer()
	e.ok(e.StartAPIServer(ctx))
	e.ok(e.WaitForAPI(ctx))
	seesNewCategory("restarted")

	e.ok(extension.SetDown(ctx, true))
	seesCompleteness(false)
	e.ok(extension.SetDown(ctx, false))
	seesCompleteness(true)
	stopChurn()
	wg.Wait()

	e.install(corpus.New("Last", "example.com", "all"))
	e.eventually(func() error {
		wantCategories, err := e.catm.List(ctx, metav1.ListOptions{})
		if err != nil {
			return err
		}
		wantResources, err := e.resm.List(ctx, metav1.ListOptions{})
		if err != nil {
			return err
		}
		return errors.Join(
			storeHolds(categories.GetStore(), wantCategories.Items, func(c *v1alpha1.CategoryMembership) (string, v1alpha1.CategoryMembershipStatus) {
				return c.Name, c.Status
			}),
			storeHolds(resources.GetStore(), wantResources.Items, func(r *v1alpha1.ResourceMembership) (string, v1alpha1.ResourceMembershipStatus) {
				return r.Name, r.Status
			}))
	})

	stopInformers()
	e.waitForMetric(survivor, openWatches, 0)
	e.eventually(func() error {
		stacks, err := survivor.Get(t.Context(), "/debug/pprof/goroutine?debug=1")
		// A few more connections than before may be open.
		if now := e.metric(survivor, "go_goroutines"); err == nil && (now > goroutines+10 || strings.Contains(string(stacks), "kube-categories/pkg/registry")) {
			err = fmt.Errorf("%v goroutines, up from %v:\n%s", now, goroutines, stacks)
		}
		return err
	})
}

func storeHolds[T, S any](store cache.Store, items []T, split func(*T) (string, S)) error {
	got, want := map[string]S{}, map[string]S{}
	for _, object := range store.List() {
		name, status := split(object.(*T))
		got[name] = status
	}
	for i := range items {
		name, status := split(&items[i])
		want[name] = status
	}
	return differ(got, want)
}

func TestBesideControllerManager(t *testing.T) {
	e := bare(t)
	p := e.servePair(e.BalanceConnections)
	manager := e.startControllers("namespace,garbagecollector,resourcequota,clusterrole-aggregation")

	exercise := func(namespace string) {
		in := "-n " + namespace + " "
		e.kubectl("create namespace " + namespace)
		e.kubectl(in + "create quota quota --hard=count/configmaps=5")
		used := func(want string) {
			e.eventually(func() error { return differ(e.kubectl(in+"get quota quota -o jsonpath={.status.used.*}"), want) })
		}
		used("0")
		uid := e.kubectl(in + "create configmap owner -o jsonpath={.metadata.uid}")
		e.ok(e.Apply(t.Context(), fmt.Sprintf(`{"apiVersion":"v1","kind":"ConfigMap","metadata":{"name":"owned","namespace":%q,
			"ownerReferences":[{"apiVersion":"v1","kind":"ConfigMap","name":"owner","uid":%q}]}}`, namespace, uid)))
		used("2")
		e.kubectl(in + "delete configmap owner")
		used("0")
		e.kubectl("delete namespace --timeout=2m " + namespace)
	}
	exercise("both-up")
	const blamesUs = "kube-categories.dev/v1alpha1: "
	lacks(t, manager.Log(), blamesUs)
	p.Remove(p.replicas[0])
	p.replicas[0].Kill()
	exercise("one-down")

	e.kubectl("create clusterrolebinding viewer --clusterrole=view --user=viewer")
	e.waitUntilServed(e.NewUser("viewer"), categoriesPath)

	// With every replica down no namespace finishes deleting, until the APIService goes.
	p.Remove(p.replicas[1])
	p.replicas[1].Kill()
	e.eventually(func() error {
		// Any change to the APIService makes the aggregator look now and not in a minute.
		e.kubectl("annotate --overwrite apiservice", harness.APIService, "touched="+time.Now().Format(time.RFC3339Nano))
		_, _, err := e.Admin.Kube.Discovery().ServerGroupsAndResources()
		return differ(discovery.IsGroupDiscoveryFailedError(err), true)
	})
	e.kubectl("create namespace all-down")
	e.kubectl("delete namespace all-down --wait=false")
	e.kubectl("wait namespace/all-down --for=condition=NamespaceDeletionDiscoveryFailure --timeout=2m")
	e.waitForOutput(manager, blamesUs)
	equal(t, e.kubectl("get namespace all-down -o jsonpath={.status.phase}"), "Terminating")
	e.kubectl("delete apiservice " + harness.APIService)
	e.kubectl("wait namespace/all-down --for=delete --timeout=2m")
}
