// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

package registry

import (
	"context"
	"fmt"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/internalversion"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/watch"

	"github.com/kube-categories/kube-categories/pkg/apis/categories/v1alpha1"
)

type categoryStorage = storage[*v1alpha1.CategoryMembership]

func withStorage(t *testing.T, test func(*testing.T, *cluster, *categoryStorage)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		c := &cluster{}
		c.serve("a")
		test(t, c, startReplica(t.Context(), categories, categoriesOf, c))
	})
}

func wantEvents(t *testing.T, w watch.Interface, want string) {
	t.Helper()
	var got []string
	for event, ok := receive(w); ok; event, ok = receive(w) {
		switch object := event.Object.(type) {
		case *metav1.Status:
			got = append(got, fmt.Sprint("ERROR ", object.Code))
		case metav1.Object:
			got = append(got, strings.TrimSpace(fmt.Sprint(event.Type, " ", object.GetName(), object.GetAnnotations()[metav1.InitialEventsAnnotationKey])))
		}
	}
	if got := strings.Join(got, ", "); got != want {
		t.Errorf("got events %q, want %q", got, want)
	}
}

func TestOnlyVersionZeroMayBeOld(t *testing.T) {
	withStorage(t, func(t *testing.T, c *cluster, s *categoryStorage) {
		c.Store(nil)
		for version, fresh := range map[string]bool{"": true, "5": true, "0": false} {
			_, getErr := s.Get(t.Context(), "a", &metav1.GetOptions{ResourceVersion: version})
			_, listErr := s.List(t.Context(), &internalversion.ListOptions{ResourceVersion: version})
			_, watchErr := s.Watch(t.Context(), &internalversion.ListOptions{ResourceVersion: version})
			if apierrors.IsServiceUnavailable(getErr) != fresh || apierrors.IsServiceUnavailable(listErr) != fresh || !apierrors.IsServiceUnavailable(watchErr) {
				t.Errorf("version %q: get %v, list %v, watch %v", version, getErr, listErr, watchErr)
			}
		}
	})
}

func TestResourceVersionMatch(t *testing.T) {
	withStorage(t, func(t *testing.T, c *cluster, s *categoryStorage) {
		_, old := mustList(t, s, internalversion.ListOptions{})
		c.serve("b")
		exact := internalversion.ListOptions{ResourceVersion: old, ResourceVersionMatch: metav1.ResourceVersionMatchExact}
		if items, version := mustList(t, s, exact); items[0].Name != "a" || version != old {
			t.Errorf("Exact gave %s at %s, want a at %s", items[0].Name, version, old)
		}
		future := internalversion.ListOptions{ResourceVersion: "9223372036854775807", ResourceVersionMatch: metav1.ResourceVersionMatchNotOlderThan}
		if items, _ := mustList(t, s, future); items[0].Name != "b" {
			t.Errorf("NotOlderThan gave %s, want b", items[0].Name)
		}
		ahead := fmt.Sprint(s.sets.History()[0].Version() + 46<<32) // As a busier replica has it.
		if _, got := mustList(t, s, internalversion.ListOptions{ResourceVersion: ahead, ResourceVersionMatch: metav1.ResourceVersionMatchNotOlderThan}); got != ahead {
			t.Errorf("NotOlderThan %s gave the version %s", ahead, got)
		}
		if _, err := startReplica(t.Context(), categories, categoriesOf, c).List(t.Context(), &exact); !apierrors.IsResourceExpired(err) {
			t.Errorf("a replica without that content gave %v, want Expired", err)
		}
	})
}

func TestInitialEvents(t *testing.T) {
	withStorage(t, func(t *testing.T, _ *cluster, s *categoryStorage) {
		nothing := fields.OneTermEqualSelector("metadata.name", "none")
		for _, test := range []struct {
			options internalversion.ListOptions
			want    string
		}{
			{internalversion.ListOptions{}, "ADDED a"},
			{internalversion.ListOptions{ResourceVersion: "0", AllowWatchBookmarks: true}, "ADDED a"},
			{internalversion.ListOptions{SendInitialEvents: new(true)}, "ADDED a"},
			{internalversion.ListOptions{SendInitialEvents: new(false)}, ""},
			{internalversion.ListOptions{SendInitialEvents: new(true), AllowWatchBookmarks: true, ResourceVersion: "5"}, "ADDED a, BOOKMARK true"},
			{internalversion.ListOptions{SendInitialEvents: new(true), AllowWatchBookmarks: true, FieldSelector: nothing}, "BOOKMARK true"},
			{internalversion.ListOptions{ResourceVersion: "5"}, "ERROR 410"},
		} {
			w := mustWatch(t.Context(), t, s, test.options)
			wantEvents(t, w, test.want)
			w.Stop()
			synctest.Wait()
		}
	})
}

func TestObjectVersionResumesOnlyItsOwnName(t *testing.T) {
	withStorage(t, func(t *testing.T, c *cluster, s *categoryStorage) {
		items, _ := mustList(t, s, internalversion.ListOptions{})
		c.serve("b")
		for selector, want := range map[string]string{"metadata.name=a": "DELETED a", "metadata.name=b": "ERROR 410", "": "ERROR 410"} {
			options := internalversion.ListOptions{ResourceVersion: items[0].ResourceVersion, FieldSelector: fields.ParseSelectorOrDie(selector)}
			wantEvents(t, mustWatch(t.Context(), t, s, options), want)
		}
	})
}

func TestBookmarks(t *testing.T) {
	withStorage(t, func(t *testing.T, _ *cluster, s *categoryStorage) {
		ctx, cancel := context.WithTimeout(t.Context(), 90*time.Second)
		defer cancel()
		with, without := mustWatch(ctx, t, s, internalversion.ListOptions{AllowWatchBookmarks: true}), mustWatch(ctx, t, s, internalversion.ListOptions{})
		time.Sleep(time.Minute)
		wantEvents(t, with, "ADDED a, BOOKMARK")
		time.Sleep(29 * time.Second)
		wantEvents(t, with, "BOOKMARK")
		wantEvents(t, without, "ADDED a")
	})
}

func TestLongOutageEndsWatches(t *testing.T) {
	withStorage(t, func(t *testing.T, c *cluster, s *categoryStorage) {
		w := mustWatch(t.Context(), t, s, internalversion.ListOptions{})
		c.Store(nil)
		time.Sleep(59 * time.Second)
		wantEvents(t, w, "ADDED a")
		time.Sleep(4 * time.Second)
		wantEvents(t, w, "ERROR 503")
		if _, open := <-w.ResultChan(); open {
			t.Error("the watch is still open")
		}
	})
}

func TestSlowWatcherSkipsStatesAndDelaysNobody(t *testing.T) {
	withStorage(t, func(t *testing.T, c *cluster, s *categoryStorage) {
		quiet := internalversion.ListOptions{SendInitialEvents: new(false)}
		slow, fast := mustWatch(t.Context(), t, s, quiet), mustWatch(t.Context(), t, s, quiet)
		for i := range 500 {
			c.serve("a", "b")
			time.Sleep(time.Second)
			wantEvents(t, fast, "ADDED b")
			if i < 499 {
				c.serve("a")
				time.Sleep(time.Second)
				wantEvents(t, fast, "DELETED b")
			}
		}
		var (
			last  watch.EventType
			count int
		)
		for event, ok := receive(slow); ok; event, ok = receive(slow) {
			last, count = event.Type, count+1
		}
		if last != watch.Added || count > eventBuffer+2 {
			t.Errorf("the slow watcher got %d events, ending in %s", count, last)
		}
	})
}
