// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

package lint

import (
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/version"

	"github.com/kube-categories/kube-categories/internal/manifest"
	"github.com/kube-categories/kube-categories/pkg/catalog"
	"github.com/kube-categories/kube-categories/pkg/discovery"
)

// CRDs returns what base would be with the CRDs applied, and the findings that
// they have a part in.
func CRDs(base *discovery.Document, crds []manifest.CRD) (*catalog.Snapshot, []Finding) {
	// As with kubectl apply, the last definition of a name stands.
	byName := make(map[string]manifest.CRD, len(crds))
	for _, crd := range crds {
		byName[memberName(crd.Group, crd.Resource)] = crd
	}
	snapshot := catalog.Build(apply(base, byName), nil, time.Now())

	var findings []Finding
	for _, f := range Cluster(snapshot) {
		f.Source = byName[f.Resource].Source
		if f.Rule == ruleShadow {
			// The CRD to change is one that brings the category, if there is one.
			for _, m := range slices.Backward(snapshot.Categories.Get(f.Category).Status.Members) {
				if crd, ok := byName[m.Name]; ok {
					f.Source = crd.Source
				}
			}
		}
		if f.Source != "" {
			findings = append(findings, f)
		}
	}
	return snapshot, findings
}

func apply(base *discovery.Document, crds map[string]manifest.CRD) *discovery.Document {
	doc := &discovery.Document{}
	for _, gv := range base.GroupVersions {
		gv.Resources = slices.DeleteFunc(slices.Clone(gv.Resources), func(r discovery.Resource) bool {
			_, replaced := crds[memberName(gv.Group, r)]
			return replaced
		})
		doc.GroupVersions = append(doc.GroupVersions, gv)
	}
	for _, crd := range crds {
		highestFirst := slices.SortedFunc(slices.Values(crd.ServedVersions), func(a, b string) int {
			return version.CompareKubeAwareVersionStrings(b, a)
		})
		for _, v := range highestFirst {
			doc.GroupVersions = append(doc.GroupVersions, discovery.GroupVersion{
				Group: crd.Group, Version: v, Resources: []discovery.Resource{crd.Resource},
			})
		}
	}
	return doc
}

func memberName(group string, r discovery.Resource) string {
	return schema.GroupResource{Group: group, Resource: r.Plural}.String()
}
