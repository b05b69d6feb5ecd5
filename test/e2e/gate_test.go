// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

package e2e

import (
	"fmt"
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/kube-categories/kube-categories/test/corpus"
	"github.com/kube-categories/kube-categories/test/harness"
)

const migration = `
apiVersion: batch/v1
kind: Job
metadata: {name: migrate}
spec:
  backoffLimit: 0
  ttlSecondsAfterFinished: 0
  template: {spec: {restartPolicy: Never, containers: [{name: web, image: none}]}}
`

func podEnds(phase string, exitCode int) string {
	return fmt.Sprintf(`{"status":{"phase":%q,"containerStatuses":[{"name":"web","state":{"terminated":{"exitCode":%d}}}]}}`, phase, exitCode)
}

// onlyPod waits for a namespace's pod, and returns its name. There is no kubelet, so the test writes its status.
func (e *env) onlyPod(namespace string) (pod string) {
	e.t.Helper()
	e.eventually(func() error {
		pod = strings.TrimSpace(e.kubectl("get pods -o name -n " + namespace))
		return differ(len(strings.Fields(pod)), 1)
	})
	return pod
}

func TestGate(t *testing.T) {
	e := bare(t)
	tako := takos("seafoods")
	e.install(tako)
	e.startControllers("deployment,replicaset,job,ttl-after-finished,garbagecollector")
	job, web := e.WriteFile([]byte(migration)), e.WriteFile([]byte(app))
	in := func(t *testing.T, namespace, file string) *env {
		e := e.within(t)
		e.kubectl("create namespace " + namespace)
		e.kubectl("apply -n " + namespace + " -f " + file)
		return e
	}
	setStatus := func(e *env, namespace, status string) {
		e.kubectl("patch --subresource=status --type=merge -n "+namespace+" "+e.onlyPod(namespace)+" -p", status)
	}
	waitForNoJob := func(e *env, namespace string) {
		e.eventually(func() error { return differ(e.kubectl("get jobs,pods -o name -n "+namespace), "") })
	}

	t.Run("a Job that fails and is removed fails the wait, until another takes its name", func(t *testing.T) {
		e := in(t, "fails", job)
		e.onlyPod("fails")
		all, named, patient := e.plugin(e.Admin, "wait all -n fails --min=0"), e.plugin(e.Admin, "wait -n fails -f "+job), e.plugin(e.Admin, "wait -n fails -f "+job)
		for _, p := range []*harness.Process{all, named, patient} {
			e.waitForOutput(p, "0 of 2 ready")
		}
		setStatus(e, "fails", podEnds("Failed", 7))
		waitForNoJob(e, "fails")
		// A wait that had forgotten the Job would have ended by the time that another has.
		equal(t, e.try("category wait all -n fails --min=0 --settle=2s").code, 0)
		for _, p := range []*harness.Process{all, named} {
			equal(t, e.interrupt(p), 2)
			contains(t, squeeze(p.Log()), "job.batch/migrate Failed", "BackoffLimitExceeded", "exit code 7")
		}
		e.kubectl("apply -n fails -f " + job)
		setStatus(e, "fails", podEnds("Succeeded", 0))
		equal(t, e.exitCode(patient), 0)
	})

	t.Run("a Job that succeeds and is removed is done", func(t *testing.T) {
		e := in(t, "succeeds", job)
		e.onlyPod("succeeds")
		late := e.WriteFile([]byte("{apiVersion: v1, kind: ConfigMap, metadata: {name: late}}"))
		p := e.plugin(e.Admin, "wait -n succeeds -f "+job+","+late)
		e.waitForOutput(p, "0 of 3 ready")
		setStatus(e, "succeeds", podEnds("Succeeded", 0))
		waitForNoJob(e, "succeeds")
		e.kubectl("apply -n succeeds -f " + late)
		equal(t, e.exitCode(p), 0)
		contains(t, p.Log(), "2 objects: 2 Ready.")
	})

	t.Run("a container that has only just started", func(t *testing.T) {
		e := in(t, "young", web)
		e.onlyPod("young")
		named, workloads := e.plugin(e.Admin, "wait -n young -f "+web), e.plugin(e.Admin, "wait -n young deployments")
		e.waitForOutput(named, "1 of 4 ready")
		e.waitForOutput(workloads, "0 of 1 ready")
		started := time.Now().Truncate(time.Second)
		setStatus(e, "young", strings.Replace(podRuns, `"running":{}`, fmt.Sprintf(`"running":{"startedAt":%q}`, started.UTC().Format(time.RFC3339)), 1))
		for _, p := range []*harness.Process{workloads, named} {
			equal(t, e.exitCode(p), 0)
			if age := time.Since(started); age < 10*time.Second {
				t.Errorf("the wait ended after %s", age)
			}
		}
	})

	t.Run("-n is only a default", func(t *testing.T) {
		e := e.within(t)
		chart := e.WriteFile([]byte("{apiVersion: v1, kind: ConfigMap, metadata: {name: a}}\n---\n{apiVersion: v1, kind: ConfigMap, metadata: {name: b, namespace: kube-system}}"))
		e.kubectl("apply -f " + chart)
		equal(t, e.try("category wait -n default -f "+chart), result{stdout: "2 objects: 2 Ready.\n"})
	})

	t.Run("an owner's CRD is newer than the watch", func(t *testing.T) {
		e := in(t, "owners", e.WriteFile([]byte("{apiVersion: v1, kind: ConfigMap, metadata: {name: going, finalizers: [example.com/stay]}}")))
		e.kubectl("delete cm going -n owners --wait=false")
		p := e.plugin(e.Admin, "get cm --terminating -w -n owners")
		e.waitForOutput(p, "going")
		clam := corpus.New("Clam", "example.com")
		e.install(clam)
		e.ok(e.Apply(t.Context(), manifestOf(clam, "owners", "a", "", "")))
		e.ok(e.Apply(t.Context(), "{apiVersion: v1, kind: ConfigMap, metadata: {name: pearl, namespace: owners, "+e.ownedBy("owners", "clam/a")+"}}"))
		e.ok(e.Apply(t.Context(), "{apiVersion: v1, kind: ConfigMap, metadata: {name: last, namespace: owners, finalizers: [example.com/stay]}}"))
		e.kubectl("delete cm last -n owners --wait=false")
		e.waitForOutput(p, "last")
		lacks(t, p.Log(), "pearl")
	})

	t.Run("the requests follow the question", func(t *testing.T) {
		e := e.within(t)
		var (
			mu    sync.Mutex
			paths []string
		)
		server, err := e.Admin.Intercept(func(next http.Handler) http.Handler {
			return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				mu.Lock()
				paths = append(paths, r.URL.Path)
				mu.Unlock()
				next.ServeHTTP(w, r)
			})
		})
		e.ok(err)
		requests := func(line string) string {
			mu.Lock()
			paths = nil
			mu.Unlock()
			equal(t, e.try("category "+line+" --server "+server).code, 0)
			mu.Lock()
			defer mu.Unlock()
			return strings.Join(paths, "\n") + "\n"
		}
		var manifests []string
		for i := range 12 {
			e.kubectl(fmt.Sprint("create namespace team", i))
			manifests = append(manifests, fmt.Sprintf("{apiVersion: v1, kind: ConfigMap, metadata: {name: a, namespace: team%d}}", i))
		}
		file := e.WriteFile([]byte(strings.Join(manifests, "\n---\n") + "\n---\n{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: a}}"))
		e.kubectl("apply -f " + file)
		got := requests("wait -f " + file)
		equal(t, strings.Count(got, "configmaps\n"), 1)
		lacks(t, got, "takos", "pods", "/namespaces/")

		var crds []string
		for i := range 5 {
			crd := corpus.New(fmt.Sprint("Fish", i), "example.com")
			e.install(crd)
			crds = append(crds, "crd/"+crd.Name())
		}
		equal(t, strings.Count(requests("wait "+strings.Join(crds, " ")), "customresourcedefinitions\n"), 5)

		// A tenant of many namespaces has no list across all of them.
		e.kubectl("create clusterrole configs --verb=list --resource=configmaps")
		for i := range 12 {
			e.kubectl(fmt.Sprint("create rolebinding configs --clusterrole=configs --user=jane -n team", i))
		}
		tenants := e.WriteFile([]byte(strings.Join(manifests, "\n---\n")))
		e.eventually(func() error {
			return differ(e.try("category wait --timeout=0 --as jane -f "+tenants), result{stdout: "12 objects: 12 Ready.\n"})
		})

		e.ok(e.Apply(t.Context(), manifestOf(tako, "team0", "a", "", isReady)))
		got = requests("wait tako/a -n team0")
		contains(t, got, "/namespaces/team0/pods\n")
		lacks(t, got, "/v1/pods\n", "nodes")

		e.ok(e.Apply(t.Context(), downAPIService))
		e.eventually(func() error { return differ(e.try("category wait --timeout=0 tako/a -n team0").code, 3) })
		equal(t, e.try("category wait --timeout=0 -f "+file).code, 0)
	})
}

const downAPIService = `
apiVersion: apiregistration.k8s.io/v1
kind: APIService
metadata: {name: v1.down.example.com}
spec: {group: down.example.com, version: v1, groupPriorityMinimum: 100, versionPriority: 100, service: {namespace: default, name: absent}}
`
