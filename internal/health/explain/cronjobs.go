// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

package explain

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/kube-categories/kube-categories/internal/health"
	"github.com/kube-categories/kube-categories/internal/health/verdict"
)

// cronJobCreation decides, since a CronJob whose Job is refused has no status to say so.
var cronJobCreation = check{
	name:   "cronjob-creation",
	types:  []string{"cronjobs.batch"},
	states: active,
	reads:  []*query{&cronJobFailures.query, &jobs.query, &quotas.query},
	run: func(s *subject, l lookup) *finding {
		e := newest(cronJobFailures, l, s.UID, anyEvent)
		if e == nil {
			return nil
		}
		cronJob := decodeWorkload(s.content())
		if cronJob.lastScheduled.After(e.last) || cronJob.specWritten.After(e.last) || quotaNowAllows(l, e.message) {
			return nil
		}
		// lastScheduleTime is when a run was due, even if its Job was created much later. So only the Job shows that the refusal is over.
		owned, p := jobs.all(l, ownedBy(s.UID))
		createdSince := func(job *workload) bool {
			return job.created.After(e.last) || strings.Contains(e.message, `"`+job.name+`"`)
		}
		if slices.ContainsFunc(owned, createdSince) || len(owned) == 0 && cronJob.succeeded.After(e.last) {
			return nil
		}
		// Without the Jobs, an active run may be the one that was refused at first.
		if p == unreadable && s.Own.Reason == verdict.ReasonRunning {
			return nil
		}
		f := refusal(e)
		f.state, f.since, f.repairable = verdict.Failed, e.first, true
		return f
	},
}

// runError is for a CronJob, or its Job, whose run is under way. They are Ready by themselves, but the run may be stuck.
var runError = check{
	name:   "run-error",
	types:  []string{"cronjobs.batch", "jobs.batch"},
	states: []verdict.State{verdict.Ready},
	only:   func(v verdict.Verdict) bool { return v.Reason == verdict.ReasonRunning },
	reads:  []*query{&jobs.query, &cronJobs.query, &doubtfulPods.query, &otherEvents.query, &quotas.query, &serviceAccounts.query},
	run: func(s *subject, l lookup) *finding {
		runs := []*workload{decodeWorkload(s.content())}
		if s.Kind == "CronJob" {
			runs, _ = jobs.all(l, ownedBy(s.UID))
		}
		for _, job := range runs {
			if !job.isUnderWay() || ofEarlierTemplate(job, l) != nil {
				continue
			}
			if f := errorOfRun(job, l); f != nil {
				f.state, f.reason, f.since = verdict.Progressing, "RunError", job.created
				return f
			}
		}
		return nil
	},
}

func errorOfRun(job *workload, l lookup) *finding {
	for pod := range podsOf(&subject{Item: &health.Item{Kind: "Job", UID: job.uid}}, l) {
		if showsError(pod, l) {
			return blamePod(pod, l)
		}
	}
	return refusedPod(job, l)
}

// showsError tells a pod that is in trouble from one that is only starting.
func showsError(pod *subject, l lookup) bool {
	if pod.Own.State != verdict.Progressing {
		return pod.Own.State == verdict.Failed
	}
	f := firstFinding(pod, []*check{&lostNode, &podSetup, &podWarning}, l.cache)
	return f != nil && f.reason != "Pulling" || slices.ContainsFunc(statusesOf(pod.pod()), func(c corev1.ContainerStatus) bool { return c.RestartCount > 0 })
}

var startingRun = check{
	name:   "starting-run",
	types:  []string{"pods"},
	states: []verdict.State{verdict.Progressing},
	when:   func(s *subject) bool { return s.isOwnedBy("Job") },
	reads:  []*query{&jobs.query, &podEvents.query},
	run: func(s *subject, l lookup) *finding {
		// Without its Events a pod that is stuck looks like one that is starting.
		if job, p := jobs.get(l, string(s.Owner.UID)); p != present || !job.scheduled || podEvents.has(l, string(s.UID)) == unreadable || showsError(s, l) {
			return nil
		}
		e := reference("Job", s.Owner.Name, "it belongs to a run of a CronJob that is under way")
		return &finding{state: verdict.Ready, reason: verdict.ReasonRunning, message: e.Message, evidence: []health.Evidence{e}}
	},
}

// earlierTemplate keeps a run that failed from blocking the release that repairs it, since the next run may be weeks away.
var earlierTemplate = check{
	name:   "earlier-template",
	types:  []string{"cronjobs.batch", "jobs.batch", "pods"},
	states: []verdict.State{verdict.Failed, verdict.Progressing, verdict.Unknown},
	when: func(s *subject) bool {
		return s.Kind == "CronJob" || s.Kind == "Job" && s.isOwnedBy("CronJob") || s.Kind == "Pod" && s.isOwnedBy("Job")
	},
	reads: []*query{&jobs.query, &cronJobs.query, &cronJobFailures.query},
	run: func(s *subject, l lookup) *finding {
		switch s.Kind {
		case "CronJob":
			return lastRunOfEarlierTemplate(decodeWorkload(s.content()), l)
		case "Job":
			return ofEarlierTemplate(decodeWorkload(s.content()), l)
		}
		if job, p := jobs.get(l, string(s.Owner.UID)); p == present {
			return ofEarlierTemplate(job, l)
		}
		return nil
	},
}

// ofEarlierTemplate finds that a Job is history. One that has not ended is not if someone started it by hand, or if it holds up the next.
func ofEarlierTemplate(job *workload, l lookup) *finding {
	if job.ownerKind != "CronJob" {
		return nil
	}
	cronJob, p := cronJobs.get(l, string(job.ownerUID))
	if p != present || job.isUnderWay() && (!job.scheduled || cronJob.exclusive) {
		return nil
	}
	// Admission can change a Job too, so the templates may differ though the CronJob has not been edited since.
	edited := cronJob.generation > 1 && (cronJob.specWritten.IsZero() || !cronJob.specWritten.Before(job.created))
	if !edited || cronJob.template == job.template {
		return nil
	}
	return history("EarlierTemplate", "CronJob", cronJob.name, "has been changed since")
}

func lastRunOfEarlierTemplate(cronJob *workload, l lookup) *finding {
	owned, p := jobs.all(l, ownedBy(cronJob.uid))
	if p == unreadable {
		return nil
	}
	last := &workload{}
	if p == present {
		last = slices.MaxFunc(owned, func(a, b *workload) int { return a.created.Compare(b.created) })
	}
	if newest(cronJobFailures, l, cronJob.uid, func(e *event) bool { return e.last.After(last.created) && !e.last.Before(cronJob.specWritten) }) != nil {
		return nil
	}
	f := &finding{state: verdict.Ready, reason: "EarlierTemplate"}
	switch gone := last.created.Before(cronJob.lastScheduled); {
	case !gone && !last.failed.IsZero() && ofEarlierTemplate(last, l) != nil:
		f.message = "its last run failed, but its template has been changed since"
		f.evidence = []health.Evidence{reference("Job", last.name, f.message)}
	// The status is last written when a run ends. Without the Job, nothing shows whether a later edit was to the template.
	case gone && cronJob.generation > 1 && !cronJob.statusWritten.IsZero() && cronJob.specWritten.After(cronJob.statusWritten):
		f.message = "it has been changed since its last run"
		f.fault(true, "NoSuccess", reference("Job", "", "its last Job is gone without a recorded success, and it has not run since it was changed"))
	default:
		return nil
	}
	if cronJob.paused {
		f.state, f.reason = verdict.Suspended, "Suspended"
	}
	return f
}
