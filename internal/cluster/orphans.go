// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

package cluster

import (
	"context"
	"slices"
	"sync"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	"github.com/kube-categories/kube-categories/internal/objects"
	"github.com/kube-categories/kube-categories/pkg/apis/categories/v1alpha1"
)

// fewOwners is the number of a type's objects that are asked for by name, before the type is listed.
const fewOwners = 2

// Orphans finds the objects whose owners are all gone. The garbage collector deletes
// them as soon as it may, and nothing in the objects shows that. It is safe for concurrent use.
type Orphans struct {
	// Poller, if set, is asked about a kind that the reading lacks, since its CRD may be newer.
	Poller *Poller
	// AfterObjects says that all the objects have been read already, so none has an owner that is newer than a list of owners.
	AfterObjects bool

	client *objects.Client
	// everywhere lists owners across all namespaces.
	everywhere bool
	chunkSize  int

	mu      sync.Mutex
	reading Reading
	kinds   map[schema.GroupKind]v1alpha1.Member
	owners  map[objects.TypeKey]*ownerType
}

// ownerType is what is known of the owners of one type.
type ownerType struct {
	mu sync.Mutex
	objects.Failure
	// asked counts the owners that have been asked about, and gone has the answers.
	asked int
	gone  map[types.UID]bool
}

// NewOrphans returns Orphans for the objects of some namespaces, or of all.
func NewOrphans(client *objects.Client, r Reading, everywhere bool, chunkSize int) *Orphans {
	return &Orphans{client: client, reading: r, everywhere: everywhere, chunkSize: chunkSize, owners: map[objects.TypeKey]*ownerType{}}
}

// Has reports whether the object has owners, and all of them are known to be gone.
func (o *Orphans) Has(ctx context.Context, object objects.Item) bool {
	return len(object.Owners) > 0 && !slices.ContainsFunc(object.Owners, func(owner metav1.OwnerReference) bool {
		return !o.IsGone(ctx, owner, object.Namespace)
	})
}

// Failures returns the types of owners that could not be read.
func (o *Orphans) Failures() (failures []objects.Failure) {
	o.mu.Lock()
	defer o.mu.Unlock()
	for _, t := range o.owners {
		t.mu.Lock()
		if t.Err != nil {
			failures = append(failures, t.Failure)
		}
		t.mu.Unlock()
	}
	return failures
}

// IsGone reports whether the owner of an object in a namespace is known to be gone.
func (o *Orphans) IsGone(ctx context.Context, owner metav1.OwnerReference, namespace string) bool {
	t, unserved := o.typeOf(ctx, schema.FromAPIVersionAndKind(owner.APIVersion, owner.Kind).GroupKind(), namespace)
	if t == nil {
		return unserved
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	if _, known := t.gone[owner.UID]; !known && t.Err == nil {
		if t.asked++; t.asked == fewOwners+1 {
			o.read(ctx, t, t.Type)
		}
	}
	// The owner may be newer than the list.
	if _, known := t.gone[owner.UID]; !known && t.Err == nil {
		if o.AfterObjects && t.asked > fewOwners {
			return true
		}
		one := objects.TypeIn(t.Type.Member, namespace)
		one.Object, t.gone[owner.UID] = owner.Name, true
		if o.read(ctx, t, one); t.Err != nil {
			delete(t.gone, owner.UID)
		}
	}
	return t.gone[owner.UID]
}

// typeOf returns nil if an owner of this kind cannot be looked up. It then says whether the kind is certainly not served.
func (o *Orphans) typeOf(ctx context.Context, kind schema.GroupKind, namespace string) (t *ownerType, unserved bool) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.kinds == nil {
		o.kinds = o.reading.Kinds()
	}
	if _, served := o.kinds[kind]; !served && o.Poller != nil {
		if o.Poller.Refresh(ctx) != nil {
			return nil, false
		}
		if latest := o.Poller.Reading(); latest != o.reading {
			o.reading, o.kinds = latest, latest.Kinds()
		}
	}
	member, served := o.kinds[kind]
	switch {
	case !served:
		return nil, !o.reading.IsDown(kind.Group)
	case member.Namespaced && namespace == "":
		// The garbage collector cannot resolve such a reference, and leaves the object alone.
		return nil, false
	case o.everywhere:
		namespace = ""
	}
	listed := objects.TypeIn(member, namespace)
	if o.owners[listed.Key()] == nil {
		o.owners[listed.Key()] = &ownerType{Failure: objects.Failure{Type: listed}, gone: map[types.UID]bool{}}
	}
	return o.owners[listed.Key()], false
}

func (o *Orphans) read(ctx context.Context, t *ownerType, list objects.Type) {
	failures, _ := o.client.List(ctx, []objects.Type{list}, objects.Query{ChunkSize: o.chunkSize}, func(b objects.Batch) error {
		for _, owner := range b.Items {
			t.gone[owner.UID] = awaitsDependents(owner)
		}
		return nil
	})
	if len(failures) > 0 {
		t.Err = failures[0].Err
	}
}

// awaitsDependents is true during a deletion in the foreground, when the garbage collector takes the owner as gone.
func awaitsDependents(owner objects.Item) bool {
	return owner.Terminating && slices.Contains(owner.Metadata().Finalizers, metav1.FinalizerDeleteDependents)
}
