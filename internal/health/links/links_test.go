// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

package links

import (
	"fmt"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/yaml"
)

func describe(l *Links) string {
	var parts []string
	add := func(verb string, refs ...Ref) {
		for _, r := range refs {
			parts = append(parts, fmt.Sprintf("%s %s %s/%s", verb, r.Kind, r.Namespace, r.Name))
		}
	}
	add("makes", l.Makes...)
	add("holds", l.Holds...)
	for _, need := range l.Needs {
		add(strings.TrimSuffix("needs@"+need.Revision, "@"), need.Ref)
	}
	if l.MadeBy != (Ref{}) {
		add("made by", l.MadeBy)
	}
	return strings.Join(parts, "; ")
}

func TestLinks(t *testing.T) {
	const (
		kustomization = "Kustomization.kustomize.toolkit.fluxcd.io"
		inventory     = "status: {inventory: {entries: [{id: shop_web_apps_Deployment}, {id: shop_web__Service}]}}"
	)
	for _, c := range []struct{ kind, category, object, want string }{
		{"Database.acme.example", "claim", "spec: {resourceRef: {apiVersion: acme.example/v1, kind: XDatabase, name: a}}", "makes XDatabase.acme.example ns/a"},
		{"Database.acme.example", "claim", "spec: {}", ""},
		{"Database.acme.example", "claim", "spec: {resourceRef: 7}", ""},
		{
			"XDatabase.acme.example", "composite",
			"spec: {claimRef: {apiVersion: acme.example/v1, kind: Database, namespace: team, name: a}, resourceRefs: [{apiVersion: s3.example/v1, kind: Bucket}]}",
			"made by Database.acme.example team/a",
		},
		{
			"XApp.acme.example", "composite", "spec: {crossplane: {resourceRefs: [{apiVersion: v1, kind: Service, name: a, namespace: other}, null]}}",
			"makes Service other/a",
		},
		{kustomization, "", inventory, "makes Deployment.apps shop/web; makes Service shop/web"},
		{kustomization, "", inventory + ", spec: {kubeConfig: {secretRef: {name: remote}}}", ""},
		{
			kustomization, "", "status: {inventory: {entries: [{id: _system__a_b_rbac.authorization.k8s.io_ClusterRole}, {id: nonsense}]}}",
			"makes ClusterRole.rbac.authorization.k8s.io ns/system:a_b",
		},
		{
			kustomization, "", "spec: {sourceRef: {kind: OCIRepository, name: a}, dependsOn: [{name: b, namespace: other}]}, status: {lastAppliedRevision: r1}",
			"needs@r1 OCIRepository.source.toolkit.fluxcd.io ns/a; needs " + kustomization + " other/b",
		},
		{
			"HelmRelease.helm.toolkit.fluxcd.io", "", "spec: {chart: {spec: {sourceRef: {kind: HelmRepository, name: a, namespace: flux}}}}, status: {helmChart: flux/ns-b}",
			"needs HelmRepository.source.toolkit.fluxcd.io flux/a; needs HelmChart.source.toolkit.fluxcd.io flux/ns-b",
		},
		{"Certificate.cert-manager.io", "", "spec: {issuerRef: {name: a}}", "needs Issuer.cert-manager.io ns/a"},
		{"Certificate.cert-manager.io", "", "spec: {issuerRef: {name: a, kind: Vault, group: issuers.example}}", "needs Vault.issuers.example ns/a"},
		{"Usage.protection.crossplane.io", "", "spec: {of: {apiVersion: s3.example/v1, kind: Bucket, resourceRef: {name: a}}}", "holds Bucket.s3.example ns/a"},
	} {
		encoded, err := yaml.YAMLToJSON([]byte("{" + c.object + "}"))
		if err != nil {
			t.Fatal(err)
		}
		entry := For(schema.ParseGroupKind(c.kind), []string{c.category})
		if got := describe(entry.Of("ns", func() []byte { return encoded })); got != c.want {
			t.Errorf("%s {%s}:\n got %s\nwant %s", c.kind, c.object, got, c.want)
		}
	}
}

func TestOnlyUnknownKindsMayOwnAnything(t *testing.T) {
	for _, c := range []struct {
		owner      string
		categories []string
		want       bool
	}{
		{"Deployment.apps", nil, false},
		{"ClusterRole.rbac.authorization.k8s.io", nil, false},
		{"CustomResourceDefinition.apiextensions.k8s.io", nil, false},
		{"Bucket.s3.example", []string{"aws", "managed", "crossplane"}, false},
		{"Bucket.s3.example", []string{"managed"}, true},
		{"Gateway.gateway.networking.k8s.io", nil, true},
	} {
		if got := For(schema.ParseGroupKind(c.owner), c.categories).MayOwn(schema.ParseGroupKind("Tako.example.com")); got != c.want {
			t.Errorf("%s in %v: got %t", c.owner, c.categories, got)
		}
	}
}
