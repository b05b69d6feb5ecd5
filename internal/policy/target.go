// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

package policy

import (
	"context"
	"errors"
	"fmt"
	"path"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/kube-categories/kube-categories/internal/selection"
	"github.com/kube-categories/kube-categories/internal/text"
	"github.com/kube-categories/kube-categories/pkg/apis/categories/v1alpha1"
	configv1alpha1 "github.com/kube-categories/kube-categories/pkg/apis/config/v1alpha1"
	"github.com/kube-categories/kube-categories/pkg/catalog"
	"github.com/kube-categories/kube-categories/pkg/discovery"
)

// Target is what a user has asked to protect.
type Target struct {
	Category *v1alpha1.CategoryMembership
	// Groups are exact names. None means all.
	Groups []string
	// GroupPatterns are the names and globs that the user gave, with "core" for "".
	GroupPatterns []string
	// Gaps are the reasons why policies would now protect less than they seem to.
	Gaps []string
}

// Target finds the category that word names, and the groups that the patterns stand for.
func (r *Reader) Target(ctx context.Context, word string, patterns []string) (*Target, error) {
	if word == "" {
		return nil, errors.New("the name of the category is empty")
	}
	t := &Target{Category: r.reading.Category(word)}
	var hint string
	if t.Category == nil {
		t.Category, hint = memberless(word), text.DidYouMean(word, r.reading.CategoryNames())
	}
	served, err := r.Category(ctx, t.Category.Name)
	if err == nil {
		// The name stays ours, since it goes into the policies unquoted.
		served.Name, t.Category = t.Category.Name, served
	} else {
		// Without the definition, the policies would lack its built-in members.
		if unread := r.reading.Document.DefinitionsErr; unread != nil {
			return nil, errors.Join(err, unread)
		}
		t.Gaps = append(t.Gaps, err.Error()+hint)
		if r.reading.Lacks(memberships) {
			t.Gaps = append(t.Gaps, "until the server is installed, the policies would deny deleting any custom resource")
		}
	}

	status := &t.Category.Status
	if status.TooCostly {
		return nil, fmt.Errorf("the members of %q are not known: its definition is too costly", word)
	}
	if len(status.UnmatchedEntries) > 0 {
		t.Gaps = append(t.Gaps, fmt.Sprintf("the definition of %q has entries that match nothing: %s", word, text.List(status.UnmatchedEntries, 10)))
	}
	return t, t.narrow(patterns)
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

// narrow expands globs, because the rules of a policy take none.
func (t *Target) narrow(patterns []string) error {
	groups := sets.New[string]()
	for _, pattern := range patterns {
		pattern = selection.GroupName(pattern)
		t.GroupPatterns = append(t.GroupPatterns, pattern)
		var matching []string
		for _, m := range t.Category.Status.Members {
			if matchesGroup(pattern, m) {
				matching = append(matching, m.Group)
			}
		}
		switch {
		case len(matching) > 0:
			groups.Insert(matching...)
			continue
		case strings.ContainsAny(pattern, "*?["):
			return fmt.Errorf("--api-group %s matches no member's group; a policy takes no globs, so name later groups in full", pattern)
		case len(validation.IsDNS1123Subdomain(pattern)) > 0:
			return fmt.Errorf("--api-group %q is not the name of a group", pattern)
		case pattern == selection.GroupName(""):
			groups.Insert("")
		default:
			groups.Insert(pattern)
		}
		t.Gaps = append(t.Gaps, fmt.Sprintf("%q has no member in the group %s", t.Category.Status.Category, pattern))
	}
	t.Groups = sets.List(groups)
	return nil
}

func matchesGroup(pattern string, m v1alpha1.Member) bool {
	matched, _ := path.Match(pattern, selection.GroupName(m.Group))
	return matched
}
