// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

package verdict

import (
	"cmp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
)

// pod looks behind "not ready" for the cause. Its messages leave out the pod's
// name and its counts of restarts, so that pods with one cause have one message.
func pod(o *object) Verdict {
	phase, reason := o.Status.text("phase"), o.Status.text("reason")
	ready, reported := find(o.conditions, "Ready")
	scheduled, _ := find(o.conditions, "PodScheduled")
	v := Verdict{State: Progressing, Reason: cmp.Or(reason, phase, "Pending"), Message: o.Status.text("message"), Since: ready.LastTransitionTime.time()}
	switch {
	case phase == string(corev1.PodSucceeded):
		return Verdict{State: Ready, Reason: "Succeeded", Since: v.Since}
	case phase == string(corev1.PodFailed):
		return failedPod(o, v)
	case reported && ready.is("True"):
		return o.firstProblem(readyPod(o, ready))
	case scheduled.Reason == corev1.PodReasonUnschedulable || scheduled.Reason == corev1.PodReasonSchedulerError:
		v = scheduled.verdict(Failed)
		v.Repairable = missesObject(v.Message) || strings.Contains(v.Message, "unbound immediate PersistentVolumeClaims")
		return v
	case scheduled.is("False"):
		return scheduled.verdict(Progressing)
	case reported && reason == "":
		v = ready.verdict(Progressing)
	}
	if cause := gravest(o, containersOf(o)); cause.State != Unknown {
		cause.Since = v.Since
		v = cause
	}
	return o.firstProblem(v)
}

// readyPod looks for what the kubelet's Ready condition does not cover.
func readyPod(o *object, ready condition) Verdict {
	v := graver(graver(ready.verdict(Ready), ofResize(o)), ofVolumeHealth(o.Status.list("volumeHealth")...))
	containers := containersOf(o)
	restarted := gravest(o, slices.DeleteFunc(slices.Clone(containers), func(c container) bool { return !c.isOnTrial(o) }))
	restarted.Since = ready.LastTransitionTime.time()
	v = graver(v, restarted)
	v.Unproven = v.State == Ready && slices.ContainsFunc(containers, func(c container) bool { return c.isUnproven(o) })
	return v
}

func failedPod(o *object, v Verdict) Verdict {
	containers := containersOf(o)
	// An eviction has a reason of its own, and the containers only show its effect.
	if disruption, ok := find(o.conditions, "DisruptionTarget"); ok && disruption.is("True") && o.Status.text("reason") == "" {
		v.Reason, v.Message = string(disruption.Reason), string(disruption.Message)
	} else if cause := gravest(o, containers); cause.State == Failed && o.Status.text("reason") == "" {
		v.Reason, v.Message, v.Container = cause.Reason, cause.Message, cause.Container
	}
	v.State = Failed
	// The Ready condition of a pod that never was ready is as old as the pod.
	for _, c := range containers {
		if c.State.Terminated != nil && c.State.Terminated.FinishedAt.Year() > 1970 {
			v.Since = latest(v.Since, c.State.Terminated.FinishedAt.UTC())
		}
	}
	return v
}

func ofResize(o *object) Verdict {
	v := Verdict{State: Unknown}
	for _, c := range o.conditions {
		if (c.Type == "PodResizePending" || c.Type == "PodResizeInProgress") && c.is("True") {
			v = graver(v, c.verdict(resizeState(string(c.Reason))))
		}
	}
	// Releases before 1.33 have a field in place of the conditions.
	if resize := o.Status.text("resize"); resize != "" && v.State == Unknown {
		return Verdict{State: resizeState(resize), Reason: resize, Message: "its resources have not been resized"}
	}
	return v
}

func resizeState(reason string) State {
	if reason == corev1.PodReasonInfeasible || reason == corev1.PodReasonError {
		return Failed
	}
	return Progressing
}
