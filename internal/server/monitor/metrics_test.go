// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

package monitor

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"k8s.io/component-base/metrics"
	"k8s.io/component-base/metrics/testutil"

	"github.com/kube-categories/kube-categories/internal/health/verdict"
)

func TestLabelsAreNamedAsInKubeStateMetrics(t *testing.T) {
	got := labelKeys{"a.b", "a_b", "crossplane.io/claim-namespace", "example.com/costCenter"}.names()
	want := []string{"label_a_b_conflict1", "label_a_b_conflict2", "label_crossplane_io_claim_namespace", "label_example_com_cost_center"}
	if !slices.Equal(got, want) {
		t.Errorf("got %v", got)
	}
}

func TestSeriesFollowTheLabelsOfObjectsAndKeepThemText(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := newCluster(serving("example.com", true, "Tako"))
		c.putWith("takos", "/a", `"labels":{"team":"old"},`, failed)
		c.putWith("takos", "/b", `"labels":{"team":"x\"}\n1","zone":"z"},`, ready)
		c.put("takos", "/c", `{"arms":8}`)
		began := time.Now().Unix()
		m := c.start(t, Options{MaxObjects: 10, Labels: []string{"zone", "team", "zone"}})
		c.putWith("takos", "/a", `"labels":{"team":"shop"},`, failed)
		time.Sleep(2 * time.Second)

		registry := metrics.NewKubeRegistry()
		registry.CustomMustRegister(m.Collector())
		families, err := registry.Gather()
		if err != nil {
			t.Fatal(err)
		}
		var got []string
		for _, family := range families {
			for _, s := range family.GetMetric() {
				if testutil.LabelsMatch(s, map[string]string{"resource": "takos.example.com"}) {
					var values []string
					for _, label := range s.GetLabel() {
						values = append(values, label.GetValue())
					}
					got = append(got, fmt.Sprintf("%s %s %.0f", strings.TrimPrefix(family.GetName(), "kube_categories_"), strings.Join(values, "|"), s.GetGauge().GetValue()))
				}
			}
		}
		want := []string{
			fmt.Sprint("not_ready_since_timestamp_seconds managed|shop|||takos.example.com|Failed ", began),
			"objects managed||||takos.example.com|Unknown 1",
			"objects managed|shop|||takos.example.com|Failed 1",
			`objects managed|x"}\n1|z||takos.example.com|Ready 1`,
		}
		if !slices.Equal(got, want) {
			t.Errorf("got %q", got)
		}
	})
}

func TestSeriesAreBoundedAndStillAddUp(t *testing.T) {
	counts := map[group]count{{namespace: "zoo", state: verdict.Failed}: {objects: 3, oldest: 1 << 20}}
	for i := range maxSeries {
		labels := labelValues(fmt.Sprintf("team%05d", i))
		counts[group{state: verdict.Ready, labels: labels}] = count{objects: 2}
		counts[group{state: verdict.Progressing, labels: labels}] = count{objects: 2, oldest: int64(maxSeries + 6 - i)}
	}
	got := (&report{tallies: []*tally{{resource: "takos", counts: counts}}}).series()
	var (
		sum count
		n   int
	)
	for s, c := range got {
		if sum = sum.plus(c); s.resource != overflowResource {
			n += 1 + int(min(c.oldest, 1))
		}
	}
	if failures := got[series{"takos", group{namespace: "zoo", state: verdict.Failed}}]; n != maxSeries || sum != (count{4*maxSeries + 3, 7}) || failures.objects != 3 {
		t.Errorf("%d series add up to %v, with the failures %v", n, sum, failures)
	}
}
