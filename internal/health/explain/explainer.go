// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

package explain

import (
	"context"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/kube-categories/kube-categories/internal/health"
	"github.com/kube-categories/kube-categories/internal/health/verdict"
	"github.com/kube-categories/kube-categories/internal/objects"
	"github.com/kube-categories/kube-categories/pkg/discovery"
)

const (
	// workers is the number of namespaces, or of logs, that are read at once.
	workers   = 8
	chunkSize = 1000
)

// Explainer runs the checks against a cluster. Each call reads the cluster anew.
type Explainer struct {
	client *objects.Client
	doc    *discovery.Document
	judge  *health.Judge
}

// New returns an Explainer for the cluster that doc describes. The judge gives the verdicts on a workload's pods.
func New(client *objects.Client, doc *discovery.Document, judge *health.Judge) *Explainer {
	return &Explainer{client: client, doc: doc, judge: judge}
}

// Decide gives each item the state that other objects call for, or else its own. A user's rule has the last word.
// It returns the lists that failed, but not those that the user may not read.
func (e *Explainer) Decide(ctx context.Context, items []*health.Item) []objects.Failure {
	for _, item := range items {
		item.Set(item.Own)
		item.Evidence, item.Warnings, item.ProvenAt = nil, nil, time.Time{}
	}
	return e.run(ctx, slices.DeleteFunc(slices.Clone(items), func(item *health.Item) bool { return item.Own.ByUser }), deciding)
}

// Explain adds causes and evidence to the items that Decide has left without. It changes no
// state, so a list that fails only leaves an item with what it says of itself.
func (e *Explainer) Explain(ctx context.Context, items []*health.Item) {
	e.run(ctx, items, explaining)
}

func (e *Explainer) run(ctx context.Context, items []*health.Item, checks []*check) []objects.Failure {
	byNamespace, owners := map[string][]*health.Item{}, sets.New[types.UID]()
	for _, item := range items {
		if item.Owner != nil && item.State != verdict.Ready {
			owners.Insert(item.Owner.UID)
		}
		if len(item.Evidence) == 0 && slices.ContainsFunc(checks, func(c *check) bool { return c.takes(item.Type.Name, item.Own) }) {
			byNamespace[item.Namespace] = append(byNamespace[item.Namespace], item)
		}
	}
	// The Events of cluster-scoped objects are in the default namespace.
	f := &fetcher{Explainer: e, namespaces: sets.KeySet(byNamespace).Insert("", metav1.NamespaceDefault)}
	c := newCache(e.judge, func(q *query, namespace string, each func(objects.Item)) bool {
		return f.list(ctx, q, namespace, each)
	})

	var group errgroup.Group
	group.SetLimit(workers)
	for _, items := range byNamespace {
		group.Go(func() error {
			for _, item := range items {
				s := subjectOf(item)
				s.ownsUnready = owners.Has(item.UID)
				examine(s, checks, c)
			}
			return nil
		})
	}
	_ = group.Wait()
	return f.failures
}

// fetcher is the only part of the checks that makes requests.
type fetcher struct {
	*Explainer
	// namespaces are those whose objects are worth keeping.
	namespaces sets.Set[string]

	mu       sync.Mutex
	failures []objects.Failure
}

func (f *fetcher) list(ctx context.Context, q *query, namespace string, each func(objects.Item)) bool {
	if !f.serves(q) {
		return false
	}
	options := objects.Query{FieldSelector: q.fields, ChunkSize: chunkSize, Whole: func(objects.Type) bool { return !q.metadataOnly }}
	failures, _ := f.client.List(ctx, []objects.Type{{Member: q.member, Namespace: namespace}}, options, func(b objects.Batch) error {
		for _, object := range b.Items {
			if f.namespaces.Has(object.Namespace) {
				each(object)
			}
		}
		return nil
	})
	if len(failures) == 0 {
		return true
	}
	// A list across namespaces that fails is repeated for each of them.
	if err := failures[0].Err; !apierrors.IsForbidden(err) && (namespace != "" || !q.member.Namespaced) {
		f.mu.Lock()
		defer f.mu.Unlock()
		if !slices.ContainsFunc(f.failures, func(known objects.Failure) bool { return known.Type.Name == q.member.Name }) {
			f.failures = append(f.failures, failures[0])
		}
	}
	return false
}

// serves is false for a type that a cluster lacks, as one that is served from a dump may.
func (e *Explainer) serves(q *query) bool {
	return slices.ContainsFunc(e.doc.GroupVersions, func(gv discovery.GroupVersion) bool {
		return gv.Group == q.member.Group && gv.Version == q.member.Version &&
			(gv.Unavailable || slices.ContainsFunc(gv.Resources, func(r discovery.Resource) bool { return r.Plural == q.member.Resource }))
	})
}
