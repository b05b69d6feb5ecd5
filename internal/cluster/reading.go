// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

package cluster

import (
	"context"
	"fmt"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/kube-categories/kube-categories/internal/objects"
	"github.com/kube-categories/kube-categories/pkg/apis/categories/v1alpha1"
	"github.com/kube-categories/kube-categories/pkg/catalog"
	"github.com/kube-categories/kube-categories/pkg/discovery"
)

// Reading is a cluster's discovery at one moment.
type Reading struct {
	*catalog.Snapshot
}

// ReadDocument reads discovery, and builds nothing from it.
func ReadDocument(ctx context.Context, c Cluster) (*discovery.Document, error) {
	source, err := c.Discovery()
	if err != nil {
		return nil, err
	}
	doc, err := source.Read(ctx)
	if err != nil {
		return nil, fmt.Errorf("cannot read discovery: %w", err)
	}
	return doc, nil
}

// Read reads the cluster, and warns if the result is incomplete.
func Read(ctx context.Context, c Cluster, warn func(string)) (Reading, error) {
	doc, err := ReadDocument(ctx, c)
	if err != nil {
		return Reading{}, err
	}
	r := Reading{catalog.Build(doc, nil, time.Now())}
	r.Warn(warn)
	return r, nil
}

// Complete reports whether all of discovery was available.
func (r Reading) Complete() bool { return r.Warning == "" }

// Warn says so if the reading is incomplete.
func (r Reading) Warn(warn func(string)) {
	if !r.Complete() {
		warn(r.Warning)
	}
}

// CategoryNames returns the name of every category, sorted.
func (r Reading) CategoryNames() []string {
	var names []string
	for category := range r.Categories.All() {
		names = append(names, category.Name)
	}
	return names
}

// Lacks reports whether a type is certainly not served, in any version.
func (r Reading) Lacks(t objects.Type) bool {
	return !slices.ContainsFunc(r.Document.GroupVersions, func(gv discovery.GroupVersion) bool {
		return gv.Group == t.Group && (gv.Unavailable || slices.ContainsFunc(gv.Resources, func(r discovery.Resource) bool { return r.Plural == t.Resource }))
	})
}

// IsDown reports whether some version of a group is unavailable.
func (r Reading) IsDown(group string) bool {
	return slices.ContainsFunc(r.Document.GroupVersions, func(gv discovery.GroupVersion) bool { return gv.Group == group && gv.Unavailable })
}

// Kinds returns the resource of each kind. Of several, it takes one that can be listed.
func (r Reading) Kinds() map[schema.GroupKind]v1alpha1.Member {
	kinds := map[schema.GroupKind]v1alpha1.Member{}
	for resource := range r.Resources.All() {
		m := resource.Status.Member
		kind := schema.GroupKind{Group: m.Group, Kind: m.Kind}
		if !slices.Contains(kinds[kind].Verbs, "list") {
			kinds[kind] = m
		}
	}
	return kinds
}

// MembersOf returns the resources as members.
func MembersOf(resources []*v1alpha1.ResourceMembership) []v1alpha1.Member {
	members := make([]v1alpha1.Member, len(resources))
	for i, resource := range resources {
		members[i] = resource.Status.Member
	}
	return members
}
