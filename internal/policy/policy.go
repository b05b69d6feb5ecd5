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

	"github.com/kube-categories/kube-categories/pkg/apis/categories/v1alpha1"
)

// namePrefix starts the name of every policy and binding.
const namePrefix = "protect-"

//go:embed templates
var templates embed.FS

// Options adjust the policies.
type Options struct {
	// Groups are the only API groups whose objects are protected. None means all.
	Groups []string
	// GroupPatterns are the names and globs that Groups were chosen by. The
	// bindings record them, so that lint can tell a choice from a lapse.
	GroupPatterns []string
	// ExemptUsers may delete the members' objects and CRDs.
	ExemptUsers []string
}

// Render returns the policies and bindings that protect a category, as YAML
// documents. It fails if protecting a member would put the cluster at risk.
func Render(category *v1alpha1.CategoryMembership, o Options) (string, error) {
	members := slices.DeleteFunc(slices.Clone(category.Status.Members), func(m v1alpha1.Member) bool {
		return !deletable(m) || len(o.Groups) > 0 && !slices.Contains(o.Groups, m.Group)
	})
	if err := checkSafe(category.Name, members); err != nil {
		return "", err
	}
	v := values{
		Options:  o,
		Name:     category.Name,
		Category: category.Status.Category,
		Defined:  category.Labels[v1alpha1.DefinedLabel] == "true",
		Builtin:  map[string][]string{},
	}
	for _, m := range members {
		if slices.Contains(builtinGroups, m.Group) {
			v.Builtin[m.Group] = append(v.Builtin[m.Group], m.Resource)
		}
	}

	t, err := template.New("protect.yaml.tmpl").Funcs(template.FuncMap{
		"builtinGroups": func() []string { return builtinGroups },
		"cel":           celString,
		"celList":       func(items []string) string { return list(items, celString) },
		"yaml":          strconv.QuoteToASCII,
		"yamlList":      func(items []string) string { return list(items, strconv.QuoteToASCII) },
	}).ParseFS(templates, "templates/*")
	if err != nil {
		return "", err
	}
	var out strings.Builder
	if err := t.Execute(&out, v); err != nil {
		return "", err
	}
	// Each template file ends with a newline of its own.
	return strings.ReplaceAll(out.String(), "\n\n", "\n"), nil
}

// values are what the templates are filled with.
type values struct {
	Options
	// Name is that of the category's object, and so a valid label value.
	Name string
	// Category is the exact string, which can be any text.
	Category string
	Defined  bool
	// Builtin has the built-in members' resources by group.
	Builtin map[string][]string
}

// object names one policy and its binding.
type object struct {
	Name, Category, GroupPatterns string
	NeedsServer                   bool
}

// Object returns the policy whose name has this suffix.
func (v values) Object(suffix string, needsServer bool) object {
	return object{Name: namePrefix + v.Name + suffix, Category: v.Name, GroupPatterns: strings.Join(v.GroupPatterns, ","), NeedsServer: needsServer}
}

// CustomSuffix is that of the policy for custom resources. A declared category's
// has none, unless it could then replace a policy of another: "a-crds" one of "a".
func (v values) CustomSuffix() string {
	ambiguous := slices.ContainsFunc([]string{"-builtin", "-crds", "-custom"}, func(suffix string) bool { return strings.HasSuffix(v.Name, suffix) })
	if v.Defined || ambiguous {
		return "-custom"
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
