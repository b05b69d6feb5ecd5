// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

package policy

import (
	"cmp"
	"context"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/google/cel-go/cel"
	admissionv1 "k8s.io/api/admissionregistration/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/kube-categories/kube-categories/pkg/apis/categories/v1alpha1"
	configv1alpha1 "github.com/kube-categories/kube-categories/pkg/apis/config/v1alpha1"
)

const (
	// protectsLabel names the category on each policy and binding.
	protectsLabel = v1alpha1.GroupName + "/protects"
	// needsServerLabel marks the bindings that pass a parameter.
	needsServerLabel = v1alpha1.GroupName + "/needs-server"
	// groupsAnnotation holds Flags.GroupPatterns on each binding.
	groupsAnnotation = v1alpha1.GroupName + "/api-groups"
)

// guards are the policies that keep members in their category, by the suffix of their names, with the type that each watches.
var guards = map[string]v1alpha1.Member{
	crdsSuffix:       {Name: "customresourcedefinitions.apiextensions.k8s.io", Group: "apiextensions.k8s.io", Resource: "customresourcedefinitions"},
	definitionSuffix: {Name: "categorydefinitions." + configv1alpha1.GroupName, Group: configv1alpha1.GroupName, Resource: "categorydefinitions"},
}

// Protection is what a cluster has of one category's policies. It goes by their rules, and trusts their expressions.
type Protection struct {
	// Name is that of the category's object.
	Name string
	// Flags are those that the policies were made with.
	Flags

	bindings []*admissionv1.ValidatingAdmissionPolicyBinding
	// policies are those that carry the category's label or that a binding names.
	policies map[string]*admissionv1.ValidatingAdmissionPolicy
}

// Applied is the protection in a cluster, by the name of the category's object.
type Applied map[string]*Protection

// Applied returns the protection of each category that has a binding of ours.
func (r *Reader) Applied(ctx context.Context) (Applied, error) {
	bindings, err := listAll[admissionv1.ValidatingAdmissionPolicyBinding](ctx, r, "validatingadmissionpolicybindings", admissionv1.GroupName)
	if err != nil {
		return nil, err
	}
	applied := Applied{}
	for i := range bindings {
		if name := protects(&bindings[i]); name != "" {
			applied[name] = &Protection{Name: name, policies: map[string]*admissionv1.ValidatingAdmissionPolicy{}}
		}
	}
	if len(applied) == 0 {
		return applied, nil
	}
	policies, err := listAll[admissionv1.ValidatingAdmissionPolicy](ctx, r, "validatingadmissionpolicies", admissionv1.GroupName)
	if err != nil {
		return nil, err
	}
	for _, p := range applied {
		if err := p.gather(bindings, policies); err != nil {
			return nil, err
		}
	}
	return applied, nil
}

// protects returns the name of the category that a binding of ours protects. It is empty for any other binding.
func protects(binding *admissionv1.ValidatingAdmissionPolicyBinding) string {
	if !strings.HasPrefix(binding.Spec.PolicyName, namePrefix) || binding.Labels[protectsLabel]+binding.Labels[needsServerLabel] == "" {
		return ""
	}
	return cmp.Or(selected(binding), binding.Labels[protectsLabel])
}

// selected returns the category that a binding passes to its policy, if there is one.
func selected(binding *admissionv1.ValidatingAdmissionPolicyBinding) string {
	if ref := binding.Spec.ParamRef; ref != nil && ref.Selector != nil {
		return ref.Selector.MatchLabels[v1alpha1.NameLabel]
	}
	return ""
}

// gather takes the category's bindings and policies, and reads the flags from them.
func (p *Protection) gather(bindings []admissionv1.ValidatingAdmissionPolicyBinding, policies []admissionv1.ValidatingAdmissionPolicy) error {
	bound := sets.New[string]()
	for i := range bindings {
		if binding := &bindings[i]; protects(binding) == p.Name || p.isGuard(binding.Spec.PolicyName) {
			p.bindings = append(p.bindings, binding)
			bound.Insert(binding.Spec.PolicyName)
			if patterns, narrowed := binding.Annotations[groupsAnnotation]; narrowed {
				p.GroupPatterns = union(p.GroupPatterns, strings.Split(patterns, ","))
			}
		}
	}
	var forObjects, hasParameter bool
	for i := range policies {
		policy := &policies[i]
		if !bound.Has(policy.Name) && policy.Labels[protectsLabel] != p.Name {
			continue
		}
		users, err := exemptUsers(policy)
		if err != nil {
			return fmt.Errorf("cannot read the exempt users of the policy %s: %w", policy.Name, err)
		}
		p.policies[policy.Name], p.ExemptUsers = policy, union(p.ExemptUsers, users)
		forObjects, hasParameter = forObjects || !p.isGuard(policy.Name), hasParameter || policy.Spec.ParamKind != nil
	}
	p.Pinned = forObjects && !hasParameter
	return nil
}

// exemptUsers evaluates the list in a policy, so that it also finds users who were added by hand.
func exemptUsers(policy *admissionv1.ValidatingAdmissionPolicy) ([]string, error) {
	at := slices.IndexFunc(policy.Spec.Variables, func(v admissionv1.Variable) bool { return v.Name == "exemptUsers" })
	if at < 0 {
		return nil, nil
	}
	env, err := cel.NewEnv()
	if err != nil {
		return nil, err
	}
	ast, issues := env.Parse(policy.Spec.Variables[at].Expression)
	if issues.Err() != nil {
		return nil, issues.Err()
	}
	program, err := env.Program(ast)
	if err != nil {
		return nil, err
	}
	value, _, err := program.Eval(cel.NoVars())
	if err != nil {
		return nil, err
	}
	native, err := value.ConvertToNative(reflect.TypeFor[[]string]())
	users, _ := native.([]string)
	return users, err
}

func (p *Protection) isGuard(policy string) bool {
	suffix, ours := strings.CutPrefix(policy, namePrefix+p.Name)
	_, found := guards[suffix]
	return ours && found
}

// denies reports whether a binding makes its policy deny deleting a type's objects.
func (p *Protection) denies(binding *admissionv1.ValidatingAdmissionPolicyBinding, m v1alpha1.Member) bool {
	policy := p.policies[binding.Spec.PolicyName]
	return policy != nil && slices.Contains(binding.Spec.ValidationActions, admissionv1.Deny) &&
		matchesDelete(policy.Spec.MatchConstraints, m) && matchesDelete(binding.Spec.MatchResources, m)
}

// covers reports whether the objects of a member of the category are protected.
func (p *Protection) covers(m v1alpha1.Member) bool { return p.covering(m) != "" }

// covering names the policy that protects them, or is empty.
func (p *Protection) covering(m v1alpha1.Member) string {
	for _, b := range p.bindings {
		if name := b.Spec.PolicyName; !p.isGuard(name) && p.denies(b, m) && (p.policies[name].Spec.ParamKind == nil || selected(b) == p.Name) {
			return name
		}
	}
	return ""
}

// Covered returns the members whose objects are protected.
func (p *Protection) Covered(members []v1alpha1.Member) []v1alpha1.Member {
	return where(members, func(m v1alpha1.Member) bool { return deletable(m) && p.covers(m) })
}

// Uncovered returns the members whose objects can be deleted, but for those that were left out on purpose.
func (p *Protection) Uncovered(members []v1alpha1.Member) []v1alpha1.Member {
	return where(members, func(m v1alpha1.Member) bool {
		return deletable(m) && p.meantFor(m) && !excepted(workingTypes, m) && !p.covers(m)
	})
}

// Undeletable names the members that a controller must delete and may not, each with the reason why it must.
func (p *Protection) Undeletable(members []v1alpha1.Member) map[string]string {
	why := map[string]string{}
	for _, e := range workingTypes {
		for _, m := range p.Covered(where(members, e.has)) {
			why[m.Name] = e.reason
		}
	}
	return why
}

// Unguarded names the types, of CRDs and of definitions, through which a member can be lost.
func (p *Protection) Unguarded() []string {
	var open []string
	for suffix, m := range guards {
		guarded := slices.ContainsFunc(p.bindings, func(b *admissionv1.ValidatingAdmissionPolicyBinding) bool {
			return b.Spec.PolicyName == namePrefix+p.Name+suffix && p.denies(b, m)
		})
		if !guarded && (suffix != definitionSuffix || isDefinedName(p.Name)) {
			open = append(open, m.Name)
		}
	}
	return open
}

// matchesDelete reports whether the rules match deleting any object of a member. As in
// kube-apiserver, no rules match everything.
func matchesDelete(match *admissionv1.MatchResources, m v1alpha1.Member) bool {
	if match == nil {
		return true
	}
	matches := func(rule admissionv1.NamedRuleWithOperations) bool {
		return len(rule.ResourceNames) == 0 && names(rule.Operations, admissionv1.Delete) &&
			names(rule.APIGroups, m.Group) && (names(rule.Resources, m.Resource) || slices.Contains(rule.Resources, "*/*"))
	}
	return !slices.ContainsFunc(match.ExcludeResourceRules, matches) &&
		(len(match.ResourceRules) == 0 || slices.ContainsFunc(match.ResourceRules, matches))
}

func names[T ~string](list []T, value T) bool {
	return slices.Contains(list, value) || slices.Contains(list, "*")
}
