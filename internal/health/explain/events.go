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
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/kube-categories/kube-categories/internal/health"
	"github.com/kube-categories/kube-categories/internal/health/verdict"
)

// event is what checks need of an Event.
type event struct {
	kind, name, container string
	reason, message       string
	warning               bool
	first, last           time.Time
}

// The Events are found by the UID of their object, since a StatefulSet's pods reuse their names.
var (
	// podEvents leaves out the many that tell no more than the pod's status.
	podEvents = events("involvedObject.kind=Pod", "reason!=Scheduled", "reason!=FailedScheduling", "reason!=AddedInterface",
		"reason!=Pulled", "reason!=Created", "reason!=Started", "reason!=BackOff")
	claimEvents     = events("involvedObject.kind=PersistentVolumeClaim")
	cronJobFailures = events("involvedObject.kind=CronJob", "reason=FailedCreate")
	otherEvents     = events("involvedObject.kind!=Pod")
)

// events reads the core group's Events, which the role "view" may read.
func events(fields ...string) *index[*event] {
	return newIndex(namespaced("events", "Event").where(fields...), func(encoded []byte) (*event, []string) {
		e := decode[struct {
			InvolvedObject                           struct{ Kind, Name, UID, FieldPath string }
			Reason, Message, Type                    string
			FirstTimestamp, LastTimestamp, EventTime time.Time
			Series                                   struct{ LastObservedTime time.Time }
		}](encoded)
		_, container, _ := strings.Cut(strings.TrimSuffix(e.InvolvedObject.FieldPath, "}"), "{")
		return &event{
			kind: e.InvolvedObject.Kind, name: e.InvolvedObject.Name, container: container, warning: e.Type == corev1.EventTypeWarning,
			reason: e.Reason, message: strings.TrimSpace(strings.TrimPrefix(e.Message, "(combined from similar events): ")),
			first: cmp.Or(e.FirstTimestamp, e.EventTime), last: cmp.Or(e.Series.LastObservedTime, e.LastTimestamp, e.EventTime, e.FirstTimestamp),
		}, []string{e.InvolvedObject.UID}
	})
}

// newest returns the object's last Event that matches, or nil. Times are in seconds, and of two in one second a warning wins.
func newest(from *index[*event], l lookup, uid types.UID, matches func(*event) bool) (found *event) {
	all, _ := from.all(l, string(uid))
	for _, e := range all {
		if (found == nil || e.last.After(found.last) || e.last.Equal(found.last) && e.warning) && matches(e) {
			found = e
		}
	}
	return found
}

func anyEvent(*event) bool { return true }

func withReason(reasons ...string) func(*event) bool {
	return func(e *event) bool { return slices.Contains(reasons, e.reason) }
}

func (e *event) evidence() health.Evidence {
	return health.Evidence{Source: health.FromEvent, Kind: e.kind, Name: e.name, Container: e.container, Reason: e.reason, Message: e.message, Time: &metav1.Time{Time: e.last}}
}

func (e *event) finding() *finding {
	return &finding{reason: e.reason, message: e.message, evidence: []health.Evidence{e.evidence()}}
}

var (
	notFound      = regexp.MustCompile(`(configmap|secret|serviceaccount) "([^"]+)" not found`)
	exceededQuota = regexp.MustCompile(`exceeded quota: ([^,]+), requested: (\S+), used`)
)

// missingNowExists reports whether a message misses an object that has been created since.
// Controllers back off for minutes, so their last word can be out of date.
func missingNowExists(l lookup, message string) bool {
	m := notFound.FindStringSubmatch(message)
	if m == nil {
		return false
	}
	from := map[string]*index[struct{}]{"configmap": configMaps, "secret": secrets, "serviceaccount": serviceAccounts}[m[1]]
	return from.has(l, m[2]) == present
}

// quotaNowAllows reports whether a message blames a quota that is gone, or that now has room for the request.
func quotaNowAllows(l lookup, message string) bool {
	m := exceededQuota.FindStringSubmatch(message)
	if m == nil {
		return false
	}
	quota, p := quotas.get(l, m[1])
	for request := range strings.SplitSeq(m[2], ",") {
		name, amount, _ := strings.Cut(request, "=")
		total, err := resource.ParseQuantity(amount)
		total.Add(quota.Used[corev1.ResourceName(name)])
		if limit, limited := quota.Hard[corev1.ResourceName(name)]; err != nil || limited && total.Cmp(limit) > 0 {
			return false
		}
	}
	return p != unreadable
}

// sameRound is how long after a warning a controller may go on to repeat the other Events of one reconciliation.
const sameRound = 5 * time.Second

// standingWarning returns an object's last warning, unless a later Event shows that its controller has got further.
func standingWarning(from *index[*event], l lookup, uid types.UID) *event {
	warning := newest(from, l, uid, func(e *event) bool { return e.warning })
	if warning == nil || newest(from, l, uid, func(e *event) bool {
		return e.first.After(warning.last) || e.last.Sub(warning.last) > sameRound
	}) != nil {
		return nil
	}
	return warning
}

// addsTo reports whether the Event says more than a message. Controllers wrap one error
// differently for a condition and for an Event, so only the ends are compared.
func (e *event) addsTo(message string) bool {
	return !strings.Contains(message, strings.TrimSpace(e.message[strings.LastIndex(e.message, ": ")+1:]))
}

// lastWarning serves the types that we know nothing about. Only a warning
// from the time of the object's present state is taken, since nothing else shows that it still applies.
var lastWarning = check{
	name:   "last-warning",
	states: []verdict.State{verdict.Failed, verdict.Progressing, verdict.Terminating, verdict.Unknown},
	when: func(s *subject) bool {
		hasOwnChecks := s.typeName == "pods" || slices.Contains(workloadTypes, s.typeName) ||
			s.typeName == "persistentvolumeclaims" && s.Own.Reason == "Pending"
		return s.UID != "" && !hasOwnChecks
	},
	reads: []*query{&otherEvents.query},
	run: func(s *subject, l lookup) *finding {
		l.namespace = cmp.Or(l.namespace, metav1.NamespaceDefault)
		e := standingWarning(otherEvents, l, s.UID)
		if e == nil || e.last.Before(s.Own.Since) || !e.addsTo(s.Own.Message) {
			return nil
		}
		f := e.finding()
		f.reason, f.message = s.Own.Reason, e.after(s.Own.Message)
		f.cause = (&health.Item{Namespace: s.Namespace, Name: s.Name, Reason: f.reason, Message: f.message}).Cause()
		return f
	},
}

// after adds the Event to a message.
func (e *event) after(message string) string {
	return strings.TrimPrefix(message+"; "+e.reason+": "+e.message, "; ")
}

// passingReasons are those of the warnings that the other checks weigh, or that do not hold a pod up.
var passingReasons = slices.Concat(setupReasons, []string{
	"Failed", "Unhealthy", "ProbeWarning", "FailedPostStartHook", "NodeNotReady", "DNSConfigForming", "FailedToRetrieveImagePullSecret",
})

// unknownWarning returns the last warning about a pod if no check knows its reason, and the pod has not been scheduled since.
func unknownWarning(s *subject, l lookup) *event {
	e, scheduled := standingWarning(podEvents, l, s.UID), conditionOf(s.pod(), corev1.PodScheduled)
	if e == nil || slices.Contains(passingReasons, e.reason) || scheduled.Status == corev1.ConditionTrue && e.last.Before(scheduled.LastTransitionTime.Time) {
		return nil
	}
	return e
}

// podWarning is the last resort for a pod whose containers have not been started.
var podWarning = check{
	name:   "pod-warning",
	types:  []string{"pods"},
	states: []verdict.State{verdict.Progressing},
	when: func(s *subject) bool {
		return !slices.ContainsFunc(statusesOf(s.pod()), func(c corev1.ContainerStatus) bool { return c.State.Running != nil })
	},
	reads: []*query{&podEvents.query},
	run: func(s *subject, l lookup) *finding {
		if e := unknownWarning(s, l); e != nil {
			return e.finding()
		}
		return nil
	},
}
