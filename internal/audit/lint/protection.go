// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

package lint

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/kube-categories/kube-categories/internal/policy"
	"github.com/kube-categories/kube-categories/pkg/apis/categories/v1alpha1"
)

// Protection returns the findings about protection that has lapsed. After an
// error it still returns those that it could make.
func Protection(ctx context.Context, reader *policy.Reader) ([]Finding, error) {
	applied, err := reader.Applied(ctx)
	if err != nil {
		return nil, err
	}
	if err := reader.ReadDefinitions(ctx, applied); err != nil {
		return nil, err
	}
	protected := reader.Protected(applied)
	var findings []Finding
	var unread error
	for _, name := range slices.Sorted(maps.Keys(applied)) {
		p := applied[name]
		for _, resource := range p.Unguarded() {
			findings = append(findings, lapse("unguarded", p, resource, "no policy keeps one of these from taking members away; "+applyAgain(p)))
		}
		switch category, err := reader.Category(ctx, p); {
		case errors.Is(err, policy.ErrNotServed):
			findings = append(findings, lapse("unserved", p, "", fmt.Sprintf("%s; its bindings protect no object", err)))
		case err != nil:
			unread = err
		case category == nil:
		case category.Status.TooCostly:
			unread = fmt.Errorf("the members of %q are not known: its definition is too costly", name)
		default:
			for _, m := range p.Uncovered(category.Status.Members) {
				findings = append(findings, lapse("unprotected", p, m.Name, "no policy denies deleting its objects; "+applyAgain(p)))
			}
			for resource, reason := range p.Undeletable(category.Status.Members) {
				findings = append(findings, lapse("undeletable", p, resource, reason+"; "+applyAgain(p)))
			}
			owners, err := checkOwners(ctx, reader, p, category.Status.Members, protected)
			if findings = append(findings, owners...); err != nil {
				unread = err
			}
		}
	}
	return findings, cmp.Or(unread, reader.Unlisted())
}

func checkOwners(ctx context.Context, reader *policy.Reader, p *policy.Protection, members []v1alpha1.Member, protected sets.Set[string]) ([]Finding, error) {
	owners, err := reader.UnprotectedOwners(ctx, p.Covered(members), protected)
	if len(owners) == 0 {
		return nil, err
	}
	remedy, err := reader.Remedy(ctx, []string{p.Name}, p.Flags, owners, protected)
	var findings []Finding
	for _, owner := range owners {
		advice := "it must stay deletable"
		if owner.CanBeProtected() {
			advice = "run: " + strings.Join(remedy.Commands(), " && ")
		}
		findings = append(findings, lapse("unprotected-owner", p, owner.Name, fmt.Sprintf("deleting one can leave %s as orphans; %s", owner.Of, advice)))
	}
	return findings, err
}

func applyAgain(p *policy.Protection) string {
	return "apply the output of: " + p.Command(p.Name)
}

// lapse returns a finding about a resource, or about the whole category if there is none.
func lapse(rule string, p *policy.Protection, resource, message string) Finding {
	return Finding{
		Name:     strings.TrimSuffix(rule+"/"+p.Name+"/"+resource, "/"),
		Severity: Error, Rule: rule, Category: p.Name, Resource: resource, Message: message,
	}
}
