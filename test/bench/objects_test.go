// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

package bench

import (
	"fmt"
	"iter"
	"math/rand/v2"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/kube-categories/kube-categories/test/corpus"
	"github.com/kube-categories/kube-categories/test/harness"
)

var (
	created = time.Now().Add(-10 * time.Minute).UTC().Format(time.RFC3339)
	started = time.Now().UTC().Format(time.RFC3339)
)

func uid(kind, namespace, name string) string { return kind + "." + namespace + "." + name }

// object puts together an object from JSON members: more of its metadata, and its body.
func object(gvr schema.GroupVersionResource, kind, namespace, name, metadata, body string) harness.Stored {
	return harness.Stored{Resource: gvr.GroupResource(), Namespace: namespace, Name: name, JSON: fmt.Appendf(nil,
		`{"apiVersion":%q,"kind":%q,"metadata":{%s"namespace":%q,"name":%q,"uid":%q,"generation":1,"creationTimestamp":%q},%s}`,
		gvr.GroupVersion(), kind, metadata, namespace, name, uid(kind, namespace, name), created, body)}
}

// builtin is object for a type of the core group or of "apps".
func builtin(group, kind, namespace, name, metadata, body string) harness.Stored {
	gvr := schema.GroupVersionResource{Group: group, Version: "v1", Resource: strings.ToLower(kind) + "s"}
	return object(gvr, kind, namespace, name, metadata, body)
}

func namespace(name string) harness.Stored {
	return builtin("", "Namespace", "", name, "", `"status":{"phase":"Active"}`)
}

// customObjects yields Ready objects of about 1.5 KB, numbered from first up to end and spread over the CRDs.
func customObjects(crds []corpus.CRD, namespace string, first, end int) iter.Seq[harness.Stored] {
	return func(yield func(harness.Stored) bool) {
		for i := first; i < end; i++ {
			// The prime makes a few objects reach all through the list.
			crd, in := crds[i*4999%len(crds)], ""
			if crd.Scope == "Namespaced" {
				in = namespace
			}
			version := crd.Versions[slices.IndexFunc(crd.Versions, func(v corpus.Version) bool { return v.Storage })].Name
			var fields []string
			for n := range 36 {
				// Random values keep the objects from compressing better than real ones.
				fields = append(fields, fmt.Sprintf(`"field%d":"value-%016x"`, n, rand.Uint64()))
			}
			body := `"spec":{` + strings.Join(fields, ",") + `},"status":{"conditions":[{"type":"Ready","status":"True"}]}`
			gvr := schema.GroupVersionResource{Group: crd.Group, Version: version, Resource: crd.Plural}
			if !yield(object(gvr, crd.Kind, in, fmt.Sprint("object-", i), "", body)) {
				return
			}
		}
	}
}

// podState is the state of a pod's only container, and the pod's latest Warning.
type podState struct{ phase, container, eventReason, eventMessage string }

var running = podState{phase: "Running", container: `"ready":true,"started":true,"state":{"running":{}}`}

// faults has causes that show in the pod itself, and causes that only an Event or a reference shows.
var faults = []podState{
	{"Running", `"restartCount":7,"state":{"waiting":{"reason":"CrashLoopBackOff"}},"lastState":{"terminated":{"exitCode":1,"reason":"Error"}}`,
		"BackOff", "Back-off restarting failed container main"},
	{"Pending", `"state":{"waiting":{"reason":"ImagePullBackOff","message":"Back-off pulling image \"example.com/app:1\""}}`,
		"Failed", `Failed to pull image "example.com/app:1": not found`},
	{"Pending", `"state":{"waiting":{"reason":"CreateContainerConfigError","message":"configmap \"settings\" not found"}}`,
		"Failed", `Error: configmap "settings" not found`},
	{"Pending", `"state":{"waiting":{"reason":"ContainerCreating"}}`,
		"FailedMount", `MountVolume.SetUp failed for volume "tls" : secret "tls" not found`},
	{"Running", `"started":true,"state":{"running":{}}`,
		"Unhealthy", "Readiness probe failed: HTTP probe failed with statuscode: 503"},
}

const podSpec = `"spec":{"nodeName":"node","volumes":[{"name":"tls","secret":{"secretName":"tls"}}],"containers":[{
	"name":"main","image":"example.com/app:1","ports":[{"name":"http","containerPort":8080}],
	"envFrom":[{"configMapRef":{"name":"settings"}}],"volumeMounts":[{"name":"tls","mountPath":"/tls"}],
	"readinessProbe":{"httpGet":{"path":"/ready","port":"http"}}}]}`

// workload returns a Deployment, and then its ReplicaSet, its pods and their Events.
func workload(namespace, name string, replicas int, state podState) []harness.Stored {
	labels := fmt.Sprintf(`{"app":%q}`, name)
	ownedBy := func(kind string) string {
		return fmt.Sprintf(`"labels":%s,"ownerReferences":[{"apiVersion":"apps/v1","kind":%q,"name":%q,"uid":%q,"controller":true}],`,
			labels, kind, name, uid(kind, namespace, name))
	}
	available, ready := 0, "False"
	if state == running {
		available, ready = replicas, "True"
	}
	body := fmt.Sprintf(`"spec":{"replicas":%[1]d,"selector":{"matchLabels":%[2]s},"template":{"metadata":{"labels":%[2]s},%[3]s}},
		"status":{"observedGeneration":1,"replicas":%[1]d,"updatedReplicas":%[1]d,"fullyLabeledReplicas":%[1]d,"readyReplicas":%[4]d,"availableReplicas":%[4]d,
		"conditions":[{"type":"Available","status":%[5]q},{"type":"Progressing","status":"True","reason":"NewReplicaSetAvailable"}]}`,
		replicas, labels, podSpec, available, ready)
	objects := []harness.Stored{
		builtin("apps", "Deployment", namespace, name, "", body),
		builtin("apps", "ReplicaSet", namespace, name, ownedBy("Deployment"), body),
	}
	for i := range replicas {
		pod := fmt.Sprint(name, "-", i)
		objects = append(objects, builtin("", "Pod", namespace, pod, ownedBy("ReplicaSet"), fmt.Sprintf(`%s,"status":{"phase":%q,
			"conditions":[{"type":"PodScheduled","status":"True"},{"type":"Ready","status":%q,"lastTransitionTime":%q}],
			"containerStatuses":[{"name":"main","image":"example.com/app:1",%s}]}`, podSpec, state.phase, ready, created, state.container)))
		if state != running {
			objects = append(objects, builtin("", "Event", namespace, pod, "", fmt.Sprintf(`"type":"Warning","reason":%q,"message":%q,
				"involvedObject":{"apiVersion":"v1","kind":"Pod","namespace":%q,"name":%q,"uid":%q},"count":9,"firstTimestamp":%q,"lastTimestamp":%q`,
				state.eventReason, state.eventMessage, namespace, pod, uid("Pod", namespace, pod), created, started)))
		}
	}
	return objects
}

// release returns 200 ready objects as someone applied them, and what those own. It asks for 100 namespaces.
func release(namespaceOf func(i int) string) (applied, owned []harness.Stored) {
	for i := range 50 {
		name, in := fmt.Sprint("app", i), namespaceOf(i)
		objects := workload(in, name, 2, running)
		owned = append(owned, objects[1:]...)
		applied = append(applied, objects[0],
			builtin("", "Service", in, name, "", fmt.Sprintf(`"spec":{"clusterIP":"None","selector":{"app":%q},"ports":[{"port":80,"targetPort":"http"}]}`, name)),
			builtin("", "ConfigMap", namespaceOf(50+i), name, "", `"data":{"key":"value"}`),
			builtin("", "Secret", namespaceOf(50+i), name, "", `"data":{"key":"dmFsdWU="}`))
	}
	return applied, owned
}

// failingPods yields so many pods, ten to a Deployment, in 50 namespaces.
func failingPods(pods int) iter.Seq[harness.Stored] {
	const namespaces, replicas = 50, 10
	var objects []harness.Stored
	for i := range namespaces {
		objects = append(objects, namespace(fmt.Sprint("team", i)))
	}
	for i := range pods / replicas {
		objects = append(objects, workload(fmt.Sprint("team", i%namespaces), fmt.Sprint("app", i), replicas, faults[i/namespaces%len(faults)])...)
	}
	return slices.Values(objects)
}

// idleServices yields so many Services in one namespace, each with a Deployment that is scaled to zero.
func idleServices(services int) iter.Seq[harness.Stored] {
	objects := []harness.Stored{namespace("idle")}
	for i := range services {
		name := fmt.Sprint("app", i)
		objects = append(objects, workload("idle", name, 0, running)[0],
			builtin("", "Service", "idle", name, "", fmt.Sprintf(`"spec":{"clusterIP":"None","selector":{"app":%q},"ports":[{"port":80,"targetPort":"http"}]}`, name)))
	}
	return slices.Values(objects)
}
