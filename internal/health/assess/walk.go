// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

package assess

import (
	"time"

	"k8s.io/apimachinery/pkg/types"

	"github.com/kube-categories/kube-categories/internal/health"
	"github.com/kube-categories/kube-categories/internal/health/links"
	"github.com/kube-categories/kube-categories/internal/objects"
	"github.com/kube-categories/kube-categories/pkg/apis/categories/v1alpha1"
)

// walk is the making of one assessment.
type walk struct {
	*Assessor
	reads *reads
	// now is the cluster's time, and until when the first verdict changes by itself.
	now, until time.Time
	// hidden is set if a group that is down could hold something that counts.
	hidden bool

	objects []*Object
	byKey   map[health.Key]*Object
	// withNeeds holds the items that have been held against what they need.
	withNeeds map[*entry]*health.Item
}

func newWalk(a *Assessor, now time.Time) *walk {
	return &walk{
		Assessor: a, reads: &reads{Assessor: a, index: map[*table]int{}}, now: now,
		byKey: map[health.Key]*Object{}, withNeeds: map[*entry]*health.Item{},
	}
}

// addChosen adds every object of the chosen types.
func (w *walk) addChosen() {
	add := func(t objects.Type) {
		// A namespace that does not exist has no objects.
		if t.Namespaced && w.namespace.Absent != nil {
			return
		}
		if table := w.reads.ifCurrent(w.reads.use(t, chosen)); table != nil {
			for _, e := range table.entries {
				w.add(e, table)
			}
		}
	}
	for _, t := range w.scope.chosen {
		add(t)
	}
	for _, t := range w.scope.departed {
		add(t)
	}
	for _, e := range w.past.removed() {
		w.add(e, nil)
	}
}

// add counts an object once, though two types may serve it. It reports whether the object is new.
func (w *walk) add(e *entry, from *table) (o *Object, isNew bool) {
	key := e.item.Key()
	if o := w.byKey[key]; o != nil && (key.UID != "" || o.Type.Name == e.item.Type.Name) {
		return o, false
	}
	o = &Object{Item: w.current(e), entry: e, table: from}
	w.byKey[key], w.objects = o, append(w.objects, o)
	return o, true
}

// current returns an object's item as of now.
func (w *walk) current(e *entry) *health.Item {
	e.advance(w.now)
	w.isAhead(e.item.Own.Until)
	return e.item
}

// isAhead reports whether a time is yet to come. If so, the assessment lasts no longer than that.
func (w *walk) isAhead(t time.Time) bool {
	ahead := t.After(w.now)
	if ahead && (w.until.IsZero() || t.Before(w.until)) {
		w.until = t
	}
	return ahead
}

// found is the answer to a search for one object.
type found struct {
	entry *entry
	table *table
	// absent is set if the object is known not to exist.
	absent bool
}

// find looks an object up, and has it read if it has not been.
func (w *walk) find(ref links.Ref, why purpose) found {
	member, served := w.scope.kinds[ref.Kind]
	if !served {
		down := w.scope.reading.IsDown(ref.Kind.Group)
		w.hidden = w.hidden || down
		return found{absent: !down}
	}
	return lookIn(w.reads.covering(want{member: member, namespace: ref.Namespace, name: ref.Name, purpose: why}), member, ref)
}

// peek is find for an object that is not worth a request.
func (w *walk) peek(ref links.Ref) found {
	member, served := w.scope.kinds[ref.Kind]
	if !served {
		return found{absent: !w.scope.reading.IsDown(ref.Kind.Group)}
	}
	return lookIn(w.reads.peek(want{member: member, namespace: ref.Namespace, name: ref.Name}), member, ref)
}

func lookIn(t *table, member v1alpha1.Member, ref links.Ref) found {
	if t == nil {
		return found{}
	}
	if !member.Namespaced {
		ref.Namespace = ""
	}
	e := t.entries[types.NamespacedName{Namespace: ref.Namespace, Name: ref.Name}]
	return found{entry: e, table: t, absent: e == nil && t.listed}
}
