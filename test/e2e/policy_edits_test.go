// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

package e2e

import (
	"fmt"
	"slices"
	"strings"

	"github.com/kube-categories/kube-categories/test/corpus"
)

// wantRuling does not end the test, so that a table shows all its failures.
func (e policyEnv) wantRuling(what string, err error, policy, says string) {
	e.t.Helper()
	if ruling(err) != policy || policy != "" && wantDenial(err, says) != nil {
		e.t.Errorf("%s: got %v, want a denial by %q", what, err, policy)
	}
}

// wantCRDEditsJudged expects data.acme to be protected as firstDefinition defines it.
func (e policyEnv) wantCRDEditsJudged() {
	const aws, cnpg = "s3.aws.upbound.io", "postgresql.cnpg.io"
	buckets, poolers := corpus.New("Bucket", aws, "managed", "aws"), corpus.New("Pooler", cnpg, "managed")
	excluded, lookalikes := corpus.New("Group", "iam.aws.upbound.io", "managed"), corpus.New("Pooler", "postgresql-cnpg.io")
	buckets.Versions = append(buckets.Versions, corpus.Version{Name: "v2", Served: true})
	e.install(buckets, poolers, excluded, lookalikes)
	with := func(crd corpus.CRD, categories ...string) corpus.CRD {
		crd.Categories = categories
		return crd
	}
	retired := buckets
	retired.Versions = []corpus.Version{{Name: "v1", Storage: true}, {Name: "v2", Served: true}}

	for what, test := range map[string]struct {
		crd    corpus.CRD
		policy string
	}{
		"unserve a member by category":      {unserved(buckets), byCRDs},
		"unserve a member by glob":          {unserved(poolers), byCRDs},
		"drop all categories":               {with(buckets), byCRDs},
		"replace the category":              {with(buckets, "aws", "unmanaged"), byCRDs},
		"drop another category":             {with(buckets, "managed"), ""},
		"drop one that a glob makes up for": {with(poolers), ""},
		"retire one version of two":         {retired, ""},
		"unserve an excluded type":          {unserved(with(excluded)), ""},
		"unserve a type of a similar name":  {unserved(lookalikes), ""},
	} {
		e.wantRuling(what, e.tryCRD(test.crd), test.policy, "to take it out")
	}
	e.kubectl("annotate crd", poolers.Name(), allowDelete+"=true")
	e.ok(e.tryCRD(unserved(poolers)))

	const v1 = `{"op":"add","path":"/spec/versions/-","value":{"name":"v1","served":true,"storage":false,"schema":{"openAPIV3Schema":{"type":"object"}}}}`
	const unserve = `{"op":"replace","path":"/spec/versions/0/served","value":false}`
	for patch, policy := range map[string]string{
		unserve:            byDefinition,
		unserve + "," + v1: byDefinition,
		`{"op":"remove","path":"/spec/versions/0/schema/openAPIV3Schema/properties/spec/properties/include"}`: byDefinition,
		v1: "",
		unserve + `,{"op":"add","path":"/metadata/annotations/kube-categories.dev~1allow-delete","value":"true"}`: byDefinition,
	} {
		e.wantRuling(patch, e.attempt(fmt.Sprintf("patch crd %s --dry-run=server --type=json -p [%s]", definitionsCRD, patch)), policy, "could take members out")
	}
}

// wantDefinitionEditsJudged expects the same as wantCRDEditsJudged.
func (e policyEnv) wantDefinitionEditsJudged() {
	const claims, cnpg, snapshots = "persistentvolumeclaims", "*.postgresql.cnpg.io", "volume[r-t]napshot?.*"
	include := func(entries ...string) string { return `"include":["` + strings.Join(entries, `","`) + `"]` }
	for spec, policy := range map[string]string{
		`"categories":null`:      byDefinition,
		`"categories":["other"]`: byDefinition,
		`"include":null`:         byDefinition,
		include(cnpg, snapshots): byDefinition,
		include(claims, "clusters.postgresql.cnpg.io", snapshots): byDefinition,
		include(claims, "?.postgresql.cnpg.io", snapshots):        byDefinition,
		include(claims, "[^a].postgresql.cnpg.io", snapshots):     byDefinition,
		include(claims, cnpg, "*r*napshot*"):                      byDefinition,
		`"exclude":["*.iam.aws.upbound.io","*.cnpg.io"]`:          byDefinition,
		`"exclude":["*.aws.upbound.io"]`:                          byDefinition,
		`"description":"Other"`:                                   "",
		`"categories":["other","managed"]`:                        "",
		include("secrets", snapshots, cnpg, claims):               "",
		include("persistentvolume?laims", "*.cnpg.io", snapshots): "",
		`"exclude":null`:                         "",
		`"exclude":["roles.iam.aws.upbound.io"]`: "",
	} {
		e.wantRuling(spec, e.attempt(`patch catdef data.acme --dry-run=server --type=merge -p {"spec":{`+spec+`}}`), policy, "could take members out")
	}
	e.ok(e.attempt(`patch catdef other.acme --dry-run=server --type=merge -p {"spec":{"include":null}}`))

	// A definition of the largest size stays within CEL's cost limits.
	original := e.kubectl("get catdef data.acme -o jsonpath={.spec}")
	large := definitionSpec{Categories: []string{"managed"}}
	for i := range 255 {
		large.Include = append(large.Include, fmt.Sprintf("*.service%d.aws.upbound.io", i))
		large.Exclude = append(large.Exclude, fmt.Sprintf("roles.service%d.aws.upbound.io", i))
	}
	edit := func(change func()) {
		e.kubectl("annotate catdef data.acme", allowDelete+"=true")
		change()
		e.kubectl("annotate catdef data.acme", allowDelete+"-")
	}
	edit(func() { e.putDefinition("data.acme", large) })
	widened := large
	widened.Include = slices.Concat(large.Include, []string{"secrets"})
	e.ok(e.applyDefinition(e.Admin, "data.acme", widened, dryRunAll...))
	e.eventually(func() error { return e.tryCRD(unserved(corpus.New("Cluster", "postgresql.cnpg.io"))) })
	edit(func() { e.kubectl("patch catdef data.acme --type=merge -p", `{"spec":`+original+`}`) })
}
