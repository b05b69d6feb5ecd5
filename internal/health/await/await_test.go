// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

package await

import (
	"errors"
	"net/http"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/kube-categories/kube-categories/internal/health"
	"github.com/kube-categories/kube-categories/internal/health/assess"
	"github.com/kube-categories/kube-categories/internal/health/verdict"
	"github.com/kube-categories/kube-categories/internal/selection"
	"github.com/kube-categories/kube-categories/pkg/discovery"
)

// breakExtension adds a group whose types cannot be learned.
func (m *model) breakExtension() {
	m.doc = &discovery.Document{
		Conditional:   true,
		GroupVersions: append(slices.Clone(m.doc.GroupVersions), discovery.GroupVersion{Group: "down.example.com", Version: "v1", Unavailable: true}),
	}
}

func goal(t *testing.T, parts ...string) (g assess.Goal) {
	for _, part := range parts {
		if err := g.Set(part); err != nil {
			t.Fatal(err)
		}
	}
	return g
}

func named(t *testing.T, args ...string) func(*Waiter) {
	objects, err := selection.ParseObjects(args)
	if err != nil {
		t.Fatal(err)
	}
	return func(w *Waiter) {
		w.Assessor.Selection = &selection.Named{Objects: objects}
	}
}

func TestWaitEndsOnlyOnWhatItHasSeen(t *testing.T) {
	const orMore = ", but there may be more"
	deletion := options{Goal: assess.Goal{Delete: true}}
	inShop := func(w *Waiter) {
		w.Assessor.Namespace, w.Assessor.Selection.(*selection.Selection).Namespace = "shop", "shop"
	}
	ignoreForbidden := func(w *Waiter) { w.Assessor.Goal.IgnoreForbidden = true }
	// The second type keeps the category in being.
	blocked := func(m *model) {
		m.put("fish0", "a", false)
		m.join()
	}
	leave := func(m *model) {
		m.outside["fish0"] = true
		m.discover()
	}
	// No watch shows the objects go.
	deleteCRD := func(m *model) {
		m.deleted["fish0"] = true
		m.unserve("fish0")
	}
	family := func(m *model) {
		m.put("fish0", "web", true)
		m.put("fish0", "web-other", false)
		m.put(m.join(), "web-1", true)
		m.put(m.join(), "pod", false)
		m.put("fish2", "other", false)
		m.own("fish0/web", "fish1/web-1")
		m.own("fish1/web-1", "fish2/pod")
		m.own("fish0/web-other", "fish2/other")
	}
	removeOwners := func(m *model) {
		m.remove("fish0", "web")
		m.remove("fish1", "web-1")
	}
	for name, test := range map[string]struct {
		options options
		waiter  func(*Waiter)
		// before comes before the wait, and later four minutes into it.
		before, later func(*model)
		want          Result
	}{
		"a type joins during the listing": {
			before: func(m *model) { m.meanwhile = func() { m.put(m.join(), "a", false) } },
			want:   Result{Progress: "0 of 1 ready"},
		},
		"an object comes in a type that is not watched": {
			before: func(m *model) { m.put(m.join(), "a", false) },
			later: func(m *model) {
				m.put("fish0", "b", false)
				m.put("fish1", "a", true)
			},
			want: Result{Progress: "1 of 2 ready"},
		},
		"an object that --min counted has gone": {
			options: options{Min: 2},
			before: func(m *model) {
				m.put("fish0", "a", true)
				m.put(m.join(), "b", false)
			},
			later: func(m *model) {
				m.remove("fish0", "a")
				m.put("fish1", "b", true)
			},
			want: Result{Progress: "1 of 1 ready, and at least 2 must exist"},
		},
		"discovery fails after the listing": {
			before: func(m *model) { m.meanwhile = func() { m.outage = errors.New("away") } },
			want:   Result{Incomplete: true, Progress: "0 of 0 ready" + orMore},
		},
		"an extension is down": {
			options: deletion, before: (*model).breakExtension,
			want: Result{Incomplete: true, Progress: "0 left" + orMore},
		},
		"a grant comes late": {
			before: func(m *model) { m.refusal = http.StatusForbidden },
			later:  func(m *model) { m.refusal = 0 },
			want:   Result{Met: true, Progress: "0 of 0 ready"},
		},
		"--ignore-forbidden does not cover a type that was seen": {
			options: deletion, waiter: ignoreForbidden,
			before: func(m *model) { m.put("fish0", "a", true) },
			later: func(m *model) {
				m.refusal = http.StatusForbidden
				m.cut()
			},
			want: Result{Incomplete: true, Progress: "1 left, 1 type unreadable"},
		},
		"--ignore-forbidden does not cover every type": {
			options: deletion, waiter: ignoreForbidden,
			before: func(m *model) { m.refusal = http.StatusForbidden },
			want:   Result{Incomplete: true, Progress: "0 left, 1 type unreadable"},
		},
		"--ignore-forbidden covers some types": {
			options: deletion, waiter: ignoreForbidden,
			before: func(m *model) { m.forbidden[m.join()] = true },
			want:   Result{Met: true, Progress: "0 left"},
		},
		"every --for must hold": {
			options: options{Goal: goal(t, "jsonpath={.status.phase}=Gone", "ready")},
			before:  func(m *model) { m.put("fish0", "a", true) },
			want:    Result{Progress: "0 of 1 ready and have {.status.phase}=Gone"},
		},
		"a blocking type leaves the category": {
			before: blocked, later: leave,
			want: Result{Progress: "0 of 1 ready"},
		},
		"the category goes, and its objects stay": {
			options: deletion,
			before:  func(m *model) { m.put("fish0", "a", true) }, later: leave,
			want: Result{Progress: "1 left"},
		},
		"a type leaves the category, and its objects go": {
			options: deletion, before: blocked,
			later: func(m *model) {
				leave(m)
				time.AfterFunc(3*time.Second, func() {
					m.mu.Lock()
					defer m.mu.Unlock()
					m.remove("fish0", "a")
				})
			},
			want: Result{Met: true, Progress: "0 left"},
		},
		"a blocking type is no longer served": {
			options: deletion, before: blocked,
			later: func(m *model) { m.unserve("fish0") },
			want:  Result{Incomplete: true, Progress: "1 left, 1 type unreadable"},
		},
		"a type gets an object while it is not watched, and is no longer served": {
			before: blocked,
			later: func(m *model) {
				m.put("fish1", "b", false)
				m.unserve("fish1")
				time.AfterFunc(2*time.Second, func() {
					m.mu.Lock()
					defer m.mu.Unlock()
					m.put("fish0", "a", true)
				})
			},
			want: Result{Incomplete: true, Progress: "1 of 1 ready, 1 type unreadable"},
		},
		"a tenant sees a type go that was not in the way": {
			before: func(m *model) {
				blocked(m)
				m.put("fish1", "b", true)
				m.forbidden["fish1.example.com"] = true
			},
			later: func(m *model) {
				m.unserve("fish1")
				m.put("fish0", "a", true)
			},
			want: Result{Met: true, Progress: "1 of 1 ready"},
		},
		"a named object's type is no longer served": {
			options: deletion, waiter: named(t, "fish0/a"), before: blocked,
			later: func(m *model) { m.unserve("fish0") },
			want:  Result{Incomplete: true, Progress: "1 left, 1 type unreadable"},
		},
		"a deleted owner had the name of its own owner": {
			options: deletion, waiter: named(t, "fish0/web-1"),
			before: func(m *model) {
				family(m)
				removeOwners(m)
			},
			want: Result{Progress: "1 left"},
		},
		"an owner that cannot be read has not gone": {
			options: deletion, waiter: named(t, "fish0/web"),
			before: func(m *model) {
				m.put(m.join(), "web-db", true)
				m.put(m.join(), "pod", true)
				m.own("fish1/web-db", "fish2/pod")
				m.forbidden["fish1"] = true
			},
			want: Result{Met: true, Progress: "0 left"},
		},
		"a blocking type's CRD goes": {
			options: deletion, before: blocked, later: deleteCRD,
			want: Result{Met: true, Progress: "0 left"},
		},
		"a blocking type's extension server goes": {
			options: deletion, later: deleteCRD,
			before: func(m *model) {
				m.extension = true
				blocked(m)
			},
			want: Result{Incomplete: true, Progress: "1 left, 1 type unreadable"},
		},
		"a named object exists, in spite of --ignore-not-found": {
			options: options{Goal: deletion.Goal, IgnoreNotFound: true}, waiter: named(t, "fish0/a"), before: blocked,
			want: Result{Progress: "1 left"},
		},
		"a named object and its type come late": {
			waiter: named(t, "fish1/a"), before: func(m *model) { m.put("fish0", "other", false) },
			later: func(m *model) { m.put(m.join(), "a", true) },
			want:  Result{Met: true, Progress: "1 of 1 ready"},
		},
		"no state that is allowed passes a missing object": {
			options: options{Allow: health.Tolerance{verdict.Progressing}}, waiter: named(t, "fish0/a"), before: func(*model) {},
			want: Result{Progress: "0 of 1 ready"},
		},
		"a dependent's dependent is not ready": {
			waiter: named(t, "fish0/web"), before: family,
			want: Result{Progress: "2 of 3 ready"},
		},
		"a condition is not asked of dependents": {
			options: options{Goal: goal(t, "jsonpath=.status.phase=Ready")}, before: family,
			waiter: func(w *Waiter) {
				named(t, "fish0/web")(w)
				w.Assessor.Goal.FailFast = true
			},
			want: Result{Met: true, Progress: "3 of 3 have .status.phase=Ready"},
		},
		"a dependent outlives its owners": {
			options: deletion, waiter: named(t, "fish0/web"), before: family, later: removeOwners,
			want: Result{Progress: "1 left"},
		},
		"the owners went before the wait began": {
			options: deletion, waiter: named(t, "fish0/web"),
			before: func(m *model) {
				family(m)
				removeOwners(m)
			},
			want: Result{Progress: "1 left"},
		},
		"a type that is only searched is forbidden": {
			waiter: named(t, "fish0/web"),
			before: func(m *model) {
				family(m)
				m.forbidden["fish2"] = true
			},
			want: Result{Met: true, Progress: "2 of 2 ready"},
		},
		"a namespace is gone, whatever else is down": {
			options: deletion, waiter: inShop,
			before: func(m *model) {
				m.namespace = http.StatusNotFound
				m.join()
				m.breakExtension()
			},
			want: Result{Met: true, Progress: "0 left"},
		},
		"a namespace is gone, but a hidden category may not be namespaced": {
			options: deletion, waiter: inShop,
			before: func(m *model) {
				m.namespace, m.doc = http.StatusNotFound, &discovery.Document{}
				m.breakExtension()
			},
			want: Result{Incomplete: true, Progress: "0 left" + orMore},
		},
		"a namespace that was gone cannot be read": {
			options: options{Goal: deletion.Goal, Settle: 4*time.Minute + 2*time.Second}, waiter: inShop,
			before: func(m *model) {
				m.namespace = http.StatusNotFound
				m.join()
			},
			later: func(m *model) { m.namespace = http.StatusInternalServerError },
			want:  Result{Incomplete: true, Progress: "0 left" + orMore},
		},
	} {
		t.Run(name, func(t *testing.T) {
			var done <-chan Result
			var got Result
			synctest.Test(t, func(t *testing.T) {
				// The wait ends with the test's context.
				t.Cleanup(func() { got = <-done })
				m := newModel(0)
				test.before(m)
				var changes []func(*Waiter)
				if test.waiter != nil {
					changes = append(changes, test.waiter)
				}
				done, _ = m.start(t, test.options, changes...)
				if test.later != nil {
					time.Sleep(4 * time.Minute)
					if len(done) > 0 {
						t.Error("the wait has ended early")
					}
					m.do(func() { test.later(m) })
				}
				time.Sleep(7 * time.Second)
			})
			if got.Met != test.want.Met || got.Incomplete != test.want.Incomplete || got.Progress != test.want.Progress {
				t.Errorf("got %+v, want %+v", got, test.want)
			}
		})
	}
}
