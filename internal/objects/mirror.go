// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

package objects

import (
	"context"
	"errors"
	"slices"
	"sync/atomic"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	utilnet "k8s.io/apimachinery/pkg/util/net"
	"k8s.io/apimachinery/pkg/util/wait"
)

// mirror follows one type. client-go's reflector cannot carry tables, and logs the errors that we must name.
type mirror struct {
	*Follower
	// current changes with the type's preferred version.
	current atomic.Pointer[Type]
	prepare Preparer
	// A Follower's first lists come in order. This type sends nothing until the one before it closes previous, and
	// lets the next one send by calling releaseNext. A type that was added later has no previous.
	previous          <-chan struct{}
	releaseNext, stop func()
	// Follower.CatchUp and Follower.Resend set these flags, and end the open watch with cancelWatch so that run
	// sees them. A flag is cleared when its request is taken up.
	catchUp, resend atomic.Bool
	cancelWatch     atomic.Pointer[context.CancelCauseFunc]

	// known holds the last state of each object that is kept, and unsent the changes that have yet to be passed on.
	known   map[string]Item
	unsent  []Batch
	columns []metav1.TableColumnDefinition
	// listed is false if the next attempt must list. Otherwise it watches from version.
	listed  bool
	version string
	// refusedBeforeList is the value of refusedDials when the last list began. If that has grown since, the server
	// has been down in between.
	refusedBeforeList int64
	// worked is set once the type has been listed. fault is how it last failed, or nil once it is synced again.
	worked bool
	fault  *fault
	// polled is set if the last attempt could not watch, and listFailed if the last page could not be read.
	polled, listFailed bool
	// wasted is how many bytes the lists have read that failed since the last good one.
	wasted int
}

// run returns when ctx is done, or when more attempts would be of no use.
func (m *mirror) run(ctx context.Context) {
	for pause := minPause; ctx.Err() == nil; pause *= 2 {
		start, version, wastedBefore := time.Now(), m.version, m.wasted
		if m.resend.Swap(false) {
			m.forgetVersions()
			m.send(ctx, Expired{*m.current.Load()})
		}
		err := m.attempt(ctx, m.current.Load())
		// The pause starts over after any progress: a new version, an attempt that lasted, or any answer after a
		// failure, even a 410.
		if err == nil && (m.listed && m.version != version || m.fault != nil) || time.Since(start) > maxPause {
			pause = minPause
		}
		if err == nil || ctx.Err() != nil {
			pause = min(pause, maxPause)
			sleep(ctx, wait.Jitter(pause/2, 1))
			continue
		}
		if utilnet.IsConnectionRefused(err) {
			m.refusedDials.Add(1)
		}
		m.send(ctx, Failure{*m.current.Load(), err})
		m.releaseNext()
		if errors.Is(err, ErrNoWatch) {
			if !m.query.KeepObjects {
				m.known = nil
			}
			return
		}
		m.fault = &fault{refused: isRefusal(err) && !m.worked && !m.query.Poll, silent: errors.Is(err, ErrSilent)}
		if status, ok := errors.AsType[*apierrors.StatusError](err); ok {
			m.fault.code = status.Status().Code
		}
		pause = min(pause, maxRefusedPause)
		if !m.fault.refused {
			pause = min(pause, maxPause)
		}
		sleep(ctx, max(requestedDelay(err), m.pauseForWaste(wastedBefore)))
		m.pacer.wait(ctx, *m.fault, pause)
	}
}

// pauseForWaste slows down a type whose lists read much and then fail, the more the longer that goes on.
// An attempt that read nothing, as while the server is down, is cheap to repeat.
func (m *mirror) pauseForWaste(before int) time.Duration {
	if m.wasted == before {
		return 0
	}
	return min(time.Duration(m.wasted/wastedBytesPerSecond)*time.Second, maxRefusedPause)
}

// isRefusal reports whether the same request is likely to fail again.
func isRefusal(err error) bool {
	return apierrors.IsForbidden(err) || apierrors.IsBadRequest(err) || apierrors.IsMethodNotSupported(err)
}

// attempt lists if need be, and then watches until the watch ends.
func (m *mirror) attempt(ctx context.Context, t *Type) error {
	watchable, lists := slices.Contains(t.Verbs, "watch"), !m.listed || m.serverHasRestarted()
	if lists {
		m.listed, m.refusedBeforeList = false, m.refusedDials.Load()
		if err := m.list(ctx, t); err != nil {
			return err
		}
		if !watchable && !m.query.Poll {
			return ErrNoWatch
		}
		m.synced(ctx, t)
	}
	var err error
	if watchable {
		err = m.watch(ctx, t)
	}
	m.polled = !watchable || isRefusal(err) && m.query.Poll
	if m.polled && lists {
		m.pacer.wait(ctx, polling, 0)
	}
	expired := isExpired(err) || apierrors.HasStatusCause(err, metav1.CauseTypeResourceVersionTooLarge)
	if expired {
		m.send(ctx, Expired{*t})
	}
	if m.polled || expired {
		m.listed, err = false, nil
	}
	return err
}

// forgetVersions makes the next attempt list, and find every object changed.
func (m *mirror) forgetVersions() {
	m.listed = false
	for key, item := range m.known {
		item.version = "unknown"
		m.known[key] = item
	}
}

func (m *mirror) synced(ctx context.Context, t *Type) {
	if m.fault != nil {
		m.pacer.over(*m.fault)
	}
	m.worked, m.fault = true, nil
	m.send(ctx, Synced{*t, m.polled})
	m.releaseNext()
}
