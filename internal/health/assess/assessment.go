// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

package assess

import (
	"time"

	"github.com/kube-categories/kube-categories/internal/health"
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

	// onlyCounted is the number of Ready objects that are not among Objects.
	onlyCounted     int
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
}

// Object is an object that counts.
type Object struct {
	*health.Item
	// Dependent is set unless the object was chosen or named itself.
	Dependent bool

	// entry is nil for a named object that does not exist, and table if its type is not served either.
	entry *entry
	table *table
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

// OtherFailures returns what could not be read besides the Types.
func (s *Assessment) OtherFailures() []objects.Failure {
	if s.Namespace.Err == nil {
		return s.LookupFailures
	}
	return append([]objects.Failure{{Type: objects.Namespaces, Err: s.Namespace.Err}}, s.LookupFailures...)
}
