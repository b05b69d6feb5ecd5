// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

package objects

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strconv"
	"sync"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/watch"
)

const (
	// A watch asks to last between longWatch and twice that. Without HTTP/2 pings, a dead connection shows only
	// when a watch does not end on time, so it then asks for about shortWatch.
	longWatch  = 5 * time.Minute
	shortWatch = 30 * time.Second
	overdue    = 5 * time.Second
	// settleTime is how long a watch must stay open to count as working. One can open and fail at once.
	settleTime = time.Second
	// catchUpWatch is the shortest watch that can be asked for.
	catchUpWatch = time.Second
	// maxEventBytes is far more than etcd stores, and guards against an extension server.
	maxEventBytes = 32 << 20
)

var (
	errEmptyWatch  = errors.New("the server ends each watch at once")
	errLargeEvent  = errors.New("an event is larger than 32 MiB")
	errInterrupted = errors.New("the watch gives way to another request")
	// ErrSilent is the failure of a type whose watch is open, but passes nothing on.
	ErrSilent = errors.New("the server has gone silent")
)

func (m *mirror) interruptWatch() {
	if cancel := m.cancelWatch.Load(); cancel != nil {
		(*cancel)(errInterrupted)
	}
}

// watch passes on each change since the mirror's version, until the watch ends.
func (m *mirror) watch(ctx context.Context, t *Type) error {
	open, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	m.cancelWatch.Store(&cancel)
	switch {
	case m.resend.Load():
		return nil
	case m.fault != nil && m.fault.silent:
		// A silent watch opens like any other, so the type has recovered only once a watch ends on time.
		err := m.watchFor(ctx, ctx, t, catchUpWatch)
		if err == nil {
			m.synced(ctx, t)
		}
		return err
	case !m.catchUp.Swap(false):
		if err := m.watchFor(ctx, open, t, m.watchTimeout()); !errors.Is(err, errInterrupted) {
			return err
		}
		return nil
	}
	began := time.Now()
	if err := m.watchFor(ctx, ctx, t, catchUpWatch); err != nil {
		m.catchUp.Store(true)
		return err
	}
	m.send(ctx, CaughtUp{*t, began})
	return nil
}

// watchFor makes one watch. Cancelling open ends the request, but the events that have arrived are still
// passed on. Cancelling ctx drops those too.
func (m *mirror) watchFor(ctx, open context.Context, t *Type, timeout time.Duration) error {
	r := request{Type: t, Query: &m.query, params: map[string]string{
		"watch": "true", "allowWatchBookmarks": "true", "resourceVersion": m.version, "timeoutSeconds": strconv.Itoa(int(timeout.Seconds())),
	}}
	open, cancel := context.WithCancelCause(open)
	defer cancel(nil)
	return m.client.do(open, r, func(body io.Reader, detach func()) error {
		detach()
		defer time.AfterFunc(timeout+overdue, func() { cancel(ErrSilent) }).Stop()
		if m.fault != nil && !m.fault.silent {
			settling, stop := context.WithCancel(ctx)
			var sender sync.WaitGroup
			defer sender.Wait()
			defer stop()
			sender.Go(func() {
				if sleep(settling, settleTime) {
					m.synced(ctx, t)
				}
			})
		}
		limited := &io.LimitedReader{R: body}
		opened, decoder := time.Now(), json.NewDecoder(limited)
		for empty := true; ; empty = false {
			limited.N = maxEventBytes
			var event metav1.WatchEvent
			switch err := decoder.Decode(&event); {
			case err != nil && limited.N == 0:
				return errLargeEvent
			case errors.Is(err, io.EOF) && empty && time.Since(opened) < min(settleTime, timeout/2):
				return errEmptyWatch
			case errors.Is(err, io.EOF):
				return nil
			case err != nil:
				return err
			}
			if err := m.handle(ctx, r, event); err != nil {
				return err
			}
		}
	})
}

func (m *mirror) handle(ctx context.Context, r request, event metav1.WatchEvent) error {
	if watch.EventType(event.Type) == watch.Error {
		var status metav1.Status
		if err := json.Unmarshal(event.Object.Raw, &status); err != nil {
			return fmt.Errorf("decoding an event: %w", err)
		}
		return &apierrors.StatusError{ErrStatus: status}
	}
	page, err := r.decodeEvent(event.Object.Raw)
	if err != nil {
		return err
	}
	m.version = cmp.Or(page.ResourceVersion, m.version)
	for _, item := range page.items {
		m.version = cmp.Or(item.version, m.version)
	}
	if watch.EventType(event.Type) == watch.Bookmark {
		page.items = nil
	}
	m.apply(watch.EventType(event.Type), page)
	m.flush(ctx)
	return nil
}
