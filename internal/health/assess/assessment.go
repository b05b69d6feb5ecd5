// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

package assess

import (
	"slices"
	"time"

	"github.com/kube-categories/kube-categories/internal/health"
	"github.com/kube-categories/kube-categories/internal/health/links"
	"github.com/kube-categories/kube-categories/internal/health/verdict"
	"github.com/kube-categories/kube-categories/internal/objects"
)

// Assessment is the state of the chosen objects at one moment. It must not be modified.
type Assessment struct {
	// Objects include what was last seen of the types that cannot be read.
	Objects []*Object
	// Types are all those that the answer depends on.
	Types     []Type
	Namespace Namespace
	// Missing is why a word of the command line names nothing.
	Missing error
	// LookupFailures are the types that a state depends on, and that could not be read.
	LookupFailures []objects.Failure
	// Uncertain is set if there may be more types, or the namespace or a reference cannot be read.
	Uncertain bool

	named, troubled bool
	// until, unless it is zero, is when a verdict changes by itself.
	until time.Time
}

// Type is a type of an assessment.
type Type struct {
	objects.Type
	// Err is why it cannot be read.
	Err error
	// Listed is set once it has been read whole, and Relisting while a later list is under way.
	Listed, Relisting bool
	// Departed is set if it has left the selection, or is no longer served.
	Departed bool

	purpose purpose
	// isLinked is set if a link leads to it, whatever its purpose.
	isLinked bool
	table    *table
}

// AlwaysMatters reports whether a change in the type can matter even while none of its objects is in the way.
// It can bring a new dependent or a new cause, and a Job can fail and be removed between two lists.
func (s *Assessment) AlwaysMatters(t Type) bool {
	return t.isLinked || t.purpose == chosen && s.named || objects.KindOf(t.Type).GroupKind() == jobKind
}

// Object is an object that counts.
type Object struct {
	*health.Item
	// Dependent is set unless the object was chosen or named itself.
	Dependent bool

	// entry is nil for a named object that does not exist.
	entry *entry
	// table is nil for an object that has been removed, or whose type is not served.
	table *table
	// parent is the object that owns or made it, if that counts too.
	parent *Object
	// edited is set once Item is no longer the entry's, and hasCause if something that it needs explains its state.
	edited, hasCause bool
}

// edit returns an item that may be changed.
func (o *Object) edit() *health.Item {
	if !o.edited {
		o.Item, o.edited = new(*o.Item), true
	}
	return o.Item
}

func (o *Object) restate(state verdict.State, reason, message string) {
	item := o.edit()
	item.Set(verdict.Verdict{State: state, Reason: reason, Message: message, Since: item.Since.Time})
	// An object that has evidence gets no further cause.
	item.Evidence = []health.Evidence{ownWord(item)}
}

// descendsFrom is also true of the object itself. The receiver may be nil.
func (o *Object) descendsFrom(ancestor *Object) bool {
	return o != nil && (o == ancestor || o.parent.descendsFrom(ancestor))
}

// isApplying reports whether the object, or one above it, is on its way from one revision of its source
// to the next, which may repair its dependents. The receiver may be nil.
func (o *Object) isApplying() bool {
	if o == nil {
		return false
	}
	hasRevision := o.entry.links != nil && slices.ContainsFunc(o.entry.links.Needs, func(need links.Need) bool { return need.Revision != "" })
	return hasRevision && o.State == verdict.Progressing || o.parent.isApplying()
}

func (o *Object) depth() int {
	if o.parent == nil {
		return 0
	}
	return o.parent.depth() + 1
}

// Missing reports whether it stands for a named object that does not exist.
func (o *Object) Missing() bool { return o.entry == nil }

// Undecided reports whether its state depends on objects that have yet to be read.
func (o *Object) Undecided() bool { return o.entry != nil && o.entry.undecided }

// Failures returns the types that cannot be read.
func (s *Assessment) Failures() []objects.Failure {
	var failures []objects.Failure
	for _, t := range s.Types {
		if t.Err != nil {
			failures = append(failures, objects.Failure{Type: t.Type, Err: t.Err})
		}
	}
	return failures
}

// Unseen returns the types that the objects link to, and that the user may not read.
func (s *Assessment) Unseen() []objects.Type {
	var types []objects.Type
	for _, t := range s.Types {
		if (t.purpose == linked || t.purpose == labelled) && t.table.isRefused() {
			types = append(types, t.Type)
		}
	}
	return types
}

// onlyCounted returns the number of Ready objects that are not among Objects.
func (s *Assessment) onlyCounted() (n int) {
	for _, t := range s.Types {
		if t.purpose == chosen {
			n += t.table.onlyCounted
		}
	}
	return n
}

// OtherFailures returns what could not be read besides the Types.
func (s *Assessment) OtherFailures() []objects.Failure {
	if s.Namespace.Err == nil {
		return s.LookupFailures
	}
	return append([]objects.Failure{{Type: objects.Namespaces, Err: s.Namespace.Err}}, s.LookupFailures...)
}
