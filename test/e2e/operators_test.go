// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

package e2e

import (
	"context"
	"slices"
	"strings"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/kube-categories/kube-categories/test/recorded"
)

// withOperators returns a cluster that has the types of all the operators' recordings.
func withOperators(t *testing.T) *env {
	e := bare(t)
	all := &recorded.Recording{}
	for _, name := range recorded.Operators(t) {
		all.Types = append(all.Types, recorded.Operator(t, name).Types...)
	}
	e.ok(recorded.Load(t.Context(), e.Cluster, all))
	e.waitForTypes(all.Types)
	return e
}

func (e *env) waitForTypes(types []recorded.Type) {
	e.t.Helper()
	e.eventually(func() error {
		served := strings.Fields(e.try("api-resources -o name").stdout)
		return differ(slices.ContainsFunc(types, func(t recorded.Type) bool { return !slices.Contains(served, t.Plural+"."+t.Group) }), false)
	})
}

// edit changes a recording before it is served.
type edit func(*testing.T, *recorded.Recording)

// objectIn returns a recording's first object whose KIND/NAME begins with a prefix.
func objectIn(t *testing.T, r *recorded.Recording, prefix string) *unstructured.Unstructured {
	t.Helper()
	i := slices.IndexFunc(r.Objects, func(o *unstructured.Unstructured) bool { return strings.HasPrefix(o.GetKind()+"/"+o.GetName(), prefix) })
	if i < 0 {
		t.Fatalf("%s has no %s", r.Name, prefix)
	}
	return r.Objects[i]
}

func setting(prefix, path string, value any) edit {
	return func(t *testing.T, r *recorded.Recording) {
		if err := unstructured.SetNestedField(objectIn(t, r, prefix).Object, value, strings.Split(path, ".")...); err != nil {
			t.Fatal(err)
		}
	}
}

func without(prefixes ...string) edit {
	return func(t *testing.T, r *recorded.Recording) {
		for _, prefix := range prefixes {
			gone := objectIn(t, r, prefix)
			r.Objects = slices.DeleteFunc(r.Objects, func(o *unstructured.Unstructured) bool { return o == gone })
		}
	}
}

// replay serves a recording until the test ends.
func (e *env) replay(name string, edits ...edit) *recorded.Recording {
	e.t.Helper()
	r := recorded.Operator(e.t, name)
	for _, edit := range edits {
		edit(e.t, r)
	}
	r.AddNamespaces()
	e.ok(r.Store(e.t.Context(), e.Cluster))
	e.t.Cleanup(func() { e.ok(r.Erase(context.Background(), e.Cluster, r.Objects...)) })
	return r
}

// expect runs a command of the plugin. A pattern that begins with "!" must not match.
func (e *env) expect(line string, exit int, patterns ...string) {
	e.t.Helper()
	run := recorded.Run{Args: strings.Fields(line), Exit: exit}
	for _, pattern := range patterns {
		if never, ok := strings.CutPrefix(pattern, "!"); ok {
			run.Never = append(run.Never, never)
		} else {
			run.Says = append(run.Says, pattern)
		}
	}
	e.check(run)
}

func (e *env) check(run recorded.Run) {
	e.t.Helper()
	r := e.try("category", run.Args...)
	e.t.Logf("%s\n%s%s", run.Args, r.stdout, r.stderr)
	run.Check(e.t, r.stdout+r.stderr, r.code)
}

func TestOperators(t *testing.T) {
	e := withOperators(t)
	for _, name := range recorded.Operators(t) {
		t.Run(name, func(t *testing.T) {
			e := e.within(t)
			for _, run := range e.replay(name).Runs {
				e.check(run)
				// A wait must agree with status.
				if run.Args[0] == "status" {
					run.Args = append([]string{"wait", "--timeout=0"}, run.Args[1:]...)
					if strings.HasPrefix(run.Args[2], "-") {
						run.Args = append(run.Args, "--everything")
					}
					e.check(run)
				}
			}
		})
	}
	t.Run("the guides", func(t *testing.T) { testGuides(t, e) })
	t.Run("Flux and cert-manager", func(t *testing.T) { testFluxLinks(t, e) })
	t.Run("Crossplane", func(t *testing.T) { testCrossplaneLinks(t, e) })
}

func testCrossplaneLinks(t *testing.T, e *env) {
	const claim = "databases.acme.example.org/good -n team-a"

	t.Run("a tenant can gate on a claim", func(t *testing.T) {
		e := e.within(t)
		e.replay("crossplane-claim-ready")
		e.kubectl("-n team-a create role claims --verb=get,list,watch --resource=databases.acme.example.org")
		e.kubectl("-n team-a create rolebinding claims --role=claims --user=jane")
		e.eventually(func() error { return differ(e.try("get "+claim+" --as jane").code, 0) })
		e.expect("wait --as jane "+claim, 0, "1 Ready", "could not be seen.*xdatabases.acme.example.org")
		e.expect("status --as jane "+claim, 0, "could not be seen")
		e.expect("wait --as jane --for=delete databases.acme.example.org/gone -n team-a", 0, "could not be seen")
	})

	t.Run("a deletion lasts until the managed resources have gone", func(t *testing.T) {
		e := e.within(t)
		r := e.replay("crossplane-claim-ready")
		erase := func(prefix string) { e.ok(r.Erase(t.Context(), e.Cluster, objectIn(t, r, prefix))) }
		early := e.plugin(e.Admin, "wait --for=delete "+claim)
		e.waitForOutput(early, "4 left")
		erase("Database/")
		e.expect("wait --for=delete --timeout=0 "+claim, 2, "3 left", "xdatabase.acme.example.org/good-", "!nobody has asked")
		e.expect("wait --for=delete --timeout=0 databases.acme.example.org/good -n team-b", 0)
		erase("XDatabase/")
		late := e.plugin(e.Admin, "wait --for=delete "+claim)
		e.waitForOutput(late, "2 left")
		e.expect("wait --for=delete --timeout=0 xdatabase/good-gnfcd", 2, "2 left")
		e.expect("wait --for=delete --timeout=0 xdatabase/good", 0)
		erase("NopResource/good-gnfcd-4")
		e.waitForOutput(early, "1 left")
		erase("NopResource/good-gnfcd-7")
		equal(t, []int{e.exitCode(early), e.exitCode(late)}, []int{0, 0})
	})

	t.Run("labels do not give a claim's kind", func(t *testing.T) {
		e := e.within(t)
		e.replay("crossplane-claim-ready", without("Database/"), setting("XDatabase/", "spec.claimRef.kind", "Bucket"))
		e.expect("wait --for=delete --timeout=0 "+claim, 0)
	})

	t.Run("a deletion names the policy that holds it", func(t *testing.T) {
		e := e.within(t)
		e.replay("crossplane-protect-orphans-after-claim-delete")
		e.expect("status managed -A", 2, "garbage collector", "!policy")
		e.kubectl("apply -f " + e.WriteFile([]byte(e.kubectl("category protect claim,composite,managed --pinned"))))
		e.expect("status managed -A", 2, "garbage collector", "policy protect-managed protects", "allow-delete")
		e.expect("wait --for=delete --timeout=0 databases.acme.example.org/p1 -n team-b", 2, "2 left", "policy protect-managed protects")
	})
}

func testFluxLinks(t *testing.T, e *env) {
	const (
		flux = " -n flux-system"
		self = "flux-system_parent_kustomize.toolkit.fluxcd.io_Kustomization"
	)
	dependsOn := func(name, other string) edit {
		return setting("Kustomization/"+name, "spec.dependsOn", []any{map[string]any{"name": other}})
	}

	t.Run("causes", func(t *testing.T) {
		e := e.within(t)
		e.replay("flux-broken")
		e.expect("status kustomization/parent"+flux, 0, "8 objects: 8 Ready")
		e.expect("status kustomization/dependent"+flux, 2, "Failed", "deploymnet.yaml")
		e.expect("status kustomizations"+flux, 2, "crashwait .* CrashLoopBackOff", "couldn't find remote ref|reference not found")
		e.expect("status kustomization/crash --exclude=deployments"+flux, 0)
		e.expect("wait kustomization/crash --fail-fast"+flux, 2, "an object has failed")
		e.expect("wait kustomization/nosource --fail-fast --timeout=0"+flux, 2, `gitrepository "typo" is Failed`)
	})

	t.Run("cycles end", func(t *testing.T) {
		e := e.within(t)
		e.replay("flux-broken", dependsOn("badbuild", "dependent"), dependsOn("app", "app"),
			setting("Kustomization/child", "status.inventory.entries", []any{map[string]any{"id": self}}))
		e.expect("status kustomization/parent kustomization/app"+flux, 0)
		e.expect("status kustomization/dependent kustomization/badbuild"+flux, 2, "BuildFailed")
		e.expect("wait --for=delete --timeout=0 kustomization/parent"+flux, 2, "2 left")
	})

	t.Run("another cluster's inventory does not count", func(t *testing.T) {
		e := e.within(t)
		e.replay("flux-broken", setting("Kustomization/crash", "spec.kubeConfig.secretRef.name", "remote"))
		e.expect("status kustomization/crash"+flux, 0, "1 object")
	})

	t.Run("an object of the inventory is missing", func(t *testing.T) {
		e := e.within(t)
		e.replay("flux-suspended", setting("GitRepository/fleet", "spec.suspend", false))
		e.expect("status kustomization/app"+flux, 0, `deployment "web", which it made, does not exist`)
		e.expect("status kustomization/app --warnings-as-errors"+flux, 2, "Failed")
	})

	t.Run("a wait follows the source", func(t *testing.T) {
		e := e.within(t)
		r := e.replay("flux-broken", setting("GitRepository/fleet", "status.artifact.revision", "main@sha1:next"))
		e.expect("status kustomization/app"+flux, 2, "RevisionBehind.*main@sha1:next")
		waiting := e.plugin(e.Admin, "wait kustomization/app"+flux)
		e.waitForOutput(waiting, "6 of 7 ready")
		setting("Kustomization/app", "status.lastAppliedRevision", "main@sha1:next")(t, r)
		e.ok(r.Store(t.Context(), e.Cluster))
		equal(t, e.exitCode(waiting), 0)
	})

	t.Run("what a deleted Kustomization left is found by its labels", func(t *testing.T) {
		e := e.within(t)
		e.replay("flux-broken", without("Kustomization/app"))
		e.expect("wait --for=delete --timeout=0 kustomization/app"+flux, 2, "app +deployment.apps/web", "6 left", "!child", "!nobody has asked")
		e.expect("wait --for=delete --timeout=0 kustomization/app -n default", 0)
	})

	t.Run("a certificate's issuer and its expiry", func(t *testing.T) {
		e := e.within(t)
		r := e.replay("cert-manager-renewal-failing")
		e.expect("status certificate/stuck -n renew", 2, `Failed .*issuer "doomed" not found`)
		e.expect("status certificates -n renew --field-selector=metadata.name=edited", 0)
		watching := e.plugin(e.Admin, "status -w certificate/edited -n renew")
		e.waitForOutput(watching, "2 objects: 2 Ready")
		setting("Certificate/edited", "status.notAfter", time.Now().Add(3*time.Second).UTC().Format(time.RFC3339))(t, r)
		e.ok(r.Store(t.Context(), e.Cluster))
		e.waitForOutput(watching, "1 Failed")
		equal(t, e.interrupt(watching), 2)
		contains(t, watching.Log(), "expired")
	})
}
