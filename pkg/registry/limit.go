// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

package registry

import (
	"fmt"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
)

// WatchLimit bounds the open watches of all resources together. The generic
// server's limit on requests in flight does not cover watches.
type WatchLimit struct {
	slots chan struct{}
}

// NewWatchLimit returns a limit of n open watches.
func NewWatchLimit(n int) *WatchLimit {
	return &WatchLimit{slots: make(chan struct{}, n)}
}

// Open returns the number of open watches.
func (l *WatchLimit) Open() int { return len(l.slots) }

func (l *WatchLimit) acquire() error {
	select {
	case l.slots <- struct{}{}:
		return nil
	default:
		return apierrors.NewTooManyRequests(fmt.Sprintf("this replica has reached its limit of %d open watches (--max-watches)", cap(l.slots)), 1)
	}
}

func (l *WatchLimit) release() { <-l.slots }
