// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

package await

import (
	"testing"
	"testing/synctest"
)

func TestGoals(t *testing.T) {
	// The object is {"metadata": {"name": "a", ...}, "status": {"phase": "Pending"}}.
	for part, want := range map[string]bool{
		"create":                                         true,
		"ready":                                          false,
		"jsonpath={.status.phase}=Pending":               true,
		"jsonpath={.status.phase}='Pending'":             true,
		"jsonpath=status.phase=Pending":                  true,
		"jsonpath={.status.phase}=Ready":                 false,
		"jsonpath={.status.phase}":                       true,
		"jsonpath={.status.url}":                         false,
		"jsonpath={.metadata.ownerReferences[*].name}=a": true,
		"jsonpath={.metadata.*}=a":                       false,
		`jsonpath={.metadata.ownerReferences[?(@.name=="a")].kind}=fish0`: true,
		`jsonpath={.metadata.ownerReferences[?(@.name!="a")].kind}`:       false,
	} {
		synctest.Test(t, func(t *testing.T) {
			m := newModel(0)
			m.put("fish0", "a", false)
			m.own("fish0/a", "fish0/a")
			done, _ := m.start(t, options{Goal: goal(t, part), Min: 1, Once: true})
			if got := <-done; got.Met != want {
				t.Errorf("%s: got %+v", part, got)
			}
		})
	}
	for _, part := range []string{"jsonpath=", "jsonpath={.a}=", "jsonpath={.a[}", "condition=", "delete"} {
		if g := goal(t, "create"); g.Set(part) == nil {
			t.Errorf("%s is accepted after create", part)
		}
	}
}
