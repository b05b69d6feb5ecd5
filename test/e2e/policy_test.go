// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

package e2e

import (
	"errors"
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/dynamic"

	"github.com/kube-categories/kube-categories/test/corpus"
	"github.com/kube-categories/kube-categories/test/harness"
)

const policiesDir = "artifacts/examples/policies/"

// policyEnv is a cluster with helpers for admission policies.
type policyEnv struct{ *env }

func TestPolicies(t *testing.T) {
	e, _ := served(t)
	for _, part := range []struct {
		name string
		run  func(policyEnv)
	}{
		{"closed-all", policyEnv.closedAll},
		{"no-hijack of built-ins", policyEnv.noHijackBuiltin},
		{"no-hijack by existing categories", policyEnv.noHijackExisting},
		{"protect objects", policyEnv.protectObjects},
		{"protect from controllers", policyEnv.protectFromControllers},
		{"protect CRDs", policyEnv.protectCRDs},
		{"protect other categories", policyEnv.protectOtherCategories},
		{"protect beside an extension server", policyEnv.protectBesideExtension},
		{"protect from the cache alone", policyEnv.protectFromCacheAlone},
		{"release a namespace", policyEnv.releaseNamespace},
		{"role for a category", policyEnv.roleForCategory},
		{"types", policyEnv.typesCheck},
		{"pin thousands of types", policyEnv.pinThousandsOfTypes},
		{"thousands of categories", policyEnv.thousandsOfCategories},
	} {
		t.Run(part.name, func(t *testing.T) { part.run(policyEnv{e.within(t)}) })
		policyEnv{e}.repeal()
	}
}

// enforce applies a shipped policy file. Edits are pairs of old and new text.
func (e policyEnv) enforce(name string, edits ...string) {
	e.t.Helper()
	path := harness.Path(policiesDir + name)
	if len(edits) > 0 {
		data, err := os.ReadFile(path)
		e.ok(err)
		path = e.WriteFile([]byte(strings.NewReplacer(edits...).Replace(string(data))))
	}
	e.kubectl("apply -f", path)
}

// protect applies what the plugin prints.
func (e policyEnv) protect(args ...string) {
	e.t.Helper()
	e.kubectl("apply -f", e.WriteFile([]byte(e.kubectl("category protect", args...))))
}

// repeal deletes all bindings, and waits until no policy applies. kube-apiserver
// sees the deletions in order, so the last can stand for all.
func (e policyEnv) repeal() {
	e.t.Helper()
	marker := func() error { return e.tryCRD(corpus.New("Marker", "marker.example.com", "all")) }
	api, ctx := e.Admin.Kube.AdmissionregistrationV1(), e.t.Context()
	others := metav1.ListOptions{FieldSelector: "metadata.name!=closed-all"}
	e.enforce("closed-all.yaml")
	e.waitForDenial(marker, "is closed")
	e.ok(api.ValidatingAdmissionPolicyBindings().DeleteCollection(ctx, metav1.DeleteOptions{}, others))
	e.ok(api.ValidatingAdmissionPolicyBindings().Delete(ctx, "closed-all", metav1.DeleteOptions{}))
	e.eventually(marker)
}

var deniedBy = regexp.MustCompile(`ValidatingAdmissionPolicy '([^']+)'`)

// ruling names the policy that denied a request. It is "" for one that was admitted.
func ruling(err error) string {
	if err == nil {
		return ""
	}
	if match := deniedBy.FindStringSubmatch(err.Error()); match != nil {
		return match[1]
	}
	return err.Error()
}

func wantDenial(err error, says string) error {
	if err == nil || !strings.Contains(err.Error(), says) {
		return errors.Join(fmt.Errorf("want a denial that says %q", says), err)
	}
	return nil
}

func (e policyEnv) denied(err error, says string) {
	e.t.Helper()
	e.ok(wantDenial(err, says))
}

// waitForDenial allows for the moment that a policy or a parameter takes to apply.
func (e policyEnv) waitForDenial(request func() error, says string) {
	e.t.Helper()
	e.eventually(func() error { return wantDenial(request(), says) })
}

// attempt runs kubectl as the admin.
func (e policyEnv) attempt(line string) error {
	_, err := e.Admin.Kubectl(e.t.Context(), strings.Fields(line)...)
	return err
}

var (
	dryRunAll   = []string{metav1.DryRunAll}
	crdResource = schema.GroupVersionResource{Group: "apiextensions.k8s.io", Version: "v1", Resource: "customresourcedefinitions"}
)

// tryCRD creates or updates a CRD in a dry run.
func (e policyEnv) tryCRD(crd corpus.CRD) error {
	content, err := runtime.DefaultUnstructuredConverter.ToUnstructured(crd.Object())
	e.ok(err)
	_, err = e.Admin.Dynamic.Resource(crdResource).Apply(e.t.Context(), crd.Name(), &unstructured.Unstructured{Object: content},
		metav1.ApplyOptions{FieldManager: "corpus", Force: true, DryRun: dryRunAll})
	return err
}

// objectsOf returns a client for the namespace "default", or for the cluster if the CRD has that scope.
func objectsOf(user *harness.User, crd corpus.CRD) dynamic.ResourceInterface {
	client := user.Dynamic.Resource(schema.GroupVersionResource{Group: crd.Group, Version: crd.Versions[0].Name, Resource: crd.Plural})
	if crd.Scope == "Cluster" {
		return client
	}
	return client.Namespace("default")
}

func objectOf(crd corpus.CRD, name string) *unstructured.Unstructured {
	object := &unstructured.Unstructured{}
	object.SetGroupVersionKind(schema.GroupVersionKind{Group: crd.Group, Version: crd.Versions[0].Name, Kind: crd.Kind})
	object.SetName(name)
	return object
}

// populate installs a CRD with objects of these names.
func (e policyEnv) populate(crd corpus.CRD, names ...string) {
	e.t.Helper()
	e.install(crd)
	for _, name := range names {
		_, err := objectsOf(e.Admin, crd).Create(e.t.Context(), objectOf(crd, name), metav1.CreateOptions{})
		e.ok(err)
	}
}

// tryDelete deletes an object in a dry run.
func (e policyEnv) tryDelete(crd corpus.CRD, name string) error {
	return objectsOf(e.Admin, crd).Delete(e.t.Context(), name, metav1.DeleteOptions{DryRun: dryRunAll})
}

func unserved(crd corpus.CRD) corpus.CRD {
	crd.Versions = []corpus.Version{{Name: "v1", Storage: true}}
	return crd
}

func (e policyEnv) closedAll() {
	const group = "closed.example.com"
	e.install(corpus.New("Resident", group, "all"), corpus.New("Outsider", group))
	guest := func() error { return e.tryCRD(corpus.New("Guest", group, "guests", "all")) }

	e.enforce("closed-all.yaml")
	e.waitForDenial(guest, `the category "all" is closed to the group `+group)
	e.denied(e.tryCRD(corpus.New("Outsider", group, "all")), "is closed")
	e.ok(e.tryCRD(corpus.New("Guest", group)))
	e.ok(e.tryCRD(corpus.New("Guest", group, "allies")))
	e.ok(e.tryCRD(corpus.New("Resident", group, "all", "residents")))
	e.ok(e.tryCRD(corpus.New("Resident", group)))

	e.enforce("closed-all.yaml", `"[]"`, `"['`+group+`']"`)
	e.eventually(guest)
	e.denied(e.tryCRD(corpus.New("Guest", "sub."+group, "all")), "is closed")
}

// typesCheck has kube-controller-manager check the expressions against the schemas of CRDs and of our API.
func (e policyEnv) typesCheck() {
	e.kubectl("apply -f", harness.Path(policiesDir))
	defer e.startControllers("validatingadmissionpolicy-status-controller").Kill()
	e.eventually(func() error {
		policies, err := e.Admin.Kube.AdmissionregistrationV1().ValidatingAdmissionPolicies().List(e.t.Context(), metav1.ListOptions{})
		e.ok(err)
		for _, p := range policies.Items {
			if p.Status.ObservedGeneration != p.Generation {
				return fmt.Errorf("%s is not checked yet", p.Name)
			}
			equal(e.t, p.Status.TypeChecking.ExpressionWarnings, nil)
		}
		return nil
	})
}

// thousandsOfCategories stays within CEL's cost limits, past which a policy with Fail denies and one with Ignore is silent.
func (e policyEnv) thousandsOfCategories() {
	crowded := corpus.New("Crowded", "crowded.example.com")
	for i := range 2000 {
		crowded.Categories = append(crowded.Categories, fmt.Sprintf("crowd%ds", i))
	}
	hidden := func() error { return e.tryCRD(corpus.New("Crowd1999", "example.com")) }
	e.install(crowded)
	e.kubectl("apply -f", harness.Path(policiesDir))
	e.waitForDenial(hidden, `"crowd1999s" would hide`)

	// That policy would read this large CRD once for each category, which takes seconds.
	e.kubectl("delete validatingadmissionpolicybinding no-hijack-existing")
	e.eventually(hidden)
	e.ok(e.tryCRD(crowded))
	crowded.Categories = append(crowded.Categories, "secrets")
	e.denied(e.tryCRD(crowded), "would hide the built-in secrets")
}
