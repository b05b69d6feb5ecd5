// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

package assess

import (
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/kube-categories/kube-categories/internal/objects"
	"github.com/kube-categories/kube-categories/pkg/apis/categories/v1alpha1"
)

const (
	// A type that is wanted in more than manyNamespaces is listed once, across all of them.
	manyNamespaces = 8
	// Up to fewNames objects of a cluster-scoped type are asked for by name, since its list grows with the cluster.
	fewNames = 4
	// A list of all CRDs can have hundreds of megabytes, so many more of those are.
	fewCRDs = 200
)

// purpose is why a type is read. Of several, the greatest counts.
type purpose int

const (
	// searched is any type, below an object of which nothing is known.
	searched purpose = iota
	// labelled is any type, for what a deleted object has left.
	labelled
	// linked is a type that the table of links leads to.
	linked
	// chosen is a type of the selection, or that of a named object.
	chosen
)

// want is some objects that an assessment needs. What it leaves empty does not narrow them.
type want struct {
	member                         v1alpha1.Member
	namespace, name, labelSelector string
	purpose                        purpose
}

// lists returns the lists that have the objects, the widest first.
func (w want) lists() []objects.Type {
	t := objects.Type{Member: w.member, LabelSelector: w.labelSelector}
	lists := append(make([]objects.Type, 0, 3), t)
	if w.member.Namespaced && w.namespace != "" {
		t.Namespace = w.namespace
		lists = append(lists, t)
	}
	if w.name != "" {
		t.Object = w.name
		lists = append(lists, t)
	}
	return lists
}

// namesPerList is the number of requests by name that cost no more than one list.
func (w want) namesPerList() int {
	switch {
	case w.member.Namespaced:
		return 1
	case w.member.Name == "customresourcedefinitions.apiextensions.k8s.io":
		return fewCRDs
	}
	return fewNames
}

// reads works out the lists that one assessment depends on.
type reads struct {
	*Assessor
	used  []Type
	index map[*table]int
	// unmet are the wants that no table covers yet.
	unmet []want
}

// use records that the assessment depends on a list, and returns its table.
func (r *reads) use(t objects.Type, why purpose) *table {
	table := r.table(t)
	i, known := r.index[table]
	if !known {
		_, departed := r.scope.departed[t.Key()]
		i, r.index[table] = len(r.used), len(r.used)
		r.used = append(r.used, Type{Type: t, Err: table.err, Listed: table.listed, Relisting: table.unconfirmed != nil, Departed: departed, table: table})
	}
	r.used[i].purpose = max(r.used[i].purpose, why)
	r.used[i].Optional = r.used[i].purpose != chosen
	r.used[i].isLinked = r.used[i].isLinked || why == linked
	return table
}

// covering returns the table that has the wanted objects, or nil if it has yet to be read.
func (r *reads) covering(w want) *table {
	t, ok := r.existing(w)
	if !ok {
		r.unmet = append(r.unmet, w)
		return nil
	}
	return r.ifCurrent(r.use(t, w.purpose))
}

// peek is covering for objects that are not worth a list of their own.
func (r *reads) peek(w want) *table {
	if t, ok := r.existing(w); ok {
		return r.ifCurrent(r.tables[t.Key()])
	}
	return nil
}

// existing returns the narrowest list that has the wanted objects and a table. So an object
// stays in sight when a wider list is added, which may not have been read, or only for metadata.
func (r *reads) existing(w want) (objects.Type, bool) {
	for _, t := range slices.Backward(r.usable(w)) {
		if r.tables[t.Key()] != nil {
			return t, true
		}
	}
	return objects.Type{}, false
}

// ifCurrent hides a table that the Look under way has yet to list.
func (r *reads) ifCurrent(t *table) *table {
	if r.listedNow != nil && !r.listedNow.Has(t) {
		return nil
	}
	return t
}

// usable leaves out the lists that cannot answer, as long as a narrower one might. A tenant may list
// only their own namespaces, and may only get their own Namespace.
func (r *reads) usable(w want) []objects.Type {
	lists := w.lists()
	kept := lists[:0]
	for i, t := range lists {
		if table := r.tables[t.Key()]; i == len(lists)-1 || table == nil || !table.isRefused() && table.onlyCounted == 0 {
			kept = append(kept, t)
		}
	}
	return kept
}

// types returns every list that is used. It first chooses, for the wants that
// no table covers, the narrowest lists that keep the number of requests low.
func (r *reads) types() []Type {
	namespaces, names := map[objects.TypeKey]sets.Set[string]{}, map[objects.TypeKey]sets.Set[string]{}
	keys := func(w want) (everywhere, inNamespace objects.TypeKey) {
		w.name = ""
		lists := w.lists()
		return lists[0].Key(), lists[len(lists)-1].Key()
	}
	for _, w := range r.unmet {
		everywhere, inNamespace := keys(w)
		if namespaces[everywhere] == nil {
			namespaces[everywhere] = sets.New[string]()
		}
		if names[inNamespace] == nil {
			names[inNamespace] = sets.New[string]()
		}
		namespaces[everywhere].Insert(inNamespace.Namespace)
		names[inNamespace].Insert(w.name)
	}
	for _, w := range r.unmet {
		everywhere, inNamespace := keys(w)
		wide := w.member.Namespaced && (namespaces[everywhere].Has("") || namespaces[everywhere].Len() > manyNamespaces)
		byName := !names[inNamespace].Has("") && names[inNamespace].Len() <= w.namesPerList()
		lists := r.usable(w)
		for len(lists) > 1 && !wide && (byName || lists[0].Key() != inNamespace) {
			lists = lists[1:]
		}
		r.use(lists[0], w.purpose)
	}
	return r.used
}
