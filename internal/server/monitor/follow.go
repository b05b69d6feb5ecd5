// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

package monitor

import (
	"slices"

	"k8s.io/klog/v2"

	"github.com/kube-categories/kube-categories/internal/objects"
)

// readCatalog takes up the newest snapshot, and returns a channel that is closed when there is a newer one.
func (m *Monitor) readCatalog() <-chan struct{} {
	state := m.catalog.State()
	if len(state.History) > 0 {
		m.doc = state.History[0].Document
		for _, c := range m.categories {
			c.setMembership(state.History[0].Categories.Get(c.name), state.Outage != nil)
		}
		m.follow()
	}
	return state.Superseded
}

// follow makes the members those that the categories now want. Categories share a member that they have in common.
func (m *Monitor) follow() {
	m.judge.Learn(m.doc)
	m.rules.check(m.doc)

	var types, rejudged []objects.Type
	members := map[string]*member{}
	for _, c := range m.categories {
		var own []*member
		for _, t := range c.wanted() {
			if members[t.Name] == nil {
				kept, judgedAs := m.members[t.Name], m.judge.TypeOf(t)
				switch {
				case kept == nil:
					kept = newMember(t.Name, judgedAs)
				case kept.judgedAs != judgedAs:
					kept.judgedAs = judgedAs
					if kept.unreadable == "" || kept.unreadable == behind {
						kept.setUnreadable(notListed, m.client.Now())
					}
					rejudged = append(rejudged, t)
				}
				kept.categories = nil
				members[t.Name], types = kept, append(types, t)
			}
			own = append(own, members[t.Name])
		}
		c.setMembers(own)
	}
	m.members = members
	m.follower.Set(types)
	for _, t := range rejudged {
		m.follower.Resend(t)
	}
}

func (m *Monitor) apply(event objects.Event) {
	now := m.client.Now()
	switch e := event.(type) {
	case judgedBatch:
		member := m.members[e.Type.Name]
		member.apply(e, now)
		if slices.ContainsFunc(member.categories, (*category).overLimit) {
			m.follow()
		}
	case objects.Synced:
		member := m.members[e.Type.Name]
		member.refusals.synced()
		member.setUnreadable("", now)
	case objects.Expired:
		m.members[e.Type.Name].setUnreadable(notListed, now)
	case objects.Failure:
		member := m.members[e.Type.Name]
		member.setUnreadable(member.refusals.reasonFor(e.Err), now)
		if !member.logged && m.logs.TryAccept() {
			member.logged = true
			klog.ErrorS(e.Err, "Cannot follow a member's objects", "resource", member.name)
		}
	}
}

// tick takes up what time alone has changed.
func (m *Monitor) tick() {
	if slices.ContainsFunc(m.categories, (*category).needsFollow) {
		m.follow()
	}
	now := m.client.Now()
	for _, member := range m.members {
		member.age(now)
		member.checkBacklog(now)
	}
}
