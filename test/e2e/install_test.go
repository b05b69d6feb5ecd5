// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

package e2e

import (
	"context"
	"crypto/tls"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/kube-categories/kube-categories/test/harness"
)

const (
	testImage    = "registry.example.com:5000/kube-categories-apiserver"
	expiryMetric = "kube_categories_serving_certificate_expiration_timestamp_seconds"
)

func (e *env) startNode() *harness.Node {
	e.t.Helper()
	node, err := e.StartNode(e.t.Context())
	e.ok(err)
	e.t.Cleanup(func() {
		pods, err := node.Started()
		e.servers = append(e.servers, pods...)
		if e.t.Failed() {
			e.t.Logf("the node's last error: %v", err)
		}
	})
	return node
}

// released returns a directory with the release that upgrades start from.
func (e *env) released() string {
	e.t.Helper()
	return e.checkout("7f09a00")
}

// checkout returns a directory with the chart, manifests and scripts of a commit.
func (e *env) checkout(commit string) string {
	e.t.Helper()
	dir := e.t.TempDir()
	archive := filepath.Join(dir, "release.tar")
	git := exec.CommandContext(e.t.Context(), "git", "-C", harness.Root(), "archive", "-o", archive, commit, "Makefile", "artifacts", "hack")
	if out, err := git.CombinedOutput(); err != nil {
		need(e.t, fmt.Errorf("%s is not in this checkout's history: %w: %s", commit, err, out))
	}
	succeed(e.t, exec.CommandContext(e.t.Context(), "tar", "-xf", archive, "-C", dir))
	return dir
}

func (e *env) makeCommand(args ...string) *exec.Cmd {
	return e.Admin.Command(e.t.Context(), "make", append([]string{"-C", harness.Root()}, args...)...)
}

func (e *env) caBundle() string {
	e.t.Helper()
	bundle, err := base64.StdEncoding.DecodeString(e.kubectl("get apiservice", harness.APIService, "-o", "jsonpath={.spec.caBundle}"))
	e.ok(err)
	return string(bundle)
}

func (e *env) secret() map[string][]byte {
	e.t.Helper()
	secret, err := e.Admin.Kube.CoreV1().Secrets(harness.Namespace).Get(e.t.Context(), "kube-categories-tls", metav1.GetOptions{})
	e.ok(err)
	return secret.Data
}

func (e *env) admitPod(spec corev1.PodSpec) error {
	pod := &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Name: "probe"}, Spec: spec}
	_, err := e.Admin.Kube.CoreV1().Pods(harness.Namespace).Create(e.t.Context(), pod, metav1.CreateOptions{DryRun: []string{metav1.DryRunAll}})
	return err
}

// wantRestrictedPod has the main server judge the pod template.
func (e *env) wantRestrictedPod() {
	e.t.Helper()
	e.kubectl("label --overwrite namespace kube-categories pod-security.kubernetes.io/enforce=restricted")
	spec := e.deployment().Spec.Template.Spec
	lax := spec
	lax.SecurityContext = nil
	e.eventually(func() error {
		return differ(strings.Contains(fmt.Sprint(e.admitPod(lax)), "violates PodSecurity"), true)
	})
	e.ok(e.admitPod(spec))
	equal(e.t, *spec.Containers[0].SecurityContext.ReadOnlyRootFilesystem, true)
}

func (e *env) wantNothingLeft(kinds string) {
	e.t.Helper()
	kinds += ",apiservices,clusterroles,clusterrolebindings,rolebindings,serviceaccounts,services,secrets,deployments,pdb"
	left := e.kubectl("get -A -o name", kinds)
	// kube-apiserver itself registers the group of the CRD, which is kept.
	lacks(e.t, strings.ReplaceAll(left, "v1alpha1.config.kube-categories.dev", ""), "kube-categories")
}

// failsNoRequest keeps clients reading, without retries, while action runs.
func (e *env) failsNoRequest(action func()) {
	e.t.Helper()
	ctx, cancel := context.WithTimeout(e.t.Context(), 3*harness.Patience)
	var (
		wg       sync.WaitGroup
		requests atomic.Int64
	)
	defer wg.Wait()
	defer cancel()
	for range 3 {
		wg.Go(func() {
			wait.UntilWithContext(ctx, func(ctx context.Context) {
				if _, err := e.Admin.Get(ctx, categoriesPath+"/all"); err != nil && ctx.Err() == nil {
					e.t.Error(err)
				}
				requests.Add(1)
			}, 20*time.Millisecond)
		})
	}
	// Unless requests flow on both sides of the action, a lack of failures shows nothing.
	waitForRequests := func() {
		before := requests.Load()
		e.eventually(func() error { return differ(requests.Load() > before, true) })
	}
	waitForRequests()
	action()
	waitForRequests()
}

// waitForRollout waits until the node's first two pods have been replaced, and have exited cleanly.
func (e *env) waitForRollout(node *harness.Node) {
	e.t.Helper()
	var pods []*harness.Server
	e.eventually(func() error {
		pods, _ = node.Started()
		return differ(len(pods), 4)
	})
	for _, pod := range pods[:2] {
		e.ok(pod.Wait(harness.Patience))
	}
}

// deletions returns a function that says in which order our objects of these
// resources have been deleted. They share one etcd, so their versions tell.
func (e *env) deletions(resources ...string) func() []string {
	e.t.Helper()
	var watches []*harness.Process
	for _, resource := range resources {
		p := e.background(e.Admin.KubectlCommand(e.t.Context(), "get", resource, "-A", "-l", "app.kubernetes.io/name=kube-categories", "-w",
			"--output-watch-events", "-o", `go-template={{.type}} {{printf "%010s" .object.metadata.resourceVersion}} `+resource+"\n"))
		e.waitForOutput(p, "ADDED")
		watches = append(watches, p)
	}
	return func() []string {
		var deleted []string
		for _, p := range watches {
			e.waitForOutput(p, "DELETED")
			_, event, _ := strings.Cut(p.Log(), "DELETED ")
			deleted = append(deleted, event)
		}
		deleted = sorted(deleted)
		for i, event := range deleted {
			deleted[i] = strings.Fields(event)[1]
		}
		return deleted
	}
}

func TestMakeDeploy(t *testing.T) {
	e := bare(t)
	e.startControllers("namespace")
	contains(t, run(t, e.makeCommand("deploy")).stderr, "IMAGE must name an image")

	// With no node the rollout cannot finish, and must leave no APIService.
	contains(t, run(t, e.makeCommand("deploy", "IMAGE="+testImage, "TIMEOUT=1s")).stderr, "the rollout did not finish")
	lacks(t, e.kubectl("get apiservices"), harness.APIService)

	// Arguments that someone adds must outlast the deploys below.
	arguments := func() []string { return e.deployment().Spec.Template.Spec.Containers[0].Args }
	shipped, added := arguments(), []string{"--health-categories=managed,data.acme", "--health-max-objects", "1000"}
	for _, argument := range added {
		e.kubectl("-n kube-categories patch deployment kube-categories --type=json -p",
			fmt.Sprintf(`[{"op":"add","path":"/spec/template/spec/containers/0/args/-","value":%q}]`, argument))
	}

	// Pods that are ready but out of reach must leave no APIService either.
	node := e.startNode()
	node.CutOff(true)
	e.eventually(func() error {
		stderr := run(t, e.makeCommand("deploy", "IMAGE="+testImage, "TIMEOUT=3s")).stderr
		return differ(strings.Contains(stderr, "cannot reach kube-categories"), true)
	})
	lacks(t, e.kubectl("get apiservices"), harness.APIService)
	node.CutOff(false)

	// One shell, so that kubectl has the cache that the script leaves.
	deployed := succeed(t, e.Admin.Command(t.Context(), "sh", "-ec", `make -C "$0" deploy IMAGE="$1"; kubectl get catm -o name`, harness.Root(), testImage))
	contains(t, deployed.stdout, "categorymembership.kube-categories.dev/all")
	lacks(t, deployed.stderr, "Warning")
	equal(t, arguments(), append(added, shipped...))
	e.kubectl("get categoryhealth data.acme")
	e.wantRestrictedPod()

	policies := policyEnv{e}
	policies.enforce("protect-managed.yaml")
	contains(t, run(t, e.makeCommand("undeploy")).stderr, "kubectl category protect --pinned")
	policies.protect("--pinned")

	audit := e.deletions("apiservices", "deployments")
	succeed(t, e.makeCommand("undeploy"))
	e.kubectl("delete -f", harness.Path(policiesDir+"protect-managed.yaml"))
	e.wantNothingLeft("namespaces")
	equal(t, audit(), []string{"apiservices", "deployments"})
	succeed(t, e.makeCommand("undeploy"))
}

func TestMakeDeployUpgrade(t *testing.T) {
	e := bare(t)
	node := e.startNode()
	succeed(t, e.makeCommand("-C", e.released(), "deploy", "IMAGE="+testImage))
	e.ok(e.WaitForAPI(t.Context()))
	secret, bundle := e.secret(), e.caBundle()

	e.failsNoRequest(func() {
		succeed(t, e.makeCommand("deploy", "IMAGE="+testImage+":next"))
		e.waitForRollout(node)
	})
	contains(t, e.kubectl("-n kube-categories get deployment -o wide"), testImage+":next")
	contains(t, e.kubectl("-n kube-categories get pdb -o yaml"), "unhealthyPodEvictionPolicy: AlwaysAllow")
	equal(t, e.secret(), secret)
	equal(t, e.caBundle(), bundle)
}

func TestExistingSecret(t *testing.T) {
	e := bare(t)
	ca := harness.NewCA("own")
	// put stores a new certificate and returns its expiry.
	put := func(validity time.Duration) float64 {
		pair := ca.Serving(harness.ServiceHost, validity)
		manifest, err := json.Marshal(corev1.Secret{
			TypeMeta:   metav1.TypeMeta{APIVersion: "v1", Kind: "Secret"},
			ObjectMeta: metav1.ObjectMeta{Name: "own", Namespace: harness.Namespace},
			Data:       map[string][]byte{"ca.crt": ca.PEM, "tls.crt": pair.Cert, "tls.key": pair.Key},
		})
		e.ok(err)
		e.ok(e.Apply(t.Context(), string(manifest)))
		cert, err := tls.X509KeyPair(pair.Cert, pair.Key)
		e.ok(err)
		return float64(cert.Leaf.NotAfter.Unix())
	}
	e.kubectl("create namespace kube-categories")
	expiry := put(time.Hour)
	node := e.startNode()
	e.helmUpgrade("--set", "tls.mode=existingSecret,tls.existingSecret.name=own,shutdownDelaySeconds=4")
	e.ok(e.WaitForAPI(t.Context()))
	e.kubectl("-n kube-categories rollout status deployment/kube-categories")
	equal(t, e.metric(node.Pods()[0], expiryMetric), expiry)
	contains(t, run(t, e.makeCommand("undeploy")).stderr, "installed by Helm")

	e.failsNoRequest(func() {
		expiry = put(48 * time.Hour)
		for _, pod := range node.Pods() {
			e.waitForMetric(pod, expiryMetric, expiry)
			e.eventually(func() error {
				served, err := pod.ServedExpiry(t.Context())
				return errors.Join(err, differ(float64(served.Unix()), expiry))
			})
		}
	})
	pods, _ := node.Started()
	equal(t, len(pods), 2)

	// The steps of docs/guides/operations.md for a new CA.
	trust := func(bundle string) {
		e.helmUpgrade("--reuse-values", "--set-file", "tls.existingSecret.caBundle="+e.WriteFile([]byte(bundle)))
	}
	e.failsNoRequest(func() {
		ca = harness.NewCA("next")
		trust(e.caBundle() + string(ca.PEM))
		put(time.Hour)
		e.kubectl("-n kube-categories rollout restart deployment/kube-categories")
		e.waitForRollout(node)
		trust(string(ca.PEM))
		succeed(t, e.helmCommand("rollback kube-categories"))
	})
}
