// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

// Package monitor follows the objects of some categories, and publishes their
// health. Nothing else in the server waits for it.
package monitor

import (
	"context"
	"reflect"
	"slices"
	"sync/atomic"
	"time"

	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/client-go/util/flowcontrol"

	"github.com/kube-categories/kube-categories/internal/health"
	"github.com/kube-categories/kube-categories/internal/health/verdict"
	"github.com/kube-categories/kube-categories/internal/objects"
	"github.com/kube-categories/kube-categories/pkg/apis/categories/v1alpha1"
	"github.com/kube-categories/kube-categories/pkg/catalog"
	"github.com/kube-categories/kube-categories/pkg/discovery"
)

const (
	// publishInterval bounds both the delay of a change and the rate of a watcher's events.
	publishInterval = time.Second
	// maxHistory is how many sets a watch can resume from.
	maxHistory = 16
	pageSize   = 250
	// A member's error is logged once. A denial of thousands must not flood the log.
	logsPerSecond, logBurst = 0.2, 20
)

// limits keep the lists to a few at a time, and the renewals of watches to a few a second.
var limits = objects.Limits{Pages: 8, WatchSpacing: 150 * time.Millisecond}

type healthSet = catalog.Set[*v1alpha1.CategoryHealth]

// Options say what to follow.
type Options struct {
	// Categories are names of CategoryMemberships.
	Categories []string
	// RuleFiles hold rules beside those that we ship.
	RuleFiles []string
	// Labels are the keys of the objects' labels that their series get too.
	Labels []string
	// MaxObjects is the most objects that one category may have.
	MaxObjects int
}

// Catalog says what is in each category.
type Catalog interface {
	State() catalog.State
	Watch() (release func())
}

// Monitor holds the health of categories.
type Monitor struct {
	client    *objects.Client
	catalog   Catalog
	judges    judges
	published atomic.Pointer[publication]

	// These belong to Run.
	doc        *discovery.Document
	rules      *rules
	judge      *health.Judge
	follower   *objects.Follower
	categories []*category
	members    map[string]*member
	logs       flowcontrol.PassiveRateLimiter
}

// publication is what requests and scrapes are answered from. It is never modified.
type publication struct {
	history    []*healthSet
	reports    []*report
	superseded chan struct{}
}

// New returns a Monitor that reads objects once Run is called.
func New(client *objects.Client, c Catalog, o Options) *Monitor {
	rules := readRules(o.RuleFiles)
	m := &Monitor{
		client: client, catalog: c, rules: rules, judge: health.NewJudge(rules.Rulebook),
		logs: flowcontrol.NewTokenBucketPassiveRateLimiter(logsPerSecond, logBurst),
	}
	m.judges = judges{
		labels: sets.List(sets.New(o.Labels...)), slowTurn: make(chan struct{}, 1),
		standingOf: func(item objects.Item) verdict.Standing {
			return rules.StandingOf(m.judge.TypeOf(*item.Type), item.JSON(), client.Now())
		},
	}
	for _, name := range sets.List(sets.New(o.Categories...)) {
		m.categories = append(m.categories, newCategory(name, o.MaxObjects, rules))
	}
	m.published.Store(&publication{history: []*healthSet{{}}, superseded: make(chan struct{})})
	m.publish()
	return m
}

// State returns the recent sets, newest first, and a channel that is closed when there is a newer one.
func (m *Monitor) State() ([]*catalog.Set[*v1alpha1.CategoryHealth], <-chan struct{}) {
	p := m.published.Load()
	return p.history, p.superseded
}

// Run follows the categories until ctx is done. It only counts and publishes, and never waits for a verdict.
func (m *Monitor) Run(ctx context.Context) {
	if len(m.categories) == 0 {
		return
	}
	defer m.catalog.Watch()()
	m.follower = m.client.Follow(ctx, nil, objects.Query{Whole: m.judge.NeedsWhole, ChunkSize: pageSize})
	m.follower.Limit(limits)
	m.follower.Prepare(func(t objects.Type) objects.Preparer { return m.judges.of(&m.members[t.Name].backlog) })

	superseded := m.readCatalog()
	tick := time.NewTimer(untilTick())
	defer tick.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-superseded:
			superseded = m.readCatalog()
		case event := <-m.follower.Events:
			m.apply(event)
		case <-tick.C:
			m.tick()
			m.publish()
			tick.Reset(untilTick())
		}
	}
}

// untilTick goes by the wall clock. Replicas then publish the same states,
// and a watch can usually move between them even while objects change.
func untilTick() time.Duration {
	return time.Until(time.Now().Truncate(publishInterval).Add(publishInterval))
}

// publish makes what has changed visible.
func (m *Monitor) publish() {
	previous := m.published.Load()
	if len(previous.reports) > 0 && !slices.ContainsFunc(m.categories, func(c *category) bool { return c.changed }) {
		return
	}
	current := previous.history[0]
	next := &publication{history: previous.history, superseded: previous.superseded}
	var healths []*v1alpha1.CategoryHealth
	for _, c := range m.categories {
		r := c.report()
		next.reports = append(next.reports, r)
		object := current.Get(c.name)
		if object == nil || !reflect.DeepEqual(&object.Status, &r.status) {
			object = r.object()
		}
		healths = append(healths, object)
	}
	if set := current.Next(healths, time.Now()); set != current {
		next.history = slices.Concat([]*healthSet{set}, previous.history[:min(len(previous.history), maxHistory-1)])
		next.superseded = make(chan struct{})
		defer close(previous.superseded)
	}
	m.published.Store(next)
}
