// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/watch"

	"github.com/kube-categories/kube-categories/pkg/apis/categories/v1alpha1"
	configv1alpha1 "github.com/kube-categories/kube-categories/pkg/apis/config/v1alpha1"
	"github.com/kube-categories/kube-categories/test/harness"
)

const definitionCount = 100

// definitions measures the replica with 100 definitions, and then removes them.
func (b *bench) definitions(ctx context.Context) error {
	crds := harness.Path("artifacts/crds")
	if _, err := b.cluster.Admin.Kubectl(ctx, "apply", "-f", crds); err != nil {
		return err
	}
	memberships, err := b.defineCategories(ctx)
	if err != nil {
		return err
	}
	work := fmt.Sprintf("with %d definitions of %d members in all: ", definitionCount, memberships)

	all := get(ctx, b.user, "all")
	trivial, api, apis, err := b.floor(ctx)
	if err != nil {
		return err
	}
	for range 2000 {
		if err := sample(all, trivial, api, apis); err != nil {
			return err
		}
	}
	floor := trivial.median() + api.median() + apis.median()
	b.within(work+"fresh get of `all`", ms(all.median()), "the floor: "+ms(floor), float64(all.median())/float64(floor), 1.5)
	if err := errors.Join(pause(ctx, 10*time.Second), b.memory("the same: memory at rest", 64), b.edits(ctx)); err != nil {
		return err
	}
	_, err = b.cluster.Admin.Kubectl(ctx, "delete", "-f", crds)
	return err
}

// defineCategories makes the definitions one by one, and counts their members.
// Each takes claims and three API groups, and every tenth also most of "managed".
func (b *bench) defineCategories(ctx context.Context) (members int, err error) {
	client := b.user.Client.CategoriesV1alpha1().CategoryMemberships()
	managed, err := client.Get(ctx, "managed", metav1.GetOptions{})
	if err != nil {
		return 0, err
	}
	groups := slices.Sorted(maps.Keys(managed.Status.ResourcesByGroup))
	glob := func(n int) string { return "*." + groups[n%len(groups)] }
	for i := range definitionCount {
		spec := configv1alpha1.CategoryDefinitionSpec{Include: []string{"persistentvolumeclaims", glob(3 * i), glob(3*i + 1), glob(3*i + 2)}}
		if i%10 == 0 {
			spec.Categories, spec.Exclude = []string{"managed"}, []string{"*.iam.*", glob(3*i + 3)}
		}
		// The CRD takes a moment to be served.
		if err := harness.Eventually(ctx, func() error { return b.define(ctx, fmt.Sprint("data.team", i), spec) }); err != nil {
			return 0, err
		}
	}
	if err := harness.Eventually(ctx, get(ctx, b.user, fmt.Sprint("data.team", definitionCount-1)).operation); err != nil {
		return 0, err
	}
	// A list of them all would count in the memory at rest.
	for i := range definitionCount {
		category, err := client.Get(ctx, fmt.Sprint("data.team", i), metav1.GetOptions{})
		if err != nil || !category.Status.Complete {
			return 0, errors.Join(fmt.Errorf("definition %d is not served whole", i), err)
		}
		members += len(category.Status.Members)
	}
	return members, nil
}

func (b *bench) define(ctx context.Context, name string, spec configv1alpha1.CategoryDefinitionSpec) error {
	gv := configv1alpha1.SchemeGroupVersion
	manifest, err := json.Marshal(configv1alpha1.CategoryDefinition{
		TypeMeta:   metav1.TypeMeta{APIVersion: gv.String(), Kind: "CategoryDefinition"},
		ObjectMeta: metav1.ObjectMeta{Name: name},
		Spec:       spec,
	})
	if err != nil {
		return err
	}
	_, err = b.cluster.Admin.Dynamic.Resource(gv.WithResource("categorydefinitions")).
		Patch(ctx, name, types.ApplyPatchType, manifest, metav1.PatchOptions{FieldManager: "bench"})
	return err
}

// edits times how long an edit of a definition takes to reach a watcher.
func (b *bench) edits(ctx context.Context) error {
	const name = "data.team1"
	w, err := b.user.Client.CategoriesV1alpha1().CategoryMemberships().Watch(ctx,
		metav1.ListOptions{LabelSelector: v1alpha1.NameLabel + "=" + name, TimeoutSeconds: new(int64(harness.Patience.Seconds()))})
	if err != nil {
		return err
	}
	defer w.Stop()
	<-w.ResultChan()
	var delays []time.Duration
	for i := range 20 {
		start := time.Now()
		if err := b.define(ctx, name, configv1alpha1.CategoryDefinitionSpec{Include: []string{"secrets", "pods"}[i%2:]}); err != nil {
			return err
		}
		if event := <-w.ResultChan(); event.Type != watch.Modified {
			return fmt.Errorf("an edit gave the event %q", event.Type)
		}
		delays = append(delays, time.Since(start))
	}
	slowest := slices.Max(delays)
	b.add("the same: from an edit to its event, 20 in a row", fmt.Sprintf("median %s, slowest %s", ms(median(delays)), ms(slowest)),
		"", "", "≤ 1 s", verdict(slowest <= time.Second))
	return nil
}
