// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

package e2e

import (
	"path"
	"strings"
)

func chartGrantsHealth(e *env) {
	t := e.t
	canList := func() string {
		return e.try("auth can-i list secrets -A --as system:serviceaccount:kube-categories:kube-categories").stdout
	}
	values := "--values=" + e.WriteFile([]byte(`{health: {clusterRoles: ["system:node"], labels: [team, crossplane.io/claim-namespace], rules: `+healthRules+`}}`))
	// Without a category, the other values change nothing.
	equal(t, e.render(values, "--values", argoCDValues), e.render("--values", argoCDValues))
	lacks(t, e.render("--set=rbac.grantToAuthenticated=true", "--show-only=templates/rbac.yaml").stdout, `"*"`, "[*]")

	e.helmUpgrade(values, "--set=health.categories={managed,data.acme}")
	e.eventually(func() error { return differ(canList(), "yes\n") })
	template := e.deployment().Spec.Template
	container := template.Spec.Containers[0]
	contains(t, strings.Join(container.Args, " "), "--health-categories=managed,data.acme", "--health-labels=team,crossplane.io/claim-namespace",
		"--health-rules="+path.Join(container.VolumeMounts[1].MountPath, "rules.yaml"))
	equal(t, container.Resources.Requests.Memory().String(), "256Mi")
	contains(t, e.render("--set=health.categories={managed},resources.requests.memory=1Gi").stdout, "memory: 1Gi")
	for value, want := range map[string]string{"null": ") >= 3600\n", "1209600": ") >= 1209600\n"} {
		alerts := e.WriteFile([]byte("prometheusRule: {enabled: true, notReadySeconds: " + value + "}"))
		contains(t, e.render("--values", alerts, "--show-only=templates/prometheusrule.yaml").stdout, want)
	}
	rules := e.kubectl(`-n kube-categories get configmap -o jsonpath={.data.rules\.yaml}`, template.Spec.Volumes[1].ConfigMap.Name)
	equal(t, rules, "- apiVersion: example.com/v1\n  current: status.ink == 'full'\n  kind: Ika")

	// The server reads its rules once, so an edit replaces the pods.
	e.helmUpgrade(values, "--set=health.categories={managed,data.acme},health.rules[0].kind=Tako")
	if edited := e.deployment().Spec.Template; differ(edited.Annotations, template.Annotations) == nil {
		t.Errorf("the pods' annotations stayed %v", edited.Annotations)
	}

	e.helmUpgrade(values)
	e.eventually(func() error { return differ(canList(), "no\n") })
	lacks(t, strings.Join(e.deployment().Spec.Template.Spec.Containers[0].Args, " "), "health")
}
