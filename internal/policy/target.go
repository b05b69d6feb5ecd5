// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

package policy

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/kube-categories/kube-categories/internal/cluster/definitions"
	"github.com/kube-categories/kube-categories/internal/selection"
	"github.com/kube-categories/kube-categories/internal/text"
	"github.com/kube-categories/kube-categories/pkg/apis/categories/v1alpha1"
	configv1alpha1 "github.com/kube-categories/kube-categories/pkg/apis/config/v1alpha1"
	"github.com/kube-categories/kube-categories/pkg/catalog"
	"github.com/kube-categories/kube-categories/pkg/discovery"
)

// addTarget adds the category that word names.
func (p *planner) addTarget(ctx context.Context, word string) error {
	if word == "" {
		return errors.New("the name of the category is empty")
	}
	t := &Target{Flags: p.request.Flags}
	definition := cmp.Or(p.request.Definitions[word], p.definition(word))
	if definition != nil {
		if err := definitions.ValidateSpec(definition.Spec); err != nil {
			return fmt.Errorf("the definition of %q is invalid: %w", word, err)
		}
		t.definition = definition.Spec
	}
	var err error
	if t.Category, err = p.find(ctx, word, definition); t.Category == nil {
		return err
	}
	name, status := t.Category.Name, &t.Category.Status
	switch {
	case slices.ContainsFunc(p.Targets, func(other *Target) bool { return other.Category.Name == name }):
		return nil
	case status.TooCostly:
		return fmt.Errorf("the members of %q are not known: its definition is too costly", word)
	case len(status.UnmatchedEntries) > 0:
		p.addGap(name, fmt.Sprintf("the definition of %q has entries that match nothing: %s", word, text.List(status.UnmatchedEntries, 10)))
	case definition != nil && len(status.Members) == 0:
		p.addGap(name, fmt.Sprintf("the definition of %q has no members", word))
	}
	if applied := p.applied[name]; applied != nil {
		p.takeOver(t, applied)
	}
	t.expandGroups()
	p.Targets = append(p.Targets, t)
	return nil
}

// find returns a category with its members: as the server has it, if the policies will ask the server.
// It returns nil and no error for one whose policies are best left as they are.
func (p *planner) find(ctx context.Context, word string, definition *configv1alpha1.CategoryDefinition) (*v1alpha1.CategoryMembership, error) {
	category := p.local(word, definition)
	exists := category != nil
	if !exists {
		category = memberless(word)
	}
	applied := p.applied[word]
	if applied != nil {
		category = category.DeepCopy()
		category.Name = word // A name that is hashed already is not hashed again.
	}

	missing := fmt.Errorf("the category %q has no members", word)
	if !p.request.Pinned {
		served, err := p.served(ctx, category.Name)
		inFile := p.request.Definitions[word] != nil
		switch {
		case err == nil && !inFile:
			// The name stays ours, since it goes into the policies unquoted.
			served.Name = category.Name
			return served, nil
		case p.reading.Lacks(memberships):
			p.Gaps = append(p.Gaps, err.Error(), "until the server is installed, the policies would deny deleting any custom resource; with --pinned they need no server")
		case err != nil && (!errors.Is(err, ErrNotServed) || exists && !inFile):
			p.Gaps = append(p.Gaps, err.Error())
		}
		missing = cmp.Or(err, missing)
	}

	switch unread := p.reading.Document.DefinitionsErr; {
	case exists:
	case p.awaited(word):
		p.warnf("the category %q has no members yet", word)
	case !isDefinedName(word):
		p.addGap(category.Name, missing.Error()+text.DidYouMean(word, p.reading.CategoryNames()))
	case unread != nil:
		return nil, fmt.Errorf("cannot read the definition of %q: %w", word, unread)
	case applied != nil && applied.Pinned && len(p.request.Categories) == 0:
		p.warnf("the definition of %q is gone, so its pinned policies stay as they are", word)
		return nil, nil
	case applied != nil && !applied.Pinned && p.request.Pinned:
		p.warnf("the definition of %q is gone, so its policies protect nothing", word)
	default:
		return nil, fmt.Errorf("the category %q is not served, and without its definition the policies would lack its built-in members%s\n"+
			"apply the definition first, or give its file with -f", word, text.DidYouMean(word, p.reading.CategoryNames()))
	}
	return category, nil
}

// takeOver prepares a target to replace the applied policies.
func (p *planner) takeOver(t *Target, applied *Protection) {
	t.hadBuiltin = applied.policies[namePrefix+applied.Name+builtinSuffix] != nil
	switch omitted := t.lacks(applied.Flags); {
	case omitted == "" || p.request.ResetFlags:
	case p.converts(applied.Name):
		t.GroupPatterns, t.ExemptUsers = union(applied.GroupPatterns, t.GroupPatterns), union(applied.ExemptUsers, t.ExemptUsers)
		p.warnf("the policies of %q keep %s; to drop that, add --reset-flags", applied.Name, omitted)
	default:
		p.warnf("the applied policies of %q have %s, and these do not", applied.Name, omitted)
	}
}

// memberless returns a category as the server would name it, once it exists.
func memberless(word string) *v1alpha1.CategoryMembership {
	definition := configv1alpha1.CategoryDefinition{}
	definition.Name = word
	if defined := catalog.Build(&discovery.Document{Definitions: []configv1alpha1.CategoryDefinition{definition}}, nil, time.Now()).Category(word); defined != nil {
		return defined
	}
	declaring := discovery.GroupVersion{Version: "v1", Resources: []discovery.Resource{{Plural: "examples", Categories: []string{word}}}}
	declared := catalog.Build(&discovery.Document{GroupVersions: []discovery.GroupVersion{declaring}}, nil, time.Now()).Category(word)
	return &v1alpha1.CategoryMembership{ObjectMeta: declared.ObjectMeta, Status: v1alpha1.CategoryMembershipStatus{Category: word}}
}

func isGlob(pattern string) bool { return strings.ContainsAny(pattern, "*?[") }

// expandGroups turns globs into the groups that have a member, because the rules of a policy take none.
func (t *Target) expandGroups() {
	if len(t.GroupPatterns) == 0 {
		return
	}
	groups := sets.New[string]()
	for _, m := range where(t.Category.Status.Members, t.meantFor) {
		groups.Insert(m.Group)
	}
	for _, pattern := range t.GroupPatterns {
		if pattern == selection.GroupName("") {
			groups.Insert("")
		} else if !isGlob(pattern) {
			groups.Insert(pattern)
		}
	}
	t.groups = sets.List(groups)
}

// checkGroups wants each pattern of the request to match a member of some target, and each target to keep a member.
func (p *planner) checkGroups() error {
	for _, pattern := range p.request.GroupPatterns {
		matched := slices.ContainsFunc(p.Targets, func(t *Target) bool {
			return slices.ContainsFunc(t.Category.Status.Members, func(m v1alpha1.Member) bool { return matchesGroup(pattern, m) })
		})
		switch {
		case matched:
		case isGlob(pattern):
			return fmt.Errorf("--api-group %s matches no member's group; a policy takes no globs, so name later groups in full", pattern)
		case len(validation.IsDNS1123Subdomain(pattern)) > 0:
			return fmt.Errorf("--api-group %q is not the name of a group", pattern)
		default:
			for _, t := range p.Targets {
				p.addGap(t.Category.Name, fmt.Sprintf("%q has no member in the group %s", t.Category.Status.Category, pattern))
			}
		}
	}
	for _, t := range p.Targets {
		if members := t.Category.Status.Members; len(members) > 0 && !slices.ContainsFunc(members, t.meantFor) {
			p.addGap(t.Category.Name, fmt.Sprintf("--api-group leaves out every member of %q", t.Category.Status.Category))
		}
	}
	return nil
}
