// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

package policy_test

import (
	"strconv"
	"strings"
	"testing"

	"github.com/google/cel-go/cel"
	admissionv1 "k8s.io/api/admissionregistration/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/client-go/kubernetes/scheme"
	"sigs.k8s.io/yaml"

	"github.com/kube-categories/kube-categories/internal/audit/lint"
	"github.com/kube-categories/kube-categories/internal/policy"
	"github.com/kube-categories/kube-categories/pkg/apis/categories/v1alpha1"
)

func render(t *testing.T, flags policy.Flags) string {
	t.Helper()
	category := &v1alpha1.CategoryMembership{Status: v1alpha1.CategoryMembershipStatus{Category: "managed"}}
	category.Name = "managed"
	documents, err := (&policy.Target{Category: category, Flags: flags}).Render()
	if err != nil {
		t.Fatal(err)
	}
	return documents
}

// A group that the wildcard reached could not be repaired during an outage.
func TestWildcardSparesEveryBuiltinGroup(t *testing.T) {
	groups := sets.New[string]()
	for _, gv := range lint.Builtin.GroupVersions {
		groups.Insert(gv.Group)
	}
	for _, gv := range scheme.Scheme.PrioritizedVersionsAllGroups() {
		groups.Insert(gv.Group)
	}
	documents := render(t, policy.Flags{})
	for group := range groups {
		if !strings.Contains(documents, "- "+strconv.Quote(group)+"\n") {
			t.Errorf("add %q to builtinGroups", group)
		}
	}
}

// Flux deleted the policies of a deleted Kustomization, and then the claim that they had protected.
func TestNoToolPrunesThePolicies(t *testing.T) {
	for _, flags := range []policy.Flags{{}, {Pinned: true}, {GroupPatterns: []string{"*.example.com"}}} {
		for document := range strings.SplitSeq(render(t, flags), "\n---\n") {
			var object metav1.PartialObjectMetadata
			if err := yaml.Unmarshal([]byte(document), &object); err != nil {
				t.Fatal(err)
			}
			a := object.Annotations
			if a["kustomize.toolkit.fluxcd.io/prune"] != "disabled" || a["helm.sh/resource-policy"] != "keep" || a["argocd.argoproj.io/sync-options"] != "Prune=false,Delete=false" {
				t.Errorf("%s %s has the annotations %v", object.Kind, object.Name, a)
			}
		}
	}
}

func TestUserNamesStayText(t *testing.T) {
	env, err := cel.NewEnv()
	if err != nil {
		t.Fatal(err)
	}
	for _, name := range []string{`'`, `"`, `\`, `\'`, `\"`, `\n`, "a\n\nb", "\n---\n", " a  b ", "'] + ['", "{{.}} # x: y", "\x00\a\x7f\u0085\u2028\U0001F419"} {
		first, _, _ := strings.Cut(render(t, policy.Flags{ExemptUsers: []string{name}}), "\n---\n")
		var p admissionv1.ValidatingAdmissionPolicy
		if err := yaml.UnmarshalStrict([]byte(first), &p); err != nil {
			t.Fatalf("%q: %v", name, err)
		}
		ast, issues := env.Compile(p.Spec.Variables[0].Expression + "[0]")
		if issues.Err() != nil {
			t.Fatalf("%q: %v", name, issues.Err())
		}
		program, err := env.Program(ast)
		if err != nil {
			t.Fatal(err)
		}
		if got, _, err := program.Eval(cel.NoVars()); err != nil || got.Value() != name {
			t.Errorf("%q came back as %q, %v", name, got, err)
		}
	}
}
