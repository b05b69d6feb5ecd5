// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

package policy

import (
	"cmp"
	"slices"
	"strings"

	admissionv1 "k8s.io/api/admissionregistration/v1"

	"github.com/kube-categories/kube-categories/pkg/apis/categories/v1alpha1"
)

const (
	// protectsLabel names the category on each policy and binding.
	protectsLabel = v1alpha1.GroupName + "/protects"
	// needsServerLabel marks the bindings to delete before the server is uninstalled.
	needsServerLabel = v1alpha1.GroupName + "/needs-server"
	// groupsAnnotation holds Options.GroupPatterns on each binding.
	groupsAnnotation = v1alpha1.GroupName + "/api-groups"
)

// Protects returns the name of the category that a binding of ours protects.
// It is empty for any other binding.
func Protects(binding *admissionv1.ValidatingAdmissionPolicyBinding) string {
	if !strings.HasPrefix(binding.Spec.PolicyName, namePrefix) || binding.Labels[protectsLabel]+binding.Labels[needsServerLabel] == "" {
		return ""
	}
	return cmp.Or(selected(binding), binding.Labels[protectsLabel])
}

// selected returns the category that a binding passes to its policy, if there is one.
func selected(binding *admissionv1.ValidatingAdmissionPolicyBinding) string {
	if ref := binding.Spec.ParamRef; ref != nil && ref.Selector != nil {
		return ref.Selector.MatchLabels[v1alpha1.NameLabel]
	}
	return ""
}

// Uncovered returns the members whose objects can be deleted in spite of the
// category's bindings, but for those that were left out on purpose. It goes by
// the policies' rules, and trusts their expressions.
func Uncovered(category *v1alpha1.CategoryMembership, bindings []admissionv1.ValidatingAdmissionPolicyBinding, policies []admissionv1.ValidatingAdmissionPolicy) []v1alpha1.Member {
	uncovered := slices.DeleteFunc(slices.Clone(category.Status.Members), func(m v1alpha1.Member) bool {
		return !deletable(m) || !slices.ContainsFunc(bindings, func(b admissionv1.ValidatingAdmissionPolicyBinding) bool {
			return Protects(&b) == category.Name && meantFor(&b, m)
		})
	})
	for i := range bindings {
		binding := &bindings[i]
		at := slices.IndexFunc(policies, func(p admissionv1.ValidatingAdmissionPolicy) bool { return p.Name == binding.Spec.PolicyName })
		if at < 0 || selected(binding) != category.Name || !slices.Contains(binding.Spec.ValidationActions, admissionv1.Deny) {
			continue
		}
		uncovered = slices.DeleteFunc(uncovered, func(m v1alpha1.Member) bool {
			return matchesDelete(policies[at].Spec.MatchConstraints, m) && matchesDelete(binding.Spec.MatchResources, m)
		})
	}
	return uncovered
}

// meantFor reports whether the member's group is among those that the user chose.
func meantFor(binding *admissionv1.ValidatingAdmissionPolicyBinding, m v1alpha1.Member) bool {
	patterns, narrowed := binding.Annotations[groupsAnnotation]
	return !narrowed || slices.ContainsFunc(strings.Split(patterns, ","), func(pattern string) bool { return matchesGroup(pattern, m) })
}

// matchesDelete reports whether the rules match deleting any object of a member. As in
// kube-apiserver, no rules match everything.
func matchesDelete(match *admissionv1.MatchResources, m v1alpha1.Member) bool {
	if match == nil {
		return true
	}
	matches := func(rule admissionv1.NamedRuleWithOperations) bool {
		return len(rule.ResourceNames) == 0 && names(rule.Operations, admissionv1.Delete) &&
			names(rule.APIGroups, m.Group) && (names(rule.Resources, m.Resource) || slices.Contains(rule.Resources, "*/*"))
	}
	return !slices.ContainsFunc(match.ExcludeResourceRules, matches) &&
		(len(match.ResourceRules) == 0 || slices.ContainsFunc(match.ResourceRules, matches))
}

func names[T ~string](list []T, value T) bool {
	return slices.Contains(list, value) || slices.Contains(list, "*")
}
