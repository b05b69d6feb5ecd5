// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

package explain

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/rest"

	"github.com/kube-categories/kube-categories/internal/health"
	"github.com/kube-categories/kube-categories/internal/health/verdict"
	"github.com/kube-categories/kube-categories/internal/objects"
	"github.com/kube-categories/kube-categories/pkg/apis/categories/v1alpha1"
	"github.com/kube-categories/kube-categories/pkg/discovery"
	"github.com/kube-categories/kube-categories/test/recorded"
)

// fixture serves the lists of some objects from memory.
type fixture struct {
	*Explainer
	recording *recorded.Recording
	members   []v1alpha1.Member
	// status, if set, gives the code of a request that is to fail.
	status func(resource, namespace string) int

	mu       sync.Mutex
	requests []*http.Request
}

func newFixture(t *testing.T, r *recorded.Recording) *fixture {
	t.Helper()
	f, doc := &fixture{recording: r}, &discovery.Document{}
	serve := func(m v1alpha1.Member, hasStatus bool) {
		if !slices.ContainsFunc(f.members, func(known v1alpha1.Member) bool { return known.Name == m.Name }) {
			f.members = append(f.members, m)
			doc.GroupVersions = append(doc.GroupVersions, discovery.GroupVersion{Group: m.Group, Version: m.Version, Resources: []discovery.Resource{{Plural: m.Resource, HasStatus: hasStatus}}})
		}
	}
	for _, o := range r.Objects {
		gvr := r.ResourceOf(o.GroupVersionKind())
		hasStatus := o.Object["status"] != nil
		if i := slices.IndexFunc(r.Types, func(t recorded.Type) bool { return t.Group == gvr.Group && t.Plural == gvr.Resource }); i >= 0 {
			hasStatus = r.Types[i].Versions[0].Subresources != nil && r.Types[i].Versions[0].Subresources.Status != nil
		}
		serve(v1alpha1.Member{Name: gvr.GroupResource().String(), Group: gvr.Group, Version: gvr.Version, Resource: gvr.Resource, Kind: o.GetKind(), Namespaced: o.GetNamespace() != ""}, hasStatus)
	}
	for _, c := range slices.Concat(deciding, explaining) {
		for _, q := range c.reads {
			serve(q.member, true)
		}
	}
	client, err := objects.NewClient(&rest.Config{Host: "http://127.0.0.1", Transport: f}, 8, func(string) {})
	if err != nil {
		t.Fatal(err)
	}
	f.Explainer = New(client, doc, nil)
	f.judgeBy(verdict.NewRulebook())
	return f
}

func (f *fixture) judgeBy(rules *verdict.Rulebook) {
	f.judge = health.NewJudge(rules)
	f.judge.Learn(f.doc)
	f.judge.SetClock(f.client.Now)
}

func (f *fixture) RoundTrip(req *http.Request) (*http.Response, error) {
	f.mu.Lock()
	f.requests = append(f.requests, req)
	f.mu.Unlock()
	var wanted schema.GroupResource
	var namespace string
	parts := strings.Split(req.URL.Path, "/")[1:]
	if parts[0] == "apis" {
		wanted.Group, parts = parts[1], parts[1:]
	}
	if parts = parts[2:]; len(parts) > 2 {
		namespace, parts = parts[1], parts[2:]
	}
	wanted.Resource = parts[0]

	w, query := httptest.NewRecorder(), req.URL.Query()
	if !f.recording.Recorded.IsZero() {
		w.Header().Set("Date", f.recording.Recorded.UTC().Format(http.TimeFormat))
	}
	if f.status != nil && f.status(wanted.Resource, namespace) != 0 {
		w.WriteHeader(f.status(wanted.Resource, namespace))
		return w.Result(), nil
	}
	if len(parts) == 3 {
		key := parts[1] + "/" + query.Get("container") + map[string]string{"true": "/previous"}[query.Get("previous")]
		_, err := w.WriteString(f.recording.Logs[key])
		return w.Result(), err
	}
	selector := fields.ParseSelectorOrDie(query.Get("fieldSelector"))
	items := []map[string]any{}
	for _, o := range f.recording.Objects {
		if (namespace == "" || namespace == o.GetNamespace()) && f.recording.ResourceOf(o.GroupVersionKind()).GroupResource() == wanted && selector.Matches(objectFields{o}) {
			items = append(items, o.Object)
		}
	}
	err := json.NewEncoder(w).Encode(map[string]any{"kind": "List", "items": items})
	return w.Result(), err
}

type objectFields struct{ *unstructured.Unstructured }

func (objectFields) Has(string) bool { return true }

func (o objectFields) Get(field string) string {
	value, _, _ := unstructured.NestedString(o.Object, strings.Split(field, ".")...)
	return value
}

// collect judges each object of the named types alone, or of all types.
func (f *fixture) collect(t *testing.T, names ...string) *health.Report {
	t.Helper()
	report := &health.Report{Complete: true}
	var types []objects.Type
	for _, m := range f.members {
		if m.Name != "events" && (len(names) == 0 || slices.Contains(names, m.Name)) {
			types = append(types, objects.Type{Member: m})
		}
	}
	failures, _ := f.client.List(t.Context(), types, objects.Query{Whole: func(objects.Type) bool { return true }}, func(b objects.Batch) error {
		for _, object := range b.Items {
			item := health.NewItem(object, f.judge.Of(object))
			if Needs(object, item.Own) {
				item.Object = &object
			}
			report.Add(item)
		}
		return nil
	})
	if len(failures) > 0 {
		t.Fatal(failures)
	}
	f.requests = nil
	return report
}

// deny refuses the resources from now on.
func (f *fixture) deny(resources ...string) {
	f.status = func(resource, _ string) int {
		if slices.Contains(resources, resource) {
			return http.StatusForbidden
		}
		return 0
	}
}

// notForViewers are the resources that the role "view" may not read.
var notForViewers = []string{"secrets", "nodes", "storageclasses", "ingressclasses"}

func describeItem(item *health.Item) string {
	description := strings.TrimSpace(fmt.Sprint(item.State, " ", item.Why()))
	if item.Repairable && item.State == verdict.Failed {
		description += " (repairable)"
	}
	if !item.ProvenAt.IsZero() {
		description += " (unproven)"
	}
	parts := []string{description}
	for _, w := range item.Warnings {
		parts = append(parts, w.Reason+": "+w.Message)
	}
	description = strings.Join(parts, " ! ")
	return description
}
