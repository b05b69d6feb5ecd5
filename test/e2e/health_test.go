// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

package e2e

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/watch"

	"github.com/kube-categories/kube-categories/pkg/apis/categories/v1alpha1"
	"github.com/kube-categories/kube-categories/pkg/generated/informers"
	"github.com/kube-categories/kube-categories/test/corpus"
	"github.com/kube-categories/kube-categories/test/harness"
)

const (
	healthPath = harness.APIPath + "/categoryhealths"

	healthReady  = `status: {conditions: [{type: Ready, status: "True"}]}`
	healthFailed = `status: {conditions: [{type: Ready, status: "True"}, {type: Synced, status: "False", reason: ReconcileError, message: hunter2,
  lastTransitionTime: "2020-01-01T00:00:00Z"}]}`
	healthFailedAt = 1577836800
	// healthRules calls an Ika Ready that the conventions would not.
	healthRules = `[{apiVersion: example.com/v1, kind: Ika, current: "status.ink == 'full'"}]`
)

var (
	healthTakos = corpus.New("Tako", "example.com", "managed")
	healthIkas  = corpus.New("Ika", "example.com", "managed")
)

// grantToServer binds a new ClusterRole with one rule to the server.
func (e *env) grantToServer(name, rule string) {
	e.t.Helper()
	e.ok(e.Apply(e.t.Context(), fmt.Sprintf("{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: %s}, rules: [%s]}", name, rule)))
	e.kubectl("create clusterrolebinding --serviceaccount=kube-categories:kube-categories --clusterrole", name, name)
}

// waitForHealth waits until a category is "STATUS REASON TOTAL COMPLETE" on each of two replicas that take turns.
func (e *env) waitForHealth(name, want string) (status v1alpha1.CategoryHealthStatus) {
	e.t.Helper()
	e.eventually(func() error {
		for range 2 {
			health, err := e.Admin.Client.CategoriesV1alpha1().CategoryHealths().Get(e.t.Context(), name, metav1.GetOptions{})
			if err != nil {
				return err
			}
			status = health.Status
			ready := status.Conditions[0]
			if got := fmt.Sprintf("%s %s %d %t", ready.Status, ready.Reason, status.Counts.Total, status.Complete); got != want {
				return fmt.Errorf("%s is %q, want %q: %+v", name, got, want, status)
			}
		}
		return nil
	})
	return status
}

// TestHealth runs its steps in order. Each leaves "managed" with the same seven objects.
func TestHealth(t *testing.T) {
	e := bare(t)
	e.installDefinitionsCRD()
	e.install(healthTakos, healthIkas)
	e.grantToServer("seafood", `{apiGroups: [example.com], resources: ["*"], verbs: [list, watch]}`)
	rules := e.WriteFile([]byte(healthRules))
	p := e.servePair(e.BalanceRequests, "--health-categories=managed,data.acme,manged", "--health-rules="+rules, "--health-max-objects=40",
		"--health-labels=crossplane.io/claim-namespace")
	e.waitForHealth("managed", "True AllReady 0 true")
	e.ok(e.Apply(t.Context(), manifestOf(healthIkas, "default", "surume", "", "status: {ink: full}")+
		manifestOf(healthTakos, "default", "ready", "", healthReady)+
		manifestOf(healthTakos, "default", "failed", "labels: {crossplane.io/claim-namespace: shop}", healthFailed)+
		manifestOf(healthTakos, "default", "paused", "", "spec: {suspend: true}")+
		manifestOf(healthTakos, "default", "creating", "", `status: {conditions: [{type: Ready, status: "False", reason: Creating}]}`)+
		manifestOf(healthTakos, "default", "odd", "", "status: {arms: 8}")+
		manifestOf(healthTakos, "default", "leaving", "finalizers: [example.com/hold]", healthReady)))
	e.kubectl("delete tako leaving --wait=false")

	for _, step := range []struct {
		name string
		test func(*env)
	}{
		{"counts as the plugin does", healthCounts},
		{"metrics", func(e *env) { healthMetrics(e, p) }},
		{"access", healthAccess},
		{"watches move between replicas", healthWatches},
		{"a member joins, is denied, changes and leaves", healthMembers},
		{"a defined category", healthDefined},
		{"history", func(e *env) { healthHistory(e, p) }},
		{"a dead conversion webhook", func(e *env) { healthDeadWebhook(e, p) }},
		{"a restart of kube-apiserver", func(e *env) { healthRestart(e, p) }},
	} {
		t.Run(step.name, func(t *testing.T) {
			e := e.within(t)
			step.test(e)
			e.waitForHealth("managed", "False ObjectsNotReady 7 true")
		})
	}
}

func healthCounts(e *env) {
	t := e.t
	want := v1alpha1.ObjectCounts{Total: 7, Ready: 2, Progressing: 1, Failed: 1, Suspended: 1, Terminating: 1, Unknown: 1}
	var status v1alpha1.CategoryHealthStatus
	e.eventually(func() error {
		status = e.waitForHealth("managed", "False ObjectsNotReady 7 true")
		return differ(status.Counts, want)
	})
	want.Total, want.Ready = 6, 1
	equal(t, status.Members, []v1alpha1.MemberHealth{
		{Name: "ikas.example.com", ObjectCounts: v1alpha1.ObjectCounts{Total: 1, Ready: 1}}, {Name: "takos.example.com", ObjectCounts: want},
	})
	equal(t, status.Problems[0], v1alpha1.Problem{
		Resource: "takos.example.com", Namespace: "default", Name: "failed", State: "Failed", Reason: "ReconcileError", Since: metav1.Unix(healthFailedAt, 0),
	})

	// The plugin lists the objects that are not Ready, but only counts the Unknown ones. Without the rule, the Ika is one.
	var known []string
	for _, problem := range status.Problems[:4] {
		known = append(known, "tako.example.com/"+problem.Name)
	}
	plugin := e.try("category get managed -A --not-ready -o name")
	equal(t, sorted(strings.Fields(plugin.stdout)), sorted(known))
	contains(t, plugin.stderr, "The state of 2 objects is Unknown")

	e.waitForHealth("manged", "Unknown CategoryNotFound 0 false")
	e.eventually(func() error {
		return differ(squeeze(e.try("get categoryhealths --field-selector status.complete=true").stdout),
			"NAME READY OBJECTS FAILED PROGRESSING UNKNOWN COMPLETE\nmanaged False 7 1 1 1 true\n")
	})
	equal(t, e.kubectl("get categoryhealths -o name -l kube-categories.dev/name=manged"), prefixed("categoryhealth", "manged"))
	lacks(t, e.kubectl("get categoryhealths -o yaml"), "hunter2")

	// A gate passes over these objects unless it is asked for them, since they only repeat others.
	const ours = " -A --include-cluster-scoped --api-group kube-categories.dev"
	equal(t, e.try("category status"+ours).code, 0)
	equal(t, e.try("category wait --everything --timeout 0"+ours).code, 0)
	contains(t, e.try("category status categoryhealths").stdout, "categoryhealth.kube-categories.dev/managed")
	contains(t, e.kubectl("category get --everything -o name"+ours), "categoryhealth.kube-categories.dev/managed")
	e.kubectl("wait categoryhealth/managed --for=condition=Ready=False")
	e.wantStatus(e.Admin, healthPath+"/all", http.StatusNotFound, "--health-categories")
	contains(t, e.try("delete categoryhealth managed").stderr, "MethodNotAllowed")
}

func healthMetrics(e *env, p *pair) {
	for _, replica := range p.replicas {
		const failed = `{category="managed",label_crossplane_io_claim_namespace="shop",namespace="default",resource="takos.example.com",state="Failed"}`
		e.waitForMetric(replica, "kube_categories_objects"+failed, 1)
		e.waitForMetric(replica, "kube_categories_not_ready_since_timestamp_seconds"+failed, healthFailedAt)
		e.waitForMetric(replica, "kube_categories_objects{", 7)
		e.waitForMetric(replica, `kube_categories_health_complete{category="managed"}`, 1)
		e.waitForMetric(replica, `kube_categories_health_complete{category="manged"}`, 0)
		page, err := replica.Get(e.t.Context(), "/metrics")
		e.ok(err)
		equal(e.t, strings.Count(string(page), "\nkube_categories_objects{"), 7)
		// The suspended object has no outage, and neither has the odd one.
		equal(e.t, strings.Count(string(page), "\nkube_categories_not_ready_since_timestamp_seconds{"), 3)
	}
}

func healthAccess(e *env) {
	e.kubectl("create clusterrolebinding viewer --clusterrole=kube-categories-viewer --user=viewer")
	e.kubectl("create clusterrolebinding operator --clusterrole=kube-categories-health-viewer --user=operator")
	e.ok(e.Apply(e.t.Context(), `{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: typist},
rules: [{apiGroups: [kube-categories.dev], resources: [categoryhealths], resourceNames: [manged], verbs: [get, list, watch]}]}`))
	e.kubectl("create clusterrolebinding typist --clusterrole=typist --user=typist")
	viewer, operator, typist := e.NewUser("viewer"), e.NewUser("operator"), e.NewUser("typist")

	e.waitUntilServed(viewer, categoriesPath)
	for _, path := range []string{healthPath, healthPath + "/managed", healthPath + "?watch=1"} {
		e.wantStatus(viewer, path, http.StatusForbidden)
	}
	// Nor does the role reach view, edit or admin by aggregation.
	lacks(e.t, e.kubectl("get clusterrole kube-categories-health-viewer -o yaml"), "aggregate-to")

	e.waitUntilServed(operator, healthPath)
	e.wantStatus(operator, healthPath+"/managed", http.StatusOK, `"name":"failed"`)
	e.wantStatus(operator, "/apis/example.com/v1/takos", http.StatusForbidden)

	e.waitUntilServed(typist, healthPath+"/manged")
	e.wantStatus(typist, healthPath, http.StatusForbidden)
	lacks(e.t, string(e.wantStatus(typist, healthPath+"?fieldSelector=metadata.name%3Dmanged", http.StatusOK, "manged").Body), "managed")
}

func healthWatches(e *env) {
	t, ctx := e.t, e.t.Context()
	healths := e.Admin.Client.CategoriesV1alpha1().CategoryHealths()
	for i := range 2 {
		// The replicas take turns, so the watch goes to the one that did not list.
		list, err := healths.List(ctx, metav1.ListOptions{})
		e.ok(err)
		w, err := healths.Watch(ctx, metav1.ListOptions{ResourceVersion: list.ResourceVersion})
		e.ok(err)
		// A change that alters no verdict makes no event.
		e.kubectl("annotate tako ready --overwrite", fmt.Sprint("round=", i))
		e.create(healthTakos, fmt.Sprint("extra", i), "", healthReady)
		event := <-w.ResultChan()
		w.Stop()
		health, ok := event.Object.(*v1alpha1.CategoryHealth)
		if !ok || event.Type != watch.Modified || health.Status.Counts.Total != int32(8+i) {
			t.Fatalf("got %s %+v", event.Type, event.Object)
		}
		e.waitForHealth("managed", fmt.Sprintf("False ObjectsNotReady %d true", 8+i))
		e.category("all") // Swaps the replicas' roles.
	}
	w, err := healths.Watch(ctx, metav1.ListOptions{ResourceVersion: "12345"})
	e.ok(err)
	equal(t, e.nextEvent(w), "ERROR 410")

	informer := informers.NewSharedInformerFactory(e.Admin.Client, 0).Categories().V1alpha1().CategoryHealths()
	e.runInformers(ctx, informer.Informer())
	table := e.background(e.Admin.KubectlCommand(ctx, "get", "categoryhealths", "-w"))
	e.waitForOutput(table, "managed False 9 ")
	e.kubectl("delete tako extra0 extra1")
	e.waitForOutput(table, "managed False 7 ")
	e.eventually(func() error {
		health, err := informer.Lister().Get("managed")
		if err != nil {
			return err
		}
		return differ(health.Status.Counts.Total, 7)
	})
}
