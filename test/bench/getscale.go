// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

package main

import (
	"context"
	"fmt"
	"log"
	"regexp"

	"golang.org/x/sync/errgroup"

	"github.com/kube-categories/kube-categories/test/corpus"
	"github.com/kube-categories/kube-categories/test/harness"
)

const (
	fewObjects  = 20_000
	manyObjects = 200_000
	// objectPadding brings an object to about 1.5 KB.
	objectPadding = 1000
	scaleTypes    = 20
	scaleRounds   = 3
	// sameMemory is the most that memory may grow by for ten times the objects.
	sameMemory = 1.5
)

// getScale lists few objects and ten times as many, on a cluster of its own.
func getScale(ctx context.Context, r *report) error {
	cluster, err := harness.Start(ctx)
	if err != nil {
		return err
	}
	defer cluster.Stop()
	g, err := newGetter(ctx, cluster)
	if err != nil {
		return err
	}
	crds, err := installShoal(ctx, cluster)
	if err != nil {
		return err
	}
	log.Printf("Creating %d objects", manyObjects)
	for namespace, n := range map[string]int{"default": fewObjects, "kube-public": manyObjects - fewObjects} {
		if err := createObjects(ctx, cluster.Admin, crds, namespace, n, objectPadding); err != nil {
			return err
		}
	}

	bareFew, bareMany := g.paging(ctx, crds, "namespaces/default/"), g.paging(ctx, crds, "")
	for _, form := range []struct {
		line, each string
		rounds     int
	}{
		{"get shoal", "/object-", scaleRounds}, {"get shoal -o json", `"object-`, 1}, {"get shoal -o yaml", " object-", 1},
		{"get shoal -o custom-columns=NAME:.metadata.name", "object-", 1}, {"status shoal", "", 1},
	} {
		var peaks [2][]int64
		var timers []*timer
		for i, size := range []struct {
			scope   string
			objects int
		}{{" -n default", fewObjects}, {" -A", manyObjects}} {
			want := &counter{word: []byte(form.each), want: size.objects}
			if form.each == "" {
				want = &counter{word: fmt.Append(nil, size.objects, " Ready"), want: 1}
			}
			timers = append(timers, g.measured(ctx, form.line+size.scope, want, &peaks[i]))
		}
		few, many := timers[0], timers[1]
		if form.rounds > 1 {
			timers = append(timers, bareFew, bareMany)
		}
		for range form.rounds {
			if err := sample(timers...); err != nil {
				return err
			}
		}
		work, against := fmt.Sprintf("`%s`, %d objects: ", form.line, manyObjects), fmt.Sprint(fewObjects, ": ")
		r.compare(work+"time", ms(many.median()), against+ms(few.median()), float64(many.median())/float64(few.median()))
		r.within(work+"peak memory", mib(median(peaks[1])), against+mib(median(peaks[0])), float64(median(peaks[1]))/float64(median(peaks[0])), sameMemory)
	}
	r.compare("the tables for a bare client: time", ms(bareMany.median()), fmt.Sprint(fewObjects, ": ")+ms(bareFew.median()), float64(bareMany.median())/float64(bareFew.median()))
	return nil
}

var continueToken = regexp.MustCompile(`"continue":"([^"]+)"`)

// paging times a client that reads the pages of all types at once, and decodes none.
func (g *getter) paging(ctx context.Context, crds []corpus.CRD, scope string) *timer {
	return timed(func() error {
		group, ctx := errgroup.WithContext(ctx)
		for _, crd := range crds {
			group.Go(func() error {
				for token := ""; ; {
					body, err := getAs(ctx, g.HTTP, fmt.Sprintf("%s/apis/%s/v1/%s%s?limit=500&continue=%s", g.Config.Host, crd.Group, scope, crd.Plural, token), "Table")
					next := continueToken.FindSubmatch(body)
					if err != nil || next == nil {
						return err
					}
					token = string(next[1])
				}
			})
		}
		return group.Wait()
	})
}

// installShoal installs the types of the category "shoal".
func installShoal(ctx context.Context, cluster *harness.Cluster) ([]corpus.CRD, error) {
	var crds []corpus.CRD
	for i := range scaleTypes {
		crds = append(crds, corpus.New(fmt.Sprint("Fish", i), "example.com", "shoal"))
	}
	return crds, corpus.Install(ctx, cluster.Admin, crds...)
}
