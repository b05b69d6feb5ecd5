// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

package v1alpha1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// +genclient
// +genclient:nonNamespaced
// +genclient:onlyVerbs=get,list,watch
// +k8s:deepcopy-gen:interfaces=k8s.io/apimachinery/pkg/runtime.Object

// CategoryHealth counts the objects of one category by their state. It is
// read-only, and exists for each category in the server's --health-categories.
// It shows what the server may read, whatever the caller may.
type CategoryHealth struct {
	metav1.TypeMeta `json:",inline"`
	// metadata is the standard object metadata. The name is that of the
	// category's CategoryMembership.
	// +optional
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// status is what the server knows of the category's objects.
	Status CategoryHealthStatus `json:"status"`
}

// CategoryHealthStatus describes the objects of a category, in all namespaces.
type CategoryHealthStatus struct {
	// conditions has one entry, of the type Ready.
	// +listType=map
	// +listMapKey=type
	Conditions []HealthCondition `json:"conditions"`

	// complete is false while the counts may lack objects or be out of date.
	// The condition's message says why.
	Complete bool `json:"complete"`

	// counts are those of the whole category. A member that cannot be read
	// adds the objects that it was last known to have.
	Counts ObjectCounts `json:"counts"`

	// members has the counts of each member that has objects, sorted by name.
	// +optional
	// +listType=atomic
	Members []MemberHealth `json:"members,omitempty"`

	// problems names at most 20 objects that are not Ready. Failed ones come
	// first, and then Terminating, Progressing, Suspended and Unknown ones.
	// Within a state, the oldest come first.
	// +optional
	// +listType=atomic
	Problems []Problem `json:"problems,omitempty"`

	// unreadable names the members whose objects the server is not following
	// at present, sorted by name.
	// +optional
	// +listType=atomic
	Unreadable []UnreadableMember `json:"unreadable,omitempty"`
}

// HealthCondition is a standard condition without its time. Replicas would not
// agree on a time, and a watch could then never move from one to another.
type HealthCondition struct {
	// type is always Ready.
	Type string `json:"type"`

	// status is False if an object is known not to be Ready. Otherwise it is
	// True if the counts are complete, and Unknown if they are not.
	Status metav1.ConditionStatus `json:"status"`

	// reason is AllReady, ObjectsNotReady, MembersUnreadable, CategoryNotFound,
	// NoMembers, MembershipIncomplete, TooLarge or InvalidRules.
	Reason string `json:"reason"`

	// message explains the reason. It quotes nothing from any object.
	Message string `json:"message"`
}

// ObjectCounts counts objects by their state.
type ObjectCounts struct {
	// total is the sum of the other counts.
	Total int32 `json:"total"`

	// ready objects are doing their job, or have finished well.
	Ready int32 `json:"ready"`

	// progressing objects are not ready yet, and report no error.
	Progressing int32 `json:"progressing"`

	// failed objects have an error from their controller.
	Failed int32 `json:"failed"`

	// suspended objects are paused on purpose.
	Suspended int32 `json:"suspended"`

	// terminating objects are being deleted.
	Terminating int32 `json:"terminating"`

	// unknown objects have no status that the server understands.
	Unknown int32 `json:"unknown"`
}

// MemberHealth counts the objects of one member.
type MemberHealth struct {
	// name is "resource.group", or the resource alone in the core group.
	Name string `json:"name"`

	ObjectCounts `json:",inline"`
}

// Problem is an object that is not Ready. It lacks the object's message, which can hold secrets.
type Problem struct {
	// resource is the name of the member that the object belongs to.
	Resource string `json:"resource"`

	// namespace is unset for a cluster-scoped object.
	// +optional
	Namespace string `json:"namespace,omitempty"`

	// name is the object's own.
	Name string `json:"name"`

	// state is Failed, Terminating, Progressing, Suspended or Unknown.
	State string `json:"state"`

	// reason is the short cause of the state, such as ReconcileError. It is
	// cut off after 128 characters.
	// +optional
	Reason string `json:"reason,omitempty"`

	// since is when the object stopped being Ready, or when it was resumed. A
	// move between Failed, Progressing and Terminating does not change it. A
	// replica that did not see that moment goes by what the object records.
	// +optional
	Since metav1.Time `json:"since,omitempty"`
}

// UnreadableMember is a member whose objects the server is not following.
type UnreadableMember struct {
	// name is "resource.group", or the resource alone in the core group.
	Name string `json:"name"`

	// reason is NotListed, Behind, Forbidden, WatchUnsupported, WatchSilent or
	// RequestFailed. The server's log has the error.
	Reason string `json:"reason"`
}

// +k8s:deepcopy-gen:interfaces=k8s.io/apimachinery/pkg/runtime.Object

// CategoryHealthList is a list of the health of categories.
type CategoryHealthList struct {
	metav1.TypeMeta `json:",inline"`
	// metadata is the standard list metadata. Lists are never paginated.
	// +optional
	metav1.ListMeta `json:"metadata,omitempty"`

	// items are the categories, sorted by name.
	Items []CategoryHealth `json:"items"`
}
