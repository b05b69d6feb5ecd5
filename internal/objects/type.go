// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

package objects

import (
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/kube-categories/kube-categories/pkg/apis/categories/v1alpha1"
)

// Type is a resource type, in one namespace or in all. It can be narrowed to some of its objects.
type Type struct {
	v1alpha1.Member
	// Namespace is empty for all namespaces, and for a cluster-scoped type.
	Namespace string
	// Object, if set, is the name of the only object that is wanted. If the list is refused, it is fetched by that name.
	Object string
	// These narrow the objects, beside the query's.
	LabelSelector, FieldSelector string
	// Optional is set if an answer is still complete when the type is forbidden.
	Optional bool
}

// Ref names one object. If the cluster does not serve its kind, the type has no Resource.
type Ref struct {
	Type Type
	Name string
}

// Namespaces is the type of namespaces.
var Namespaces = Type{Member: v1alpha1.Member{Name: "namespaces", Version: "v1", Resource: "namespaces", Kind: "Namespace"}}

// TypeIn returns a member's type in a namespace, or across the cluster if it is not namespaced.
func TypeIn(member v1alpha1.Member, namespace string) Type {
	if !member.Namespaced {
		namespace = ""
	}
	return Type{Member: member, Namespace: namespace}
}

// TypesIn is TypeIn for many members.
func TypesIn(members []v1alpha1.Member, namespace string) []Type {
	types := make([]Type, len(members))
	for i, member := range members {
		types[i] = TypeIn(member, namespace)
	}
	return types
}

// TypeKey identifies a Type, whatever its version.
type TypeKey struct{ Name, Namespace, Object, LabelSelector, FieldSelector string }

// Key returns the type's key.
func (t Type) Key() TypeKey {
	return TypeKey{t.Name, t.Namespace, t.Object, t.LabelSelector, t.FieldSelector}
}

// NameOf returns the name of a type, for lists of them.
func NameOf(t Type) string { return t.Name }

// KindOf returns the kind of a type's objects.
func KindOf(t Type) schema.GroupVersionKind {
	return schema.GroupVersionKind{Group: t.Group, Version: t.Version, Kind: t.Kind}
}
