// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

package explain

import (
	"cmp"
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
		if cronJob.lastScheduled.After(e.last) || quotaNowAllows(l, e.message) {
			return nil
		}
		// lastScheduleTime is when a run was due, even if its Job was created much later. So only the Job shows that the refusal is over.
		owned, _ := jobs.all(l, ownedBy(s.UID))
		createdSince := func(job *workload) bool {
			return job.created.After(e.last) || strings.Contains(e.message, `"`+job.name+`"`)
		}
		if slices.ContainsFunc(owned, createdSince) || len(owned) == 0 && cronJob.succeeded.After(e.last) {
			return nil
		}
		f := refusal(e)
		f.state, f.since = verdict.Failed, e.first
		return f
	},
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
		if w := decodeWorkload(s.content()); w.existing >= max(w.wanted, w.parallelism, 1) {
			return nil
		}
		e := newest(otherEvents, l, s.UID, withReason("FailedCreate", "SuccessfulCreate"))
		if e == nil || !e.warning || quotaNowAllows(l, e.message) || missingNowExists(l, e.message) {
			return nil
		}
		return refusal(e)
	},
}

// unreadyPod is kept whole, for the checks of pods.
type unreadyPod struct {
	item    health.Item
	encoded []byte
	created time.Time
}

// unreadyPods are found by the UID of their controller.
var unreadyPods = &index[*unreadyPod]{namespaced("pods", "Pod").where("status.phase!=Succeeded"), func(encoded []byte) (*unreadyPod, []string) {
	v := new(verdict.Rulebook).Of(verdict.Type{GroupVersionKind: corev1.SchemeGroupVersion.WithKind("Pod"), HasStatus: true}, encoded, time.Now())
	if v.State == verdict.Ready {
		return nil, nil
	}
	m := &decode[metav1.PartialObjectMetadata](encoded).ObjectMeta
	owner := metav1.GetControllerOfNoCopy(m)
	if owner == nil {
		return nil, nil
	}
	item := health.Item{Kind: "Pod", Namespace: m.Namespace, Name: m.Name, UID: m.UID, Own: v, Owner: &health.Owner{Kind: owner.Kind, Name: owner.Name, UID: owner.UID}}
	item.Set(v)
	return &unreadyPod{item: item, encoded: encoded, created: m.CreationTimestamp.Time}, []string{string(owner.UID)}
}}

// workloadPods gives a workload the cause of its worst pod, if the user did not ask for the pods.
var workloadPods = check{
	name:   "workload-pods",
	types:  workloadTypes,
	states: unready,
	when:   func(s *subject) bool { return !s.ownsUnready },
	reads:  []*query{&unreadyPods.query, &replicaSets.query, &jobs.query},
	run: func(s *subject, l lookup) *finding {
		owners := []types.UID{s.UID}
		if between := map[string]*index[*workload]{"Deployment": replicaSets, "CronJob": jobs}[s.Kind]; between != nil {
			owned, _ := between.all(l, ownedBy(s.UID))
			for _, w := range owned {
				owners = append(owners, w.uid)
			}
		}
		var pods []*unreadyPod
		for _, uid := range owners {
			owned, _ := unreadyPods.all(l, string(uid))
			pods = append(pods, owned...)
		}
		slices.SortStableFunc(pods, func(a, b *unreadyPod) int {
			return cmp.Or(cmp.Compare(urgency[b.item.State], urgency[a.item.State]), b.created.Compare(a.created))
		})
		for _, pod := range pods {
			item := pod.item
			inner := &subject{Item: &item, typeName: "pods", content: func() []byte { return pod.encoded }}
			if examine(inner, []*check{&replacedPod}, l.cache); item.State == verdict.Ready {
				continue
			}
			examine(inner, podChecks, l.cache)
			return &finding{
				message:  strings.TrimPrefix(s.Own.Message+"; pod "+item.Name+": "+item.Why(), "; "),
				cause:    item.Cause(),
				evidence: append(item.Evidence, reference("Pod", item.Name, item.Why())),
			}
		}
		return nil
	},
}

// urgency puts last the pods that a rollout is removing.
var urgency = map[verdict.State]int{verdict.Failed: 2, verdict.Progressing: 1}
