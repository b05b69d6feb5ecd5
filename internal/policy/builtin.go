// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

package policy

import (
	"errors"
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

// neededForRecovery lists what a cluster must always be able to delete.
var neededForRecovery = []struct {
	resources, groups []string
	reason            string
}{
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

func deletable(m v1alpha1.Member) bool {
	return slices.Contains(m.Verbs, "delete") || slices.Contains(m.Verbs, "deletecollection")
}

// checkSafe names the members that no policy may protect, and why.
func checkSafe(category string, members []v1alpha1.Member) error {
	var lines []string
	for _, needed := range neededForRecovery {
		var names []string
		for _, m := range members {
			if slices.Contains(needed.resources, m.Name) || slices.Contains(needed.groups, m.Group) {
				names = append(names, m.Name)
			}
		}
		if len(names) > 0 {
			lines = append(lines, "\t"+text.List(names, len(names))+": "+needed.reason)
		}
	}
	if len(lines) == 0 {
		return nil
	}
	return errors.New(strings.Join(slices.Concat(
		[]string{fmt.Sprintf("protecting these members of %q could stop the cluster from recovering:", category)},
		lines,
		[]string{"protect a defined category that excludes them, or choose other groups with --api-group"},
	), "\n"))
}
