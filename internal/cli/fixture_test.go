// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

package cli

import (
	"context"
	"io/fs"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"
	"k8s.io/cli-runtime/pkg/genericiooptions"
	authorizationclient "k8s.io/client-go/kubernetes/typed/authorization/v1"
	"k8s.io/client-go/rest"

	"github.com/kube-categories/kube-categories/internal/cluster"
	"github.com/kube-categories/kube-categories/internal/objects"
	"github.com/kube-categories/kube-categories/pkg/catalog"
	"github.com/kube-categories/kube-categories/pkg/discovery"
)

// These tests need no control plane. Those that do are in test/e2e.

// fakeCluster serves the document that it holds.
type fakeCluster struct {
	doc     atomic.Pointer[discovery.Document]
	reviews authorizationclient.SelfSubjectAccessReviewInterface
	// server serves the objects.
	server *rest.Config
	// others are the clusters of other contexts.
	others map[string]cluster.Cluster
}

func (f *fakeCluster) Read(context.Context) (*discovery.Document, error) { return f.doc.Load(), nil }
func (f *fakeCluster) Discovery() (catalog.Source, error)                { return f, nil }
func (f *fakeCluster) Namespace() (string, error)                        { return "team", nil }
func (f *fakeCluster) KubectlCache() (fs.FS, error)                      { return fstest.MapFS{}, nil }
func (f *fakeCluster) Version(context.Context) (string, error)           { return "v1.34.3", nil }
func (f *fakeCluster) Contexts(context.Context) ([]string, error)        { return nil, nil }
func (f *fakeCluster) StayConnected()                                    {}
func (f *fakeCluster) InContext(name string) cluster.Cluster             { return f.others[name] }

func (f *fakeCluster) AccessReviews() (authorizationclient.SelfSubjectAccessReviewInterface, error) {
	return f.reviews, nil
}

func (f *fakeCluster) Objects(concurrency int, warn func(string)) (*objects.Client, error) {
	return objects.NewClient(f.server, concurrency, warn)
}

// serve publishes a few built-in resources, and then these group-versions.
func (f *fakeCluster) serve(more ...discovery.GroupVersion) *fakeCluster {
	deployments := resource("Deployment", "all")
	deployments.ShortNames = []string{"deploy"}
	f.doc.Store(&discovery.Document{Conditional: true, GroupVersions: slices.Concat([]discovery.GroupVersion{
		group("", resource("Pod", "all"), resource("Service", "all"), resource("Secret"), resource("Event"), clusterScoped(resource("Node"))),
		group("apps", deployments),
		group("events.k8s.io", resource("Event")),
	}, more)})
	return f
}

func newCluster(more ...discovery.GroupVersion) *fakeCluster { return new(fakeCluster).serve(more...) }

func group(name string, resources ...discovery.Resource) discovery.GroupVersion {
	return discovery.GroupVersion{Group: name, Version: "v1", Resources: resources}
}

func unavailable(name string) discovery.GroupVersion {
	return discovery.GroupVersion{Group: name, Version: "v1", Unavailable: true}
}

func resource(kind string, categories ...string) discovery.Resource {
	singular := strings.ToLower(kind)
	return discovery.Resource{Plural: singular + "s", Singular: singular, Kind: kind, Namespaced: true, Verbs: []string{"get", "list", "watch"}, Categories: categories}
}

func clusterScoped(r discovery.Resource) discovery.Resource {
	r.Namespaced = false
	return r
}

// result is what a command did. Runs of spaces in its output are squeezed.
type result struct {
	Stdout, Stderr string
	Code           exitCode
}

var spaces = regexp.MustCompile(` +`)

// invoke runs the words of line against c.
func invoke(t *testing.T, c cluster.Cluster, stdin, line string) result {
	t.Helper()
	streams, in, out, errOut := genericiooptions.NewTestIOStreams()
	in.WriteString(stdin)
	code := execute(t.Context(), newRootCommand(c), strings.Fields(line), streams)
	return result{spaces.ReplaceAllString(out.String(), " "), errOut.String(), code}
}

// expect runs each line. The standard error that it wants is a part of the real one, unless it is empty.
func expect(t *testing.T, c cluster.Cluster, tests map[string]result) {
	t.Helper()
	for line, want := range tests {
		got := invoke(t, c, "", line)
		if want.Stderr != "" && strings.Contains(got.Stderr, want.Stderr) {
			got.Stderr = want.Stderr
		}
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("%s: -want +got:\n%s", line, diff)
		}
	}
}
