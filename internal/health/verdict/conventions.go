// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

package verdict

import (
	"cmp"
	"fmt"
	"strings"
)

// maxDepth bounds the search for phases within the status.
const maxDepth = 3

var (
	// phaseKeys end the names of the fields that hold a phase, or a struct that does.
	phaseKeys = wordSet("phase state status statuses health robustness sync compliant")
	// pastWords and desiredWords are in the names of the fields that are not about the present.
	pastWords    = wordSet("last previous history retries recent events attempts")
	desiredWords = wordSet("desired target")
	errorKeys    = []string{"error", "errorMessage", "errMsg", "failureMessage", "failureReason"}
	errorWords   = wordSet("error errors")
	// complaints are in condition types such as MissingAuthSecret and NoMatchingNode.
	complaints = wordSet("missing conflicting multiple no")
	// tasks end the kinds that run to completion, and so are not done while they are at one of the steps.
	tasks = wordSet("job run workflow task backup restore migration upload download")
	steps = wordSet("created initialized accepted running")
)

func (o *object) isTask() bool { return split(o.Kind).endsIn(tasks) }

func (o *object) phase() string { return cmp.Or(o.Status.text("phase"), o.Status.text("state")) }

// byConvention judges a type that we know nothing of. Of all that its status says, the gravest wins.
func byConvention(o *object) Verdict {
	if len(o.Status) == 0 && o.HasStatus {
		return Verdict{State: Unknown, Reason: "NoStatus", Message: "no controller has reported on it"}
	} else if len(o.Status) == 0 && lenient[struct{ Status scalar }](o.encoded).Status == "" {
		return Verdict{State: Ready}
	}
	v, current := o.ofConditions(o.conditions)
	summary, _ := find(o.conditions, summaries...)
	for _, more := range []Verdict{ofPhases(o.Status, maxDepth, o.isTask()), o.ofReplicas()} {
		// Ready=True overrules a phase or a count that is only Progressing, but not a rollout that has yet to update some replicas.
		if summary.Type != "Ready" || more.State != Progressing || v.State != Ready || more.Reason == "LessUpdated" {
			v = graver(v, more)
		}
	}
	v = graver(graver(v, o.ofParts()), o.ofFlags())
	if v.State == Unknown {
		v = o.ofBooleans()
	}
	phase := o.phase()
	switch {
	case o.behind() && !current:
		return o.outdated(v)
	case v.State == Unknown, v.State == Ready && summary.Type == "" && phase != "" && split(phase).state() == Unknown:
		return Verdict{State: Unknown, Reason: "UnknownStatus", Message: join(": ", "its status follows no known convention", phase)}
	}
	return v
}

// passive judges a type that does its job by existing, and whose status mostly keeps records.
func passive(o *object) Verdict {
	v := graver(byConvention(o), ofErrorFields(o.Status, maxDepth))
	// Such a type reports no progress, so a true condition such as MissingAuthSecret can only be an error.
	for _, c := range o.conditions {
		name := split(string(c.Type))
		if c.is("True") && !name.has(badWords, true) && (name.has(complaints, false) || split(string(c.Reason)).state() == Failed) {
			v = graver(v, c.verdict(Failed))
		}
	}
	if v.State == Unknown && o.phase() == "" {
		return Verdict{State: Ready}
	}
	return v
}

// ofErrorFields finds a text, or a list of them, in a field such as "error" or "syncErrors".
func ofErrorFields(f fields, depth int) Verdict {
	v := Verdict{State: Unknown}
	for _, key := range f.keys() {
		if name := split(key); name.endsIn(errorWords) && !name.has(pastWords, false) {
			if message := join("; ", append(lenient[[]string](f[key]), lenient[string](f[key]))...); message != "" {
				return Verdict{State: Failed, Reason: "Error", Message: message}
			}
		}
		if depth > 1 {
			v = graver(v, ofErrorFields(f.object(key), depth-1))
		}
	}
	return v
}

// ofPhases reads words such as "phase: Failed" and "health: {status: Degraded}".
func ofPhases(f fields, depth int, task bool) Verdict {
	v, explanation := Verdict{State: Unknown}, f.explanation()
	for _, key := range f.keys() {
		name := split(key)
		// The last operation is also the one that is under way.
		if key != "lastOperation" && (!name.endsIn(phaseKeys) || name.has(pastWords, false) || name.has(desiredWords, false)) {
			continue
		}
		if word := f.text(key); word != "" {
			state := split(word).state()
			if task && steps.Has(strings.ToLower(word)) {
				state = Progressing
			}
			since := cmp.Or(f.time("lastTransitionTime"), f.time("lastPhaseTransitionTime"), f.time("finishedAt"))
			v = graver(v, Verdict{State: state, Reason: word, Message: explanation, Since: since})
		} else if depth > 1 {
			inner := f.object(key)
			v = graver(v, ofPhases(inner, depth-1, task || name[0] == "operation"))
			// A plural holds a status for each of several parts.
			if name[len(name)-1] == "statuses" {
				for _, part := range inner.keys() {
					v = graver(v, ofPhases(inner.object(part), 1, task))
				}
			}
		}
	}
	return v
}

// explanation returns the text that goes with a phase.
func (f fields) explanation() string {
	trace, _, _ := strings.Cut(f.text("trace"), "\n")
	return cmp.Or(f.text("message"), f.text("errorMessage"), f.text("reason"), f.text("description"), trace)
}

// ofFlags reads the fields that hold an error, or that say "ready: true".
func (o *object) ofFlags() Verdict {
	for _, key := range errorKeys {
		if message := cmp.Or(o.Status.text(key), o.Status.object(key).text("message")); message != "" && message != "false" {
			return Verdict{State: Failed, Reason: "Error", Message: message}
		}
	}
	return graver(o.ofBoolean("ready", "NotReady"), o.ofBoolean("readyToUse", "NotReady"))
}

// ofBooleans reads a status that has nothing better to say than "applied: false".
func (o *object) ofBooleans() Verdict {
	v := Verdict{State: Unknown}
	for _, key := range o.Status.keys() {
		if goodWords.Has(key) && key != "active" {
			v = graver(v, o.ofBoolean(key, key+"=false"))
		}
	}
	return v
}

func (o *object) ofBoolean(key, reasonIfFalse string) Verdict {
	switch o.Status.text(key) {
	case "true":
		return Verdict{State: Ready}
	case "false":
		return Verdict{State: Progressing, Reason: reasonIfFalse, Message: o.Status.explanation()}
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
	if updated, ok := o.Status.number("updatedReplicas", "upToDateReplicas", "updatedNumberScheduled"); ok && updated < want && ready >= want {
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
