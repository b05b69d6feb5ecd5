// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

package e2e

import (
	"regexp"
	"strings"
	"testing"

	"github.com/kube-categories/kube-categories/test/corpus"
)

var suggested = regexp.MustCompile(`(?m)^ +(kubectl category .*)$`)

// followAdvice expects protect to refuse, and runs the commands that it prints. It returns them.
func (e policyEnv) followAdvice(line string) string {
	e.t.Helper()
	r := e.try("category protect " + line)
	equal(e.t, result{stdout: r.stdout, code: r.code}, result{code: 1})
	var commands []string
	for _, match := range suggested.FindAllStringSubmatch(r.stderr, -1) {
		succeed(e.t, e.Admin.Command(e.t.Context(), "bash", "-o", "pipefail", "-c", match[1]))
		commands = append(commands, strings.TrimSuffix(match[1], " | kubectl apply -f -"))
	}
	return strings.Join(commands, "\n")
}

func (e policyEnv) protectCrossplane() {
	// The README's command holds for a cluster that has no claims or composites yet.
	e.install(managedCRD)
	e.runFromDocs("policy.md", "kubectl category protect claim,composite,managed |")
	equal(e.t, e.try("category lint").code, 0)
	e.runFromDocs("policy.md", "kubectl delete validatingadmissionpolicies,")

	// No object exists.
	e.install(claimCRD, compositeCRD)
	e.refuses("composite", claimCRD.Name()+" can own "+compositeCRD.Name())
	e.refuses("managed --pinned", "kubectl category protect claim,composite,managed --pinned |")
	e.refuses("claim,composite,managed --api-group *.upbound.io", `leaves out every member of "claim"`, "--api-group '*.upbound.io' --api-group acme.example.org")
	e.protect("managed", "--force")
	equal(e.t, e.try("category lint -o name"), result{code: 2,
		stdout: "unprotected-owner/managed/" + claimCRD.Name() + "\nunprotected-owner/managed/" + compositeCRD.Name() + "\n"})
	contains(e.t, e.try("category lint").stdout, "kubectl category protect claim,composite,managed |")
	// In an outage, what was forced once is not refused again.
	e.kubectl("category protect --pinned")

	equal(e.t, e.followAdvice("managed --exempt-user a"), "kubectl category protect claim,composite,managed --exempt-user a")
	equal(e.t, e.try("category lint").code, 0)
	// The protection that is applied counts.
	r := e.try("category protect managed")
	equal(e.t, r.code, 0)
	contains(e.t, r.stderr, "have --exempt-user a, and these do not")
}

// releaseWithAllThatItOwns expects Crossplane's categories to be protected.
func (e policyEnv) releaseWithAllThatItOwns() {
	e.populate(compositeCRD, "orders-x1", "users-x1")
	e.populate(managedCRD, "orders-x1-a", "users-x1-a")
	e.ok(e.Apply(e.t.Context(), `---
{apiVersion: v1, kind: Namespace, metadata: {name: prod}}
---
{apiVersion: acme.example.org/v1, kind: Database, metadata: {name: orders, namespace: prod},
  spec: {resourceRef: {apiVersion: acme.example.org/v1, kind: XDatabase, name: orders-x1}}}`))
	e.kubectl("patch --type=merge xdatabase/orders-x1 -p", `{"spec":{
		"claimRef":{"apiVersion":"acme.example.org/v1","kind":"Database","namespace":"prod","name":"orders"},
		"resourceRefs":[{"apiVersion":"rds.aws.upbound.io/v1","kind":"Instance","name":"orders-x1-a"}]}}`)
	e.kubectl("label xdatabase/orders-x1 instance/orders-x1-a crossplane.io/claim-name=orders crossplane.io/claim-namespace=prod")
	e.own("instance/orders-x1-a", "xdatabase/orders-x1")
	e.own("instance/users-x1-a", "xdatabase/users-x1")
	e.waitForDenial(func() error { return e.attempt("delete -n prod --dry-run=server database/orders") }, `orders is protected by the category "claim"`)
	defer e.startControllers("garbagecollector").Kill()

	// The exit code is that of status, to which these objects are not Ready.
	r := run(e.t, e.fromDocs("policy.md", "kubectl category status database/orders"))
	equal(e.t, sorted(strings.Split(strings.TrimSpace(r.stdout), "\n")), []string{
		"database.acme.example.org/orders annotated", "instance.rds.aws.upbound.io/orders-x1-a annotated", "xdatabase.acme.example.org/orders-x1 annotated",
	})
	e.kubectl("delete -n prod database/orders xdatabase/orders-x1")
	e.kubectl("wait --for=delete --timeout=2m instance/orders-x1-a")
	e.denied(e.tryDelete(managedCRD, "users-x1-a"), isProtected)

	// The check before the protection ends finds what a release of the owner alone has left.
	e.kubectl("annotate xdatabase/users-x1", allowDelete+"=true")
	e.kubectl("delete xdatabase/users-x1")
	contains(e.t, run(e.t, e.fromDocs("policy.md", "kubectl category status claim,composite,managed")).stdout, "users-x1-a Terminating", "OwnerGone")
}

func (e policyEnv) protectOwnersOfObjects() {
	const group = "owned.example.com"
	disks, servers, racks := corpus.New("Disk", group, "storage"), corpus.New("Server", group, "compute", "hardware"), corpus.New("Rack", group)
	e.populate(disks, "a", "shared", "scratch")
	e.populate(servers, "a")
	e.populate(racks, "a")
	e.install(corpus.New("Cable", group, "hardware"))
	e.kubectl("create configmap other-owner")
	e.own("disk/a", "server/a")
	e.own("server/a", "rack/a")
	// One protected owner keeps an object from the garbage collector.
	e.own("disk/shared", "disk/a", "configmap/other-owner")

	// Someone who may not list the objects is told so.
	r := run(e.t, e.NewUser("stranger").KubectlCommand(e.t.Context(), "category", "protect", "storage", "--pinned", "--reset-flags"))
	equal(e.t, r.code, 3)
	contains(e.t, r.stderr, "cannot see the owners of "+disks.Name())

	equal(e.t, e.followAdvice("storage"), "kubectl category define protected.owners "+racks.Name()+"\nkubectl category protect compute,protected.owners,storage")
	e.waitForDenial(func() error { return e.tryDelete(racks, "a") }, `a is protected by the category "protected.owners"`)
	equal(e.t, e.try("category lint").code, 0)

	e.kubectl("run scratch --image=x")
	e.own("disk/scratch", "pod/scratch")
	e.refuses("storage", "pods can own "+disks.Name()+", and must stay deletable")
	equal(e.t, e.try("category lint -o name").stdout, "unprotected-owner/storage/pods\n")
}

func TestProtectOwners(t *testing.T) {
	e, _ := served(t)
	e.installDefinitionsCRD()
	t.Run("crossplane", func(t *testing.T) { policyEnv{e.within(t)}.protectCrossplane() })
	t.Run("release", func(t *testing.T) { policyEnv{e.within(t)}.releaseWithAllThatItOwns() })
	t.Run("objects", func(t *testing.T) { policyEnv{e.within(t)}.protectOwnersOfObjects() })
}
