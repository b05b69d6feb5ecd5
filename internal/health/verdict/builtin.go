// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

package verdict

import (
	"cmp"
	"strings"
)

// builtIn judges the types that neither the conventions nor a rule would get right. Its keys are KIND.GROUP.
var builtIn = map[string]func(*object) Verdict{
	"Pod":                       pod,
	"Service":                   loadBalancer,
	"PersistentVolumeClaim":     claim,
	"Node":                      node,
	"ReplicationController":     withPods(replicaSet),
	"Deployment.apps":           withPods(deployment),
	"ReplicaSet.apps":           withPods(replicaSet),
	"StatefulSet.apps":          withPods(statefulSet),
	"DaemonSet.apps":            withPods(daemonSet),
	"CronJob.batch":             cronJob,
	"Job.batch":                 job,
	"Ingress.networking.k8s.io": loadBalancer,

	"HorizontalPodAutoscaler.autoscaling":           autoscaler,
	"PodDisruptionBudget.policy":                    disruptionBudget,
	"CustomResourceDefinition.apiextensions.k8s.io": definition,
	"APIService.apiregistration.k8s.io":             apiService,
	"CertificateSigningRequest.certificates.k8s.io": signingRequest,
	"VolumeAttachment.storage.k8s.io":               attachment,
	"CSINode.storage.k8s.io":                        storageNode,

	"CompositePodGroup.scheduling.k8s.io":             waitsFor("CompositePodGroupInitiallyScheduled"),
	"Eviction.lifecycle.k8s.io":                       waitsFor("TargetEvicted"),
	"EvictionRequest.lifecycle.k8s.io":                waitsFor("TargetEvicted"),
	"PodCertificateRequest.certificates.k8s.io":       waitsFor("Issued"),
	"PodGroup.scheduling.k8s.io":                      waitsFor("PodGroupInitiallyScheduled", "PodGroupScheduled"),
	"ResourcePoolStatusRequest.resource.k8s.io":       waitsFor("Complete"),
	"StorageVersion.internal.apiserver.k8s.io":        waitsFor("AllEncodingVersionsEqual"),
	"StorageVersionMigration.storagemigration.k8s.io": waitsFor("Succeeded"),

	"DeviceTaintRule.resource.k8s.io":                         passive,
	"FlowSchema.flowcontrol.apiserver.k8s.io":                 passive,
	"NetworkPolicy.networking.k8s.io":                         passive,
	"PriorityLevelConfiguration.flowcontrol.apiserver.k8s.io": passive,
	"ResourceClaim.resource.k8s.io":                           passive,
	"ResourceQuota":                                           passive,
	"ServiceCIDR.networking.k8s.io":                           passive,
	"ValidatingAdmissionPolicy.admissionregistration.k8s.io":  passive,

	"HelmRepository.source.toolkit.fluxcd.io": helmRepository,
}

// failsUnless is for the types that have failed when one condition is not true, whatever its reason.
func failsUnless(conditionType scalar) func(*object) Verdict {
	return func(o *object) Verdict {
		if c, ok := find(o.conditions, conditionType); ok && !c.is("True") {
			return c.verdict(Failed)
		}
		return byConvention(o)
	}
}

// apiService is repairable, since it is unavailable in every installation until its server has started.
func apiService(o *object) Verdict {
	v := failsUnless("Available")(o)
	v.Repairable = v.State == Failed
	return v
}

// waitsFor is for the types that are done when one condition is true. It may have had another name in an earlier version.
func waitsFor(names ...scalar) func(*object) Verdict {
	return func(o *object) Verdict {
		v := Verdict{State: Progressing, Reason: "Pending", Message: "it has no " + string(names[0]) + " condition yet"}
		if c, ok := find(o.conditions, names...); ok && c.is("True") {
			v = c.verdict(Ready)
		} else if ok {
			v = c.verdict(Progressing)
		}
		return graver(v, onlyFailure(byConvention(o)))
	}
}

// loadBalancer judges a Service, or an Ingress, whose status has the same shape.
func loadBalancer(o *object) Verdict {
	if o.Kind == "Service" && o.spec().text("type") != "LoadBalancer" {
		return Verdict{State: Ready}
	}
	reported, _ := o.ofConditions(o.conditions)
	addresses := o.Status.object("loadBalancer").list("ingress")
	if len(addresses) == 0 {
		return graver(Verdict{State: Progressing, Reason: "NoAddress", Message: "no load balancer has given it an address"}, reported)
	}
	v := onlyFailure(reported)
	for _, address := range addresses {
		for _, port := range address.list("ports") {
			if problem := port.text("error"); problem != "" {
				v = graver(v, Verdict{State: Failed, Reason: "PortError", Message: "port " + port.text("port") + ": " + problem})
			}
		}
	}
	return graver(Verdict{State: Ready}, v)
}

func definition(o *object) Verdict {
	if c, ok := find(o.conditions, "Established"); ok && c.is("True") {
		return failsUnless("NamesAccepted")(o)
	}
	return graver(Verdict{State: Progressing, Reason: "NotEstablished"}, failsUnless("NamesAccepted")(o))
}

func signingRequest(o *object) Verdict {
	if c, ok := find(o.conditions, "Denied", "Failed"); ok {
		return c.verdict(Failed)
	}
	approval, approved := find(o.conditions, "Approved")
	since := cmp.Or(approval.LastTransitionTime.time(), approval.LastUpdateTime.time())
	switch {
	case o.Status.text("certificate") != "":
		return Verdict{State: Ready, Since: since}
	case approved:
		return Verdict{State: Progressing, Reason: "NotIssued", Message: "it is approved, and waits for its signer"}
	}
	return Verdict{State: Progressing, Reason: "NotIssued", Message: "it waits for approval"}
}

// helmRepository knows that Flux never reconciles one of the type oci, whose observedGeneration stays at -1.
func helmRepository(o *object) Verdict {
	if len(o.conditions) == 0 && o.spec().text("type") == "oci" {
		return Verdict{State: Ready}
	}
	return byConvention(o)
}

// obstacles returns what the controller says is in the way of a namespace's deletion.
func obstacles(namespace *object) string {
	var found []string
	for _, c := range namespace.conditions {
		if c.is("True") {
			found = append(found, join(": ", string(c.Type), strings.ReplaceAll(string(c.Message), "\n", " ")))
		}
	}
	return strings.Join(found, "\n")
}
