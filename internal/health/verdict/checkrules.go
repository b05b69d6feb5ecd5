// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

package verdict

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/kube-categories/kube-categories/pkg/discovery"
)

// CheckRules compares the added rules with a cluster's types. A rule for a type that is not there gets
// a warning, since its CRD may be yet to come. One that only misspells a type that is there is an error.
func (b *Rulebook) CheckRules(doc *discovery.Document) (warnings []string, err error) {
	for _, path := range b.emptyFiles {
		warnings = append(warnings, path+": it has no "+rulesKey)
	}
	for _, r := range slices.SortedFunc(maps.Values(b.added), func(a, b *rule) int { return cmp.Compare(a.origin, b.origin) }) {
		wanted := r.groupKind()
		switch closest, found := closestType(doc, wanted); {
		case !found:
			warnings = append(warnings, fmt.Sprintf("%s: the rule for %s is not used: the cluster does not have %s", r.origin, r.subject(), describe(wanted)))
		case closest != wanted:
			err = errors.Join(err, fmt.Errorf("%s: the rule for %s: the cluster does not have %s; did you mean %s?", r.origin, r.subject(), describe(wanted), describe(closest)))
		}
	}
	return warnings, err
}

// closestType returns the served type that is the wanted one, or else differs from it by letter case or a plural.
func closestType(doc *discovery.Document, wanted schema.GroupKind) (closest schema.GroupKind, found bool) {
	for _, gv := range doc.GroupVersions {
		if !strings.EqualFold(gv.Group, wanted.Group) {
			continue
		}
		// A group that is down may well have the kind.
		if wanted.Kind == "" || gv.Unavailable {
			return schema.GroupKind{Group: gv.Group, Kind: wanted.Kind}, true
		}
		for _, r := range gv.Resources {
			served := schema.GroupKind{Group: gv.Group, Kind: r.Kind}
			if served == wanted {
				return served, true
			}
			spellings := []string{r.Kind, r.Plural, r.Kind + "s", strings.TrimSuffix(r.Kind, "s")}
			if slices.ContainsFunc(spellings, func(s string) bool { return strings.EqualFold(s, wanted.Kind) }) {
				closest, found = served, true
			}
		}
	}
	return closest, found
}

func describe(t schema.GroupKind) string {
	if t.Kind == "" {
		return "the group " + t.Group
	}
	return t.String()
}
