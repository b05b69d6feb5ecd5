// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

package verdict

import (
	"cmp"
	"slices"
	"strings"
)

type condition struct {
	Type, Status, Reason, Message, Severity                scalar
	ObservedGeneration, LastTransitionTime, LastUpdateTime scalar
}

// summaries are the conditions that sum up the others, in order of rank.
var summaries = []scalar{"Ready", "Available", "Healthy", "Succeeded", "Complete"}

// conditions returns the newest condition of each type. They may be a list, or a map by type.
func (f fields) conditions() []condition {
	all := lenient[[]condition](f["conditions"])
	byType := f.object("conditions")
	for _, key := range byType.keys() {
		c := lenient[condition](byType[key])
		c.Type, c.Status = cmp.Or(c.Type, scalar(key)), cmp.Or(c.Status, scalar(byType.text(key)))
		if c.Status != "" {
			all = append(all, c)
		}
	}
	newest, index := all[:0], map[scalar]int{}
	for _, c := range all {
		switch i, repeated := index[c.Type]; {
		case !repeated:
			index[c.Type] = len(newest)
			newest = append(newest, c)
		// Controllers append, so the later entry is the newer one unless its time is earlier.
		case c.LastTransitionTime.time().IsZero() || !c.LastTransitionTime.time().Before(newest[i].LastTransitionTime.time()):
			newest[i] = c
		}
	}
	return newest
}

// is compares the status in any case of letters, since some controllers write a boolean. A missing status counts as true.
func (c condition) is(status string) bool {
	return strings.EqualFold(string(cmp.Or(c.Status, "True")), status)
}

func (c condition) verdict(state State) Verdict {
	reason := cmp.Or(c.Reason, c.Type+"="+cmp.Or(c.Status, "True"))
	return Verdict{State: state, Reason: string(reason), Message: string(c.Message), Since: c.LastTransitionTime.time()}
}

func find(conditions []condition, types ...scalar) (condition, bool) {
	for _, t := range types {
		if i := slices.IndexFunc(conditions, func(c condition) bool { return c.Type == t }); i >= 0 {
			return conditions[i], true
		}
	}
	return condition{}, false
}

// ofConditions returns what one list of conditions says, and whether it is known to be about the present spec.
func (o *object) ofConditions(conditions []condition) (v Verdict, current bool) {
	summary, summed := find(conditions, summaries...)
	v.State = Unknown
	var newest int64
	for _, c := range conditions {
		v = graver(v, c.verdict(c.state(summed && summary.is("True") && c != summary)))
		if n, _ := c.ObservedGeneration.number(); n > newest {
			newest = n
		}
	}
	if v.State == Ready && summed {
		v.Since = cmp.Or(summary.LastTransitionTime.time(), v.Since)
	}
	if running, ok := find(conditions, "Running"); ok && running.is("True") && !summed && o.isTask() {
		v = graver(v, running.verdict(Progressing))
	}
	// Crossplane says that it has reconciled before it says anything of the resource.
	if synced, _ := find(conditions, "Synced"); v.State == Ready && !summed && synced.Reason == "ReconcileSuccess" {
		v.State, v.Message = Progressing, "it has no Ready condition yet"
	}
	// Only the newest counts, since a condition such as "Installed" keeps the generation at which it was met.
	if newest > 0 && newest < o.Metadata.Generation || v.State == Ready && o.predates(summary.ObservedGeneration) {
		return o.outdated(v), true
	}
	return v, newest > 0
}

// when returns the state if it applies, and otherwise Unknown.
func when(applies bool, state State) State {
	if applies {
		return state
	}
	return Unknown
}

// gravity ranks the states. Unknown is lowest, since it says nothing, and Failed is above Suspended, so that a pause hides no failure.
var gravity = map[State]int{Ready: 1, Progressing: 2, Suspended: 3, Failed: 4}

// graver returns the verdict with the graver state, or with the longer message if the states are the same.
func graver(a, b Verdict) Verdict {
	if b.State != Unknown && cmp.Or(gravity[b.State]-gravity[a.State], len(b.Message)-len(a.Message)) > 0 {
		a, b = b, a
	}
	if a.State == b.State {
		a.Since = cmp.Or(a.Since, b.Since)
	}
	return a
}

// HasCondition reports whether an object, which is JSON, has a condition as kubectl wait
// reads it: in any case of letters, and about the present generation.
func HasCondition(encoded []byte, conditionType, status string) bool {
	o := parse(Type{}, encoded)
	return slices.ContainsFunc(o.conditions, func(c condition) bool {
		return strings.EqualFold(string(c.Type), conditionType) && strings.EqualFold(string(c.Status), status) &&
			!o.predates(cmp.Or(c.ObservedGeneration, scalar(o.Status.text("observedGeneration"))))
	})
}
