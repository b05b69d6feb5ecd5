// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

package selection

import (
	"errors"
	"slices"
	"strings"

	"github.com/kube-categories/kube-categories/internal/cluster"
)

// metricsGroups serve samples about other objects, and are often down.
var metricsGroups = Globs{"metrics.k8s.io", "*.metrics.k8s.io"}

// Complete reports whether r shows every type whose objects could be chosen.
func (s *Selection) Complete(r cluster.Reading) bool { return !s.inOutage(r) && s.words.Known(r) }

// Gap says in a line what a reading may be missing, or returns "". A command that keeps running warns when it changes.
func (s *Selection) Gap(r cluster.Reading) string {
	for _, word := range s.words {
		if err := r.Doubt(word); err != nil && r.Category(word) != nil {
			return err.Error()
		}
	}
	return r.Warning
}

// inOutage reports whether an unavailable group could have types to choose.
func (s *Selection) inOutage(r cluster.Reading) bool {
	return slices.ContainsFunc(r.Unavailable, func(groupVersion string) bool {
		group, _, named := strings.Cut(groupVersion, "/")
		if !named {
			group = ""
		}
		return !metricsGroups.match(group) && s.Filter.SelectsGroup(group)
	})
}

// Missing returns an error for the first word that names nothing in r. It is a
// cluster.MaybeAbsentError if what the word names could be in a group that is down.
func (s *Selection) Missing(r cluster.Reading) error {
	for _, word := range s.words {
		if !names(r, word) {
			return s.unknown(r, word)
		}
	}
	return nil
}

func (s *Selection) unknown(r cluster.Reading, word string) error {
	return s.narrow(r, word, unknownWord(r, word))
}

// narrow makes the error for a word certain, if no outage could hide a type to choose.
func (s *Selection) narrow(r cluster.Reading, word string, err error) error {
	if maybe, ok := errors.AsType[cluster.MaybeAbsentError](err); ok && !s.inOutage(r) && r.Doubt(word) == nil {
		return maybe.Unwrap()
	}
	return err
}
