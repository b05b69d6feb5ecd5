// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

package monitor

import (
	"context"
	"fmt"
	"io"
	"maps"
	"net/http"
	"path"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"k8s.io/client-go/rest"

	"github.com/kube-categories/kube-categories/internal/health/verdict"
	"github.com/kube-categories/kube-categories/internal/objects"
	"github.com/kube-categories/kube-categories/pkg/apis/categories/v1alpha1"
	"github.com/kube-categories/kube-categories/pkg/catalog"
	"github.com/kube-categories/kube-categories/pkg/discovery"
)

// These tests run in virtual time, for rates, limits and faults that a real
// server cannot be made to show on demand. The others are in test/e2e.

const (
	ready  = `{"conditions":[{"type":"Ready","status":"True"}]}`
	failed = `{"conditions":[{"type":"Synced","status":"False","reason":"ReconcileError"}]}`
)

// cluster serves discovery and objects. Every resource is in the category "managed".
type cluster struct {
	doc *discovery.Document

	mu      sync.Mutex
	version int
	// objects has the JSON of each object, by its resource and name.
	objects map[string]map[string]string
	watches map[string]chan string
	// A hung resource answers no request, and a silent one opens watches but sends nothing.
	hung, silent map[string]bool
	// refuse, unless it is zero, is the HTTP status of every answer.
	refuse int
	// beforeVerdict, if it is set, stands for a rule.
	beforeVerdict func(objects.Item)
	requests      []*http.Request
	streams       []*io.PipeWriter
}

func newCluster(groupVersions ...discovery.GroupVersion) *cluster {
	return &cluster{
		doc:     &discovery.Document{Conditional: true, GroupVersions: groupVersions},
		objects: map[string]map[string]string{}, watches: map[string]chan string{}, hung: map[string]bool{}, silent: map[string]bool{},
	}
}

// serving returns a group-version with a resource for each kind.
func serving(group string, hasStatus bool, kinds ...string) discovery.GroupVersion {
	gv := discovery.GroupVersion{Group: group, Version: "v1"}
	for _, kind := range kinds {
		gv.Resources = append(gv.Resources, discovery.Resource{
			Plural: strings.ToLower(kind) + "s", Kind: kind, Namespaced: true, HasStatus: hasStatus,
			Verbs: []string{"list", "watch"}, Categories: []string{"managed"},
		})
	}
	return gv
}

func (c *cluster) Read(context.Context) (*discovery.Document, error) { return c.doc, nil }

func (c *cluster) locked(f func()) {
	c.mu.Lock()
	defer c.mu.Unlock()
	f()
}

// put makes or changes the object with the key "NAMESPACE/NAME".
func (c *cluster) put(resource, key, status string) { c.putWith(resource, key, "", status) }

// putWith takes more members of the metadata, each followed by a comma.
func (c *cluster) putWith(resource, key, metadata, status string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.version++
	namespace, name, _ := strings.Cut(key, "/")
	object := fmt.Sprintf(`{"metadata":{"creationTimestamp":"2000-01-01T00:00:00Z",%s"namespace":%q,"name":%q,"uid":%q,"resourceVersion":"%d"},"status":%s}`,
		metadata, namespace, name, key, c.version, status)
	if c.objects[resource] == nil {
		c.objects[resource] = map[string]string{}
	}
	c.objects[resource][key] = object
	if events := c.watches[resource]; events != nil {
		events <- `{"type":"MODIFIED","object":` + object + "}"
	}
}

// cutWatches breaks every watch that is open.
func (c *cluster) cutWatches() {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, w := range c.streams {
		_ = w.CloseWithError(io.ErrUnexpectedEOF)
	}
}

// count returns how many lists or watches have been asked for.
func (c *cluster) count(watches bool) (n int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, r := range c.requests {
		if r.URL.Query().Has("watch") == watches {
			n++
		}
	}
	return n
}

func (c *cluster) RoundTrip(r *http.Request) (*http.Response, error) {
	resource, query := path.Base(r.URL.Path), r.URL.Query()
	c.mu.Lock()
	c.requests = append(c.requests, r)
	if c.hung[resource] {
		c.mu.Unlock()
		<-r.Context().Done()
		return nil, r.Context().Err()
	}
	defer c.mu.Unlock()
	resp := &http.Response{StatusCode: http.StatusOK, ProtoMajor: 2, Header: http.Header{}}
	if c.refuse != 0 {
		resp.StatusCode, resp.Body = c.refuse, http.NoBody
		return resp, nil
	}
	if !query.Has("watch") {
		items := strings.Join(slices.Collect(maps.Values(c.objects[resource])), ",")
		resp.Body = io.NopCloser(strings.NewReader(fmt.Sprintf(`{"kind":"List","metadata":{"resourceVersion":"%d"},"items":[%s]}`, c.version, items)))
		return resp, nil
	}
	body, w := io.Pipe()
	resp.Body, c.streams = body, append(c.streams, w)
	context.AfterFunc(r.Context(), func() { _ = w.CloseWithError(r.Context().Err()) })
	if c.silent[resource] {
		return resp, nil
	}
	if c.watches[resource] == nil {
		// The buffer holds what happens between two watches.
		c.watches[resource] = make(chan string, 64)
	}
	seconds, _ := strconv.Atoi(query.Get("timeoutSeconds"))
	go stream(r.Context(), w, c.watches[resource], time.After(time.Duration(seconds)*time.Second))
	return resp, nil
}

func stream(ctx context.Context, w io.WriteCloser, events <-chan string, timeout <-chan time.Time) {
	for {
		select {
		case event := <-events:
			_, _ = io.WriteString(w, event)
		case <-timeout:
			_ = w.Close()
			return
		case <-ctx.Done():
			return
		}
	}
}

// start runs a Monitor of "managed" for long enough to publish what it has listed.
func (c *cluster) start(t *testing.T, o Options) *Monitor {
	t.Helper()
	return c.startBehind(t, c, o)
}

func (c *cluster) startBehind(t *testing.T, front http.RoundTripper, o Options) *Monitor {
	t.Helper()
	client, err := NewClient(&rest.Config{Host: "https://127.0.0.1", WrapTransport: func(http.RoundTripper) http.RoundTripper { return front }})
	if err != nil {
		t.Fatal(err)
	}
	refresher := catalog.NewRefresher(c, catalog.DefaultRefresherOptions())
	o.Categories = append(o.Categories, "managed")
	m := New(client, refresher, o)
	if standingOf := m.judges.standingOf; c.beforeVerdict != nil {
		m.judges.standingOf = func(item objects.Item) verdict.Standing {
			c.beforeVerdict(item)
			return standingOf(item)
		}
	}
	go refresher.Run(t.Context())
	go m.Run(t.Context())
	time.Sleep(1500 * time.Millisecond)
	return m
}

func statusOf(m *Monitor) v1alpha1.CategoryHealthStatus {
	history, _ := m.State()
	return history[0].Get("managed").Status
}

// brief returns "STATUS REASON READY/TOTAL", and each unreadable member's reason.
func brief(m *Monitor) string {
	s := statusOf(m)
	words := []string{fmt.Sprintf("%s %s %d/%d", s.Conditions[0].Status, s.Conditions[0].Reason, s.Counts.Ready, s.Counts.Total)}
	for _, member := range s.Unreadable {
		words = append(words, member.Reason)
	}
	return strings.Join(words, " ")
}

func wantBrief(t *testing.T, m *Monitor, want string) {
	t.Helper()
	if got := brief(m); got != want {
		t.Fatalf("got %q, want %q", got, want)
	}
}

// published returns how many sets m publishes while action runs.
func published(t *testing.T, m *Monitor, action func()) (n int) {
	ctx, cancel := context.WithCancel(t.Context())
	_, superseded := m.State()
	go func() {
		defer cancel()
		action()
	}()
	for {
		select {
		case <-superseded:
			n++
			_, superseded = m.State()
		case <-ctx.Done():
			return n
		}
	}
}
