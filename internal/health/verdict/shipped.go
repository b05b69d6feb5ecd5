// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

package verdict

import (
	_ "embed"
	"maps"
	"strings"

	"go.yaml.in/yaml/v3"
	"k8s.io/apimachinery/pkg/runtime/schema"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	"k8s.io/apimachinery/pkg/util/sets"
)

var (
	//go:embed rules.yaml
	shippedRules []byte
	//go:embed passive.yaml
	passiveKinds []byte
)

// NewRulebook returns a Rulebook with the rules that we ship.
func NewRulebook() *Rulebook {
	b := &Rulebook{shipped: ruleSet{}, passive: sets.New[schema.GroupKind]()}
	var rules []*rule
	utilruntime.Must(yaml.Unmarshal(shippedRules, &rules))
	for _, r := range rules {
		b.shipped.insert(r)
	}
	var groups map[string]string
	utilruntime.Must(yaml.Unmarshal(passiveKinds, &groups))
	for group, kinds := range groups {
		for kind := range strings.FieldsSeq(kinds) {
			b.passive.Insert(schema.GroupKind{Group: group, Kind: kind})
		}
	}
	return b
}

func (b *Rulebook) isPassive(t Type) bool {
	return b.passive.Has(t.GroupKind()) || b.passive.Has(schema.GroupKind{Group: t.Group, Kind: "*"})
}

// normalize spares our own rules the shapes of a status: nothing in it is null, and its conditions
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
