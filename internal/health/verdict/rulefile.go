// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

package verdict

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const (
	// rulesKey holds the rules in a Kustomization or a HelmRelease of Flux.
	rulesKey         = "healthCheckExprs"
	maxRuleFileBytes = 16 << 20
	wantedShape      = "a list of entries with apiVersion, kind and current"
)

// AddFile adds the rules in a file. It holds a list of them, or objects that have one under healthCheckExprs.
// An error begins with the path.
func (b *Rulebook) AddFile(path string) error {
	if err := b.addFile(path); err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return nil
}

func (b *Rulebook) addFile(path string) error {
	content, err := readText(path)
	if err != nil {
		return err
	}
	var file ruleFile
	if err := file.read(content); err != nil {
		return err
	}
	switch {
	case len(file.entries) == 0 && !file.fromFlux:
		return errors.New("it has no rules; it must be " + wantedShape)
	case len(file.entries) == 0:
		b.emptyFiles = append(b.emptyFiles, path)
	}
	for _, entry := range file.entries {
		r, err := file.decode(entry)
		r.origin = fmt.Sprintf("%s: line %d", path, entry.Line)
		if err == nil {
			err = b.add(r)
		}
		if err != nil {
			return fmt.Errorf("line %d: the rule for %s: %w", entry.Line, r.subject(), err)
		}
	}
	return nil
}

// readText decodes a file as kubectl does.
func readText(path string) ([]byte, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, errors.Unwrap(err)
	}
	defer func() { _ = f.Close() }()
	content, err := io.ReadAll(io.LimitReader(transform.NewReader(f, unicode.BOMOverride(unicode.UTF8.NewDecoder())), maxRuleFileBytes+1))
	if len(content) > maxRuleFileBytes {
		return nil, fmt.Errorf("it is larger than %d MiB", maxRuleFileBytes>>20)
	}
	return content, err
}

// ruleFile finds the entries in the documents of a file.
type ruleFile struct {
	lines   []string
	entries []*yaml.Node
	// fromFlux is true if the file has an object that could hold rules, and so is no mistake when it has none.
	fromFlux bool
}

func (f *ruleFile) read(content []byte) error {
	f.lines = strings.Split(string(content), "\n")
	decoder := yaml.NewDecoder(bytes.NewReader(content))
	for {
		var document yaml.Node
		if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return fmt.Errorf(`%w (a document must be one value, and an expression that begins with "!" needs quotes)`, err)
		}
		var err error
		switch root := document.Content[0]; {
		case root.Kind != yaml.MappingNode:
			err = f.addList(root)
		case valueOf(root, "kind") == nil && valueOf(root, "spec") == nil && valueOf(root, rulesKey) == nil, hasExpression(root):
			err = fmt.Errorf("line %d: it must be %s, or an object with such a list under %s", root.Line, wantedShape, rulesKey)
		default:
			err = f.search(root)
		}
		if err != nil {
			return err
		}
	}
}

// search takes the rules at any depth, so that neither a List nor a wrong indentation hides them.
func (f *ruleFile) search(node *yaml.Node) error {
	if kind := valueOf(node, "kind"); kind != nil {
		// Flux's own CRDs have the key in their schemas.
		if kind.Value == "CustomResourceDefinition" {
			return nil
		}
		f.fromFlux = f.fromFlux || kind.Value == "Kustomization" || kind.Value == "HelmRelease"
	}
	for i, child := range node.Content {
		key := &yaml.Node{}
		if node.Kind == yaml.MappingNode && i%2 == 1 {
			key = node.Content[i-1]
		}
		var err error
		switch {
		case !strings.HasPrefix(strings.ToLower(key.Value), "healthcheckexp"):
			err = f.search(child)
		case key.Value != rulesKey:
			err = fmt.Errorf("line %d: %q must be spelled %s", key.Line, key.Value, rulesKey)
		case valueOf(node, rulesKey) != child:
			err = fmt.Errorf("line %d: the key %s is repeated", key.Line, rulesKey)
		case hasExpression(node):
			err = fmt.Errorf("line %d: an expression stands beside %s, and not in one of its entries", key.Line, rulesKey)
		default:
			err = f.addList(child)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (f *ruleFile) addList(list *yaml.Node) error {
	if list.Alias != nil {
		list = list.Alias
	}
	if list.Kind != yaml.SequenceNode && list.Tag != "!!null" {
		return fmt.Errorf("line %d: it must be %s", list.Line, wantedShape)
	}
	f.entries = append(f.entries, list.Content...)
	return nil
}

// decode returns as much of the rule as it could read, so that an error can name it.
func (f *ruleFile) decode(entry *yaml.Node) (*rule, error) {
	var decoded struct {
		Rule    rule                 `yaml:",inline"`
		Unknown map[string]yaml.Node `yaml:",inline"`
	}
	r := &decoded.Rule
	if err := entry.Decode(&decoded); err != nil {
		if kind := valueOf(entry, "kind"); kind != nil {
			r.Kind = kind.Value
		}
		return r, err
	}
	if len(decoded.Unknown) > 0 {
		return r, fmt.Errorf("unknown field %q", slices.Min(slices.Collect(maps.Keys(decoded.Unknown))))
	}
	for _, e := range r.expressions() {
		if value := valueOf(entry, e.name); value != nil && f.isTagged(value) {
			return r, fmt.Errorf(`%s: an expression that begins with "!" needs quotes, or YAML takes it for a tag`, e.name)
		}
	}
	return r, nil
}

// isTagged also looks at the text, since the library drops the tag of "! has(x)" without a trace.
func (f *ruleFile) isTagged(value *yaml.Node) bool {
	if value.Style&yaml.TaggedStyle != 0 {
		return true
	}
	line := []rune(f.lines[min(value.Line, len(f.lines))-1])
	return value.Column <= len(line) && line[value.Column-1] == '!'
}

func hasExpression(node *yaml.Node) bool {
	return slices.ContainsFunc(new(rule).expressions(), func(e expression) bool { return valueOf(node, e.name) != nil })
}

// valueOf returns the first value of a key in a mapping, or nil.
func valueOf(node *yaml.Node, key string) *yaml.Node {
	for i := 0; node.Kind == yaml.MappingNode && i < len(node.Content); i += 2 {
		if node.Content[i].Value == key {
			return node.Content[i+1]
		}
	}
	return nil
}
