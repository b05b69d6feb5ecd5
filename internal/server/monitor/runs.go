// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

package monitor

import "github.com/kube-categories/kube-categories/internal/health/verdict"

// runKinds has the kinds whose counts can depend on the objects of another kind.
var runKinds = map[string][]string{"CronJob": {"Job", "Pod"}, "Job": {"Pod"}}

// runs are the members of a category that tell which runs of a CronJob are history. A CronJob's
// own state would not do in their place, since it is Ready whenever its next run is under way.
type runs struct{ cronJobs, jobs []*member }

// resolve returns an object's outcome in the light of its owners. In doubt it is not Failed.
func (r runs) resolve(namespace string, o outcome) outcome {
	switch {
	case o.run.Owner == "" || o.state != verdict.Failed:
	case o.run.Began.IsZero():
		// A pod that is stuck is worth an alert in the end, even if its run is history.
		if job, found := ownerIn(r.jobs, namespace, o.run); !found || job.run.Owner != "" && r.stateOf(namespace, job.run) != verdict.Failed {
			o.state = verdict.Progressing
		}
	default:
		if o.state = r.stateOf(namespace, o.run); o.state != verdict.Failed {
			o.reason, o.outage = "CronJobNotSeen", false
		}
	}
	return o
}

// stateOf returns the state that a Job has if it fails.
func (r runs) stateOf(namespace string, job verdict.Run) verdict.State {
	switch cronJob, found := ownerIn(r.cronJobs, namespace, job); {
	case !found:
		return verdict.Unknown
	case job.Began.After(cronJob.settled):
		return verdict.Failed
	}
	return verdict.Ready
}

func ownerIn(members []*member, namespace string, run verdict.Run) (outcome, bool) {
	for _, m := range members {
		if o, found := m.objects[namespace+"/"+run.Owner]; found && o.uid == hashOf(run.OwnerUID) {
			return o.outcome.Value(), true
		}
	}
	return outcome{}, false
}
