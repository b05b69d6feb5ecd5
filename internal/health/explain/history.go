// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

package explain

import (
	"bytes"
	"fmt"

	corev1 "k8s.io/api/core/v1"

	"github.com/kube-categories/kube-categories/internal/health"
	"github.com/kube-categories/kube-categories/internal/health/verdict"
)

// podOwners are the controllers that leave a failed pod in place when they make another.
var podOwners = map[string]*index[*workload]{
	"ReplicaSet": replicaSets, "ReplicationController": replicationControllers, "DaemonSet": daemonSets, "Job": jobs,
}

var replacedPod = check{
	name:   "replaced-pod",
	types:  []string{"pods"},
	states: []verdict.State{verdict.Failed},
	when: func(s *subject) bool {
		return s.Owner != nil && podOwners[s.Owner.Kind] != nil && endOf(s).Phase == corev1.PodFailed
	},
	reads: []*query{&replicaSets.query, &replicationControllers.query, &daemonSets.query, &jobs.query, &cronJobs.query},
	run: func(s *subject, l lookup) *finding {
		owner, p := podOwners[s.Owner.Kind].get(l, string(s.Owner.UID))
		switch {
		case p != present:
			return nil
		case hasReplacement(s, owner):
			return history("Replaced", s.Owner.Kind, owner.name, "has replaced it")
		case s.Owner.Kind != "Job":
			return nil
		case !owner.succeeded.IsZero():
			return history("Retried", "Job", owner.name, "has succeeded since")
		}
		return laterRunSucceeded(owner, l)
	},
}

// hasReplacement reports whether the owner has made up for a failed pod.
// The successor of an evicted pod need only exist, since it has a verdict of its own.
func hasReplacement(s *subject, owner *workload) bool {
	evicted := endOf(s).Reason == "Evicted"
	if s.Owner.Kind == "Job" {
		return evicted && owner.existing > 0
	}
	// A DaemonSet counts a failed pod among those that exist.
	return owner.ready >= owner.wanted || evicted && owner.existing >= owner.wanted && s.Owner.Kind != "DaemonSet"
}

type podEnd struct {
	Phase  corev1.PodPhase
	Reason string
}

// endOf returns the phase and the reason of a pod that may have failed. A search of the text spares it decoding the others.
func endOf(s *subject) podEnd {
	encoded := s.content()
	if !bytes.Contains(encoded, []byte(`"`+corev1.PodFailed+`"`)) {
		return podEnd{}
	}
	return decode[struct{ Status podEnd }](encoded).Status
}

var supersededJob = check{
	name:   "superseded-job",
	types:  []string{"jobs.batch"},
	states: []verdict.State{verdict.Failed},
	when:   func(s *subject) bool { return s.isOwnedBy("CronJob") },
	reads:  []*query{&cronJobs.query},
	run:    func(s *subject, l lookup) *finding { return laterRunSucceeded(decodeWorkload(s.content()), l) },
}

func laterRunSucceeded(job *workload, l lookup) *finding {
	if job.ownerKind != "CronJob" || job.failed.IsZero() {
		return nil
	}
	cronJob, p := cronJobs.get(l, string(job.ownerUID))
	if p != present || !cronJob.succeeded.After(job.failed) {
		return nil
	}
	return history("Superseded", "CronJob", cronJob.name, "has succeeded since")
}

func history(reason, kind, name, what string) *finding {
	e := reference(kind, name, fmt.Sprintf("it failed, but the %s %s %s", kind, name, what))
	return &finding{state: verdict.Ready, reason: reason, message: e.Message, evidence: []health.Evidence{e}}
}
