// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

package catalog

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/kube-categories/kube-categories/pkg/discovery"
)

// fakeSource takes latency to return what it held when the reading began. It
// fails while it holds nothing.
type fakeSource struct {
	doc      atomic.Pointer[discovery.Document]
	latency  atomic.Int64
	readings atomic.Int64
}

var errDown = errors.New("down")

func (s *fakeSource) Read(ctx context.Context) (*discovery.Document, error) {
	s.readings.Add(1)
	doc := s.doc.Load()
	if latency := time.Duration(s.latency.Load()); latency > 0 {
		select {
		case <-time.After(latency):
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
	if doc == nil {
		return nil, errDown
	}
	return doc, nil
}

func (s *fakeSource) serve(category string) {
	s.doc.Store(document(groupVersion("", "v1", kind("Pod", category))))
}

// readingsIn lets time pass and counts the readings that began in it.
func (s *fakeSource) readingsIn(d time.Duration) int64 {
	synctest.Wait()
	before := s.readings.Load()
	time.Sleep(d)
	synctest.Wait()
	return s.readings.Load() - before
}

func withRefresher(t *testing.T, test func(*testing.T, *fakeSource, *Refresher)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		source := &fakeSource{}
		source.serve("old")
		r := NewRefresher(source, DefaultRefresherOptions())
		go r.Run(t.Context())
		synctest.Wait()
		test(t, source, r)
	})
}

func TestCallersShareTheNextReadingNotTheCurrent(t *testing.T) {
	withRefresher(t, func(t *testing.T, source *fakeSource, r *Refresher) {
		source.latency.Store(int64(time.Second))
		start, before := time.Now(), source.readings.Load()
		var wg sync.WaitGroup
		fresh := func(want string) {
			wg.Go(func() {
				if s, err := r.Fresh(t.Context()); err != nil || s.Category(want) == nil {
					t.Errorf("want the category %q, got %v", want, err)
				}
			})
			synctest.Wait()
		}
		fresh("old")
		source.serve("new")

		// The first in line for the next reading gives up.
		impatient, cancel := context.WithTimeout(t.Context(), time.Millisecond)
		defer cancel()
		if _, err := r.Fresh(impatient); !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("got %v, want the caller's own deadline", err)
		}
		for range 50 {
			fresh("new")
		}
		wg.Wait()
		if readings, took := source.readings.Load()-before, time.Since(start); readings != 2 || took != 2*time.Second {
			t.Errorf("got %d readings in %v, want 2 back to back", readings, took)
		}
	})
}

func TestHungReadingTimesOut(t *testing.T) {
	withRefresher(t, func(t *testing.T, source *fakeSource, r *Refresher) {
		source.latency.Store(int64(time.Hour))
		if _, err := r.Fresh(t.Context()); !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("got %v, want a timeout", err)
		}
		source.latency.Store(0)
		if _, err := r.Fresh(t.Context()); err != nil {
			t.Errorf("did not recover: %v", err)
		}
	})
}

func TestPollIntervals(t *testing.T) {
	withRefresher(t, func(t *testing.T, source *fakeSource, r *Refresher) {
		want := func(when string, perMinute int64) {
			t.Helper()
			if got := source.readingsIn(time.Minute); got != perMinute {
				t.Errorf("%s: %d readings a minute, want %d", when, got, perMinute)
			}
		}
		want("idle", 2)
		first, second := r.Watch(), r.Watch()
		want("two watchers", 60)
		first()
		first()
		want("one watcher", 60)

		source.doc.Store(&discovery.Document{})
		time.Sleep(time.Second)
		want("without ETags", 6)

		source.serve("old")
		time.Sleep(10 * time.Second)
		second()
		want("idle again", 2)

		source.doc.Store(nil)
		_, _ = r.Fresh(t.Context())
		want("backing off from 250ms", 7)
	})
}

func TestOutageIsAnnouncedAfterAMinute(t *testing.T) {
	withRefresher(t, func(t *testing.T, source *fakeSource, r *Refresher) {
		defer r.Watch()()
		healthy, start := r.State(), time.Now()
		source.doc.Store(nil)
		<-healthy.Superseded
		failed := r.State()
		if took := time.Since(start); !errors.Is(failed.Outage, errDown) || took < time.Minute || took > 63*time.Second {
			t.Errorf("got %v after %v", failed.Outage, took)
		}
		source.serve("old")
		<-failed.Superseded
		if state := r.State(); state.Outage != nil || state.History[0].Categories != healthy.History[0].Categories {
			t.Errorf("after recovery: %+v", state)
		}
	})
}
