// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

package registry

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/internalversion"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apiserver/pkg/registry/rest"

	"github.com/kube-categories/kube-categories/internal/output/table"
	"github.com/kube-categories/kube-categories/pkg/apis/categories/v1alpha1"
	"github.com/kube-categories/kube-categories/pkg/catalog"
)

// kind is all that differs between the resources.
type kind[T catalog.Object] struct {
	plural, singular string
	shortNames       []string
	// notFoundHint ends the message of a 404.
	notFoundHint string

	layout table.Layout[T]
	// fields returns the values that field selectors can match.
	fields func(T) fields.Set

	newObject   func() T
	newList     func([]T, metav1.ListMeta) runtime.Object
	shallowCopy func(T) T
}

// New returns the storage of each kind of membership by its plural, and
// registers the field selectors in scheme, which must know the types already.
func New(scheme *runtime.Scheme, c Catalog) (map[string]rest.Storage, error) {
	if err := errors.Join(categories.addFieldSelectors(scheme), resources.addFieldSelectors(scheme)); err != nil {
		return nil, err
	}
	return map[string]rest.Storage{
		categories.plural: categories.newStorage(categoriesOf(c)),
		resources.plural:  resources.newStorage(resourcesOf(c)),
	}, nil
}

// NewHealth is New for CategoryHealth. state returns at least one set, newest
// first, and a channel that is closed when there is a newer one.
func NewHealth(scheme *runtime.Scheme, state func() ([]*catalog.Set[*v1alpha1.CategoryHealth], <-chan struct{})) (map[string]rest.Storage, error) {
	if err := healths.addFieldSelectors(scheme); err != nil {
		return nil, err
	}
	return map[string]rest.Storage{healths.plural: healths.newStorage(monitorSets(state))}, nil
}

func (k kind[T]) newStorage(from setProvider[T]) *storage[T] {
	return &storage[T]{kind: k, sets: from, encodings: encodingCache[T]{shallowCopy: k.shallowCopy}}
}

func (k kind[T]) addFieldSelectors(scheme *runtime.Scheme) error {
	gvks, _, err := scheme.ObjectKinds(k.newObject())
	if err != nil {
		return err
	}
	supported := slices.Sorted(maps.Keys(k.fields(k.newObject())))
	return scheme.AddFieldLabelConversionFunc(gvks[0], func(label, value string) (string, string, error) {
		if !slices.Contains(supported, label) {
			return "", "", fmt.Errorf("field label not supported: %q; %s support %s", label, k.plural, strings.Join(supported, ", "))
		}
		return label, value, nil
	})
}

// selector returns the test that every object must pass before it is listed or
// sent to a watcher. Access control rests on it: RBAC admits a resourceNames
// grant to list and watch on the strength of a metadata.name selector alone.
func (k kind[T]) selector(options *internalversion.ListOptions) func(T) bool {
	byLabel, byField := options.LabelSelector, options.FieldSelector
	return func(object T) bool {
		return (byLabel == nil || byLabel.Matches(labels.Set(object.GetLabels()))) &&
			(byField == nil || byField.Empty() || byField.Matches(k.fields(object)))
	}
}

func shallowCopy[V any](v *V) *V { return new(*v) }

func shallowCopies[V any](pointers []*V) []V {
	values := make([]V, len(pointers))
	for i, p := range pointers {
		values[i] = *p
	}
	return values
}
