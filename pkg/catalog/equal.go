// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

package catalog

import (
	"maps"
	"slices"

	"github.com/kube-categories/kube-categories/pkg/apis/categories/v1alpha1"
)

// These comparisons are spelled out because reflection would take a fifth of a
// rebuild. A test fails if they miss a field.

func sameCategory(a, b *v1alpha1.CategoryMembershipStatus) bool {
	return a.Category == b.Category &&
		a.MemberCount == b.MemberCount &&
		a.ClusterScopedCount == b.ClusterScopedCount &&
		a.Complete == b.Complete &&
		a.Description == b.Description &&
		a.TooCostly == b.TooCostly &&
		slices.Equal(a.UnmatchedEntries, b.UnmatchedEntries) &&
		slices.Equal(a.UnavailableGroupVersions, b.UnavailableGroupVersions) &&
		slices.Equal(a.Shadows, b.Shadows) &&
		maps.EqualFunc(a.ResourcesByGroup, b.ResourcesByGroup, slices.Equal) &&
		slices.EqualFunc(a.Members, b.Members, sameMember)
}

func sameResource(a, b *v1alpha1.ResourceMembershipStatus) bool {
	return sameMember(a.Member, b.Member) &&
		a.Complete == b.Complete &&
		slices.Equal(a.ShortNames, b.ShortNames) &&
		slices.Equal(a.Categories, b.Categories) &&
		slices.Equal(a.ShadowedBy, b.ShadowedBy)
}

func sameMember(a, b v1alpha1.Member) bool {
	return a.Name == b.Name &&
		a.Group == b.Group &&
		a.Version == b.Version &&
		a.Resource == b.Resource &&
		a.Kind == b.Kind &&
		a.Namespaced == b.Namespaced &&
		a.Stale == b.Stale &&
		slices.Equal(a.Verbs, b.Verbs)
}
