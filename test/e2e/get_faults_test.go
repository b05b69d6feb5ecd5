// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

package e2e

import (
	"fmt"
	"io"
	"net/http"
	"path"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/creack/pty"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kube-categories/kube-categories/test/corpus"
	"github.com/kube-categories/kube-categories/test/harness"
)

// startOddities starts an extension that serves no Table and no watch. Its
// pearls can be listed, its clams hang, and its shells have no verb list.
func (e *env) startOddities(category string) {
	e.t.Helper()
	resource := func(kind, category, verb string) metav1.APIResource {
		return metav1.APIResource{Name: strings.ToLower(kind) + "s", Kind: kind, Verbs: []string{verb}, Categories: []string{category}}
	}
	e.ok(e.StartObjectExtension(e.t.Context(), "odd.example.com", http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if path.Base(r.URL.Path) != "pearls" {
			<-r.Context().Done()
			return
		}
		w.Header().Set("Content-Type", "application/json")
		w.Header().Set("Warning", `299 - "fished out"`)
		_, _ = io.WriteString(w, `{"kind":"PearlList","items":[{"metadata":{"name":"black"}}]}`)
	}), resource("Pearl", category, "list"), resource("Clam", "hung", "list"), resource("Shell", category, "get")))
	e.eventually(func() error {
		return differ(e.try("category get -o name --api-group odd.example.com", category).code, 0)
	})
}

// through returns the flags that send the admin's requests through a hook, which reports whether it has answered.
func (e *env) through(hook func(http.ResponseWriter, *http.Request) bool) string {
	e.t.Helper()
	server, err := e.Admin.Intercept(func(next http.Handler) http.Handler {
		return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if !hook(w, r) {
				next.ServeHTTP(w, r)
			}
		})
	})
	e.ok(err)
	return " --server " + server
}

func TestGetFaults(t *testing.T) {
	e := bare(t)
	tako := takos("seafoods")
	e.install(tako)
	const found = "tako.example.com/a\ntako.example.com/b\ntako.example.com/c\n"
	for _, name := range []string{"a", "b", "c"} {
		e.create(tako, name, "", "")
	}
	e.startOddities("oddities")
	partial := func(t *testing.T, r result, says ...string) {
		t.Helper()
		contains(t, r.stderr, says...)
		equal(t, result{stdout: r.stdout, code: r.code}, result{stdout: found, code: 3})
		equal(t, strings.Count(r.stderr, "\n"), 1)
	}

	t.Run("no Table, and no list", func(t *testing.T) {
		r := e.within(t).try("category get oddities")
		equal(t, result{squeeze(r.stdout), r.stderr, r.code}, result{"NAME AGE\nblack <unknown>\n", "Warning: fished out\n", 0})
	})

	t.Run("each warning once", func(t *testing.T) {
		e := e.within(t)
		for _, kind := range []string{"Eel", "Ray"} {
			crd := corpus.New(kind, "example.com", "old")
			e.install(crd)
			e.kubectl("patch crd --type=json", crd.Name(), "-p", `[{"op":"add","path":"/spec/versions/0/deprecated","value":true},{"op":"add","path":"/spec/versions/0/deprecationWarning","value":"stale"}]`)
			e.eventually(func() error { return differ(strings.Contains(e.try("get", crd.Name()).stderr, "stale"), true) })
		}
		equal(t, e.try("category get old -o name"), result{stderr: "Warning: stale\n"})
	})

	t.Run("a hung extension", func(t *testing.T) {
		partial(t, e.within(t).try("category get hung,seafoods -o name --request-timeout 15s"), "cannot read clams.odd.example.com: no answer within 15s")
	})

	t.Run("progress on a terminal", func(t *testing.T) {
		e := e.within(t)
		screen, terminal, err := pty.Open()
		e.ok(err)
		defer func() { _ = screen.Close() }()
		cmd := e.Admin.KubectlCommand(t.Context(), "category", "get", "hung,seafoods")
		cmd.Stderr = terminal
		e.ok(cmd.Start())
		e.ok(terminal.Close())
		var shown []byte
		for buffer := make([]byte, 1024); !strings.Contains(string(shown), "\rListed 1 of 2 types"); {
			n, err := screen.Read(buffer)
			if shown = append(shown, buffer[:n]...); err != nil {
				t.Fatalf("no progress in %q", shown)
			}
		}
		e.ok(cmd.Process.Kill())
		_ = cmd.Wait()
	})

	t.Run("a rejected selector", func(t *testing.T) {
		e := e.within(t)
		e.kubectl("run one --image=none")
		r := e.try("category get all,seafoods -o name --field-selector status.phase=Pending")
		contains(t, r.stderr, "status.phase", "takos.example.com")
		equal(t, result{stdout: r.stdout, code: r.code}, result{stdout: "pod/one\n", code: 3})
	})

	t.Run("a dead conversion webhook", func(t *testing.T) {
		e := e.within(t)
		crd := corpus.New("Crab", "example.com", "converted")
		e.install(crd)
		e.create(crd, "hermit", "", "")
		crd.Versions = append(crd.Versions, corpus.Version{Name: "v2", Served: true})
		e.install(crd)
		e.kubectl("patch crd --type=merge", crd.Name(), "-p", fmt.Sprintf(
			`{"spec":{"conversion":{"strategy":"Webhook","webhook":{"conversionReviewVersions":["v1"],"clientConfig":{"url":"https://127.0.0.1:%d"}}}}}`, harness.FreePort()))
		e.eventually(func() error { return differ(e.try("get crabs").code, 1) })
		partial(t, e.try("category get converted,seafoods -o name"), "cannot read crabs.example.com: ", "conversion webhook")
	})

	t.Run("cold storage", func(t *testing.T) {
		e := e.within(t)
		e.install(corpus.New("Cod", "example.com", "cold"), corpus.New("Ling", "example.com", "cold"))
		equal(t, e.try("category get cold,seafoods -o name -l !x"), result{stdout: found})
	})

	t.Run("a type changes meanwhile", func(t *testing.T) {
		e := e.within(t)
		crd := corpus.New("Squid", "example.com", "fleeting")
		for change, check := range map[string]func(result){
			`delete crd squids.example.com`: func(r result) { equal(t, r, result{stdout: found}) },
			`patch crd squids.example.com --type=json -p [{"op":"replace","path":"/spec/versions/1/served","value":false}]`: func(r result) {
				partial(t, r, "cannot read squids.example.com: ")
			},
		} {
			crd.Versions = []corpus.Version{{Name: "v1", Served: true, Storage: true}, {Name: "v2", Served: true}}
			e.install(crd)
			server := e.through(func(_ http.ResponseWriter, r *http.Request) bool {
				if path.Base(r.URL.Path) == "squids" {
					_, _ = e.Admin.Kubectl(t.Context(), strings.Fields(change)...)
					_ = harness.Eventually(t.Context(), func() error {
						_, err := e.Admin.Get(t.Context(), r.URL.Path)
						shown, _ := e.Admin.Kubectl(t.Context(), "category", "show", "fleeting")
						return differ(err != nil && !strings.Contains(shown, "v2"), true)
					})
				}
				return false
			})
			check(e.try("category get fleeting,seafoods -o name --request-timeout 2m" + server))
		}
	})

	t.Run("a 404 from a type that is served", func(t *testing.T) {
		e := e.within(t)
		server := e.through(func(w http.ResponseWriter, r *http.Request) bool {
			lost := path.Base(r.URL.Path) == "pearls"
			if lost {
				w.WriteHeader(http.StatusNotFound)
			}
			return lost
		})
		partial(t, e.try("category get oddities,seafoods -o name"+server), "cannot read pearls.odd.example.com: the server could not find the requested resource")
	})

	t.Run("an expired token", func(t *testing.T) {
		e := e.within(t)
		var pages atomic.Int32
		server := e.through(func(w http.ResponseWriter, r *http.Request) bool {
			if r.FormValue("continue") == "" || pages.Add(1) != 2 {
				return false
			}
			w.WriteHeader(http.StatusGone)
			return true
		})
		equal(t, e.try("category get seafoods -o name --chunk-size 1"+server), result{stdout: found})
		equal(t, pages.Load(), 4)
	})

	t.Run("an unavailable extension", func(t *testing.T) {
		e := e.within(t)
		e.ok(e.startMetrics("gauges").SetDown(t.Context(), true))
		e.eventually(func() error { return differ(e.try("category list").code, 3) })
		partial(t, e.try("category get seafoods -o name"), "discovery is unavailable for metrics.example.com/v1")
		for _, command := range []string{"get", "show"} {
			r := e.try("category " + command + " gauges")
			equal(t, result{stdout: r.stdout, code: r.code}, result{code: 3})
			lacks(t, r.stderr, "No resources found", "has no category")
		}
	})
}
