// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

package await

import (
	"fmt"
	"testing"
	"testing/synctest"
	"time"

	"github.com/kube-categories/kube-categories/internal/health"
	"github.com/kube-categories/kube-categories/internal/health/assess"
	"github.com/kube-categories/kube-categories/internal/health/verdict"
)

const (
	isReady   = `"status":{"conditions":[{"type":"Ready","status":"True"}]}`
	fluxLabel = `"kustomize.toolkit.fluxcd.io/name":"app"`
)

func serveFlux(m *model) {
	m.serve("Kustomization.kustomize.toolkit.fluxcd.io", "sea")
	m.serve("GitRepository.source.toolkit.fluxcd.io", "sea")
}

func applied(revision, inventory string) string {
	return fmt.Sprintf(`"spec":{"sourceRef":{"kind":"GitRepository","name":"git"}},
		"status":{"conditions":[{"type":"Ready","status":"True"}],"lastAppliedRevision":%q,"inventory":{"entries":[%s]}}`, revision, inventory)
}

func offers(revision string) string {
	return fmt.Sprintf(`"status":{"conditions":[{"type":"Ready","status":"True"}],"artifact":{"revision":%q}}`, revision)
}

func TestWaitFollowsLinks(t *testing.T) {
	deletion := options{Goal: assess.Goal{Delete: true}}
	for name, test := range map[string]struct {
		options options
		// objects are named in place of the category.
		objects []string
		// The wait begins after the first step, and the others come ten seconds apart.
		steps []func(*model)
		met   bool
		want  string
	}{
		"a needed object comes late, in a type of the category": {
			steps: []func(*model){func(m *model) {
				m.serve("Certificate.cert-manager.io", "sea")
				m.serve("Issuer.cert-manager.io", "sea")
				m.write("certificates/web", `"spec":{"issuerRef":{"name":"ca"}},`+isReady)
			}, func(m *model) { m.write("issuers/ca", isReady) }},
			met: true, want: "2 of 2 ready",
		},
		"an external issuer has no CRD": {
			steps: []func(*model){func(m *model) {
				m.serve("Certificate.cert-manager.io", "sea")
				m.write("certificates/web", `"spec":{"issuerRef":{"name":"ca","kind":"Signer","group":"pki.example"}},`+isReady)
			}},
			met: true, want: "1 of 1 ready",
		},
		"a source in the category moves on": {
			steps: []func(*model){func(m *model) {
				serveFlux(m)
				m.write("gitrepositorys/git", offers("2"))
				m.write("kustomizations/app", applied("1", ""))
			}, func(m *model) {
				m.write("gitrepositorys/git", offers("3"))
				m.write("kustomizations/app", applied("3", ""))
			}},
			met: true, want: "2 of 2 ready",
		},
		"a source that is allowed to be suspended hides no failure": {
			options: options{Allow: health.Tolerance{verdict.Suspended}}, objects: []string{"kustomizations/app"},
			steps: []func(*model){func(m *model) {
				serveFlux(m)
				m.write("gitrepositorys/git", `"spec":{"suspend":true},`+offers("1"))
				m.write("kustomizations/app", `"spec":{"sourceRef":{"kind":"GitRepository","name":"git"},"dependsOn":[{"name":"typo"}]},`+isReady)
			}},
			want: "0 of 1 ready",
		},
		"an owner's type is served late": {
			steps: []func(*model){func(m *model) {
				m.put("fish0", "a", true)
				m.put(m.join(), "owner", true)
				m.own("fish1/owner", "fish0/a")
				m.unserve("fish1")
			}, func(m *model) {
				m.unserved["fish1"] = false
				m.discover()
			}},
			met: true, want: "2 of 2 ready",
		},
		"an operator's Job fails, and is removed": {
			objects: []string{"fish0/db"},
			steps: []func(*model){func(m *model) {
				m.serve("Job.batch")
				m.put("fish0", "db", false)
			}, func(m *model) {
				m.write("jobs/migrate", `"spec":{"ttlSecondsAfterFinished":0},"status":{"conditions":[{"type":"Failed","status":"True"}]}`)
				m.own("fish0/db", "jobs/migrate")
				m.remove("jobs", "migrate")
				m.put("fish0", "db", true)
			}},
			want: "1 of 2 ready",
		},
		"a dependent that says nothing has two owners": {
			objects: []string{"fish0/provider"},
			steps: []func(*model){func(m *model) {
				m.serve("Definition.example.org")
				m.put("fish0", "provider", true)
				m.put("fish0", "revision", true)
				m.write("definitions/a", `"status":{"users":1}`)
				m.own("fish0/provider", "fish0/revision")
				m.own("fish0/revision", "definitions/a")
				m.own("fish0/provider", "definitions/a")
			}},
			met: true, want: "3 of 3 ready",
		},
		"a JSONPath is asked of a type that is searched too": {
			options: options{Goal: goal(t, "ready", "jsonpath={.data.done}=yes")}, objects: []string{"fish0/a", "configmaps/a"},
			steps: []func(*model){func(m *model) {
				m.serve("ConfigMap")
				m.write("configmaps/a", `"data":{"done":"yes"}`)
				m.write("fish0/a", `"data":{"done":"yes"},`+isReady)
			}},
			met: true, want: "2 of 2 ready and have {.data.done}=yes",
		},
		"a leftover goes before its own dependent": {
			options: deletion, objects: []string{"kustomizations/app"},
			steps: []func(*model){func(m *model) {
				serveFlux(m)
				m.serve("ReplicaSet.apps")
				m.serve("Pod")
				m.edit("replicasets/web", func(o *modelObject) { o.labels = fluxLabel })
				m.own("replicasets/web", "pods/web-1")
			}, func(m *model) { m.remove("replicasets", "web") }},
			want: "1 left",
		},
		"a deleted Kustomization's claim has left its composite": {
			options: deletion, objects: []string{"kustomizations/app"},
			steps: []func(*model){func(m *model) {
				serveFlux(m)
				m.serve("Database.example.org", "claim")
				m.serve("XDatabase.example.org", "composite")
				m.edit("xdatabases/db-1", func(o *modelObject) {
					o.labels, o.fields = fluxLabel, `"spec":{"claimRef":{"apiVersion":"example.org/v1","kind":"Database","name":"db"}}`
				})
			}},
			want: "1 left",
		},
		"--fail-fast passes over what a Kustomization has yet to replace": {
			options: options{Goal: assess.Goal{FailFast: true}}, objects: []string{"kustomizations/app"},
			steps: []func(*model){func(m *model) {
				serveFlux(m)
				m.write("gitrepositorys/git", offers("2"))
				m.write("kustomizations/app", applied("1", `{"id":"_a_example.com_fish0"}`))
				m.write("fish0/a", `"status":{"phase":"Failed"}`)
			}, func(m *model) { m.write("kustomizations/app", applied("2", `{"id":"_a_example.com_fish0"}`)) }},
			want: "1 of 2 ready",
		},
		"a failure was repaired while its type did not count": {
			options: options{Goal: assess.Goal{FailFast: true}}, objects: []string{"kustomizations/app", "fish0/late"},
			steps: []func(*model){func(m *model) {
				serveFlux(m)
				m.serve("Job.batch")
				m.write("gitrepositorys/git", offers("1"))
				m.write("jobs/b", `"status":{"conditions":[{"type":"Failed","status":"True"}]}`)
				m.write("kustomizations/app", applied("1", `{"id":"_a_batch_Job"},{"id":"_c_batch_Job"},{"id":"_d_batch_Job"},{"id":"_e_batch_Job"},{"id":"_f_batch_Job"}`))
			}, func(m *model) {
				m.write("kustomizations/app", applied("1", ""))
			}, func(m *model) {
				m.write("jobs/b", `"status":{"conditions":[{"type":"Complete","status":"True"}]}`)
				m.write("kustomizations/app", applied("1", `{"id":"_b_batch_Job"}`))
			}, func(m *model) { m.put("fish0", "late", true) }},
			met: true, want: "3 of 3 ready",
		},
	} {
		t.Run(name, func(t *testing.T) {
			var done <-chan Result
			var got Result
			synctest.Test(t, func(t *testing.T) {
				t.Cleanup(func() { got = <-done })
				m, changes := newModel(0), []func(*Waiter){func(w *Waiter) { w.Assessor.Gate = true }}
				if test.objects != nil {
					changes = append(changes, named(t, test.objects...))
				}
				test.steps[0](m)
				done, _ = m.start(t, test.options, changes...)
				for _, step := range test.steps[1:] {
					if time.Sleep(10 * time.Second); len(done) > 0 {
						t.Error("the wait has ended early")
					}
					m.do(func() { step(m) })
				}
				time.Sleep(10 * time.Second)
			})
			if got.Met != test.met || got.Progress != test.want {
				t.Errorf("got %+v, want %q", got, test.want)
			}
		})
	}
}

func TestGoneOwnersCostNoRequestEach(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		m := newModel(0)
		m.serve("Owner.example.org")
		for i := range 50 {
			m.write(fmt.Sprint("owners/", i), isReady)
			m.own(fmt.Sprint("owners/", i), fmt.Sprint("fish0/", i))
			m.put("fish0", fmt.Sprint(i), true)
			m.remove("owners", fmt.Sprint(i))
		}
		done, _ := m.start(t, options{Once: true})
		if got := <-done; got.Progress != "0 of 50 ready" || m.lists["owners"] > 3 {
			t.Errorf("got %+v after %d lists of owners", got, m.lists["owners"])
		}
	})
}

func TestNeededObjectsCostNoRequestEach(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		m := newModel(0)
		m.serve("Certificate.cert-manager.io", "sea")
		m.serve("Issuer.cert-manager.io", "sea")
		for i := range 10 {
			m.write(fmt.Sprint("issuers/", i), isReady)
			m.write(fmt.Sprint("certificates/", i), fmt.Sprintf(`"spec":{"issuerRef":{"name":"%d"}},%s`, i, isReady))
		}
		done, _ := m.start(t, options{Once: true}, func(w *Waiter) { w.Assessor.CountReady, w.Assessor.Query.ChunkSize = true, 100 })
		if got := <-done; !got.Met || m.lists["issuers"] != 1 {
			t.Errorf("got %+v after %d lists of issuers", got, m.lists["issuers"])
		}
	})
}
