// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

package verdict

import (
	"fmt"
	"strings"
	"testing"
	"time"
)

var noon = time.Date(2026, 1, 1, 12, 0, 0, 0, time.UTC)

func beforeNoon(d time.Duration) string { return "'" + noon.Add(-d).Format(time.RFC3339) + "'" }

// readyContainer describes a pod that the kubelet calls ready at noon.
type readyContainer struct {
	restarts, exitCode int
	lastRun, up        time.Duration
	spec, metadata     string
}

func (c readyContainer) yaml() string {
	last := ""
	if c.restarts > 0 {
		last = fmt.Sprintf("terminated: {exitCode: %d, startedAt: %s, finishedAt: %s}", c.exitCode, beforeNoon(c.up+c.lastRun), beforeNoon(c.up))
	}
	return fmt.Sprintf("metadata: {%s}, spec: {containers: [{name: app, %s}]}, status: {phase: Running, %s, "+
		"containerStatuses: [{name: app, ready: true, restartCount: %d, state: {running: {startedAt: %s}}, lastState: {%s}}]}",
		c.metadata, c.spec, conditions("Ready=True"), c.restarts, beforeNoon(c.up), last)
}

func TestCrashLoop(t *testing.T) {
	const s, m = time.Second, time.Minute
	writtenLongAgo := "managedFields: [{time: " + beforeNoon(time.Hour) + ", fieldsV1: {'f:status': {}}}]"
	for name, c := range map[string]struct {
		pod readyContainer
		// want is the verdict at noon, and lasts is how long it takes from then until the pod is Ready and proven.
		want  string
		lasts time.Duration
	}{
		"between two crashes":        {readyContainer{restarts: 3, exitCode: 9, lastRun: 6 * s, up: 2 * s}, "Failed CrashLoop: container app: restarted after exit code 9", 70 * s},
		"killed, and ends well":      {readyContainer{restarts: 2, lastRun: 2 * m, up: 2 * m}, "Failed CrashLoop: container app: restarted after exit code 0", 3 * m},
		"after its first crash":      {readyContainer{restarts: 1, exitCode: 1, lastRun: 6 * s, up: 12 * s}, "Progressing Restarted: container app: restarted after exit code 1", 30 * s},
		"failed once at its start":   {readyContainer{restarts: 1, exitCode: 1, lastRun: s, up: 2 * m}, "Ready", 0},
		"has outlasted its crashes":  {readyContainer{restarts: 7, exitCode: 1, lastRun: 9 * m, up: 10 * m}, "Ready", 0},
		"a restart after a long run": {readyContainer{restarts: 4, exitCode: 137, lastRun: time.Hour, up: 20 * s}, "Ready", 0},
		"just started":               {readyContainer{up: 3 * s}, "Ready unproven", 7 * s},
		"just started, with a probe": {readyContainer{up: 3 * s, spec: "readinessProbe: {}"}, "Ready", 0},
		"the node's clock is ahead":  {readyContainer{up: -time.Hour}, "Ready unproven", 10 * s},
		"and the status is not new":  {readyContainer{up: -time.Hour, restarts: 2, metadata: writtenLongAgo}, "Ready", 0},
	} {
		v := new(Rulebook).Of(typeNamed("Pod"), toJSON(t, c.pod.yaml()), noon)
		got := join(" ", string(v.State), strings.TrimPrefix(v.Why(), "Ready=True"), map[bool]string{true: "unproven"}[v.Unproven])
		passes := func(after time.Duration) bool {
			then := v.At(noon.Add(after))
			return then.State == Ready && !then.Unproven
		}
		if got != c.want || !passes(c.lasts) || c.lasts > 0 && passes(c.lasts-s) {
			t.Errorf("%s: got %q until %s", name, got, v.Until)
		}
	}
}

func TestAUsersRuleHasTheLastWord(t *testing.T) {
	b := NewRulebook()
	if err := b.add(&rule{APIVersion: "v1", Kind: "Pod", Current: "true", origin: "a file"}); err != nil {
		t.Fatal(err)
	}
	for _, pod := range []readyContainer{{up: time.Second}, {restarts: 3}} {
		if v := b.Of(typeNamed("Pod"), toJSON(t, pod.yaml()), noon); v.State != Ready || v.Unproven || !v.ByUser {
			t.Errorf("%+v: got %+v", pod, v)
		}
	}
}

func TestUnsettledWorkloads(t *testing.T) {
	for age, want := range map[time.Duration]bool{time.Minute: true, time.Hour: false} {
		object := "metadata: {managedFields: [{time: " + beforeNoon(age) + ", fieldsV1: {'f:status': {}}}]}, status: {replicas: 1, readyReplicas: 1, updatedReplicas: 1}"
		if v := new(Rulebook).Of(typeNamed("StatefulSet.apps"), toJSON(t, object), noon); v.State != Ready || v.Unsettled != want {
			t.Errorf("%s after its last change: got %+v", age, v)
		}
	}
}

func TestRepairable(t *testing.T) {
	waiting := func(reason, message string) string {
		return "status: {containerStatuses: [{state: {waiting: {reason: " + reason + ", message: '" + message + "'}}}]}"
	}
	for _, c := range []struct {
		kind, object string
		want         bool
	}{
		{"Pod", waiting("CreateContainerConfigError", `secret "db" not found`), true},
		{"Pod", waiting("ErrImagePull", `failed to resolve "app:9": not found`), false},
		{"Pod", says(`PodScheduled=False/Unschedulable/persistentvolumeclaim "data" not found`), true},
		{"Pod", says("PodScheduled=False/Unschedulable/Insufficient memory"), false},
		{"Deployment.apps", says(`ReplicaFailure=True/FailedCreate/serviceaccount "web" not found`), true},
		{"HorizontalPodAutoscaler.autoscaling", says("ScalingActive=False/FailedGetResourceMetric"), true},
		{"APIService.apiregistration.k8s.io", says("Available=False/MissingEndpoints"), true},
		{"APIService.apiregistration.k8s.io", says("Available=False/FailedDiscoveryCheck"), true},
	} {
		if v := new(Rulebook).Of(typeNamed(c.kind), toJSON(t, c.object), noon); v.State != Failed || v.Repairable != c.want {
			t.Errorf("%s: got %+v", c.object, v)
		}
	}
}

func TestRunsOfACronJob(t *testing.T) {
	const owned = "ownerReferences: [{kind: CronJob, controller: true}]"
	check(t, &Rulebook{}, []example{
		{"Job.batch", "metadata: {" + owned + "}, status: {active: 1}", "Ready Running"},
		{"Job.batch", "metadata: {" + owned + "}, status: {active: 1, failed: 1}", "Progressing"},
		{"Job.batch", "metadata: {annotations: {cronjob.kubernetes.io/instantiate: manual}, " + owned + "}, status: {active: 1}", "Progressing"},
	})
}
