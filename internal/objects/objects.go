// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

// Package objects lists and follows the objects of many resource types at once,
// with a bounded load on the cluster. A type that fails costs only itself.
package objects

import (
	"errors"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/watch"
)

// Query says which objects are wanted, and how much of each.
type Query struct {
	LabelSelector, FieldSelector string
	// Keep, if set, chooses among the objects that the server sends. It is called from any goroutine.
	Keep func(Item) bool
	// Table asks for the cells of the server's table.
	Table bool
	// Whole, if set, says of which types more than the objects' metadata is needed.
	Whole func(Type) bool
	// ChunkSize is the most objects in one response, which has fewer if they are large. Zero means no limit.
	ChunkSize int
	// OnListed, if set, is called from any goroutine as List ends a type.
	OnListed func()
	// KeepRepeats makes List pass on an object for each type that has it, and not only for the first.
	KeepRepeats bool
	// Poll makes a Follower list a type repeatedly if it cannot watch it, and retry soon after a denial. It suits
	// a caller that cannot finish until it has seen every type.
	Poll bool
	// KeepObjects makes a Follower hold each object's last state. Without that, a deletion that
	// no watch has shown comes with only a name and a UID, and a dropped type has no more events.
	KeepObjects bool
}

func (q *Query) keeps(item Item) bool { return q.Keep == nil || q.Keep(item) }

// Event is what a Follower sees: a Batch, a Failure, a Synced, an Expired or a CaughtUp.
type Event interface{ isEvent() }

// Batch is some objects of one type. It must not be modified.
type Batch struct {
	Type Type
	// Event is what happened to the objects. It is Added in a list.
	Event   watch.EventType
	Columns []metav1.TableColumnDefinition
	Items   []Item
	// More is set if the type's list goes on.
	More bool
}

// Failure is why the objects of a type are missing, or some of them.
type Failure struct {
	Type Type
	Err  error
}

// Synced says that the batches so far add up to what the server has of a type.
// That holds until the type's next Failure.
type Synced struct {
	Type Type
	// Polled is set if the type is listed again and again, since it cannot be watched.
	Polled bool
}

// CaughtUp says that every change to a type up to some time has been passed on.
type CaughtUp struct {
	Type Type
	AsOf time.Time
}

func (Batch) isEvent()    {}
func (Failure) isEvent()  {}
func (Synced) isEvent()   {}
func (CaughtUp) isEvent() {}

var (
	// ErrNoWatch is the failure of a type that was listed, but cannot be followed.
	ErrNoWatch = errors.New("the type does not support watch")
	// ErrUnlisted is the failure of a type whose list was cut short by its caller.
	ErrUnlisted = errors.New("the list had not ended")
)
