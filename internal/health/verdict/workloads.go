// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

package verdict

import (
	"cmp"
	"fmt"
	"math"
	"strings"
)

// reasonPausedUnavailable is for a Deployment whose pods are down, which its pause does not explain.
const reasonPausedUnavailable = "PausedAndUnavailable"

// workloadSpec has the fields that say when a workload is complete.
type workloadSpec struct {
	MinReadySeconds, ProgressDeadlineSeconds int64
	UpdateStrategy                           struct {
		Type          string
		RollingUpdate struct{ Partition int64 }
	}
}

func (o *object) workloadSpec() workloadSpec {
	return lenient[struct{ Spec workloadSpec }](o.encoded).Spec
}

func (o *object) wantedReplicas() int64 {
	if want, ok := o.Spec.Replicas.number(); ok {
		return want
	}
	return 1
}

// atLeast is Progressing if a count in the status is too low. Like noExtraPods and noReplicaFailure,
// it returns the zero Verdict if all is well, so that cmp.Or finds the first problem.
func (o *object) atLeast(want int64, key, label string) Verdict {
	if got := o.Status.count(key); got < want {
		return Verdict{State: Progressing, Reason: "Less" + label, Message: fmt.Sprintf("%s: %d/%d", label, got, want)}
	}
	return Verdict{}
}

func (o *object) noExtraPods() Verdict {
	if extra := o.Status.count("replicas") - o.wantedReplicas(); extra > 0 {
		return Verdict{State: Progressing, Reason: "ExtraPods", Message: fmt.Sprintf("Pending termination: %d", extra)}
	}
	return Verdict{}
}

func (o *object) noReplicaFailure() Verdict {
	if c, ok := find(o.conditions, "ReplicaFailure"); ok && c.is("True") {
		v := c.verdict(Failed)
		v.Repairable = missesObject(v.Message)
		return v
	}
	return Verdict{}
}

// firstProblem returns the first verdict that is not zero, or else Ready. A status about an earlier spec is Progressing instead.
func (o *object) firstProblem(problems ...Verdict) Verdict {
	v := cmp.Or(cmp.Or(problems...), Verdict{State: Ready})
	if o.behind() {
		return o.outdated(v)
	}
	// Counts have no time, but their controllers only write a status that has changed.
	if v.State != Ready && v.Since.IsZero() {
		v.Since = o.written("status")
	}
	return v
}

// withPods marks a Ready workload as unsettled. A pod that crashes changes the counts,
// so a status that has not been written for long rules out a crash loop.
func withPods(judge func(*object) Verdict) func(*object) Verdict {
	return func(o *object) Verdict {
		v := judge(o)
		if v.State == Ready && o.Status.count("readyReplicas")+o.Status.count("numberReady") > 0 {
			changed := cmp.Or(o.written("status"), v.Since)
			v.Unsettled = changed.IsZero() || o.seen.Sub(changed) < longRun
		}
		return v
	}
}

func deployment(o *object) Verdict {
	progress, _ := find(o.conditions, "Progressing")
	available, _ := find(o.conditions, "Available")
	// The controller gives up before it records the generation.
	if progress.Reason == "ReplicaSetCreateError" {
		return progress.verdict(Failed)
	}
	var stalled Verdict
	if progress.is("False") {
		stalled = progress.verdict(Failed)
	}
	v := o.rollout(progress, available)
	// Progressing stays true from one rollout to the next, so only its last update says when this one moved.
	v.Since = latest(progress.LastUpdateTime.time(), progress.LastTransitionTime.time(), available.LastTransitionTime.time())
	if available.is("False") {
		v.Since = cmp.Or(available.LastTransitionTime.time(), v.Since)
		if o.specIsPaused() && o.Status.count("replicas") > 0 {
			v.State, v.Reason, v.Message = Progressing, reasonPausedUnavailable, o.atLeast(o.wantedReplicas(), "availableReplicas", "Available").Message
		}
	}
	return o.firstProblem(o.noReplicaFailure(), stalled, v)
}

// rollout tells how far a Deployment has come.
func (o *object) rollout(progress, available condition) Verdict {
	want := o.wantedReplicas()
	var blocked Verdict
	// The old pods are not terminating: they are kept until the new ones work.
	old, unavailable := o.Status.count("replicas")-o.Status.count("updatedReplicas"), o.Status.count("unavailableReplicas")
	if old > 0 && unavailable > 0 {
		blocked = Verdict{State: Progressing, Reason: "LessAvailable", Message: fmt.Sprintf("the rollout waits for new pods: %d unavailable, %d old still running", unavailable, old)}
	}
	v := cmp.Or(o.atLeast(want, "replicas", "Replicas"), blocked, o.atLeast(want, "updatedReplicas", "Updated"), o.noExtraPods(),
		o.atLeast(want, "availableReplicas", "Available"), o.atLeast(want, "readyReplicas", "Ready"))
	switch {
	case v.State != "":
		return v
	case progress.Reason != "NewReplicaSetAvailable" && o.workloadSpec().reportsProgress():
		return Verdict{State: Progressing, Reason: "ReplicaSetNotAvailable", Message: "its newest ReplicaSet is not available"}
	case available.Status != "True":
		return Verdict{State: Progressing, Reason: "DeploymentNotAvailable", Message: "the controller has not reported it as available"}
	}
	return Verdict{State: Ready}
}

// reportsProgress is false for a Deployment without a deadline, which has no Progressing condition.
func (s workloadSpec) reportsProgress() bool {
	return s.ProgressDeadlineSeconds != 0 && s.ProgressDeadlineSeconds != math.MaxInt32
}

func replicaSet(o *object) Verdict {
	want := o.wantedReplicas()
	return o.firstProblem(o.noReplicaFailure(), o.atLeast(want, "availableReplicas", "Available"), o.atLeast(want, "readyReplicas", "Ready"), o.noExtraPods())
}

func statefulSet(o *object) Verdict {
	want, spec := o.wantedReplicas(), o.workloadSpec()
	var available, updated Verdict
	if spec.MinReadySeconds > 0 {
		available = o.atLeast(want, "availableReplicas", "Available")
	}
	// With OnDelete nothing replaces the old pods, so there is no rollout to wait for.
	if spec.UpdateStrategy.Type != "OnDelete" {
		key := "updatedReplicas"
		if o.Status.text("currentRevision") == o.Status.text("updateRevision") && o.Status[key] == nil {
			key = "currentReplicas"
		}
		updated = o.atLeast(want-spec.UpdateStrategy.RollingUpdate.Partition, key, "Updated")
	}
	return o.firstProblem(o.atLeast(want, "replicas", "Replicas"), o.atLeast(want, "readyReplicas", "Ready"), o.noExtraPods(), updated, available)
}

func daemonSet(o *object) Verdict {
	// Until the controller has counted the nodes, none of none would be ready.
	if o.Status.count("observedGeneration") == 0 {
		return o.outdated(Verdict{})
	}
	want := o.Status.count("desiredNumberScheduled")
	updated := o.atLeast(want, "updatedNumberScheduled", "Updated")
	if updated.State != "" && o.workloadSpec().UpdateStrategy.Type == "OnDelete" {
		updated = Verdict{}
	}
	return o.firstProblem(o.atLeast(want, "currentNumberScheduled", "Current"), updated,
		o.atLeast(want, "numberAvailable", "Available"), o.atLeast(want, "numberReady", "Ready"))
}

func autoscaler(o *object) Verdict {
	conditions := o.conditions
	if len(conditions) == 0 {
		// autoscaling/v1 has no field for them.
		conditions = lenient[[]condition]([]byte(o.annotation("autoscaling.alpha.kubernetes.io/conditions")))
	}
	v := Verdict{State: Progressing, Reason: "NotEvaluated", Message: "the autoscaler has not reported on it"}
	for _, c := range conditions {
		switch {
		case c.Type != "AbleToScale" && c.Type != "ScalingActive":
		// An autoscaler rests while its target is scaled to zero.
		case c.is("False") && c.Reason != "ScalingDisabled":
			// Its target may be yet to come, and new pods have no metrics at first.
			v = c.verdict(Failed)
			v.Repairable = strings.HasPrefix(v.Reason, "FailedGet")
			return o.firstProblem(v)
		case o.predates(c.ObservedGeneration) && c.Type == "AbleToScale":
			return o.outdated(Verdict{})
		default:
			v = c.verdict(Ready)
		}
	}
	return o.firstProblem(v)
}

// disruptionBudget is Ready when it allows no disruption, as long as it has the pods that it asks for, or none to guard.
func disruptionBudget(o *object) Verdict {
	switch c, _ := find(o.conditions, "DisruptionAllowed"); {
	case c.Reason == "SyncFailed":
		return c.verdict(Failed)
	case o.Status.count("observedGeneration") < o.Metadata.Generation:
		return o.outdated(Verdict{})
	case o.Status.text("expectedPods") == "0":
		return Verdict{State: Ready}
	}
	return counts(o.Status.count("currentHealthy"), o.Status.count("desiredHealthy"))
}
