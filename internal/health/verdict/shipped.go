// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

package verdict

import (
	_ "embed"
	"maps"
	"sync"

	"go.yaml.in/yaml/v3"
	utiljson "k8s.io/apimachinery/pkg/util/json"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	"k8s.io/apimachinery/pkg/util/sets"
)

var (
	//go:embed rules.yaml
	shippedRules []byte
	//go:embed passive.yaml
	passiveKinds []byte
	//go:embed reporting.yaml
	reportingKinds []byte
	//go:embed exceptions.yaml
	shippedExceptions []byte
)

// NewRulebook returns a Rulebook with the rules that we ship.
func NewRulebook() *Rulebook {
	b := &Rulebook{shipped: ruleSet{}, passive: readKinds(passiveKinds), reporting: readKinds(reportingKinds)}
	var rules []*rule
	utilruntime.Must(yaml.Unmarshal(shippedRules, &rules))
	for _, r := range rules {
		b.shipped.insert(r)
	}
	utilruntime.Must(yaml.Unmarshal(shippedExceptions, &b.exceptions))
	for _, e := range b.exceptions {
		e.programs = sync.OnceValues(e.compile)
	}
	return b
}

// kindSet holds kinds by group. "*" stands for every kind of a group, or for every group.
type kindSet map[string]sets.Set[string]

func readKinds(data []byte) (kinds kindSet) {
	utilruntime.Must(yaml.Unmarshal(data, &kinds))
	return kinds
}

// UnmarshalYAML reads a map from each group to its kinds, with spaces between them.
func (s *kindSet) UnmarshalYAML(node *yaml.Node) error {
	var groups map[string]string
	err := node.Decode(&groups)
	*s = kindSet{}
	for group, kinds := range groups {
		(*s)[group] = wordSet(kinds)
	}
	return err
}

func (s kindSet) has(t Type) bool {
	return s[t.Group].HasAny(t.Kind, "*") || s["*"].HasAny(t.Kind, "*")
}

// variables returns the object's top-level fields, for CEL.
func (o *object) variables() (map[string]any, error) {
	variables := map[string]any{}
	if err := utiljson.Unmarshal(o.encoded, &variables); err != nil {
		return nil, err
	}
	// The items of a built-in list have no kind of their own.
	variables["apiVersion"], variables["kind"] = o.ToAPIVersionAndKind()
	return variables, nil
}

// normalizedVariables are for the expressions that we ship. They are decoded once for all of them.
func (o *object) normalizedVariables() (map[string]any, error) {
	if o.normalized == nil {
		variables, err := o.variables()
		if err != nil {
			return nil, err
		}
		normalize(variables, o.conditions)
		o.normalized = variables
	}
	return o.normalized, nil
}

// normalize keeps our own expressions short: nothing in the object is null, and its conditions
// are a list with the newest of each type. A user's rule sees the object as it is, as in Flux.
func normalize(variables map[string]any, conditions []condition) {
	dropNulls(variables)
	list := make([]map[string]string, len(conditions))
	for i, c := range conditions {
		list[i] = map[string]string{"type": string(c.Type), "status": string(c.Status), "reason": string(c.Reason)}
	}
	if status, ok := variables["status"].(map[string]any); ok {
		status["conditions"] = list
	}
}

func dropNulls(object map[string]any) {
	maps.DeleteFunc(object, func(_ string, value any) bool {
		if inner, ok := value.(map[string]any); ok {
			dropNulls(inner)
		}
		return value == nil
	})
}
