// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

package assess

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/kube-categories/kube-categories/internal/health"
	"github.com/kube-categories/kube-categories/internal/health/links"
	"github.com/kube-categories/kube-categories/internal/health/verdict"
	"github.com/kube-categories/kube-categories/internal/objects"
	"github.com/kube-categories/kube-categories/internal/policy"
)

// addHolds says what would refuse the deletion of the objects that ought to be gone. What cannot be read is left unsaid.
func (a *Assessor) addHolds(ctx context.Context, items []*health.Item) {
	items = slices.DeleteFunc(slices.Clone(items), func(item *health.Item) bool {
		return item.Reason != reasonOwnerGone && (!a.Goal.Delete || item.State == verdict.Terminating)
	})
	if len(items) == 0 {
		return
	}
	holders := a.findHolders(ctx, items)
	denials, _ := policy.Denials(ctx, a.Client, a.scope.reading)
	for _, item := range items {
		add := func(kind, name, message string) {
			cause := item.Cause()
			item.Message = strings.TrimPrefix(item.Message+"; "+message, "; ")
			hold := health.Evidence{Source: health.FromReference, Kind: kind, Name: name, Message: message, Cause: cause + message}
			item.Evidence = append([]health.Evidence{hold}, item.Evidence...)
		}
		if holder, ok := holders[links.Ref{Kind: objects.KindOf(*item.Type).GroupKind(), Namespace: item.Namespace, Name: item.Name}]; ok {
			add(holder.Kind.Kind, holder.Name, fmt.Sprintf("it is in use, and %s prevents its deletion", describe(holder)))
		}
		if denial, ok := denials[item.Type.Name]; ok {
			add("ValidatingAdmissionPolicy", denial.Policy, denial.String())
		}
	}
}

// findHolders returns, for each object that another holds, that other.
func (a *Assessor) findHolders(ctx context.Context, items []*health.Item) map[links.Ref]links.Ref {
	namespace := items[0].Namespace
	if slices.ContainsFunc(items, func(item *health.Item) bool { return item.Namespace != namespace }) {
		namespace = ""
	}
	var types []objects.Type
	for _, kind := range links.Holders() {
		if member, served := a.scope.kinds[kind.GroupKind]; served {
			types = append(types, objects.TypeIn(member, namespace))
		}
	}
	holders := map[links.Ref]links.Ref{}
	query := objects.Query{ChunkSize: a.Query.ChunkSize, Whole: func(objects.Type) bool { return true }}
	_, _ = a.Client.List(ctx, types, query, func(b objects.Batch) error {
		kind := objects.KindOf(b.Type).GroupKind()
		for _, holder := range b.Items {
			for _, held := range a.entryFor(kind).Of(holder.Namespace, holder.JSON).Holds {
				if !a.scope.kinds[held.Kind].Namespaced {
					held.Namespace = ""
				}
				holders[held] = links.Ref{Kind: kind, Namespace: holder.Namespace, Name: holder.Name}
			}
		}
		return nil
	})
	return holders
}
