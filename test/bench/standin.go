// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"time"

	"github.com/kube-categories/kube-categories/test/harness"
)

const (
	standInGroup = "standin.example.com"
	standInPath  = "/apis/" + standInGroup + "/v1/answers"
)

// startStandIn runs ./standin behind the aggregator, with our answers and our credentials.
func (b *bench) startStandIn(ctx context.Context) error {
	dir := filepath.Join(b.cluster.Dir, "standin")
	program := filepath.Join(dir, "standin")
	if out, err := exec.CommandContext(ctx, "go", "build", "-o", program, harness.Path("test/bench/standin")).CombinedOutput(); err != nil {
		return fmt.Errorf("building the stand-in: %w\n%s", err, out)
	}
	all, allErr := b.cluster.Admin.Get(ctx, categoriesPath+"/all")
	managed, managedErr := b.cluster.Admin.Get(ctx, categoriesPath+"/managed")
	table, tableErr := b.request(ctx, categoriesPath, acceptTable, "")
	account, accountErr := b.cluster.ServiceAccount(ctx, harness.Namespace, "kube-categories")
	if err := errors.Join(allErr, managedErr, tableErr, accountErr); err != nil {
		return err
	}
	port := harness.FreePort()
	pair := b.cluster.CA.Serving(harness.ExtensionHost(port), 24*time.Hour)
	for name, data := range map[string][]byte{"all": all, "managed": managed, "table": table.Body, "tls.crt": pair.Cert, "tls.key": pair.Key} {
		if err := os.WriteFile(filepath.Join(dir, name), data, 0o600); err != nil {
			return err
		}
	}
	cmd := exec.CommandContext(ctx, program, "-group", standInGroup, "-port", strconv.Itoa(port), "-kubeconfig", account.Kubeconfig)
	cmd.Dir = dir
	process, err := b.cluster.StartProcess(cmd)
	if err != nil {
		return err
	}
	if err := errors.Join(b.cluster.Apply(ctx, standInGrant), b.cluster.RegisterExtension(ctx, standInGroup, port)); err != nil {
		return err
	}
	if err := harness.Eventually(ctx, b.getFromStandIn(ctx, "all").operation); err != nil {
		return fmt.Errorf("waiting for the stand-in: %w\n%s", err, process.Log())
	}
	return nil
}

const standInGrant = `
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: standin}
rules: [{apiGroups: [` + standInGroup + `], resources: [answers], verbs: [get, list, watch]}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: standin}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: standin}
subjects: [{apiGroup: rbac.authorization.k8s.io, kind: User, name: bench}]
`
