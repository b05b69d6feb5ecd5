// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

package health

import (
	"context"
	"errors"
	"fmt"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/kube-categories/kube-categories/internal/health/verdict"
	"github.com/kube-categories/kube-categories/internal/objects"
)

// ErrNoNamespace is the error for a namespace that does not exist.
var ErrNoNamespace = errors.New("does not exist")

// Namespace returns the item of the namespace that the types are read in, if it is being
// deleted. A user who may not read it gets neither that nor ErrNoNamespace.
func Namespace(ctx context.Context, client *objects.Client, name string, types []objects.Type) (*Item, error) {
	if name == "" || len(types) > 0 && !slices.ContainsFunc(types, func(t objects.Type) bool { return t.Namespaced }) {
		return nil, nil
	}
	object, err := client.Get(ctx, objects.Namespaces, name)
	switch {
	case apierrors.IsNotFound(err):
		return nil, fmt.Errorf("the namespace %q %w", name, ErrNoNamespace)
	case apierrors.IsForbidden(err), err == nil && !object.Terminating:
		return nil, nil
	case err != nil:
		return nil, err
	}
	return NewItem(object, new(verdict.Rulebook).Of(verdict.Type{GroupVersionKind: objects.KindOf(objects.Namespaces)}, object.JSON(), client.Now())), nil
}
