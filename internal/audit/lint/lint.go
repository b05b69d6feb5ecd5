// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

// Package lint finds categories that hide a resource, surprise their users or have lost protection.
package lint

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/kube-categories/kube-categories/pkg/apis/categories/v1alpha1"
	"github.com/kube-categories/kube-categories/pkg/catalog"
	"github.com/kube-categories/kube-categories/pkg/discovery"
)

// Severity says whether a finding fails the check.
type Severity string

// The severities, which sort in this order.
const (
	Error   Severity = "error"
	Warning Severity = "warning"
)

// Finding is one problem. Its JSON form is part of the plugin's interface.
type Finding struct {
	// Name is RULE/CATEGORY/RESOURCE, or RULE/CATEGORY if the whole category is meant.
	Name     string   `json:"name"`
	Severity Severity `json:"severity"`
	Rule     string   `json:"rule"`
	// Category is the name of the category's object.
	Category string `json:"category"`
	Resource string `json:"resource"`
	Message  string `json:"message"`
	SafeName string `json:"safeName,omitempty"`
	// Source names the definition that causes the finding.
	Source string `json:"source,omitempty"`
}

// Is reports whether name stands for the finding, alone or among others.
func (f Finding) Is(name string) bool {
	return name != "" && slices.Contains([]string{f.Name, f.Rule + "/" + f.Category, f.Rule, f.Category, f.Resource}, name)
}

// Cluster returns all findings, errors first.
func Cluster(snapshot *catalog.Snapshot) []Finding {
	var findings []Finding
	for category := range snapshot.Categories.All() {
		findings = append(findings, checkShadows(category)...)
		for _, m := range category.Status.Members {
			findings = append(findings, checkMember(category, m)...)
		}
	}
	return Sorted(findings)
}

// Sorted puts errors first, and keeps the first finding of each name.
func Sorted(findings []Finding) []Finding {
	slices.SortStableFunc(findings, func(a, b Finding) int {
		return cmp.Or(cmp.Compare(a.Severity, b.Severity), cmp.Compare(a.Name, b.Name))
	})
	return slices.CompactFunc(findings, func(a, b Finding) bool { return a.Name == b.Name })
}

func newFinding(severity Severity, rule string, category *v1alpha1.CategoryMembership, resource, message string) Finding {
	return Finding{
		Name:     rule + "/" + category.Name + "/" + resource,
		Severity: severity, Rule: rule, Category: category.Name, Resource: resource, Message: message,
	}
}

func checkShadows(category *v1alpha1.CategoryMembership) []Finding {
	var findings []Finding
	for _, shadow := range category.Status.Shadows {
		f := newFinding(Error, "shadow", category, shadow.Name, fmt.Sprintf("kubectl reads %q as the category", category.Status.Category))
		f.SafeName = shadow.SafeName
		if f.SafeName != "" {
			f.Message += fmt.Sprintf("; for the resource, write %q", f.SafeName)
		}
		findings = append(findings, f)
	}
	return findings
}

func checkMember(category *v1alpha1.CategoryMembership, m v1alpha1.Member) []Finding {
	var findings []Finding
	warn := func(rule, message string) {
		findings = append(findings, newFinding(Warning, rule, category, m.Name, message))
	}
	word := category.Status.Category
	if word == "all" && !isBuiltinGroup(m.Group) {
		warn("third-party", `"kubectl delete all --all" acts on it too`)
	}
	if word == "all" && !m.Namespaced {
		warn("cluster-scoped", `"kubectl delete all --all" reaches it from any namespace`)
	}
	if !slices.Contains(m.Verbs, "list") {
		warn("unlistable", fmt.Sprintf("it makes %q fail", "kubectl get "+word))
	}
	return findings
}

func isBuiltinGroup(group string) bool {
	return slices.ContainsFunc(Builtin.GroupVersions, func(gv discovery.GroupVersion) bool { return gv.Group == group })
}
