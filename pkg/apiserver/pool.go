// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

package apiserver

import (
	"context"
	"errors"
	"math"
	"sync"
	"sync/atomic"

	"golang.org/x/sync/semaphore"
)

var (
	errPoolFull  = errors.New("all slots are taken")
	errShareUsed = errors.New("the user's slots are taken")
)

// pool hands out a fixed number of slots, and no more than a share of them to one user.
type pool struct {
	size, share int
	slots       *semaphore.Weighted
	taken       atomic.Int64

	mu sync.Mutex
	// users has an entry only while a user holds a slot or asks for one.
	users map[string]*userShare
}

type userShare struct {
	slots    *semaphore.Weighted
	requests int
}

func newPool(size, share int) *pool {
	return &pool{size: size, share: share, slots: semaphore.NewWeighted(int64(size)), users: map[string]*userShare{}}
}

// tryTake takes a slot if one is free.
func (p *pool) tryTake(user string) (release func(), err error) {
	return p.takeWith(user, math.MaxInt, func(s *semaphore.Weighted) bool { return s.TryAcquire(1) })
}

// take waits for a slot, in order of arrival, until ctx is done. It does not
// wait if the user has maxRequests that hold a slot or wait for one.
func (p *pool) take(ctx context.Context, user string, maxRequests int) (release func(), err error) {
	return p.takeWith(user, maxRequests, func(s *semaphore.Weighted) bool { return s.Acquire(ctx, 1) == nil })
}

// takeExtra always succeeds. It counts as a taken slot, but leaves as many free as there were.
func (p *pool) takeExtra() (release func()) {
	p.taken.Add(1)
	return func() { p.taken.Add(-1) }
}

// wanted reports whether a waiting request could go ahead if user gave up a slot.
func (p *pool) wanted(user string) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	demand := 0
	for name, share := range p.users {
		if name == user && share.requests > p.share {
			return true
		}
		demand += min(share.requests, p.share)
	}
	return demand > p.size
}

// takeWith asks the user's share first, so that one user's backlog does not queue ahead of others.
func (p *pool) takeWith(user string, maxRequests int, acquire func(*semaphore.Weighted) bool) (release func(), err error) {
	share, requests := p.count(user, 1)
	if requests > maxRequests || !acquire(share) {
		p.count(user, -1)
		return nil, errShareUsed
	}
	leave := func() {
		share.Release(1)
		p.count(user, -1)
	}
	if !acquire(p.slots) {
		leave()
		return nil, errPoolFull
	}
	p.taken.Add(1)
	return func() {
		p.slots.Release(1)
		leave()
		p.taken.Add(-1)
	}, nil
}

// count adds to the user's requests, and returns the user's slots and the new count.
func (p *pool) count(user string, requests int) (*semaphore.Weighted, int) {
	p.mu.Lock()
	defer p.mu.Unlock()
	share := p.users[user]
	if share == nil {
		share = &userShare{slots: semaphore.NewWeighted(int64(p.share))}
		p.users[user] = share
	}
	share.requests += requests
	if share.requests == 0 {
		delete(p.users, user)
	}
	return share.slots, share.requests
}
