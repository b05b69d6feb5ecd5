// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

package objects

import (
	"context"
	"sync"
	"time"

	"golang.org/x/sync/semaphore"
	"k8s.io/apimachinery/pkg/util/wait"
)

// slowPage is how long a page may keep its slot. Types that hang would otherwise take them all.
const slowPage = 2 * time.Second

// Limits suit a Follower that runs for months, with a client that has no limit of its own.
type Limits struct {
	// Pages is how many pages are read at once. Types whose last list failed share as many again.
	Pages int64
	// WatchSpacing is the least mean time between two renewals of watches, over all types. Watches are as short as
	// that allows, because a dead one is found only when it is due to end.
	WatchSpacing time.Duration
}

// Limit applies limits. It must be called before the Follower has a type.
func (f *Follower) Limit(l Limits) {
	f.pages, f.retriedPages = semaphore.NewWeighted(l.Pages), semaphore.NewWeighted(l.Pages)
	f.watchSpacing = l.WatchSpacing
}

// waitForSlot returns when a page may be read, or ctx is done.
func (m *mirror) waitForSlot(ctx context.Context) (release func()) {
	slots := m.pages
	if m.listFailed {
		slots = m.retriedPages
	}
	if slots == nil || slots.Acquire(ctx, 1) != nil {
		return func() {}
	}
	free := sync.OnceFunc(func() { slots.Release(1) })
	timer := time.AfterFunc(slowPage, free)
	return func() {
		timer.Stop()
		free()
	}
}

// serverHasRestarted reports whether a failed type should list without trying to resume its watch. A restarted
// server resumes no watch, and each try would make it load a type. Lists are paced, and watches are not.
func (m *mirror) serverHasRestarted() bool {
	return m.pages != nil && m.fault != nil && m.refusedDials.Load() > m.refusedBeforeList
}

// watchTimeout returns how long the next watch should last.
func (f *Follower) watchTimeout() time.Duration {
	switch {
	case !f.client.pings.Load():
		return wait.Jitter(shortWatch, 0.3)
	case f.watchSpacing > 0:
		return wait.Jitter(min(max(f.watchSpacing*time.Duration(f.size.Load()), shortWatch), longWatch), 1)
	}
	return wait.Jitter(longWatch, 1)
}
