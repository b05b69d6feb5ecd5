// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

package monitor

import (
	"time"

	"k8s.io/apimachinery/pkg/watch"

	"github.com/kube-categories/kube-categories/internal/health/verdict"
)

// member is a type that is followed. All but its backlog belongs to Monitor.Run.
type member struct {
	name string
	// judgedAs is what the verdicts took the type to be. If that changes, so may they.
	judgedAs   verdict.Type
	categories []*category
	// objects is keyed by objects.Item.Key.
	objects map[string]object
	// due, unless it is zero, is no later than the first change that time alone will bring to an object.
	due time.Time

	// unreadable, unless it is empty, is why objects may have been wrong since lostAt.
	unreadable string
	lostAt     time.Time
	refusals   refusals
	// logged is set once the error behind unreadable is in the log.
	logged bool

	backlog backlog
}

func newMember(name string, judgedAs verdict.Type) *member {
	return &member{name: name, judgedAs: judgedAs, objects: map[string]object{}, unreadable: notListed}
}

func (m *member) apply(batch judgedBatch, now time.Time) {
	lastSeen := now
	if m.unreadable != "" {
		lastSeen = m.lostAt
	}
	before, changed := len(m.objects), false
	for key, o := range batch.objects {
		if batch.Event == watch.Deleted {
			delete(m.objects, key)
			changed = true
			continue
		}
		old := m.objects[key]
		o = o.after(old, lastSeen, now)
		m.put(key, o)
		changed = changed || o.present != old.present
	}
	// Most changes to objects change no verdict.
	if changed {
		m.objectsChanged(len(m.objects) - before)
	}
}

func (m *member) put(key string, o object) {
	m.objects[key] = o
	if o.future != nil && (m.due.IsZero() || o.future.at.Before(m.due)) {
		m.due = o.future.at
	}
}

// age makes the changes that are due, such as the expiry of a certificate.
func (m *member) age(now time.Time) {
	if m.due.IsZero() || now.Before(m.due) {
		return
	}
	m.due = time.Time{}
	for key, o := range m.objects {
		for o.future != nil && !now.Before(o.future.at) {
			o = o.future.becomes.after(o, o.future.at, o.future.at)
		}
		m.put(key, o)
	}
	m.objectsChanged(0)
}

func (m *member) objectsChanged(added int) {
	for _, c := range m.categories {
		c.objectsChanged(m.judgedAs.Kind, added)
	}
}

// checkBacklog makes a member that is otherwise sound unreadable while it is behind.
func (m *member) checkBacklog(now time.Time) {
	switch isBehind := m.backlog.isBehind(); {
	case isBehind && m.unreadable == "":
		m.setUnreadable(behind, now)
	case !isBehind && m.unreadable == behind:
		m.setUnreadable("", now)
	}
}

func (m *member) setUnreadable(reason string, now time.Time) {
	if reason == m.unreadable {
		return
	}
	if m.unreadable == "" {
		m.lostAt = now
	}
	m.unreadable, m.logged = reason, false
	for _, c := range m.categories {
		c.changed = true
	}
}
