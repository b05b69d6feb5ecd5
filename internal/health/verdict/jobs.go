// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

package verdict

import (
	"fmt"
	"slices"
)

// ReasonRunning is the reason of a CronJob, and of its Job, while a run is under way and reports no error.
const ReasonRunning = "Running"

// job is not Ready while it runs, since it may still fail. A CronJob's runs are the exception: one may be under way at any time.
func job(o *object) Verdict {
	for _, c := range o.conditions {
		switch {
		case !c.is("True"):
		case c.Type == "Failed" || c.Type == "FailureTarget":
			return c.verdict(Failed)
		case c.Type == "Complete":
			return c.verdict(Ready)
		}
	}
	message := fmt.Sprintf("%d active, %d succeeded, %d failed", o.Status.count("active"), o.Status.count("succeeded"), o.Status.count("failed"))
	v := Verdict{State: Progressing, Reason: "NotComplete", Message: message, Since: o.Status.time("startTime")}
	if o.Status.count("failed") == 0 && o.isScheduledRun() {
		v.State, v.Reason, v.Message = Ready, ReasonRunning, "it is a run of a CronJob, and is under way"
	}
	return v
}

// isScheduledRun is false for a Job that someone made from a CronJob by hand, and so means to wait for.
func (o *object) isScheduledRun() bool {
	metadata := lenient[struct{ Metadata fields }](o.encoded).Metadata
	return metadata.object("annotations").text("cronjob.kubernetes.io/instantiate") != "manual" &&
		slices.ContainsFunc(metadata.list("ownerReferences"), func(owner fields) bool {
			return owner.text("kind") == "CronJob" && owner.text("controller") == "true"
		})
}

// cronJob looks at the last run, whose Job may be gone or not among the objects that were asked for.
func cronJob(o *object) Verdict {
	began, succeeded := o.Status.time("lastScheduleTime"), o.Status.time("lastSuccessfulTime")
	switch {
	case len(o.Status.list("active")) > 0:
		return Verdict{State: Ready, Reason: ReasonRunning, Message: "a run is under way"}
	case !began.After(succeeded):
		return Verdict{State: Ready}
	case succeeded.IsZero():
		// The controller misses a success whose Job is deleted at once. Without any recorded success, this run may have been such a one.
		return Verdict{State: Unknown, Reason: "NoSuccess", Message: "it has run, but no Job is known to have succeeded", Since: began}
	}
	return Verdict{State: Failed, Reason: "LastRunFailed", Message: "its last Job ended without success", Since: began}
}
