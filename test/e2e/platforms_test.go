// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

package e2e

import (
	"net/http"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"

	"github.com/kube-categories/kube-categories/test/harness"
)

const (
	argoCDValues    = "artifacts/chart/values-argocd.yaml"
	eksValues       = "artifacts/chart/values-eks-hostnetwork.yaml"
	openShiftValues = "artifacts/chart/values-openshift.yaml"
)

func chartForArgoCD(e *env) {
	e.helmUpgrade("--values", argoCDValues)
	// All else is in wave 0, which must be healthy before the next one starts.
	equal(e.t, strings.Count(e.render("--values", argoCDValues).stdout, "argocd.argoproj.io/sync-wave"), 1)
	contains(e.t, e.kubectl("get apiservice -o yaml", harness.APIService), `argocd.argoproj.io/sync-wave: "1"`)
	e.wantRestrictedPod()
}

func chartForEKS(e *env) {
	// People turn to the host network after an install without it.
	e.helmUpgrade()
	e.helmUpgrade("--values", eksValues)
	spec := e.deployment().Spec
	equal(e.t, spec.Template.Spec.HostNetwork, true)
	equal(e.t, spec.Template.Spec.DNSPolicy, corev1.DNSClusterFirstWithHostNet)
	equal(e.t, spec.Template.Spec.Containers[0].Ports, []corev1.ContainerPort{{Name: "https", ContainerPort: 10443, HostPort: 10443, Protocol: "TCP"}})
	equal(e.t, spec.Strategy.RollingUpdate.MaxSurge.String(), "0")
	equal(e.t, spec.Strategy.RollingUpdate.MaxUnavailable.String(), "1")

	e.kubectl("label --overwrite namespace kube-categories pod-security.kubernetes.io/enforce=privileged")
	e.eventually(func() error { return e.admitPod(spec.Template.Spec) })
}

func chartForOpenShift(e *env) {
	e.helmUpgrade("--values", openShiftValues)
	e.wantRestrictedPod()
	lacks(e.t, e.kubectl("-n kube-categories get deployments -o yaml"), "runAsUser", "runAsGroup", "fsGroup")
	// Monitoring for user-defined projects refuses every field that names a file.
	lacks(e.t, e.kubectl("-n kube-categories get servicemonitors -o yaml"), "File")
	e.ok(e.admitPod(rendered[corev1.Pod](e, "tests/available.yaml", "--values", openShiftValues).Spec))
	contains(e.t, e.render("--set", "serviceMonitor.enabled=true").stdout, "bearerTokenFile")
}

// TestCriticalPodsOnGKE sets up quota admission as GKE is reported to.
func TestCriticalPodsOnGKE(t *testing.T) {
	e := bare(t)
	e.KillAPIServer()
	e.ok(e.StartAPIServer(t.Context(), "--admission-control-config-file="+e.WriteFile([]byte(`
apiVersion: apiserver.config.k8s.io/v1
kind: AdmissionConfiguration
plugins:
- name: ResourceQuota
  configuration:
    apiVersion: apiserver.config.k8s.io/v1
    kind: ResourceQuotaConfiguration
    limitedResources:
    - resource: pods
      matchScopes: [{scopeName: PriorityClass, operator: In, values: [system-cluster-critical, system-node-critical]}]
`))))
	e.startControllers("resourcequota")
	admit := func() error { return e.admitPod(e.deployment().Spec.Template.Spec) }

	e.helmUpgrade("--set", "priorityClassName=system-cluster-critical,resourceQuota.enabled=false")
	e.eventually(func() error { return wantDenial(admit(), "insufficient quota to match these scopes") })
	for _, class := range []string{"system-cluster-critical", "system-node-critical"} {
		e.helmUpgrade("--set", "priorityClassName="+class)
		e.eventually(admit)
	}

	const quota, critical = "kind: ResourceQuota", "--set=priorityClassName=system-cluster-critical"
	// An upgrade with --reuse-values lacks the value.
	contains(t, e.render(critical, "--set=resourceQuota=null").stdout, quota)
	for _, args := range [][]string{nil, {"--set=priorityClassName=high"}, {critical, "--namespace=kube-system"}} {
		r := e.render(args...)
		equal(t, r.code, 0)
		lacks(t, r.stdout, quota)
	}
}

// TestServiceMonitorToken scrapes with what the ServiceMonitor names, as Prometheus would.
func TestServiceMonitorToken(t *testing.T) {
	e := bare(t)
	e.installOperatorCRDs()
	node := e.startNode()
	e.helmUpgrade("--values", openShiftValues, "--wait")
	endpoint := func(field string) string {
		return e.kubectl("-n kube-categories get servicemonitor kube-categories -o", "jsonpath={.spec.endpoints[0]."+field+"}")
	}
	secret := func(name string) *corev1.Secret {
		s, err := e.Admin.Kube.CoreV1().Secrets(harness.Namespace).Get(t.Context(), name, metav1.GetOptions{})
		e.ok(err)
		return s
	}

	// No controller fills in the Secret here, so the token is requested for its account.
	token := secret(endpoint("authorization.credentials.name"))
	equal(t, token.Type, corev1.SecretTypeServiceAccountToken)
	equal(t, endpoint("authorization.credentials.key"), corev1.ServiceAccountTokenKey)
	account, err := e.ServiceAccount(t.Context(), harness.Namespace, token.Annotations[corev1.ServiceAccountNameKey])
	e.ok(err)
	scraper, err := rest.HTTPClientFor(&rest.Config{BearerToken: account.Config.BearerToken, TLSClientConfig: rest.TLSClientConfig{
		ServerName: endpoint("tlsConfig.serverName"),
		CAData:     secret(endpoint("tlsConfig.ca.secret.name")).Data[endpoint("tlsConfig.ca.secret.key")],
	}})
	e.ok(err)
	for path, want := range map[string]int{"/metrics": http.StatusOK, categoriesPath: http.StatusForbidden} {
		resp, err := harness.Do(t.Context(), scraper, http.MethodGet, node.Pods()[0].URL(path), nil)
		e.ok(err)
		equal(t, resp.Code, want)
	}
}
