// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

package verdict

import (
	"cmp"
	"fmt"
	"runtime"
	"strings"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/runtime/schema"
)

// withoutStatus are the kinds in these tests that have no /status in a real cluster.
var withoutStatus = wordSet(`ConfigMap Application.argoproj.io AnalysisRun.argoproj.io CronWorkflow.argoproj.io Experiment.argoproj.io Workflow.argoproj.io
	Backup.velero.io BackupStorageLocation.velero.io DataUpload.velero.io Schedule.velero.io PolicyException.policies.kyverno.io`)

func typeNamed(kind string) Type {
	return Type{GroupVersionKind: schema.ParseGroupKind(kind).WithVersion("v1"), HasStatus: !withoutStatus.Has(kind)}
}

// judge returns "STATE WHY" for an object in YAML.
func judge(t *testing.T, j *Rulebook, kind, object string) string {
	t.Helper()
	v := j.Of(typeNamed(kind), toJSON(t, object), time.Now())
	return join(" ", string(v.State), v.Why())
}

// conditions returns a list for "TYPE=STATUS/REASON/MESSAGE@GENERATION", of which the last three are optional.
func conditions(specs ...string) string {
	var list []string
	for _, spec := range specs {
		spec, generation, _ := strings.Cut(spec, "@")
		name, rest, _ := strings.Cut(spec, "=")
		parts := append(strings.SplitN(rest, "/", 3), "", "")
		list = append(list, fmt.Sprintf("{type: %q, status: %q, reason: %q, message: %q, observedGeneration: %s}", name, parts[0], parts[1], parts[2], cmp.Or(generation, "0")))
	}
	return "conditions: [" + strings.Join(list, ", ") + "]"
}

func says(specs ...string) string { return "status: {" + conditions(specs...) + "}" }

type example struct{ kind, object, want string }

// check wants each verdict to begin as the example says.
func check(t *testing.T, j *Rulebook, examples []example) {
	t.Helper()
	for _, e := range examples {
		if got := judge(t, j, cmp.Or(e.kind, "Tako.example.com"), e.object); !strings.HasPrefix(got, e.want) {
			t.Errorf("%s %s:\n got %s\nwant %s", e.kind, e.object, got, e.want)
		}
	}
}

const third = "metadata: {generation: 3}, "

func TestConventions(t *testing.T) {
	check(t, &Rulebook{}, []example{
		{"ConfigMap", "data: {a: b}", "Ready"},
		{"", "spec: {}", "Unknown NoStatus"},
		{"", "status: {}", "Unknown NoStatus"},
		{"", "status: {legs: 8}", "Unknown UnknownStatus"},
		{"", "status: [1], spec: 2, metadata: x", "Unknown"},
		{"", "status: {conditions: 5, phase: {a: [b]}}", "Unknown"},
		{"ConfigMap", "status: Broken", "Unknown"},
		{"", "status: {conditions: [{type: Ready}]}", "Unknown"},
		{"", says("Inked=True"), "Unknown"},
		{"", says("Initialized=True"), "Unknown"},
		{"", "status: {phase: Molted, " + conditions("ConfigApplied=True") + "}", "Unknown UnknownStatus: its status follows no known convention: Molted"},

		{"", says("Ready=True", "Degraded=False", "NoWarnings=True", "PodsScheduled=True", "Warning=True"), "Ready"},
		{"", says("Ready=True", "MetricsAvailable=False/NotConfigured"), "Ready"},
		{"", says("Available=True", "Progressing=True/NewReplicaSetAvailable"), "Ready"},
		{"", "status: {conditions: [{type: Ready, status: true}]}", "Ready"},
		{"", says("Ready=False/Creating/will retry after an error"), "Progressing Creating"},
		{"", says("Ready=False"), "Progressing Ready=False"},
		{"", says("Ready=Unknown//no error yet"), "Progressing"},
		{"", says("Ready=True", "Issuing=True/Renewing"), "Progressing Renewing"},
		{"", says("NotReady=True/Creating"), "Progressing"},
		{"", says("DatabaseReady=True", "CacheReady=False"), "Progressing CacheReady=False"},
		{"", says("Ready=False/SecretNotFound/no key"), "Failed SecretNotFound: no key"},
		{"", says("Ready=False/Oops/could not dial: connection refused"), "Failed Oops"},
		{"", says("Ready=False/Migrating/Error: bad checksum"), "Failed Migrating"},
		{"", says("Ready=True", "Degraded=True/Ink"), "Failed Ink"},
		{"", says("Ready=True", "Archiving=False/ArchivingFailing"), "Failed ArchivingFailing"},
		{"", says("Available=True", "Progressing=False/ProgressDeadlineExceeded"), "Failed ProgressDeadlineExceeded"},
		{"", "status: {conditions: [{type: Ready, status: 'False', reason: Waiting, severity: Error}]}", "Failed Waiting"},
		{"", "status: {conditions: [{type: ComparisonError, message: no repo}]}", "Failed ComparisonError=True: no repo"},
		{"PipelineRun.tekton.dev", says("Succeeded=False/CouldntGetTask"), "Failed CouldntGetTask"},
		{"PipelineRun.tekton.dev", says("Succeeded=Unknown/Running"), "Progressing Running"},
		{"", says("Ready=True", "Paused=True/ByUser"), "Suspended ByUser"},
		{"", says("Ready=True", "ReconciliationPaused=True"), "Suspended"},
		{"", says("Ready=True", "BackupsSuspended=True"), "Ready"},
		{"", "spec: {suspend: true}, " + says("Ready=False/BuildFailed"), "Failed BuildFailed"},

		// Crossplane.
		{"", says("Synced=True/ReconcileSuccess"), "Progressing ReconcileSuccess: it has no Ready condition yet"},
		{"", says("Ready=True", "Synced=True/ReconcileSuccess"), "Ready"},
		{"", says("Ready=True", "Synced=False/ReconcileError/denied"), "Failed ReconcileError: denied"},
		{"", says("Ready=True", "Synced=False/ReconcilePaused"), "Suspended"},
		{"", says("Ready=True", "Synced=True", "LastAsyncOperation=False/Whatever/quota"), "Failed Whatever: quota"},

		// Lists.
		{"", "status: {parents: [{" + conditions("Accepted=True") + "}, {" + conditions("Accepted=True", "ResolvedRefs=False/BackendNotFound/no web") + "}]}", "Failed BackendNotFound: no web"},
		{"", "status: {parents: [{" + conditions("Accepted=False/NoMatchingParent") + "}]}", "Failed NoMatchingParent"},
		{"", "status: {parents: [{" + conditions("Accepted=False/Pending") + "}]}", "Progressing"},
		{"", "status: {" + conditions("Programmed=True") + ", listeners: [{name: https, " + conditions("Conflicted=True/HostnameConflict/twice") + "}]}", "Failed HostnameConflict: listeners[https]: twice"},
		{"", "status: {" + conditions("Ready=True") + ", history: [{phase: Failed}], steps: [{phase: Pending}]}", "Ready"},
		{"", "status: {" + conditions("Ready=True") + ", regions: [{phase: Failed}]}", "Failed"},
		{"", third + "status: {parents: [{controllerName: a, " + conditions("Accepted=False@1") + "}, {controllerName: a, " + conditions("Accepted=True@3") + "}]}", "Ready"},
		{"", third + "status: {parents: [{controllerName: a, " + conditions("Accepted=True@1") + "}, {controllerName: b, " + conditions("Accepted=True@3") + "}]}", "Progressing GenerationBehind"},

		// Phases, flags and counts.
		{"", "status: {phase: Running}", "Ready"},
		{"Workflow.example.com", "status: {phase: Running}", "Progressing Running"},
		{"", "status: {phase: Cluster in healthy state}", "Ready"},
		{"", "status: {state: NOT_READY}", "Progressing"},
		{"", "status: {state: not yet ready}", "Progressing"},
		{"", says("NoReplicasAvailable=True"), "Progressing"},
		{"", "status: {phase: Running, connectionState: Disconnected}", "Progressing Disconnected"},
		{"Backup.example.com", "status: {phase: Created}", "Progressing"},
		{"", "status: {currentState: Waiting for pods to be ready}", "Progressing"},
		{"", "status: {phase: Provisioning, desiredState: Failed, lastState: Failed}", "Progressing"},
		{"Order.acme.cert-manager.io", "status: {state: invalid, reason: rate limited}", "Failed invalid: rate limited"},
		{"", "status: {phase: Ready, health: red}", "Failed red"},
		{"", "status: {applicationState: {state: SUBMISSION_FAILED, errorMessage: no jar}}", "Failed SUBMISSION_FAILED: no jar"},
		{"", "status: {statuses: {east: {state: Accepted}, west: {state: Rejected}}}", "Failed Rejected"},
		{"", "status: {atProvider: {state: stopped}, " + conditions("Ready=True") + "}", "Ready"},
		{"", "status: {readyToUse: true}", "Ready"},
		{"", "status: {readyToUse: false, error: {message: no driver}}", "Failed Error: no driver"},
		{"", "spec: {replicas: 3}, status: {readyReplicas: 2}", "Progressing LessReady: 2 of 3 are ready"},
		{"", "spec: {replicas: 3}, status: {readyReplicas: 3, updatedReplicas: 1}", "Progressing LessUpdated"},
		{"", "spec: {replicas: 3}, status: {readyReplicas: 3}", "Ready"},

		// Generations.
		{"", third + "status: {observedGeneration: 2, phase: Ready}", "Progressing GenerationBehind"},
		{"", third + "status: {observedGeneration: '2', phase: Ready}", "Progressing GenerationBehind"},
		{"", third + "status: {observedGeneration: 7bcd5f, phase: Ready}", "Ready"},
		{"", third + "status: {observedGeneration: '8575574967', phase: Ready}", "Ready"},
		{"", third + says("Ready=True@2"), "Progressing GenerationBehind"},
		{"", third + says("Ready=True@2", "Synced=True@3"), "Progressing GenerationBehind"},
		{"", third + says("Ready=True@3", "Installed=True@1"), "Ready"},
		{"", third + says("Ready=False/BuildFailed/no file@2"), "Progressing GenerationBehind: the controller has not reported on generation 3; it last said BuildFailed: no file"},
		{"", third + "status: {observedGeneration: -1, " + conditions("Ready=False/BuildFailed@3") + "}", "Failed BuildFailed"},

		{"", "metadata: {deletionTimestamp: '2026-01-01T00:00:00Z', finalizers: [a/b, c/d]}, " + says("Synced=False/ReconcileError/not empty"), "Terminating Finalizers: a/b, c/d: ReconcileError: not empty"},
	})
}

// Allocated bytes stand in for time, which a busy machine would distort.
func TestWorkGrowsWithTheSize(t *testing.T) {
	many := func(n int, format string) string {
		var parts []string
		for i := range n {
			parts = append(parts, fmt.Sprintf(format, i))
		}
		return strings.Join(parts, ",")
	}
	for name, status := range map[string]func(int) string{
		"stale parents": func(n int) string {
			return `"parents":[` + many(n, `{"name":"%d","controllerName":"a","conditions":[{"observedGeneration":1}]}`) + "]"
		},
		"a long key": func(n int) string {
			return `"` + strings.Repeat("k", 100*n) + `":[` + many(n, `{"name":"%d","phase":"Failed"}`) + "]"
		},
		"a long message": func(n int) string {
			return `"message":"` + strings.Repeat("m", 100*n) + `",` + many(n, `"%dState":"Failed"`)
		},
	} {
		cost := func(n int) uint64 {
			encoded := []byte(`{"metadata":{"generation":2},"status":{` + status(n) + "}}")
			var before, after runtime.MemStats
			runtime.ReadMemStats(&before)
			new(Rulebook).Of(Type{}, encoded, time.Now())
			runtime.ReadMemStats(&after)
			return after.TotalAlloc - before.TotalAlloc
		}
		if small, large := cost(100), cost(1000); large > 30*small {
			t.Errorf("%s: ten times the size takes %d times the memory", name, large/small)
		}
	}
}
