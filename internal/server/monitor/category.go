// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

package monitor

import (
	"slices"
	"time"

	"k8s.io/klog/v2"

	"github.com/kube-categories/kube-categories/internal/objects"
	"github.com/kube-categories/kube-categories/pkg/apis/categories/v1alpha1"
)

// A category that is too large is listed again after a pause, which doubles within these bounds.
const (
	minPause = time.Minute
	maxPause = time.Hour
)

// ownResource would be judged by its own verdict, and could never become Ready again.
var ownResource = v1alpha1.Resource("categoryhealths").String()

// category is one of Options.Categories.
type category struct {
	name       string
	maxObjects int
	rules      *rules

	// discovered is set once discovery has been read, and outage while it cannot be.
	discovered, outage bool
	// membership is nil if the category does not exist.
	membership *v1alpha1.CategoryMembership
	types      []objects.Type

	// members are those that are followed, and byKind has them again by their kind.
	members []*member
	byKind  map[string][]*member
	// held is the number of their objects.
	held int
	// tallies lacks the kinds whose objects have changed since they were counted.
	tallies  map[string][]*tally
	tooLarge *overflow

	// changed is set when last may be out of date.
	changed bool
	last    *report
}

// overflow is what remains of a category that has passed its limit, until a retry finds that it fits.
type overflow struct {
	// tallies are from the moment at which the limit was last passed.
	tallies []*tally
	pause   time.Duration
	retryAt time.Time
}

func newCategory(name string, maxObjects int, rules *rules) *category {
	return &category{name: name, maxObjects: maxObjects, rules: rules, changed: true}
}

func (c *category) setMembership(membership *v1alpha1.CategoryMembership, outage bool) {
	c.discovered, c.outage, c.membership = true, outage, membership
	switch {
	case membership == nil:
		c.types, c.tooLarge = nil, nil
	case membership.Status.TooCostly:
		// Its members are not served, but they have not left it.
	default:
		before := len(c.types)
		c.types = nil
		for _, m := range membership.Status.Members {
			if slices.Contains(m.Verbs, "list") && m.Name != ownResource {
				c.types = append(c.types, objects.Type{Member: m})
			}
		}
		// Whoever narrows a category that is too large wants to see whether that was enough.
		if c.tooLarge != nil && len(c.types) < before {
			c.tooLarge.retryAt = time.Time{}
		}
	}
}

// wanted returns the types to follow, which are none while the category is too large.
func (c *category) wanted() []objects.Type {
	if c.overLimit() {
		c.pause()
	}
	if c.rules.unusable != nil || c.paused() {
		return nil
	}
	return c.types
}

func (c *category) overLimit() bool { return c.held > c.maxObjects }

func (c *category) pause() {
	if c.tooLarge == nil {
		c.tooLarge = &overflow{}
	}
	c.tooLarge.tallies = c.count()
	c.tooLarge.pause = min(max(2*c.tooLarge.pause, minPause), maxPause)
	c.tooLarge.retryAt = time.Now().Add(c.tooLarge.pause)
	klog.InfoS("A category has too many objects to follow", "category", c.name, "limit", c.maxObjects, "retryIn", c.tooLarge.pause)
}

func (c *category) paused() bool { return c.tooLarge != nil && time.Now().Before(c.tooLarge.retryAt) }

// needsFollow reports whether a pause must begin or end. A category can pass
// its limit without a batch, if it gains a member that another has read.
func (c *category) needsFollow() bool {
	return c.overLimit() || c.tooLarge != nil && !c.paused() && len(c.members) == 0
}

func (c *category) setMembers(members []*member) {
	c.members, c.held, c.changed = members, 0, true
	c.byKind, c.tallies = map[string][]*member{}, map[string][]*tally{}
	for _, m := range members {
		m.categories = append(m.categories, c)
		c.byKind[m.judgedAs.Kind] = append(c.byKind[m.judgedAs.Kind], m)
		c.held += len(m.objects)
	}
}

func (c *category) objectsChanged(kind string, added int) {
	delete(c.tallies, kind)
	for _, dependent := range runKinds[kind] {
		delete(c.tallies, dependent)
	}
	c.held += added
	c.changed = true
}

// count returns a tally for each member that has objects, in no order.
func (c *category) count() []*tally {
	var all []*tally
	for kind, members := range c.byKind {
		if _, ok := c.tallies[kind]; !ok {
			c.tallies[kind] = countKind(members, runs{cronJobs: c.byKind["CronJob"], jobs: c.byKind["Job"]})
		}
		all = append(all, c.tallies[kind]...)
	}
	return all
}

// fitsAgain reports whether a retry has listed all that it can, within the limit.
func (c *category) fitsAgain() bool {
	return !c.paused() && !c.overLimit() && len(c.members) == len(c.types) &&
		!slices.ContainsFunc(c.members, func(m *member) bool { return m.unreadable == notListed })
}
