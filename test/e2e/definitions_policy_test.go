// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

package e2e

import (
	"fmt"
	"testing"

	"github.com/kube-categories/kube-categories/test/corpus"
	"github.com/kube-categories/kube-categories/test/harness"
)

const (
	protectData = "defined/protect-data.yaml"

	byBuiltin, byCustom  = "protect-data.acme-builtin", "protect-data.acme-custom"
	byCRDs, byDefinition = "protect-data.acme-crds", "protect-data.acme-definition"

	dataObjects = `
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: %s}
spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}
---
apiVersion: v1
kind: PersistentVolume
metadata: {name: %[1]s}
spec: {accessModes: [ReadWriteOnce], capacity: {storage: 1Gi}, hostPath: {path: /data}}`
)

func TestProtectDefinedCategory(t *testing.T) {
	cluster, server := served(t)
	e, ctx := policyEnv{cluster}, t.Context()
	clusters, roles := corpus.New("Cluster", "postgresql.cnpg.io"), corpus.New("Role", "iam.aws.upbound.io", "managed")
	e.populate(clusters, "a", "released")
	e.populate(roles, "a")
	e.ok(e.Apply(ctx, fmt.Sprintf(dataObjects, "a")))
	e.ok(e.Apply(ctx, fmt.Sprintf(dataObjects, "released")))
	e.installDefinitionsCRD()
	e.kubectl("apply -f", harness.Path(firstDefinition))
	e.putDefinition("other.acme", including("pods"))
	e.enforce(protectData)

	// wantRulings waits until a dry run of each deletion is denied by the policy given, or admitted for "".
	wantRulings := func(want map[string]string) {
		t.Helper()
		for object, policy := range want {
			e.eventually(func() error {
				if err := e.attempt("delete --dry-run=server " + object); ruling(err) != policy {
					return fmt.Errorf("delete %s: got %w, want a denial by %q", object, err, policy)
				}
				return nil
			})
		}
	}
	protected := map[string]string{
		"pvc a": byBuiltin, clusters.Name() + " a": byCustom, "crd " + clusters.Name(): byCRDs,
		"catdef data.acme": byDefinition, "crd " + definitionsCRD: byDefinition,
	}
	wantRulings(protected)
	wantRulings(map[string]string{"pv a": "", roles.Name() + " a": "", "crd " + roles.Name(): "", "catdef other.acme": ""})
	e.denied(e.attempt("delete pvc a"), `a is protected by the category "data.acme"; to delete it, annotate it with `+allowDelete+"=true")
	e.denied(e.attempt("delete --raw /api/v1/namespaces/default/persistentvolumeclaims"), "is protected")
	e.denied(e.attempt("delete --raw "+definitionsPath+"?fieldSelector=metadata.name!=other.acme"), `would end the protection of the category "data.acme"; to delete it, annotate`)
	// Without that CRD, the policies would deny every change to the others.
	e.kubectl("annotate crd", definitionsCRD, allowDelete+"=true")
	e.denied(e.attempt("delete crd "+definitionsCRD), `first apply the output of "kubectl category protect data.acme --pinned"`)
	e.kubectl("annotate crd", definitionsCRD, allowDelete+"-")
	e.kubectl("annotate pvc/released", clusters.Name()+"/released", allowDelete+"=true")
	e.kubectl("delete --wait=false pvc/released", clusters.Name()+"/released")

	// The steps that end the protection find a CRD that only its policy keeps from the garbage collector.
	e.kubectl("patch crd --type=merge", clusters.Name(), "-p",
		`{"metadata":{"ownerReferences":[{"apiVersion":"rbac.authorization.k8s.io/v1","kind":"ClusterRole","name":"gone","uid":"0"}]}}`)
	equal(t, e.kubectl("category get api-extensions --terminating -o name"), "customresourcedefinition.apiextensions.k8s.io/"+clusters.Name()+"\n")

	e.wantCRDEditsJudged()
	e.wantDefinitionEditsJudged()

	// kubectl does not know data.acme, so that name hides no CRD from it.
	e.enforce("no-hijack.yaml")
	e.waitForDenial(func() error { return e.tryCRD(corpus.New("Managed", "acme.com")) }, `"managed" would hide`)
	e.ok(e.tryCRD(corpus.New("Data", "acme.com")))

	manager := e.startControllers("validatingadmissionpolicy-status-controller")
	for _, name := range []string{byBuiltin, byCustom, byCRDs, byDefinition} {
		e.kubectl("wait --timeout=2m --for=jsonpath={.status.observedGeneration}=1 validatingadmissionpolicy", name)
		equal(t, e.kubectl("get -o jsonpath={.status.typeChecking.expressionWarnings} validatingadmissionpolicy", name), "")
	}
	manager.Kill()

	// A definition that is served without its members does not leave them open.
	e.kubectl("annotate catdef data.acme", allowDelete+"=true")
	e.overspend("data.acme")
	e.waitForDenial(func() error { return e.attempt("delete --dry-run=server pv a") }, "may be in the too costly category")
	wantRulings(map[string]string{clusters.Name() + " a": byCustom, "catdef other.acme": ""})
	e.kubectl("delete --raw", definitionsPath+"?fieldSelector=metadata.name!=data.acme")

	// The policy follows an edit, but never reaches a built-in member that it does not name.
	e.putDefinition("data.acme", including("persistentvolumeclaims", "*.cnpg.io", "*.upbound.io", "pods", "jobs.batch"))
	e.kubectl("annotate catdef data.acme", allowDelete+"-")
	wantRulings(map[string]string{"pv a": "", roles.Name() + " a": byCustom})
	e.wantRepairable()

	server.Kill()
	wantRulings(protected)
	e.KillAPIServer()
	e.ok(e.StartAPIServer(ctx))
	e.waitForDenial(func() error { return e.attempt("delete --dry-run=server pvc a") }, "failed to configure")
	wantRulings(map[string]string{"pv a": byBuiltin, clusters.Name() + " a": byCustom, "catdef data.acme": byDefinition})
	e.wantRepairable()

	// CRDs are judged without the server, those that it has never seen too.
	latecomers, others := corpus.New("Backup", "postgresql.cnpg.io"), corpus.New("Note", "example.com")
	e.install(latecomers, others)
	e.waitForDenial(func() error { return e.tryCRD(unserved(latecomers)) }, "to take it out")
	e.ok(e.tryCRD(unserved(others)))
	wantRulings(map[string]string{"crd " + latecomers.Name(): byCRDs, "crd " + others.Name(): ""})

	// Pinning spares the members that must stay deletable, and covers the built-in one that has joined.
	pinned := e.runFromDocs("operations.md", "kubectl category protect --pinned")
	contains(t, pinned.stderr, "leave out pods")
	wantRulings(map[string]string{"pv a": ""})
	wantRulings(protected)
	e.wantRepairable()
	contains(t, e.kubectl("get -o jsonpath={.spec.matchConstraints} validatingadmissionpolicy", byBuiltin), "jobs")

	// Pinned policies outlast the definition and its CRD, and block no other CRD.
	e.kubectl("annotate crd", definitionsCRD, allowDelete+"=true")
	e.kubectl("delete crd", definitionsCRD)
	e.KillAPIServer()
	e.ok(e.StartAPIServer(ctx))
	e.ok(e.tryCRD(unserved(others)))
	wantRulings(map[string]string{"pvc a": byBuiltin, clusters.Name() + " a": byCustom, "crd " + latecomers.Name(): byCRDs, "crd " + others.Name(): ""})
	e.refuses("data.acme --pinned --force", "give its file with -f")
	equal(t, e.kubectl("category protect --pinned"), "")
}

// wantRepairable deletes, in a dry run, all that it takes to restart or remove the server and the policy.
func (e policyEnv) wantRepairable() {
	e.t.Helper()
	e.kubectl("apply -f", harness.Path("artifacts/manifests/deployment.yaml"))
	e.ok(e.Apply(e.t.Context(), `
{apiVersion: v1, kind: List, items: [
  {apiVersion: v1, kind: Pod, metadata: {name: x}, spec: {containers: [{name: x, image: x}]}},
  {apiVersion: v1, kind: Secret, metadata: {name: x}}]}`))
	e.kubectl("delete --dry-run=server pod/x secret/x apiservice/" + harness.APIService)
	e.kubectl("delete --dry-run=server -f", harness.Path(policiesDir+protectData))
	e.kubectl("delete --dry-run=server --ignore-not-found -k", harness.Path("artifacts/manifests"))
}
