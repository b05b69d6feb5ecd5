// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

package e2e

import (
	"fmt"
	"strings"
	"testing"

	"github.com/kube-categories/kube-categories/test/corpus"
)

const app = `
{apiVersion: v1, kind: ConfigMap, metadata: {name: settings}, data: {mode: fast}}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  selector: {matchLabels: {app: web}}
  template: {metadata: {labels: {app: web}}, spec: {containers: [{name: web, image: none}]}}
`

const (
	podRuns    = `{"status":{"phase":"Running","conditions":[{"type":"Ready","status":"True"}],"containerStatuses":[{"name":"web","ready":true,"state":{"running":{}}}]}}`
	podCrashes = `{"status":{"phase":"Running","containerStatuses":[{"name":"web","state":{"waiting":{"reason":"CrashLoopBackOff"}},"lastState":{"terminated":{"exitCode":1}}}]}}`
)

// ownedBy returns the metadata of an object that another owns.
func (e *env) ownedBy(namespace, object string) string {
	e.t.Helper()
	f := strings.Fields(e.kubectl("get -n "+namespace+" "+object+" -o", "jsonpath={.apiVersion} {.kind} {.metadata.name} {.metadata.uid}"))
	return fmt.Sprintf("ownerReferences: [{apiVersion: %s, kind: %s, name: %s, uid: %s}]", f[0], f[1], f[2], f[3])
}

func TestNamedObjects(t *testing.T) {
	e := bare(t)
	tako := takos("seafoods")
	e.install(tako)
	e.startControllers("deployment,replicaset,clusterrole-aggregation")
	file := e.WriteFile([]byte(app))
	// deploy applies the app beside another team's broken object, and returns its pod. There is no kubelet.
	deploy := func(t *testing.T, namespace string) (*env, string) {
		e := e.within(t)
		e.kubectl("create namespace " + namespace)
		e.kubectl("apply -n " + namespace + " -f " + file)
		e.ok(e.Apply(t.Context(), manifestOf(tako, namespace, "theirs", "", hasFailed)))
		return e, e.onlyPod(namespace)
	}

	t.Run("a crashing pod", func(t *testing.T) {
		e, pod := deploy(t, "crash")
		hasty, watching := e.plugin(e.Admin, "wait -n crash --fail-fast -f "+file), e.plugin(e.Admin, "status -n crash -w deploy/web")
		e.waitForOutput(hasty, "1 of 4 ready")
		e.waitForOutput(watching, "3 objects: 3 Progressing.")
		e.kubectl("patch -n crash --subresource=status --type=merge "+pod+" -p", podCrashes)
		equal(t, e.exitCode(hasty), 2)
		contains(t, hasty.Log(), "CrashLoopBackOff", "an object has failed")
		e.waitForOutput(watching, "3 objects: 1 Failed, 2 Progressing.")
		equal(t, e.interrupt(watching), 2)

		r := e.try("category status -n crash deploy/web")
		contains(t, r.stdout, "\ndeployment.apps/web Progressing", "\n replicaset.apps/web-", "\n "+pod+" Failed")
		lacks(t, r.stdout, "theirs", "settings")
		equal(t, result{stderr: r.stderr, code: r.code}, result{code: 2})
	})

	t.Run("a tenant's healthy files", func(t *testing.T) {
		e, pod := deploy(t, "well")
		e.kubectl("-n well create rolebinding view --clusterrole=view --user=jane")
		e.eventually(func() error { return differ(e.try("get pods -n well --as jane").code, 0) })
		all := file + "," + e.WriteFile([]byte("{apiVersion: v1, kind: Namespace, metadata: {name: well}}"))
		p := e.plugin(e.Admin, "wait -n well --as jane -f "+all)
		e.waitForOutput(p, "2 of 5 ready")
		e.kubectl("patch -n well --subresource=status --type=merge "+pod+" -p", podRuns)
		equal(t, e.exitCode(p), 0)
		lacks(t, p.Log(), "Warning")
		equal(t, e.try("category status -n well --as jane -f "+all), result{stdout: "5 objects: 5 Ready.\n"})

		r := e.try("category status -n well --as jane secret/key cm/settings")
		contains(t, r.stderr, "forbidden to 1 type", "--ignore-forbidden")
		equal(t, r.code, 3)

		empty, elsewhere := e.WriteFile([]byte("# Nothing.\n")), e.WriteFile([]byte(manifestOf(tako, "crash", "theirs", "", "")))
		overlay := func(edits string) string {
			return writeTree(t, map[string]string{"app.yaml": app, "kustomization.yaml": "resources: [app.yaml]\n" + edits})
		}
		equal(t, e.try("category status --as jane -k "+overlay("namespace: well")), result{stdout: "4 objects: 4 Ready.\n"})
		for line, want := range map[string]int{
			"status cm/absent": 2, "status cm/absent --allow progressing": 2, "status nothing/web": 1, "status all/web": 1,
			"status deploy/web all": 1, "status deploy/web -l a=b": 1, "status deploy/web -A": 1, "get deploy/web": 1,
			"status -f " + empty: 1, "wait -f " + empty: 1, "wait -f absent.yaml": 1, "status -f " + elsewhere: 2, "status -w nothing": 1, "status -w pods -n nowhere": 1,
			"status pods -l typo": 2, "status pods -l typo --min 0": 0, "status pods --as nobody --min 0 --ignore-forbidden": 3,
			"status --as jane secret/key cm/settings --ignore-forbidden":                     0,
			"wait --timeout 0 deploy/web --for=delete --ignore-not-found":                    2,
			"wait --timeout 0 deploy/gone --for=delete":                                      0,
			"wait --timeout 0 tako/theirs --for=create":                                      0,
			"wait --timeout 0 tako/absent --for=create":                                      2,
			"wait --timeout 0 cm/settings --for=jsonpath={.data.mode}=fast":                  0,
			"wait --timeout 0 deploy/web --for=condition=Available":                          0,
			"wait --timeout 0 deploy/web --for=condition=Sleeping --for=condition=Available": 2,
			"wait --timeout 0 seafoods --for=delete --as nobody --ignore-forbidden":          3,
			"wait --timeout 1m -k " + overlay(""):                                            0,
			"wait --timeout 0 -k " + overlay("namePrefix: next-"):                            2,
			"wait --timeout 1m --settle 1s deploy/web":                                       0,
		} {
			if r := e.try("category -n well " + line); r.code != want {
				t.Errorf("%s: got %+v, want %d", line, r, want)
			}
		}
		misspelt := e.WriteFile([]byte(`[{apiVersion: example.com/v1, kind: takos, current: "true"}]`))
		absent := e.WriteFile([]byte(`[{apiVersion: absent.example.com/v1, kind: Ika, current: "true"}]`))
		lenient := e.WriteFile([]byte(`[{apiVersion: example.com/v1, kind: Tako, current: "true"}]`))
		for _, command := range []string{"status", "wait --timeout 0", "get --not-ready"} {
			line := "category " + command + " takos -n well --rules "
			equal(t, e.try(line+misspelt).code, 1)
			contains(t, e.try(line+absent).stderr, "Warning: ", "absent.example.com")
			r := e.try(line + lenient)
			lacks(t, r.stdout, "theirs")
			equal(t, r.code, 0)
		}
		contains(t, e.try("category get deploy/web").stderr, `"kubectl get deploy/web"`)
		contains(t, e.try("category status -n well cm/absent").stdout, "configmap/absent Progressing", "NotFound: it does not exist")
		unserved := e.WriteFile([]byte(manifestOf(corpus.New("Cod", "absent.example.com"), "well", "a", "", "") + manifestOf(corpus.New("Eel", "absent.example.com"), "well", "b", "", "")))
		equal(t, e.try("category status -o name -f "+unserved), result{stdout: "cod.absent.example.com/a\neel.absent.example.com/b\n", code: 2})
		// Without -n, a file's own namespace stands.
		contains(t, e.try("category status -f "+elsewhere).stdout, "crash tako.example.com/theirs Failed")
	})

	t.Run("an object, its CRD and a dependent come late", func(t *testing.T) {
		e := e.within(t)
		clam := corpus.New("Clam", "example.com")
		p := e.plugin(e.Admin, "wait -f "+e.WriteFile([]byte(manifestOf(clam, "default", "late", "", ""))))
		e.waitForOutput(p, "0 of 1 ready")
		e.install(clam)
		e.create(clam, "late", "", isGrowing)
		owner := e.ownedBy("default", "clam/late")
		e.create(tako, "pearl", owner, isGrowing)
		e.create(clam, "late", "", isReady)
		e.waitForOutput(p, "1 of 2 ready")
		e.create(tako, "pearl", owner, isReady)
		equal(t, e.exitCode(p), 0)
	})

	t.Run("deletion, with no garbage collector", func(t *testing.T) {
		e, pod := deploy(t, "gone")
		const orphans = "category get pods,rs --terminating -n gone -o name"
		equal(t, e.try(orphans), result{})
		e.kubectl("delete -n gone -f " + file)
		contains(t, e.try(orphans).stdout, "replicaset.apps/web-")
		lacks(t, e.try(orphans).stdout, "pod/")
		e.kubectl("delete -n gone rs --all")
		equal(t, e.try(orphans), result{stdout: pod + "\n"})
		contains(t, e.try("category get pods --terminating -A").stdout, "<owners gone>")

		p := e.plugin(e.Admin, "wait -n gone --for=delete -f "+file)
		e.waitForOutput(p, "1 left")
		e.kubectl("delete -n gone " + pod)
		equal(t, e.exitCode(p), 0)
	})

	t.Run("a CRD that is no longer served", func(t *testing.T) {
		e := e.within(t)
		conch := corpus.New("Conch", "example.com", "shells")
		e.install(conch)
		e.create(conch, "a", "", "")
		p := e.plugin(e.Admin, "wait shells --for=delete")
		e.waitForOutput(p, "1 left")
		e.kubectl("patch crd --type=json "+conch.Name()+" -p", `[{"op":"replace","path":"/spec/versions/0/served","value":false}]`)
		e.waitForOutput(p, "1 left, 1 type unreadable")
		gone := "category wait --for=delete --timeout 0 -f " + e.WriteFile([]byte(manifestOf(conch, "default", "a", "", "")))
		equal(t, e.try(gone).code, 3)
		e.kubectl("delete crd " + conch.Name())
		equal(t, e.exitCode(p), 0)
		equal(t, e.try(gone).code, 0)
	})
}
