// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

package selection

import (
	"slices"
	"strings"

	"github.com/kube-categories/kube-categories/internal/cluster"
)

// metricsGroups serve samples about other objects, and are often down.
var metricsGroups = Globs{"metrics.k8s.io", "*.metrics.k8s.io"}

// Complete reports whether r shows every type whose objects could be chosen.
func (s *Selection) Complete(r cluster.Reading) bool {
	return !slices.ContainsFunc(r.Unavailable, func(groupVersion string) bool {
		group, _, named := strings.Cut(groupVersion, "/")
		if !named {
			group = ""
		}
		return !metricsGroups.match(group) && s.Filter.selectsGroup(group)
	})
}

// Missing returns an error for the first word that names nothing in r.
func (s *Selection) Missing(r cluster.Reading) error {
	for _, word := range s.words {
		if _, err := r.Find(word); err != nil {
			return err
		}
	}
	return nil
}
