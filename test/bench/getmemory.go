// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

package main

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kube-categories/kube-categories/test/harness"
)

const (
	secrets    = 600
	secretSize = 400_000
	// fleetingObjects is the number of objects that come and go.
	fleetingObjects = 200_000
)

// watchMemory finds what each further object costs a watch.
func watchMemory(ctx context.Context, r *report, g *getter) error {
	const more = 2 * fewObjects
	crds, err := installShoal(ctx, g.cluster)
	if err != nil {
		return err
	}
	for namespace, n := range map[string]int{"default": fewObjects, "kube-public": more} {
		if err := createObjects(ctx, g.cluster.Admin, crds, namespace, n, objectPadding); err != nil {
			return err
		}
	}
	one, err := g.Get(ctx, fmt.Sprintf("/apis/%s/v1/namespaces/default/%s/object-0", crds[0].Group, crds[0].Plural))
	if err != nil {
		return err
	}
	few, err := g.watchPeak(ctx, "get shoal -w -o json -n default", &counter{word: []byte(`"object-`), want: fewObjects})
	if err != nil {
		return err
	}
	all, err := g.watchPeak(ctx, "get shoal -w -o json -A", &counter{word: []byte(`"object-`), want: fewObjects + more})
	size := int64(len(one) * more)
	work := fmt.Sprintf("`get -w -o json`: peak memory for %d objects beyond the %s for %d", more, mib(few), fewObjects)
	r.compare(work, mib(all-few), "their JSON: "+mib(size), float64(all-few)/float64(size))
	return err
}

// getMemory measures big Secrets under --not-ready, objects that come and go, and a watch of many.
func getMemory(ctx context.Context, r *report) error {
	cluster, err := harness.Start(ctx)
	if err != nil {
		return err
	}
	defer cluster.Stop()
	g, err := newGetter(ctx, cluster)
	if err != nil {
		return err
	}
	for i := range secrets {
		secret := &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Name: fmt.Sprint("object-", i)}, Data: map[string][]byte{"data": make([]byte, secretSize)}}
		if _, err := cluster.Admin.Kube.CoreV1().Secrets("default").Create(ctx, secret, metav1.CreateOptions{}); err != nil {
			return err
		}
	}
	var plainPeaks, filteredPeaks []int64
	plain := g.measured(ctx, "get --everything", &counter{word: []byte("/object-"), want: secrets}, &plainPeaks)
	filtered := g.measured(ctx, "get --everything --not-ready", &counter{word: []byte("/object-")}, &filteredPeaks)
	for range 11 {
		if err := sample(plain, filtered); err != nil {
			return err
		}
	}
	work := fmt.Sprintf("`get --everything --not-ready`, %d Secrets of %d KB: ", secrets, secretSize/1000)
	r.compare(work+"time", ms(filtered.median()), "no filter: "+ms(plain.median()), float64(filtered.median())/float64(plain.median()))
	r.compare(work+"peak memory", mib(median(filteredPeaks)), "no filter: "+mib(median(plainPeaks)), float64(median(filteredPeaks))/float64(median(plainPeaks)))

	mayflies := metav1.APIResource{Name: "mayflies", Kind: "Mayfly", Verbs: []string{"list", "watch"}}
	if err := cluster.StartObjectExtension(ctx, "fleeting.example.com", http.HandlerFunc(fleeting), mayflies); err != nil {
		return err
	}
	if err := harness.Eventually(ctx, func() error { return g.plugin(ctx, "get mayflies").Run() }); err != nil {
		return err
	}
	var peaks [2]int64
	for i, n := range []int{fleetingObjects / 10, fleetingObjects} {
		if peaks[i], err = g.watchPeak(ctx, fmt.Sprint("get mayflies -w -o name -l n=", n), &counter{word: []byte("/object-"), want: 2 * n}); err != nil {
			return err
		}
	}
	r.compare(fmt.Sprintf("`get -w`, %d objects that come and go: peak memory", fleetingObjects), mib(peaks[1]), fmt.Sprint(fleetingObjects/10, ": ", mib(peaks[0])), float64(peaks[1])/float64(peaks[0]))
	return watchMemory(ctx, r, g)
}

// fleeting serves no objects, and then a watch in which as many as the selector says come and go. etcd would take minutes for that.
func fleeting(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Content-Type", "application/json")
	if r.FormValue("watch") == "" {
		_, _ = io.WriteString(w, `{"kind":"MayflyList","metadata":{"resourceVersion":"1"},"items":[]}`)
		return
	}
	n, _ := strconv.Atoi(strings.TrimPrefix(r.FormValue("labelSelector"), "n="))
	for i := range 2 * n {
		_, _ = fmt.Fprintf(w, `{"type":%q,"object":{"metadata":{"name":"object-%d","uid":"%[2]d","resourceVersion":"%d"}}}`, []string{"ADDED", "DELETED"}[i%2], i/2, i+2)
	}
	_ = http.NewResponseController(w).Flush()
	<-r.Context().Done()
}
