// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

package policy

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"sync"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/kube-categories/kube-categories/internal/cluster"
	"github.com/kube-categories/kube-categories/internal/objects"
	"github.com/kube-categories/kube-categories/pkg/apis/categories/v1alpha1"
)

// ErrNotServed says that a policy would find no category, and so protect nothing.
var ErrNotServed = errors.New("not served")

var memberships = objects.Type{Member: v1alpha1.Member{Group: v1alpha1.GroupName, Version: v1alpha1.SchemeGroupVersion.Version, Resource: "categorymemberships"}}

// Reader reads what kube-apiserver enforces the policies from.
type Reader struct {
	reading cluster.Reading
	// client is made on first use, since a cluster may have neither policies nor our server.
	client func() (*objects.Client, error)
}

// NewReader returns a Reader for a cluster and its discovery.
func NewReader(c cluster.Cluster, r cluster.Reading) *Reader {
	return &Reader{reading: r, client: sync.OnceValues(func() (*objects.Client, error) {
		// The server's warnings repeat what is in a category's status.
		return c.Objects(1, func(string) {})
	})}
}

// Category returns a category as the server serves it, by the name of its object.
func (r *Reader) Category(ctx context.Context, name string) (*v1alpha1.CategoryMembership, error) {
	if r.reading.Lacks(memberships) {
		return nil, fmt.Errorf("the category %q is %w, because the kube-categories server is not installed", name, ErrNotServed)
	}
	client, err := r.client()
	if err != nil {
		return nil, err
	}
	item, err := client.Get(ctx, memberships, name)
	if apierrors.IsNotFound(err) {
		return nil, fmt.Errorf("the category %q is %w", name, ErrNotServed)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot read the category %q from the kube-categories server: %w", name, err)
	}
	category := &v1alpha1.CategoryMembership{}
	return category, json.Unmarshal(item.JSON(), category)
}

// Bindings returns all bindings in the cluster.
func (r *Reader) Bindings(ctx context.Context) ([]admissionv1.ValidatingAdmissionPolicyBinding, error) {
	return listAll[admissionv1.ValidatingAdmissionPolicyBinding](ctx, r, "validatingadmissionpolicybindings")
}

// Policies returns all policies in the cluster.
func (r *Reader) Policies(ctx context.Context) ([]admissionv1.ValidatingAdmissionPolicy, error) {
	return listAll[admissionv1.ValidatingAdmissionPolicy](ctx, r, "validatingadmissionpolicies")
}

// listAll returns nothing on a cluster that is too old for admission policies.
func listAll[T any](ctx context.Context, r *Reader, plural string) ([]T, error) {
	resource := r.reading.Resources.Get(plural + "." + admissionv1.GroupName)
	if resource == nil {
		return nil, nil
	}
	client, err := r.client()
	if err != nil {
		return nil, err
	}
	var all []T
	query := objects.Query{Whole: func(objects.Type) bool { return true }}
	failures, err := client.List(ctx, []objects.Type{{Member: resource.Status.Member}}, query, func(batch objects.Batch) error {
		for _, item := range batch.Items {
			var decoded T
			if err := json.Unmarshal(item.JSON(), &decoded); err != nil {
				return err
			}
			all = append(all, decoded)
		}
		return nil
	})
	if len(failures) > 0 {
		err = failures[0].Err
	}
	if err != nil {
		return nil, fmt.Errorf("cannot list %s: %w", plural, err)
	}
	return all, nil
}
