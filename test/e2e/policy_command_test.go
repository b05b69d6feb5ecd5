// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

package e2e

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kube-categories/kube-categories/test/corpus"
	"github.com/kube-categories/kube-categories/test/harness"
)

func TestProtectCommand(t *testing.T) {
	cluster := bare(t)
	e := policyEnv{cluster}
	e.installDefinitionsCRD()
	e.populate(corpus.New("Bucket", "s3.aws.upbound.io", "managed"), "a")
	e.putDefinition("keys.acme", including("secrets", "*.upbound.io"))
	e.refuses("managed", "the kube-categories server is not installed", "deny deleting any custom resource", "--force")
	contains(t, e.kubectl("category protect keys.acme --force"), `resources: ["secrets"]`)

	server := e.serve()
	e.waitForDefined("keys.acme", "secrets", "buckets.s3.aws.upbound.io")
	for _, part := range []struct {
		name string
		run  func(policyEnv)
	}{
		{"refusals", policyEnv.protectRefusals},
		{"upgrade", policyEnv.upgradePolicies},
		{"built-in members", policyEnv.protectBuiltinMembers},
		{"lapses", policyEnv.lintLapses},
		{"guards", policyEnv.lintGuards},
		{"definition from a file", policyEnv.protectInOneCommit},
		{"working objects", policyEnv.spareWorkingObjects},
		{"any name", policyEnv.protectAnyName},
	} {
		t.Run(part.name, func(t *testing.T) { part.run(policyEnv{e.within(t)}) })
	}

	// An outage is neither a lapse nor an all-clear.
	server.Kill()
	e.refuses("managed", "cannot read the category")
	r := e.try("category lint")
	equal(t, r.code, 3)
	contains(t, r.stderr, "protection is not checked")
	e.kubectl("delete apiservice", harness.APIService)
	e.eventually(func() error { return differ(e.try("category lint").code, 2) })
	contains(t, e.try("category lint").stdout, `unserved/managed the category "managed" is not served, because the kube-categories server is not installed`)
}

// refuses expects protect to print nothing, and to give these reasons.
func (e policyEnv) refuses(line string, says ...string) {
	e.t.Helper()
	r := e.try("category protect " + line)
	equal(e.t, result{stdout: r.stdout, code: r.code}, result{code: 1})
	contains(e.t, r.stderr, says...)
}

func (e policyEnv) protectRefusals() {
	e.putDefinition("typo.acme", including("pvc", "secrets"))
	e.putDefinition("risky.acme", including("pods", "secrets", "apiservices.apiregistration.k8s.io"))
	e.waitForDefined("risky.acme", "pods", "secrets", "apiservices.apiregistration.k8s.io")

	e.refuses("manged", "is not served", `did you mean "managed"`)
	e.refuses("later.acme --force", "is not served", "give its file with -f")
	e.refuses("managed,manged", `"manged" is not served`)
	e.refuses("managed,", "is empty")
	e.refuses("", "name the categories")
	e.refuses("typo.acme", "entries that match nothing: pvc")
	e.refuses("managed --api-group rds.aws.upbound.io", "no member in the group rds.aws.upbound.io")
	e.refuses("managed --api-group *.gcp.io --force", "takes no globs")
	e.refuses("managed --exempt-user=", "needs a user name")
	e.refuses("all", "pods: ")
	e.refuses("risky.acme --force", "could stop the cluster from recovering", "pods: ", "apiservices.apiregistration.k8s.io: ")

	for line, policy := range map[string]string{
		"later --force":                                  "protect-later",
		"typo.acme --force -o json":                      "protect-typo.acme-builtin",
		"all --api-group batch":                          "protect-all-builtin",
		"managed --api-group rds.aws.upbound.io --force": "protect-managed",
	} {
		printed := e.WriteFile([]byte(e.kubectl("category protect " + line)))
		contains(e.t, e.kubectl("apply --dry-run=server -o name -f", printed), "/"+policy+"\n")
	}
}

// upgradePolicies applies the example files over those of an earlier release.
func (e policyEnv) upgradePolicies() {
	buckets := corpus.New("Bucket", "s3.aws.upbound.io", "managed")
	e.ok(e.Apply(e.t.Context(), fmt.Sprintf(dataObjects, "a")))
	e.putDefinition("data.acme", including("persistentvolumeclaims", "configmaps", "*.upbound.io"))
	e.waitForDefined("data.acme", "configmaps", "persistentvolumeclaims", buckets.Name())
	deleteClaim := func() error { return e.attempt("delete --dry-run=server pvc a") }

	old := filepath.Join(e.checkout("d98dadb"), policiesDir)
	e.kubectl("apply -f", old+"/"+protectData)
	e.waitForDenial(deleteClaim, "is protected")
	e.ok(e.tryCRD(unserved(buckets)))
	equal(e.t, e.try("category lint -o name").stdout, "unguarded/data.acme/customresourcedefinitions.apiextensions.k8s.io\nunprotected/data.acme/configmaps\n")
	e.enforce(protectData)
	e.waitForDenial(func() error { return e.tryCRD(unserved(buckets)) }, "to take it out")
	e.denied(deleteClaim(), "is protected")

	e.kubectl("apply -f", old+"/protect-managed.yaml")
	e.enforce("protect-managed.yaml")
	e.kubectl("delete validatingadmissionpolicies,validatingadmissionpolicybindings -l kube-categories.dev/protects=data.acme")
	e.eventually(deleteClaim)
	e.waitForProtection(buckets, "a")

	// The binding that is left over selects no category.
	notes := corpus.New("Note", "example.com", "notable")
	e.populate(notes, "a")
	e.waitForCategory("notable", complete)
	e.ok(e.tryDelete(notes, "a"))
	e.kubectl("delete validatingadmissionpolicybinding protect-managed-older-server")
	e.kubectl("delete -f", harness.Path(policiesDir+"protect-managed.yaml"))
	equal(e.t, e.kubectl("get validatingadmissionpolicies,validatingadmissionpolicybindings -o name"), "")
}

func (e policyEnv) protectBuiltinMembers() {
	e.kubectl("create secret generic a")
	e.kubectl("create configmap a")
	e.protect("keys.acme")
	e.waitForDenial(func() error { return e.attempt("delete --dry-run=server secret a") }, `a is protected by the category "keys.acme"`)
	e.kubectl("delete --dry-run=server configmap/a pvc/a")

	// diff shows what the edit that is denied would do.
	narrowed := e.WriteFile([]byte(e.kubectl("category define keys.acme secrets")))
	equal(e.t, e.try("category diff -o name -f", narrowed).stdout, "left/keys.acme/buckets.s3.aws.upbound.io\n")
	e.denied(e.attempt("apply -f "+narrowed), "could take members out")

	equal(e.t, e.try("category lint"), result{stderr: "No findings.\n"})
}

func (e policyEnv) lintLapses() {
	wantFindings := func(findings ...string) {
		e.t.Helper()
		e.eventually(func() error {
			return differ(e.try("category lint -o name"), result{stdout: strings.Join(findings, "\n") + "\n", code: 2})
		})
	}
	e.protect("later", "--force")
	e.protect("managed", "--api-group", "*.upbound.io")
	// A member that was left out on purpose is no lapse, but a later one that the glob matches is.
	e.protect("all", "--api-group", "batch")
	e.install(corpus.New("Queue", "sqs.aws.upbound.io", "managed"), corpus.New("Release", "helm.crossplane.io", "managed"))
	e.putDefinition("keys.acme", including("secrets", "configmaps", "*.upbound.io"))
	wantFindings("unprotected/keys.acme/configmaps", "unprotected/managed/queues.sqs.aws.upbound.io", "unserved/later")
	equal(e.t, e.try("category lint --allow unprotected,unserved/later").code, 0)

	r := run(e.t, e.NewUser("developer").KubectlCommand(e.t.Context(), "category", "lint"))
	equal(e.t, r.code, 0)
	contains(e.t, r.stderr, "protection is not checked: cannot list validatingadmissionpolicybindings")

	// After an outage, someone forgets to bring back a binding.
	e.kubectl("delete validatingadmissionpolicybindings -l kube-categories.dev/protects=later")
	e.protect("keys.acme")
	e.kubectl("delete validatingadmissionpolicybinding protect-managed")
	wantFindings("unprotected/managed/buckets.s3.aws.upbound.io", "unprotected/managed/queues.sqs.aws.upbound.io")
	e.protect("managed")
	equal(e.t, e.try("category lint").code, 0)
	lacks(e.t, e.kubectl("get validatingadmissionpolicybinding protect-managed-crds -o yaml"), "api-groups")
}

func (e policyEnv) lintGuards() {
	e.kubectl("delete validatingadmissionpolicybindings protect-managed-crds protect-keys.acme-definition")
	e.kubectl("patch validatingadmissionpolicybinding protect-keys.acme-crds --type=merge -p", `{"spec":{"validationActions":["Warn"]}}`)
	equal(e.t, e.try("category lint -o name"), result{code: 2, stdout: "unguarded/keys.acme/" + definitionsCRD + "\n" +
		"unguarded/keys.acme/customresourcedefinitions.apiextensions.k8s.io\nunguarded/managed/customresourcedefinitions.apiextensions.k8s.io\n"})
	e.protect("keys.acme,managed")
	equal(e.t, e.try("category lint").code, 0)
}

func (e policyEnv) protectInOneCommit() {
	definition := e.kubectl("category define disks.acme pvc")
	file := e.WriteFile([]byte("\ufeff" + strings.ReplaceAll("---\n"+definition, "\n", "\r\n")))
	edited := func(entry string) string {
		return e.WriteFile([]byte(strings.Replace(definition, "persistentvolumeclaims", entry, 1)))
	}
	e.refuses("other.acme -f "+file, "no CategoryDefinition named other.acme")
	e.refuses("disks.acme -f "+edited("pvc"), "entries that match nothing: pvc")
	e.refuses("disks.acme --force -f "+edited("pod[z-a]"), "does not ascend")
	e.refuses("disks.acme --force -f "+edited("{"), "cannot read")
	contains(e.t, e.try("category define disks.acme pod[z-a]").stderr, "does not ascend")

	policies := e.WriteFile([]byte(e.kubectl("category protect disks.acme -f", file)))
	e.kubectl("apply -f", policies, "-f", file)
	e.waitForDenial(func() error { return e.attempt("delete --dry-run=server pvc a") }, `a is protected by the category "disks.acme"`)
	// The file's definition wins over the cluster's.
	contains(e.t, e.kubectl("category protect disks.acme -f", edited("persistentvolumes")), `resources: ["persistentvolumes"]`)
}

func (e policyEnv) spareWorkingObjects() {
	certificates := corpus.New("Certificate", "cert-manager.io", "cert-manager")
	working := []corpus.CRD{
		corpus.New("CertificateRequest", "cert-manager.io", "cert-manager"), corpus.New("Order", "acme.cert-manager.io", "cert-manager"),
		corpus.New("Challenge", "acme.cert-manager.io", "cert-manager"), corpus.New("ProviderConfigUsage", "aws.example.com", "cert-manager"),
	}
	for _, crd := range append(working, certificates) {
		e.populate(crd, "a")
	}
	// The last release denied deleting them.
	released, err := os.ReadFile(filepath.Join(e.checkout("7f09a00"), policiesDir, "protect-managed.yaml"))
	e.ok(err)
	e.kubectl("apply -f", e.WriteFile([]byte(strings.ReplaceAll(string(released), "managed", "cert-manager"))))
	e.waitForDenial(func() error { return e.tryDelete(working[0], "a") }, "is protected")
	contains(e.t, e.try("category lint").stdout, "undeletable/cert-manager/orders.acme.cert-manager.io cert-manager deletes")

	for _, form := range []string{"", "--pinned"} {
		r := e.try("category protect cert-manager " + form)
		contains(e.t, r.stderr, "leave out", "certificaterequests.cert-manager.io", "to renew a certificate", "providerconfigusages.aws.example.com")
		e.kubectl("apply -f", e.WriteFile([]byte(r.stdout)))
		for _, crd := range working {
			e.eventually(func() error { return e.tryDelete(crd, "a") })
		}
		e.denied(e.tryDelete(certificates, "a"), `a is protected by the category "cert-manager"`)
		e.denied(e.attempt("delete --dry-run=server crd "+working[0].Name()), "is protected")
		equal(e.t, e.try("category lint").code, 0)
	}
}

// protectAnyName protects a category that only an extension server can declare.
func (e policyEnv) protectAnyName() {
	const name = "it's \"odd\"\n---\n# \\ {{.}} \x1b\u202e"
	forced := e.kubectl("category protect --force", name)
	_, err := e.StartExtension(e.t.Context(), "metrics.example.com",
		metav1.APIResource{Name: "gauges", Kind: "Gauge", Verbs: []string{"list", "delete"}, Categories: []string{name}})
	e.ok(err)
	e.eventually(func() error { return differ(e.try("category protect", name), result{stdout: forced}) })
	lacks(e.t, forced, "\x1b", "\u202e")
	var list metav1.List
	e.ok(json.Unmarshal([]byte(e.kubectl("category protect -o json", name)), &list))
	equal(e.t, len(list.Items), 4)

	e.protect(name)
	tryDelete := e.startAdmission(e.Admin, e.Admin.Dynamic)
	e.waitForDenial(func() error { return tryDelete(corpus.New("Gauge", "metrics.example.com")) }, fmt.Sprintf("a is protected by the category %q; to", name))
	e.ok(tryDelete(corpus.New("Dial", "metrics.example.com")))
}
