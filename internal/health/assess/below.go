// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

package assess

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/kube-categories/kube-categories/internal/health"
	"github.com/kube-categories/kube-categories/internal/health/verdict"
	"github.com/kube-categories/kube-categories/internal/objects"
	"github.com/kube-categories/kube-categories/internal/selection"
)

// explainFromBelow gives an operator's object the cause of its worst dependent, if the user did not ask for the dependents.
// If they did, it puts those under the object.
func (a *Assessor) explainFromBelow(ctx context.Context, s *Assessment, report *health.Report) {
	if a.scope.refs != nil {
		return
	}
	named := &selection.Named{}
	for _, o := range s.Objects {
		isUnwell := slices.Contains([]verdict.State{verdict.Failed, verdict.Progressing, verdict.Terminating}, o.State)
		if isUnwell && !o.hasCause && report.Items[o.Key()] != nil && a.entryFor(o.entry.ref().Kind).LeadsToOperator() {
			named.Objects = append(named.Objects, selection.Object{Kind: objects.KindOf(*o.Type), Namespace: o.Namespace, Name: o.Name})
		}
	}
	if len(named.Objects) == 0 {
		return
	}
	below := &Assessor{Selection: named, Goal: &Goal{}, Client: a.Client, Query: objects.Query{ChunkSize: a.Query.ChunkSize}, Judge: a.Judge, onlyLinked: true}
	family := below.Look(ctx, a.scope.reading, func(listing objects.Listing) objects.Lister { return listing })

	worst, showsDependent := map[*Object]*Object{}, sets.New[*Object]()
	for _, o := range family.Objects {
		if o.parent == nil || o.State == verdict.Ready {
			continue
		}
		if item := report.Items[o.Key()]; item != nil {
			placeUnder(item, o.parent.Item)
			showsDependent.Insert(o.parent)
		}
		for above := o.parent; above != nil; above = above.parent {
			if worst[above] == nil || isWorse(o, worst[above]) {
				worst[above] = o
			}
		}
	}
	var items, causes []*health.Item
	for o, cause := range worst {
		if item := report.Items[o.Key()]; item != nil && !o.Dependent && !showsDependent.Has(o) {
			items, causes = append(items, item), append(causes, new(*cause.Item))
		}
	}
	a.explainer().Explain(ctx, causes)
	a.addHolds(ctx, causes)
	for i, item := range items {
		addCause(item, causes[i])
	}
}

// isWorse prefers, in one state, the object that is further down, since those above it only repeat that it is not ready.
func isWorse(o, other *Object) bool {
	return cmp.Or(gravestFirst(o.State, other.State), cmp.Compare(other.depth(), o.depth()), cmp.Compare(o.Name, other.Name)) < 0
}

func addCause(item, cause *health.Item) {
	if cause.Message != "" && strings.Contains(item.Message, cause.Message) {
		return
	}
	item.Message = strings.TrimPrefix(fmt.Sprintf("%s; %s %s: %s", item.Message, strings.ToLower(cause.Kind), cause.Name, cause.Why()), "; ")
	evidence := health.Evidence{Source: health.FromReference, Kind: cause.Kind, Name: cause.Name, Reason: cause.Reason, Message: cause.Message, Cause: item.Reason + ": " + cause.Cause()}
	item.Evidence = append([]health.Evidence{evidence}, item.Evidence...)
}
