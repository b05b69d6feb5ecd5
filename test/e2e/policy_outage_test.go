// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

package e2e

import (
	"fmt"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kube-categories/kube-categories/test/corpus"
	"github.com/kube-categories/kube-categories/test/harness"
)

// TestPoliciesThroughAnOutage checks what each policy denies at each stage.
func TestPoliciesThroughAnOutage(t *testing.T) {
	cluster, server := served(t)
	e, ctx := policyEnv{cluster}, t.Context()
	const group = "example.com"
	members, latecomers, others := corpus.New("Bucket", group, "managed", "clouds"), corpus.New("Queue", group, "managed", "lines"), corpus.New("Note", group)
	e.populate(members, "a")
	e.populate(others, "a")
	e.kubectl("apply -f", harness.Path(policiesDir))
	e.waitForProtection(members, "a")
	e.waitForDenial(func() error { return e.tryCRD(corpus.New("Cloud", group)) }, "would hide")

	const up, down, restarted, pinned = 0, 1, 2, 3
	const objects, crds, builtin, existing, closed = "protect-managed", "protect-managed-crds", "no-hijack-builtin", "no-hijack-existing", "closed-all"
	table := []struct {
		name     string
		request  func() error
		deniedBy [4]string
	}{
		{"delete a member", func() error { return e.tryDelete(members, "a") }, [4]string{objects, objects, objects, objects}},
		{"delete a new member", func() error { return e.tryDelete(latecomers, "a") }, [4]string{objects, "", objects, objects}},
		{"delete a released member", func() error { return e.tryDelete(members, "released") }, [4]string{"", "", objects, ""}},
		{"delete another custom resource", func() error { return e.tryDelete(others, "a") }, [4]string{"", "", objects, ""}},
		{"delete a new member's CRD", func() error {
			return e.Admin.Dynamic.Resource(crdResource).Delete(ctx, latecomers.Name(), metav1.DeleteOptions{DryRun: dryRunAll})
		}, [4]string{crds, crds, crds, crds}},
		{"leave the category", func() error { return e.tryCRD(corpus.New("Bucket", group)) }, [4]string{crds, crds, crds, crds}},
		{"hide a built-in", func() error { return e.tryCRD(corpus.New("Thief", group, "secrets")) }, [4]string{builtin, builtin, builtin, builtin}},
		{"take a category's name", func() error { return e.tryCRD(corpus.New("Cloud", group)) }, [4]string{existing, existing, "", ""}},
		{"take a new category's name", func() error { return e.tryCRD(corpus.New("Line", group)) }, [4]string{existing, "", "", ""}},
		{"join all", func() error { return e.tryCRD(corpus.New("Guest", group, "all")) }, [4]string{closed, closed, closed, closed}},
		{"create another CRD", func() error { return e.tryCRD(corpus.New("Harmless", group)) }, [4]string{}},
	}
	wantColumn := func(column int) {
		t.Helper()
		e.eventually(func() error {
			for _, row := range table {
				if err := row.request(); ruling(err) != row.deniedBy[column] {
					return fmt.Errorf("%s: got %w, want a denial by %q", row.name, err, row.deniedBy[column])
				}
			}
			return nil
		})
	}
	restartAPIServer := func() {
		e.KillAPIServer()
		e.ok(e.StartAPIServer(ctx))
	}
	e.populate(members, "released")
	e.kubectl("annotate", members.Name(), "released", allowDelete+"=true")

	// Narrowing gives up the objects of the members in other groups, but not their CRDs.
	listed := corpus.New("Bucket", "s3.aws.upbound.io", "managed")
	e.populate(listed, "a")
	narrowed := e.WriteFile([]byte(e.kubectl("category protect managed --api-group *.upbound.io")))
	narrow := func() {
		e.kubectl("apply -f", narrowed)
		e.eventually(func() error { return e.tryDelete(members, "a") })
	}
	narrow()
	e.waitForProtection(listed, "a")
	e.denied(e.tryCRD(corpus.New("Bucket", group)), isProtected)
	e.enforce("protect-managed.yaml")
	e.waitForProtection(members, "a")

	server.Kill()
	e.populate(latecomers, "a")
	wantColumn(down)
	e.wantBuiltinsWritable()

	restartAPIServer()
	wantColumn(restarted)
	e.denied(e.tryDelete(others, "a"), "failed to configure")
	e.wantBuiltinsWritable()
	e.populate(others, "b")

	// Our pods are admitted, and the server starts with a new token.
	manager := e.startControllers("deployment,replicaset")
	e.kubectl("apply -f", harness.Path("artifacts/manifests/deployment.yaml"))
	e.kubectl("wait --timeout=2m --for=jsonpath={.status.replicas}=2 deployment/kube-categories -n", harness.Namespace)
	manager.Kill()
	e.kubectl("delete pods --all -n", harness.Namespace)
	account, err := e.ServiceAccount(ctx, harness.Namespace, "kube-categories")
	e.ok(err)
	server = e.startReplica(account, server.Port)
	e.kubectl("annotate apiservice", harness.APIService, "touched=true") // The aggregator then looks now, and not in a minute.
	wantColumn(up)

	// The runbook, in the wrong order: without the APIService nothing ends the denials but pinning.
	server.Kill()
	restartAPIServer()
	e.kubectl("delete apiservice", harness.APIService)
	wantColumn(restarted)
	e.runFromDocs("operations.md", "kubectl category protect --pinned")
	wantColumn(pinned)

	e.kubectl("apply -f", harness.Path(policiesDir))
	wantColumn(restarted)
	narrow()
	e.denied(e.tryDelete(listed, "a"), "failed to configure")
	e.ok(e.tryDelete(others, "a"))
	e.kubectl("delete -f", harness.Path(policiesDir))
	e.eventually(func() error { return corpus.Delete(ctx, e.Admin, members) })
}

// wantBuiltinsWritable creates and deletes objects of many built-in groups.
func (e policyEnv) wantBuiltinsWritable() {
	e.t.Helper()
	manifest := e.WriteFile([]byte(`
apiVersion: v1
kind: List
items:
- {apiVersion: v1, kind: Pod, metadata: {name: x}, spec: {containers: [{name: x, image: x}]}}
- {apiVersion: admissionregistration.k8s.io/v1, kind: ValidatingWebhookConfiguration, metadata: {name: x}}
- apiVersion: apiextensions.k8s.io/v1
  kind: CustomResourceDefinition
  metadata: {name: xs.x.example.com}
  spec:
    group: x.example.com
    scope: Cluster
    names: {plural: xs, kind: X}
    versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}}]
- apiVersion: apiregistration.k8s.io/v1
  kind: APIService
  metadata: {name: v1.y.example.com}
  spec: {group: y.example.com, version: v1, groupPriorityMinimum: 1, versionPriority: 1}
- {apiVersion: apps/v1, kind: ControllerRevision, metadata: {name: x}, data: {}, revision: 1}
- {apiVersion: autoscaling/v2, kind: HorizontalPodAutoscaler, metadata: {name: x}, spec: {maxReplicas: 1, scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: x}}}
- {apiVersion: batch/v1, kind: Job, metadata: {name: x}, spec: {template: {spec: {restartPolicy: Never, containers: [{name: x, image: x}]}}}}
- {apiVersion: coordination.k8s.io/v1, kind: Lease, metadata: {name: x}}
- {apiVersion: discovery.k8s.io/v1, kind: EndpointSlice, metadata: {name: x}, addressType: IPv4, endpoints: []}
- {apiVersion: networking.k8s.io/v1, kind: NetworkPolicy, metadata: {name: x}, spec: {podSelector: {}}}
- {apiVersion: node.k8s.io/v1, kind: RuntimeClass, metadata: {name: x}, handler: x}
- {apiVersion: policy/v1, kind: PodDisruptionBudget, metadata: {name: x}}
- {apiVersion: rbac.authorization.k8s.io/v1, kind: Role, metadata: {name: x}}
- {apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {name: x}, value: 1}
- {apiVersion: storage.k8s.io/v1, kind: StorageClass, metadata: {name: x}, provisioner: x}
`))
	e.kubectl("create --validate=false -f", manifest)
	e.kubectl("delete -f", manifest)
}
