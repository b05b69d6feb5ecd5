// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

package registry

import (
	"strconv"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/kube-categories/kube-categories/internal/output/table"
	"github.com/kube-categories/kube-categories/pkg/apis/categories/v1alpha1"
	"github.com/kube-categories/kube-categories/pkg/catalog"
)

var categories = kind[*v1alpha1.CategoryMembership]{
	plural:     "categorymemberships",
	singular:   "categorymembership",
	shortNames: []string{"catm"},
	layout:     table.Categories,
	fields: func(c *v1alpha1.CategoryMembership) fields.Set {
		return fields.Set{metav1.ObjectNameField: c.Name}
	},
	newObject: func() *v1alpha1.CategoryMembership { return &v1alpha1.CategoryMembership{} },
	newList: func(items []*v1alpha1.CategoryMembership, meta metav1.ListMeta) runtime.Object {
		return &v1alpha1.CategoryMembershipList{ListMeta: meta, Items: shallowCopies(items)}
	},
	shallowCopy: shallowCopy[v1alpha1.CategoryMembership],
}

var resources = kind[*v1alpha1.ResourceMembership]{
	plural:     "resourcememberships",
	singular:   "resourcemembership",
	shortNames: []string{"resm"},
	layout:     table.Resources,
	fields: func(r *v1alpha1.ResourceMembership) fields.Set {
		return fields.Set{
			metav1.ObjectNameField: r.Name,
			"status.group":         r.Status.Group,
			"status.namespaced":    strconv.FormatBool(r.Status.Namespaced),
		}
	},
	newObject: func() *v1alpha1.ResourceMembership { return &v1alpha1.ResourceMembership{} },
	newList: func(items []*v1alpha1.ResourceMembership, meta metav1.ListMeta) runtime.Object {
		return &v1alpha1.ResourceMembershipList{ListMeta: meta, Items: shallowCopies(items)}
	},
	shallowCopy: shallowCopy[v1alpha1.ResourceMembership],
}

var healths = kind[*v1alpha1.CategoryHealth]{
	plural:       "categoryhealths",
	singular:     "categoryhealth",
	notFoundHint: "; health is served only for the categories in the server's --health-categories",
	layout:       table.Healths,
	fields: func(h *v1alpha1.CategoryHealth) fields.Set {
		return fields.Set{metav1.ObjectNameField: h.Name, "status.complete": strconv.FormatBool(h.Status.Complete)}
	},
	newObject: func() *v1alpha1.CategoryHealth { return &v1alpha1.CategoryHealth{} },
	newList: func(items []*v1alpha1.CategoryHealth, meta metav1.ListMeta) runtime.Object {
		return &v1alpha1.CategoryHealthList{ListMeta: meta, Items: shallowCopies(items)}
	},
	shallowCopy: shallowCopy[v1alpha1.CategoryHealth],
}

func categoriesOf(c Catalog) setProvider[*v1alpha1.CategoryMembership] {
	return catalogSets[*v1alpha1.CategoryMembership]{c, func(s *catalog.Snapshot) *catalog.Set[*v1alpha1.CategoryMembership] { return s.Categories }}
}

func resourcesOf(c Catalog) setProvider[*v1alpha1.ResourceMembership] {
	return catalogSets[*v1alpha1.ResourceMembership]{c, func(s *catalog.Snapshot) *catalog.Set[*v1alpha1.ResourceMembership] { return s.Resources }}
}
