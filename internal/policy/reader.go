// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

package policy

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/kube-categories/kube-categories/internal/cluster"
	"github.com/kube-categories/kube-categories/internal/cluster/definitions"
	"github.com/kube-categories/kube-categories/internal/objects"
	"github.com/kube-categories/kube-categories/pkg/apis/categories/v1alpha1"
	configv1alpha1 "github.com/kube-categories/kube-categories/pkg/apis/config/v1alpha1"
	"github.com/kube-categories/kube-categories/pkg/catalog"
)

// ErrNotServed says that a policy would find no category, and so protect nothing.
var ErrNotServed = errors.New("not served")

var memberships = objects.Type{Member: v1alpha1.Member{Group: v1alpha1.GroupName, Version: v1alpha1.SchemeGroupVersion.Version, Resource: "categorymemberships"}}

// Reader reads the protection in a cluster, and the owners of what it protects.
type Reader struct {
	reading cluster.Reading
	// owned holds, for each type that has been listed, the distinct sets of owners that its objects have.
	owned map[string][][]v1alpha1.Member
	// unlisted are the types whose objects could not be listed.
	unlisted []objects.Failure
	// client is made on first use, since a cluster may have neither policies nor our server.
	client func() (*objects.Client, error)
}

// NewReader returns a Reader for a cluster and its discovery.
func NewReader(c cluster.Cluster, r cluster.Reading, concurrency int) *Reader {
	return &Reader{reading: r, owned: map[string][][]v1alpha1.Member{}, client: sync.OnceValues(func() (*objects.Client, error) {
		// The server's warnings repeat what is in a category's status.
		return c.Objects(concurrency, func(string) {})
	})}
}

// served returns a category as the server serves it, by the name of its object.
func (r *Reader) served(ctx context.Context, name string) (*v1alpha1.CategoryMembership, error) {
	if r.reading.Lacks(memberships) {
		return nil, fmt.Errorf("the category %q is %w, because the kube-categories server is not installed", name, ErrNotServed)
	}
	client, err := r.client()
	if err != nil {
		return nil, err
	}
	item, err := client.Get(ctx, memberships, name)
	if apierrors.IsNotFound(err) {
		return nil, fmt.Errorf("the category %q is %w", name, ErrNotServed)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot read the category %q from the kube-categories server: %w", name, err)
	}
	category := &v1alpha1.CategoryMembership{}
	return category, json.Unmarshal(item.JSON(), category)
}

// local returns the category that word names as the plugin works it out, or nil.
// A definition that is given takes the place of the cluster's.
func (r *Reader) local(word string, definition *configv1alpha1.CategoryDefinition) *v1alpha1.CategoryMembership {
	if definition == nil {
		definition = r.definition(word)
	}
	if definition == nil {
		return r.reading.Category(word)
	}
	// On its own, no other definition can make it too costly.
	doc := *r.reading.Document
	doc.Definitions = []configv1alpha1.CategoryDefinition{*definition}
	return catalog.Build(&doc, nil, time.Now()).Category(word)
}

// definition returns the cluster's definition of that name, or nil.
func (r *Reader) definition(name string) *configv1alpha1.CategoryDefinition {
	for i, d := range r.reading.Document.Definitions {
		if d.Name == name {
			return &r.reading.Document.Definitions[i]
		}
	}
	return nil
}

// Category returns the members that a protection is meant for. Those of pinned policies need no server.
// It returns neither a category nor an error if there are rightly no members.
func (r *Reader) Category(ctx context.Context, p *Protection) (*v1alpha1.CategoryMembership, error) {
	if p.Pinned {
		return r.local(p.Name, nil), nil
	}
	category, err := r.served(ctx, p.Name)
	if errors.Is(err, ErrNotServed) && !r.reading.Lacks(memberships) && r.awaited(p.Name) {
		return nil, nil
	}
	return category, err
}

func isDefinedName(name string) bool { return definitions.ValidateName(name) == nil }

// ReadDefinitions adds the definitions to a reading that has skipped them, if a defined category is protected.
func (r *Reader) ReadDefinitions(ctx context.Context, applied Applied) error {
	if !slices.ContainsFunc(slices.Collect(maps.Keys(applied)), isDefinedName) {
		return nil
	}
	doc := *r.reading.Document
	var err error
	doc.Definitions, err = listAll[configv1alpha1.CategoryDefinition](ctx, r, "categorydefinitions", configv1alpha1.GroupName)
	r.reading = cluster.Reading{Snapshot: catalog.Build(&doc, nil, time.Now())}
	return err
}

// listAll returns nothing on a cluster that lacks the type.
func listAll[T any](ctx context.Context, r *Reader, plural, group string) ([]T, error) {
	resource := r.reading.Resources.Get(plural + "." + group)
	if resource == nil {
		return nil, nil
	}
	client, err := r.client()
	if err != nil {
		return nil, err
	}
	var all []T
	query := objects.Query{Whole: func(objects.Type) bool { return true }}
	failures, err := client.List(ctx, []objects.Type{{Member: resource.Status.Member}}, query, func(batch objects.Batch) error {
		for _, item := range batch.Items {
			var decoded T
			if err := json.Unmarshal(item.JSON(), &decoded); err != nil {
				return err
			}
			all = append(all, decoded)
		}
		return nil
	})
	if len(failures) > 0 {
		err = failures[0].Err
	}
	if err != nil {
		return nil, fmt.Errorf("cannot list %s: %w", plural, err)
	}
	return all, nil
}
