// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

package await

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"maps"
	"math/rand/v2"
	"net/http"
	"path"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"k8s.io/client-go/rest"

	"github.com/kube-categories/kube-categories/internal/cluster"
	"github.com/kube-categories/kube-categories/internal/objects"
	"github.com/kube-categories/kube-categories/pkg/catalog"
	"github.com/kube-categories/kube-categories/pkg/discovery"
)

// model is a cluster in virtual time, with the faults that a real one cannot be made to show at random.
type model struct {
	cluster.Cluster

	mu  sync.Mutex
	rng *rand.Rand
	doc *discovery.Document
	// objects holds each resource's objects by name.
	objects map[string]map[string]modelObject
	version int
	// log has the events after the version compacted.
	log       []modelEvent
	compacted int
	// pages holds what is left of each paged list, by token.
	pages   []listRest
	watches map[*modelWatch]bool
	// refusal, unless it is zero, is the answer to every request for objects.
	refusal int
	// faulty lets tokens expire and lists fail at random.
	faulty bool
	// namespace, unless it is zero, is the answer for the namespace "shop", and makes the types that join namespaced.
	namespace int
	// outage is the error of discovery.
	outage error
	// meanwhile, if set, is called once, before the next request for objects.
	meanwhile func()
	// outside holds the resources that have left the category, unserved those that are
	// not served, and deleted those of them whose CRD has gone.
	outside, unserved, deleted map[string]bool
	// extension makes the resources those of an extension server, and forbidden holds the ones that may not be read.
	extension bool
	forbidden map[string]bool
	// link, while it is set, holds back every answer and event until it is closed.
	link chan struct{}
	// known holds, by resource, the types of other groups than example.com. lists counts the lists of each resource.
	known map[string]discovery.GroupVersion
	lists map[string]int
}

type modelObject struct {
	name         string
	uid, version int
	ready        bool
	// owners is the content of ownerReferences.
	owners string
	// labels is the content of its labels, and fields, if set, takes the place of its status.
	labels, fields string
}

func (o modelObject) encode() string {
	phase := map[bool]string{true: "Ready", false: "Pending"}[o.ready]
	return fmt.Sprintf(`{"metadata":{"name":%q,"uid":"%d","resourceVersion":"%d","labels":{%s},"ownerReferences":[%s]},%s}`,
		o.name, o.uid, o.version, o.labels, o.owners, cmp.Or(o.fields, fmt.Sprintf(`"status":{"phase":%q}`, phase)))
}

type modelEvent struct {
	resource, line string
	version        int
}

type listRest struct {
	version int
	objects []modelObject
}

type modelWatch struct {
	resource string
	lines    chan string
}

func newModel(seed uint64) *model {
	m := &model{rng: rand.New(rand.NewPCG(seed, 0)), objects: map[string]map[string]modelObject{}, watches: map[*modelWatch]bool{}, version: 1}
	m.outside, m.unserved, m.deleted, m.forbidden = map[string]bool{}, map[string]bool{}, map[string]bool{}, map[string]bool{}
	m.known, m.lists = map[string]discovery.GroupVersion{}, map[string]int{}
	m.join()
	return m
}

func (m *model) StayConnected()                     {}
func (m *model) Discovery() (catalog.Source, error) { return m, nil }

func (m *model) Read(context.Context) (*discovery.Document, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.doc, m.outage
}

// join adds a type to the category "sea".
func (m *model) join() string {
	name := fmt.Sprint("fish", len(m.objects))
	m.objects[name] = map[string]modelObject{}
	m.discover()
	return name
}

// serve adds a type that is given as KIND.GROUP. Its resource is the kind in lower case, with an s.
func (m *model) serve(kind string, categories ...string) {
	kind, group, _ := strings.Cut(kind, ".")
	r := discovery.Resource{Plural: strings.ToLower(kind) + "s", Kind: kind, Categories: categories, Verbs: []string{"list", "watch"}, HasStatus: kind != "ConfigMap"}
	m.objects[r.Plural] = map[string]modelObject{}
	m.known[r.Plural] = discovery.GroupVersion{Group: group, Version: "v1", Resources: []discovery.Resource{r}}
	m.discover()
}

// unserve takes a resource out of discovery, and leaves its objects alone.
func (m *model) unserve(resource string) {
	m.unserved[resource] = true
	m.discover()
	m.cut()
}

func (m *model) discover() {
	groups := []discovery.GroupVersion{{Group: "example.com", Version: "v1"}}
	for _, name := range slices.Sorted(maps.Keys(m.objects)) {
		r := discovery.Resource{Plural: name, Kind: name, Namespaced: m.namespace != 0, Verbs: []string{"list", "watch"}}
		if !m.outside[name] {
			r.Categories = []string{"sea"}
		}
		gv, known := m.known[name]
		if !known {
			gv = discovery.GroupVersion{Group: "example.com", Resources: []discovery.Resource{r}}
		}
		switch i := slices.IndexFunc(groups, func(other discovery.GroupVersion) bool { return other.Group == gv.Group }); {
		case m.unserved[name]:
		case i < 0:
			groups = append(groups, gv)
		default:
			groups[i].Resources = slices.Concat(groups[i].Resources, gv.Resources)
		}
	}
	m.doc = &discovery.Document{Conditional: true, GroupVersions: groups}
}

func (m *model) put(resource, name string, ready bool) {
	m.edit(resource+"/"+name, func(o *modelObject) { o.ready = ready })
}

// edit changes or creates an object that is given as RESOURCE/NAME.
func (m *model) edit(object string, change func(*modelObject)) {
	resource, name, _ := strings.Cut(object, "/")
	m.version++
	o, exists := m.objects[resource][name]
	o.name, o.uid, o.version = name, cmp.Or(o.uid, m.version), m.version
	change(&o)
	m.objects[resource][name] = o
	m.publish(resource, map[bool]string{true: "MODIFIED", false: "ADDED"}[exists], o)
}

// write gives an object its spec and status.
func (m *model) write(object, fields string) {
	m.edit(object, func(o *modelObject) { o.fields = fields })
}

// own adds an owner to an object. The first is its controller.
func (m *model) own(owner, dependent string) {
	resource, name, _ := strings.Cut(owner, "/")
	apiVersion, kind := "example.com/v1", resource
	if gv, known := m.known[resource]; known {
		apiVersion, kind = gv.ID().String(), gv.Resources[0].Kind
	}
	m.edit(dependent, func(o *modelObject) {
		ref := fmt.Sprintf(`{"apiVersion":%q,"kind":%q,"name":%q,"uid":"%d","controller":%t}`, apiVersion, kind, name, m.objects[resource][name].uid, o.owners == "")
		o.owners = strings.TrimPrefix(o.owners+","+ref, ",")
	})
}

// pass returns once the link lets something through.
func (m *model) pass(ctx context.Context) {
	m.mu.Lock()
	link := m.link
	m.mu.Unlock()
	if link != nil {
		select {
		case <-link:
		case <-ctx.Done():
		}
	}
}

func (m *model) remove(resource, name string) {
	if o, exists := m.objects[resource][name]; exists {
		m.version++
		o.version = m.version
		delete(m.objects[resource], name)
		m.publish(resource, "DELETED", o)
	}
}

func (m *model) publish(resource, event string, o modelObject) {
	e := modelEvent{resource, fmt.Sprintf(`{"type":%q,"object":%s}`, event, o.encode()), m.version}
	m.log = append(m.log, e)
	for w := range m.watches {
		if w.resource == resource {
			w.lines <- e.line
		}
	}
}

func (m *model) cut() {
	for w := range m.watches {
		w.lines <- `{"type":"ADD`
		close(w.lines)
	}
	clear(m.watches)
}

// step makes one random change or fault.
func (m *model) step() {
	m.faulty = true
	resource, name := fmt.Sprint("fish", m.rng.IntN(len(m.objects))), fmt.Sprint("n", m.rng.IntN(4))
	switch n := m.rng.IntN(40); {
	case n < 18:
		m.put(resource, name, m.rng.IntN(4) > 0)
	case n < 20:
		// Only a list can show that the object is a new one.
		m.cut()
		m.remove(resource, name)
		m.put(resource, name, false)
		m.log, m.compacted = nil, m.version
	case n < 30:
		m.remove(resource, name)
	case n < 33:
		m.cut()
	case n < 35:
		m.log, m.compacted = nil, m.version
	case n < 36:
		m.cut()
		m.refusal = []int{http.StatusForbidden, http.StatusNotFound, http.StatusServiceUnavailable}[m.rng.IntN(3)]
	case n < 39:
		m.refusal = 0
	default:
		m.put(m.join(), name, false)
	}
}

func failure(code int, token string) string {
	return fmt.Sprintf(`{"kind":"Status","apiVersion":"v1","status":"Failure","message":"fault","code":%d,"metadata":{"continue":%q}}`, code, token)
}

func (m *model) RoundTrip(r *http.Request) (*http.Response, error) {
	m.pass(r.Context())
	m.mu.Lock()
	defer m.mu.Unlock()
	resp := &http.Response{StatusCode: http.StatusOK, ProtoMajor: 2, Header: http.Header{"Content-Type": {"application/json"}}}
	var body string
	resource, refusal := path.Base(r.URL.Path), m.refusal
	if resource == "shop" {
		refusal = m.namespace
	} else if m.meanwhile != nil {
		m.meanwhile()
		m.meanwhile = nil
	}
	switch {
	case refusal != 0:
		resp.StatusCode, body = refusal, failure(refusal, "")
	case m.forbidden[resource]:
		resp.StatusCode, body = http.StatusForbidden, failure(http.StatusForbidden, "")
	case m.unserved[resource]:
		resp.StatusCode, body = http.StatusNotFound, failure(http.StatusNotFound, "")
	case m.deleted[strings.TrimSuffix(resource, ".example.com")] && strings.Contains(r.URL.Path, "customresourcedefinitions"):
		resp.StatusCode, body = http.StatusNotFound, fmt.Sprintf(`{"kind":"Status","apiVersion":"v1","status":"Failure","code":404,"details":{"name":%q}}`, resource)
	case resource == "apiservices" && m.extension:
		body = `{"kind":"List","items":[{"spec":{"group":"example.com","service":{"name":"fish"}}}]}`
	case r.FormValue("watch") == "":
		resp.StatusCode, body = m.list(resource, r)
	default:
		resp.Body = m.watch(resource, r)
		return resp, nil
	}
	resp.Body = io.NopCloser(strings.NewReader(body))
	return resp, nil
}

func (m *model) snapshot(resource, from string) listRest {
	rest := listRest{version: m.version}
	for _, name := range slices.Sorted(maps.Keys(m.objects[resource])) {
		if name >= from {
			rest.objects = append(rest.objects, m.objects[resource][name])
		}
	}
	return rest
}

func (m *model) token(rest listRest) string {
	m.pages = append(m.pages, rest)
	return strconv.Itoa(len(m.pages) - 1)
}

func (m *model) list(resource string, r *http.Request) (int, string) {
	m.lists[resource]++
	if m.faulty && m.rng.IntN(8) == 0 {
		return http.StatusServiceUnavailable, failure(http.StatusServiceUnavailable, "")
	}
	rest := m.snapshot(resource, "")
	if name, byName := strings.CutPrefix(r.FormValue("fieldSelector"), "metadata.name="); byName {
		rest.objects = slices.DeleteFunc(rest.objects, func(o modelObject) bool { return o.name != name })
	}
	if i, err := strconv.Atoi(r.FormValue("continue")); err == nil {
		if rest = m.pages[i]; m.faulty && len(rest.objects) > 0 && m.rng.IntN(4) == 0 {
			// The token has expired, and an object that was on an earlier page has gone.
			if first := m.snapshot(resource, "").objects; len(first) > 0 && first[0].ready {
				m.remove(resource, first[0].name)
			}
			// One that is still to come has changed twice, so a watch from the first page would take it back.
			if next, exists := m.objects[resource][rest.objects[0].name]; exists {
				m.put(resource, next.name, next.ready)
				m.put(resource, next.name, next.ready)
			}
			return http.StatusGone, failure(http.StatusGone, m.token(m.snapshot(resource, rest.objects[0].name)))
		}
	}
	limit, _ := strconv.Atoi(r.FormValue("limit"))
	var items []string
	for ; len(items) < limit && len(rest.objects) > 0; rest.objects = rest.objects[1:] {
		o := rest.objects[0]
		if strings.Contains(r.Header.Get("Accept"), "PartialObjectMetadata") {
			o.fields = `"kind":"PartialObjectMetadata"`
		}
		items = append(items, o.encode())
	}
	var token string
	if len(rest.objects) > 0 {
		token = m.token(rest)
	}
	return http.StatusOK, fmt.Sprintf(`{"kind":"List","metadata":{"resourceVersion":"%d","continue":%q},"items":[%s]}`, rest.version, token, strings.Join(items, ","))
}

func (m *model) watch(resource string, r *http.Request) io.ReadCloser {
	from, _ := strconv.Atoi(r.FormValue("resourceVersion"))
	if from < m.compacted {
		return io.NopCloser(strings.NewReader(`{"type":"ERROR","object":` + failure(http.StatusGone, "") + `}`))
	}
	w := &modelWatch{resource, make(chan string, 1000)}
	for _, e := range m.log {
		if e.resource == resource && e.version > from {
			w.lines <- e.line
		}
	}
	m.watches[w] = true
	seconds, _ := strconv.Atoi(r.FormValue("timeoutSeconds"))
	time.AfterFunc(time.Duration(seconds)*time.Second, func() {
		m.mu.Lock()
		defer m.mu.Unlock()
		if m.watches[w] {
			delete(m.watches, w)
			close(w.lines)
		}
	})
	body, out := io.Pipe()
	go func() {
		defer func() { _ = out.CloseWithError(r.Context().Err()) }()
		for {
			select {
			case line, open := <-w.lines:
				m.pass(r.Context())
				if r.Context().Err() != nil {
					return
				}
				if _, err := io.WriteString(out, line); !open || err != nil {
					return
				}
			case <-r.Context().Done():
				return
			}
		}
	}()
	context.AfterFunc(r.Context(), func() {
		m.mu.Lock()
		defer m.mu.Unlock()
		delete(m.watches, w)
	})
	return body
}

func (m *model) client(t *testing.T) *objects.Client {
	t.Helper()
	c, err := objects.NewClient(&rest.Config{Host: "https://127.0.0.1", Transport: m, Timeout: time.Minute}, 4, func(string) {})
	if err != nil {
		t.Fatal(err)
	}
	return c
}

// do changes the model, and lets its clients see that.
func (m *model) do(change func()) {
	m.mu.Lock()
	change()
	m.mu.Unlock()
	synctest.Wait()
}
