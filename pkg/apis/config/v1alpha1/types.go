// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

package v1alpha1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// Deleting the CRD deletes every definition, so its annotations tell Helm, Argo CD and Flux to keep it.
//
// +k8s:deepcopy-gen:interfaces=k8s.io/apimachinery/pkg/runtime.Object
// +kubebuilder:object:root=true
// +kubebuilder:resource:scope=Cluster,shortName=catdef
// +kubebuilder:metadata:annotations="helm.sh/resource-policy=keep"
// +kubebuilder:metadata:annotations="argocd.argoproj.io/sync-options=Prune=false,Delete=false"
// +kubebuilder:metadata:annotations="kustomize.toolkit.fluxcd.io/prune=disabled"
// +kubebuilder:printcolumn:name=Description,type=string,JSONPath=.spec.description
// +kubebuilder:printcolumn:name=Age,type=date,JSONPath=.metadata.creationTimestamp
// +kubebuilder:validation:XValidation:rule="self.metadata.name.contains('.')",message="the name must have a dot, as in data.acme, so that no CRD can declare the same category"
// +kubebuilder:validation:XValidation:rule="size(self.metadata.name) <= 63",message="the name must have at most 63 characters, because it becomes a label"
// +kubebuilder:validation:XValidation:rule="!self.metadata.name.startsWith('sha256.')",message="the name must not start with sha256., which is kept for hashed names"

// CategoryDefinition defines a category of your own. It is served as the
// CategoryMembership of the same name, and "kubectl category" accepts the name.
// kubectl itself does not expand it. The name has a dot and at most 63
// characters, and does not start with "sha256.".
type CategoryDefinition struct {
	metav1.TypeMeta `json:",inline"`
	// metadata is the standard object metadata.
	// +optional
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// spec chooses the members.
	Spec CategoryDefinitionSpec `json:"spec"`
}

// A range such as [z-a] would break the regular expression in the policy for CRDs. The rule on entries
// spells out every such range, because Kubernetes 1.25 finds any rule that takes an entry apart too costly.

// CategoryDefinitionSpec chooses the resources that categories or include
// name, less those that exclude names.
type CategoryDefinitionSpec struct {
	// description says what the category is for.
	// +optional
	// +kubebuilder:validation:MaxLength=1024
	Description string `json:"description,omitempty"`

	// categories are declared categories, such as "managed", whose members all
	// join. Each is the name of its CategoryMembership. A definition cannot
	// include another definition.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=64
	// +kubebuilder:validation:items:MaxLength=63
	// +kubebuilder:validation:items:Pattern=`^([a-z0-9]([-a-z0-9]*[a-z0-9])?|sha256\.[0-9a-f]{32})$`
	Categories []string `json:"categories,omitempty"`

	// include names the resources that join. An entry is the name of a
	// ResourceMembership, such as "secrets" or "deployments.apps", or a glob on
	// those names, such as "*.cnpg.io". A glob may use *, ? and classes such as
	// [a-c] or [^a-c]. Short names and kinds match nothing.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=256
	// +kubebuilder:validation:items:MaxLength=253
	// +kubebuilder:validation:items:Pattern=`^([-a-z0-9.*?]|\[\^?([a-z0-9.](-[a-z0-9])?)+\])+$`
	// +kubebuilder:validation:items:XValidation:rule="!self.matches('[[][^]]*([1-9a-z]-0|[2-9a-z]-1|[3-9a-z]-2|[4-9a-z]-3|[5-9a-z]-4|[6-9a-z]-5|[7-9a-z]-6|[8-9a-z]-7|[9a-z]-8|[a-z]-9|[b-z]-a|[c-z]-b|[d-z]-c|[e-z]-d|[f-z]-e|[g-z]-f|[h-z]-g|[i-z]-h|[j-z]-i|[k-z]-j|[l-z]-k|[m-z]-l|[n-z]-m|[o-z]-n|[p-z]-o|[q-z]-p|[r-z]-q|[s-z]-r|[t-z]-s|[u-z]-t|[v-z]-u|[w-z]-v|[x-z]-w|[y-z]-x|z-y)')",message="a range must ascend, as in [a-c]"
	Include []string `json:"include,omitempty"`

	// exclude names the resources that stay out, even if categories or include
	// name them. Its entries have the same form as those of include.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=256
	// +kubebuilder:validation:items:MaxLength=253
	// +kubebuilder:validation:items:Pattern=`^([-a-z0-9.*?]|\[\^?([a-z0-9.](-[a-z0-9])?)+\])+$`
	// +kubebuilder:validation:items:XValidation:rule="!self.matches('[[][^]]*([1-9a-z]-0|[2-9a-z]-1|[3-9a-z]-2|[4-9a-z]-3|[5-9a-z]-4|[6-9a-z]-5|[7-9a-z]-6|[8-9a-z]-7|[9a-z]-8|[a-z]-9|[b-z]-a|[c-z]-b|[d-z]-c|[e-z]-d|[f-z]-e|[g-z]-f|[h-z]-g|[i-z]-h|[j-z]-i|[k-z]-j|[l-z]-k|[m-z]-l|[n-z]-m|[o-z]-n|[p-z]-o|[q-z]-p|[r-z]-q|[s-z]-r|[t-z]-s|[u-z]-t|[v-z]-u|[w-z]-v|[x-z]-w|[y-z]-x|z-y)')",message="a range must ascend, as in [a-c]"
	Exclude []string `json:"exclude,omitempty"`
}

// +k8s:deepcopy-gen:interfaces=k8s.io/apimachinery/pkg/runtime.Object
// +kubebuilder:object:root=true

// CategoryDefinitionList is a list of definitions.
type CategoryDefinitionList struct {
	metav1.TypeMeta `json:",inline"`
	// metadata is the standard list metadata.
	// +optional
	metav1.ListMeta `json:"metadata,omitempty"`

	// items are the definitions.
	Items []CategoryDefinition `json:"items"`
}
