// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

package assess

import (
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/kube-categories/kube-categories/internal/health"
	"github.com/kube-categories/kube-categories/internal/health/links"
)

// addLeftovers finds, by their labels, the objects that were made by one that had gone before we could read its links.
func (f *family) addLeftovers() {
	type search struct {
		labels    links.Labels
		namespace string
	}
	searches := map[search][]links.Ref{}
	for ref := range f.gone {
		entry := f.entryFor(ref.Kind)
		if entry == nil || entry.Labels.Name == "" || f.leftovers.Has(ref) || f.past.makers.Has(ref) {
			continue
		}
		f.leftovers.Insert(ref)
		s := search{labels: entry.Labels}
		if s.labels.Namespace == "" {
			s.namespace = ref.Namespace
		}
		searches[s] = append(searches[s], ref)
	}
	for s, makers := range searches {
		var candidates []found
		read, denied := sets.New[*table](), false
		collect := func(t *table) {
			if t != nil && !read.Has(t) {
				read.Insert(t)
				denied = denied || t.isRefused()
				for _, e := range t.entries {
					candidates = append(candidates, found{entry: e, table: t})
				}
			}
		}
		selector := selectorFor(s.labels, makers)
		f.search(want{namespace: s.namespace, labelSelector: selector, purpose: labelled}, collect)
		// A tenant can still find what is left in their own namespace.
		if denied && s.namespace == "" {
			namespaces := sets.New[string]()
			for _, maker := range makers {
				namespaces.Insert(maker.Namespace)
			}
			for namespace := range namespaces {
				f.search(want{namespace: namespace, labelSelector: selector, purpose: labelled}, collect)
			}
		}
		f.adoptLeftovers(candidates, s.labels, makers)
	}
}

// selectorFor returns a label selector that matches at least what the objects have made.
func selectorFor(labels links.Labels, makers []links.Ref) string {
	names := sets.New[string]()
	for _, maker := range makers {
		if labels.Inherited || len(validation.IsValidLabelValue(maker.Name)) > 0 {
			return labels.Name
		}
		names.Insert(maker.Name)
	}
	return fmt.Sprintf("%s in (%s)", labels.Name, strings.Join(sets.List(names), ","))
}

func (f *family) adoptLeftovers(candidates []found, labels links.Labels, makers []links.Ref) {
	present := sets.New[types.UID]()
	for _, c := range candidates {
		present.Insert(c.entry.item.UID)
	}
	byName := map[string][]links.Ref{}
	for _, maker := range makers {
		byName[maker.Name] = append(byName[maker.Name], maker)
	}
	for _, c := range candidates {
		// An object whose owner exists belongs wherever that does.
		if slices.ContainsFunc(c.entry.item.Owners, func(owner health.Owner) bool { return present.Has(owner.UID) }) {
			continue
		}
		likely := byName[c.entry.labels[labels.Name]]
		for _, owner := range c.entry.item.Owners {
			likely = slices.Concat(likely, byName[owner.Name])
		}
		if slices.ContainsFunc(likely, func(maker links.Ref) bool { return f.wasMadeBy(c.entry, maker, labels) }) {
			f.adopt(c, nil)
			// Its own dependents may lack the labels, and must still count once it has gone too.
			f.addMade(c.entry.ref(), nil)
		}
	}
}

// wasMadeBy allows for objects of two kinds that share a name, since no label gives the kind.
func (f *family) wasMadeBy(e *entry, maker links.Ref, labels links.Labels) bool {
	if e.links != nil && e.links.MadeBy.Name != "" {
		// A composite names its claim, which does not rule out the Kustomization that made the claim.
		if direct := f.entryFor(e.links.MadeBy.Kind); direct == nil || direct == f.entryFor(maker.Kind) {
			return e.links.MadeBy == maker
		}
	}
	ref := e.ref()
	if slices.ContainsFunc(e.item.Owners, func(owner health.Owner) bool { return kindOf(owner) == maker.Kind && owner.Name == maker.Name }) {
		return maker.Namespace == "" || maker.Namespace == ref.Namespace
	}
	isNamesake := ref.Namespace == maker.Namespace && ref.Name == maker.Name && f.entryFor(ref.Kind) == f.entryFor(maker.Kind)
	return !isNamesake && e.labels[labels.Name] == maker.Name && (labels.Namespace == "" || e.labels[labels.Namespace] == maker.Namespace)
}
