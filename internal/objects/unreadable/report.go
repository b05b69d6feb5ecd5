// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

// Package unreadable says which types could not be read, and why.
package unreadable

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/kube-categories/kube-categories/internal/objects"
	"github.com/kube-categories/kube-categories/internal/text"
)

// Without -v, a report has this many causes, names for each cause, and characters for each.
const (
	maxCauses      = 10
	maxNames       = 3
	maxCauseLength = 600
)

// Report says what a command could not read, in a few lines however many types that is.
type Report struct {
	// Warn and Note each get a line for the user.
	Warn, Note               func(string)
	Verbose, IgnoreForbidden bool
}

// Matter returns the failures that leave a gap in an answer. The denial of an optional type leaves none.
func Matter(failures []objects.Failure) []objects.Failure {
	return slices.DeleteFunc(slices.Clone(failures), func(f objects.Failure) bool { return f.Type.Optional && apierrors.IsForbidden(f.Err) })
}

// Excuses reports whether the answer counts as whole, in spite of the failures.
func (r *Report) Excuses(failures []objects.Failure) bool {
	return !slices.ContainsFunc(failures, r.Minds)
}

// Minds reports whether a failure makes an answer incomplete.
func (r *Report) Minds(f objects.Failure) bool {
	if apierrors.IsForbidden(f.Err) {
		return !r.IgnoreForbidden && !f.Type.Optional
	}
	return !errors.Is(f.Err, objects.ErrNoWatch)
}

// cause is the same for the types that share a line.
func cause(err error) string {
	if apierrors.IsForbidden(err) {
		return "forbidden"
	}
	return fmt.Sprintf("%.*s", maxCauseLength, err)
}

// Print gives one line for each cause.
func (r *Report) Print(failures []objects.Failure) {
	var (
		denied, unwatchable []objects.Type
		causes              []string
		byCause             = map[string][]objects.Type{}
	)
	// One type can have several lists, as for several namespaces.
	seen := sets.New[[2]string]()
	for _, f := range Matter(failures) {
		cause := cause(f.Err)
		if seen.Has([2]string{f.Type.Name, cause}) {
			continue
		}
		seen.Insert([2]string{f.Type.Name, cause})
		switch {
		case apierrors.IsForbidden(f.Err):
			denied = append(denied, f.Type)
		case errors.Is(f.Err, objects.ErrNoWatch):
			unwatchable = append(unwatchable, f.Type)
		default:
			if byCause[cause] == nil {
				causes = append(causes, cause)
			}
			byCause[cause] = append(byCause[cause], f.Type)
		}
	}

	if len(unwatchable) > 0 {
		r.Warn(fmt.Sprintf("listed once, for want of the verb watch: %s", text.ListFunc(unwatchable, len(unwatchable), objects.NameOf)))
	}
	var rest []objects.Type
	for i, cause := range causes {
		if i < maxCauses || r.Verbose {
			r.Warn(fmt.Sprintf("cannot read %s: %s", r.names(byCause[cause]), cause))
		} else {
			rest = append(rest, byCause[cause]...)
		}
	}
	if len(rest) > 0 {
		r.Warn(fmt.Sprintf("cannot read %s, for other causes (-v=1 lists them)", text.Count(len(rest), "more type")))
	}
	if len(denied) == 0 {
		return
	}
	line := "access is forbidden to " + text.Count(len(denied), "type")
	if r.Verbose {
		line += ": " + r.names(denied)
	} else {
		line += " (-v=1 lists them)"
	}
	if len(causes) == 0 && !r.IgnoreForbidden {
		line += "; add --ignore-forbidden if you expect that"
	}
	r.Warn(line)
}

// NoteUnseen names the types that the objects link to, and that the user may not read.
func (r *Report) NoteUnseen(types []objects.Type) {
	slices.SortFunc(types, func(a, b objects.Type) int { return cmp.Compare(a.Name, b.Name) })
	types = slices.CompactFunc(types, func(a, b objects.Type) bool { return a.Name == b.Name })
	if len(types) > 0 {
		r.Note("Linked objects could not be seen, since access is forbidden to " + r.names(types) + ".")
	}
}

func (r *Report) names(types []objects.Type) string {
	if r.Verbose {
		return text.ListFunc(types, len(types), objects.NameOf)
	}
	return text.ListFunc(types, maxNames, objects.NameOf)
}
