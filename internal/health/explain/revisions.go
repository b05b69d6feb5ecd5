// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

package explain

import (
	"cmp"
	"strconv"
	"strings"

	appsv1 "k8s.io/api/apps/v1"

	"github.com/kube-categories/kube-categories/internal/health/verdict"
)

// outgoingRevision marks the failure of a pod or a ReplicaSet that a rollout is about to replace.
var outgoingRevision = check{
	name:   "outgoing-revision",
	types:  []string{"pods", "replicasets.apps"},
	states: []verdict.State{verdict.Failed},
	when: func(s *subject) bool {
		return s.isOwnedBy("Deployment") || s.isOwnedBy("ReplicaSet") || s.isOwnedBy("StatefulSet") || s.isOwnedBy("DaemonSet")
	},
	reads: []*query{&deployments.query, &replicaSets.query, &statefulSets.query, &daemonSets.query},
	run: func(s *subject, l lookup) *finding {
		if !isOutgoing(s, l) {
			return nil
		}
		return &finding{repairable: true}
	},
}

// isOutgoing is also true while the controller has yet to see a new spec, since that may hold a new revision.
func isOutgoing(s *subject, l lookup) bool {
	if s.isOwnedBy("Deployment") {
		return isOutgoingSet(decodeWorkload(s.content()), l)
	}
	owner, p := map[string]*index[*workload]{"ReplicaSet": replicaSets, "StatefulSet": statefulSets, "DaemonSet": daemonSets}[s.Owner.Kind].get(l, string(s.Owner.UID))
	switch {
	case p != present || owner.onDelete:
		return false
	case s.isOwnedBy("ReplicaSet"):
		return isOutgoingSet(owner, l)
	case s.isOwnedBy("StatefulSet"):
		return owner.behind || hasOldRevision(s, owner)
	}
	generation := labelsOf(s)["pod-template-generation"]
	return owner.behind || owner.updated == 0 && owner.existing > 0 || generation != "" && owner.revision != "" && generation != owner.revision
}

func isOutgoingSet(set *workload, l lookup) bool {
	if set.ownerKind != "Deployment" {
		return false
	}
	d, p := deployments.get(l, string(set.ownerUID))
	return p == present && !d.paused && (d.behind || d.revision != set.revision || d.template != set.template)
}

// labelsOf costs less than to decode the whole pod.
func labelsOf(s *subject) map[string]string {
	return decode[struct {
		Metadata struct{ Labels map[string]string }
	}](s.content()).Metadata.Labels
}

// hasOldRevision is false below a partition, where the old revision is meant to stay.
func hasOldRevision(pod *subject, set *workload) bool {
	ordinal, _ := strconv.Atoi(strings.TrimPrefix(pod.Name, set.name+"-"))
	revision := labelsOf(pod)[appsv1.StatefulSetRevisionLabel]
	return revision != "" && set.revision != "" && revision != set.revision && ordinal >= set.partition
}

// stuckPod adds to the cause of a pod that a StatefulSet will not replace: it waits for the pod to be ready first.
var stuckPod = check{
	name:   "stuck-pod",
	types:  []string{"pods"},
	states: unready,
	when:   func(s *subject) bool { return s.isOwnedBy("StatefulSet") },
	reads:  []*query{&statefulSets.query},
	run: func(s *subject, l lookup) *finding {
		set, p := statefulSets.get(l, string(s.Owner.UID))
		if p != present || set.behind || set.parallel && !set.onDelete || !hasOldRevision(s, set) {
			return nil
		}
		const advice = "it is of an old revision, and must be deleted for the StatefulSet to replace it"
		f := cmp.Or(firstFinding(s, podCauses, l.cache), &finding{})
		f.message = strings.TrimPrefix(cmp.Or(f.message, s.Own.Message)+"; "+advice, "; ")
		if f.cause != "" {
			f.cause += advice
		}
		f.evidence = append(f.evidence, reference("StatefulSet", set.name, "its newest revision is "+set.revision))
		return f
	},
}
