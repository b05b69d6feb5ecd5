// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

package assess

import (
	"time"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/kube-categories/kube-categories/internal/health"
	"github.com/kube-categories/kube-categories/internal/health/explain"
	"github.com/kube-categories/kube-categories/internal/health/links"
	"github.com/kube-categories/kube-categories/internal/objects"
)

// entry is what is kept of an object.
type entry struct {
	item    *health.Item
	version string
	// unmet describes the goal's first test that the object fails.
	unmet string
	// refers is set if the state depends on Events or on other objects, and undecided until those have been read.
	refers, undecided bool
	// links is nil if its kind has none in its fields.
	links *links.Links
	// labels are kept only for an object that was found by them.
	labels labels.Set
	// end is set for a Job, or a pod of one, that a wait must not forget.
	end *end
}

func (a *Assessor) newEntry(object objects.Item) *entry {
	item := health.NewItem(object, a.Judge.Of(object))
	e := &entry{item: item, version: object.Version(), unmet: a.Goal.unmet(object)}
	e.links = a.entryFor(e.ref().Kind).Of(object.Namespace, object.JSON)
	if a.scope.refs != nil && object.Type.LabelSelector != "" {
		e.labels = object.Metadata().Labels
	}
	if !a.Goal.Delete && explain.Needs(object, item.Own) {
		item.Object = new(object)
		e.refers = explain.Decides(item)
		e.undecided = e.refers
	}
	return e
}

func (e *entry) ref() links.Ref {
	return links.Ref{Kind: objects.KindOf(*e.item.Type).GroupKind(), Namespace: e.item.Namespace, Name: e.item.Name}
}

// advance takes up the verdict that time has brought, as when a certificate expires.
func (e *entry) advance(now time.Time) {
	own := e.item.Own
	if own.Until.IsZero() || now.Before(own.Until) {
		return
	}
	item := *e.item
	item.Own, item.Evidence, item.Warnings, item.Repairable = own.At(now), nil, nil, false
	item.Set(item.Own)
	e.item, e.refers = &item, explain.Decides(&item)
	e.undecided = e.refers
}
