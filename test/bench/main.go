// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

// Command bench measures kube-categories, its peers and the floor side by side,
// on a real control plane with 2,262 CRDs. docs/performance.md has the method.
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"os"
	"os/signal"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/kube-categories/kube-categories/test/corpus"
	"github.com/kube-categories/kube-categories/test/harness"
)

const (
	categoriesPath = harness.APIPath + "/categorymemberships"
	resourcesPath  = harness.APIPath + "/resourcememberships"
)

var (
	only     = flag.String("only", "", "Comma-separated parts to run: scale, reads, processes, change, definitions, crowd, churn, watchers, lists, policy, slow-readers, status, wait-kubectl, get, get-kubectl, get-concurrency, get-scale, get-memory, start-up. Empty means all.")
	churnFor = flag.Duration("churn", 10*time.Minute, "How long the churn part lasts.")
	profiles = flag.String("profiles", "", "Directory for a CPU profile of the server during each part. Profiling skews the figures.")
)

// bench is a loaded cluster with one replica.
type bench struct {
	*report
	cluster *harness.Cluster
	server  *harness.Server
	// user has the viewer role and is not in system:masters.
	user *harness.User
}

func main() {
	flag.Parse()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	r := &report{}
	err := run(ctx, r)
	stop()
	r.print()
	if err != nil {
		log.Fatal(err)
	}
}

// needs names the parts that a part runs within, or is compared with.
var needs = map[string][]string{"get-kubectl": {"get"}, "get-concurrency": {"get"}, "status": {"get"}, "wait-kubectl": {"get", "status"}}

func wanted(part string) bool {
	parts := strings.Split(*only, ",")
	needed := slices.ContainsFunc(parts, func(named string) bool { return slices.Contains(needs[named], part) })
	return *only == "" || slices.Contains(parts, part) || needed
}

func run(ctx context.Context, r *report) error {
	// These do not use the loaded cluster, so they go first, while the machine is quiet.
	for _, part := range []struct {
		name string
		run  func(context.Context, *report) error
	}{{"scale", scale}, {"start-up", startUp}, {"get-scale", getScale}, {"get-memory", getMemory}, {"slow-readers", slowReaders}} {
		if wanted(part.name) {
			log.Print("Measuring: ", part.name)
			if err := part.run(ctx, r); err != nil || *only == part.name {
				return err
			}
		}
	}
	cluster, err := harness.Start(ctx)
	if err != nil {
		return err
	}
	defer cluster.Stop()
	b := &bench{report: r, cluster: cluster, user: cluster.NewUser("bench")}
	if err := b.setUp(ctx); err != nil {
		return err
	}
	for _, part := range []struct {
		name string
		run  func(context.Context) error
	}{
		{"reads", b.reads}, {"processes", b.processes}, {"change", b.change}, {"definitions", b.definitions},
		{"crowd", b.crowd}, {"churn", b.churn}, {"watchers", b.watchers}, {"lists", b.lists},
		{"policy", b.policy}, // It leaves a few CRDs behind.
		{"get", b.get},       // It leaves kube-apiserver with a cache for each CRD.
	} {
		if !wanted(part.name) {
			continue
		}
		log.Print("Measuring: ", part.name)
		stopProfiling := b.profile(ctx, part.name)
		err := part.run(ctx)
		stopProfiling()
		if err != nil {
			return fmt.Errorf("%s: %w", part.name, err)
		}
	}
	return nil
}

func (b *bench) setUp(ctx context.Context) error {
	ecosystem, err := corpus.Ecosystem()
	if err != nil {
		return err
	}
	provider, err := corpus.Provider()
	if err != nil {
		return err
	}
	crds := slices.Concat(ecosystem, provider)
	version, err := b.cluster.Admin.Kube.Discovery().ServerVersion()
	if err != nil {
		return err
	}
	b.title = fmt.Sprintf("Kubernetes %s.%s, %d CRDs (real names: %t), %d cores, %s",
		version.Major, version.Minor, len(crds), os.Getenv("CRD_CORPUS") != "", runtime.NumCPU(), runtime.Version())

	log.Printf("Installing %d CRDs", len(crds))
	if err := corpus.Install(ctx, b.cluster.Admin, crds...); err != nil {
		return err
	}
	if b.server, err = b.cluster.Serve(ctx, fmt.Sprint("--profiling=", *profiles != "")); err != nil {
		return err
	}
	if _, err := b.cluster.Admin.Kubectl(ctx, "create", "clusterrolebinding", "bench", "--clusterrole=kube-categories-viewer", "--user=bench"); err != nil {
		return err
	}
	log.Print("Letting kube-apiserver settle")
	return pause(ctx, 30*time.Second)
}

func pause(ctx context.Context, d time.Duration) error {
	select {
	case <-time.After(d):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// profile saves the server's CPU profile in slices of five seconds, which pprof merges.
func (b *bench) profile(ctx context.Context, part string) (stop func()) {
	ctx, cancel := context.WithCancel(ctx)
	go func() {
		for i := 0; *profiles != ""; i++ {
			data, err := b.server.Get(ctx, "/debug/pprof/profile?seconds=5")
			if err == nil {
				err = os.WriteFile(fmt.Sprintf("%s/%s-%03d.pprof", *profiles, part, i), data, 0o600)
			}
			if err != nil {
				if ctx.Err() == nil {
					log.Print("Profiling: ", err)
				}
				return
			}
		}
	}()
	return cancel
}
