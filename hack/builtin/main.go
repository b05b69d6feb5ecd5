// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

// Command builtin records the resources of a bare cluster and of client-go, for
// `kubectl category lint --local` and for the example admission policies.
package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/kube-categories/kube-categories/pkg/discovery"
	"github.com/kube-categories/kube-categories/test/harness"
)

func main() {
	if err := run(context.Background()); err != nil {
		fmt.Fprintln(os.Stderr, "Error:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context) error {
	cluster, err := harness.Start(ctx)
	if err != nil {
		return err
	}
	defer cluster.Stop()
	version, err := cluster.Admin.Kube.Discovery().ServerVersion()
	if err != nil {
		return err
	}
	stable, err := read(ctx, cluster)
	if err != nil {
		return err
	}
	cluster.KillAPIServer()
	if err := cluster.StartAPIServer(ctx, "--runtime-config=api/all=true", "--feature-gates=AllAlpha=true,AllBeta=true"); err != nil {
		return err
	}
	previews, err := read(ctx, cluster)
	if err != nil {
		return err
	}
	groupVersions, err := addFromClientGo(stable.GroupVersions, previews)
	if err != nil {
		return err
	}
	// A new server settles the order of groups only after it is ready.
	slices.SortStableFunc(groupVersions, func(a, b discovery.GroupVersion) int { return cmp.Compare(a.Group, b.Group) })
	return errors.Join(
		writeLint(version, groupVersions),
		writePolicy("no-hijack.yaml", spellings(groupVersions)),
		writeProtection("protect-managed.yaml", "managed", groupVersions, nil),
		writeProtection("defined/protect-data.yaml", "data.acme", groupVersions, []string{"persistentvolumeclaims", "persistentvolumes", "statefulsets.apps"}),
	)
}

func read(ctx context.Context, cluster *harness.Cluster) (*discovery.Document, error) {
	reader, err := discovery.NewReader(cluster.Admin.Config)
	if err != nil {
		return nil, err
	}
	return reader.Read(ctx)
}
