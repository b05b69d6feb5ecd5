// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

package assess

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/kube-categories/kube-categories/internal/health"
	"github.com/kube-categories/kube-categories/internal/health/links"
	"github.com/kube-categories/kube-categories/internal/health/verdict"
)

const reasonOwnerGone = "OwnerGone"

// judgeAll gives each object the state that the objects around it call for.
func (w *walk) judgeAll() {
	for _, o := range w.objects {
		if o.Missing() {
			continue
		}
		if w.Goal.Ready() || w.Goal.FailFast {
			w.holdAgainstNeeds(o)
		}
		w.findOrphan(o)
	}
	for _, o := range w.objects {
		w.trustOwner(o)
	}
	for _, o := range w.objects {
		switch {
		case len(o.Warnings) > 0 && w.Goal.WarningsAsErrors && o.State != verdict.Failed:
			w.failOnWarnings(o)
		case o.State == verdict.Ready && w.Gate && w.Goal.Ready() && (o.Own.Unproven || w.isAhead(o.ProvenAt)):
			o.restate(verdict.Progressing, "JustStarted", "a container without a readiness probe has only just started")
		}
	}
}

// findOrphan marks an object whose owners are all gone. Nothing in it shows that the garbage collector is being denied.
func (w *walk) findOrphan(o *Object) {
	// A removed Job has no table.
	if o.table == nil || !o.entry.mayBeOrphan() || slices.ContainsFunc(o.Owners, func(owner health.Owner) bool { return w.goneOwners[owner.UID].Empty() }) {
		return
	}
	owner := describe(links.Ref{Kind: kindOf(*o.Owner), Name: o.Owner.Name})
	message := fmt.Sprintf("its owner, %s, has been deleted, so the garbage collector wants to delete it", owner)
	// Orphans share a row, whoever their owners were.
	cause := reasonOwnerGone + o.Owner.Kind
	if o.State == verdict.Failed {
		message, cause = message+"; "+o.Why(), cause+o.Cause()
	}
	o.restate(verdict.Terminating, reasonOwnerGone, message)
	o.Evidence[0].Cause = cause
}

// mayBeOrphan spares a pod that has succeeded, whose deletion loses nothing.
func (e *entry) mayBeOrphan() bool {
	item := e.item
	return len(item.Owners) > 0 && item.Own.State != verdict.Terminating && (item.Kind != "Pod" || item.Own.Reason != "Succeeded")
}

// trustOwner passes a dependent that we do not understand, once its controller says that all is well.
func (w *walk) trustOwner(o *Object) {
	if o.State != verdict.Unknown || o.Own.ByUser || !o.Dependent || o.parent == nil || o.Owner == nil || o.Owner.UID != o.parent.UID {
		return
	}
	// An Ingress knows nothing of its Certificate, nor an ApplicationSet of an Application that has yet to report.
	if links.IsBuiltIn(kindOf(*o.Owner)) || w.Judge.MustReport(*o.Type) {
		return
	}
	if w.trustOwner(o.parent); o.parent.State == verdict.Ready {
		o.restate(verdict.Ready, "OwnerReady", "it reports nothing that we understand, and its owner is Ready")
	}
}

func (*walk) failOnWarnings(o *Object) {
	messages := make([]string, len(o.Warnings))
	for i, warning := range o.Warnings {
		messages[i] = warning.Message
	}
	o.restate(verdict.Failed, o.Warnings[0].Reason, strings.Join(messages, "; "))
	o.Warnings, o.Repairable = nil, true
}

// holdAgainstNeeds gives an object the trouble of what it needs.
func (w *walk) holdAgainstNeeds(o *Object) {
	if item := w.needing(o.entry); item != o.entry.item {
		warnings := o.Warnings
		o.Item, o.edited, o.hasCause = new(*item), true, true
		o.Warnings = warnings
	}
}

// needing returns an object's item, with the gravest trouble among the objects that it needs.
func (w *walk) needing(e *entry) *health.Item {
	item := w.current(e)
	if e.links == nil || item.Own.ByUser || item.State == verdict.Terminating || item.State == verdict.Suspended {
		return item
	}
	if known := w.withNeeds[e]; known != nil {
		return known
	}
	// In a cycle, an object meets itself as it is.
	w.withNeeds[e] = item
	var troubles []trouble
	for _, need := range e.links.Needs {
		if t, ok := w.troubleOf(need, item); ok {
			troubles = append(troubles, t)
		}
	}
	if len(troubles) > 0 {
		w.withNeeds[e] = slices.MinFunc(troubles, func(a, b trouble) int { return gravestFirst(a.State, b.State) }).applyTo(item)
	}
	return w.withNeeds[e]
}

func gravestFirst(a, b verdict.State) int {
	return cmp.Compare(slices.Index(verdict.States, a), slices.Index(verdict.States, b))
}

// trouble is what is wrong with a needed object, and the state that it gives to one that needs it.
type trouble struct {
	verdict.Verdict
	ref links.Ref
}

func (w *walk) troubleOf(need links.Need, item *health.Item) (trouble, bool) {
	t, result := trouble{ref: need.Ref}, w.find(need.Ref, linked)
	if result.absent {
		t.Verdict = verdict.Verdict{State: verdict.Failed, Reason: need.Kind.Kind + "NotFound", Message: describe(need.Ref) + " not found"}
		// A kind that is not served can be meant, since an external issuer needs no CRD.
		return t, result.table != nil || need.Always || item.State != verdict.Ready
	} else if result.entry == nil {
		return t, false
	}
	needed := w.needing(result.entry)
	if needed.State != verdict.Ready && needed.State != verdict.Unknown {
		t.Verdict = verdict.Verdict{State: needed.State, Reason: need.Kind.Kind + "NotReady", Since: needed.Since.Time}
		t.Message = fmt.Sprintf("%s is %s: %s", describe(need.Ref), needed.State, strings.TrimPrefix(needed.Why(), string(needed.State)+": "))
		if t.State == verdict.Terminating {
			t.State = verdict.Progressing
		}
		return t, need.Always || item.State != verdict.Ready
	}
	if need.Revision == "" || result.entry.links == nil || item.State != verdict.Ready {
		return t, false
	}
	offered := result.entry.links.Revision
	t.Verdict = verdict.Verdict{State: verdict.Progressing, Reason: "RevisionBehind", Since: needed.Since.Time}
	t.Message = fmt.Sprintf("it has applied %s, but %s has %s", need.Revision, describe(need.Ref), offered)
	return t, offered != "" && offered != need.Revision
}

// applyTo keeps the object's own reason only if that is a failure, which may have another cause.
func (t trouble) applyTo(own *health.Item) *health.Item {
	item, v := *own, t.Verdict
	v.Since = cmp.Or(v.Since, own.Since.Time)
	switch {
	case own.State == verdict.Failed:
		v = verdict.Verdict{State: own.State, Reason: own.Reason, Message: strings.TrimPrefix(own.Message+"; "+t.Message, "; "), Since: own.Since.Time}
	case own.State == verdict.Progressing && t.State != verdict.Failed:
		v.State = own.State
	}
	item.Set(v)
	// The release under way may be about to supply what is needed.
	item.Repairable = own.Repairable || own.State != verdict.Failed
	cause := health.Evidence{Source: health.FromReference, Kind: t.ref.Kind.Kind, Name: t.ref.Name, Message: t.Message, Cause: v.Reason + ": " + t.Message}
	item.Evidence = []health.Evidence{cause, ownWord(own)}
	return &item
}

// ownWord is the evidence of what an object says of itself.
func ownWord(item *health.Item) health.Evidence {
	return health.Evidence{Source: health.FromStatus, Kind: item.Kind, Name: item.Name, Reason: item.Own.Reason, Message: item.Own.Message}
}
