// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

package explain

import (
	"cmp"
	"fmt"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/kube-categories/kube-categories/internal/health"
	"github.com/kube-categories/kube-categories/internal/health/verdict"
)

const (
	selectedNode = "volume.kubernetes.io/selected-node"
	provisioner  = "volume.kubernetes.io/storage-provisioner"
)

func isPending(c *corev1.PersistentVolumeClaim) bool {
	return cmp.Or(c.Status.Phase, corev1.ClaimPending) == corev1.ClaimPending
}

func classOf(c *corev1.PersistentVolumeClaim) string {
	return cmp.Or(c.Annotations[corev1.BetaStorageClassAnnotation], ptr.Deref(c.Spec.StorageClassName, ""))
}

var unusedClaim = check{
	name:   "unused-claim",
	types:  []string{"persistentvolumeclaims"},
	states: []verdict.State{verdict.Progressing},
	when: func(s *subject) bool {
		c := decode[corev1.PersistentVolumeClaim](s.content())
		return isPending(c) && classOf(c) != "" && cmp.Or(c.Spec.VolumeName, c.Annotations[selectedNode], c.Annotations[provisioner]) == ""
	},
	reads: []*query{&waitsForConsumer.query, &claimEvents.query, &livePods.query},
	run: func(s *subject, l lookup) *finding {
		class := classOf(decode[corev1.PersistentVolumeClaim](s.content()))
		evidence := reference("StorageClass", class, "it binds a claim when a pod first uses it")
		waits, p := waitsForConsumer.get(l, class)
		// The role "view" may read no StorageClass.
		if p == unreadable {
			if e := newest(claimEvents, l, s.UID, anyEvent); e != nil {
				waits, evidence = e.reason == "WaitForFirstConsumer", e.evidence()
			}
		}
		if !waits || livePods.has(l, s.Name) != absent {
			return nil
		}
		return &finding{state: verdict.Ready, reason: "WaitForFirstConsumer", message: "no pod uses it yet", evidence: []health.Evidence{evidence}}
	},
}

var pendingClaim = check{
	name:   "pending-claim",
	types:  []string{"persistentvolumeclaims"},
	states: unready,
	reads:  []*query{&waitsForConsumer.query, &claimEvents.query},
	run: func(s *subject, l lookup) *finding {
		if c := decode[corev1.PersistentVolumeClaim](s.content()); isPending(c) {
			return whyPending(c, l)
		}
		return nil
	},
}

// whyPending returns nil for a claim that only waits for its pod to be scheduled.
func whyPending(c *corev1.PersistentVolumeClaim, l lookup) *finding {
	class, p := classOf(c), unreadable
	if class != "" && c.Spec.VolumeName == "" {
		p = waitsForConsumer.has(l, class)
	}
	if p == absent {
		e := missing("StorageClass", class)
		return &finding{reason: "ProvisioningFailed", message: e.Message, evidence: []health.Evidence{e}}
	}
	// A provisioner is only ever named by a class that exists.
	classExists := p == present || c.Annotations[provisioner] != ""
	fits := func(e *event) bool { return !classExists || !strings.HasPrefix(e.message, "storageclass.") }
	last := newest(claimEvents, l, c.UID, fits)
	if last == nil && c.Spec.VolumeName != "" {
		return &finding{message: fmt.Sprintf("it waits for the volume %q", c.Spec.VolumeName)}
	}
	if last == nil || strings.HasPrefix(last.reason, "WaitFor") {
		return nil
	}
	// Events about waiting for the provisioner go on between its errors.
	if warning := newest(claimEvents, l, c.UID, func(e *event) bool { return e.warning && fits(e) }); warning != nil {
		last = warning
	}
	f := last.finding()
	if name := c.Annotations[provisioner]; last.reason == "ExternalProvisioning" && name != "" {
		f.message = fmt.Sprintf("the provisioner %s of the class %s has not made a volume; is it running?", name, class)
	}
	return f
}
