// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

package assess

import (
	"errors"
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/kube-categories/kube-categories/internal/cluster"
	"github.com/kube-categories/kube-categories/internal/objects"
	"github.com/kube-categories/kube-categories/pkg/apis/categories/v1alpha1"
)

// scope is what the selection stands for in one reading of discovery.
type scope struct {
	reading cluster.Reading
	kinds   map[schema.GroupKind]v1alpha1.Member
	refs    []objects.Ref
	// chosen are the types that the selection has now, and departed those that it had.
	chosen, departed []objects.Type
	// complete is false if discovery may be hiding types.
	complete bool
	// missing is why a word of the command line names nothing.
	missing error
}

// take moves on to a reading. A type that the selection loses still counts, since its objects may still exist.
func (a *Assessor) take(r cluster.Reading) {
	if r == a.scope.reading {
		return
	}
	a.Judge.Learn(r.Document)
	s := scope{reading: r, kinds: r.Kinds(), refs: a.Selection.Refs(r), chosen: a.Selection.Types(r), missing: a.Selection.Missing(r)}
	_, hidden := errors.AsType[cluster.MaybeAbsentError](s.missing)
	s.complete = a.Selection.Complete(r) && !hidden

	current := sets.New[objects.TypeKey]()
	for _, t := range s.chosen {
		current.Insert(t.Key())
	}
	for _, t := range slices.Concat(a.scope.chosen, a.scope.departed) {
		if current.Has(t.Key()) {
			continue
		}
		// Its version may have changed.
		if resource := r.Resources.Get(t.Name); resource != nil {
			t.Member = resource.Status.Member
		}
		s.departed = append(s.departed, t)
	}
	a.scope, a.latest = s, nil
}

func (s *scope) hasLost(t objects.Type) bool {
	return slices.ContainsFunc(s.departed, func(departed objects.Type) bool { return departed.Key() == t.Key() })
}

// Hold makes a type that is not served count, as a departed one does.
func (a *Assessor) Hold(r cluster.Reading, t objects.Type) {
	a.take(r)
	a.scope.departed, a.latest = append(a.scope.departed, t), nil
}

// Release stops counting a departed type.
func (a *Assessor) Release(t objects.Type) {
	a.scope.departed = slices.DeleteFunc(a.scope.departed, func(departed objects.Type) bool { return departed.Key() == t.Key() })
	delete(a.tables, t.Key())
	a.latest = nil
}

// types returns the types that can have objects. When the goal is deletion and the namespace has gone, it has taken its objects along.
func (a *Assessor) types() []objects.Type {
	return slices.DeleteFunc(slices.Concat(a.scope.chosen, a.scope.departed), func(t objects.Type) bool {
		return t.Namespaced && a.Goal.Delete && a.namespace.Absent != nil
	})
}

// listed reports whether the tables have every object of a kind in a namespace. A kind that is not served has none.
func (a *Assessor) listed(kind schema.GroupKind, namespace string) bool {
	member, served := a.scope.kinds[kind]
	return !served || slices.ContainsFunc([]string{namespace, ""}, func(namespace string) bool {
		t := a.tables[objects.TypeIn(member, namespace).Key()]
		return t != nil && t.listed
	})
}
