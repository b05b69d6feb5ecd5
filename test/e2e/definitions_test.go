// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

package e2e

import (
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"slices"
	"strings"
	"testing"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/yaml"

	"github.com/kube-categories/kube-categories/pkg/apis/categories/v1alpha1"
	configv1alpha1 "github.com/kube-categories/kube-categories/pkg/apis/config/v1alpha1"
	"github.com/kube-categories/kube-categories/test/corpus"
	"github.com/kube-categories/kube-categories/test/harness"
)

const (
	definitionsCRD  = "categorydefinitions.config.kube-categories.dev"
	definitionsPath = "/apis/config.kube-categories.dev/v1alpha1/categorydefinitions"
	// firstDefinition defines data.acme in the first stored format.
	firstDefinition = "pkg/apis/config/v1alpha1/testdata/first-release.yaml"
)

type definitionSpec = configv1alpha1.CategoryDefinitionSpec

var definitionsResource = configv1alpha1.SchemeGroupVersion.WithResource("categorydefinitions")

func including(entries ...string) definitionSpec { return definitionSpec{Include: entries} }

func (e *env) installDefinitionsCRD() {
	e.t.Helper()
	e.kubectl("apply -f", harness.Path("artifacts/crds"))
	e.waitForDefinitionsCRD()
}

func (e *env) waitForDefinitionsCRD() {
	e.t.Helper()
	e.eventually(func() error {
		_, err := e.Admin.Kubectl(e.t.Context(), "get", "catdef")
		return err
	})
}

func (e *env) applyDefinition(user *harness.User, name string, spec definitionSpec, dryRun ...string) error {
	content, err := runtime.DefaultUnstructuredConverter.ToUnstructured(&spec)
	e.ok(err)
	object := &unstructured.Unstructured{Object: map[string]any{"spec": content}}
	object.SetGroupVersionKind(configv1alpha1.SchemeGroupVersion.WithKind("CategoryDefinition"))
	object.SetName(name)
	_, err = user.Dynamic.Resource(definitionsResource).Apply(e.t.Context(), name, object, metav1.ApplyOptions{FieldManager: "test", Force: true, DryRun: dryRun})
	return err
}

func (e *env) putDefinition(name string, spec definitionSpec) {
	e.t.Helper()
	e.ok(e.applyDefinition(e.Admin, name, spec))
}

func (e *env) waitForDefined(name string, members ...string) v1alpha1.CategoryMembershipStatus {
	e.t.Helper()
	return e.waitForCategory(name, func(s v1alpha1.CategoryMembershipStatus) bool { return slices.Equal(names(s.Members), members) })
}

func (e *env) waitUntilNoneIsDefined() {
	e.t.Helper()
	e.eventually(func() error {
		list, err := e.catm.List(e.t.Context(), metav1.ListOptions{LabelSelector: v1alpha1.DefinedLabel})
		e.ok(err)
		return differ(len(list.Items), 0)
	})
}

// wantFirstDefinition checks that the cluster holds every field of firstDefinition.
func (e *env) wantFirstDefinition() {
	e.t.Helper()
	var got, want configv1alpha1.CategoryDefinition
	file, err := os.ReadFile(harness.Path(firstDefinition))
	e.ok(err)
	e.ok(yaml.UnmarshalStrict(file, &want))
	e.ok(json.Unmarshal([]byte(e.kubectl("get catdef data.acme -o json")), &got))
	equal(e.t, got.Spec, want.Spec)
}

// overspend makes the named definition too costly, beside others that still fit.
func (e *env) overspend(name string) {
	e.t.Helper()
	// These globs are charged as slow ones, and fail at the first character.
	globs := slices.Repeat([]string{"0?"}, 256)
	e.putDefinition(name, definitionSpec{Include: globs, Exclude: globs})
	resources, err := e.resm.List(e.t.Context(), metav1.ListOptions{})
	e.ok(err)
	const budget, globCost = 96 << 20, 64
	for i := range budget / (2 * len(globs) * globCost * len(resources.Items)) {
		e.putDefinition(fmt.Sprint("filler.team", i), definitionSpec{Include: globs, Exclude: globs[1:]})
	}
	e.waitForCategory(name, func(s v1alpha1.CategoryMembershipStatus) bool { return s.TooCostly })
}

func TestDefinitions(t *testing.T) {
	// Without polls, only the server's own watch can bring an edit to a watcher.
	e, server := served(t, "--poll-interval=1h", "--idle-poll-interval=1h")
	e.installDefinitionsCRD()
	e.install(corpus.New("Bucket", "s3.aws.upbound.io", "managed"), corpus.New("Role", "iam.aws.upbound.io", "managed"), corpus.New("Cluster", "postgresql.cnpg.io"))
	for _, part := range []struct {
		name string
		run  func(*env)
	}{
		{"validation", definitionValidation},
		{"served", definitionIsServed},
		{"edits", definitionEdits},
		{"access", definitionAccess},
		{"replicas and an outage", definitionOnReplicas},
		{"too costly", definitionTooCostly},
	} {
		t.Run(part.name, func(t *testing.T) { part.run(e.within(t)) })
		e.kubectl("delete --raw", definitionsPath)
		e.waitUntilNoneIsDefined()
	}
	e.wantQuietLog(server)
}

func definitionValidation(e *env) {
	try := func(name string, spec definitionSpec) string {
		return fmt.Sprint(e.applyDefinition(e.Admin, name, spec, metav1.DryRunAll))
	}
	const admitted = "<nil>"
	for name, want := range map[string]string{
		"all":                          "must have a dot",
		"sha256.acme":                  "must not start with sha256.",
		"Data.acme":                    "lowercase",
		"a." + strings.Repeat("b", 62): "at most 63 characters",
		"a." + strings.Repeat("b", 61): admitted,
		"sha256s.acme":                 admitted,
	} {
		contains(e.t, try(name, definitionSpec{}), want)
	}
	for _, entry := range []string{"", "[", "[]", "[^]", "[a-]", "[-a]", "[z-a]", "*[^a-c9-0]?", "[a-.]", "a]", `a\`, "Pods", "pods/log", "a,b", "pods\n", strings.Repeat("a", 254)} {
		contains(e.t, try("a.b", including(entry)), "spec.include[0]")
		contains(e.t, try("a.b", definitionSpec{Exclude: []string{entry}}), "spec.exclude[0]")
	}
	for _, entry := range []string{"other.acme", "manag*", ""} {
		contains(e.t, try("a.b", definitionSpec{Categories: []string{entry}}), "spec.categories[0]")
	}
	many := slices.Repeat([]string{"a"}, 257)
	contains(e.t, try("a.b", definitionSpec{Include: many, Exclude: many, Categories: many[:65], Description: strings.Repeat("a", 1025)}),
		"spec.include: Too many", "spec.exclude: Too many", "spec.categories: Too many", "spec.description: Too long")
	equal(e.t, try("a.b", definitionSpec{Include: many[:256], Categories: many[:64], Exclude: []string{"*", "pod?", "[^a-c.]*.k8s.io", "z-a[a-a0-z]-0"}}), admitted)
}

func definitionIsServed(e *env) {
	t := e.t
	managed := e.category("managed")
	e.kubectl("apply -f", harness.Path(firstDefinition))
	e.wantFirstDefinition()
	status := e.waitForDefined("data.acme", "persistentvolumeclaims", "clusters.postgresql.cnpg.io", "buckets.s3.aws.upbound.io")
	status.Members = nil
	equal(t, status, v1alpha1.CategoryMembershipStatus{
		Category: "data.acme", Description: "Everything that holds data", MemberCount: 3, Complete: true,
		ResourcesByGroup: map[string][]string{"": {"persistentvolumeclaims"}, "postgresql.cnpg.io": {"clusters"}, "s3.aws.upbound.io": {"buckets"}},
		UnmatchedEntries: []string{"volume[r-t]napshot?.*"},
	})
	equal(t, e.category("managed"), managed)
	contains(t, e.kubectl("get catm -o wide"), "COMPLETE DEFINED", "\nmanaged 2 0 true false ", "\ndata.acme 3 0 true true ", " <none> volume[r-t]napshot?.* ")
	for _, selector := range []string{v1alpha1.DefinedLabel, v1alpha1.NameLabel + "=data.acme"} {
		equal(t, e.kubectl("get catm -o name -l", selector), prefixed("categorymembership", "data.acme"))
	}
	equal(t, e.kubectl("get resm -l category.kube-categories.dev/data.acme -o", "jsonpath={range .items[*]}{.metadata.name}{.status.categories} {end}"),
		`buckets.s3.aws.upbound.io["managed"] clusters.postgresql.cnpg.io persistentvolumeclaims `)
	contains(t, e.try("get data.acme").stderr, `doesn't have a resource type "data"`)

	// The first answer after a change of discovery has it.
	e.install(corpus.New("VolumeSnapshot", "snapshot.example.com"))
	status = e.category("data.acme")
	equal(t, status.ResourcesByGroup["snapshot.example.com"], []string{"volumesnapshots"})
	equal(t, status.UnmatchedEntries, nil)

	e.putDefinition("deployments.apps", including("pods"))
	equal(t, e.waitForDefined("deployments.apps", "pods").Shadows, nil)
	equal(t, e.kubectl("get resm deployments.apps -o jsonpath={.status.shadowedBy}"), "")
}

func definitionEdits(e *env) {
	t := e.t
	categories, err := e.catm.Watch(t.Context(), metav1.ListOptions{LabelSelector: v1alpha1.DefinedLabel})
	e.ok(err)
	members, err := e.resm.Watch(t.Context(), metav1.ListOptions{LabelSelector: v1alpha1.CategoryLabelPrefix + "data.acme"})
	e.ok(err)

	e.putDefinition("data.acme", including("secret"))
	equal(t, e.nextEvent(categories), "ADDED data.acme")
	e.wantStatus(e.Admin, categoriesPath+"/data.acme", http.StatusOK, `"members":[]`, `"resourcesByGroup":{}`, `"unmatchedEntries":["secret"]`)
	e.kubectl("annotate catdef data.acme changes=nothing")
	e.putDefinition("data.acme", including("secrets"))
	equal(t, e.nextEvent(categories), "MODIFIED data.acme")
	equal(t, e.nextEvent(members), "ADDED secrets")
	e.kubectl("delete catdef data.acme")
	equal(t, e.nextEvent(categories), "DELETED data.acme")
	equal(t, e.nextEvent(members), "DELETED secrets")
}

func definitionAccess(e *env) {
	e.putDefinition("data.acme", including("secrets"))
	e.putDefinition("other.acme", including("pods"))
	e.kubectl("create clusterrolebinding viewer --clusterrole=kube-categories-viewer --user=viewer")
	e.kubectl("create clusterrole one --verb=get --resource=categorymemberships --resource-name=data.acme")
	e.kubectl("create clusterrolebinding one --clusterrole=one --user=one")
	viewer, one := e.NewUser("viewer"), e.NewUser("one")
	account, err := e.ServiceAccount(e.t.Context(), harness.Namespace, "kube-categories")
	e.ok(err)

	e.waitUntilServed(one, categoriesPath+"/data.acme")
	for _, path := range []string{categoriesPath + "/other.acme", definitionsPath} {
		e.waitUntilServed(viewer, path)
		e.wantStatus(one, path, http.StatusForbidden)
	}
	for _, user := range []*harness.User{viewer, account} {
		equal(e.t, apierrors.IsForbidden(e.applyDefinition(user, "data.acme", including("pods"))), true)
		equal(e.t, e.request(user, http.MethodDelete, definitionsPath+"/data.acme").Code, http.StatusForbidden)
	}
}

func definitionOnReplicas(e *env) {
	t, ctx := e.t, e.t.Context()
	extension := e.startMetrics()
	e.putDefinition("data.acme", including("secrets", "*.metrics.example.com"))
	e.waitForDefined("data.acme", "secrets", "gauges.metrics.example.com")
	account, err := e.ServiceAccount(ctx, harness.Namespace, "kube-categories")
	e.ok(err)
	second := e.startReplica(account, harness.FreePort())
	defer second.Kill()
	// wantEqual needs no wait: the second replica was not ready before it had the definitions.
	wantEqual := func() {
		t.Helper()
		first, err := e.catm.Get(ctx, "data.acme", metav1.GetOptions{})
		e.ok(err)
		body, err := second.Get(ctx, categoriesPath+"/data.acme")
		e.ok(err)
		var other v1alpha1.CategoryMembership
		e.ok(json.Unmarshal(body, &other))
		other.TypeMeta, other.ResourceVersion = first.TypeMeta, first.ResourceVersion
		equal(t, &other, first)
	}
	wantEqual()

	e.ok(extension.SetDown(ctx, true))
	status := e.waitForCategory("data.acme", incomplete)
	equal(t, []bool{status.Members[0].Stale, status.Members[1].Stale}, []bool{false, true})
	equal(t, status.UnavailableGroupVersions, []string{"metrics.example.com/v1"})
	wantEqual()
	e.ok(extension.Unregister(ctx))
	equal(t, names(e.waitForCategory("data.acme", complete).Members), []string{"secrets"})
}

func definitionTooCostly(e *env) {
	all := e.category("all")
	e.putDefinition("cheap.acme", including("secrets"))
	e.overspend("data.acme")
	resp := e.wantStatus(e.Admin, categoriesPath+"/data.acme", http.StatusOK, `"complete":false`, `"members":[]`)
	contains(e.t, resp.Header.Get("Warning"), "too costly to serve: data.acme")
	contains(e.t, e.try("get catm").stderr, "too costly to serve: data.acme")

	equal(e.t, e.category("all"), all)
	equal(e.t, e.waitForDefined("cheap.acme", "secrets").Complete, true)
	equal(e.t, e.wantStatus(e.Admin, categoriesPath+"/cheap.acme", http.StatusOK).Header.Get("Warning"), "")
}
