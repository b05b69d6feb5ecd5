// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

package monitor

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"k8s.io/component-base/metrics"

	"github.com/kube-categories/kube-categories/internal/text"
)

const (
	// maxSeries bounds the series of one category, but for those of overflowResource.
	maxSeries = 5000
	// overflowResource stands for the objects that maxSeries leaves without a series of their own.
	overflowResource = "_other"
)

// Collector returns the metrics, which cost nothing between scrapes.
func (m *Monitor) Collector() metrics.StableCollector {
	labels := slices.Concat([]string{"category", "resource", "namespace", "state"}, m.judges.labels.names())
	return &collector{
		monitor: m,
		objects: metrics.NewDesc("kube_categories_objects",
			"Objects of a category, by state. Only series that are not zero exist.", labels, nil, metrics.ALPHA, ""),
		since: metrics.NewDesc("kube_categories_not_ready_since_timestamp_seconds",
			"Since when the oldest of those objects has not been Ready. It leaves out objects that are suspended, or whose status is not understood.",
			labels, nil, metrics.ALPHA, ""),
		complete: metrics.NewDesc("kube_categories_health_complete",
			"1 while the counts of a category's objects are whole and current, and otherwise 0.", []string{"category"}, nil, metrics.ALPHA, ""),
	}
}

type collector struct {
	metrics.BaseStableCollector
	monitor                  *Monitor
	objects, since, complete *metrics.Desc
}

func (c *collector) DescribeWithStability(descs chan<- *metrics.Desc) {
	descs <- c.objects
	descs <- c.since
	descs <- c.complete
}

func (c *collector) CollectWithStability(out chan<- metrics.Metric) {
	for _, r := range c.monitor.published.Load().reports {
		complete := 0.0
		if r.status.Complete {
			complete = 1
		}
		out <- metrics.NewLazyConstMetric(c.complete, metrics.GaugeValue, complete, r.name)
		for s, n := range r.series() {
			values := slices.Concat([]string{r.name, s.resource, s.namespace, string(s.state)}, c.monitor.judges.labels.split(s.labels))
			out <- metrics.NewLazyConstMetric(c.objects, metrics.GaugeValue, float64(n.objects), values...)
			if n.oldest != 0 {
				out <- metrics.NewLazyConstMetric(c.since, metrics.GaugeValue, float64(n.oldest), values...)
			}
		}
	}
}

type series struct {
	resource string
	group
}

// series keeps the most urgent ones apart, and adds up the rest, so that the sum and the oldest outage of each state stay right.
func (r *report) series() map[series]count {
	counts := map[series]count{}
	for _, t := range r.tallies {
		for g, n := range t.counts {
			// A label that is not UTF-8 would fail the whole scrape.
			s := series{text.Cell(t.resource), group{text.Cell(g.namespace), g.state, g.labels}}
			counts[s] = counts[s].plus(n)
		}
	}
	// A count with an outage has a series in each of two metrics.
	if 2*len(counts) <= maxSeries {
		return counts
	}
	byUrgency := slices.SortedFunc(maps.Keys(counts), func(a, b series) int {
		return cmp.Or(compareStates(a.state, b.state), strings.Compare(a.resource, b.resource), strings.Compare(a.namespace, b.namespace), cmp.Compare(a.labels, b.labels))
	})
	room := maxSeries
	for _, s := range byUrgency {
		n := counts[s]
		if room--; n.oldest != 0 {
			room--
		}
		if room < 0 {
			delete(counts, s)
			other := series{overflowResource, group{state: s.state}}
			counts[other] = counts[other].plus(n)
		}
	}
	return counts
}
