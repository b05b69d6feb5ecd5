// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

package manifest

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"

	"go.yaml.in/yaml/v3"
)

// maxDepth bounds nesting. Real CRD schemas stay below 100 levels.
const maxDepth = 1000

var errTooDeep = fmt.Errorf("nested deeper than the limit of %d levels", maxDepth)

// eachDocument parses YAML or JSON into nodes, which know their line.
// apimachinery's decoder counts lines from the start of each document, and so
// cannot name a place in a file.
func eachDocument(data []byte, visit func(*yaml.Node) error) error {
	if start := bytes.TrimSpace(data); !bytes.HasPrefix(start, []byte("{")) && !bytes.HasPrefix(start, []byte("[")) {
		return eachYAML(data, visit)
	}
	documents, jsonErr := parseJSON(data)
	if jsonErr != nil {
		// YAML in flow style begins the same way.
		documents = nil
		if errors.Is(jsonErr, errTooDeep) || eachYAML(data, func(n *yaml.Node) error {
			documents = append(documents, n)
			return nil
		}) != nil {
			return jsonErr
		}
	}
	for _, document := range documents {
		if err := visit(document); err != nil {
			return err
		}
	}
	return nil
}

func eachYAML(data []byte, visit func(*yaml.Node) error) error {
	decoder := yaml.NewDecoder(bytes.NewReader(data))
	for number := 1; ; number++ {
		var document yaml.Node
		switch err := decoder.Decode(&document); {
		case errors.Is(err, io.EOF):
			return nil
		case err != nil && strings.Contains(err.Error(), "exceeded max depth"):
			return fmt.Errorf("document %d: %w", number, errTooDeep)
		case err != nil && !strings.HasPrefix(err.Error(), "yaml: line "):
			// The library names no line for the first one, nor for an unknown alias.
			return fmt.Errorf("document %d: %w", number, yamlError(err))
		case err != nil:
			return yamlError(err)
		}
		if err := checkDepth(&document, 0); err != nil {
			return err
		}
		if err := visit(document.Content[0]); err != nil {
			return err
		}
	}
}

func checkDepth(n *yaml.Node, depth int) error {
	if depth > maxDepth {
		return fmt.Errorf("line %d: %w", n.Line, errTooDeep)
	}
	for _, child := range n.Content {
		if err := checkDepth(child, depth+1); err != nil {
			return err
		}
	}
	return nil
}

// yamlError reduces the library's message to "line N: cause".
func yamlError(err error) error {
	if typeErr, ok := errors.AsType[*yaml.TypeError](err); ok {
		return errors.New(typeErr.Errors[0])
	}
	return errors.New(strings.TrimPrefix(err.Error(), "yaml: "))
}

// jsonParser exists because the YAML parser rejects some JSON: several values
// in a row, as jq prints them, and escaped surrogate pairs.
type jsonParser struct {
	*json.Decoder
	data []byte
	// The line at offset. Both only advance, so counting stays linear.
	line   int
	offset int64
}

func parseJSON(data []byte) ([]*yaml.Node, error) {
	p := &jsonParser{Decoder: json.NewDecoder(bytes.NewReader(data)), data: data, line: 1}
	p.UseNumber()
	var documents []*yaml.Node
	for len(bytes.TrimSpace(data[p.InputOffset():])) > 0 {
		document, err := p.value(1)
		if errors.Is(err, io.EOF) {
			err = io.ErrUnexpectedEOF
		}
		if err != nil {
			return nil, fmt.Errorf("line %d: %w", p.currentLine(), err)
		}
		documents = append(documents, document)
	}
	return documents, nil
}

func (p *jsonParser) currentLine() int {
	p.line += bytes.Count(p.data[p.offset:p.InputOffset()], []byte("\n"))
	p.offset = p.InputOffset()
	return p.line
}

func (p *jsonParser) value(depth int) (*yaml.Node, error) {
	if depth > maxDepth {
		return nil, errTooDeep
	}
	token, err := p.Token()
	if err != nil {
		return nil, err
	}
	n := &yaml.Node{Kind: yaml.ScalarNode, Line: p.currentLine()}
	switch token := token.(type) {
	case nil:
		n.Value = "null"
	case string:
		n.Tag, n.Value = "!!str", token
	case json.Delim:
		if n.Kind = yaml.SequenceNode; token == '{' {
			n.Kind = yaml.MappingNode
		}
		for p.More() {
			child, err := p.value(depth + 1)
			if err != nil {
				return nil, err
			}
			n.Content = append(n.Content, child)
		}
		_, err = p.Token()
	default:
		n.Value = fmt.Sprint(token)
	}
	return n, err
}
