// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

package health

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/kube-categories/kube-categories/internal/health/verdict"
	"github.com/kube-categories/kube-categories/internal/objects"
)

// Family is some named objects, and all that they own at any depth.
type Family struct {
	Named, Owned []*Item
	// Missing stands for the named objects that were not found.
	Missing []*Item
}

// Lineage finds a Family among other objects. It remembers the owners that it has
// found, so that a pod still belongs after its ReplicaSet has gone. The zero Lineage is ready for use.
type Lineage struct {
	// Listed, if set, reports whether the items have every object of a kind in a namespace. An owner that has
	// gone then belongs to a missing object that it is named after. No other link is left once both are deleted.
	Listed func(kind schema.GroupKind, namespace string) bool
	owners sets.Set[types.UID]
}

type name struct {
	kind            schema.GroupKind
	namespace, name string
}

func nameOf(t *objects.Type, namespace, object string) name {
	return name{schema.GroupKind{Group: t.Group, Kind: t.Kind}, namespace, object}
}

// Find returns the family of the named objects. Each item is in it at most once.
func (l *Lineage) Find(refs []objects.Ref, items []*Item) Family {
	if l.owners == nil {
		l.owners = sets.New[types.UID]()
	}
	named := sets.New[name]()
	for _, ref := range refs {
		named.Insert(nameOf(&ref.Type, ref.Type.Namespace, ref.Name))
	}
	var f Family
	found, taken, present := sets.New[name](), sets.New[Key](), sets.New[types.UID]()
	dependents := map[types.UID][]*Item{}
	for _, item := range items {
		present.Insert(item.UID)
		for _, owner := range item.Owners {
			dependents[owner.UID] = append(dependents[owner.UID], item)
		}
		if n := nameOf(item.Type, item.Namespace, item.Name); named.Has(n) && !found.Has(n) {
			found.Insert(n)
			taken.Insert(item.Key())
			l.owners.Insert(item.UID)
			f.Named = append(f.Named, item)
		}
	}
	for _, ref := range refs {
		if n := nameOf(&ref.Type, ref.Type.Namespace, ref.Name); !found.Has(n) {
			found.Insert(n)
			f.Missing = append(f.Missing, missingItem(ref))
		}
	}
	for _, item := range items {
		for _, owner := range item.Owners {
			if !present.Has(owner.UID) && l.belonged(owner, item.Namespace, named, f.Missing) {
				l.owners.Insert(owner.UID)
			}
		}
	}

	for queue := sets.List(l.owners); len(queue) > 0; queue = queue[1:] {
		for _, item := range dependents[queue[0]] {
			if !taken.Has(item.Key()) {
				taken.Insert(item.Key())
				l.owners.Insert(item.UID)
				f.Owned, queue = append(f.Owned, item), append(queue, item.UID)
			}
		}
	}
	return f
}

// belonged reports whether an owner that was not found is one of the family, as far as its name tells.
func (l *Lineage) belonged(owner Owner, namespace string, named sets.Set[name], missing []*Item) bool {
	kind := schema.FromAPIVersionAndKind(owner.APIVersion, owner.Kind).GroupKind()
	return named.HasAny(name{kind, namespace, owner.Name}, name{kind, "", owner.Name}) ||
		l.Listed != nil && l.Listed(kind, namespace) && slices.ContainsFunc(missing, func(item *Item) bool {
			return (item.Namespace == namespace || item.Namespace == "") && strings.HasPrefix(owner.Name+"-", item.Name+"-")
		})
}

func missingItem(ref objects.Ref) *Item {
	v := verdict.Verdict{State: verdict.Progressing, Reason: "NotFound", Message: "it does not exist"}
	if ref.Type.Resource == "" {
		v.Message = "the cluster does not serve its type"
	}
	return NewItem(objects.Item{Type: &ref.Type, Namespace: ref.Type.Namespace, Name: ref.Name}, v)
}

// WithOwners extends a choice of items to their owners among all, at any height.
func WithOwners(all []*Item, chosen func(*Item) bool) func(*Item) bool {
	byUID := map[types.UID]*Item{}
	for _, item := range all {
		byUID[item.UID] = item
	}
	kept := sets.New[*Item]()
	for _, item := range all {
		if !chosen(item) {
			continue
		}
		for item != nil && !kept.Has(item) {
			kept.Insert(item)
			if item.Owner == nil {
				break
			}
			item = byUID[item.Owner.UID]
		}
	}
	return kept.Has
}
