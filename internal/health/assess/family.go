// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

package assess

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/kube-categories/kube-categories/internal/health"
	"github.com/kube-categories/kube-categories/internal/health/links"
	"github.com/kube-categories/kube-categories/internal/health/verdict"
	"github.com/kube-categories/kube-categories/internal/objects"
	"github.com/kube-categories/kube-categories/pkg/apis/categories/v1alpha1"
)

// family finds the named objects' dependents: all that they own or make, at any depth.
type family struct {
	*walk
	// next is the first of the objects whose dependents have not been looked for.
	next  int
	byUID map[types.UID]*Object
	// named are the objects that the user gave, and gone those of the family that no longer exist.
	named, gone sets.Set[links.Ref]

	// owned holds, by the owner's UID, the objects of the tables that have been taken in.
	owned map[types.UID][]found
	taken sets.Set[*table]
	// opened are the kinds, and scanned the namespaces, whose possible dependents have been asked for.
	opened  sets.Set[links.Ref]
	scanned sets.Set[string]
	// leftovers are the objects that are gone, and whose labels have been looked for.
	leftovers sets.Set[links.Ref]
}

// addNamed adds the named objects and, if the goal is about them too, their dependents.
func (w *walk) addNamed() {
	f := &family{
		walk: w, byUID: map[types.UID]*Object{}, owned: map[types.UID][]found{}, taken: sets.New[*table](),
		named: sets.New[links.Ref](), gone: sets.New[links.Ref](), opened: sets.New[links.Ref](), leftovers: sets.New[links.Ref](), scanned: sets.New[string](),
	}
	for _, ref := range w.scope.refs {
		f.addRoot(ref)
	}
	for _, t := range w.scope.departed {
		why := chosen
		if t.Optional {
			why = searched
		}
		f.takeIn(w.reads.ifCurrent(w.reads.use(t, why)))
	}
	if !w.Goal.countsDependents() {
		return
	}
	for ref := range f.named {
		f.open(ref, w.Goal.Delete)
	}
	for _, e := range w.past.removed() {
		f.offer(found{entry: e})
	}
	for _, ref := range slices.Collect(maps.Keys(w.past.made)) {
		f.addMade(ref, nil)
	}
	for more := true; more; more = f.next < len(f.objects) {
		for ; f.next < len(f.objects); f.next++ {
			f.addDependents(f.objects[f.next])
		}
		f.addLeftovers()
		f.addStrays()
	}
}

func (f *family) addRoot(named objects.Ref) {
	ref := links.Ref{Kind: objects.KindOf(named.Type).GroupKind(), Namespace: named.Type.Namespace, Name: named.Name}
	if f.named.Has(ref) {
		return
	}
	f.named.Insert(ref)
	switch result := f.past.orRemoved(ref, f.find(ref, chosen)); {
	case result.entry != nil:
		f.add(result.entry, result.table)
	case result.absent && f.Goal.Delete:
		f.gone.Insert(ref)
	case result.absent:
		v := verdict.Verdict{State: verdict.Progressing, Reason: "NotFound", Message: "it does not exist"}
		if result.table == nil {
			v.Message = "the cluster does not serve its type"
		}
		item := health.NewItem(objects.Item{Type: &named.Type, Namespace: ref.Namespace, Name: ref.Name}, v)
		f.objects = append(f.objects, &Object{Item: item, table: result.table})
	}
}

// adopt makes an object a dependent. Its parent is nil if that is gone. Of several parents, its controller is preferred.
func (f *family) adopt(dependent found, parent *Object) {
	o, isNew := f.add(dependent.entry, dependent.table)
	o.Dependent = o.Dependent || isNew
	isController := parent != nil && o.Owner != nil && o.Owner.UID == parent.UID
	if (o.parent == nil || isController) && !parent.descendsFrom(o) {
		o.parent = parent
	}
}

func (f *family) addDependents(o *Object) {
	if o.Missing() {
		return
	}
	ref := o.entry.ref()
	f.byUID[o.UID] = o
	f.past.members.Insert(o.UID)
	for _, dependent := range f.owned[o.UID] {
		f.adopt(dependent, o)
	}
	f.open(ref, true)
	if o.entry.links != nil {
		for _, made := range o.entry.links.Makes {
			f.past.makers.Insert(ref)
			f.addMade(made, o)
		}
	}
}

func (f *family) addMade(ref links.Ref, maker *Object) {
	member, counts := f.dependentType(ref.Kind)
	if !counts {
		return
	}
	if !member.Namespaced {
		ref.Namespace = ""
	}
	if f.Goal.Delete {
		f.past.made.Insert(ref)
	}
	f.open(ref, f.Goal.Delete)
	switch result := f.past.orRemoved(ref, f.find(ref, linked)); {
	case result.entry != nil:
		f.adopt(result, maker)
	case result.absent && f.Goal.Delete:
		f.gone.Insert(ref)
	// A Job may be removed once it has ended, and a maker that is not Ready may have yet to create the object.
	case result.absent && ref.Kind != jobKind && maker.State == verdict.Ready:
		item := maker.edit()
		item.Warnings = append(slices.Clip(item.Warnings), health.Warning{Reason: "DependentNotFound", Message: describe(ref) + ", which it made, does not exist"})
	}
}

// dependentType returns the type of a kind, if dependents count in it.
func (f *family) dependentType(kind schema.GroupKind) (v1alpha1.Member, bool) {
	member, served := f.scope.kinds[kind]
	if !served && f.scope.reading.IsDown(kind.Group) && f.Dependents.SelectsGroup(kind.Group) {
		f.hidden = true
	}
	return member, served && f.scope.counts(member)
}

// open takes in the types that an object could own. It goes on through built-in kinds, which saves a round of requests.
// An object that may not exist gets no search of all types, unless it may have left dependents behind.
func (f *family) open(owner links.Ref, mayHaveDependents bool) {
	entry := f.entryFor(owner.Kind)
	if entry == nil {
		if mayHaveDependents && !f.onlyLinked && !f.scanned.Has(owner.Namespace) {
			f.scanned.Insert(owner.Namespace)
			f.search(want{namespace: owner.Namespace, purpose: searched}, f.takeIn)
		}
		return
	}
	owner.Name = ""
	if f.opened.Has(owner) || !mayHaveDependents && !links.IsBuiltIn(owner.Kind) {
		return
	}
	f.opened.Insert(owner)
	for _, kind := range entry.Owns {
		if member, counts := f.dependentType(kind.GroupKind); counts {
			f.takeIn(f.reads.covering(want{member: member, namespace: owner.Namespace, purpose: linked}))
			f.open(links.Ref{Kind: kind.GroupKind, Namespace: owner.Namespace}, f.Goal.Delete)
		}
	}
}

// search passes on the table of every type in a namespace, or in the cluster. One that has yet to be read is nil.
func (f *family) search(w want, each func(*table)) {
	f.hidden = f.hidden || !f.scope.search.Complete(f.scope.reading)
	for _, w.member = range f.scope.searched() {
		if w.member.Namespaced || w.namespace == "" {
			each(f.reads.covering(w))
		}
	}
}

// takeIn considers the objects of a table as dependents.
func (f *family) takeIn(t *table) {
	if t == nil || f.taken.Has(t) {
		return
	}
	f.taken.Insert(t)
	for _, e := range t.entries {
		f.offer(found{entry: e, table: t})
	}
}

func (f *family) offer(candidate found) {
	kind := candidate.entry.ref().Kind
	for _, owner := range candidate.entry.item.Owners {
		if !f.entryFor(kindOf(owner)).MayOwn(kind) {
			continue
		}
		f.owned[owner.UID] = append(f.owned[owner.UID], candidate)
		if parent := f.byUID[owner.UID]; parent != nil {
			f.adopt(candidate, parent)
		}
	}
}

// addStrays adds the objects whose owner was one of the family, and has gone.
func (f *family) addStrays() {
	// Once an object and its dependent have both gone, the only link left is that one was named after the other.
	stems := sets.New[types.NamespacedName]()
	for ref := range f.gone {
		if entry := f.entryFor(ref.Kind); entry == nil || entry.Labels.Name == "" {
			stems.Insert(types.NamespacedName{Namespace: ref.Namespace, Name: ref.Name})
		}
	}
	for uid, dependents := range f.owned {
		if f.byUID[uid] != nil {
			continue
		}
		item := dependents[0].entry.item
		owner := item.Owners[slices.IndexFunc(item.Owners, func(o health.Owner) bool { return o.UID == uid })]
		ref := links.Ref{Kind: kindOf(owner), Namespace: item.Namespace, Name: owner.Name}
		isNamed := f.named.HasAny(ref, links.Ref{Kind: ref.Kind, Name: ref.Name})
		if isNamed || (f.past.members.Has(uid) || beginsWithStem(ref, stems)) && f.hasGone(ref, uid) {
			for _, dependent := range dependents {
				f.adopt(dependent, nil)
			}
		}
	}
}

func (f *family) hasGone(ref links.Ref, uid types.UID) bool {
	result := f.peek(ref)
	return result.absent || result.entry != nil && result.entry.item.UID != uid
}

// beginsWithStem reports whether an object's name is one of the stems, or goes on from one after a hyphen.
func beginsWithStem(ref links.Ref, stems sets.Set[types.NamespacedName]) bool {
	for name := ref.Name; name != ""; name = name[:max(0, strings.LastIndex(name, "-"))] {
		if stems.HasAny(types.NamespacedName{Namespace: ref.Namespace, Name: name}, types.NamespacedName{Name: name}) {
			return true
		}
	}
	return false
}

func kindOf(owner health.Owner) schema.GroupKind {
	return schema.FromAPIVersionAndKind(owner.APIVersion, owner.Kind).GroupKind()
}

// describe names an object in a message.
func describe(ref links.Ref) string {
	return fmt.Sprintf("%s %q", strings.ToLower(ref.Kind.Kind), ref.Name)
}
