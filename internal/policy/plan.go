// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

package policy

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/kube-categories/kube-categories/internal/text"
	"github.com/kube-categories/kube-categories/pkg/apis/categories/v1alpha1"
	configv1alpha1 "github.com/kube-categories/kube-categories/pkg/apis/config/v1alpha1"
)

// Request is what a user has asked to protect.
type Request struct {
	// Categories are as the user wrote them. None stands for all that are protected.
	Categories []string
	Flags
	// ResetFlags keeps nothing of the flags that the applied policies were made with.
	ResetFlags bool
	// Definitions, by name, take the place of the cluster's. They come from Files.
	Definitions map[string]*configv1alpha1.CategoryDefinition
	Files       []string
}

// Plan is the policies for a request, and what the user must know of them.
type Plan struct {
	Targets []*Target
	// Gaps are the reasons why the policies would protect less than they seem to. Only --force accepts them.
	Gaps     []string
	Warnings []string
}

// planner makes one Plan.
type planner struct {
	*Reader
	Plan
	request Request
	applied Applied
}

// Plan works out the policies for a request. It fails if they would put the cluster at risk.
func (r *Reader) Plan(ctx context.Context, request Request) (*Plan, error) {
	p := &planner{Reader: r, request: request}
	words := request.Categories
	var err error
	switch p.applied, err = r.Applied(ctx); {
	case err != nil && len(words) == 0:
		return nil, err
	case err != nil && request.Pinned && !request.ResetFlags:
		return nil, fmt.Errorf("%w\nthe flags of the applied policies would be lost; give them all, with --reset-flags", err)
	case err != nil:
		p.warnf("the protection that is already applied does not count: %s", err)
	case len(words) == 0:
		words = slices.Sorted(maps.Keys(p.applied))
	}
	for _, word := range words {
		if err := p.addTarget(ctx, word); err != nil {
			return nil, err
		}
	}
	if err := p.checkGroups(); err != nil {
		return nil, err
	}
	for _, t := range p.Targets {
		leftOut := workingTypes
		if p.converts(t.Category.Name) {
			leftOut = slices.Concat(workingTypes, neededForRecovery)
		} else if err := checkSafe(t.Category.Name, t.chosen()); err != nil {
			return nil, err
		}
		for _, reason := range reasons(leftOut, t.chosen()) {
			p.warnf("the policies of %q leave out %s", t.Category.Name, reason)
		}
	}
	err = p.checkOwners(ctx)
	p.Gaps, p.Warnings = union(p.Gaps), union(p.Warnings)
	return &p.Plan, err
}

// converts reports whether the request pins or unpins a category's applied policies. That is done in a
// hurry, and changes only their form. So it keeps their flags, and is not refused for a gap that they have already.
func (p *planner) converts(name string) bool {
	applied := p.applied[name]
	return applied != nil && (p.request.Pinned || applied.Pinned)
}

func (p *planner) warnf(format string, args ...any) {
	p.Warnings = append(p.Warnings, fmt.Sprintf(format, args...))
}

// addGap records a gap in a category's protection.
func (p *planner) addGap(name, gap string) {
	if p.converts(name) {
		p.Warnings = append(p.Warnings, gap)
	} else {
		p.Gaps = append(p.Gaps, gap)
	}
}

// checkOwners adds a gap if deleting an unprotected owner would leave protected objects as orphans.
func (p *planner) checkOwners(ctx context.Context) error {
	var names []string
	var members []v1alpha1.Member
	others := maps.Clone(p.applied)
	for _, t := range p.Targets {
		delete(others, t.Category.Name)
	}
	protected := p.Protected(others)
	for _, t := range p.Targets {
		covered := where(t.chosen(), protectable)
		protected.Insert(namesOf(covered)...)
		if names = append(names, t.Category.Name); !p.converts(t.Category.Name) {
			members = append(members, covered...)
		}
	}
	owners, err := p.UnprotectedOwners(ctx, members, protected)
	if len(owners) == 0 {
		return err
	}
	remedy, err := p.Remedy(ctx, names, p.request.Flags, owners, protected)
	lines := []string{"deleting one of these unprotected owners would succeed, and leave what it owns to be deleted when the protection ends:"}
	const most = 10
	for _, owner := range owners[:min(most, len(owners))] {
		line := fmt.Sprintf("\t%s can own %s", owner.Name, owner.Of)
		if !owner.CanBeProtected() {
			line += ", and must stay deletable"
		}
		lines = append(lines, line)
	}
	if len(owners) > most {
		lines = append(lines, "\tand "+text.Count(len(owners)-most, "more type"))
	}
	if slices.ContainsFunc(owners, Owner.CanBeProtected) {
		lines = append(lines, "to protect the owners too, run:\n\t"+strings.Join(remedy.Commands(p.request.Files...), "\n\t"))
	}
	p.Gaps = append(p.Gaps, strings.Join(lines, "\n"))
	return err
}

// Render returns the policies and bindings of all targets, as YAML documents.
func (p *Plan) Render() (string, error) {
	documents, errs := make([]string, len(p.Targets)), make([]error, len(p.Targets))
	for i, t := range p.Targets {
		documents[i], errs[i] = t.Render()
	}
	return strings.Join(documents, "---\n"), errors.Join(errs...)
}
