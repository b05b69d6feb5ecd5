// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

package verdict

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/yaml"
)

func TestPauseHidesNoFailure(t *testing.T) {
	const paused = "spec: {paused: true, replicas: 2}, status: {replicas: 2, "
	check(t, NewRulebook(), []example{
		{"", "spec: {suspend: true}, " + says("Ready=False/Progressing"), "Suspended"},
		{"", says("Paused=True", "Degraded=True/Ink"), "Failed Ink"},
		{"", "status: {phase: Paused, error: no ink}", "Failed Error: no ink"},
		{"", third + "spec: {suspend: true}, " + says("Ready=False/BuildFailed@2"), "Failed BuildFailed"},
		{"", third + "spec: {suspend: true}, " + says("Ready=True@2"), "Suspended"},
		{"", third + says("Paused=True@2", "Ready=False/BuildFailed@2"), "Failed BuildFailed"},
		{"Application.argoproj.io", "status: {health: {status: Suspended}, " + conditions("ComparisonError=True") + "}", "Failed"},
		{"Deployment.apps", paused + conditions("Available=True", "Progressing=Unknown/DeploymentPaused") + "}", "Suspended"},
		{"Deployment.apps", paused + conditions("Available=False") + "}", "Progressing PausedAndUnavailable: Available: 0/2"},
		{"Job.batch", "spec: {suspend: true}, " + says("Failed=True/DeadlineExceeded"), "Failed DeadlineExceeded"},
		{"CronJob.batch", "spec: {suspend: true}, status: {lastScheduleTime: '2026-01-02T00:00:00Z', lastSuccessfulTime: '2026-01-01T00:00:09Z'}", "Failed LastRunFailed"},
		{"Node", "spec: {unschedulable: true}, " + says("Ready=True", "DiskPressure=True"), "Failed DiskPressure"},
	})
}

func TestSideConditions(t *testing.T) {
	check(t, &Rulebook{}, []example{
		{"", says("Available=True", "UnsupportedConfigOverridesUpgradeable=True/NoUnsupportedConfigOverrides"), "Ready"},
		{"", says("Available=True", "Upgradeable=False/UnsupportedOverrides", "RetrievedUpdates=False/RemoteFailed"), "Ready"},
		{"", says("Ready=True", "ErrorReportingEnabled=True", "TimeoutPolicy=True", "DeprecationWarning=True"), "Ready"},
		{"", says("PodsReady=True", "FallbackConfigured=True", "ConflictsResolved=True"), "Ready"},
		{"", says("Ready=True", "InvalidSpec=True/ValidationFailed"), "Failed"},
		{"", says("PodsReady=True", "FailedToBecomeAvailable=True"), "Failed"},
		{"", says("FailureDomainsReady=False"), "Progressing"},

		{"", says("Available=True", "ScalingUp=True"), "Progressing"},
		{"", says("Ready=True", "RollingUpdate=True"), "Progressing"},
		{"", says("Available=True", "RollingOut=False/NotRollingOut"), "Ready"},
		{"", "spec: {replicas: 2}, status: {readyReplicas: 2, upToDateReplicas: 1, " + conditions("Ready=True") + "}", "Progressing LessUpdated"},

		{"", "status: {" + conditions("Ready=True") + ", connectors: [{name: a, tasks: [{id: 3, state: FAILED, trace: \"no table\\n\\tat x\"}]}]}", "Failed FAILED: connectors[a]: tasks[3]: no table"},
		{"", "status: {" + conditions("Ready=True") + ", connectorStatus: {connector: {state: FAILED}}}", "Failed FAILED"},
		{"", "status: {" + conditions("Ready=True") + ", atProvider: {jobs: [{state: FAILED}]}, recentRuns: [{state: FAILED}]}", "Ready"},
		{"", "spec: {parentRefs: [{name: a}, {name: b}]}, status: {parents: [{parentRef: {name: a}, " + conditions("Accepted=True") + "}]}", "Progressing NotAccepted: its parent b"},
		{"", "metadata: {namespace: x}, spec: {parentRefs: [{name: a}]}, status: {parents: [{parentRef: {name: a, namespace: x}, " + conditions("Accepted=True") + "}]}", "Ready"},
		{"", "status: {synced: true}", "Ready"},
		{"", "status: {healthy: false, message: no ink}", "Progressing healthy=false: no ink"},

		{"Node", says("Ready=True", "KernelDeadlock=True/DockerHung"), "Failed DockerHung"},
		{"Node", says("Ready=True", "FrequentKubeletRestart=True"), "Failed"},
		{"Node", says("Ready=True", "StorageReady=False/IOErrors"), "Failed IOErrors"},
		{"Node", says("Ready=True", "KernelDeadlock=False", "KernelReady=True", "SysctlChanged=True", "SufficientIP=True", "MaintenancePlanned=True"), "Ready"},
		{"Node", says("Ready=True", "DrainInProgress=True"), "Suspended"},
	})
}

func TestShapesOfConditions(t *testing.T) {
	const newestFirst = "status: {conditions: [{type: Ready, status: 'True', lastTransitionTime: '2026-01-02T00:00:00Z'}, {type: Ready, status: 'False', lastTransitionTime: '2026-01-01T00:00:00Z'}]}"
	check(t, &Rulebook{}, []example{
		{"", "status: {conditions: null, phase: Ready}", "Ready"},
		{"", "status: {conditions: [null, {type: Ready, status: 'True'}]}", "Ready"},
		{"", "status: {conditions: {ready: {type: Ready, status: 'True'}}}", "Ready"},
		{"", "status: {conditions: {Ready: {status: 'False', reason: BuildFailed}}}", "Failed BuildFailed"},
		{"", "status: {conditions: {Ready: 'True', Failed: null}}", "Ready"},
		{"", says("Ready=False/BuildFailed", "Ready=True"), "Ready"},
		{"", says("Ready=True", "Ready=False/BuildFailed"), "Failed"},
		{"", newestFirst, "Ready"},
	})
	appended := toJSON(t, says("Ready=True", "Ready=False"))
	if HasCondition(appended, "ready", "true") || !HasCondition(appended, "ready", "false") {
		t.Error("HasCondition does not read the newest condition")
	}
}

func toJSON(t *testing.T, object string) []byte {
	t.Helper()
	encoded, err := yaml.YAMLToJSON([]byte("{" + object + "}"))
	if err != nil {
		t.Fatal(err)
	}
	return encoded
}

func TestReasonHasNoFreeText(t *testing.T) {
	for _, object := range []string{"status: {phase: Failed to reach db.example.com}", says("Ready=False/Failed to reach db.example.com")} {
		if v := NewRulebook().Of(Type{}, toJSON(t, object), time.Now()); v.State != Failed || v.Reason != "" || v.Message != "Failed to reach db.example.com" {
			t.Errorf("%s: got %+v", object, v)
		}
	}
}

func TestSince(t *testing.T) {
	const then, earlier = "'2020-01-01T00:00:00Z'", "'2010-01-01T00:00:00Z'"
	const created = "creationTimestamp: '2001-01-01T00:00:00Z'"
	at := func(conditionType, status, time string) string {
		return fmt.Sprintf("{type: %s, status: %q, lastTransitionTime: %s}", conditionType, status, time)
	}
	wrote := func(field string) string {
		return "managedFields: [{time: " + then + ", fieldsV1: {'f:" + field + "': {}}}, {time: '2025-01-01T00:00:00Z', fieldsV1: {'f:metadata': {}}}]"
	}
	for _, c := range []struct {
		kind, metadata, rest string
		want                 int
	}{
		{"Tako", "", "", 2001},
		{"Tako", "", "status: {conditions: [" + at("Failed", "True", then) + "]}", 2020},
		{"Tako", "", "status: {conditions: [" + at("Failed", "True", "'1970-01-01T00:00:00Z'") + "]}", 2001},
		{"Tako", "", "status: {phase: Failed, message: more, conditions: [" + at("Failed", "True", then) + "]}", 2020},
		{"Tako", "", "status: {conditions: [" + at("Synced", "True", earlier) + ", " + at("Ready", "True", then) + "]}", 2020},
		{"Tako", "generation: 2, " + wrote("spec"), "status: {observedGeneration: 1}", 2020},
		{"Tako", wrote("spec"), "spec: {suspend: true}", 2020},
		{"Pod", "deletionTimestamp: '2021-01-01T00:00:10Z', deletionGracePeriodSeconds: 30", "", 2020},
		{"Pod", "", "status: {phase: Failed, conditions: [" + at("Ready", "False", earlier) + "], containerStatuses: [{state: {terminated: {exitCode: 1, finishedAt: " + then + "}}}]}", 2020},
		{"Pod", "", "status: {phase: Failed, containerStatuses: [{state: {terminated: {exitCode: 128, finishedAt: '1970-01-01T00:00:00Z'}}}]}", 2001},
		{"Deployment.apps", "", "status: {conditions: [" + at("Progressing", "True", earlier) + ", " + at("Available", "False", then) + "]}", 2020},
		{"Deployment.apps", "", "status: {conditions: [{type: Progressing, status: 'True', lastTransitionTime: " + earlier + ", lastUpdateTime: " + then + "}]}", 2020},
		{"StatefulSet.apps", wrote("status"), "status: {replicas: 1}", 2020},
		{"Job.batch", "", "spec: {suspend: true}, status: {conditions: [" + at("Suspended", "True", then) + "]}", 2020},
		{"PersistentVolume", "", "status: {phase: Failed, lastPhaseTransitionTime: " + then + "}", 2020},
		{"Node", "", "spec: {unschedulable: true, taints: [{key: node.kubernetes.io/unschedulable, timeAdded: " + then + "}]}", 2020},
	} {
		object := join(", ", "metadata: {"+join(", ", created, c.metadata)+"}", c.rest)
		v := NewRulebook().Of(Type{GroupVersionKind: schema.ParseGroupKind(c.kind).WithVersion("v1")}, toJSON(t, object), time.Now())
		if v.Since.Year() != c.want {
			t.Errorf("%s %s: got %s, want %d", c.kind, object, v.Since, c.want)
		}
	}
}

func TestEachConditionRuleIsReached(t *testing.T) {
	examples := parse(Type{}, toJSON(t, says("Upgradeable=False", "Degraded=True", "ReconciliationPaused=True", "Reconciling=True", "NotReady=True",
		"Complete=True/JobFailed", "Ready=True", "Available=False", "Archiving=False/ArchivingFailing"))).conditions
	for i, r := range conditionRules {
		if first := slices.IndexFunc(conditionRules, func(r conditionRule) bool { return r.matches(examples[i].worded(false)) }); first != i {
			t.Errorf("%s does not reach the rule for %s", examples[i].Type, r.name)
		}
	}
}
