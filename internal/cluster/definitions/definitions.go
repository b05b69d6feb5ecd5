// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

// Package definitions reads a cluster's CategoryDefinitions, and adds them to
// its discovery for the catalog to build from.
package definitions

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/serializer"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/rest"

	configv1alpha1 "github.com/kube-categories/kube-categories/pkg/apis/config/v1alpha1"
	"github.com/kube-categories/kube-categories/pkg/discovery"
)

const plural = "categorydefinitions"

// The failures of List that a caller can tell apart with errors.Is.
var (
	ErrNotInstalled = errors.New("the CategoryDefinition CRD is not installed")
	ErrForbidden    = errors.New("not allowed to list CategoryDefinitions")
)

// Installed reports whether doc has the CRD, or may have it. Ask this before
// List: RBAC forbids a request before the server looks for its resource.
func Installed(doc *discovery.Document) bool {
	return slices.ContainsFunc(doc.GroupVersions, func(gv discovery.GroupVersion) bool {
		return gv.ID() == configv1alpha1.SchemeGroupVersion &&
			(gv.Unavailable || slices.ContainsFunc(gv.Resources, func(r discovery.Resource) bool { return r.Plural == plural }))
	})
}

// Client reads definitions.
type Client struct {
	rest rest.Interface
}

// NewClient returns a Client for the cluster that config names. It makes no request.
func NewClient(config *rest.Config) (*Client, error) {
	scheme := runtime.NewScheme()
	if err := configv1alpha1.AddToScheme(scheme); err != nil {
		return nil, err
	}
	config = rest.CopyConfig(config)
	config.APIPath = "/apis"
	config.ContentConfig = rest.ContentConfig{
		GroupVersion:         &configv1alpha1.SchemeGroupVersion,
		NegotiatedSerializer: serializer.NewCodecFactory(scheme).WithoutConversion(),
	}
	client, err := rest.RESTClientFor(config)
	if err != nil {
		return nil, err
	}
	return &Client{rest: client}, nil
}

// List returns all definitions as they are now, sorted by name.
func (c *Client) List(ctx context.Context) (*configv1alpha1.CategoryDefinitionList, error) {
	list := &configv1alpha1.CategoryDefinitionList{}
	switch err := c.rest.Get().Resource(plural).Do(ctx).Into(list); {
	case apierrors.IsNotFound(err):
		return nil, ErrNotInstalled
	case apierrors.IsForbidden(err):
		return nil, fmt.Errorf("%w: %w", ErrForbidden, err)
	case err != nil:
		return nil, fmt.Errorf("cannot list CategoryDefinitions: %w", err)
	}
	return list, nil
}

// Watch follows the definitions.
func (c *Client) Watch(ctx context.Context, options metav1.ListOptions) (watch.Interface, error) {
	options.Watch = true
	return c.rest.Get().Resource(plural).
		SpecificallyVersionedParams(&options, metav1.ParameterCodec, metav1.SchemeGroupVersion).Watch(ctx)
}

// Joiner adds definitions to documents. The zero Joiner is ready for use, by
// one goroutine at a time.
type Joiner struct {
	doc, joined *discovery.Document
}

// Join returns a copy of doc that has the definitions. While neither changes it
// returns the same pointer, as a catalog.Source must.
func (j *Joiner) Join(doc *discovery.Document, definitions []configv1alpha1.CategoryDefinition) *discovery.Document {
	if doc != j.doc || !reflect.DeepEqual(definitions, j.joined.Definitions) {
		j.doc, j.joined = doc, new(*doc)
		j.joined.Definitions = definitions
	}
	return j.joined
}
