// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

package e2e

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/kube-categories/kube-categories/internal/audit/lint"
	"github.com/kube-categories/kube-categories/pkg/apis/categories/v1alpha1"
	"github.com/kube-categories/kube-categories/test/corpus"
)

// hijacks returns lint's errors for the CRDs, or for the cluster if there are none.
func (e policyEnv) hijacks(command string, crds ...corpus.CRD) []lint.Finding {
	e.t.Helper()
	args := []string{"-o", "json"}
	if len(crds) > 0 {
		var stream []byte
		for _, crd := range crds {
			manifest, err := json.Marshal(crd.Object())
			e.ok(err)
			stream = append(stream, manifest...)
		}
		args = append(args, "-f", e.WriteFile(stream))
	}
	var report struct{ Findings []lint.Finding }
	r := e.try(command, args...)
	if err := json.Unmarshal([]byte(r.stdout), &report); err != nil {
		e.t.Fatalf("%v: %+v", err, r)
	}
	return slices.DeleteFunc(report.Findings, func(f lint.Finding) bool { return f.Severity != lint.Error })
}

// wantRejected waits until the policy rejects just those of the CRDs that are in want.
func (e policyEnv) wantRejected(policy string, crds []corpus.CRD, want sets.Set[string]) {
	e.t.Helper()
	e.t.Logf("lint rejects %d of %d CRDs", len(want), len(crds))
	if len(want) < len(crds)/4 || len(want) > len(crds)*3/4 {
		e.t.Error("too few CRDs are on one side for the comparison to mean much")
	}
	for _, crd := range crds {
		verdict := ""
		if want.Has(crd.Name()) {
			verdict = policy
		}
		e.eventually(func() error {
			if got := ruling(e.tryCRD(crd)); got != verdict {
				return fmt.Errorf("%+v is rejected by %q, want %q", crd, got, verdict)
			}
			return nil
		})
	}
}

func (e policyEnv) noHijackBuiltin() {
	const group = "hijack.example.com"
	e.install(corpus.New("Veteran", group, "netpol"), corpus.New("Rookie", group), unserved(corpus.New("Sleeper", group, "secrets")))
	thief := func() error { return e.tryCRD(corpus.New("Thief", group, "fine", "deploy")) }

	e.enforce("no-hijack.yaml")
	e.waitForDenial(thief, `the category "deploy" would hide the built-in deployments from kubectl`)
	e.denied(e.tryCRD(corpus.New("Rookie", group, "secrets")), "would hide the built-in secrets")
	e.denied(e.tryCRD(corpus.New("Veteran", group, "netpol", "secrets")), "would hide the built-in secrets")
	e.denied(e.tryCRD(corpus.New("Sleeper", group, "secrets")), "would hide the built-in secrets")
	e.ok(e.tryCRD(corpus.New("Veteran", group, "netpol", "fine")))
	e.ok(e.tryCRD(corpus.New("Veteran", group)))

	// The words come from the cluster, and so not from the list under test.
	_, lists, err := e.Admin.Kube.Discovery().ServerGroupsAndResources()
	e.ok(err)
	words := sets.New[string]()
	for _, list := range lists {
		for _, r := range list.APIResources {
			if !strings.Contains(r.Name, "/") {
				words.Insert(r.Name, r.SingularName, strings.ToLower(r.Kind), r.Name+"s").Insert(r.ShortNames...).Insert(r.Categories...)
			}
		}
	}
	// These came with releases that are newer than the cluster.
	newer := []string{
		"clustertrustbundles", "devicetaintrules", "mutatingadmissionpolicies",
		"mutatingadmissionpolicybindings", "podcertificaterequests", "storageversionmigrations",
	}
	for _, word := range newer {
		e.denied(e.tryCRD(corpus.New("Thief", group, word)), "would hide the built-in "+word)
	}
	var crds []corpus.CRD
	for i, word := range sets.List(words.Insert(newer...)) {
		crds = append(crds, corpus.New(fmt.Sprintf("Probe%d", i), group, word))
	}
	crds = append(crds, unserved(corpus.New("Dormant", group, "secrets")))
	want := sets.New[string]()
	for _, f := range e.hijacks("category lint --local", crds...) {
		want.Insert(crds[slices.IndexFunc(crds, func(crd corpus.CRD) bool { return crd.Categories[0] == f.Category })].Name())
	}
	e.wantRejected("no-hijack-builtin", crds, want)

	e.enforce("no-hijack.yaml", `"[]"`, `"['deploy']"`)
	e.eventually(thief)
	e.denied(e.tryCRD(corpus.New("Thief", group, "deploy", "deployments")), `"deployments" would hide`)
}

// spelledProbes returns CRDs, and for each a category that names it or nearly does.
func spelledProbes() (crds []corpus.CRD, categories []string) {
	const group = "probe.example.com"
	for _, qualifier := range []string{"", ".", ".pro", "." + group, ".v2." + group, ".v3." + group, ".v1.", ".v1.probe", ".PROBE", ".other"} {
		for form := range 8 {
			n := fmt.Sprint(len(crds))
			crds = append(crds, corpus.CRD{
				Group: group, Plural: "plural" + n, Singular: "singular" + n, Kind: "TheKind" + n, ShortNames: []string{"short" + n}, Scope: "Cluster",
				Versions: []corpus.Version{{Name: "v1", Served: true, Storage: true}, {Name: "v2", Served: true}, {Name: "v3"}},
			})
			word := []string{"plural", "singular", "short", "TheKind", "thekind", "Plural", "Short", "THEKIND"}[form]
			categories = append(categories, word+n+qualifier)
		}
	}
	return crds, categories
}

func (e policyEnv) noHijackExisting() {
	const group = "existing.example.com"
	abbreviated := func(crd corpus.CRD, shortNames ...string) corpus.CRD {
		crd.ShortNames = shortNames
		return crd
	}
	e.install(
		corpus.New("Anchor", group, "squids", "eels", "rays", "cods", "ink"),
		corpus.New("Eel", group), corpus.New("Clam", group), unserved(corpus.New("Ray", group)),
		corpus.New("Loner", group, "solo"), corpus.New("Twin", group, "duo"), corpus.New("Sibling", group, "duo"),
	)
	crds, categories := spelledProbes()
	e.startMetrics(categories...)
	e.waitForCategory("plural0", func(v1alpha1.CategoryMembershipStatus) bool { return true })
	crds = append(crds,
		corpus.New("Squid", group),
		corpus.New("Cod", group, "cods"),                        // Joining the category is no cure.
		corpus.New("Oyster", group, "oysters"),                  // It is the only member of a new category.
		unserved(corpus.New("Ink", group)),                      // It is not in discovery.
		corpus.New("Ray", group),                                // It enters discovery.
		abbreviated(corpus.New("Eel", group), "unagi"),          // It had the clash.
		abbreviated(corpus.New("Clam", group), "all"),           // It gains one.
		abbreviated(corpus.New("Loner", group, "solo"), "solo"), // It is the only member.
		abbreviated(corpus.New("Twin", group, "duo"), "duo"),    // It is one of two.
	)
	before, want := e.hijacks("category lint"), sets.New[string]()
	for _, f := range e.hijacks("category lint", crds...) {
		if !slices.ContainsFunc(before, func(old lint.Finding) bool { return old.Name == f.Name }) {
			want.Insert(f.Resource)
		}
	}
	squid := func() error { return e.tryCRD(corpus.New("Squid", group)) }

	e.enforce("no-hijack.yaml")
	e.waitForDenial(squid, `the category "squids" would hide squids.`+group+" from kubectl")
	e.wantRejected("no-hijack-existing", crds, want)
	e.denied(e.tryCRD(abbreviated(corpus.New("Eel", group), "ink")), `"ink" would hide`)

	// A category that hides another CRD is left to lint. The policy then follows it.
	e.install(corpus.New("Diver", group, "clams", "pearls"))
	e.waitForDenial(func() error { return e.tryCRD(corpus.New("Pearl", group)) }, `"pearls" would hide`)

	e.enforce("no-hijack.yaml", `"[]"`, `"['squids']"`)
	e.eventually(squid)
	e.denied(e.tryCRD(corpus.New("Pearl", group)), `"pearls" would hide`)
}
