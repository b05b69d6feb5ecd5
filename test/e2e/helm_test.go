// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

package e2e

import (
	"encoding/base64"
	"fmt"
	"net/http"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/kube-categories/kube-categories/test/corpus"
	"github.com/kube-categories/kube-categories/test/harness"
)

func (e *env) helmCommandOf(helm, line string, args ...string) *exec.Cmd {
	e.t.Helper()
	cmd := e.Admin.Command(e.t.Context(), e.tool(helm), append(strings.Fields(line+" --namespace "+harness.Namespace), args...)...)
	cmd.Dir = harness.Root()
	return cmd
}

func (e *env) helmCommand(line string, args ...string) *exec.Cmd {
	e.t.Helper()
	return e.helmCommandOf("helm", line, args...)
}

const upgradeLine = "upgrade --install kube-categories artifacts/chart --create-namespace --set image.repository=" + testImage

func (e *env) helmUpgrade(args ...string) {
	e.t.Helper()
	succeed(e.t, e.helmCommand(upgradeLine, args...))
}

// installOperatorCRDs installs CRDs with open schemas. Neither operator runs.
func (e *env) installOperatorCRDs() {
	e.t.Helper()
	e.install(corpus.New("Issuer", "cert-manager.io"), corpus.New("Certificate", "cert-manager.io"),
		corpus.New("ServiceMonitor", "monitoring.coreos.com"), corpus.New("PrometheusRule", "monitoring.coreos.com"))
}

func TestHelm(t *testing.T) {
	e := bare(t)
	contains(t, run(t, e.helmCommand("install kube-categories artifacts/chart")).stderr, "image.repository is required")

	// With no node the pods never become ready, and the APIService must not stay.
	const install = "install kube-categories artifacts/chart --create-namespace --rollback-on-failure --set shutdownDelaySeconds=4,image.repository=" + testImage
	contains(t, run(t, e.helmCommand(install, "--timeout=5s")).stderr, "has been uninstalled")
	e.wantNothingLeft("configmaps")

	// Helm is content with pods that are ready but out of reach. Its test is not.
	node := e.startNode()
	node.CutOff(true)
	succeed(t, e.helmCommand(install))
	contains(t, run(t, e.helmCommand("test kube-categories")).stderr, "kube-categories-test", "failed")
	contains(t, e.kubectl("-n kube-categories get pod kube-categories-test -o jsonpath={.status.message}"),
		"kube-categories.dev/v1alpha1 is not available", "kubectl describe apiservice "+harness.APIService)
	node.CutOff(false)
	e.ok(e.WaitForAPI(t.Context()))
	succeed(t, e.helmCommand("test kube-categories"))

	e.wantRestrictedPod()
	anyone := e.NewUser("anyone")
	e.wantStatus(anyone, categoriesPath, http.StatusForbidden)
	secret, bundle := e.secret(), e.caBundle()
	e.failsNoRequest(func() {
		e.helmUpgrade("--reuse-values", "--set", "image.tag=next,port=8443,rbac.grantToAuthenticated=true")
		e.waitForRollout(node)
	})
	equal(t, e.secret(), secret)
	equal(t, e.caBundle(), bundle)

	// An operator may delete the APIService to unblock namespaces.
	e.kubectl("delete apiservice", harness.APIService)
	e.helmUpgrade("--reuse-values")
	e.waitUntilServed(anyone, categoriesPath)

	audit := e.deletions("apiservices", "deployments")
	succeed(t, e.helmCommand("uninstall kube-categories"))
	e.wantNothingLeft("configmaps,pods")
	equal(t, audit(), []string{"apiservices", "deployments"})
}

func TestHelmUpgradeAndRollback(t *testing.T) {
	t.Parallel()
	for helm, rollBack := range map[string]string{"helm": "--rollback-on-failure", "helm3": "--atomic"} {
		t.Run(helm, func(t *testing.T) {
			e := bare(t)
			node := e.startNode()
			succeed(t, e.helmCommandOf(helm, "install kube-categories --create-namespace --wait --set shutdownDelaySeconds=4,image.repository="+testImage,
				filepath.Join(e.released(), "artifacts/chart")))
			e.ok(e.WaitForAPI(t.Context()))
			secret, bundle := e.secret(), e.caBundle()
			wantUnchanged := func() {
				t.Helper()
				equal(t, e.secret(), secret)
				equal(t, e.caBundle(), bundle)
			}

			e.failsNoRequest(func() {
				// With --reuse-values, the values that the released chart lacks have no defaults.
				before := e.kubectl("-n kube-categories get deployment kube-categories -o jsonpath={.spec}")
				succeed(t, e.helmCommandOf(helm, upgradeLine, "--reuse-values", rollBack))
				equal(t, e.kubectl("-n kube-categories get deployment kube-categories -o jsonpath={.spec}"), before)
				wantUnchanged()
				succeed(t, e.helmCommandOf(helm, "test kube-categories"))

				succeed(t, e.makeCommand("rotate-certificate"))
				e.waitForRollout(node)
				lacks(t, e.caBundle(), strings.TrimSpace(bundle))
				retiredKey := base64.StdEncoding.EncodeToString(secret["tls.key"])
				secret, bundle = e.secret(), e.caBundle()
				equal(t, bundle, string(secret["ca.crt"]))
				lacks(t, succeed(t, e.helmCommandOf(helm, "get manifest kube-categories --revision 1")).stdout, retiredKey)

				// The main server rejects this Deployment, so the upgrade fails without a wait.
				failed := run(t, e.helmCommandOf(helm, upgradeLine, "--reuse-values", rollBack, "--set", "podLabels.bad=not a label"))
				contains(t, failed.stderr, "has been rolled back")
				wantUnchanged()
				succeed(t, e.helmCommandOf(helm, "rollback kube-categories 1 --wait"))
				wantUnchanged()
			})

			// Helm can still change what the rotation wrote: a lost Secret means a new CA.
			e.kubectl("-n kube-categories delete secret kube-categories-tls")
			succeed(t, e.helmCommandOf(helm, upgradeLine, "--reset-then-reuse-values"))
			equal(t, e.caBundle(), strings.TrimSpace(bundle)+"\n"+string(e.secret()["ca.crt"]))
		})
	}
}

func TestHelmRefusesToChangeTLSMode(t *testing.T) {
	e := bare(t)
	e.installOperatorCRDs()
	e.kubectl("create namespace kube-categories")
	e.kubectl("-n kube-categories create secret generic own --from-file=ca.crt=" + e.WriteFile(e.CA.PEM))
	modes := []string{"generated", "certManager", "existingSecret"}
	values := func(mode string) string {
		return "--set=tls.existingSecret.name=own,image.repository=example,tls.mode=" + mode
	}
	chart := filepath.Join(e.released(), "artifacts/chart")
	// Each round begins where the steps in the message end.
	for _, installed := range modes {
		succeed(t, e.helmCommand("install kube-categories", chart, values(installed)))
		for _, wanted := range modes {
			if wanted != installed {
				contains(t, run(t, e.helmCommand(upgradeLine, values(wanted))).stderr,
					fmt.Sprintf("tls.mode cannot change from %s to %s", installed, wanted),
					"kubectl category protect --pinned", "helm uninstall kube-categories --namespace kube-categories")
			}
		}
		e.helmUpgrade(values(installed))
		succeed(t, e.helmCommand("uninstall kube-categories --wait"))
	}
}
