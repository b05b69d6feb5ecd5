// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

package verdict

import (
	"cmp"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
)

// podReplacers are the controllers that leave a failed pod in place when they make another.
var podReplacers = []string{"ReplicaSet", "ReplicationController", "DaemonSet", "Job"}

// Standing is a verdict for a caller that alerts on it. Such a caller cannot look up related
// objects as the checks in explain do, so whatever those might call history is Ready here.
type Standing struct {
	State  State
	Reason string
	// Since is when the object stopped being Ready, as far as it records that.
	Since time.Time
	// Outage is set if somebody must act in case the state lasts.
	Outage bool
	// Run is set on a Job of a CronJob, and on a Job's failed pod. They may be history, which only the CronJob can tell.
	Run Run
	// Settled is when a CronJob last succeeded or had its spec changed. The runs that began by then are history.
	Settled time.Time
	// Next, unless it is nil, is the standing from Until on.
	Until time.Time
	Next  *Standing
}

// Run ties a Job to its CronJob, or a pod to its Job.
type Run struct {
	Owner    string
	OwnerUID types.UID
	// Began is zero for a pod.
	Began time.Time
}

// StandingOf is like Of, but returns the object's standing.
func (b *Rulebook) StandingOf(t Type, encoded []byte, now time.Time) Standing {
	o := b.parse(t, encoded, now)
	return b.standing(o, b.at(o, now), now)
}

func (b *Rulebook) standing(o *object, v Verdict, now time.Time) Standing {
	s := o.standing(v)
	if v.State == Terminating {
		// A deletion does not end an outage.
		o.now = now
		if before := o.standing(b.ignoringDeletion(o)); before.Outage && before.Run.Began.IsZero() {
			s.Since = earliest(s.Since, before.Since)
		}
	}
	if v.Next != nil {
		s.Until, s.Next = v.Until, new(b.standing(o, *v.Next, v.Until))
	}
	return s
}

func (o *object) standing(v Verdict) Standing {
	s := Standing{State: v.State, Reason: v.Reason, Since: v.Since, Settled: o.settled()}
	switch v.State {
	case Failed, Progressing:
		s.Outage, s.Since = !o.isUnusedClaim(), o.unreadySince(v)
	case Terminating:
		s.Outage = true
	case Unknown:
		s.Outage = v.Reason == "NoStatus" || o.HasStatus && len(o.Status) == 0
	case Ready:
		s.Reason = ""
	}
	if v.ByUser || v.State == Terminating {
		return s
	}
	return o.withoutHistory(s)
}

// withoutHistory makes Ready what is past, or else shows in the standing of its owner.
func (o *object) withoutHistory(s Standing) Standing {
	if (s.State == Failed || s.State == Unknown) && o.isAttempt() {
		return Standing{State: Ready}
	}
	switch o.GroupKind().String() {
	case "Pod":
		if s.State != Failed {
			break
		}
		// If it has not been made up for, its owner is not Ready.
		if owner := o.owner(); o.phase() == string(corev1.PodFailed) && slices.Contains(podReplacers, owner.Kind) {
			return Standing{State: Ready}
		} else if owner.Kind == "Job" {
			s.Run = Run{Owner: owner.Name, OwnerUID: owner.UID}
		}
	case "Job.batch":
		if owner := o.owner(); owner.Kind == "CronJob" {
			s.Run = Run{Owner: owner.Name, OwnerUID: owner.UID, Began: earliest(o.Metadata.CreationTimestamp.time(), s.Since)}
		}
	case "CronJob.batch":
		if (s.State == Failed || s.State == Unknown) && !o.Status.time("lastScheduleTime").After(s.Settled) {
			return Standing{State: Ready, Settled: s.Settled}
		}
	}
	return s
}

func (o *object) settled() time.Time {
	if o.GroupKind().String() != "CronJob.batch" {
		return time.Time{}
	}
	succeeded := o.Status.time("lastSuccessfulTime")
	if o.Metadata.Generation <= 1 {
		return succeeded
	}
	// An edit whose time is not recorded may have been just now.
	return latest(succeeded, cmp.Or(o.written("spec"), o.seen))
}

// owner returns the object's controller, or else its first owner.
func (o *object) owner() metav1.OwnerReference {
	owners := lenient[struct {
		Metadata struct{ OwnerReferences []metav1.OwnerReference }
	}](o.encoded).Metadata.OwnerReferences
	if len(owners) == 0 {
		return metav1.OwnerReference{}
	}
	return owners[max(0, slices.IndexFunc(owners, func(r metav1.OwnerReference) bool { return r.Controller != nil && *r.Controller }))]
}

// isUnusedClaim reports whether a claim may only be waiting for its first pod. A pod that waits for it has an outage of its own.
func (o *object) isUnusedClaim() bool {
	return o.GroupKind().String() == "PersistentVolumeClaim" && cmp.Or(o.phase(), string(corev1.ClaimPending)) == string(corev1.ClaimPending) &&
		o.spec().text("storageClassName") != "" && o.spec().text("volumeName") == "" &&
		o.annotation("volume.kubernetes.io/selected-node") == "" && o.annotation("volume.kubernetes.io/storage-provisioner") == ""
}

// unreadySince looks past the present state, for the earliest sign of the same outage.
func (o *object) unreadySince(v Verdict) time.Time {
	since, created := v.Since, o.Metadata.CreationTimestamp.time()
	// Flux's controllers keep this until the object is Ready for the first time.
	if o.Status.text("observedGeneration") == "-1" {
		return cmp.Or(created, since)
	}
	// A state without a time may be far younger than its object, but is as old as the last change to the status.
	if since.IsZero() || since.Equal(created) {
		since = cmp.Or(o.written("status"), created)
	}
	for _, c := range o.conditions {
		if !c.is("True") && (slices.Contains(summaries, c.Type) || essentials.Has(c.Type) || refusals.Has(c.Type)) {
			since = earliest(since, c.LastTransitionTime.time())
		}
	}
	return earliest(since, o.failingSince())
}

// failingSince reads the history that Flux keeps, newest first, since each of its retries renews the conditions.
func (o *object) failingSince() (since time.Time) {
	for _, entry := range o.Status.list("history") {
		if split(entry.text("lastReconciledStatus")).state() != Failed {
			// A failure that comes back reuses its entry, which can then be older than a success.
			if !since.IsZero() {
				since = latest(since, entry.time("lastReconciled"))
			}
			break
		}
		since = earliest(since, entry.time("firstReconciled"))
	}
	return since
}

// earliest passes over a zero time.
func earliest(a, b time.Time) time.Time {
	if a.IsZero() || !b.IsZero() && b.Before(a) {
		return b
	}
	return a
}
