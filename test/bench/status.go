// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"slices"
	"strconv"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/kube-categories/kube-categories/test/corpus"
	"github.com/kube-categories/kube-categories/test/harness"
)

const (
	// laggards is the number of types that have an object to wait for.
	laggards   = 3
	waitRounds = 7
)

// statusAndWait measures the two commands on the category "managed".
func (b *bench) statusAndWait(ctx context.Context, g *getter, managed []corpus.CRD) error {
	allReady := func(line string) *timer {
		return g.measured(ctx, line, &counter{word: fmt.Append(nil, managedObjects, " Ready"), want: 1}, new([]int64))
	}
	get := g.measured(ctx, "get managed -A", &counter{word: []byte("/object-"), want: managedObjects}, new([]int64))
	status, wait := allReady("status managed -A"), allReady("wait managed -A")
	kubectl := timed(func() error {
		_, err := g.Kubectl(ctx, "wait", "managed", "-A", "--all", "--for=condition=Ready", "--timeout=20m")
		return err
	})
	for round := range getRounds {
		if round == getRounds/2 && wanted("wait-kubectl") {
			log.Print("Measuring: wait-kubectl")
			if err := sample(kubectl); err != nil {
				return err
			}
		}
		if err := sample(get, status, wait); err != nil {
			return err
		}
	}
	b.within("`status managed -A`", ms(status.median()), "`get`: "+ms(get.median()), float64(status.median())/float64(get.median()), 1.25)
	b.within("`wait managed -A`, all ready", ms(wait.median()), "`status`: "+ms(status.median()), float64(wait.median())/float64(status.median()), 1.25)
	if wanted("wait-kubectl") {
		b.faster("`wait managed -A`, all ready", wait.median(), "`kubectl wait`", kubectl.median(), 0)
	}

	var lags []time.Duration
	var watches []int
	for range waitRounds {
		lag, held, err := g.waitForLaggards(ctx, managed)
		if err != nil {
			return err
		}
		lags, watches = append(lags, lag), append(watches, held)
	}
	limit := status.median() + time.Second
	b.within("`wait`: from the last change to its end", ms(median(lags)), "`status` and 1 s: "+ms(limit), float64(median(lags))/float64(limit), 1)
	b.within("`wait`: watches held", strconv.Itoa(slices.Max(watches)), fmt.Sprint("types waited on: ", laggards), float64(slices.Max(watches))/laggards, 1)
	return nil
}

// waitForLaggards makes a few objects not ready, and then ready under a wait. It
// returns how long the wait took to end after that, and how many watches it held.
func (g *getter) waitForLaggards(ctx context.Context, managed []corpus.CRD) (lag time.Duration, watches int, err error) {
	set := func(status string) error {
		for i := range laggards {
			i *= managedObjects / laggards
			client, object := objectsOf(g.cluster.Admin, managed[i*len(managed)/managedObjects], "default", fmt.Sprint("object-", i), 0)
			patch := fmt.Appendf(nil, `{"status":{"conditions":[{"type":"Ready","status":%q}]}}`, status)
			if _, err := client.Patch(ctx, object.GetName(), types.MergePatchType, patch, metav1.PatchOptions{}); err != nil {
				return err
			}
		}
		return nil
	}
	if err := set("False"); err != nil {
		return 0, 0, err
	}
	// With -v the plugin logs each request.
	opened, waiting := &counter{word: []byte("watch=true")}, &counter{word: fmt.Append(nil, managedObjects-laggards, " of "), want: 1}
	cmd := g.plugin(ctx, "wait managed -A -v")
	if cmd.Stderr = io.MultiWriter(opened, waiting); cmd.Start() != nil {
		return 0, 0, fmt.Errorf("cannot start %s", cmd)
	}
	err = errors.Join(harness.Eventually(ctx, waiting.check), pause(ctx, 2*time.Second), set("True"))
	changed := time.Now()
	err = errors.Join(err, cmd.Wait())
	return time.Since(changed), int(opened.got.Load()), err
}
