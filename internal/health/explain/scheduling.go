// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

package explain

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/kube-categories/kube-categories/internal/health"
	"github.com/kube-categories/kube-categories/internal/health/verdict"
	"github.com/kube-categories/kube-categories/internal/text"
)

func conditionOf(p *corev1.Pod, t corev1.PodConditionType) corev1.PodCondition {
	for _, c := range p.Status.Conditions {
		if c.Type == t {
			return c
		}
	}
	return corev1.PodCondition{}
}

// lostNode is for a pod that is not ready though no container says so, because no kubelet reports on it.
var lostNode = check{
	name:   "lost-node",
	types:  []string{"pods"},
	states: []verdict.State{verdict.Progressing, verdict.Terminating},
	when: func(s *subject) bool {
		p := s.pod()
		return p.Spec.NodeName != "" && conditionOf(p, corev1.PodReady).Status != corev1.ConditionTrue &&
			!slices.ContainsFunc(p.Status.ContainerStatuses, func(c corev1.ContainerStatus) bool { return !c.Ready })
	},
	reads: []*query{&nodes.query},
	run: func(s *subject, l lookup) *finding {
		name := s.pod().Spec.NodeName
		n, p := nodes.get(l, name)
		if p != present || cmp.Or(n.ready.Status, corev1.ConditionTrue) == corev1.ConditionTrue {
			return nil
		}
		e := reference("Node", name, strings.TrimSuffix(fmt.Sprintf("node %s is not ready: %s", name, n.ready.Message), ": "))
		f := &finding{reason: "NodeNotReady", message: e.Message, evidence: []health.Evidence{e}}
		if s.Own.State == verdict.Terminating {
			f.reason = s.Own.Reason
		}
		return f
	},
}

var scheduling = check{
	name:   "scheduling",
	types:  []string{"pods"},
	states: unready,
	when: func(s *subject) bool {
		p := s.pod()
		return p.Spec.NodeName == "" && p.Status.Phase == corev1.PodPending && len(p.Status.ContainerStatuses) == 0
	},
	reads: []*query{&pendingClaims.query, &waitsForConsumer.query, &claimEvents.query, &nodes.query, &podEvents.query},
	run: func(s *subject, l lookup) *finding {
		p := s.pod()
		if len(p.Spec.SchedulingGates) > 0 {
			return &finding{reason: corev1.PodReasonSchedulingGated, message: "it is held by " +
				text.ListFunc(p.Spec.SchedulingGates, 5, func(g corev1.PodSchedulingGate) string { return g.Name })}
		}
		c := conditionOf(p, corev1.PodScheduled)
		// What follows only says that removing other pods would not help.
		message, _, _ := strings.Cut(c.Message, " preemption: ")
		message = strings.TrimRight(strings.TrimSuffix(strings.TrimSuffix(message, "no new claims to deallocate,"), ". not found"), " .")
		if c.Reason != corev1.PodReasonUnschedulable || strings.Contains(message, "unbound") {
			if f := unboundClaim(p, l); f != nil {
				return f
			}
		}
		switch {
		case message == "" && cmp.Or(p.Spec.SchedulerName, corev1.DefaultSchedulerName) != corev1.DefaultSchedulerName:
			return &finding{message: fmt.Sprintf("the scheduler %q has not placed it", p.Spec.SchedulerName)}
		case message == "":
			return nil
		}
		if strings.Contains(message, "node affinity/selector") {
			message += "; it asks for " + nodeRequirements(p)
		}
		// Newer schedulers do not name the taints.
		if strings.Contains(message, "untolerated taint(s)") {
			message += untoleratedTaints(p, l)
		}
		// The scheduler only says that a claim has not been made. The controller that makes it says why.
		if strings.Contains(strings.ToLower(message), "claim") {
			if e := unknownWarning(s, l); e != nil {
				return &finding{message: e.after(message), evidence: []health.Evidence{e.evidence()}}
			}
		}
		return &finding{message: message}
	},
}

func unboundClaim(p *corev1.Pod, l lookup) *finding {
	for _, name := range claimsOf(p) {
		claim, found := pendingClaims.get(l, name)
		if found != present {
			continue
		}
		if f := whyPending(claim, l); f != nil {
			f.reason, f.cause, f.message = "", "claim: "+f.message, fmt.Sprintf("claim %s is not bound: %s", name, f.message)
			return f
		}
	}
	return nil
}

func nodeRequirements(p *corev1.Pod) string {
	var all []string
	if len(p.Spec.NodeSelector) > 0 {
		all = append(all, labels.Set(p.Spec.NodeSelector).String())
	}
	if a := p.Spec.Affinity; a != nil && a.NodeAffinity != nil && a.NodeAffinity.RequiredDuringSchedulingIgnoredDuringExecution != nil {
		var terms []string
		for _, term := range a.NodeAffinity.RequiredDuringSchedulingIgnoredDuringExecution.NodeSelectorTerms {
			var parts []string
			for _, r := range slices.Concat(term.MatchExpressions, term.MatchFields) {
				parts = append(parts, strings.TrimSpace(fmt.Sprintf("%s %s %s", r.Key, r.Operator, strings.Join(r.Values, ","))))
			}
			terms = append(terms, strings.Join(parts, " and "))
		}
		all = append(all, strings.Join(terms, ", or "))
	}
	return cmp.Or(strings.Join(all, " and "), "other nodes")
}

func untoleratedTaints(p *corev1.Pod, l lookup) string {
	all, _ := nodes.all(l, everything)
	found := sets.New[string]()
	for _, n := range all {
		for _, taint := range n.taints {
			tolerates := func(t corev1.Toleration) bool {
				return cmp.Or(t.Effect, taint.Effect) == taint.Effect && cmp.Or(t.Key, taint.Key) == taint.Key &&
					(t.Operator == corev1.TolerationOpExists || t.Value == taint.Value)
			}
			if taint.Effect != corev1.TaintEffectPreferNoSchedule && !slices.ContainsFunc(p.Spec.Tolerations, tolerates) {
				found.Insert(taint.ToString())
			}
		}
	}
	if found.Len() == 0 {
		return ""
	}
	return "; it does not tolerate " + text.List(sets.List(found), 5)
}
