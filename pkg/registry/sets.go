// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

package registry

import (
	"context"
	"errors"
	"fmt"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apiserver/pkg/warning"

	"github.com/kube-categories/kube-categories/internal/text"
	"github.com/kube-categories/kube-categories/pkg/apis/categories/v1alpha1"
	"github.com/kube-categories/kube-categories/pkg/catalog"
)

// setProvider gives storage the current and the recent objects of one kind.
type setProvider[T catalog.Object] interface {
	// Current returns the set to answer a request from.
	Current(ctx context.Context, lastWillDo bool) (*catalog.Set[T], error)
	// Latest returns the newest set, a channel that is closed when there may be
	// a newer one, and the error that should end watches.
	Latest() (set *catalog.Set[T], superseded <-chan struct{}, outage error)
	// History returns the recent sets, newest first.
	History() []*catalog.Set[T]
	// Watch says that a client is watching, until release is called.
	Watch() (release func())
}

// Catalog is the part of catalog.Refresher that storage needs.
type Catalog interface {
	Fresh(ctx context.Context) (*catalog.Snapshot, error)
	State() catalog.State
	Watch() (release func())
}

// catalogSets takes one set from each snapshot of discovery.
type catalogSets[T catalog.Object] struct {
	catalog Catalog
	set     func(*catalog.Snapshot) *catalog.Set[T]
}

// Current reads discovery, unless the caller accepts the last reading, and
// warns the caller if the result is incomplete.
func (s catalogSets[T]) Current(ctx context.Context, lastWillDo bool) (*catalog.Set[T], error) {
	var snapshot *catalog.Snapshot
	if state := s.catalog.State(); lastWillDo && len(state.History) > 0 && !errors.Is(state.Outage, catalog.ErrDefinitionsUnread) {
		snapshot = state.History[0]
	} else {
		var err error
		snapshot, err = s.catalog.Fresh(ctx)
		if err != nil {
			return nil, unavailable(err)
		}
	}
	if snapshot.Warning != "" {
		warning.AddWarning(ctx, "", snapshot.Warning)
	}
	return s.set(snapshot), nil
}

func (s catalogSets[T]) Latest() (*catalog.Set[T], <-chan struct{}, error) {
	state := s.catalog.State()
	return s.set(state.History[0]), state.Superseded, state.Outage
}

func (s catalogSets[T]) History() []*catalog.Set[T] {
	var sets []*catalog.Set[T]
	for _, snapshot := range s.catalog.State().History {
		sets = append(sets, s.set(snapshot))
	}
	return sets
}

func (s catalogSets[T]) Watch() (release func()) { return s.catalog.Watch() }

func unavailable(err error) *apierrors.StatusError {
	if !errors.Is(err, catalog.ErrDefinitionsUnread) {
		err = fmt.Errorf("cannot read discovery from the main API server: %w", err)
	}
	status := apierrors.NewServiceUnavailable(text.Escape(err.Error()))
	status.ErrStatus.Details = &metav1.StatusDetails{RetryAfterSeconds: 1}
	return status
}

type healthSet = catalog.Set[*v1alpha1.CategoryHealth]

// monitorSets never waits and never fails, since its objects say what they lack.
type monitorSets func() (history []*healthSet, superseded <-chan struct{})

func (s monitorSets) Current(context.Context, bool) (*healthSet, error) { return s.History()[0], nil }

func (s monitorSets) Latest() (*healthSet, <-chan struct{}, error) {
	history, superseded := s()
	return history[0], superseded, nil
}

func (s monitorSets) History() []*healthSet {
	history, _ := s()
	return history
}

func (monitorSets) Watch() (release func()) { return func() {} }
