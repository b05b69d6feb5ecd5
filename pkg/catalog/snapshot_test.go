// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

package catalog

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/kube-categories/kube-categories/pkg/apis/categories/v1alpha1"
	"github.com/kube-categories/kube-categories/pkg/discovery"
)

var now = time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)

func document(groupVersions ...discovery.GroupVersion) *discovery.Document {
	return &discovery.Document{GroupVersions: groupVersions, Conditional: true}
}

func groupVersion(group, version string, resources ...discovery.Resource) discovery.GroupVersion {
	return discovery.GroupVersion{Group: group, Version: version, Resources: resources}
}

func kind(name string, categories ...string) discovery.Resource {
	return discovery.Resource{Plural: strings.ToLower(name) + "s", Singular: strings.ToLower(name), Kind: name, Categories: categories}
}

func TestServedForm(t *testing.T) {
	got, err := json.Marshal(Build(document(groupVersion("", "v1", kind("Pod", "all"))), nil, now).Categories.Get("all"))
	if err != nil {
		t.Fatal(err)
	}
	// The UID and the digest in the version must not change between releases
	// without cause: replicas of two releases serve side by side in a rollout.
	const want = `{"kind":"CategoryMembership","apiVersion":"kube-categories.dev/v1alpha1",` +
		`"metadata":{"name":"all","uid":"28cb97c4-b55a-54be-ba44-15beb4072439","resourceVersion":"541784356727282116",` +
		`"labels":{"kube-categories.dev/name":"all"}},` +
		`"status":{"category":"all","memberCount":1,"clusterScopedCount":1,` +
		`"members":[{"name":"pods","group":"","version":"v1","resource":"pods","kind":"Pod","namespaced":false,"verbs":[]}],` +
		`"resourcesByGroup":{"":["pods"]},"complete":true}}`
	if string(got) != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func TestObjectNames(t *testing.T) {
	hashed := func(s string) string { return fmt.Sprintf("sha256.%x", sha256.Sum256([]byte(s)))[:39] }
	for _, category := range []string{"all", "0", strings.Repeat("a", 63)} {
		if got := categoryName(category); got != category {
			t.Errorf("categoryName(%q) = %q", category, got)
		}
	}
	for _, category := range []string{"All", "Has Space", "a/b", "..", "a.b", "日本語", "\x00", "a\n", strings.Repeat("a", 64), hashed("All")} {
		if got := categoryName(category); got != hashed(category) {
			t.Errorf("categoryName(%q) = %q, want %q", category, got, hashed(category))
		}
	}
	taken := hashed("Odd.g")
	for id, want := range map[schema.GroupResource]string{
		{Resource: "pods"}:                     "pods",
		{Resource: "a", Group: "b.c"}:          "a.b.c",
		{Resource: "a.b", Group: "c"}:          hashed("a.b/c"),
		{Resource: "Odd", Group: "g"}:          taken,
		{Resource: "sha256", Group: taken[7:]}: hashed(taken),
	} {
		if got := resourceName(id); got != want {
			t.Errorf("resourceName(%#v) = %q, want %q", id, got, want)
		}
	}
}

func TestLabels(t *testing.T) {
	pod := kind("Pod", "all", "Has Space")
	pod.Verbs = []string{"list", "*", "a/b", ""}
	want := map[string]string{
		"category.kube-categories.dev/all":                        "true",
		"category.kube-categories.dev/" + hashedName("Has Space"): "true",
		"verb.kube-categories.dev/list":                           "true",
	}
	if diff := cmp.Diff(want, Build(document(groupVersion("", "v1", pod)), nil, now).Resources.Get("pods").Labels); diff != "" {
		t.Error(diff)
	}
}

func TestCategoriesAreLabelledWithTheirNames(t *testing.T) {
	pod := kind("Pod", "all", "name", "Has Space", "a.b", strings.Repeat("a", 63), strings.Repeat("a", 64))
	categories := Build(document(groupVersion("", "v1", pod)), nil, now).Categories
	if categories.Len() != len(pod.Categories) {
		t.Fatalf("got %d categories, want %d", categories.Len(), len(pod.Categories))
	}
	for c := range categories.All() {
		if value := c.Labels[v1alpha1.NameLabel]; value != c.Name || len(validation.IsValidLabelValue(value)) > 0 {
			t.Errorf("%s has the label value %q", c.Name, value)
		}
	}
}

func TestShadows(t *testing.T) {
	deployment := kind("Deployment")
	deployment.ShortNames = []string{"deploy"}
	for _, test := range []struct {
		categories []string
		want       []string // the safe names under the first category
	}{
		{[]string{"secrets"}, []string{"secrets.v1.", "secrets.v1.vault.io"}},
		{[]string{"Secret"}, []string{"secrets.v1.", "secrets.v1.vault.io"}},
		{[]string{"deploy"}, []string{"deployments.v1.apps"}},
		{[]string{"DEPLOYMENTS"}, []string{"deployments.v1.apps"}},
		{[]string{"deployments.apps"}, []string{"deployments.v1.apps"}},
		{[]string{"deploy", "deployments.v1.apps"}, []string{"deployment.v1.apps"}},
		{[]string{"DEPLOY"}, nil},
		{[]string{"deployments.batch"}, nil},
		{[]string{".apps"}, nil},
		{[]string{"takos"}, nil}, // its only member
	} {
		s := Build(document(
			groupVersion("", "v1", kind("Secret")),
			groupVersion("apps", "v1", deployment),
			groupVersion("vault.io", "v1", kind("Secret"), kind("Tako", test.categories...)),
		), nil, now)
		var got []string
		for _, shadow := range s.Category(test.categories[0]).Status.Shadows {
			got = append(got, shadow.SafeName)
			if by := s.Resources.Get(shadow.Name).Status.ShadowedBy; !slices.Contains(by, test.categories[0]) {
				t.Errorf("%q: %s is shadowed by %q", test.categories, shadow.Name, by)
			}
		}
		if !slices.Equal(got, test.want) {
			t.Errorf("%q: got %q, want %q", test.categories, got, test.want)
		}
	}
}

func TestResolve(t *testing.T) {
	s := Build(document(
		groupVersion("", "v1", discovery.Resource{Plural: "pods", Kind: "Pod", ShortNames: []string{"po"}}),
		groupVersion("a.io", "v2", kind("Cluster"), discovery.Resource{Plural: "geese", Singular: "goose", Kind: "Bird", ShortNames: []string{"pod"}}),
		groupVersion("a.io", "v1", kind("Cluster")),
		groupVersion("a.io.example", "v1", kind("Cluster")),
	), nil, now)
	for word, want := range map[string]string{
		"po": "pods", "Pod": "pods", "pod": "pods", "PODS": "pods", "pods.v1.": "pods",
		"Bird": "geese.a.io", "pod.a.io": "geese.a.io", "goose.a": "geese.a.io",
		"clusters": "clusters.a.io clusters.a.io.example", "clusters.a": "clusters.a.io clusters.a.io.example",
		"clusters.a.io": "clusters.a.io", "Cluster.v1.a.io": "clusters.a.io",
		"clusters.v3.a.io": "", "PO": "", "": "",
	} {
		var got []string
		for _, r := range s.Resolve(word) {
			got = append(got, r.Name)
		}
		if got := strings.Join(got, " "); got != want {
			t.Errorf("Resolve(%q) = %q, want %q", word, got, want)
		}
	}
}

func TestOwnGroupDoesNotMakeItIncomplete(t *testing.T) {
	s := Build(document(groupVersion("", "v1", kind("Pod", "all")),
		discovery.GroupVersion{Group: v1alpha1.GroupName, Version: "v1alpha1", Unavailable: true}), nil, now)
	if status := s.Categories.Get("all").Status; !status.Complete || len(s.Unavailable) > 0 {
		t.Errorf("got %+v", status)
	}
}

// Invalid UTF-8 is served as U+FFFD, so these kinds differ but their objects do not.
func TestChangeThatIsNotServedKeepsTheVersion(t *testing.T) {
	var first, s *Snapshot
	for _, name := range []string{"\xfe", "\xff", "\xff"} {
		s = Build(document(groupVersion("", "v1", discovery.Resource{Plural: "pods", Kind: name, Categories: []string{"all"}})), s, now)
		if first == nil {
			first = s
		}
	}
	if s.Resources != first.Resources || s.Categories != first.Categories {
		t.Error("the same served content got a new version")
	}
}

func TestVersionsIncreaseWhateverTheClockDoes(t *testing.T) {
	var (
		s    *Snapshot
		last Version
	)
	for i, clock := range []time.Time{{}, now, now, now.Add(-time.Hour), now.AddDate(500, 0, 0), now} {
		s = Build(document(groupVersion("", "v1", kind("Pod", fmt.Sprint("c", i%2)))), s, clock)
		object := s.Resources.find("pods").version
		if object <= last || s.Resources.Version() <= object {
			t.Fatalf("step %d: object %d, set %d, after %d", i, object, s.Resources.Version(), last)
		}
		last = s.Resources.Version()
	}
}

func TestBusyReplicaKeepsToTheClock(t *testing.T) {
	var busy *Snapshot
	clock := now
	for i := range 100 {
		busy = Build(document(groupVersion("", "v1", kind("Pod", fmt.Sprint("c", i)))), busy, clock)
		clock = clock.Add(500 * time.Millisecond)
	}
	if other := Build(document(groupVersion("", "v1", kind("Pod", "newer"))), nil, clock); other.Categories.Version() <= busy.Categories.Version() {
		t.Errorf("newer content has version %d, after %d", other.Categories.Version(), busy.Categories.Version())
	}
}

func TestVersionFrom(t *testing.T) {
	set := Build(document(groupVersion("", "v1", kind("Pod", "all"))), nil, now).Categories
	const oneTick = 1 << digestBits
	own := set.Version()
	for least, want := range map[Version]Version{
		0: own, own - 1: own, own: own, own + 1: own + oneTick, own + 5*oneTick: own + 5*oneTick, math.MaxInt64: own,
	} {
		if got := set.VersionFrom(least); got != want || !set.Matches(got) {
			t.Errorf("VersionFrom(%d) = %d, want %d", least, got, want)
		}
	}
}

func TestParseVersion(t *testing.T) {
	for s, want := range map[string]Version{"": 0, "0": 0, "17": 17, "9223372036854775807": math.MaxInt64} {
		if got, err := ParseVersion(s); got != want || err != nil {
			t.Errorf("ParseVersion(%q) = %d, %v", s, got, err)
		}
	}
	for _, s := range []string{"-1", "+1", "1.0", "0x1", "abc", " 1", "9223372036854775808"} {
		if _, err := ParseVersion(s); err == nil {
			t.Errorf("ParseVersion(%q) succeeded", s)
		}
	}
}
