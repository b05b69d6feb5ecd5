// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

package lint

import (
	"context"
	"errors"
	"fmt"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/kube-categories/kube-categories/internal/policy"
)

// Protection returns the findings about protection that has lapsed. After an
// error it still returns those that it could make.
func Protection(ctx context.Context, reader *policy.Reader) ([]Finding, error) {
	bindings, err := reader.Bindings(ctx)
	if err != nil {
		return nil, err
	}
	protected := sets.New[string]()
	for i := range bindings {
		if name := policy.Protects(&bindings[i]); name != "" {
			protected.Insert(name)
		}
	}
	if len(protected) == 0 {
		return nil, nil
	}
	policies, err := reader.Policies(ctx)
	if err != nil {
		return nil, err
	}

	var findings []Finding
	var unread error
	for _, name := range sets.List(protected) {
		switch category, err := reader.Category(ctx, name); {
		case errors.Is(err, policy.ErrNotServed):
			findings = append(findings, Finding{
				Name: "unserved/" + name, Severity: Error, Rule: "unserved", Category: name,
				Message: fmt.Sprintf("%s; its bindings protect no object", err),
			})
		case err != nil:
			unread = err
		case category.Status.TooCostly:
			unread = fmt.Errorf("the members of %q are not known: its definition is too costly", name)
		default:
			for _, m := range policy.Uncovered(category, bindings, policies) {
				message := fmt.Sprintf("no policy denies deleting its objects; apply %q again, with the flags that you used", "kubectl category protect "+name)
				findings = append(findings, newFinding(Error, "unprotected", category, m.Name, message))
			}
		}
	}
	return findings, unread
}
