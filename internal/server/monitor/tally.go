// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

package monitor

import (
	"cmp"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kube-categories/kube-categories/internal/health/verdict"
	"github.com/kube-categories/kube-categories/pkg/apis/categories/v1alpha1"
)

const maxProblems = 20

// tally sums up the objects of one member. It is not modified once it is made.
type tally struct {
	resource string
	counts   map[group]count
	worst    problems
}

// group is what objects are counted by.
type group struct {
	namespace string
	state     verdict.State
	labels    labelValues
}

// count sums up some objects.
type count struct {
	objects int32
	// oldest is the Unix time at which the longest of their outages began, or zero if none has one.
	oldest int64
}

func (c count) plus(other count) count {
	if c.oldest == 0 || other.oldest != 0 && other.oldest < c.oldest {
		c.oldest = other.oldest
	}
	c.objects += other.objects
	return c
}

// countKind counts members of one kind. Two API groups can serve the same
// objects, as they do events, and then the first member has them, as in the plugin.
func countKind(members []*member, r runs) []*tally {
	var (
		tallies []*tally
		earlier []*member
	)
	for _, m := range members {
		if len(m.objects) == 0 {
			continue
		}
		t := &tally{resource: m.name, counts: map[group]count{}}
		for key, o := range m.objects {
			if o.uid == 0 || !slices.ContainsFunc(earlier, func(other *member) bool { return other.objects[key].uid == o.uid }) {
				t.add(key, o, r)
			}
		}
		if len(t.counts) > 0 {
			tallies, earlier = append(tallies, t), append(earlier, m)
		}
	}
	return tallies
}

func (t *tally) add(key string, o object, r runs) {
	namespace, name, _ := strings.Cut(key, "/")
	is := r.resolve(namespace, o.outcome.Value())
	g, one := group{namespace, is.state, is.labels}, count{objects: 1}
	if is.outage {
		one.oldest = o.since
	}
	t.counts[g] = t.counts[g].plus(one)
	if is.state != verdict.Ready {
		t.worst.add(v1alpha1.Problem{
			Resource: t.resource, Namespace: namespace, Name: name, State: string(is.state), Reason: is.reason, Since: metav1.NewTime(time.Unix(o.since, 0)),
		})
	}
}

// addTo adds the tally's objects to c.
func (t *tally) addTo(c *v1alpha1.ObjectCounts) {
	for g, count := range t.counts {
		n := count.objects
		c.Total += n
		switch g.state {
		case verdict.Ready:
			c.Ready += n
		case verdict.Progressing:
			c.Progressing += n
		case verdict.Failed:
			c.Failed += n
		case verdict.Suspended:
			c.Suspended += n
		case verdict.Terminating:
			c.Terminating += n
		case verdict.Unknown:
			c.Unknown += n
		}
	}
}

// problems holds the worst maxProblems of those that were added, in an order that replicas agree on.
type problems []v1alpha1.Problem

func (p *problems) add(problem v1alpha1.Problem) {
	if len(*p) == maxProblems {
		if compareProblems(problem, (*p)[maxProblems-1]) >= 0 {
			return
		}
		*p = (*p)[:maxProblems-1]
	}
	i, _ := slices.BinarySearchFunc(*p, problem, compareProblems)
	*p = slices.Insert(*p, i, problem)
}

func compareProblems(a, b v1alpha1.Problem) int {
	return cmp.Or(
		compareStates(verdict.State(a.State), verdict.State(b.State)), a.Since.Compare(b.Since.Time),
		strings.Compare(a.Resource, b.Resource), strings.Compare(a.Namespace, b.Namespace), strings.Compare(a.Name, b.Name),
	)
}

// compareStates puts the more urgent first.
func compareStates(a, b verdict.State) int {
	return slices.Index(verdict.States, a) - slices.Index(verdict.States, b)
}
