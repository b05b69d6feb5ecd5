// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

// Package registry serves memberships and health as read-only API resources.
package registry

import (
	"context"
	"fmt"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/apis/meta/internalversion"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apiserver/pkg/registry/rest"
	"k8s.io/apiserver/pkg/warning"

	"github.com/kube-categories/kube-categories/internal/server/queue"
	"github.com/kube-categories/kube-categories/internal/text"
	"github.com/kube-categories/kube-categories/pkg/apis/categories/v1alpha1"
	"github.com/kube-categories/kube-categories/pkg/catalog"
)

// storage serves one kind. The encoder writes to the TypeMeta of what it is
// given, so each object leaves as a shallow copy or through the encoding cache.
type storage[T catalog.Object] struct {
	kind      kind[T]
	sets      setProvider[T]
	encodings encodingCache[T]
}

var _ interface {
	rest.Storage
	rest.Scoper
	rest.SingularNameProvider
	rest.ShortNamesProvider
	rest.Getter
	rest.Lister
	rest.Watcher
} = (*storage[*v1alpha1.CategoryMembership])(nil)

func (s *storage[T]) New() runtime.Object     { return s.kind.newObject() }
func (s *storage[T]) NewList() runtime.Object { return s.kind.newList(nil, metav1.ListMeta{}) }
func (s *storage[T]) Destroy()                {}
func (s *storage[T]) NamespaceScoped() bool   { return false }
func (s *storage[T]) GetSingularName() string { return s.kind.singular }
func (s *storage[T]) ShortNames() []string    { return s.kind.shortNames }

func (s *storage[T]) Get(ctx context.Context, name string, options *metav1.GetOptions) (runtime.Object, error) {
	if _, err := parseVersion(options.ResourceVersion); err != nil {
		return nil, err
	}
	set, err := s.sets.Current(ctx, options.ResourceVersion == "0")
	if err != nil {
		return nil, err
	}
	object := set.Get(name)
	if object == nil {
		notFound := apierrors.NewNotFound(v1alpha1.Resource(s.kind.plural), name)
		notFound.ErrStatus.Message += s.kind.notFoundHint
		return nil, notFound
	}
	if err := queue.Wait(ctx, set.Size(name)); err != nil {
		return nil, err
	}
	warnOfCost(ctx, object)
	warnOfUnmatched(ctx, object)
	return s.kind.shallowCopy(object), nil
}

// List ignores the limit: a continue token would have to be shared by replicas.
func (s *storage[T]) List(ctx context.Context, options *internalversion.ListOptions) (runtime.Object, error) {
	version, err := parseListOptions(options)
	if err != nil {
		return nil, err
	}
	set, err := s.sets.Current(ctx, options.ResourceVersion == "0")
	if err != nil {
		return nil, err
	}
	if options.ResourceVersionMatch == metav1.ResourceVersionMatchExact {
		set = s.recall(version, "")
		if set == nil {
			return nil, expired(version)
		}
	} else {
		// The content is fresh, but another replica may have given the caller a higher version. The list's must not be
		// lower.
		version = set.VersionFrom(version)
	}

	var (
		items []T
		size  int
	)
	selected := s.kind.selector(options)
	for object := range set.All() {
		if selected(object) {
			items, size = append(items, object), size+set.Size(object.GetName())
		}
	}
	if err := queue.Wait(ctx, size); err != nil {
		return nil, err
	}
	warnOfCost(ctx, items...)
	return s.kind.newList(items, metav1.ListMeta{ResourceVersion: version.String()}), nil
}

func (s *storage[T]) ConvertToTable(_ context.Context, object, options runtime.Object) (*metav1.Table, error) {
	var objects []T
	if one, ok := object.(T); ok {
		objects = []T{one}
	} else if err := meta.EachListItem(object, func(item runtime.Object) error {
		one, ok := item.(T)
		if !ok {
			return fmt.Errorf("cannot print %T as %s", item, s.kind.plural)
		}
		objects = append(objects, one)
		return nil
	}); err != nil {
		return nil, err
	}
	common, err := meta.CommonAccessor(object)
	if err != nil {
		return nil, err
	}

	table := s.kind.layout.Table(objects...)
	// `kubectl get -w` watches from this version, and repeats every row without it.
	table.ResourceVersion = common.GetResourceVersion()
	if options, ok := options.(*metav1.TableOptions); ok && options != nil && options.NoHeaders {
		table.ColumnDefinitions = nil
	}
	return table, nil
}

// warnOfCost names the defined categories that are served without their members.
// Only a caller who asks for one is warned, since the others lack nothing.
func warnOfCost[T runtime.Object](ctx context.Context, objects ...T) {
	var names []string
	for _, object := range objects {
		if c, ok := runtime.Object(object).(*v1alpha1.CategoryMembership); ok && c.Status.TooCostly {
			names = append(names, c.Name)
		}
	}
	if len(names) > 0 {
		warning.AddWarning(ctx, "", "the answer is incomplete: these definitions are too costly to serve: "+text.List(names, 10))
	}
}

// warnOfUnmatched shows a likely typo in a definition. It is not for lists,
// where a type that is yet to be installed would make every client complain.
func warnOfUnmatched(ctx context.Context, object runtime.Object) {
	if c, ok := object.(*v1alpha1.CategoryMembership); ok && len(c.Status.UnmatchedEntries) > 0 {
		warning.AddWarning(ctx, "", "the definition "+c.Name+" has entries that match nothing: "+text.List(c.Status.UnmatchedEntries, 5))
	}
}

// recall returns a set from the history with the content that version stands
// for, or nil. If a name is given, the version may be that object's.
func (s *storage[T]) recall(version catalog.Version, name string) *catalog.Set[T] {
	var found *catalog.Set[T]
	for _, set := range s.sets.History() {
		switch {
		case set.Version() == version:
			// A version of our own is safe even if digests collide.
			return set
		case found == nil && (set.Matches(version) || set.ObjectMatches(name, version)):
			found = set
		}
	}
	return found
}

func parseListOptions(options *internalversion.ListOptions) (catalog.Version, error) {
	if options.Continue != "" {
		return 0, apierrors.NewBadRequest("invalid continue token: this API returns lists whole and issues none")
	}
	return parseVersion(options.ResourceVersion)
}

func parseVersion(s string) (catalog.Version, error) {
	version, err := catalog.ParseVersion(s)
	if err != nil {
		return 0, apierrors.NewBadRequest(err.Error())
	}
	return version, nil
}

// expired has the reason Expired because client-go's pager recovers from no other.
func expired(version catalog.Version) *apierrors.StatusError {
	return apierrors.NewResourceExpired(fmt.Sprintf("too old resource version: the content of %s is not held here", version))
}
