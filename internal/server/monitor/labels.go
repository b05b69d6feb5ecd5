// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

package monitor

import (
	"fmt"
	"regexp"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/kube-categories/kube-categories/internal/objects"
	"github.com/kube-categories/kube-categories/internal/text"
)

var (
	notInMetricLabel = regexp.MustCompile(`[^a-zA-Z0-9_]`)
	startOfWord      = regexp.MustCompile(`([a-z0-9])([A-Z])`)
)

// labelKeys are the labels that are copied from objects to series. They are sorted.
type labelKeys []string

// labelValues has an object's value for each key, on a line of its own. It is one string so that it can be part of a map's key.
type labelValues string

// names returns what kube-state-metrics would call the labels, so that its series and ours can be joined and routed alike.
func (keys labelKeys) names() []string {
	names, uses := make([]string, len(keys)), map[string]int{}
	for i, key := range keys {
		names[i] = "label_" + strings.ToLower(startOfWord.ReplaceAllString(notInMetricLabel.ReplaceAllString(key, "_"), "${1}_${2}"))
		uses[names[i]]++
	}
	conflicts := map[string]int{}
	for i, name := range names {
		if uses[name] > 1 {
			conflicts[name]++
			names[i] = fmt.Sprint(name, "_conflict", conflicts[name])
		}
	}
	return names
}

func (keys labelKeys) valuesOf(item objects.Item) labelValues {
	if len(keys) == 0 {
		return ""
	}
	labels, values := item.Metadata().Labels, make([]string, len(keys))
	for i, key := range keys {
		// An extension server need not validate its labels.
		values[i] = text.Cell(fmt.Sprintf("%.*s", validation.LabelValueMaxLength, labels[key]))
	}
	return labelValues(strings.Join(values, "\n"))
}

// split returns a value for each key. Prometheus takes an empty one for a label that is not there.
func (keys labelKeys) split(values labelValues) []string {
	all := make([]string, len(keys))
	copy(all, strings.Split(string(values), "\n"))
	return all
}
