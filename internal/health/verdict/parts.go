// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

package verdict

import (
	"cmp"
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"
)

// ofParts reads the status of each listener, parent, task or the like.
func (o *object) ofParts() Verdict {
	v := o.ofSilentParents()
	for _, key := range o.Status.keys() {
		name := split(key)
		if key == "conditions" || name.has(pastWords, false) {
			continue
		}
		// A single nested struct can make the object Failed, but its being well does not make the object Ready.
		part := o.Status.object(key)
		v = graver(v, onlyFailure(o.ofPart(part, "phase", "health")))
		// Other structs, such as Crossplane's atProvider, describe something else than the object.
		if name.endsIn(phaseKeys) {
			v = graver(v, o.ofNested(part))
		}
		v = graver(v, o.ofList(o.Status, key, func(entry fields) Verdict { return graver(o.ofEntry(entry), o.ofNested(entry)) }))
	}
	return v
}

// ofNested looks one level further down, for failures only.
func (o *object) ofNested(part fields) Verdict {
	v := Verdict{State: Unknown}
	for _, key := range part.keys() {
		if key != "conditions" && !split(key).has(pastWords, false) {
			v = graver(v, graver(o.ofEntry(part.object(key)), o.ofList(part, key, o.ofEntry)))
		}
	}
	return onlyFailure(v)
}

// ofList returns the gravest verdict on the entries of a list, and says which entry that is.
func (o *object) ofList(f fields, key string, judge func(fields) Verdict) Verdict {
	worst, name := Verdict{State: Unknown}, ""
	for _, entry := range o.withoutLeftovers(f.list(key)) {
		if one := graver(worst, judge(entry)); one.State != worst.State || one.Message != worst.Message {
			worst, name = one, cmp.Or(entry.text("name"), entry.text("id"), entry.text("tag"), entry.object("parentRef").text("name"))
		}
	}
	if name != "" {
		worst.Message = join(": ", key+"["+name+"]", worst.Message)
	}
	return worst
}

func (o *object) ofEntry(entry fields) Verdict {
	return o.ofPart(entry, "phase", "health", "state", "status")
}

func (o *object) ofPart(part fields, phaseFields ...string) Verdict {
	if len(part) == 0 {
		return Verdict{State: Unknown}
	}
	v, _ := o.ofConditions(part.conditions())
	// Only a failure counts. A word such as "Pending" in a part may describe a step that the object no longer waits for.
	for _, key := range phaseFields {
		if word := part.text(key); split(word).state() == Failed {
			v = graver(v, Verdict{State: Failed, Reason: word, Message: part.explanation()})
		}
	}
	return v
}

func onlyFailure(v Verdict) Verdict {
	if v.State != Failed {
		return Verdict{State: Unknown}
	}
	return v
}

// withoutLeftovers drops the entries that a Gateway API controller forgot to remove, such as that of a former parent.
// A controller writes all its entries at once, so one of an old generation is left over if another is current.
func (o *object) withoutLeftovers(entries []fields) []fields {
	current := func(f fields) bool {
		return slices.ContainsFunc(f.conditions(), func(c condition) bool { return !o.predates(c.ObservedGeneration) })
	}
	movedOn := map[string]bool{}
	for _, f := range entries {
		if controller := f.text("controllerName"); controller != "" && current(f) {
			movedOn[controller] = true
		}
	}
	return slices.DeleteFunc(entries, func(f fields) bool { return movedOn[f.text("controllerName")] && !current(f) })
}

// ofSilentParents finds a parent that a route asks for, and that has neither accepted nor refused it.
func (o *object) ofSilentParents() Verdict {
	if o.Status["parents"] == nil {
		return Verdict{State: Unknown}
	}
	type reference struct{ Namespace, Name, SectionName string }
	route := lenient[struct {
		Metadata struct{ Namespace string }
		Spec     struct{ ParentRefs []reference }
	}](o.encoded)
	namespace := cmp.Or(route.Metadata.Namespace, "default")
	answered := sets.New[reference]()
	for _, parent := range o.Status.list("parents") {
		if len(parent.conditions()) > 0 {
			ref := lenient[reference](parent["parentRef"])
			ref.Namespace = cmp.Or(ref.Namespace, namespace)
			answered.Insert(ref)
		}
	}
	for _, ref := range route.Spec.ParentRefs {
		ref.Namespace = cmp.Or(ref.Namespace, namespace)
		// Some controllers answer once for all sections.
		if !answered.HasAny(ref, reference{Namespace: ref.Namespace, Name: ref.Name}) {
			return Verdict{State: Progressing, Reason: "NotAccepted", Message: "its parent " + join("/", ref.Name, ref.SectionName) + " has not reported on it"}
		}
	}
	return Verdict{State: Unknown}
}
