// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

package assess

import (
	"context"
	"fmt"
	"slices"

	admissionv1 "k8s.io/api/admissionregistration/v1"

	"github.com/kube-categories/kube-categories/internal/health"
	"github.com/kube-categories/kube-categories/internal/health/links"
	"github.com/kube-categories/kube-categories/internal/objects"
	"github.com/kube-categories/kube-categories/internal/policy"
	"github.com/kube-categories/kube-categories/pkg/apis/categories/v1alpha1"
)

// allowDelete is the annotation that our policies look for.
const allowDelete = v1alpha1.GroupName + "/allow-delete"

var bindingKind = admissionv1.SchemeGroupVersion.WithKind("ValidatingAdmissionPolicyBinding").GroupKind()

// addHolds says what would refuse the deletion of the objects that ought to be gone. What cannot be read is left unsaid.
func (a *Assessor) addHolds(ctx context.Context, items []*health.Item) {
	items = slices.DeleteFunc(slices.Clone(items), func(item *health.Item) bool { return item.Reason != reasonOwnerGone && item.Reason != reasonNotDeleted })
	if len(items) == 0 {
		return
	}
	holders, protected := a.findHolders(ctx, items), a.findProtected(ctx)
	for _, item := range items {
		add := func(kind, name, message string) {
			cause := item.Cause()
			item.Message += "; " + message
			hold := health.Evidence{Source: health.FromReference, Kind: kind, Name: name, Message: message, Cause: cause + message}
			item.Evidence = append([]health.Evidence{hold}, item.Evidence...)
		}
		if holder, ok := holders[links.Ref{Kind: objects.KindOf(*item.Type).GroupKind(), Namespace: item.Namespace, Name: item.Name}]; ok {
			add(holder.Kind.Kind, holder.Name, fmt.Sprintf("it is in use, and %s prevents its deletion", describe(holder)))
		}
		if p, ok := protected[item.Type.Name]; ok {
			add(bindingKind.Kind, p.binding, fmt.Sprintf("the policy %s protects the category %q; to delete it, annotate it with %s=true", p.binding, p.category, allowDelete))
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

type protection struct{ category, binding string }

// findProtected returns, by name, the types in a category that one of our policies protects.
func (a *Assessor) findProtected(ctx context.Context) map[string]protection {
	member, served := a.scope.kinds[bindingKind]
	if !served {
		return nil
	}
	// Of a category's bindings, the one for its objects has the shortest name.
	bindings := map[string]string{}
	query := objects.Query{ChunkSize: a.Query.ChunkSize, LabelSelector: policy.ProtectsLabel}
	_, _ = a.Client.List(ctx, objects.TypesIn([]v1alpha1.Member{member}, ""), query, func(b objects.Batch) error {
		for _, binding := range b.Items {
			category := binding.Metadata().Labels[policy.ProtectsLabel]
			if known := bindings[category]; known == "" || len(binding.Name) < len(known) {
				bindings[category] = binding.Name
			}
		}
		return nil
	})
	protected := map[string]protection{}
	for name, binding := range bindings {
		if category := a.scope.reading.Category(name); category != nil {
			for _, m := range category.Status.Members {
				if known, ok := protected[m.Name]; !ok || name < known.category {
					protected[m.Name] = protection{name, binding}
				}
			}
		}
	}
	return protected
}
