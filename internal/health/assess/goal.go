// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

package assess

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/kube-categories/kube-categories/internal/health"
	"github.com/kube-categories/kube-categories/internal/health/verdict"
	"github.com/kube-categories/kube-categories/internal/objects"
)

// Goal is what the objects must come to. The zero Goal is "ready". It is the value of the flag --for.
type Goal struct {
	Allow health.Tolerance
	// Min is the number of objects that must exist, unless the goal is their deletion.
	Min                                         int
	IgnoreForbidden, FailFast, WarningsAsErrors bool

	// Delete is met by no object that exists.
	Delete        bool
	ready, create bool
	tests         []test
}

// test is a condition or a JSONPath that an object must have.
type test struct {
	// text is the test as the user wrote it, and unmet describes an object that fails it.
	text, unmet string
	holds       func(objects.Item) bool
	// whole is set if it can read any field.
	whole bool
}

// Set adds to the goal. As in kubectl, all of its parts must hold.
func (g *Goal) Set(word string) error {
	kind, rest, _ := strings.Cut(word, "=")
	name, value, valued := strings.Cut(rest, "=")
	switch {
	case strings.EqualFold(word, "ready"):
		g.ready = true
	case strings.EqualFold(word, "create"):
		g.create = true
	case strings.EqualFold(word, "delete"):
		g.Delete = true
	case strings.EqualFold(kind, "condition") && name != "" && valued == (value != ""):
		value = cmp.Or(value, "True")
		g.tests = append(g.tests, test{text: name + "=" + value, unmet: name + " is not " + value, holds: func(object objects.Item) bool {
			return verdict.HasCondition(object.JSON(), name, value)
		}})
	case strings.EqualFold(kind, "jsonpath"):
		t, err := parseJSONPath(rest)
		if err != nil {
			return err
		}
		g.tests = append(g.tests, t)
	default:
		return errors.New("it must be ready, create, delete, condition=NAME[=VALUE] or jsonpath={PATH}[=VALUE]")
	}
	if g.Delete && (g.ready || g.create || len(g.tests) > 0) {
		return errors.New("no object can be deleted and meet another goal too")
	}
	return nil
}

// Type implements pflag.Value.
func (*Goal) Type() string { return "goal" }

// String is the flag's default.
func (*Goal) String() string { return "ready" }

// Ready reports whether the objects must be ready.
func (g *Goal) Ready() bool { return g.ready || !g.Delete && !g.create && len(g.tests) == 0 }

// countsDependents is false if the goal is about the named objects alone.
func (g *Goal) countsDependents() bool { return g.Ready() || g.Delete || g.FailFast }

func (g *Goal) needsWhole() bool {
	return slices.ContainsFunc(g.tests, func(t test) bool { return t.whole })
}

// unmet describes the first test that an object fails, or returns "".
func (g *Goal) unmet(object objects.Item) string {
	for _, t := range g.tests {
		if !t.holds(object) {
			return t.unmet
		}
	}
	return ""
}

// describe says how far the objects have come.
func (g *Goal) describe(total, left int) string {
	if g.Delete {
		return fmt.Sprintf("%d left", left)
	}
	var parts []string
	if g.Ready() {
		parts = append(parts, "ready")
	}
	for _, t := range g.tests {
		parts = append(parts, "have "+t.text)
	}
	return fmt.Sprintf("%d of %d %s", total-left, total, cmp.Or(strings.Join(parts, " and "), "exist"))
}
