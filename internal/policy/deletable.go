// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

package policy

import (
	"fmt"
	"slices"
	"strings"

	"github.com/kube-categories/kube-categories/internal/text"
	"github.com/kube-categories/kube-categories/pkg/apis/categories/v1alpha1"
	configv1alpha1 "github.com/kube-categories/kube-categories/pkg/apis/config/v1alpha1"
)

// builtinGroups are Kubernetes' own API groups. No wildcard in a policy reaches them.
var builtinGroups = []string{
	"", "admissionregistration.k8s.io", "apiextensions.k8s.io", "apiregistration.k8s.io", "apps",
	"authentication.k8s.io", "authorization.k8s.io", "autoscaling", "batch", "certificates.k8s.io",
	"coordination.k8s.io", "discovery.k8s.io", "events.k8s.io", "extensions", "flowcontrol.apiserver.k8s.io",
	"internal.apiserver.k8s.io", "lifecycle.k8s.io", "networking.k8s.io", "node.k8s.io", "policy",
	"rbac.authorization.k8s.io", "resource.k8s.io", "scheduling.k8s.io", "storage.k8s.io", "storagemigration.k8s.io",
}

// exception is some types that must stay deletable.
type exception struct {
	// resources are full names. The group "*" stands for any.
	resources []string
	groups    []string
	reason    string
}

// neededForRecovery lists what a cluster must always be able to delete. A category with such a member is refused.
var neededForRecovery = []exception{
	{
		resources: []string{"pods"},
		reason:    "a pod that is stuck, evicted or out of date is replaced by deleting it",
	},
	{
		resources: []string{"nodes", "csinodes.storage.k8s.io", "volumeattachments.storage.k8s.io", "resourceclaims.resource.k8s.io", "resourceslices.resource.k8s.io"},
		reason:    "workloads and their volumes leave a lost node only once these are deleted",
	},
	{
		resources: []string{"endpoints", "endpointslices.discovery.k8s.io", "ipaddresses.networking.k8s.io", "leases.coordination.k8s.io"},
		reason:    "the control plane deletes stale ones, which would otherwise keep traffic, an address or a lock",
	},
	{
		groups: []string{"admissionregistration.k8s.io", "apiregistration.k8s.io", "flowcontrol.apiserver.k8s.io"},
		reason: "a broken one can block the API, and deleting it is the repair",
	},
	{
		groups: []string{configv1alpha1.GroupName},
		reason: "deleting a definition is how you make room for one that is too costly",
	},
}

// workingTypes lists what a controller deletes in order to go on. The policies
// leave their objects out, and protect the category's other members.
var workingTypes = []exception{
	{
		resources: []string{"certificaterequests.cert-manager.io", "orders.acme.cert-manager.io", "challenges.acme.cert-manager.io"},
		reason:    "cert-manager deletes a failed or finished one in order to renew a certificate",
	},
	{
		resources: []string{"providerconfigusages.*"},
		reason:    "Crossplane deletes one with its managed resource, and until then holds on to the ProviderConfig",
	},
}

// workingResources returns the workingTypes by group, as the rules of a policy name them.
func workingResources() map[string][]string {
	byGroup := map[string][]string{}
	for _, e := range workingTypes {
		for _, name := range e.resources {
			resource, group, _ := strings.Cut(name, ".")
			byGroup[group] = append(byGroup[group], resource)
		}
	}
	return byGroup
}

func (e exception) has(m v1alpha1.Member) bool {
	return slices.Contains(e.resources, m.Name) || slices.Contains(e.resources, m.Resource+".*") || slices.Contains(e.groups, m.Group)
}

func excepted(exceptions []exception, m v1alpha1.Member) bool {
	return slices.ContainsFunc(exceptions, func(e exception) bool { return e.has(m) })
}

// reasons has a line for each exception that applies, with the members that it applies to.
func reasons(exceptions []exception, members []v1alpha1.Member) []string {
	var lines []string
	for _, e := range exceptions {
		var names []string
		for _, m := range members {
			if e.has(m) {
				names = append(names, m.Name)
			}
		}
		if len(names) > 0 {
			lines = append(lines, text.List(names, 10)+": "+e.reason)
		}
	}
	return lines
}

func deletable(m v1alpha1.Member) bool {
	return slices.Contains(m.Verbs, "delete") || slices.Contains(m.Verbs, "deletecollection")
}

// protectable reports whether a policy of ours would deny deleting a member's objects.
func protectable(m v1alpha1.Member) bool {
	return deletable(m) && !excepted(workingTypes, m) && !excepted(neededForRecovery, m)
}

// checkSafe names the members that no policy may protect, and why.
func checkSafe(category string, members []v1alpha1.Member) error {
	lines := reasons(neededForRecovery, members)
	if len(lines) == 0 {
		return nil
	}
	return fmt.Errorf("protecting these members of %q could stop the cluster from recovering:\n\t%s\n"+
		"protect a defined category that excludes them, or choose other groups with --api-group", category, strings.Join(lines, "\n\t"))
}

// where returns the members that pass a test.
func where(members []v1alpha1.Member, keep func(v1alpha1.Member) bool) []v1alpha1.Member {
	return slices.DeleteFunc(slices.Clone(members), func(m v1alpha1.Member) bool { return !keep(m) })
}
