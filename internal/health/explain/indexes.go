// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

package explain

import (
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	storagev1 "k8s.io/api/storage/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/kube-categories/kube-categories/pkg/apis/categories/v1alpha1"
)

// everything is the key of all the objects of an index that checks go through one by one.
const everything = ""

func namespaced(name, kind string) query {
	resource, group, _ := strings.Cut(name, ".")
	return query{member: v1alpha1.Member{Name: name, Group: group, Version: "v1", Resource: resource, Kind: kind, Namespaced: true}}
}

func clusterScoped(name, kind string) query {
	q := namespaced(name, kind)
	q.member.Namespaced = false
	return q
}

func (q query) where(fields ...string) query {
	q.fields = strings.Join(fields, ",")
	return q
}

// names is an index that only tells which objects exist.
func names(q query) *index[struct{}] {
	q.metadataOnly = true
	return newIndex(q, func(encoded []byte) (struct{}, []string) {
		return struct{}{}, []string{decode[struct{ Metadata struct{ Name string } }](encoded).Metadata.Name}
	})
}

var (
	secrets         = names(namespaced("secrets", "Secret"))
	configMaps      = names(namespaced("configmaps", "ConfigMap"))
	serviceAccounts = names(namespaced("serviceaccounts", "ServiceAccount"))
	ingressClasses  = names(clusterScoped("ingressclasses.networking.k8s.io", "IngressClass"))
)

var configMapKeys = newIndex(namespaced("configmaps", "ConfigMap"), func(encoded []byte) ([]string, []string) {
	m := decode[corev1.ConfigMap](encoded)
	return slices.AppendSeq(slices.Collect(maps.Keys(m.Data)), maps.Keys(m.BinaryData)), []string{m.Name}
})

var quotas = newIndex(namespaced("resourcequotas", "ResourceQuota"), func(encoded []byte) (corev1.ResourceQuotaStatus, []string) {
	q := decode[corev1.ResourceQuota](encoded)
	return q.Status, []string{q.Name}
})

var services = newIndex(namespaced("services", "Service"), func(encoded []byte) (*corev1.ServiceSpec, []string) {
	s := decode[corev1.Service](encoded)
	return &corev1.ServiceSpec{Type: s.Spec.Type, Ports: s.Spec.Ports}, []string{s.Name}
})

// servedPorts holds, by Service, the names of the ports of each slice that has an endpoint.
var servedPorts = newIndex(namespaced("endpointslices.discovery.k8s.io", "EndpointSlice"), func(encoded []byte) (ports, keys []string) {
	slice := decode[struct {
		Metadata  struct{ Labels labels.Set }
		Endpoints []struct{}
		Ports     []struct{ Name string }
	}](encoded)
	if len(slice.Endpoints) == 0 {
		return nil, nil
	}
	for _, port := range slice.Ports {
		ports = append(ports, port.Name)
	}
	return ports, []string{slice.Metadata.Labels[discoveryv1.LabelServiceName]}
})

// livePod is a pod that has not ended.
type livePod struct {
	labels labels.Set
	ports  []corev1.ContainerPort
}

// livePods are found by each of their labels, and by the names of their claims.
var livePods = newIndex(namespaced("pods", "Pod").where("status.phase!=Succeeded", "status.phase!=Failed"), func(encoded []byte) (*livePod, []string) {
	p := decode[corev1.Pod](encoded)
	live := &livePod{labels: p.Labels}
	for _, c := range slices.Concat(p.Spec.Containers, p.Spec.InitContainers) {
		live.ports = append(live.ports, c.Ports...)
	}
	return live, append(claimsOf(p), labelKeys(p.Labels)...)
})

// labelKeys are the keys under which an index finds an object by one of its labels.
func labelKeys(set labels.Set) (keys []string) {
	for key, value := range set {
		keys = append(keys, key+"="+value)
	}
	return keys
}

func claimsOf(p *corev1.Pod) (claims []string) {
	for _, v := range p.Spec.Volumes {
		if v.PersistentVolumeClaim != nil {
			claims = append(claims, v.PersistentVolumeClaim.ClaimName)
		} else if v.Ephemeral != nil {
			claims = append(claims, p.Name+"-"+v.Name)
		}
	}
	return claims
}

var pendingClaims = newIndex(namespaced("persistentvolumeclaims", "PersistentVolumeClaim"), func(encoded []byte) (*corev1.PersistentVolumeClaim, []string) {
	c := decode[corev1.PersistentVolumeClaim](encoded)
	if !isPending(c) {
		return nil, nil
	}
	c.ManagedFields = nil
	return c, []string{c.Name}
})

// waitsForConsumer holds, for each StorageClass, whether it binds a claim only once a pod uses it.
var waitsForConsumer = newIndex(clusterScoped("storageclasses.storage.k8s.io", "StorageClass"), func(encoded []byte) (bool, []string) {
	c := decode[storagev1.StorageClass](encoded)
	return c.VolumeBindingMode != nil && *c.VolumeBindingMode == storagev1.VolumeBindingWaitForFirstConsumer, []string{c.Name}
})

type node struct {
	ready  corev1.NodeCondition
	taints []corev1.Taint
}

var nodes = newIndex(clusterScoped("nodes", "Node"), func(encoded []byte) (*node, []string) {
	n := decode[corev1.Node](encoded)
	kept := &node{taints: n.Spec.Taints}
	for _, c := range n.Status.Conditions {
		if c.Type == corev1.NodeReady {
			kept.ready = c
		}
	}
	return kept, []string{n.Name, everything}
})
