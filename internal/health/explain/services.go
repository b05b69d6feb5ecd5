// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

package explain

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/kube-categories/kube-categories/internal/health"
	"github.com/kube-categories/kube-categories/internal/health/verdict"
	"github.com/kube-categories/kube-categories/internal/text"
)

var workloadIndexes = []*index[*workload]{deployments, statefulSets, daemonSets, replicaSets, replicationControllers, cronJobs, jobs}

// serviceSelector fails a Service only if none of its ports can work, and that cannot be meant.
var serviceSelector = check{
	name:   "service-selector",
	types:  []string{"services"},
	states: active,
	when: func(s *subject) bool {
		spec := s.service()
		return len(spec.Selector) > 0 && spec.Type != corev1.ServiceTypeExternalName
	},
	reads: []*query{
		&servedPorts.query, &livePods.query, &deployments.query, &statefulSets.query, &daemonSets.query,
		&replicaSets.query, &replicationControllers.query, &cronJobs.query, &jobs.query,
	},
	run: func(s *subject, l lookup) *finding {
		spec := s.service()
		// EndpointSlices are far smaller than pods, and settle it for nearly every Service.
		served, p := servedPorts.all(l, s.Name)
		ports := slices.Concat(served...)
		if p == present && !slices.ContainsFunc(spec.Ports, func(p corev1.ServicePort) bool { return !slices.Contains(ports, p.Name) }) {
			return nil
		}
		candidates, readable := withRarestLabel(livePods, l, spec.Selector)
		if !readable {
			return nil
		}
		// Operators make Services for roles that no pod has, and charts make headless ones for pods that the cluster may not show.
		couldBeMeant := s.Owner != nil || spec.ClusterIP == corev1.ClusterIPNone
		selector := labels.SelectorFromValidatedSet(spec.Selector)
		if pods := slices.DeleteFunc(slices.Clone(candidates), func(p *livePod) bool { return !selector.Matches(p.labels) }); len(pods) > 0 {
			return missingTargetPorts(spec.Ports, pods, couldBeMeant)
		}
		return selectsNoPod(spec.Selector, couldBeMeant, l)
	},
}

// withRarestLabel returns few objects, among which are all that have every one of the labels.
func withRarestLabel[T any](from *index[T], l lookup, set labels.Set) (rarest []T, readable bool) {
	for i, key := range labelKeys(set) {
		found, p := from.all(l, key)
		if p == unreadable {
			return nil, false
		}
		if i == 0 || len(found) < len(rarest) {
			rarest = found
		}
	}
	return rarest, true
}

// missingTargetPorts looks only at names, since a container can listen on a number that it does not declare.
func missingTargetPorts(ports []corev1.ServicePort, pods []*livePod, couldBeMeant bool) *finding {
	declared := sets.New[string]()
	nameOf := func(name string, protocol corev1.Protocol) string {
		return strings.TrimSuffix(name+"/"+string(cmp.Or(protocol, corev1.ProtocolTCP)), "/TCP")
	}
	for _, pod := range pods {
		for _, port := range pod.ports {
			declared.Insert(nameOf(cmp.Or(port.Name, fmt.Sprint(port.ContainerPort)), port.Protocol))
		}
	}
	var lacking []string
	for _, port := range ports {
		if name := nameOf(port.TargetPort.StrVal, port.Protocol); port.TargetPort.Type == intstr.String && !declared.Has(name) {
			lacking = append(lacking, name)
		}
	}
	f := &finding{}
	for _, name := range lacking {
		// Charts name a port that their values switch off.
		f.fault(couldBeMeant || len(lacking) < len(ports), "TargetPortNotFound", reference("Pod", "",
			fmt.Sprintf("no selected pod has a port named %q (they have %s)", name, text.List(sets.List(declared), 5))))
	}
	return f.orNil()
}

// selectsNoPod tells a wrong selector from a workload that has no pods just now.
func selectsNoPod(selector labels.Set, couldBeMeant bool, l lookup) *finding {
	var idle bool
	for _, from := range workloadIndexes {
		candidates, readable := withRarestLabel(from, l, withoutOrdinal(selector))
		if len(withoutOrdinal(selector)) == 0 && from == statefulSets {
			candidates, _ = from.all(l, everything)
		}
		// What cannot be read may hold a workload that is scaled to zero.
		idle = idle || !readable
		for _, w := range candidates {
			// A Deployment keeps old ReplicaSets, with the labels that its pods once had.
			if w.ownerKind == "Deployment" && selector[appsv1.DefaultDeploymentUniqueLabelKey] == "" {
				continue
			}
			matches, wanted := w.selectedBy(selector)
			if matches && wanted {
				e := reference(from.member.Kind, w.name, fmt.Sprintf("%s %q has no pod with the labels %s yet", strings.ToLower(from.member.Kind), w.name, selector))
				return &finding{state: verdict.Progressing, reason: "NoPods", message: e.Message, evidence: []health.Evidence{e}}
			}
			idle = idle || matches
		}
		if idle && readable {
			break
		}
	}
	if idle {
		return nil
	}
	f := &finding{}
	f.fault(couldBeMeant || awaitsRunTimeLabel(selector, l), "NoPods", reference("Pod", "", fmt.Sprintf("its selector %s matches no pod", selector)))
	return f
}

// withoutOrdinal leaves out the labels that a StatefulSet adds to those of its template.
func withoutOrdinal(selector labels.Set) labels.Set {
	selector = maps.Clone(selector)
	delete(selector, appsv1.StatefulSetPodNameLabel)
	delete(selector, appsv1.PodIndexLabel)
	return selector
}

// selectedBy reports whether the selector would match pods of the workload, and whether any such pod should be running.
func (w *workload) selectedBy(selector labels.Set) (matches, wanted bool) {
	wanted = w.wanted > 0
	ordinal, ofOne := strings.CutPrefix(selector[appsv1.StatefulSetPodNameLabel], w.name+"-")
	if n, err := strconv.Atoi(cmp.Or(ordinal, selector[appsv1.PodIndexLabel])); err == nil && (ofOne || ordinal == "") {
		selector, wanted = withoutOrdinal(selector), n < w.wanted
	}
	return labels.SelectorFromValidatedSet(selector).Matches(w.podLabels), wanted
}
