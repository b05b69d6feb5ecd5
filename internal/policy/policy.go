// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

// Package policy writes the admission policies that protect a category, and
// finds out what those in a cluster cover.
package policy

import (
	"embed"
	"slices"
	"strconv"
	"strings"
	"text/template"

	"github.com/kube-categories/kube-categories/internal/cluster"
	"github.com/kube-categories/kube-categories/pkg/apis/categories/v1alpha1"
	configv1alpha1 "github.com/kube-categories/kube-categories/pkg/apis/config/v1alpha1"
)

// The name of a policy and its binding is the prefix, the category and a suffix.
const (
	namePrefix = "protect-"

	builtinSuffix    = "-builtin"
	customSuffix     = "-custom"
	crdsSuffix       = "-crds"
	definitionSuffix = "-definition"
)

//go:embed templates
var templates embed.FS

// Target is one category to protect.
type Target struct {
	Category *v1alpha1.CategoryMembership
	Flags
	// groups are the only API groups whose objects are protected, if there are GroupPatterns.
	groups []string
	// definition is that of a defined category. Only pinned policies need it.
	definition configv1alpha1.CategoryDefinitionSpec
	// hadBuiltin is set if the cluster has a policy for built-in members, which must be replaced even if there are none now.
	hadBuiltin bool
}

// chosen returns the members in the target's groups whose objects can be deleted.
func (t *Target) chosen() []v1alpha1.Member {
	return where(t.Category.Status.Members, func(m v1alpha1.Member) bool {
		return deletable(m) && (len(t.GroupPatterns) == 0 || slices.Contains(t.groups, m.Group))
	})
}

// Render returns the policies and bindings that protect the target, as YAML documents.
func (t *Target) Render() (string, error) {
	v := values{
		Flags:      t.Flags,
		Name:       t.Category.Name,
		Category:   t.Category.Status.Category,
		Defined:    cluster.IsDefined(t.Category),
		Definition: t.definition,
		Groups:     t.groups,
		HadBuiltin: t.hadBuiltin,
		Builtin:    map[string][]string{},
		Custom:     map[string][]string{},
	}
	for _, m := range where(t.chosen(), protectable) {
		byGroup := v.Custom
		if slices.Contains(builtinGroups, m.Group) {
			byGroup = v.Builtin
		}
		byGroup[m.Group] = append(byGroup[m.Group], m.Resource)
	}

	parsed, err := template.New("protect.yaml.tmpl").Funcs(template.FuncMap{
		"builtinGroups":    func() []string { return builtinGroups },
		"workingResources": workingResources,
		"join":             strings.Join,
		"cel":              celString,
		"celList":          func(items []string) string { return list(items, celString) },
		"yaml":             strconv.QuoteToASCII,
		"yamlList":         func(items []string) string { return list(items, strconv.QuoteToASCII) },
	}).ParseFS(templates, "templates/*")
	if err != nil {
		return "", err
	}
	var out strings.Builder
	if err := parsed.Execute(&out, v); err != nil {
		return "", err
	}
	// Each template file ends with a newline of its own.
	return strings.ReplaceAll(out.String(), "\n\n", "\n"), nil
}

// values are what the templates are filled with.
type values struct {
	Flags
	// Name is that of the category's object, and so a valid label value.
	Name string
	// Category is the exact string, which can be any text.
	Category   string
	Defined    bool
	Definition configv1alpha1.CategoryDefinitionSpec
	Groups     []string
	HadBuiltin bool
	// Builtin and Custom have the protected members' resources by group.
	Builtin, Custom map[string][]string
}

// object names one policy and its binding.
type object struct {
	Name, Category, GroupPatterns string
	NeedsServer                   bool
}

// Object returns the policy whose name has this suffix.
func (v values) Object(suffix string, needsServer bool) object {
	return object{Name: namePrefix + v.Name + suffix, Category: v.Name, GroupPatterns: strings.Join(v.GroupPatterns, ","), NeedsServer: needsServer && !v.Pinned}
}

// CustomSuffix is that of the policy for custom resources. A declared category's
// has none, unless it could then replace a policy of another: "a-crds" one of "a".
func (v values) CustomSuffix() string {
	ambiguous := slices.ContainsFunc([]string{builtinSuffix, crdsSuffix, customSuffix}, func(suffix string) bool { return strings.HasSuffix(v.Name, suffix) })
	if v.Defined || ambiguous {
		return customSuffix
	}
	return ""
}

// celString returns a CEL literal in printable ASCII. CEL has Go's escapes, as YAML does.
func celString(s string) string {
	quoted := strconv.QuoteToASCII(s)
	return "'" + strings.NewReplacer(`\"`, `"`, `'`, `\'`).Replace(quoted[1:len(quoted)-1]) + "'"
}

func list(items []string, quote func(string) string) string {
	quoted := make([]string, len(items))
	for i, item := range items {
		quoted[i] = quote(item)
	}
	return "[" + strings.Join(quoted, ", ") + "]"
}
