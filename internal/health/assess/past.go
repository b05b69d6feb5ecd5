// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

package assess

import (
	"encoding/json"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/kube-categories/kube-categories/internal/health/links"
	"github.com/kube-categories/kube-categories/internal/health/verdict"
	"github.com/kube-categories/kube-categories/internal/objects"
)

var (
	jobKind = schema.GroupKind{Group: "batch", Kind: "Job"}
	podKind = schema.GroupKind{Kind: "Pod"}
)

// past is what must still count when the objects that showed it have gone.
type past struct {
	hasLooked bool
	// members are all the objects that have been named or dependents.
	members sets.Set[types.UID]
	// makers are those that were seen with their links, and made is what those led to, if the goal is its deletion.
	makers, made sets.Set[links.Ref]
	// ends holds how the removed Jobs ended, and their failed pods, until another object takes the name.
	ends map[links.Ref]*entry
}

func newPast() *past {
	return &past{members: sets.New[types.UID](), makers: sets.New[links.Ref](), made: sets.New[links.Ref](), ends: map[links.Ref]*entry{}}
}

// end is what stands for an object once it has been removed.
type end struct {
	// entry is nil if the object would simply be gone.
	entry *entry
	// watched is set unless the Job had ended before the wait began.
	watched bool
}

// noteEnd prepares for the removal of a Job, which its TTL can bring about as soon as it ends, and of its failed pods.
func (a *Assessor) noteEnd(e, old *entry, object objects.Item) {
	ref, owner := e.ref(), e.item.Owner
	if ref.Kind != jobKind && (ref.Kind != podKind || owner == nil || kindOf(*owner) != jobKind) {
		return
	}
	delete(a.past.ends, ref)
	last := e
	if object.Terminating {
		last = a.newEntry(object.BeforeDeletion())
	}
	hasEnded := last.item.State == verdict.Ready || last.item.State == verdict.Failed
	e.end = &end{watched: a.past.hasLooked || !hasEnded}
	if old != nil && old.end != nil && old.item.UID == object.UID {
		e.end.watched = old.end.watched
	}
	switch {
	case ref.Kind == podKind:
		if last.item.State == verdict.Failed {
			e.end.entry = last
		}
	// Whoever deletes a Job that had failed before the wait began is repairing that.
	case last.item.State == verdict.Ready, hasEnded && (e.end.watched || hasTTL(object)):
		e.end.entry = last
	// A CronJob records how its run ended, and may replace one that is under way.
	case !hasEnded && hasTTL(object) && (owner == nil || owner.Kind != "CronJob"):
		item := *last.item
		item.Own, item.Object = verdict.Verdict{State: verdict.Unknown, Reason: "Removed", Message: "it was removed before it was seen to end", Since: item.Own.Since}, nil
		item.Set(item.Own)
		e.end.entry = &entry{item: &item, unmet: last.unmet}
	}
}

func hasTTL(job objects.Item) bool {
	var content struct {
		Spec struct{ TTLSecondsAfterFinished *int32 }
	}
	return json.Unmarshal(job.JSON(), &content) == nil && content.Spec.TTLSecondsAfterFinished != nil
}

func (p *past) noteRemoval(e *entry) {
	if e != nil && e.end != nil && e.end.entry != nil {
		p.ends[e.ref()] = e.end.entry
	}
}

// removed returns the removed Jobs, and the pods that show why one has failed.
func (p *past) removed() []*entry {
	var entries []*entry
	for ref, e := range p.ends {
		if ref.Kind == podKind {
			job := p.ends[links.Ref{Kind: jobKind, Namespace: ref.Namespace, Name: e.item.Owner.Name}]
			if job == nil || job.item.UID != e.item.Owner.UID || job.item.State != verdict.Failed {
				continue
			}
		}
		entries = append(entries, e)
	}
	return entries
}

// orRemoved puts a removed Job in the place of one that is absent.
func (p *past) orRemoved(ref links.Ref, result found) found {
	if e := p.ends[ref]; e != nil && result.absent && ref.Kind == jobKind {
		return found{entry: e}
	}
	return result
}
