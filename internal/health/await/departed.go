// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

package await

import (
	"context"
	"fmt"
	"strings"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/kube-categories/kube-categories/internal/cluster"
	"github.com/kube-categories/kube-categories/internal/health/assess"
	"github.com/kube-categories/kube-categories/internal/objects"
	"github.com/kube-categories/kube-categories/pkg/apis/categories/v1alpha1"
)

var (
	crds = objects.Type{Member: v1alpha1.Member{
		Name: "customresourcedefinitions.apiextensions.k8s.io", Group: "apiextensions.k8s.io", Version: "v1", Resource: "customresourcedefinitions",
	}}
	apiServices = objects.Type{Member: v1alpha1.Member{
		Name: "apiservices.apiregistration.k8s.io", Group: "apiregistration.k8s.io", Version: "v1", Resource: "apiservices",
	}}
)

// crdInterval spaces the requests for CRDs that are no longer served, but may not be gone.
const crdInterval = 2 * time.Second

// departures is what a wait knows about the types that it has lost. Such a type goes on
// counting, because leaving a category deletes nothing, and neither does "served: false".
type departures struct {
	// extensions are the groups that extension servers have served. It is nil if that could not be learned.
	extensions sets.Set[string]
	crdsRead   time.Time
}

// releaseDeparted lets go of the departed types whose objects, or whose CRDs, are known to be gone.
// current says which types are up to date.
func (w *Waiter) releaseDeparted(ctx context.Context, current func(assess.Type) bool) {
	askForCRDs := time.Since(w.departures.crdsRead) >= crdInterval && w.Discovery.Trouble() == nil
	for _, t := range w.assessment.Types {
		if !t.Departed {
			continue
		}
		isEmpty := t.Listed && w.outcome.ByType[t.Key()].Total == 0 && current(t)
		if isEmpty || askForCRDs && w.reading.Lacks(t.Type) && w.wentWithItsCRD(ctx, t) {
			w.Assessor.Release(t.Type)
		}
	}
}

func (w *Waiter) wentWithItsCRD(ctx context.Context, t assess.Type) bool {
	w.departures.crdsRead = time.Now()
	wasClear, extensions := w.outcome.ByType[t.Key()].Left == 0, w.departures.extensions
	_, err := w.Assessor.Client.Get(ctx, crds, t.Name)
	if apierrors.IsForbidden(err) {
		// This user can never learn whether the CRD is gone, so the type's last list must do.
		return t.Listed && wasClear
	}
	// An extension server's type never had a CRD, so the lack of one proves nothing.
	return objects.IsAbsent(err, t.Name) && (wasClear || extensions != nil && !extensions.Has(t.Group))
}

// holdUnserved guards a wait for the deletion of a named object whose kind is not served. The object may still
// be stored, so every CRD of its group that is not served counts as departed. A user who may not list CRDs cannot tell.
func (w *Waiter) holdUnserved(ctx context.Context) error {
	versions := map[string]string{}
	for _, ref := range w.Assessor.Selection.Refs(w.reading) {
		if ref.Type.Resource == "" && ref.Type.Group != "" {
			versions[ref.Type.Group] = ref.Type.Version
		}
	}
	if len(versions) == 0 {
		return nil
	}
	failures, _ := w.Assessor.Client.List(ctx, []objects.Type{crds}, objects.Query{ChunkSize: w.Assessor.Query.ChunkSize}, func(b objects.Batch) error {
		for _, crd := range b.Items {
			resource, group, _ := strings.Cut(crd.Name, ".")
			t := objects.Type{Member: v1alpha1.Member{Name: crd.Name, Group: group, Version: versions[group], Resource: resource}}
			if t.Version != "" && w.reading.Lacks(t) {
				w.Assessor.Hold(w.reading, t)
			}
		}
		return nil
	})
	if len(failures) > 0 && !apierrors.IsForbidden(failures[0].Err) {
		return cluster.MaybeAbsentError{Err: fmt.Errorf("cannot tell whether a kind that is not served still has a CRD: %w", failures[0].Err)}
	}
	return nil
}

// learnExtensions notes the groups that have no CRDs, while their APIServices can still tell.
// The objects of such a group outlive its APIService.
func (w *Waiter) learnExtensions(ctx context.Context) {
	groups := sets.New[string]()
	query := objects.Query{ChunkSize: w.Assessor.Query.ChunkSize, Whole: func(objects.Type) bool { return true }}
	failures, _ := w.Assessor.Client.List(ctx, []objects.Type{apiServices}, query, func(b objects.Batch) error {
		for _, item := range b.Items {
			service := item.Unstructured().Object
			if name, _, _ := unstructured.NestedString(service, "spec", "service", "name"); name != "" {
				group, _, _ := unstructured.NestedString(service, "spec", "group")
				groups.Insert(group)
			}
		}
		return nil
	})
	if len(failures) == 0 {
		w.departures.extensions = groups.Union(w.departures.extensions)
	}
}
