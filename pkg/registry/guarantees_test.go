// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

package registry

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"net/http"
	"testing"
	"testing/synctest"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/internalversion"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/watch"

	"github.com/kube-categories/kube-categories/pkg/catalog"
	"github.com/kube-categories/kube-categories/pkg/discovery"
)

// TestWatchGuarantees plays random histories of discovery to a client that has
// its streams cut after any event, and resumes on any replica.
func TestWatchGuarantees(t *testing.T) {
	seen := map[string]int{}
	for seed := range uint64(60) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			simulate(t, seed, categories, categoriesOf, seen, []string{""}, []string{"", "", "metadata.name=c0", "metadata.name!=c1"})
			simulate(t, seed, resources, resourcesOf, seen,
				[]string{"", "", "category.kube-categories.dev/c0", "!category.kube-categories.dev/c1"},
				[]string{"", "", "metadata.name=r0.g0", "status.group=g1", "status.namespaced=true"})
		})
	}
	for _, outcome := range []string{"ADDED", "MODIFIED", "DELETED", "BOOKMARK", "ERROR", "cut", "resumed", "had to resume"} {
		if seen[outcome] < 50 {
			t.Errorf("the histories hardly cover %q: %v", outcome, seen)
		}
	}
}

type simulation[T catalog.Object] struct {
	t      *testing.T
	random *rand.Rand
	seen   map[string]int
	// contents maps each name and version ever served to its content.
	contents map[string]string

	// The client's state.
	selectors internalversion.ListOptions
	view      map[string]string
	version   string
	// whole is the unfiltered content when the client last got a list or a bookmark, if nothing came since.
	whole map[string]string
}

func simulate[T catalog.Object](t *testing.T, seed uint64, k kind[T], from func(Catalog) setProvider[T], seen map[string]int, labelSelectors, fieldSelectors []string) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		random := rand.New(rand.NewPCG(seed, 0))
		sim := &simulation[T]{t: t, random: random, seen: seen, contents: map[string]string{}}
		sim.selectors.LabelSelector, _ = labels.Parse(labelSelectors[random.IntN(len(labelSelectors))])
		sim.selectors.FieldSelector = fields.ParseSelectorOrDie(fieldSelectors[random.IntN(len(fieldSelectors))])

		// With few states, histories often return to an earlier one.
		states := []*discovery.Document{randomState(random), randomState(random), randomState(random), randomState(random)}
		c := &cluster{}
		change := func() { c.Store(states[random.IntN(len(states))]) }
		change()

		var (
			replicas [3]*storage[T]
			stops    [3]context.CancelFunc
		)
		for range 30 {
			i := random.IntN(len(replicas))
			if replicas[i] != nil && random.IntN(6) == 0 {
				stops[i]()
				replicas[i] = nil
			}
			if replicas[i] == nil {
				ctx, stop := context.WithCancel(t.Context())
				replicas[i], stops[i] = startReplica(ctx, k, from, c), stop
			}
			sim.connect(replicas[i], change, true)
			if random.IntN(3) == 0 {
				change()
			}
		}
		// One attempt may end in a 410. The next must not.
		last := startReplica(t.Context(), k, from, c)
		sim.connect(last, func() {}, false)
		if !sim.connect(last, func() {}, false) {
			t.Fatal("the client never reached the current state")
		}
	})
}

func randomState(random *rand.Rand) *discovery.Document {
	doc := &discovery.Document{Conditional: true}
	for g := range 2 {
		gv := discovery.GroupVersion{Group: fmt.Sprint("g", g), Version: "v1", Unavailable: random.IntN(8) == 0}
		for r := range 3 {
			if !gv.Unavailable && random.IntN(4) > 0 {
				gv.Resources = append(gv.Resources, discovery.Resource{
					Plural: fmt.Sprint("r", r), Namespaced: random.IntN(4) > 0, Categories: []string{fmt.Sprint("c", random.IntN(4))},
				})
			}
		}
		doc.GroupVersions = append(doc.GroupVersions, gv)
	}
	return doc
}

// connect runs one stream, and reports whether the client ended up current.
func (s *simulation[T]) connect(replica *storage[T], change func(), mayCut bool) bool {
	options := s.selectors
	options.AllowWatchBookmarks = s.random.IntN(2) == 0
	if s.version == "" {
		s.view = map[string]string{}
		switch s.random.IntN(3) {
		case 0:
			s.view, s.version = s.list(replica, s.selectors)
			s.whole, _ = s.list(replica, internalversion.ListOptions{})
			if mayCut {
				return false // The watch goes to another replica.
			}
		case 1:
			options.SendInitialEvents = new(true)
		}
	}
	options.ResourceVersion = s.version
	current, _ := s.list(replica, internalversion.ListOptions{})
	mustResume := s.version != "" && s.whole != nil && maps.Equal(s.whole, current)
	if mustResume {
		s.seen["had to resume"]++
	}

	w := mustWatch(s.t.Context(), s.t, replica, options)
	defer synctest.Wait()
	defer w.Stop()
	var last catalog.Version
	for round := range 3 {
		for event, ok := receive(w); ok; event, ok = receive(w) {
			s.seen[string(event.Type)]++
			if mustResume && round == 0 {
				s.t.Fatalf("resuming with the same content gave %s %+v", event.Type, event.Object)
			}
			if status, failed := event.Object.(*metav1.Status); failed {
				if status.Code != http.StatusGone || options.ResourceVersion == "" {
					s.t.Fatalf("got %+v", status)
				}
				s.version, s.whole = "", nil
				return false
			}
			version := s.apply(event)
			if version < last || version == last && event.Type != watch.Bookmark {
				s.t.Fatalf("version %d follows %d", version, last)
			}
			last = version
			if mayCut && s.random.IntN(5) == 0 {
				s.seen["cut"]++
				return false
			}
		}
		if round == 0 && options.ResourceVersion != "" {
			s.seen["resumed"]++
		}
		if truth, _ := s.list(replica, s.selectors); !maps.Equal(s.view, truth) {
			s.t.Fatalf("the stream is quiet, but the client has\n%v\nand the truth is\n%v", s.view, truth)
		}
		if last != 0 {
			// Its last event was the end of a change or a bookmark, so that
			// version must resume wherever that content is held.
			s.whole = nil
			if _, version := s.list(replica, s.selectors); version == s.version {
				s.whole, _ = s.list(replica, internalversion.ListOptions{})
			}
		}
		if round < 2 {
			change()
			time.Sleep([]time.Duration{time.Second, time.Second, time.Minute}[s.random.IntN(3)])
		}
	}
	return true
}

func (s *simulation[T]) apply(event watch.Event) catalog.Version {
	object := event.Object.(T)
	name := object.GetName()
	old, had := s.view[name]
	var valid bool
	switch event.Type {
	case watch.Added, watch.Modified:
		s.view[name] = s.record(object)
		valid = had == (event.Type == watch.Modified) && old != s.view[name]
	case watch.Deleted:
		delete(s.view, name)
		valid = had && old == content(object)
	default:
		valid = name == ""
	}
	version, err := catalog.ParseVersion(object.GetResourceVersion())
	if !valid || err != nil || version <= 0 {
		s.t.Fatalf("got %s %+v while holding %q", event.Type, object, old)
	}
	s.version, s.whole = object.GetResourceVersion(), nil
	return version
}

func (s *simulation[T]) list(replica *storage[T], options internalversion.ListOptions) (map[string]string, string) {
	items, version := mustList(s.t, replica, options)
	view := map[string]string{}
	for _, item := range items {
		view[item.GetName()] = s.record(item)
	}
	return view, version
}

// record returns the object's content, and checks that its version never had another.
func (s *simulation[T]) record(object T) string {
	key, now := object.GetName()+"@"+object.GetResourceVersion(), content(object)
	if before, ok := s.contents[key]; ok && before != now {
		s.t.Fatalf("%s stands for both\n%s\n%s", key, before, now)
	}
	s.contents[key] = now
	return now
}

func content[T catalog.Object](object T) string {
	object = object.DeepCopyObject().(T)
	object.SetResourceVersion("")
	data, err := json.Marshal(object)
	if err != nil {
		panic(err)
	}
	return string(data)
}
