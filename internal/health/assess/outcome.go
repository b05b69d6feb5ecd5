// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

package assess

import (
	"fmt"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/kube-categories/kube-categories/internal/health/verdict"
	"github.com/kube-categories/kube-categories/internal/objects"
	"github.com/kube-categories/kube-categories/internal/text"
)

// Outcome is how far an assessment is from a goal.
type Outcome struct {
	// Total counts the objects, and Left those that are in the way. ByType has the same for each type.
	Count
	ByType map[objects.TypeKey]Count
	// Lacking is the number of objects that --min still asks for.
	Lacking int
	// Undecided is the number of objects whose state depends on something that has yet to be read.
	Undecided int
	// Of the types that cannot be read, the excused ones are not in the way.
	Unreadable, Excused sets.Set[objects.TypeKey]
	// Blocked is set if something is known to be in the way, and Failed if --fail-fast says to stop.
	Blocked, Failed bool
	// Complete is set if nothing that matters is out of sight.
	Complete bool
	// Progress says all that in a few words.
	Progress string
}

// Count is a number of objects, and the number of them that are in the way.
type Count struct{ Total, Left int }

// Holds reports whether nothing is in the way, seen or unseen.
func (o Outcome) Holds() bool { return o.Complete && !o.Blocked }

// Check says whether an assessment meets the goal.
func (g *Goal) Check(s *Assessment) Outcome {
	o := Outcome{Count: Count{Total: s.onlyCounted()}, ByType: map[objects.TypeKey]Count{}}
	outdated := g.sortFailures(s, &o)
	existing := o.Total
	for _, object := range s.Objects {
		var key objects.TypeKey
		if object.table != nil {
			key = object.table.key
		}
		n, blocks, current := o.ByType[key], g.Blocks(object), !outdated.Has(key)
		n.Total, o.Total = n.Total+1, o.Total+1
		if blocks {
			n.Left, o.Left, o.Blocked = n.Left+1, o.Left+1, o.Blocked || current
		}
		o.ByType[key], o.Failed = n, o.Failed || current && g.givesUpOn(object)
		if !object.Missing() {
			existing++
		}
		if object.Undecided() {
			o.Undecided++
		}
	}
	o.Failed = o.Failed && o.Left > 0
	o.Complete = len(o.Unreadable) == 0 && !s.Uncertain
	if namespace := s.Namespace; !g.Delete {
		o.Lacking = max(0, g.Min-existing)
		o.Blocked = o.Blocked || namespace.Absent != nil || namespace.Terminating != nil && !g.Allow.Passes(namespace.Terminating.State) ||
			o.Complete && (o.Lacking > 0 || s.Missing != nil)
	}
	o.Progress = g.progress(s, o)
	return o
}

// sortFailures tells the unreadable types from the excused. It returns those whose objects are from an earlier list.
func (g *Goal) sortFailures(s *Assessment, o *Outcome) (outdated sets.Set[objects.TypeKey]) {
	o.Unreadable, o.Excused, outdated = sets.New[objects.TypeKey](), sets.New[objects.TypeKey](), sets.New[objects.TypeKey]()
	someRead := false
	for _, t := range s.Types {
		someRead = someRead || t.Err == nil && !t.Optional
	}
	for _, t := range s.Types {
		switch {
		case t.Err == nil:
		// Nothing excuses a type that has been read before, since a server that is starting refuses everyone.
		case t.Listed:
			o.Unreadable.Insert(t.Key())
			outdated.Insert(t.Key())
		case apierrors.IsForbidden(t.Err) && (t.Optional || g.IgnoreForbidden && someRead):
			o.Excused.Insert(t.Key())
		default:
			o.Unreadable.Insert(t.Key())
		}
	}
	return outdated
}

// Blocks reports whether an object is in the way. A condition or a JSONPath is not asked of dependents.
func (g *Goal) Blocks(o *Object) bool {
	return g.Delete || o.Missing() || o.entry.unmet != "" && !o.Dependent || g.Ready() && !g.Allow.Passes(o.State)
}

func (g *Goal) givesUpOn(o *Object) bool {
	return g.FailFast && o.State == verdict.Failed && !o.Repairable && !o.Undecided() && !o.parent.isApplying() &&
		(g.Blocks(o) || o.Dependent && !g.Allow.Passes(o.State))
}

func (g *Goal) progress(s *Assessment, o Outcome) string {
	line := g.describe(o.Total, o.Left)
	if o.Total < g.Min && !g.Delete {
		line += fmt.Sprintf(", and at least %d must exist", g.Min)
	}
	if len(o.Unreadable) > 0 {
		line += ", " + text.Count(len(o.Unreadable), "type") + " unreadable"
	}
	if s.Uncertain {
		line += ", but there may be more"
	}
	return line
}
