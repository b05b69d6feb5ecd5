// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

package e2e

import (
	"os"
	"os/exec"
	"regexp"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kube-categories/kube-categories/test/corpus"
	"github.com/kube-categories/kube-categories/test/harness"
)

// fromDocs prepares the shell block of a guide that begins with start.
func (e policyEnv) fromDocs(guide, start string) *exec.Cmd {
	e.t.Helper()
	page, err := os.ReadFile(harness.Path("docs/guides/" + guide))
	e.ok(err)
	block := regexp.MustCompile("(?s)```sh\n *(" + regexp.QuoteMeta(start) + ".*?)```").FindSubmatch(page)
	if block == nil {
		e.t.Fatalf("no command in %s begins with %q", guide, start)
	}
	cmd := e.Admin.Command(e.t.Context(), "bash", "-o", "pipefail", "-ec", string(block[1]))
	cmd.Dir = e.Dir
	return cmd
}

func (e policyEnv) runFromDocs(guide, start string) result {
	e.t.Helper()
	return succeed(e.t, e.fromDocs(guide, start))
}

func (e policyEnv) releaseNamespace() {
	const group = "release.example.com"
	databases, networks := corpus.New("Database", group, "managed"), corpus.New("Network", group, "managed")
	networks.Scope = "Cluster"
	e.populate(databases, "elsewhere")
	e.populate(networks, "shared")
	e.ok(e.Apply(e.t.Context(), `---
{apiVersion: v1, kind: Namespace, metadata: {name: prod}}
---
{apiVersion: release.example.com/v1, kind: Database, metadata: {name: orders, namespace: prod}}
---
{apiVersion: release.example.com/v1, kind: Database, metadata: {name: users, namespace: prod, annotations: {`+allowDelete+`: "false"}}}`))
	e.enforce("protect-managed.yaml")
	e.waitForProtection(databases, "elsewhere")
	e.waitForProtection(networks, "shared")

	e.runFromDocs("policy.md", "kubectl category get managed -n prod")
	e.kubectl("-n prod delete", databases.Name(), "orders", "users")
	e.denied(e.tryDelete(databases, "elsewhere"), isProtected)
	e.denied(e.tryDelete(networks, "shared"), isProtected)

	// The command that the page warns of.
	e.kubectl("annotate managed --all -n prod " + allowDelete + "=true")
	e.ok(e.tryDelete(networks, "shared"))
}

func (e policyEnv) roleForCategory() {
	e.install(
		corpus.New("Bucket", "s3.aws.upbound.io", "managed"),
		corpus.New("Queue", "sqs.aws.upbound.io", "managed"),
		corpus.New("Setting", "sqs.aws.upbound.io"),
		corpus.New("Impostor", "upbound.io.example.com", "managed"),
	)
	e.runFromDocs("policy.md", "kubectl create clusterrole managed-viewer")
	role, err := e.Admin.Kube.RbacV1().ClusterRoles().Get(e.t.Context(), "managed-viewer", metav1.GetOptions{})
	e.ok(err)
	granted := map[string][]string{}
	for _, rule := range role.Rules {
		equal(e.t, rule.Verbs, []string{"get", "list", "watch"})
		for _, group := range rule.APIGroups {
			granted[group] = append(granted[group], rule.Resources...)
		}
	}
	equal(e.t, granted, map[string][]string{"s3.aws.upbound.io": {"buckets"}, "sqs.aws.upbound.io": {"queues"}})
}
