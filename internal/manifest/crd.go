// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

package manifest

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"go.yaml.in/yaml/v3"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/kube-categories/kube-categories/pkg/discovery"
)

const (
	crdKind       = "CustomResourceDefinition"
	crdAPIVersion = "apiextensions.k8s.io/v1"
)

// CRD is what a CustomResourceDefinition would add to discovery.
type CRD struct {
	// Source is FILE:LINE.
	Source         string
	Group          string
	ServedVersions []string
	Resource       discovery.Resource
}

// finder collects the CRDs of one file.
type finder struct {
	file string
	crds []CRD
	// visited keeps aliases from making the work exponential, or endless.
	visited map[*yaml.Node]bool
}

func newFinder(file string) *finder { return &finder{file: file, visited: map[*yaml.Node]bool{}} }

func (f *finder) visitDocument(n *yaml.Node) error {
	if n.Kind == yaml.ScalarNode && n.ShortTag() != "!!null" {
		return fmt.Errorf("line %d: expected a Kubernetes object, found %.40q", n.Line, n.Value)
	}
	clear(f.visited)
	return f.visit(n, "")
}

// visit looks at one object or list. impliedKind is for the items of a typed
// list, which need not name their own.
func (f *finder) visit(n *yaml.Node, impliedKind string) error {
	if n = cmp.Or(n.Alias, n); f.visited[n] {
		return nil
	}
	f.visited[n] = true
	if n.Kind == yaml.SequenceNode {
		for _, item := range n.Content {
			if err := f.visit(item, impliedKind); err != nil {
				return err
			}
		}
	}
	if n.Kind != yaml.MappingNode {
		return nil
	}

	// Nodes, because other kinds of file may use these keys for anything.
	var head struct {
		APIVersion yaml.Node `yaml:"apiVersion"`
		Kind       yaml.Node `yaml:"kind"`
		Items      yaml.Node `yaml:"items"`
	}
	if err := n.Decode(&head); err != nil {
		return yamlError(err)
	}
	kind, apiVersion := cmp.Or(scalar(&head.Kind), impliedKind), scalar(&head.APIVersion)
	switch {
	case strings.HasSuffix(kind, "List"):
		return f.visit(&head.Items, strings.TrimSuffix(kind, "List"))
	case kind == crdKind && (apiVersion == crdAPIVersion || apiVersion == "" && impliedKind == crdKind):
		return f.add(n)
	case kind == crdKind || strings.HasPrefix(apiVersion, "apiextensions.k8s.io/"):
		return fmt.Errorf("line %d: a CRD needs apiVersion %s and kind %s, found %.80q and %.80q", n.Line, crdAPIVersion, crdKind, apiVersion, kind)
	}
	return nil
}

func scalar(n *yaml.Node) string { return cmp.Or(n.Alias, n).Value }

type crdSpec struct {
	Group    string       `yaml:"group"`
	Scope    string       `yaml:"scope"`
	Names    crdNames     `yaml:"names"`
	Versions []crdVersion `yaml:"versions"`
}

type crdNames struct {
	Plural     string   `yaml:"plural"`
	Singular   string   `yaml:"singular"`
	Kind       string   `yaml:"kind"`
	ShortNames []string `yaml:"shortNames"`
	Categories []string `yaml:"categories"`
}

type crdVersion struct {
	Name   string `yaml:"name"`
	Served bool   `yaml:"served"`
}

func (f *finder) add(n *yaml.Node) error {
	var object struct {
		Spec crdSpec `yaml:"spec"`
	}
	if err := n.Decode(&object); err != nil {
		return yamlError(err)
	}
	spec := object.Spec
	if err := spec.validate(); err != nil {
		return fmt.Errorf("line %d: invalid CRD: %w", n.Line, err)
	}
	crd := CRD{
		Source: fmt.Sprintf("%s:%d", f.file, n.Line),
		Group:  spec.Group,
		Resource: discovery.Resource{
			Plural:     spec.Names.Plural,
			Singular:   spec.Names.Singular,
			Kind:       spec.Names.Kind,
			Namespaced: spec.Scope == "Namespaced",
			Verbs:      []string{"create", "delete", "deletecollection", "get", "list", "patch", "update", "watch"},
			ShortNames: spec.Names.ShortNames,
			Categories: spec.Names.Categories,
		},
	}
	for _, v := range spec.Versions {
		if v.Served {
			crd.ServedVersions = append(crd.ServedVersions, v.Name)
		}
	}
	f.crds = append(f.crds, crd)
	return nil
}

// validate rejects what a cluster would, as far as it could change a finding.
func (s *crdSpec) validate() error {
	switch {
	case s.Group == "":
		return errors.New("spec.group is missing")
	case s.Names.Plural == "":
		return errors.New("spec.names.plural is missing")
	case s.Names.Kind == "":
		return errors.New("spec.names.kind is missing")
	case s.Scope != "Namespaced" && s.Scope != "Cluster":
		return fmt.Errorf("spec.scope must be Namespaced or Cluster, found %.80q", s.Scope)
	case len(s.Versions) == 0:
		return errors.New("spec.versions is missing")
	}
	for _, category := range s.Names.Categories {
		if problems := validation.IsDNS1035Label(category); len(problems) > 0 {
			return fmt.Errorf("category %.80q: %s", category, problems[0])
		}
	}
	return nil
}
