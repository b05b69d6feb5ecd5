// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

package assess

import (
	"context"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/kube-categories/kube-categories/internal/cluster"
	"github.com/kube-categories/kube-categories/internal/health"
	"github.com/kube-categories/kube-categories/internal/health/explain"
	"github.com/kube-categories/kube-categories/internal/health/verdict"
	"github.com/kube-categories/kube-categories/internal/objects"
)

// ownerLookups is the number of types of owners that are read at once.
const ownerLookups = 16

// Infer reads the Events and the referenced objects that can change a state, as a missing Service changes an Ingress's.
// It looks at the objects that are due. If due is nil it looks at all, and at their owners. It reports whether it read anything.
func (a *Assessor) Infer(ctx context.Context, s *Assessment, due func(*Object) bool) bool {
	var (
		entries []*entry
		copies  []*health.Item
	)
	for _, o := range s.Objects {
		if !o.Missing() && o.entry.refers && (due == nil || due(o)) {
			entries, copies = append(entries, o.entry), append(copies, new(*o.entry.item))
		}
	}
	if len(entries) == 0 && due != nil {
		return false
	}
	failures := a.explainer().Decide(ctx, copies)
	undecided, gone := len(failures) > 0, a.goneOwners
	if due == nil {
		var unread []objects.Failure
		gone, unread = a.findGoneOwners(ctx, s)
		failures = append(failures, unread...)
	}
	if ctx.Err() != nil {
		return true
	}
	if due == nil || len(failures) > 0 {
		a.lookupFailures = failures
	}
	for i, e := range entries {
		e.item, e.undecided = copies[i], undecided
	}
	a.goneOwners, a.outdated = gone, true
	return true
}

// findGoneOwners looks up the owners that are not among the objects. One that the user may not read is taken to exist.
func (a *Assessor) findGoneOwners(ctx context.Context, s *Assessment) (map[types.UID]schema.GroupKind, []objects.Failure) {
	known := sets.New[types.UID]()
	for _, o := range s.Objects {
		if o.Own.State != verdict.Terminating {
			known.Insert(o.UID)
		}
	}
	type lookup struct {
		owner     metav1.OwnerReference
		namespace string
	}
	byKind := map[schema.GroupKind][]lookup{}
	for _, o := range s.Objects {
		if o.Missing() || !o.entry.mayBeOrphan() {
			continue
		}
		for _, owner := range o.Owners {
			if !known.Has(owner.UID) {
				known.Insert(owner.UID)
				ref := metav1.OwnerReference{APIVersion: owner.APIVersion, Kind: owner.Kind, Name: owner.Name, UID: owner.UID}
				byKind[kindOf(owner)] = append(byKind[kindOf(owner)], lookup{ref, o.Namespace})
			}
		}
	}

	var (
		mu    sync.Mutex
		group errgroup.Group
	)
	gone := map[types.UID]schema.GroupKind{}
	orphans := cluster.NewOrphans(a.Client, a.scope.reading, a.scope.refs == nil && a.Namespace == "", a.Query.ChunkSize)
	orphans.AfterObjects = true
	group.SetLimit(ownerLookups)
	for kind, lookups := range byKind {
		group.Go(func() error {
			for _, l := range lookups {
				if orphans.IsGone(ctx, l.owner, l.namespace) {
					mu.Lock()
					gone[l.owner.UID] = kind
					mu.Unlock()
				}
			}
			return nil
		})
	}
	_ = group.Wait()
	return gone, slices.DeleteFunc(orphans.Failures(), func(f objects.Failure) bool {
		return apierrors.IsForbidden(f.Err) || apierrors.IsMethodNotSupported(f.Err)
	})
}

func (a *Assessor) explainer() *explain.Explainer {
	return explain.New(a.Client, a.scope.reading.Document, a.Judge)
}
