// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

package e2e

import (
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/kube-categories/kube-categories/test/harness"
)

// healthHistory compares the server with status, on a namespace in which only one of many failures is current.
func healthHistory(e *env, p *pair) {
	var stored []harness.Stored
	// In the JSON, "@HH" is that hour of one day.
	add := func(apiVersion, kind, name, owner, metadata, body string) {
		if ownerKind, ownerName, ok := strings.Cut(owner, "/"); ok {
			group := map[string]string{"ReplicaSet": "apps", "Job": "batch", "CronJob": "batch"}[ownerKind]
			metadata += fmt.Sprintf(`,"ownerReferences":[{"apiVersion":"%s/v1","kind":%q,"name":%q,"uid":%[3]q,"controller":true}]`, group, ownerKind, ownerName)
		}
		object := fmt.Sprintf(`{"apiVersion":%q,"kind":%q,"metadata":{"namespace":"past","name":%q,"uid":%[3]q,%s},%s}`, apiVersion, kind, name, metadata, body)
		for hour := 10; hour < 20; hour++ {
			object = strings.ReplaceAll(object, fmt.Sprint("@", hour), fmt.Sprintf(`"2020-01-01T%d:00:00Z"`, hour))
		}
		resource := schema.GroupResource{Group: schema.FromAPIVersionAndKind(apiVersion, kind).Group, Resource: strings.ToLower(kind) + "s"}
		stored = append(stored, harness.Stored{Resource: resource, Namespace: "past", Name: name, JSON: []byte(object)})
	}
	template := func(image string) string {
		return `{"template":{"spec":{"containers":[{"name":"a","image":"` + image + `"}]}}}`
	}
	cronJob := func(name, image, edited, status string) {
		add("batch/v1", "CronJob", name, "",
			`"creationTimestamp":@10,"generation":2,"managedFields":[{"manager":"a","operation":"Apply","apiVersion":"batch/v1","time":`+edited+
				`,"fieldsType":"FieldsV1","fieldsV1":{"f:spec":{"f:jobTemplate":{}}}}]`,
			`"spec":{"jobTemplate":{"spec":`+template(image)+`}},"status":{`+status+`}`)
	}
	// Each Job has a pod that failed.
	job := func(name, owner, began, status string) {
		add("batch/v1", "Job", name, owner, `"creationTimestamp":`+began, `"spec":`+template("v1")+`,"status":{`+status+`}`)
		add("v1", "Pod", name+"-pod", "Job/"+name, `"creationTimestamp":`+began, `"status":{"phase":"Failed"}`)
	}
	failedAt := func(hour string) string {
		return `"conditions":[{"type":"Failed","status":"True","lastTransitionTime":` + hour + `}]`
	}
	add("apps/v1", "ReplicaSet", "web", "", `"creationTimestamp":@10`, `"spec":{"replicas":1},"status":{"replicas":1,"readyReplicas":1,"availableReplicas":1}`)
	add("v1", "Pod", "evicted", "ReplicaSet/web", `"creationTimestamp":@10`, `"status":{"phase":"Failed","reason":"Evicted"}`)
	job("retried", "", "@10", `"completionTime":@11,"conditions":[{"type":"Complete","status":"True","lastTransitionTime":@11}]`)
	cronJob("repaired", "v2", "@15", `"lastScheduleTime":@13,"lastSuccessfulTime":@12`)
	job("of-old-template", "CronJob/repaired", "@13", failedAt("@14"))
	cronJob("broken", "v1", "@10", `"lastScheduleTime":@15,"lastSuccessfulTime":@14`)
	job("superseded", "CronJob/broken", "@11", failedAt("@12"))
	job("current", "CronJob/broken", "@15", failedAt("@16"))
	e.kubectl("create namespace past")
	e.ok(e.Store(e.t.Context(), slices.Values(stored)))

	e.grantToServer("history", `{apiGroups: ["", apps, batch], resources: [pods, replicasets, jobs, cronjobs], verbs: [list, watch]}`)
	e.eventually(func() error {
		return differ(e.try("auth can-i list jobs -A --as system:serviceaccount:kube-categories:kube-categories").code, 0)
	})
	e.putDefinition("data.acme", including("pods", "replicasets.apps", "jobs.batch", "cronjobs.batch"))
	var served []string
	for _, problem := range e.waitForHealth("data.acme", fmt.Sprintf("False ObjectsNotReady %d true", len(stored))).Problems {
		served = append(served, problem.State+" "+problem.Name)
	}
	equal(e.t, served, []string{"Failed broken", "Failed current"})
	// The server cannot tell that Job's pod from history, but the Job alerts.
	equal(e.t, sorted(strings.Fields(e.try("category status all -n past -o name").stdout)), []string{"cronjob.batch/broken", "job.batch/current", "pod/current-pod"})
	page, err := p.replicas[0].Get(e.t.Context(), "/metrics")
	e.ok(err)
	equal(e.t, strings.Count(string(page), `_since_timestamp_seconds{category="data.acme"`), 2)

	e.putDefinition("data.acme", including("ikas.example.com", "secrets"))
	e.waitForHealth("data.acme", "True AllReady 2 true")
}
