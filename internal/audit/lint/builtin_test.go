// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

package lint

import (
	"slices"
	"testing"
	"time"

	"github.com/kube-categories/kube-categories/pkg/catalog"
)

// Only a server knows short names and categories, and this type is not yet stable in the one that we run.
func TestBuiltinHasTheCategoriesOfNewerTypes(t *testing.T) {
	extensions := catalog.Build(Builtin, nil, time.Now()).Category("api-extensions")
	if got := extensions.Status.ResourcesByGroup["admissionregistration.k8s.io"]; !slices.Contains(got, "mutatingadmissionpolicies") {
		t.Errorf("api-extensions has only %v", got)
	}
}
