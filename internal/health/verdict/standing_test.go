// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

package verdict

import (
	"fmt"
	"regexp"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/yaml"
)

func TestStanding(t *testing.T) {
	const (
		tako, pod, job, cronJob = "Tako.v1.example.com", "Pod.v1.", "Job.v1.batch", "CronJob.v1.batch"
		claim                   = "PersistentVolumeClaim.v1."

		deleted      = "deletionTimestamp: @20, "
		statusAt     = "managedFields: [{time: @30, fieldsV1: {'f:status': {}}}], "
		ofReplicaSet = "ownerReferences: [{kind: ReplicaSet, name: a}], "
		ofCronJob    = "ownerReferences: [{kind: Tako, name: a}, {kind: CronJob, name: b, controller: true}], "
		evicted      = "status: {phase: Failed, reason: Evicted}"
		lastRun      = "status: {lastScheduleTime: @40, lastSuccessfulTime: @10}"
		retrying     = "conditions: [{type: Ready, status: Unknown, reason: Progressing, lastTransitionTime: @50}]"
	)
	// "@MM" is that minute of the hour. Each object was created at @01, and want ends in the minute at which its outage began.
	for name, test := range map[string]struct{ kind, metadata, body, want string }{
		"no controller":           {tako, "", "", "Unknown 1"},
		"a status not understood": {tako, "", "status: {arms: 8}", "Unknown"},
		"suspended":               {tako, "", "spec: {suspend: true}", "Suspended"},
		"a state without a time":  {tako, statusAt, "status: {phase: Failed}", "Failed 30"},
		"failed after a long wait": {tako, "", `status: {conditions: [{type: Ready, status: "False", reason: Creating, lastTransitionTime: @05},
			{type: Synced, status: "False", reason: ReconcileError, lastTransitionTime: @45}]}`, "Failed 5"},
		"deleted when Ready":  {tako, deleted, `status: {conditions: [{type: Ready, status: "True", lastTransitionTime: @05}]}`, "Terminating 20"},
		"deleted when Failed": {tako, deleted, `status: {conditions: [{type: Ready, status: "False", reason: Error, lastTransitionTime: @05}]}`, "Terminating 5"},
		"never Ready":         {tako, "", "status: {observedGeneration: -1, " + retrying + "}", "Progressing 1"},
		"retried": {tako, "", "status: {" + retrying + `, history: [{lastReconciledStatus: HealthCheckFailed, firstReconciled: @30},
			{lastReconciledStatus: HealthCheckFailed, firstReconciled: @20}, {lastReconciledStatus: ReconciliationSucceeded, lastReconciled: @10},
			{lastReconciledStatus: HealthCheckFailed, firstReconciled: @02}]}`, "20"},
		"failed as once before": {tako, "", "status: {" + retrying + `, history: [{lastReconciledStatus: HealthCheckFailed, firstReconciled: @02},
			{lastReconciledStatus: ReconciliationSucceeded, lastReconciled: @40}]}`, "40"},
		"after a success": {tako, "", "status: {" + retrying + ", history: [{lastReconciledStatus: ReconciliationSucceeded, lastReconciled: @10}]}", "Progressing 50"},

		"a replaced pod":          {pod, ofReplicaSet, evicted, "Ready"},
		"a pod on its own":        {pod, statusAt, evicted, "Failed 30"},
		"a replaced pod, deleted": {pod, ofReplicaSet + deleted, evicted, "Terminating 20"},
		"a pod that crashes":      {pod, ofReplicaSet, "status: {phase: Running, containerStatuses: [{state: {terminated: {exitCode: 1}}}]}", "Failed 1"},
		"a request that was denied": {
			"CertificateRequest.v1.cert-manager.io", "ownerReferences: [{kind: Certificate, name: a}], ", `status: {conditions: [{type: Ready, status: "False", reason: Denied}]}`, "Ready",
		},
		"a run under way":        {job, ofCronJob, "status: {active: 1, startTime: @02}", "Ready"},
		"a Job under way":        {job, "", "status: {active: 1, startTime: @02}", "Progressing 2"},
		"a last run that failed": {cronJob, "", lastRun, "Failed 40"},
		"and an edit since":      {cronJob, "generation: 2, managedFields: [{time: @45, fieldsV1: {'f:spec': {}}}], ", lastRun, "Ready"},
		"a claim without a pod":  {claim, "", "spec: {storageClassName: a}, status: {phase: Pending}", "Progressing"},
		"a claim with a pod":     {claim, "annotations: {volume.kubernetes.io/selected-node: a}, ", "spec: {storageClassName: a}, status: {phase: Pending}", "Progressing 1"},
	} {
		source := fmt.Sprintf("{metadata: {%screationTimestamp: @01}, %s}", test.metadata, test.body)
		encoded, err := yaml.YAMLToJSON(regexp.MustCompile(`@(\d\d)`).ReplaceAll([]byte(source), []byte(`"2026-01-01T00:$1:00Z"`)))
		if err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		kind, _ := schema.ParseKindArg(test.kind)
		s := NewRulebook().StandingOf(Type{*kind, true}, encoded, time.Date(2026, 1, 1, 1, 0, 0, 0, time.UTC))
		got := string(s.State)
		if s.Outage {
			got += fmt.Sprint(" ", s.Since.Minute())
		}
		if !regexp.MustCompile(`(^| )` + test.want + "$").MatchString(got) {
			t.Errorf("%s: got %q, want %q", name, got, test.want)
		}
	}
}
