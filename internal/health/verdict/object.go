// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

package verdict

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"time"
	"unicode/utf8"
)

// object is what the conventions read of an object. Its author chose the shapes,
// so a field of another shape counts as absent.
type object struct {
	Type    `json:"-"`
	encoded []byte
	// seen is when the object was read, and now the time that it is being judged for, which may be later.
	seen, now time.Time
	// until is the first moment after now that the verdict has depended on.
	until time.Time
	// conditions are those of the status itself.
	conditions []condition
	// normalized caches normalizedVariables.
	normalized map[string]any

	Metadata struct {
		Generation, DeletionGracePeriodSeconds int64
		CreationTimestamp, DeletionTimestamp   scalar
		Finalizers                             []string
	}
	Spec struct {
		Paused, Suspend, Replicas scalar
		Finalizers                []string
	}
	Status fields
}

func parse(t Type, encoded []byte) *object {
	o := lenient[object](encoded)
	o.Type, o.encoded, o.conditions = t, encoded, o.Status.conditions()
	return &o
}

// lenient decodes as much as fits.
func lenient[T any](encoded []byte) (value T) {
	if len(encoded) > 0 {
		_ = json.Unmarshal(encoded, &value)
	}
	return value
}

// fields is a JSON object whose values are still encoded.
type fields map[string]json.RawMessage

func (f fields) text(key string) string {
	var s scalar
	if len(f[key]) > 0 {
		_ = s.UnmarshalJSON(f[key])
	}
	return string(s)
}

func (f fields) time(key string) time.Time { return scalar(f.text(key)).time() }

// object and list look at the first byte, which costs less than to decode in vain.
func (f fields) object(key string) fields {
	if !bytes.HasPrefix(f[key], []byte("{")) {
		return nil
	}
	return lenient[fields](f[key])
}

func (f fields) list(key string) []fields {
	if !bytes.HasPrefix(f[key], []byte("[")) {
		return nil
	}
	return lenient[[]fields](f[key])
}

func (f fields) keys() []string { return slices.Sorted(maps.Keys(f)) }

// count returns zero for a number that is left out.
func (f fields) count(key string) int64 {
	n, _ := f.number(key)
	return n
}

// number returns the first of the keys that holds one.
func (f fields) number(keys ...string) (int64, bool) {
	for _, key := range keys {
		if n, ok := scalar(f.text(key)).number(); ok {
			return n, true
		}
	}
	return 0, false
}

// scalar is a string, a number or a boolean, as text.
type scalar string

func (s *scalar) UnmarshalJSON(encoded []byte) error {
	switch encoded[0] {
	case '"':
		if bytes.IndexByte(encoded, '\\') < 0 && utf8.Valid(encoded) {
			*s = scalar(encoded[1 : len(encoded)-1])
			return nil
		}
		return json.Unmarshal(encoded, (*string)(s))
	case '{', '[', 'n':
	default:
		*s = scalar(encoded)
	}
	return nil
}

func (s scalar) number() (int64, bool) {
	n, err := strconv.ParseInt(string(s), 10, 64)
	return n, err == nil
}

// time takes 1970 for no time at all, as the controllers that write it mean it.
func (s scalar) time() time.Time {
	if s == "" {
		return time.Time{}
	}
	t, _ := time.Parse(time.RFC3339, string(s))
	if t.Year() <= 1970 {
		return time.Time{}
	}
	return t
}

// reached reports whether a moment has come. If it has not, the verdict holds only until then.
func (o *object) reached(moment time.Time) bool {
	if !o.now.Before(moment) {
		return true
	}
	if o.until.IsZero() || moment.Before(o.until) {
		o.until = moment
	}
	return false
}

func latest(times ...time.Time) time.Time { return slices.MaxFunc(times, time.Time.Compare) }

// predates reports whether an observedGeneration is behind. Zero is a field that
// is not in use, and some controllers put a hash there.
func (o *object) predates(observed scalar) bool {
	n, ok := observed.number()
	return ok && n != 0 && n < o.Metadata.Generation
}

// behind reports whether the status as a whole is about an earlier spec.
func (o *object) behind() bool { return o.predates(scalar(o.Status.text("observedGeneration"))) }

const reasonBehind = "GenerationBehind"

// outdated returns the verdict on an object whose controller has yet to see its spec.
func (o *object) outdated(before Verdict) Verdict {
	// The controller of a paused object may never see it, and the pause must not hide the failure.
	if before.State == Suspended || before.outranksPause() && o.isPaused() {
		return before
	}
	v := Verdict{State: Progressing, Reason: reasonBehind, Since: o.written("spec")}
	v.Message = fmt.Sprintf("the controller has not reported on generation %d", o.Metadata.Generation)
	if before.State == Failed {
		v.Message += "; it last said " + before.Why()
		v.Container = before.Container
	}
	return v
}

// written returns the last time at which a manager of a top-level field wrote to the object.
func (o *object) written(field string) (last time.Time) {
	for _, entry := range lenient[struct{ Metadata fields }](o.encoded).Metadata.list("managedFields") {
		if entry.object("fieldsV1")["f:"+field] != nil {
			last = latest(last, entry.time("time"))
		}
	}
	return last
}

func (o *object) specIsPaused() bool { return o.Spec.Paused == "true" || o.Spec.Suspend == "true" }

func (o *object) isPaused() bool {
	return o.specIsPaused() || slices.ContainsFunc(o.conditions, func(c condition) bool { return c.state(false) == Suspended })
}

func (o *object) pausedSince() time.Time {
	for _, c := range o.conditions {
		if c.state(false) == Suspended || c.Reason == "DeploymentPaused" {
			return c.LastTransitionTime.time()
		}
	}
	return o.written("spec")
}

func (o *object) annotation(key string) string {
	return lenient[struct{ Metadata fields }](o.encoded).Metadata.object("annotations").text(key)
}

// spec is decoded on demand, since few verdicts need it.
func (o *object) spec() fields { return lenient[struct{ Spec fields }](o.encoded).Spec }
