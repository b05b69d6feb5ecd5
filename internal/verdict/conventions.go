// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

package verdict

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// maxDepth bounds the search for phases within the status.
const maxDepth = 3

var (
	// phaseKeys end the names of the fields that hold a phase, or a struct that does.
	phaseKeys = wordSet("phase state status statuses health sync compliant")
	// otherTimes begin the names of the fields that are not about the present.
	otherTimes = wordSet("desired target last previous")
	errorKeys  = []string{"error", "errorMessage", "errMsg", "failureMessage", "failureReason"}
	// tasks end the kinds that run to completion, and so are not done while they are running.
	tasks = wordSet("job run workflow task backup restore migration")
)

// byConvention judges a type that we know nothing of. Of all that its status says, the gravest wins.
func byConvention(o *object) Verdict {
	if len(o.Status) == 0 && o.HasStatus {
		return Verdict{State: Unknown, Reason: "NoStatus", Message: "no controller has reported on it"}
	} else if len(o.Status) == 0 {
		return Verdict{State: Ready}
	}
	conditions := o.Status.conditions()
	v, current := o.ofConditions(conditions)
	summary, _ := find(conditions, summaries...)
	for _, more := range []Verdict{o.ofPhases(o.Status, maxDepth), o.ofReplicas()} {
		// A controller that says Ready knows best whether its work is far enough along.
		if summary.Type != "Ready" || more.State != Progressing || v.State != Ready {
			v = graver(v, more)
		}
	}
	v = graver(graver(v, o.ofLists()), o.ofFlags())
	phase := cmp.Or(o.Status.text("phase"), o.Status.text("state"))
	switch {
	case o.behind() && !current && v.State != Suspended:
		return o.outdated(v)
	case v.State == Unknown, v.State == Ready && summary.Type == "" && phase != "" && split(phase).state() == Unknown:
		return Verdict{State: Unknown, Reason: "UnknownStatus", Message: join(": ", "its status follows no known convention", phase)}
	}
	return v
}

// ofLists reads the conditions of each listener, parent or the like.
func (o *object) ofLists() Verdict {
	v := Verdict{State: Unknown}
	for _, key := range slices.Sorted(maps.Keys(o.Status)) {
		if key == "conditions" || strings.Contains(strings.ToLower(key), "history") {
			continue
		}
		entries := lenient[[]fields](o.Status[key])
		for _, entry := range entries {
			if o.isLeftover(entry, entries) {
				continue
			}
			one, _ := o.ofConditions(entry.conditions())
			// Other phases in a list may be steps that have been passed.
			if phase := entry.text("phase"); split(phase).state() == Failed {
				one = graver(one, Verdict{State: Failed, Reason: phase, Message: entry.explanation()})
			}
			if name := entry.text("name"); name != "" {
				one.Message = join(": ", key+"["+name+"]", one.Message)
			}
			v = graver(v, one)
		}
	}
	return v
}

// isLeftover reports whether a Gateway API controller has moved on without this
// entry. It writes all of its own at once, but may forget a former parent's.
func (o *object) isLeftover(entry fields, entries []fields) bool {
	stale := func(f fields) bool {
		return !slices.ContainsFunc(f.conditions(), func(c condition) bool { return !o.predates(c.ObservedGeneration) })
	}
	controller := entry.text("controllerName")
	return controller != "" && stale(entry) && slices.ContainsFunc(entries, func(f fields) bool { return f.text("controllerName") == controller && !stale(f) })
}

// ofPhases reads words such as "phase: Failed" and "health: {status: Degraded}".
func (o *object) ofPhases(f fields, depth int) Verdict {
	v := Verdict{State: Unknown}
	for _, key := range slices.Sorted(maps.Keys(f)) {
		name := split(key)
		if !name.endsIn(phaseKeys) || name.has(otherTimes, false) {
			continue
		}
		if word := f.text(key); word != "" {
			state := split(word).state()
			if strings.EqualFold(word, "running") && split(o.Kind).endsIn(tasks) {
				state = Progressing
			}
			v = graver(v, Verdict{State: state, Reason: word, Message: f.explanation()})
		} else if depth > 1 {
			inner := lenient[fields](f[key])
			v = graver(v, o.ofPhases(inner, depth-1))
			// A plural holds a status for each of several parts.
			for _, part := range slices.Sorted(maps.Keys(inner)) {
				if name[len(name)-1] == "statuses" {
					v = graver(v, o.ofPhases(lenient[fields](inner[part]), 1))
				}
			}
		}
	}
	return v
}

// explanation returns the text that goes with a phase.
func (f fields) explanation() string {
	return cmp.Or(f.text("message"), f.text("errorMessage"), f.text("reason"), f.text("description"))
}

// ofFlags reads the fields that hold an error, or that say "ready: true".
func (o *object) ofFlags() Verdict {
	for _, key := range errorKeys {
		if message := cmp.Or(o.Status.text(key), lenient[fields](o.Status[key]).text("message")); message != "" && message != "false" {
			return Verdict{State: Failed, Reason: "Error", Message: message}
		}
	}
	switch cmp.Or(o.Status.text("ready"), o.Status.text("readyToUse")) {
	case "true":
		return Verdict{State: Ready}
	case "false":
		return Verdict{State: Progressing, Reason: "NotReady", Message: o.Status.explanation()}
	}
	return Verdict{State: Unknown}
}

// ofReplicas reads the counts that a workload keeps, as a Deployment or a DaemonSet does.
func (o *object) ofReplicas() Verdict {
	want, wanted := o.Spec.Replicas.number()
	if !wanted {
		want, wanted = o.Status.number("desiredReplicas", "replicas", "desiredNumberScheduled")
	}
	ready, counted := o.Status.number("availableReplicas", "readyReplicas", "updatedReadyReplicas", "numberReady")
	if !wanted || !counted {
		return Verdict{State: Unknown}
	}
	if updated, ok := o.Status.number("updatedReplicas", "updatedNumberScheduled"); ok && updated < want && ready >= want {
		return Verdict{State: Progressing, Reason: "LessUpdated", Message: fmt.Sprintf("%d of %d are up to date", updated, want)}
	}
	return counts(ready, want)
}

func counts(ready, want int64) Verdict {
	if ready < want {
		return Verdict{State: Progressing, Reason: "LessReady", Message: fmt.Sprintf("%d of %d are ready", ready, want)}
	}
	return Verdict{State: Ready}
}
