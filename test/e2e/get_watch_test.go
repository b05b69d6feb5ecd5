// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

package e2e

import (
	"errors"
	"net/http"
	"os/exec"
	"path"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/kube-categories/kube-categories/test/corpus"
	"github.com/kube-categories/kube-categories/test/harness"
)

func TestGetWatch(t *testing.T) {
	e := bare(t)
	tako, ika := takos("seafoods"), corpus.New("Ika", "example.com")
	e.install(tako, ika)
	e.startOddities("seafoods")
	e.create(tako, "a", "", "")
	e.create(tako, "b", "", "")
	e.create(ika, "c", "", "")

	// While the gate is shut no watch reopens, so the changes of that time can only come from a list.
	var gate sync.RWMutex
	server := e.through(func(_ http.ResponseWriter, r *http.Request) bool {
		if r.FormValue("watch") != "" {
			gate.RLock()
			defer gate.RUnlock()
		}
		return false
	})
	watch := func(line string) *harness.Process {
		return e.background(e.Admin.KubectlCommand(t.Context(), strings.Fields("category get seafoods -w --output-watch-events "+line+server)...))
	}
	states, table := watch(`-o jsonpath={.type}:{.object.metadata.name}{.object.metadata.labels.n}{"\n"}`), watch("-L n")
	step := func(state string, change func()) {
		t.Helper()
		change()
		e.waitForOutput(states, state+"\n")
	}
	step("ADDED:black", func() { e.waitForOutput(table, "black") })
	step("MODIFIED:a1", func() { e.kubectl("label tako a n=1") })
	ika.Categories = tako.Categories
	step("ADDED:c", func() { e.install(ika) })
	// Each watch polls discovery at its own moment.
	e.waitForOutput(table, "ADDED ika.example.com/c")
	step("MODIFIED:c1", func() { e.kubectl("label ika c n=1") })
	e.waitForOutput(table, "MODIFIED ika.example.com/c")

	// A new kube-apiserver knows no earlier version, and answers 410.
	step("DELETED:b", func() {
		gate.Lock()
		defer gate.Unlock()
		e.KillAPIServer()
		e.ok(e.StartAPIServer(t.Context()))
		e.eventually(func() error { return differ(e.try("label --overwrite tako a n=2").code, 0) })
		e.kubectl("delete tako b")
	})
	e.waitForOutput(table, "DELETED tako.example.com/b")
	step("ADDED:d", func() { e.create(tako, "d", "", "") })
	step("DELETED:c1", func() { e.ok(corpus.Delete(t.Context(), e.Admin, ika)) })
	e.waitForOutput(table, "DELETED ika.example.com/c")

	states.Terminate()
	_ = states.Wait(harness.Patience) // The extension may still be down after the restart.
	var seen []string
	for line := range strings.Lines(states.Log()) {
		if strings.Contains(line, ":") && !strings.Contains(line, " ") {
			seen = append(seen, strings.TrimSpace(line))
		}
	}
	equal(t, strings.Join(seen, " "), "ADDED:a ADDED:b ADDED:black MODIFIED:a1 ADDED:c MODIFIED:c1 MODIFIED:a2 DELETED:b ADDED:d DELETED:c1")
	equal(t, strings.Count(states.Log(), "for want of the verb watch: pearls.odd.example.com\n"), 1)
	lacks(t, states.Log(), "forbidden", "Forbidden")
	contains(t, age.ReplaceAllString(table.Log(), "AGE"), "EVENT NAME AGE N\nADDED tako.example.com/a AGE", "MODIFIED tako.example.com/a AGE 2\n", "DELETED tako.example.com/b AGE")
}

// interrupt ends a command that keeps running, and returns its exit code.
func (e *env) interrupt(p *harness.Process) int {
	e.t.Helper()
	p.Terminate()
	return e.exitCode(p)
}

func (e *env) exitCode(p *harness.Process) int {
	e.t.Helper()
	err := p.Wait(harness.Patience)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		return exit.ExitCode()
	}
	e.ok(err)
	return 0
}

// plugin starts the plugin as the user.
func (e *env) plugin(user *harness.User, line string) *harness.Process {
	e.t.Helper()
	return e.background(user.KubectlCommand(e.t.Context(), strings.Fields("category "+line)...))
}

func (e *env) link() *harness.Link {
	e.t.Helper()
	link, err := e.NewLink()
	e.ok(err)
	return link
}

func TestGetWatchOverABadLink(t *testing.T) {
	e := bare(t)
	tako := takos("seafoods")
	e.install(tako, corpus.New("Ika", "example.com", "seafoods"), corpus.New("Eel", "example.com", "seafoods"))
	e.create(tako, "first", "", "")
	const lost, back = "Warning: cannot see the cluster", "The cluster can be seen again."
	watch := func(e *env, link *harness.Link, environment ...string) *harness.Process {
		cmd := e.Admin.KubectlCommand(t.Context(), "category", "get", "seafoods", "-w", "-o", "name", "--server", link.URL)
		cmd.Env = append(cmd.Env, environment...)
		p := e.background(cmd)
		e.waitForOutput(p, "/first\n")
		return p
	}

	t.Run("connections die in silence", func(t *testing.T) {
		e := e.within(t)
		link := e.link()
		watches := []*harness.Process{watch(e, link), watch(e, link, "DISABLE_HTTP2=1")}
		e.create(tako, "watched", "", "")
		for _, p := range watches {
			e.waitForOutput(p, "/watched\n")
		}
		link.Strand()
		e.create(tako, "unheard", "", "")
		for _, p := range watches {
			e.waitForOutput(p, "/unheard\n")
		}
	})

	for name, fault := range map[string]harness.LinkMode{"a balancer closes": harness.Closing, "a balancer resets": harness.Resetting, "nothing answers": harness.Mute} {
		t.Run(name, func(t *testing.T) {
			e := e.within(t)
			link := e.link()
			patient, interrupted := watch(e, link), watch(e, link)
			link.Set(fault)
			e.waitForOutput(patient, lost)
			e.waitForOutput(interrupted, lost)
			equal(t, e.interrupt(interrupted), 3)
			equal(t, strings.Count(interrupted.Log(), "Warning"), 1)

			late := strings.ReplaceAll(name, " ", "-")
			e.create(tako, late, "", "")
			link.Set(harness.Open)
			e.waitForOutput(patient, "/"+late+"\n")
			e.waitForOutput(patient, back)
			equal(t, e.interrupt(patient), 0)
			equal(t, []int{strings.Count(patient.Log(), "Warning"), strings.Count(patient.Log(), "again")}, []int{1, 1})
		})
	}

	t.Run("interrupted while discovery hangs", func(t *testing.T) {
		e := e.within(t)
		for _, command := range []string{"get seafoods -w", "wait seafoods"} {
			var asked atomic.Bool
			p := e.plugin(e.Admin, command+e.through(func(_ http.ResponseWriter, r *http.Request) bool {
				asked.Store(true)
				<-r.Context().Done()
				return true
			}))
			e.eventually(func() error { return differ(asked.Load(), true) })
			equal(t, e.interrupt(p), 3)
			contains(t, p.Log(), "cannot read discovery")
		}
	})

	t.Run("a joining type hangs", func(t *testing.T) {
		e := e.within(t)
		var asked atomic.Bool
		p := e.plugin(e.Admin, "get seafoods -w -o name"+e.through(func(_ http.ResponseWriter, r *http.Request) bool {
			if path.Base(r.URL.Path) != "clams" {
				return false
			}
			asked.Store(true)
			<-r.Context().Done()
			return true
		}))
		e.waitForOutput(p, "/first\n")
		clams := corpus.New("Clam", "example.com", "seafoods")
		e.install(clams)
		e.eventually(func() error { return differ(asked.Load(), true) })
		equal(t, e.interrupt(p), 3)
		contains(t, p.Log(), "cannot read clams.example.com")
	})

	t.Run("a grant is taken and restored", func(t *testing.T) {
		e := e.within(t)
		e.kubectl("create role reader --verb=list,watch --resource=takos.example.com")
		const grant = "create rolebinding reader --role=reader --user=jane"
		e.kubectl(grant)
		jane, link := e.NewUser("jane"), e.link()
		mayWatch := func(want string) {
			e.eventually(func() error { return differ(e.try("auth can-i watch takos --as jane").stdout, want) })
		}
		mayWatch("yes\n")
		p := e.plugin(jane, "get takos -w -o name --server "+link.URL)
		e.waitForOutput(p, "/first\n")
		e.kubectl("delete rolebinding reader")
		mayWatch("no\n")
		link.Set(harness.Open) // An open watch is not authorized again.
		e.waitForOutput(p, "access is forbidden to 1 type")
		e.create(tako, "meanwhile", "", "")
		e.kubectl(grant)
		e.waitForOutput(p, "/meanwhile\n")
		e.waitForOutput(p, "Can read takos.example.com again.")
		equal(t, e.interrupt(p), 0)
	})
}
