// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

package catalog

import (
	"fmt"
	"math/rand/v2"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"testing"

	"github.com/kube-categories/kube-categories/pkg/discovery"
)

func numbered(format string, n int) []string {
	names := make([]string, n)
	for i := range names {
		names[i] = fmt.Sprintf(format, i)
	}
	return names
}

// mixedCases returns n spellings of a word that is in lower case.
func mixedCases(word string, n int) (spellings []string) {
	for i := range n {
		spelling := []byte(word)
		for bit := range spelling {
			if i>>bit&1 == 1 {
				spelling[bit] -= 'a' - 'A'
			}
		}
		spellings = append(spellings, string(spelling))
	}
	return spellings
}

func namesakes(singular, plural string, n int) (resources []discovery.Resource) {
	for _, name := range numbered(plural+"%d", n) {
		resources = append(resources, discovery.Resource{Plural: name, Singular: singular, Kind: "K"})
	}
	return resources
}

func TestCostliestGroupsCountAsUnavailable(t *testing.T) {
	long := strings.Repeat("x", 10_000)
	var eight []discovery.GroupVersion
	for _, group := range numbered("g%d", 8) {
		eight = append(eight, groupVersion(group, "v1", kind("X", numbered(group+"-%d", 60_000)...)))
	}
	for name, test := range map[string]struct {
		added []discovery.GroupVersion
		want  string
	}{
		"many categories":                 {[]discovery.GroupVersion{groupVersion("g", "v1", kind("X", numbered("c.%d", 3000)...))}, ""},
		"too many in each of many groups": {eight, "g0/v1 g1/v1 g2/v1 g3/v1 g4/v1 g5/v1 g6/v1 g7/v1"},
		"shadows in mixed case": {[]discovery.GroupVersion{
			groupVersion("g", "v1", append(namesakes("namesake", long, 800), kind("X", mixedCases("namesake", 256)...))...),
		}, "g/v1"},
		"the hidden group does not pay for spellings": {[]discovery.GroupVersion{
			groupVersion("hidden", "v1", namesakes("namesakeoften", "r", 100)...),
			groupVersion("g", "v1", kind("X", mixedCases("namesakeoften", 8000)...)),
		}, "g/v1"},
		"a category does not pay for its namesakes": {[]discovery.GroupVersion{groupVersion("g", "v1", namesakes("all", long, 2000)...)}, "g/v1"},
		"nor does one with capitals": {[]discovery.GroupVersion{
			groupVersion("hider", "v1", kind("X", "Acme")), groupVersion("g", "v1", namesakes("acme", long, 2000)...),
		}, "g/v1"},
		"a repeated name counts once": {[]discovery.GroupVersion{
			groupVersion("hider", "v1", kind("X", "Acme")),
			groupVersion("g", "v1", discovery.Resource{Plural: "ys", ShortNames: slices.Repeat([]string{"acme"}, 4000)}),
		}, ""},
		"one version names what another repeats": {[]discovery.GroupVersion{
			groupVersion("g", "v2", discovery.Resource{Plural: "xs", Kind: strings.Repeat(long, 20)}),
			groupVersion("g", "v1", kind("X", numbered("c%d", 3000)...)),
		}, "g/v1 g/v2"},
	} {
		s := Build(document(append(test.added, groupVersion("", "v1", kind("Pod", "all")))...), nil, now)
		if got := strings.Join(s.Unavailable, " "); got != test.want || strings.Contains(s.Warning, "; too costly to serve: g") != (got != "") {
			t.Errorf("%s: got %q unavailable and the warning %q, want %q", name, got, s.Warning, test.want)
		}
		if all := s.Categories.Get("all").Status; all.MemberCount != 1 || !slices.Equal(all.UnavailableGroupVersions, s.Unavailable) {
			t.Errorf("%s: got %.1000v", name, all)
		}
	}
}

// The budget counts only the versions that have a name, so no others may be matched.
func TestShadowsAskOnlyVersionsWithTheName(t *testing.T) {
	const versions, spellings = 300, 300
	doc := document(groupVersion("b", "v1", kind("Z", numbered("X.%d", spellings)...)))
	for _, version := range numbered("v%d", versions) {
		doc.GroupVersions = append(doc.GroupVersions, groupVersion("a", version, kind("Y")))
	}
	doc.GroupVersions[1].Resources[0].ShortNames = []string{"x"}
	resources := mergeVersions(doc.GroupVersions)
	categories := groupByCategory(resources)
	// Each match allocates, to put "X" or "Y" in lower case.
	if allocations := testing.AllocsPerRun(1, func() { findShadows(resources, categories) }); allocations > 10*(versions+spellings) {
		t.Errorf("got %v allocations for %d versions and %d spellings", allocations, versions, spellings)
	}
}

func TestCostlyGroupKeepsWhatWasLastKnownIfThatFits(t *testing.T) {
	const budget = 1 << 20
	withCategories := func(group string, n int) discovery.GroupVersion {
		return groupVersion(group, "v1", kind("X", numbered(group+"%d", n)...))
	}
	s := build(document(withCategories("a", 450)), nil, now, budget)
	s = build(document(withCategories("a", 7000)), s, now, budget)
	if s.Categories.Len() != 450 || !s.Resources.Get("xs.a").Status.Stale {
		t.Errorf("got %d categories, want the last known 450 as stale", s.Categories.Len())
	}
	s = build(document(withCategories("a", 7000), withCategories("b", 400)), s, now, budget)
	if s.Categories.Len() != 400 || !slices.Equal(s.Unavailable, []string{"a/v1"}) {
		t.Errorf("got %d categories and %q unavailable, want the 400 of b", s.Categories.Len(), s.Unavailable)
	}
	s = build(document(withCategories("a", 1), withCategories("b", 400)), s, now, budget)
	if s.Warning != "" {
		t.Errorf("got the warning %q after the group has shrunk", s.Warning)
	}
}

func TestRealClustersAreFarFromTheBudget(t *testing.T) {
	if costly, _ := overBudget(provider(22_000, "marker").GroupVersions, snapshotBudget); len(costly) > 0 {
		t.Errorf("22,000 resources are past the budget by %d groups", len(costly))
	}
	if costly, _ := overBudget(providerDocument(t).GroupVersions, snapshotBudget/10); len(costly) > 0 {
		t.Errorf("past a tenth of the budget: %q", costly)
	}
}

// hostileDocument draws every count and length from several orders of
// magnitude, and names from so few words that groups hide each other's resources.
func hostileDocument(random *rand.Rand) *discovery.Document {
	size := func(bits int) int { return 1 + random.IntN(1<<random.IntN(bits+1)) }
	words := []string{"namesake", "otherword"}
	word := func() string { return words[random.IntN(len(words))] }
	filler := func() string { return strings.Repeat([]string{"x", "x", "<", "\xff"}[random.IntN(4)], size(10)) }
	list := func() []string {
		switch random.IntN(10) {
		case 0:
			return mixedCases(word(), size(8))
		case 1:
			return numbered(word()+"."+filler()+"%d", size(6))
		case 2:
			return numbered(filler()+"%d", size(8))
		case 3:
			return numbered("%d", size(10))
		case 4:
			return slices.Repeat([]string{word()}, size(8))
		}
		return []string{word()}
	}
	doc := document()
	for _, group := range numbered("g%d", size(4)) {
		for _, version := range numbered("v%d", size(2)) {
			gv := groupVersion(group, version)
			gv.Unavailable = random.IntN(8) == 0
			if !gv.Unavailable {
				r := discovery.Resource{Singular: word(), Kind: filler(), Verbs: list(), ShortNames: list(), Categories: list()}
				for _, r.Plural = range numbered(filler()+"%d", size(7)) {
					gv.Resources = append(gv.Resources, r)
					if random.IntN(4) == 0 {
						r.Categories = nil
					}
				}
			}
			doc.GroupVersions = append(doc.GroupVersions, gv)
		}
	}
	for _, version := range numbered(filler()+"%d", size(7)-1) {
		doc.GroupVersions = append(doc.GroupVersions, discovery.GroupVersion{Group: "down", Version: version, Unavailable: true})
	}
	return doc
}

func servedSize[T Object](set *Set[T]) (size int) {
	for _, e := range set.entries {
		size += e.size
	}
	return size
}

func memStats() (stats runtime.MemStats) {
	runtime.GC()
	runtime.GC() // The second empties the pools.
	runtime.ReadMemStats(&stats)
	return stats
}

// The multiples are those that snapshotBudget states. A small budget keeps the test quick.
func TestNoDocumentTakesMoreThanAMultipleOfTheBudget(t *testing.T) {
	const budget = 1 << 20
	limits := map[string]float64{"served": 1.5, "kept": 1.5, "allocated": 6}
	if info, _ := debug.ReadBuildInfo(); slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"}) {
		delete(limits, "allocated") // The race detector makes the libraries' pools drop their buffers.
	}
	most, cut := map[string]float64{}, 0
	for seed := range uint64(40) {
		random := rand.New(rand.NewPCG(seed, 0))
		var s *Snapshot
		for step := range 3 {
			doc, previous := hostileDocument(random), s
			before := memStats()
			s = build(doc, previous, now, budget)
			after := memStats()
			runtime.KeepAlive(doc)
			runtime.KeepAlive(previous)

			bytes := map[string]float64{
				"served":    float64(servedSize(s.Categories) + servedSize(s.Resources)),
				"kept":      float64(after.HeapAlloc) - float64(before.HeapAlloc),
				"allocated": float64(after.TotalAlloc - before.TotalAlloc),
			}
			for measure, limit := range limits {
				multiple := bytes[measure] / budget
				most[measure] = max(most[measure], multiple)
				if multiple > limit {
					t.Errorf("seed %d, step %d: %s %.1f times the budget", seed, step, measure, multiple)
				}
			}
			if strings.Contains(s.Warning, "too costly") {
				cut++
			}
		}
	}
	t.Logf("%d documents were cut; the highest multiples were %v", cut, most)
	if cut < 30 || most["served"] < 0.5 {
		t.Error("the documents hardly strain the budget")
	}
}
