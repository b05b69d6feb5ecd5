// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

package e2e

import (
	"encoding/json"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"

	"github.com/kube-categories/kube-categories/test/corpus"
	"github.com/kube-categories/kube-categories/test/harness"
)

// TestPluginWords has the CRD for definitions, and no server of ours.
func TestPluginWords(t *testing.T) {
	e := bare(t)
	e.install(takos("managed", "secrets"), corpus.New("Ika", "example.com", "managed"))
	e.ok(e.Apply(t.Context(), `{"apiVersion":"example.com/v1","kind":"Tako","metadata":{"name":"one","namespace":"default"}}`))
	e.kubectl("create secret generic real")
	e.kubectl("create deployment web --image=none")
	for _, part := range []struct {
		name string
		run  func(*env)
	}{
		{"mixed words", mixedWordsAreKubectls},
		{"a failed access review", failedAccessReview},
		{"kuberc", kubercIsObeyed},
		{"requests for definitions", requestsForDefinitions},
		{"defined", pluginUsesDefinitions},
		{"not allowed to read", pluginWithoutAccessToDefinitions},
	} {
		t.Run(part.name, func(t *testing.T) { part.run(e.within(t)) })
	}
}

// failing returns the flags for a proxy that answers 500 where fails says so.
func (e *env) failing(fails func(*http.Request) bool) string {
	return e.through(func(w http.ResponseWriter, r *http.Request) bool {
		failed := fails(r)
		if failed {
			http.Error(w, "out of order", http.StatusInternalServerError)
		}
		return failed
	})
}

func mixedWordsAreKubectls(e *env) {
	for _, words := range []string{"deploy,managed", "secrets,Deployment.apps", "secret,tako,managed"} {
		equal(e.t, sorted(strings.Fields(e.kubectl("category get -o name", words))), sorted(strings.Fields(e.kubectl("get -o name", words))))
	}
	equal(e.t, e.kubectl("category can-i list pvc,managed -o name"), "persistentvolumeclaims\nikas.example.com\ntakos.example.com\n")
	contains(e.t, e.try("category get bindings").stderr, "the resource bindings cannot be listed")
}

func failedAccessReview(e *env) {
	var reviews atomic.Int32
	server := e.failing(func(r *http.Request) bool { return r.Method == http.MethodPost && reviews.Add(1) == 1 })
	r := e.try("category can-i list managed --concurrency 1 -o name" + server)
	equal(e.t, result{stdout: r.stdout, code: r.code}, result{stdout: "takos.example.com\n", code: 3})
	contains(e.t, r.stderr, "cannot check access to ikas.example.com: ", "out of order")
}

func kubercIsObeyed(e *env) {
	dir := e.t.TempDir()
	login, ran := filepath.Join(dir, "login"), filepath.Join(dir, "ran")
	credential, err := json.Marshal(map[string]any{"apiVersion": "client.authentication.k8s.io/v1", "kind": "ExecCredential", "status": map[string]string{
		"clientCertificateData": string(e.Admin.Config.CertData), "clientKeyData": string(e.Admin.Config.KeyData),
	}})
	e.ok(err)
	// A link, since a script that was just written can be busy while other tests fork.
	e.ok(os.Symlink("/bin/sh", login))
	config, err := clientcmd.LoadFromFile(e.Admin.Kubeconfig)
	e.ok(err)
	config.AuthInfos["login"] = &clientcmdapi.AuthInfo{Exec: &clientcmdapi.ExecConfig{
		APIVersion: "client.authentication.k8s.io/v1", InteractiveMode: clientcmdapi.NeverExecInteractiveMode,
		Command: login, Args: []string{"-c", `touch "$0" && cat "$1"`, ran, e.WriteFile(credential)},
	}}
	config.Contexts["login"] = &clientcmdapi.Context{Cluster: config.Contexts[config.CurrentContext].Cluster, AuthInfo: "login"}
	kubeconfig := filepath.Join(dir, "config")
	e.ok(clientcmd.WriteToFile(*config, kubeconfig))

	kuberc := func(policy string) string {
		return e.WriteFile([]byte("apiVersion: kubectl.config.k8s.io/v1beta1\nkind: Preference\ncredentialPluginPolicy: " + policy))
	}
	deny, allowing := kuberc("DenyAll"), "Allowlist\ncredentialPluginAllowlist:\n- command: "
	e.ok(os.Mkdir(filepath.Join(dir, ".kube"), 0o700))
	e.ok(os.Symlink(deny, filepath.Join(dir, ".kube", "kuberc")))
	const list = "list --context login"
	for _, test := range []struct{ env, line, refusal string }{
		{"", list, ""},
		{"HOME=" + dir, list, "not allowed"},
		{"HOME=" + dir, "list", "unused"},
		{"HOME=" + dir + " KUBERC=off", list, ""},
		{"HOME=" + dir + " KUBECTL_KUBERC=false", list, ""},
		{"KUBERC=" + deny, list, "not allowed"},
		{"KUBERC=" + kuberc(allowing+login), list, ""},
		{"KUBERC=" + kuberc(allowing+"/bin/true"), list, "not permitted"},
		{"KUBERC=" + kuberc("Sometimes"), list, "unknown plugin policy"},
		{"", list + " --kuberc " + filepath.Join(dir, "gone"), "no such file"},
		{"", "diff --with-context login --kuberc " + deny, "not allowed"},
	} {
		cmd := e.Admin.Command(e.t.Context(), e.Program("kubectl-category"), strings.Fields(test.line+" --kubeconfig "+kubeconfig)...)
		cmd.Env = append(cmd.Env, strings.Fields(test.env)...)
		r := run(e.t, cmd)
		hasRun := os.Remove(ran) == nil
		if hasRun != (test.refusal == "") || (r.code == 0) != (hasRun || test.refusal == "unused") || r.code != 0 && !strings.Contains(r.stderr, test.refusal) {
			e.t.Errorf("%+v: the credential plugin ran: %t; got %+v", test, hasRun, r)
		}
	}
}

func requestsForDefinitions(e *env) {
	var requests atomic.Int32
	server := e.failing(func(r *http.Request) bool {
		return strings.HasSuffix(r.URL.Path, "/categorydefinitions") && requests.Add(1) > 0
	})
	e.kubectl("category list" + server)
	equal(e.t, e.try("category get data.acme"+server).code, 1)

	e.installDefinitionsCRD()
	for _, line := range []string{"get deploy,managed", "show all", "omitted all", "lint --allow shadow"} {
		e.kubectl("category " + line + server)
	}
	equal(e.t, requests.Load(), 0)

	for _, line := range []string{"list", "get data.acme", "get data.acme --omitted"} {
		r := e.try("category " + line + server)
		equal(e.t, r.code, 3)
		contains(e.t, r.stderr, "cannot list CategoryDefinitions")
		lacks(e.t, r.stderr, "No resources found")
	}
}

func pluginUsesDefinitions(e *env) {
	watch := e.background(e.Admin.KubectlCommand(e.t.Context(), "category", "watch"))
	e.waitForOutput(watch, "EVENT")
	e.ok(e.Apply(e.t.Context(), e.kubectl("category define data.acme secret,managed,*.db.example.com,bindings --exclude ika")))
	e.waitForOutput(watch, "JOINED data.acme takos.example.com\n")

	contains(e.t, e.kubectl("category list"), "data.acme 3 0 true true bindings,secrets,takos.example.com\n")
	equal(e.t, e.kubectl("category of tako -o name"), "managed\nsecrets\ndata.acme\n")
	equal(e.t, e.kubectl("category get data.acme -o name"), "secret/real\ntako.example.com/one\n")
	equal(e.t, e.kubectl("category get data.acme --omitted --api-group apps,example.com -o name"), "deployment.apps/web\n")
	equal(e.t, e.kubectl("category omitted data.acme --api-group example.com -o name"), "ikas.example.com\n")
	contains(e.t, e.kubectl("category __complete get deploy,da"), "deploy,data.acme\n")
	lacks(e.t, e.kubectl("category lint --allow shadow"), "data.acme")

	// kubectl does not know the name, and its cache is not to blame.
	cached := " --cache-dir " + e.t.TempDir()
	contains(e.t, e.try("get data.acme"+cached).stderr, "doesn't have a resource type")
	equal(e.t, e.try("category show data.acme"+cached).stderr, "Warning: these entries of the definition match nothing: *.db.example.com\n")

	e.putDefinition("empty.acme", including("nothing"))
	before := e.WriteFile([]byte(e.kubectl("category list -o json")))
	crd, err := json.Marshal(corpus.New("Table", "pg.db.example.com").Object())
	e.ok(err)
	equal(e.t, e.try("category diff -o name -f", e.WriteFile(crd)).stdout, "joined/data.acme/tables.pg.db.example.com\n")
	e.putDefinition("data.acme", including("bindings", "takos.example.com"))
	equal(e.t, e.try("category diff -o name --with-list", before), result{stdout: "left/data.acme/secrets\n", code: 2})
	e.waitForOutput(watch, "LEFT data.acme secrets\n")
	watch.Terminate()
	e.ok(watch.Wait(harness.Patience))
}

func pluginWithoutAccessToDefinitions(e *env) {
	const jane = " --as jane"
	equal(e.t, e.try("category show managed,deployments.apps"+jane), e.try("category show managed,deployments.apps"))
	for line, code := range map[string]int{"list": 0, "of tako": 0, "show data.acme": 3, "get data.acme": 3} {
		r := e.try("category " + line + jane)
		equal(e.t, r.code, code)
		contains(e.t, r.stderr, `not allowed to list CategoryDefinitions`, `User "jane" cannot list`)
	}
}
