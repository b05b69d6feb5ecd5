// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

package e2e

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/kube-categories/kube-categories/internal/policy"
	"github.com/kube-categories/kube-categories/pkg/apis/categories/v1alpha1"
	"github.com/kube-categories/kube-categories/test/corpus"
)

// Crossplane's three layers.
var (
	claimCRD     = corpus.New("Database", "acme.example.org", "claim")
	compositeCRD = clusterScoped(corpus.New("XDatabase", "acme.example.org", "composite"))
	managedCRD   = clusterScoped(corpus.New("Instance", "rds.aws.upbound.io", "crossplane", "managed"))
)

func clusterScoped(crd corpus.CRD) corpus.CRD {
	crd.Scope = "Cluster"
	return crd
}

// own gives an object its owners. Each is named as for kubectl.
func (e policyEnv) own(object string, owners ...string) {
	e.t.Helper()
	var refs []string
	for _, owner := range owners {
		refs = append(refs, e.kubectl("get "+owner, "-o", `go-template={"apiVersion":"{{.apiVersion}}","kind":"{{.kind}}","name":"{{.metadata.name}}","uid":"{{.metadata.uid}}"}`))
	}
	e.kubectl("patch --type=merge "+object, "-p", `{"metadata":{"ownerReferences":[`+strings.Join(refs, ",")+`]}}`)
}

// keepDeleting repeats a real deletion until the test ends, as a controller would, and fails the test if one is admitted.
// The function that it returns waits for the next denial.
func (e policyEnv) keepDeleting(what string, request func(context.Context) error) (waitForDenial func()) {
	var denials atomic.Int64
	var running sync.WaitGroup
	e.t.Cleanup(running.Wait)
	running.Go(func() {
		wait.UntilWithContext(e.t.Context(), func(ctx context.Context) {
			if err := request(ctx); err == nil {
				e.t.Errorf("deleting %s was admitted", what)
			} else if apierrors.IsForbidden(err) && strings.Contains(err.Error(), "is protected") {
				denials.Add(1)
			}
		}, 50*time.Millisecond)
	})
	return func() {
		e.t.Helper()
		before := denials.Load()
		e.eventually(func() error { return differ(denials.Load() > before, true) })
	}
}

// TestRunbook follows the manual from protecting to ending the protection, while
// a client and the garbage collector keep trying to delete protected objects.
func TestRunbook(t *testing.T) {
	cluster, server := served(t)
	e, ctx := policyEnv{cluster}, t.Context()
	notes, elsewhere := corpus.New("Note", "example.com"), corpus.New("Release", "helm.crossplane.io", "managed")
	e.populate(claimCRD, "a")
	e.populate(compositeCRD, "gone")
	e.populate(managedCRD, "a", "orphan")
	e.populate(notes, "a")
	e.populate(elsewhere, "a")
	e.ok(e.Apply(ctx, fmt.Sprintf(dataObjects, "a")))
	e.installDefinitionsCRD()
	e.putDefinition("data.acme", including("persistentvolumeclaims"))
	e.own("instance/orphan", "xdatabase/gone")

	// Flux applies on the server's side, and so owns every field.
	const janitor = "o'brien"
	crossplane := e.kubectl("category protect claim,composite,managed --api-group *.upbound.io,acme.example.org --exempt-user", janitor)
	syncFromGit := func() {
		e.kubectl("apply --server-side --force-conflicts --field-manager=kustomize-controller -f", e.WriteFile([]byte(crossplane)))
	}
	syncFromGit()
	e.kubectl("apply --server-side --field-manager=kustomize-controller -f", e.WriteFile([]byte(e.kubectl("category protect data.acme"))))
	e.waitForProtection(managedCRD, "a")
	e.waitForDenial(func() error { return e.attempt("delete --dry-run=server pvc a") }, "is protected")

	exempt := e.NewUser(janitor, "system:masters")
	e.ok(objectsOf(exempt, compositeCRD).Delete(ctx, "gone", metav1.DeleteOptions{}))
	collector := e.startControllers("garbagecollector")
	e.waitForOutput(collector, "orphan is protected")

	t.Run("outage", func(t *testing.T) {
		e := policyEnv{e.within(t)}
		retries := []func(){
			e.keepDeleting("a managed resource", func(ctx context.Context) error {
				return objectsOf(e.Admin, managedCRD).Delete(ctx, "a", metav1.DeleteOptions{})
			}),
			e.keepDeleting("a PersistentVolumeClaim", func(ctx context.Context) error {
				return e.Admin.Kube.CoreV1().PersistentVolumeClaims("default").Delete(ctx, "a", metav1.DeleteOptions{})
			}),
			e.keepDeleting("a CRD", func(ctx context.Context) error { return corpus.Delete(ctx, e.Admin, managedCRD) }),
		}
		onlyMembersDenied := func() error {
			if err := objectsOf(exempt, managedCRD).Delete(ctx, "a", metav1.DeleteOptions{DryRun: dryRunAll}); err != nil {
				return fmt.Errorf("--exempt-user is lost: %w", err)
			}
			return errors.Join(e.tryDelete(notes, "a"), e.tryDelete(elsewhere, "a"), e.tryCRD(unserved(notes)))
		}
		wantProtection := func() {
			t.Helper()
			e.eventually(onlyMembersDenied)
			for _, waitForDenial := range retries {
				waitForDenial()
			}
		}
		restartAPIServer := func() {
			e.KillAPIServer()
			e.ok(e.StartAPIServer(ctx))
		}
		parameters := func() string {
			return e.kubectl("get validatingadmissionpolicies,validatingadmissionpolicybindings -o jsonpath={..paramKind}{..paramRef}")
		}
		wantProtection()

		server.Kill()
		restartAPIServer()
		e.denied(e.tryDelete(managedCRD, "a"), "failed to configure")
		contains(t, e.runFromDocs("operations.md", "kubectl category protect --pinned").stderr, `"managed" keep --api-group '*.upbound.io'`, "--exempt-user")
		equal(t, parameters(), "")
		wantProtection()
		e.runFromDocs("operations.md", "kubectl delete apiservice")
		restartAPIServer()
		e.ok(onlyMembersDenied())
		wantProtection()

		// Without a server, lint finds a later member, and pinning again covers it.
		equal(t, e.try("category lint"), result{stderr: "No findings.\n"})
		queues := corpus.New("Queue", "sqs.aws.upbound.io", "managed")
		e.populate(queues, "a")
		e.ok(e.tryDelete(queues, "a"))
		contains(t, e.try("category lint").stdout, "unprotected/managed/"+queues.Name(), "--pinned")
		e.protect("--pinned")
		e.waitForProtection(queues, "a")
		lacks(t, e.kubectl("category protect managed --pinned --reset-flags"), "brien", "api-groups")
		e.refuses("managed", "the kube-categories server is not installed")

		e.serve()
		e.runFromDocs("operations.md", "kubectl category protect claim,composite,managed")
		e.protect("data.acme")
		contains(t, parameters(), "CategoryMembership", "CategoryDefinition")
		// Only the usual policies cover a type that comes later.
		later := corpus.New("Topic", "sqs.aws.upbound.io", "managed")
		e.populate(later, "a")
		e.waitForProtection(later, "a")
		wantProtection()

		// A commit pins and unpins as well, and so does a second manager on the server's side.
		e.kubectl("apply --server-side --force-conflicts --field-manager=other -f", e.WriteFile([]byte(e.kubectl("category protect --pinned"))))
		equal(t, parameters(), "")
		wantProtection()
		syncFromGit()
		contains(t, parameters(), "CategoryMembership")
		wantProtection()
	})

	// The collector is started anew, so that it does not wait out its backoff.
	collector.Kill()
	e.waitForOutput(e.startControllers("garbagecollector"), "orphan is protected")
	equal(t, e.kubectl("category get managed -A --terminating -o name"), "instance.rds.aws.upbound.io/orphan\n")
	e.runFromDocs("policy.md", "kubectl delete validatingadmissionpolicies,")
	e.kubectl("wait --for=delete --timeout=2m instance/orphan")
}

// pinThousandsOfTypes applies the policies for Crossplane's provider for AWS. It installs
// only a few of the types, since kube-apiserver takes minutes to serve them all.
func (e policyEnv) pinThousandsOfTypes() {
	crds, err := corpus.Provider()
	e.ok(err)
	crds = slices.DeleteFunc(crds, func(crd corpus.CRD) bool { return !slices.Contains(crd.Categories, "managed") })
	category := &v1alpha1.CategoryMembership{ObjectMeta: metav1.ObjectMeta{Name: "managed"}, Status: v1alpha1.CategoryMembershipStatus{Category: "managed"}}
	for _, crd := range crds {
		category.Status.Members = append(category.Status.Members, v1alpha1.Member{Name: crd.Name(), Group: crd.Group, Resource: crd.Plural, Verbs: []string{"delete"}})
	}
	documents, err := (&policy.Target{Category: category, Flags: policy.Flags{Pinned: true}}).Render()
	e.ok(err)

	first, last := crds[0], crds[len(crds)-1]
	// This one shares its group with a member, and its name with another.
	outsider := corpus.New(last.Kind, first.Group)
	for _, crd := range []corpus.CRD{first, last, outsider} {
		e.populate(crd, "a")
	}
	e.kubectl("apply -f", e.WriteFile([]byte(documents)))
	e.waitForProtection(first, "a")
	e.denied(e.tryDelete(last, "a"), isProtected)
	e.ok(e.tryDelete(outsider, "a"))
}
