// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

package report

import (
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/kube-categories/kube-categories/internal/health"
	"github.com/kube-categories/kube-categories/internal/health/verdict"
	"github.com/kube-categories/kube-categories/internal/text"
)

// maxWarned is how many objects the closing lines name with their warnings.
const maxWarned = 4

// withoutMereWarnings leaves out the Ready items that are in the report only for their warnings, and not as an owner.
func (o Options) withoutMereWarnings(items []*health.Item) []*health.Item {
	if o.ShowReady {
		return items
	}
	owners := sets.New[types.UID]()
	for _, item := range items {
		if item.Owner != nil && item.State != verdict.Ready {
			owners.Insert(item.Owner.UID)
		}
	}
	return slices.DeleteFunc(slices.Clone(items), func(item *health.Item) bool {
		return item.State == verdict.Ready && len(item.Warnings) > 0 && !owners.Has(item.UID)
	})
}

// warningLines returns the closing lines about warnings. With wide there is one line for each object that has any.
func warningLines(items []*health.Item, withNamespace bool, width int, wide bool) (lines []string) {
	warned := slices.DeleteFunc(slices.Clone(items), func(item *health.Item) bool { return len(item.Warnings) == 0 })
	for i, item := range warned {
		if i == maxWarned && !wide {
			return append(lines, fmt.Sprintf("Warnings on %d more (-o wide shows them).", len(warned)-i))
		}
		name := nameOf(item)
		if withNamespace && item.Namespace != "" {
			name += " in " + text.Cell(item.Namespace)
		}
		messages := make([]string, len(item.Warnings))
		for j, w := range item.Warnings {
			messages[j] = text.Escape(w.Message)
		}
		line := "Warning: " + name + ": " + strings.Join(messages, "; ")
		if wide {
			lines = append(lines, line)
			continue
		}
		wrapped := wrap(line, max(width-len(gap), minWhy))
		lines = append(lines, wrapped[0])
		for _, more := range wrapped[1:] {
			lines = append(lines, gap+more)
		}
	}
	return lines
}
