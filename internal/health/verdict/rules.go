// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

package verdict

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/google/cel-go/cel"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// rule is an entry of Flux's healthCheckExprs. Without a kind it applies to its whole group.
type rule struct {
	APIVersion string `yaml:"apiVersion"`
	Kind       string `yaml:"kind"`
	InProgress string `yaml:"inProgress"`
	Failed     string `yaml:"failed"`
	Current    string `yaml:"current"`

	// origin is the file and the line of a user's rule. It is empty for one that we ship.
	origin string
	// programs compiles on first use, since that takes longer than all else in start-up.
	programs func() ([]program, error)
}

// expression gives its state to an object for which it is true.
type expression struct {
	name, source string
	state        State
}

type program struct {
	expression
	cel.Program
}

// expressions are in Flux's order.
func (r *rule) expressions() []expression {
	return []expression{
		{"inProgress", strings.TrimSpace(r.InProgress), Progressing},
		{"failed", strings.TrimSpace(r.Failed), Failed},
		{"current", strings.TrimSpace(r.Current), Ready},
	}
}

func (r *rule) groupKind() schema.GroupKind {
	return schema.FromAPIVersionAndKind(r.APIVersion, r.Kind).GroupKind()
}

func (r *rule) subject() string { return cmp.Or(r.Kind, r.APIVersion, "no kind") }

func (r *rule) isShipped() bool { return r.origin == "" }

func (r *rule) compile() ([]program, error) {
	var programs []program
	for _, e := range r.expressions() {
		if e.source == "" {
			continue
		}
		compiled, err := compile(e.source)
		if err == nil && !r.isShipped() {
			err = vet(e.source)
		}
		if err != nil {
			return nil, fmt.Errorf("%s: %w", e.name, err)
		}
		programs = append(programs, program{e, compiled})
	}
	return programs, nil
}

// ruleSet holds a rule for a whole group under an empty kind.
type ruleSet map[schema.GroupKind]*rule

func (s ruleSet) insert(r *rule) {
	r.programs = sync.OnceValues(r.compile)
	s[r.groupKind()] = r
}

func (s ruleSet) find(t Type) *rule {
	return cmp.Or(s[t.GroupKind()], s[schema.GroupKind{Group: t.Group}])
}

func (b *Rulebook) ruleFor(t Type) *rule { return cmp.Or(b.added.find(t), b.shipped.find(t)) }

// add adds a user's rule. Several Kustomizations may repeat one, but of two that differ only one could be used.
func (b *Rulebook) add(r *rule) error {
	group, version, _ := strings.Cut(r.APIVersion, "/")
	if r.APIVersion != "v1" && (group == "" || version == "" || strings.Contains(version, "/")) {
		return fmt.Errorf("apiVersion must be a group and a version, as in cert-manager.io/v1, but is %q", r.APIVersion)
	}
	if strings.TrimSpace(r.Current) == "" {
		return errors.New("current must be given")
	}
	if other := b.added[r.groupKind()]; other != nil && !slices.Equal(other.expressions(), r.expressions()) {
		return fmt.Errorf("it differs from the rule for the same type at %s", other.origin)
	}
	if b.added == nil {
		b.added = ruleSet{}
	}
	b.added.insert(r)
	_, err := r.programs()
	return err
}

// apply lets the rule decide the state. The explanation comes from the verdict without it.
func (r *rule) apply(o *object, without Verdict) Verdict {
	switch {
	case r.isShipped() && len(o.Status) == 0:
		return without
	// The controller of a paused object may not look at its spec, so its last status still counts.
	case o.behind() && !o.isPaused():
		return o.outdated(without)
	}
	decided, err := r.decide(o)
	switch {
	case err != nil:
		return Verdict{State: Unknown, Reason: "RuleError", Message: err.Error()}
	// A rule has no word for a pause.
	case decided.State == Unknown, without.State == decided.State, without.State == Suspended && decided.State == Progressing:
		return without
	case decided.State == Ready:
		return Verdict{State: Ready}
	case without.State == Progressing || without.State == Failed:
		without.State = decided.State
		return without
	}
	decided.Message = cmp.Or(o.Status.explanation(), decided.Message)
	return decided
}

// decide returns Unknown if a rule that has no "current", as only ours may, leaves the object to the conventions.
func (r *rule) decide(o *object) (Verdict, error) {
	programs, err := r.programs()
	if err != nil {
		return Verdict{}, err
	}
	read := o.variables
	if r.isShipped() {
		read = o.normalizedVariables
	}
	variables, err := read()
	if err != nil {
		return Verdict{}, err
	}
	for _, p := range programs {
		value, _, err := p.Eval(variables)
		if err != nil {
			return Verdict{}, fmt.Errorf("%s: %w", p.name, err)
		}
		holds, ok := value.Value().(bool)
		if !ok {
			return Verdict{}, fmt.Errorf("%s: its value is of the type %s, and not true or false", p.name, value.Type())
		}
		if holds {
			return Verdict{State: p.state, Reason: "Rule", Message: fmt.Sprintf("its rule's %q is true", p.name)}, nil
		}
	}
	return Verdict{State: when(r.Current != "", Progressing), Reason: "Rule", Message: `its rule's "current" is not true`}, nil
}
