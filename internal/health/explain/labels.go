// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

package explain

import (
	"maps"
	"path"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/kube-categories/kube-categories/internal/text"
)

// maxRelatives bounds the work for a label that much of a namespace has, such as that of a release.
const maxRelatives = 50

var (
	// fixedKeys say what a pod is, and so come from its template. Their prefixes are left out.
	fixedKeys = sets.New("app", "application", "k8s-app", "run", "name", "instance", "component", "part-of", "tier",
		"release", "chart", "version", "env", "environment", appsv1.DefaultDeploymentUniqueLabelKey, path.Base(appsv1.StatefulSetPodNameLabel))
	// roles are the values of labels that change as a program runs.
	roles = sets.New("primary", "secondary", "master", "slave", "replica", "standby", "leader", "follower", "active", "passive", "true", "false")
)

// awaitsRunTimeLabel reports whether a selector that matches nothing would match some pod or workload once
// a label is set on it, such as role=replica. It is false if the label looks like a misspelling of one that is there.
func awaitsRunTimeLabel(selector labels.Set, l lookup) bool {
	relatives := relativesOf(selector, l)
	relatives = slices.DeleteFunc(relatives, func(has labels.Set) bool { return !couldGain(has, selector) })
	return len(relatives) > 0 && !slices.ContainsFunc(relatives, func(has labels.Set) bool { return misspells(selector, has) })
}

// relativesOf returns the labels of the pods and the pod templates that have a part of what a selector asks for.
func relativesOf(selector labels.Set, l lookup) (relatives []labels.Set) {
	for _, key := range slices.Sorted(slices.Values(labelKeys(selector))) {
		pods, _ := livePods.all(l, key)
		for _, pod := range pods[:min(len(pods), maxRelatives)] {
			relatives = append(relatives, pod.labels)
		}
		for _, from := range []*index[*workload]{deployments, statefulSets, daemonSets} {
			all, _ := from.all(l, key)
			for _, w := range all[:min(len(all), maxRelatives)] {
				relatives = append(relatives, w.podLabels)
			}
		}
	}
	return relatives
}

// couldGain reports whether each label that is lacking could be set at run time: its key
// is not a fixed one, and the pod either has no such key, or would only change from one role or to one.
func couldGain(has, selector labels.Set) bool {
	for key, wanted := range selector {
		value, isSet := has[key]
		switch {
		case isSet && value == wanted:
		case fixedKeys.Has(path.Base(key)), isSet && !roles.Has(strings.ToLower(wanted)) && !roles.Has(strings.ToLower(value)):
			return false
		}
	}
	return true
}

func misspells(selector, has labels.Set) bool {
	for key, wanted := range selector {
		if value, isSet := has[key]; isSet && isTypo(wanted, value) {
			return true
		} else if !isSet && slices.ContainsFunc(slices.Collect(maps.Keys(has)), func(other string) bool { return !selector.Has(other) && isTypo(key, other) }) {
			return true
		}
	}
	return false
}

// isTypo allows two edits, since that is what it takes to swap two letters.
func isTypo(word, meant string) bool {
	const edits = 2
	return word != meant && max(len(word)-len(meant), len(meant)-len(word)) <= edits && len(text.Near(word, edits, []string{meant})) > 0
}
