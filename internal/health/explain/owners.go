// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

package explain

import (
	"cmp"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"
)

// workload is what checks need of anything that runs pods.
type workload struct {
	name      string
	uid       types.UID
	created   time.Time
	ownerKind string
	ownerUID  types.UID
	podLabels labels.Set
	// wanted is the number of pods that it keeps running, so a Job has none.
	wanted, existing, ready int
	parallelism             int
	// succeeded is when a Job, or a CronJob's last one, ended well.
	succeeded, failed, lastScheduled time.Time
}

var workloadTypes = []string{
	"deployments.apps", "replicasets.apps", "statefulsets.apps", "daemonsets.apps", "replicationcontrollers", "jobs.batch", "cronjobs.batch",
}

var (
	deployments            = workloads("deployments.apps", "Deployment")
	replicaSets            = workloads("replicasets.apps", "ReplicaSet")
	statefulSets           = workloads("statefulsets.apps", "StatefulSet")
	daemonSets             = workloads("daemonsets.apps", "DaemonSet")
	replicationControllers = workloads("replicationcontrollers", "ReplicationController")
	jobs                   = workloads("jobs.batch", "Job")
	cronJobs               = workloads("cronjobs.batch", "CronJob")
)

// workloads are found by their UIDs, and by ownedBy.
func workloads(name, kind string) *index[*workload] {
	return &index[*workload]{namespaced(name, kind), func(encoded []byte) (*workload, []string) {
		w := decodeWorkload(encoded)
		return w, []string{everything, string(w.uid), ownedBy(w.ownerUID)}
	}}
}

func ownedBy(uid types.UID) string { return "owner " + string(uid) }

func decodeWorkload(encoded []byte) *workload {
	type podTemplate struct{ Metadata struct{ Labels labels.Set } }
	o := decode[struct {
		Metadata metav1.ObjectMeta
		Spec     struct {
			Replicas, Parallelism int
			Template              podTemplate
			JobTemplate           struct {
				Spec struct{ Template podTemplate }
			}
		}
		Status struct {
			Replicas, ReadyReplicas, Active                             int
			DesiredNumberScheduled, CurrentNumberScheduled, NumberReady int
			LastSuccessfulTime, LastScheduleTime                        time.Time
			Conditions                                                  []metav1.Condition
		}
	}](encoded)
	status := &o.Status
	w := &workload{
		name: o.Metadata.Name, uid: o.Metadata.UID, created: o.Metadata.CreationTimestamp.Time,
		podLabels:   labels.Merge(o.Spec.Template.Metadata.Labels, o.Spec.JobTemplate.Spec.Template.Metadata.Labels),
		wanted:      cmp.Or(o.Spec.Replicas, status.DesiredNumberScheduled),
		existing:    cmp.Or(status.Replicas, status.CurrentNumberScheduled, status.Active),
		ready:       cmp.Or(status.ReadyReplicas, status.NumberReady),
		parallelism: o.Spec.Parallelism,
		succeeded:   status.LastSuccessfulTime, lastScheduled: status.LastScheduleTime,
	}
	if owner := metav1.GetControllerOfNoCopy(&o.Metadata); owner != nil {
		w.ownerKind, w.ownerUID = owner.Kind, owner.UID
	}
	for _, c := range status.Conditions {
		switch at := cmp.Or(c.LastTransitionTime.Time, w.created); {
		case c.Status != metav1.ConditionTrue:
		case c.Type == "Complete", c.Type == "SuccessCriteriaMet":
			w.succeeded = at
		case c.Type == "Failed":
			w.failed = at
		}
	}
	return w
}
