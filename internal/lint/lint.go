// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

// Package lint finds categories that hide a resource or surprise their users.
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

const ruleShadow = "shadow"

// Finding is one problem. Its JSON form is part of the plugin's interface.
type Finding struct {
	// Name is RULE/CATEGORY/RESOURCE.
	Name     string   `json:"name"`
	Severity Severity `json:"severity"`
	Rule     string   `json:"rule"`
	// Category is the name of the category's object.
	Category string `json:"category"`
	Resource string `json:"resource"`
	Message  string `json:"message"`
	SafeName string `json:"safeName,omitempty"`
	// Source is the file and line of the CRD that causes the finding.
	Source string `json:"source,omitempty"`
}

// Is reports whether name stands for the finding, alone or among others.
func (f Finding) Is(name string) bool {
	return slices.Contains([]string{f.Name, f.Rule + "/" + f.Category, f.Rule, f.Category, f.Resource}, name)
}

// Cluster returns all findings, errors first.
func Cluster(snapshot *catalog.Snapshot) []Finding {
	var findings []Finding
	for category := range snapshot.Categories.All() {
		findings = append(findings, checkCategory(category)...)
	}
	slices.SortFunc(findings, func(a, b Finding) int {
		return cmp.Or(cmp.Compare(a.Severity, b.Severity), cmp.Compare(a.Name, b.Name))
	})
	return findings
}

func checkCategory(category *v1alpha1.CategoryMembership) []Finding {
	finding := func(severity Severity, rule, resource, message string) Finding {
		return Finding{
			Name:     rule + "/" + category.Name + "/" + resource,
			Severity: severity, Rule: rule, Category: category.Name, Resource: resource, Message: message,
		}
	}
	var findings []Finding
	word := category.Status.Category
	for _, shadow := range category.Status.Shadows {
		f := finding(Error, ruleShadow, shadow.Name, fmt.Sprintf("kubectl reads %q as the category", word))
		if f.SafeName = shadow.SafeName; f.SafeName != "" {
			f.Message += fmt.Sprintf("; for the resource, write %q", f.SafeName)
		}
		findings = append(findings, f)
	}
	for _, m := range category.Status.Members {
		if word == "all" && !isBuiltinGroup(m.Group) {
			findings = append(findings, finding(Warning, "third-party", m.Name, `"kubectl delete all --all" acts on it too`))
		}
		if word == "all" && !m.Namespaced {
			findings = append(findings, finding(Warning, "cluster-scoped", m.Name, `"kubectl delete all --all" reaches it from any namespace`))
		}
		if !slices.Contains(m.Verbs, "list") {
			findings = append(findings, finding(Warning, "unlistable", m.Name, fmt.Sprintf("it makes %q fail", "kubectl get "+word)))
		}
	}
	return findings
}

func isBuiltinGroup(group string) bool {
	return slices.ContainsFunc(Builtin.GroupVersions, func(gv discovery.GroupVersion) bool { return gv.Group == group })
}
