// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

package explain

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"hash/fnv"
	"time"

	appsv1 "k8s.io/api/apps/v1"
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

	// template is a hash of the pod template without its labels, to which controllers add.
	template uint64
	// revision is the newest one: the number of a Deployment, a ReplicaSet or a DaemonSet, or the name of a StatefulSet's.
	revision string
	// behind is set if its controller has yet to see its spec.
	behind bool
	// specWritten and statusWritten are when someone last wrote to those parts, if the object records that.
	specWritten, statusWritten time.Time
	generation                 int64
	updated, partition         int
	onDelete, parallel, paused bool
	// scheduled is set on a Job that a CronJob made by itself, and exclusive on a CronJob whose runs wait for each other.
	scheduled, exclusive bool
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

// workloads are found by their UIDs, by ownedBy, and by each label of their pods.
func workloads(name, kind string) *index[*workload] {
	return newIndex(namespaced(name, kind), func(encoded []byte) (*workload, []string) {
		w := decodeWorkload(encoded)
		return w, append(labelKeys(w.podLabels), everything, string(w.uid), ownedBy(w.ownerUID))
	})
}

// isUnderWay reports whether a Job has yet to end.
func (w *workload) isUnderWay() bool { return w.succeeded.IsZero() && w.failed.IsZero() }

func ownedBy(uid types.UID) string { return "owner " + string(uid) }

// runSpec is the part of a spec that says what to run.
type runSpec struct {
	ActiveDeadlineSeconds int64
	Template              struct {
		Metadata struct{ Labels, Annotations labels.Set }
		Spec     json.RawMessage
	}
}

func (r *runSpec) hash() uint64 {
	h := fnv.New64a()
	_, _ = fmt.Fprint(h, r.ActiveDeadlineSeconds, r.Template.Metadata.Annotations)
	_, _ = h.Write(r.Template.Spec)
	return h.Sum64()
}

// workloadObject has the fields of all kinds of workload.
type workloadObject struct {
	Metadata metav1.ObjectMeta
	Spec     struct {
		runSpec
		JobTemplate                            *struct{ Spec runSpec }
		Replicas, Parallelism                  int
		Paused, Suspend                        bool
		PodManagementPolicy, ConcurrencyPolicy string
		UpdateStrategy                         struct {
			Type          string
			RollingUpdate struct{ Partition int }
		}
	}
	Status struct {
		ObservedGeneration                                                                  int64
		Replicas, ReadyReplicas, Active                                                     int
		DesiredNumberScheduled, CurrentNumberScheduled, UpdatedNumberScheduled, NumberReady int
		UpdateRevision                                                                      string
		LastSuccessfulTime, LastScheduleTime                                                time.Time
		Conditions                                                                          []metav1.Condition
	}
}

func decodeWorkload(encoded []byte) *workload {
	o := decode[workloadObject](encoded)
	spec, status, annotations := &o.Spec, &o.Status, o.Metadata.Annotations
	run := &spec.runSpec
	if spec.JobTemplate != nil {
		run = &spec.JobTemplate.Spec
	}
	w := &workload{
		name: o.Metadata.Name, uid: o.Metadata.UID, created: o.Metadata.CreationTimestamp.Time, generation: o.Metadata.Generation,
		podLabels: run.Template.Metadata.Labels, template: run.hash(),
		wanted:      cmp.Or(spec.Replicas, status.DesiredNumberScheduled),
		existing:    cmp.Or(status.Replicas, status.CurrentNumberScheduled, status.Active),
		ready:       cmp.Or(status.ReadyReplicas, status.NumberReady),
		updated:     status.UpdatedNumberScheduled,
		parallelism: spec.Parallelism, partition: spec.UpdateStrategy.RollingUpdate.Partition,
		succeeded: status.LastSuccessfulTime, lastScheduled: status.LastScheduleTime,
		revision:  cmp.Or(status.UpdateRevision, annotations["deployment.kubernetes.io/revision"], annotations[appsv1.DeprecatedTemplateGeneration]),
		behind:    status.ObservedGeneration < o.Metadata.Generation,
		onDelete:  spec.UpdateStrategy.Type == "OnDelete",
		parallel:  spec.PodManagementPolicy == string(appsv1.ParallelPodManagement),
		paused:    spec.Paused || spec.Suspend,
		exclusive: spec.ConcurrencyPolicy == "Forbid",
	}
	w.specWritten, w.statusWritten = lastWrite(&o.Metadata, "spec"), lastWrite(&o.Metadata, "status")
	if owner := metav1.GetControllerOfNoCopy(&o.Metadata); owner != nil {
		w.ownerKind, w.ownerUID = owner.Kind, owner.UID
		w.scheduled = owner.Kind == "CronJob" && annotations["cronjob.kubernetes.io/instantiate"] != "manual"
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

// lastWrite returns when a manager of a field last changed the object.
func lastWrite(m *metav1.ObjectMeta, field string) (last time.Time) {
	key := []byte(`"f:` + field + `"`)
	for _, entry := range m.ManagedFields {
		if entry.Time != nil && entry.Time.After(last) && entry.FieldsV1 != nil && bytes.Contains(entry.FieldsV1.GetRawBytes(), key) {
			last = entry.Time.Time
		}
	}
	return last
}
