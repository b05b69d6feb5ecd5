// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

package explain

import (
	"cmp"
	"iter"
	"regexp"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/kube-categories/kube-categories/internal/health"
	"github.com/kube-categories/kube-categories/internal/health/verdict"
)

// refusalPrefix matches what comes before the cause: the action, and the name that the new object would have had.
var refusalPrefix = regexp.MustCompile(`^(?:Error creating(?: job)?: |Failed to create new replica set \S+ |[Cc]reate .*? failed error: )?` +
	`(?:failed to create PVC \S+ )?(?:\S+ "[^"]*" is (?:forbidden|invalid): )?`)

func refusalCause(message string) string { return refusalPrefix.ReplaceAllString(message, "") }

// refusal is the finding of a FailedCreate.
func refusal(e *event) *finding {
	f := e.finding()
	f.message = refusalCause(e.message)
	return f
}

var podCreation = check{
	name:   "pod-creation",
	types:  []string{"deployments.apps", "replicasets.apps", "replicationcontrollers", "statefulsets.apps", "daemonsets.apps", "jobs.batch"},
	states: unready,
	reads:  []*query{&otherEvents.query, &quotas.query, &serviceAccounts.query},
	run: func(s *subject, l lookup) *finding {
		if s.Own.Reason == "FailedCreate" || s.Own.Reason == "ReplicaSetCreateError" {
			cause := refusalCause(s.Own.Message)
			return &finding{message: cause, cause: "FailedCreate: " + cause}
		}
		// The other types put a refusal into their status.
		if !slices.Contains([]string{"StatefulSet", "DaemonSet", "Job"}, s.Kind) {
			return nil
		}
		return refusedPod(decodeWorkload(s.content()), l)
	},
}

// refusedPod finds the Event that says why a workload lacks a pod.
func refusedPod(w *workload, l lookup) *finding {
	if w.existing >= max(w.wanted, w.parallelism, 1) {
		return nil
	}
	e := newest(otherEvents, l, w.uid, withReason("FailedCreate", "SuccessfulCreate"))
	if e == nil || !e.warning || quotaNowAllows(l, e.message) || missingNowExists(l, e.message) {
		return nil
	}
	return refusal(e)
}

// doubtfulPod is not Ready, or not yet proven. It is kept whole, for the checks of pods.
type doubtfulPod struct {
	item    health.Item
	encoded []byte
	created time.Time
}

// subject returns a copy for checks to change.
func (p *doubtfulPod) subject() *subject {
	return &subject{Item: new(p.item), typeName: "pods", content: func() []byte { return p.encoded }}
}

// doubtfulPods are found by the UID of their controller.
var doubtfulPods = &index[*doubtfulPod]{
	query: namespaced("pods", "Pod").where("status.phase!=Succeeded"),
	keepJudged: func(encoded []byte, v verdict.Verdict) (*doubtfulPod, []string) {
		if v.State == verdict.Ready && !v.Unproven {
			return nil, nil
		}
		m := &decode[metav1.PartialObjectMetadata](encoded).ObjectMeta
		owner := metav1.GetControllerOfNoCopy(m)
		if owner == nil {
			return nil, nil
		}
		item := health.Item{Kind: "Pod", Namespace: m.Namespace, Name: m.Name, UID: m.UID, Own: v, Owner: &health.Owner{Kind: owner.Kind, Name: owner.Name, UID: owner.UID}}
		item.Set(v)
		return &doubtfulPod{item: item, encoded: encoded, created: m.CreationTimestamp.Time}, []string{everything, string(owner.UID)}
	},
}

// urgency puts last the pods that a rollout is removing.
var urgency = map[verdict.State]int{verdict.Failed: 2, verdict.Progressing: 1}

// podsOf returns a workload's doubtful pods that are not history, with the worst and newest first.
func podsOf(s *subject, l lookup) iter.Seq[*subject] {
	owners := []types.UID{s.UID}
	between := map[string]*index[*workload]{"Deployment": replicaSets, "CronJob": jobs}[s.Kind]
	if between != nil && doubtfulPods.has(l, everything) == present {
		owned, _ := between.all(l, ownedBy(s.UID))
		for _, w := range owned {
			owners = append(owners, w.uid)
		}
	}
	var pods []*doubtfulPod
	for _, uid := range owners {
		owned, _ := doubtfulPods.all(l, string(uid))
		pods = append(pods, owned...)
	}
	slices.SortStableFunc(pods, func(a, b *doubtfulPod) int {
		return cmp.Or(cmp.Compare(urgency[b.item.State], urgency[a.item.State]), b.created.Compare(a.created))
	})
	return func(yield func(*subject) bool) {
		for _, p := range pods {
			if pod := p.subject(); firstFinding(pod, historyChecks, l.cache) == nil && !yield(pod) {
				return
			}
		}
	}
}

// blamePod explains a pod, and returns a finding that gives its owner the same cause.
func blamePod(pod *subject, l lookup) *finding {
	examine(pod, podChecks, l.cache)
	return &finding{
		message:  "pod " + pod.Name + ": " + pod.Why(),
		cause:    pod.Cause(),
		evidence: append(pod.Evidence, reference("Pod", pod.Name, pod.Why())),
	}
}

// workloadPods gives a workload the cause of its worst pod, if the user did not ask for the pods.
var workloadPods = check{
	name:   "workload-pods",
	types:  workloadTypes,
	states: unready,
	when:   func(s *subject) bool { return !s.ownsUnready },
	reads:  []*query{&doubtfulPods.query, &replicaSets.query, &jobs.query},
	run: func(s *subject, l lookup) *finding {
		for pod := range podsOf(s, l) {
			if pod.State != verdict.Ready {
				f := blamePod(pod, l)
				f.message = strings.TrimPrefix(s.Own.Message+"; "+f.message, "; ")
				return f
			}
		}
		return nil
	},
}

// crashingPods is for a workload that counts a pod as ready between two of its crashes, or before its first.
var crashingPods = check{
	name:   "crashing-pods",
	types:  workloadTypes,
	states: []verdict.State{verdict.Ready},
	only:   func(v verdict.Verdict) bool { return v.Unsettled },
	reads:  []*query{&doubtfulPods.query, &replicaSets.query},
	run: func(s *subject, l lookup) *finding {
		var young *finding
		for pod := range podsOf(s, l) {
			switch {
			case urgency[pod.State] > 0 && pod.Own.Container != "" && endOf(pod).Phase != corev1.PodFailed:
				f := blamePod(pod, l)
				f.state, f.reason, f.since, f.repairable = pod.State, "UnstablePod", pod.Own.Since, pod.Repairable
				return f
			case pod.Own.Unproven && (young == nil || pod.Own.Until.After(young.provenAt)):
				young = &finding{provenAt: pod.Own.Until}
			}
		}
		return young
	},
}
