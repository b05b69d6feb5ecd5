// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

package policy

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/kube-categories/kube-categories/internal/cluster"
	"github.com/kube-categories/kube-categories/internal/objects"
	"github.com/kube-categories/kube-categories/pkg/apis/categories/v1alpha1"
)

// Denial is a policy of ours that denies deleting the objects of a type.
type Denial struct{ Policy, Category string }

func (d Denial) String() string {
	return fmt.Sprintf("the policy %s protects the category %q; to delete it, annotate it with %s/allow-delete=true", d.Policy, d.Category, v1alpha1.GroupName)
}

// Denials returns a Denial for each protected type, by the type's name.
func Denials(ctx context.Context, client *objects.Client, reading cluster.Reading) (map[string]Denial, error) {
	r := &Reader{reading: reading, client: func() (*objects.Client, error) { return client, nil }}
	applied, err := r.Applied(ctx)
	if err != nil {
		return nil, err
	}
	// Without the definitions, the declared categories are still known.
	err = r.ReadDefinitions(ctx, applied)
	denials := map[string]Denial{}
	for _, name := range slices.Sorted(maps.Keys(applied)) {
		if category := r.local(name, nil); category != nil {
			for _, m := range applied[name].Covered(category.Status.Members) {
				denials[m.Name] = Denial{Policy: applied[name].covering(m), Category: name}
			}
		}
	}
	return denials, err
}
