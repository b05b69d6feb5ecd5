// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

package await

import (
	"fmt"
	"io"
	"maps"
	"slices"
	"strconv"
	"testing"
	"testing/synctest"
	"time"

	gocmp "github.com/google/go-cmp/cmp"
	"k8s.io/apimachinery/pkg/watch"

	"github.com/kube-categories/kube-categories/internal/cluster"
	"github.com/kube-categories/kube-categories/internal/health"
	"github.com/kube-categories/kube-categories/internal/health/assess"
	"github.com/kube-categories/kube-categories/internal/health/verdict"
	"github.com/kube-categories/kube-categories/internal/objects"
	"github.com/kube-categories/kube-categories/internal/objects/unreadable"
	"github.com/kube-categories/kube-categories/internal/output"
	"github.com/kube-categories/kube-categories/internal/selection"
	"github.com/kube-categories/kube-categories/pkg/catalog"
)

const (
	seeds = 40
	steps = 120
	// A step never coincides with a tick, so that a wait's success can be held against one state of the model.
	stepInterval = 310*time.Millisecond + time.Microsecond
)

func sea(t *testing.T) *selection.Selection {
	t.Helper()
	s := &selection.Selection{}
	if err := s.Parse([]string{"sea"}); err != nil {
		t.Fatal(err)
	}
	return s
}

// versionOf is zero for the zero Item.
func versionOf(item objects.Item) int {
	version, _ := strconv.Atoi(item.Metadata().ResourceVersion)
	return version
}

func TestFollowerComesToEqualTheServer(t *testing.T) {
	for seed := range uint64(seeds) {
		synctest.Test(t, func(t *testing.T) {
			m, seen, last := newModel(seed), map[string]string{}, map[string]objects.Item{}
			follower := m.client(t).Follow(t.Context(), nil, objects.Query{ChunkSize: 2, Whole: func(objects.Type) bool { return true }})
			receive := func(d time.Duration) {
				follower.Set(objects.TypesIn(catalog.Build(m.doc, nil, time.Now()).Category("sea").Status.Members, ""))
				for timeout := time.After(d); ; {
					select {
					case <-timeout:
						return
					case event := <-follower.Events:
						b, _ := event.(objects.Batch)
						for _, item := range b.Items {
							key := b.Type.Resource + item.Key()
							if _, known := seen[key]; known == (b.Event == watch.Added) {
								t.Errorf("seed %d: %s %s out of order", seed, b.Event, key)
							}
							if old := last[key]; b.Event == watch.Modified && old.UID != item.UID || b.Event != watch.Deleted && versionOf(item) <= versionOf(old) {
								t.Errorf("seed %d: %s %s after %s", seed, b.Event, item.JSON(), old.JSON())
							}
							last[key] = item
							if seen[key] = string(item.JSON()); b.Event == watch.Deleted {
								delete(seen, key)
							}
						}
					}
				}
			}
			for range steps {
				m.do(m.step)
				receive(stepInterval)
			}
			m.do(func() { m.refusal, m.faulty = 0, false })
			// A type that has never been allowed waits longer.
			receive(time.Minute)

			want := map[string]string{}
			for resource, all := range m.objects {
				for name, o := range all {
					want[resource+"/"+name] = o.encode()
				}
			}
			if diff := gocmp.Diff(want, seen); diff != "" {
				t.Errorf("seed %d: -server +follower:\n%s", seed, diff)
			}
		})
	}
}

// options are the flags of a wait.
type options struct {
	Goal                 assess.Goal
	Allow                health.Tolerance
	Min                  int
	Settle               time.Duration
	IgnoreNotFound, Once bool
}

// start begins a wait. Its result comes with the number of objects that then stood in the way.
func (m *model) start(t *testing.T, o options, changes ...func(*Waiter)) (done <-chan Result, obstacles *int) {
	t.Helper()
	poller, err := cluster.Poll(t.Context(), m, nil)
	if err != nil {
		t.Fatal(err)
	}
	console := output.NewConsole(io.Discard, io.Discard)
	o.Goal.Min, o.Goal.Allow = o.Min, o.Allow
	w := &Waiter{
		Options: Options{Settle: o.Settle, Once: o.Once, IgnoreNotFound: o.IgnoreNotFound}, Discovery: poller,
		Assessor: &assess.Assessor{
			Selection: sea(t), Goal: &o.Goal, Client: m.client(t), Query: objects.Query{ChunkSize: 2},
			Judge: health.NewJudge(verdict.NewRulebook()), Trouble: poller.Trouble,
		},
		OnListing:  func(int) (step, stop func()) { return func() {}, func() {} },
		Unreadable: &unreadable.Tracker{Report: &unreadable.Report{Warn: console.Warn, Note: console.Note}},
	}
	for _, change := range changes {
		change(w)
	}
	results, obstacles := make(chan Result, 1), new(0)
	go func() {
		result, _ := w.Run(t.Context(), func(string) {})
		m.mu.Lock()
		defer m.mu.Unlock()
		for _, all := range m.objects {
			for _, object := range all {
				if !object.ready || o.Goal.Delete {
					*obstacles++
				}
			}
		}
		results <- result
	}()
	return results, obstacles
}

func TestWaitNeverSucceedsEarly(t *testing.T) {
	for seed := range uint64(seeds) {
		synctest.Test(t, func(t *testing.T) {
			m, goal := newModel(seed), assess.Goal{Delete: seed%4 == 0}
			m.put("fish0", "n0", false)
			done, obstacles := m.start(t, options{Goal: goal})
			for range steps {
				time.Sleep(stepInterval)
				m.do(func() {
					// An obstacle moves on as the last one clears, mostly to a type that nobody is watching.
					if m.step(); m.rng.IntN(2) == 0 {
						m.clear(goal)
						m.put(fmt.Sprint("fish", m.rng.IntN(len(m.objects))), "n0", false)
					}
				})
			}
			m.do(func() {
				m.refusal, m.faulty = 0, false
				m.clear(goal)
			})
			select {
			case result := <-done:
				if !result.Met || *obstacles > 0 {
					t.Errorf("seed %d: got %+v with %d objects in the way", seed, result, *obstacles)
				}
			case <-time.After(time.Minute):
				t.Errorf("seed %d: the wait goes on", seed)
			}
		})
	}
}

// clear makes every object meet the goal.
func (m *model) clear(goal assess.Goal) {
	for _, resource := range slices.Sorted(maps.Keys(m.objects)) {
		for _, o := range m.snapshot(resource, "").objects {
			if goal.Delete {
				m.remove(resource, o.name)
			} else if !o.ready {
				m.put(resource, o.name, true)
			}
		}
	}
}

func TestWaitWatchesOnlyWhatItWaitsOn(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		m := newModel(0)
		m.put("fish0", "a", false)
		m.put(m.join(), "b", false)
		m.put(m.join(), "c", true)
		done, _ := m.start(t, options{Min: 1})
		for _, step := range []struct {
			change  func()
			watches int
		}{
			{func() {}, 2},
			{func() { m.put("fish0", "a", true) }, 1},
			{func() { m.put("fish1", "b", true) }, 0},
		} {
			m.do(step.change)
			time.Sleep(time.Second)
			m.do(func() {
				if len(m.watches) != step.watches || (len(done) == 1) != (step.watches == 0) {
					t.Errorf("got %d watches and %d results, want %d watches", len(m.watches), len(done), step.watches)
				}
			})
		}
	})
}

func TestSettleBeginsAnewAfterAnyLapse(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		m := newModel(0)
		m.put("fish0", "a", true)
		began := time.Now()
		done, _ := m.start(t, options{Settle: 10 * time.Second})
		time.Sleep(7*time.Second + time.Millisecond)
		m.do(func() {
			m.put("fish0", "a", false)
			m.put("fish0", "a", true)
		})
		if result, took := <-done, time.Since(began); !result.Met || took < 17*time.Second || took > 19*time.Second {
			t.Errorf("got %+v after %s", result, took)
		}
	})
}

func TestSettleCountsNoTimeOnASilentLink(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		m := newModel(0)
		m.put("fish0", "a", true)
		began := time.Now()
		done, _ := m.start(t, options{Settle: 30 * time.Second})
		time.Sleep(27500*time.Millisecond + time.Millisecond)
		m.do(func() {
			m.link = make(chan struct{})
			m.put("fish0", "a", false)
		})
		time.Sleep(4500 * time.Millisecond)
		m.do(func() { m.put("fish0", "a", true) })
		time.Sleep(time.Second)
		m.do(func() { close(m.link) })
		if result, took := <-done, time.Since(began); !result.Met || took < 62*time.Second {
			t.Errorf("got %+v after %s", result, took)
		}
	})
}
