// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

package catalog

import (
	"fmt"
	"math/rand/v2"
	"path"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kube-categories/kube-categories/pkg/apis/categories/v1alpha1"
	configv1alpha1 "github.com/kube-categories/kube-categories/pkg/apis/config/v1alpha1"
	"github.com/kube-categories/kube-categories/pkg/discovery"
)

type spec = configv1alpha1.CategoryDefinitionSpec

// defining returns a copy of doc with one more definition.
func defining(doc *discovery.Document, name string, s spec) *discovery.Document {
	doc = new(*doc)
	doc.Definitions = append(slices.Clone(doc.Definitions), configv1alpha1.CategoryDefinition{ObjectMeta: metav1.ObjectMeta{Name: name}, Spec: s})
	return doc
}

func dataCluster() *discovery.Document {
	return document(
		groupVersion("", "v1", kind("Pod", "all"), kind("Secret")),
		groupVersion("db.cnpg.io", "v1", kind("Backup"), kind("Cluster")),
		groupVersion("iam.aws.io", "v1", kind("Role", "managed")),
		groupVersion("s3.aws.io", "v1", kind("Bucket", "managed", "Odd.One")),
	)
}

// memberList names the members, with a question mark after each stale one.
func memberList(c *v1alpha1.CategoryMembership) string {
	var names []string
	for _, m := range c.Status.Members {
		if m.Stale {
			m.Name += "?"
		}
		names = append(names, m.Name)
	}
	return strings.Join(names, " ")
}

func TestDefinedMembers(t *testing.T) {
	for name, test := range map[string]struct {
		spec               spec
		members, unmatched string
	}{
		"nothing":           {spec{}, "", ""},
		"each member once":  {spec{Categories: []string{"managed", "managed"}, Include: []string{"*.aws.io", "secrets"}}, "secrets roles.iam.aws.io buckets.s3.aws.io", ""},
		"exclude wins":      {spec{Categories: []string{"managed"}, Include: []string{"roles.iam.aws.io"}, Exclude: []string{"*.iam.*"}}, "buckets.s3.aws.io", ""},
		"classes":           {spec{Include: []string{"[a-b]*.db.cnpg.i?"}}, "backups.db.cnpg.io", ""},
		"a hashed category": {spec{Categories: []string{hashedName("Odd.One")}}, "buckets.s3.aws.io", ""},
		"only full names":   {spec{Include: []string{"pod", "Pod", "buckets", "all"}}, "", "Pod all buckets pod"},
		"no definitions":    {spec{Categories: []string{"other.acme"}}, "", "other.acme"},
		"typos":             {spec{Categories: []string{"manged"}, Include: []string{"*.cnpg", "["}, Exclude: []string{"*.cnpg", "pods", "pod"}}, "", "*.cnpg [ manged pod"},
	} {
		t.Run(name, func(t *testing.T) {
			doc := defining(defining(dataCluster(), "other.acme", spec{Include: []string{"*"}}), "data.acme", test.spec)
			c := Build(doc, nil, now).Category("data.acme")
			if got := memberList(c); got != test.members {
				t.Errorf("got the members %q, want %q", got, test.members)
			}
			if got := strings.Join(c.Status.UnmatchedEntries, " "); got != test.unmatched {
				t.Errorf("got the unmatched entries %q, want %q", got, test.unmatched)
			}
			if c.Status.Members == nil || c.Status.ResourcesByGroup == nil {
				t.Error("a required field would be served as null")
			}
		})
	}
}

func TestDefinitionChangesOnlyItsOwnObjectAndLabels(t *testing.T) {
	plain := Build(dataCluster(), nil, now)
	// kubectl would read this name as a resource.
	const name = "buckets.s3"
	label := v1alpha1.CategoryLabelPrefix + name
	s := Build(defining(dataCluster(), name, spec{Include: []string{"secrets"}}), plain, now)

	c := s.Category(name)
	if diff := cmp.Diff(map[string]string{v1alpha1.NameLabel: name, v1alpha1.DefinedLabel: "true"}, c.Labels); diff != "" || c.Status.Shadows != nil {
		t.Errorf("shadows %v, labels:\n%s", c.Status.Shadows, diff)
	}
	for declared := range plain.Categories.All() {
		if s.Categories.Get(declared.Name) != declared {
			t.Errorf("%s has changed", declared.Name)
		}
	}
	for before := range plain.Resources.All() {
		after, member := s.Resources.Get(before.Name), before.Name == "secrets"
		if (after.Labels[label] == "true") != member || (after != before) != member || !cmp.Equal(before.Status, after.Status) {
			t.Errorf("%+v became %+v", before, after)
		}
	}

	// Each step ends where a new replica begins.
	for _, doc := range []*discovery.Document{
		defining(dataCluster(), "renamed.acme", spec{Include: []string{"secrets"}}),
		defining(dataCluster(), "renamed.acme", spec{Include: []string{"pods"}, Description: "Edited"}),
		dataCluster(),
	} {
		s = Build(doc, s, now)
		if fresh := Build(doc, nil, now.Add(time.Hour)); !s.Categories.Matches(fresh.Categories.Version()) || !s.Resources.Matches(fresh.Resources.Version()) {
			t.Errorf("replicas differ for %+v", doc.Definitions)
		}
		if again := Build(doc, s, now); again.Categories != s.Categories || again.Resources != s.Resources {
			t.Errorf("a rebuild has changed something for %+v", doc.Definitions)
		}
	}
}

func TestDefinitionCannotTakeADeclaredName(t *testing.T) {
	plain, doc := Build(dataCluster(), nil, now), dataCluster()
	for _, name := range []string{"all", "new", hashedName("Odd.One"), "Odd.One", "a." + strings.Repeat("b", 62)} {
		doc = defining(doc, name, spec{Include: []string{"*"}})
	}
	if s := Build(doc, plain, now); s.Categories != plain.Categories || s.Resources != plain.Resources {
		t.Error("a definition with an illegal name has had an effect")
	}

	// An extension server can declare a dotted category, whose object has a hashed name.
	s := Build(defining(document(groupVersion("", "v1", kind("Pod", "data.acme"), kind("Secret"))), "data.acme", spec{Include: []string{"secrets"}}), nil, now)
	if declared, defined := memberList(s.Category("data.acme")), memberList(s.Categories.Get("data.acme")); declared != "pods" || defined != "secrets" {
		t.Errorf("the declared category has %q, and the defined one %q", declared, defined)
	}
}

func TestDefinedMembersInAnOutage(t *testing.T) {
	doc := defining(dataCluster(), "data.acme", spec{Categories: []string{"managed"}, Include: []string{"backups.*"}})
	before := Build(doc, nil, now)
	doc = new(*doc)
	doc.GroupVersions = slices.Clone(doc.GroupVersions)
	for _, i := range []int{1, 2} {
		doc.GroupVersions[i].Unavailable, doc.GroupVersions[i].Resources = true, nil
	}
	c := Build(doc, before, now).Category("data.acme")
	if memberList(c) != "backups.db.cnpg.io? roles.iam.aws.io? buckets.s3.aws.io" || c.Status.Complete || len(c.Status.UnavailableGroupVersions) != 2 {
		t.Errorf("got %+v", c.Status)
	}
}

func TestCostlyDefinitionCostsOnlyItself(t *testing.T) {
	doc := defining(provider(1000, "marker"), "cheap.acme", spec{Include: []string{"*1*1*"}})
	_, left := overBudget(doc.GroupVersions, snapshotBudget)
	budget := snapshotBudget - left + 200_000
	before := build(doc, nil, now, budget)
	if cheap := before.Category("cheap.acme").Status; !cheap.Complete || cheap.MemberCount == 0 {
		t.Fatalf("got %+v", cheap)
	}
	for name, costly := range map[string]spec{
		"members":  {Include: []string{"*"}},
		"matching": {Include: slices.Repeat([]string{"*?*?*?!"}, 256)},
	} {
		s := build(defining(doc, "costly.acme", costly), before, now, budget)
		if got := s.Category("costly.acme").Status; got.Complete || !got.TooCostly || got.MemberCount != 0 || got.UnmatchedEntries != nil {
			t.Errorf("%s: got %.200v", name, fmt.Sprintf("%+v", got))
		}
		if changes := s.Categories.Since(before.Categories, func(*v1alpha1.CategoryMembership) bool { return true }); len(changes) != 1 || s.Resources != before.Resources || s.Warning != "" {
			t.Errorf("%s: %d categories have changed, and the warning is %q", name, len(changes), s.Warning)
		}
	}
}

func TestManyDefinitionsStayWithinTheBudget(t *testing.T) {
	const budget = 4 << 20
	doc := provider(500, "marker")
	for i := range 100 {
		doc = defining(doc, fmt.Sprintf("everything.team%d", i), spec{Include: []string{"*"}})
	}
	s, size, served := build(doc, nil, now, budget), 0, 0
	for c := range s.Categories.All() {
		size += s.Categories.Size(c.Name)
		if isDefinedName(c.Name) && c.Status.Complete {
			served++
		}
	}
	for r := range s.Resources.All() {
		size += s.Resources.Size(r.Name)
	}
	if size > budget || served == 0 || served == 100 {
		t.Errorf("%d definitions are served, in %d bytes", served, size)
	}
}

func TestMatcherAgreesWithPathMatch(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	word := func(letters string) string {
		b := make([]byte, random.IntN(7))
		for i := range b {
			b[i] = letters[random.IntN(len(letters))]
		}
		return string(b)
	}
	for range 20_000 {
		glob, name := word("ab.**"), word("ab.")
		if want, _ := path.Match(glob, name); matcher(glob)(name) != want {
			t.Fatalf("%q on %q: want %v", glob, name, want)
		}
	}
}
