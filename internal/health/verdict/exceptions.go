// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

package verdict

import (
	"cmp"
	"slices"
	"strings"

	"github.com/google/cel-go/cel"
)

// exception corrects the conventions for one situation of some kinds. exceptions.yaml describes the fields.
type exception struct {
	Kinds      kindSet
	Was        []State
	Conditions []string
	State      State
	Reason     string

	// These are CEL.
	If, From, Since, Message, Repairable string

	// programs are keyed by their source, and compiled on first use.
	programs func() (map[string]cel.Program, error)
}

func (e *exception) compile() (programs map[string]cel.Program, err error) {
	programs = map[string]cel.Program{}
	for _, source := range []string{e.If, e.From, e.Since, e.Message, e.Repairable} {
		if source == "" {
			continue
		}
		if programs[source], err = compile(source); err != nil {
			return nil, err
		}
	}
	return programs, nil
}

// evaluate returns the zero value if the expression is left out, or reads a field that the object lacks.
func evaluate[T bool | string](e *exception, source string, o *object) (result T) {
	if source == "" {
		return result
	}
	programs, compileErr := e.programs()
	variables, decodeErr := o.normalizedVariables()
	if compileErr != nil || decodeErr != nil {
		return result
	}
	if value, _, err := programs[source].Eval(variables); err == nil {
		result, _ = value.Value().(T)
	}
	return result
}

// matchingCondition returns the first condition that the exception names. Without any names it always matches.
func (e *exception) matchingCondition(o *object) (condition, bool) {
	for _, wanted := range e.Conditions {
		conditionType, rest, _ := strings.Cut(wanted, "=")
		status, reason, _ := strings.Cut(rest, "/")
		if c, ok := find(o.conditions, scalar(conditionType)); ok && c.is(status) && (reason == "" || reason == string(c.Reason)) {
			return c, true
		}
	}
	return condition{}, len(e.Conditions) == 0
}

// apply returns the corrected verdict, or the one before if the exception does not fit.
func (e *exception) apply(o *object, before Verdict) Verdict {
	if !e.Kinds.has(o.Type) || before.Reason == reasonBehind || e.Was != nil && !slices.Contains(e.Was, before.State) {
		return before
	}
	c, matches := e.matchingCondition(o)
	if !matches || e.If != "" && !evaluate[bool](e, e.If, o) {
		return before
	}
	from := scalar(evaluate[string](e, e.From, o)).time()
	if e.From != "" && (from.IsZero() || !o.reached(from)) {
		return before
	}
	v := Verdict{
		State:      e.State,
		Reason:     cmp.Or(e.Reason, string(c.Reason)),
		Message:    cmp.Or(evaluate[string](e, e.Message, o), string(c.Message)),
		Since:      cmp.Or(from, scalar(evaluate[string](e, e.Since, o)).time(), c.LastTransitionTime.time()),
		Repairable: evaluate[bool](e, e.Repairable, o),
	}
	// The controller's error is the cause, so it must not be lost.
	if before.State == Failed && v.State != Ready {
		v.Message = join("; ", v.Message, before.Why())
	}
	return v
}
