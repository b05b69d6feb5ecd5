// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

package v1alpha1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// NameLabel is on every CategoryMembership, and its value is the object's name.
// It lets an admission policy bind its parameter by selector, which kube-apiserver
// answers from its cache alone.
const NameLabel = GroupName + "/name"

// DefinedLabel is "true" on a CategoryMembership that comes from a
// CategoryDefinition, and is absent from one that discovery declares.
const DefinedLabel = GroupName + "/defined"

// Prefixes of the labels on a ResourceMembership. Each such label has the value "true".
const (
	// CategoryLabelPrefix is followed by the name of a CategoryMembership.
	CategoryLabelPrefix = "category." + GroupName + "/"
	// VerbLabelPrefix is followed by a verb that the resource supports.
	VerbLabelPrefix = "verb." + GroupName + "/"
)

// +genclient
// +genclient:nonNamespaced
// +genclient:onlyVerbs=get,list,watch
// +k8s:deepcopy-gen:interfaces=k8s.io/apimachinery/pkg/runtime.Object

// CategoryMembership lists the API resources in one category, such as "all".
// It is read-only and is computed from API discovery. A declared category exists
// while it has a member, and a defined one while its CategoryDefinition does.
type CategoryMembership struct {
	metav1.TypeMeta `json:",inline"`
	// metadata is the standard object metadata. The name is the category if
	// that is a DNS-1123 label, and otherwise "sha256." followed by the first
	// 32 hex digits of the category's SHA-256 hash. A defined category has its
	// definition's name, and the label "kube-categories.dev/defined".
	// +optional
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// status is what discovery says about the category.
	Status CategoryMembershipStatus `json:"status"`
}

// CategoryMembershipStatus describes a category and its members.
type CategoryMembershipStatus struct {
	// category is the exact string in discovery, or the name of the definition.
	// An extension server can publish any text here, control characters included.
	Category string `json:"category"`

	// description is that of the category's definition.
	// +optional
	Description string `json:"description,omitempty"`

	// memberCount is the number of members.
	MemberCount int32 `json:"memberCount"`

	// clusterScopedCount is the number of members that are not namespaced.
	// kubectl acts on these across the cluster even when given a namespace.
	ClusterScopedCount int32 `json:"clusterScopedCount"`

	// members are the resources that kubectl expands the category to: those
	// that name it in any served version. In a defined category they are those
	// that its definition chooses. They are sorted by group, then resource.
	// +listType=atomic
	Members []Member `json:"members"`

	// resourcesByGroup maps each API group among the members to its resources
	// among them, sorted. The core group's key is "". It lets an admission
	// policy look a resource up without scanning members. In CEL, test a key
	// with "in" before indexing by it: a group without members has no key.
	ResourcesByGroup map[string][]string `json:"resourcesByGroup"`

	// complete is false while the discovery of some group-version is
	// unavailable, so that members may be missing or out of date. It is also
	// false while tooCostly is true.
	Complete bool `json:"complete"`

	// unavailableGroupVersions names the group-versions whose discovery is
	// unavailable. It is set only when complete is false, and is cut short if
	// all categories together would spend more than 24 MiB on it.
	// +optional
	// +listType=set
	UnavailableGroupVersions []string `json:"unavailableGroupVersions,omitempty"`

	// shadows are the resources that this category hides. The category is also
	// their plural, singular, short name or kind, and kubectl prefers the category.
	// +optional
	// +listType=atomic
	Shadows []Shadow `json:"shadows,omitempty"`

	// unmatchedEntries are the entries of the category's definition that match
	// nothing in the cluster, sorted. Each is a typo, or names something that
	// is not installed.
	// +optional
	// +listType=set
	UnmatchedEntries []string `json:"unmatchedEntries,omitempty"`

	// tooCostly is true if the category is defined, and its members do not fit
	// the server's budget. None of them is listed then.
	// +optional
	TooCostly bool `json:"tooCostly,omitempty"`
}

// Member identifies an API resource well enough to build a request for it.
type Member struct {
	// name is "resource.group", or the resource alone in the core group.
	Name string `json:"name"`

	// group is the API group. It is empty for the core group.
	Group string `json:"group"`

	// version is the version that kubectl would use: the first one in
	// discovery order that serves the resource.
	Version string `json:"version"`

	// resource is the plural name used in request paths.
	Resource string `json:"resource"`

	// kind is the kind of the resource's objects.
	Kind string `json:"kind"`

	// namespaced is true if the resource's objects live in namespaces.
	Namespaced bool `json:"namespaced"`

	// verbs are the operations that the resource supports in this version,
	// sorted. They say nothing about what the caller is allowed to do.
	// +listType=set
	Verbs []string `json:"verbs"`

	// stale is true if this is known only from before an outage of the server
	// that provides the resource.
	// +optional
	Stale bool `json:"stale,omitempty"`
}

// Shadow is a resource that a category hides from kubectl.
type Shadow struct {
	// name is "resource.group", or the resource alone in the core group.
	Name string `json:"name"`

	// group is the API group. It is empty for the core group.
	Group string `json:"group"`

	// resource is the plural name used in request paths.
	Resource string `json:"resource"`

	// safeName is a spelling that still reaches the resource from kubectl,
	// such as "secrets.v1.". It is unset only if categories have taken the
	// fully qualified plural, singular and kind as well.
	// +optional
	SafeName string `json:"safeName,omitempty"`
}

// +k8s:deepcopy-gen:interfaces=k8s.io/apimachinery/pkg/runtime.Object

// CategoryMembershipList is a list of categories.
type CategoryMembershipList struct {
	metav1.TypeMeta `json:",inline"`
	// metadata is the standard list metadata. Lists are never paginated.
	// +optional
	metav1.ListMeta `json:"metadata,omitempty"`

	// items are the categories, sorted by name.
	Items []CategoryMembership `json:"items"`
}

// +genclient
// +genclient:nonNamespaced
// +genclient:onlyVerbs=get,list,watch
// +k8s:deepcopy-gen:interfaces=k8s.io/apimachinery/pkg/runtime.Object

// ResourceMembership lists the categories of one API resource. It is
// read-only, is computed from API discovery, and exists for resources in no
// category too.
type ResourceMembership struct {
	metav1.TypeMeta `json:",inline"`
	// metadata is the standard object metadata. The name is status.name, or a
	// "sha256." name if that is not a legal one. The labels
	// "category.kube-categories.dev/NAME" and "verb.kube-categories.dev/VERB"
	// are "true" for each of the resource's categories, defined ones included,
	// and for each of its verbs.
	// +optional
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// status is what discovery says about the resource.
	Status ResourceMembershipStatus `json:"status"`
}

// ResourceMembershipStatus describes an API resource and its categories.
type ResourceMembershipStatus struct {
	Member `json:",inline"`

	// shortNames are the resource's abbreviations in any served version, sorted.
	// +optional
	// +listType=set
	ShortNames []string `json:"shortNames,omitempty"`

	// categories are the exact strings of the categories that the resource
	// names in any served version, sorted. Defined categories are only in the labels.
	// +optional
	// +listType=set
	Categories []string `json:"categories,omitempty"`

	// shadowedBy are the exact strings of the categories that hide one of this
	// resource's names from kubectl, sorted.
	// +optional
	// +listType=set
	ShadowedBy []string `json:"shadowedBy,omitempty"`

	// complete is false while the discovery of some group-version is
	// unavailable, so that categories and shadowedBy may be out of date.
	Complete bool `json:"complete"`
}

// +k8s:deepcopy-gen:interfaces=k8s.io/apimachinery/pkg/runtime.Object

// ResourceMembershipList is a list of API resources.
type ResourceMembershipList struct {
	metav1.TypeMeta `json:",inline"`
	// metadata is the standard list metadata. Lists are never paginated.
	// +optional
	metav1.ListMeta `json:"metadata,omitempty"`

	// items are the resources, sorted by name.
	Items []ResourceMembership `json:"items"`
}
