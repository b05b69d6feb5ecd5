// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

package policy

import (
	"context"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/kube-categories/kube-categories/internal/objects"
	"github.com/kube-categories/kube-categories/internal/text"
	"github.com/kube-categories/kube-categories/pkg/apis/categories/v1alpha1"
)

// crossplaneLayers are Crossplane's categories, from the top down. Deleting an
// object deletes what it made in the layers below. No owner reference shows that
// for a claim, and none shows it at all before the first object exists.
var crossplaneLayers = []string{"claim", "composite", "managed"}

// chunkSize is kubectl's.
const chunkSize = 500

// awaited reports whether a category is one of Crossplane's upper layers, on a cluster
// that has a lower one. It has members only once someone defines such a type.
func (r *Reader) awaited(name string) bool {
	at := slices.Index(crossplaneLayers, name)
	return at >= 0 && slices.ContainsFunc(crossplaneLayers[at+1:], func(lower string) bool { return r.reading.Category(lower) != nil })
}

// members returns none for a category that does not exist.
func (r *Reader) members(name string) []v1alpha1.Member {
	if category := r.reading.Category(name); category != nil {
		return category.Status.Members
	}
	return nil
}

// Protected returns the names of the types whose objects the policies protect.
func (r *Reader) Protected(applied Applied) sets.Set[string] {
	protected := sets.New[string]()
	for name, p := range applied {
		protected.Insert(namesOf(p.Covered(r.members(name)))...)
	}
	return protected
}

// Owner is an unprotected type whose objects own protected ones. Deleting one succeeds, and leaves
// orphans that look well, and that the garbage collector deletes as soon as the protection ends.
type Owner struct {
	v1alpha1.Member
	// Of names one of the types that it owns.
	Of string
}

// UnprotectedOwners returns the owners of the members' objects that are not among the protected types.
// Unlisted tells afterwards whether it saw all objects.
func (r *Reader) UnprotectedOwners(ctx context.Context, members []v1alpha1.Member, protected sets.Set[string]) ([]Owner, error) {
	if err := r.listOwners(ctx, members); err != nil {
		return nil, err
	}
	var owners []Owner
	seen := protected.Clone()
	add := func(types []v1alpha1.Member, of string) {
		for _, m := range types {
			if deletable(m) && !seen.Has(m.Name) {
				seen.Insert(m.Name)
				owners = append(owners, Owner{m, of})
			}
		}
	}
	for _, m := range members {
		for _, together := range r.owned[m.Name] {
			// The garbage collector leaves an object alone while one of its owners exists.
			if !protected.HasAny(namesOf(together)...) {
				add(together, m.Name)
			}
		}
	}
	names := sets.New(namesOf(members)...)
	for i, layer := range crossplaneLayers {
		if made := where(r.members(layer), func(m v1alpha1.Member) bool { return names.Has(m.Name) }); len(made) > 0 {
			for _, above := range crossplaneLayers[:i] {
				add(r.members(above), made[0].Name)
			}
		}
	}
	return owners, nil
}

// listOwners fills r.owned, and lists each type only once.
func (r *Reader) listOwners(ctx context.Context, members []v1alpha1.Member) error {
	var types []objects.Type
	for _, m := range members {
		// The garbage collector knows only the types that it can list and watch.
		if _, listed := r.owned[m.Name]; !listed && sets.New(m.Verbs...).HasAll("list", "watch") {
			r.owned[m.Name] = nil
			types = append(types, objects.Type{Member: m})
		}
	}
	if len(types) == 0 {
		return nil
	}
	client, err := r.client()
	if err != nil {
		return err
	}
	kinds, seen := r.reading.Kinds(), sets.New[string]()
	failures, err := client.List(ctx, types, objects.Query{ChunkSize: chunkSize}, func(batch objects.Batch) error {
		for _, item := range batch.Items {
			var together []v1alpha1.Member
			for _, ref := range item.Owners {
				if m, served := kinds[schema.FromAPIVersionAndKind(ref.APIVersion, ref.Kind).GroupKind()]; served {
					together = append(together, m)
				}
			}
			if len(together) == 0 || item.Terminating {
				continue
			}
			if key := fmt.Sprint(batch.Type.Name, namesOf(together)); !seen.Has(key) {
				seen.Insert(key)
				r.owned[batch.Type.Name] = append(r.owned[batch.Type.Name], together)
			}
		}
		return nil
	})
	r.unlisted = append(r.unlisted, failures...)
	return err
}

// Unlisted returns an error if there are objects whose owners could not be seen.
func (r *Reader) Unlisted() error {
	if len(r.unlisted) == 0 {
		return nil
	}
	types := text.ListFunc(r.unlisted, 3, func(f objects.Failure) string { return f.Type.Name })
	return fmt.Errorf("cannot see the owners of %s: %w", types, r.unlisted[0].Err)
}

func namesOf(members []v1alpha1.Member) []string {
	names := make([]string, len(members))
	for i, m := range members {
		names[i] = m.Name
	}
	return names
}
