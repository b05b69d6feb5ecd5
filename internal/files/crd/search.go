// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

package crd

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/kube-categories/kube-categories/internal/files/manifest"
)

const (
	// maxSyntaxErrors keeps a file of another format from filling the screen.
	maxSyntaxErrors = 10
	// maxSearchDepth bounds the search inside other objects, which reads the text again at each level.
	maxSearchDepth = 32
)

var (
	// namesPath matches what a JSON patch or a replacement that sets categories points to.
	namesPath = regexp.MustCompile(`^/?spec[/.]((names|claimNames)([/.]categories|$)|schema[/.]categories)`)
	// manifestText tells a manifest or a patch in a string from prose.
	manifestText = regexp.MustCompile(`kind["']?\s*[:=]\s*["']?\w+(Definition|Schema)\b|path["']?\s*:\s*["']?/spec`)

	errUnapplied = errors.New("it sets names or categories, but is no whole definition, and no kustomization in the input applies it")
)

func has(text []byte, words ...string) bool {
	return slices.ContainsFunc(words, func(word string) bool { return bytes.Contains(text, []byte(word)) })
}

func mentionsKind(text []byte) bool { return has(text, crdKind, xrdKind, mrdKind, kcpKind, kroKind) }

// suspect reports whether text may define a category, for when it cannot be read as a manifest.
func suspect(text []byte) bool { return mentionsKind(text) && has(text, "categories") }

// content is what one file holds. What its flaws mean depends on where the file was met.
type content struct {
	definitions []Definition
	suspect     bool
	// syntax holds the errors of documents that could not be parsed, and
	// invalid those of definitions that a cluster would refuse.
	syntax, invalid []error
	// fragments holds those of objects that name a definition and define nothing, as most patches do.
	fragments []error
	// partial holds the places that set names or categories outside a whole definition.
	partial []error

	categories []Category
	// categoryErrors holds the errors that may hide a CategoryDefinition.
	categoryErrors []error
}

func (c *content) flawed() bool { return len(c.syntax)+len(c.invalid) > 0 }

// relevant reports whether the file has to do with any definition.
func (c *content) relevant() bool {
	return c.suspect && c.flawed() || len(c.definitions)+len(c.invalid)+len(c.fragments)+len(c.partial) > 0
}

func scan(data []byte) *content { return scanText(manifest.ToText(data), 0) }

func scanText(text []byte, depth int) *content {
	c := &content{suspect: suspect(text)}
	manifest.EachDocument(text, func(d *manifest.Document, err error) {
		switch {
		case err != nil:
			c.syntax = append(c.syntax, err)
		case !strings.ContainsAny(string(d.JSON[:1]), "{[n"):
			c.syntax = append(c.syntax, d.ErrorAt(nil, fmt.Errorf("expected a Kubernetes object, found %.40s", d.JSON)))
		default:
			if d.RunsTogether() && suspect(d.Text) {
				c.partial = append(c.partial, d.ErrorAt(nil, manifest.ErrRunTogether))
			}
			if has(d.Text, categoryKind) {
				c.addCategories(d)
			}
			search{c, d, depth}.value(d.JSON, nil, true)
		}
	})
	if has(text, categoryKind) {
		c.categoryErrors = append(c.categoryErrors, c.syntax[:min(len(c.syntax), maxSyntaxErrors)]...)
	}
	// The words are also found in UTF-16 without a byte order mark, so that such a file is reported. kubectl
	// refuses it.
	c.suspect = c.suspect || c.flawed() && suspect(bytes.ReplaceAll(text, []byte{0}, nil))
	return c
}

// object is a JSON object. Its keys are exact, and the last of a repeated one wins, as for kubectl.
type object map[string]json.RawMessage

// as returns the zero value for JSON of another shape.
func as[T string | []string | object | []json.RawMessage](raw json.RawMessage) (value T) {
	_ = json.Unmarshal(raw, &value)
	return value
}

// search looks through one document.
type search struct {
	*content
	*manifest.Document
	// depth is that of the string which holds the document.
	depth int
}

func (s search) note(list *[]error, path []string, err error) {
	*list = append(*list, s.ErrorAt(path, err))
}

// value looks at what kubectl would apply, or else at what another object
// carries for a job or a controller to install.
func (s search) value(raw json.RawMessage, path []string, applied bool) {
	switch {
	case !applied && !mentionsKind(raw) && !has(raw, "/spec", "spec.names", "spec.claimNames", "spec.schema"):
	case s.depth+len(path) > maxSearchDepth:
		if suspect(raw) {
			s.note(&s.invalid, path, fmt.Errorf("a definition may be nested deeper than the limit of %d levels", maxSearchDepth))
		}
	case raw[0] == '{':
		s.object(raw, path, applied)
	case raw[0] == '[':
		for i, item := range as[[]json.RawMessage](raw) {
			s.value(item, append(path, strconv.Itoa(i)), applied)
		}
	case raw[0] == '"':
		s.embedded([]byte(as[string](raw)), path)
	}
}

func (s search) object(raw json.RawMessage, path []string, applied bool) {
	o := as[object](raw)
	kind, apiVersion := as[string](o["kind"]), as[string](o["apiVersion"])
	spec, err := decodeSpec(o["spec"])
	// An element of a list may be a mere reference to a definition.
	applied = applied && (len(path) == 0 || o["metadata"] != nil || o["spec"] != nil || o["items"] != nil)
	if applied && kind+apiVersion == "" && spec.Group != "" && spec.Names != nil {
		kind, apiVersion = crdKind, crdGroup+"/v1" // The server's lists of CRDs name the kind only once.
	}
	spec.setDefaults(kind, apiVersion)
	misspelled := strings.HasPrefix(apiVersion, crdGroup+"/") && !strings.HasSuffix(kind, "List") && kind != "ConversionReview"

	switch known := definers[kind] != ""; {
	case known && spec.setsNames(), applied && (known || misspelled):
		d, invalid := spec.definition(kind, apiVersion)
		isPatch := known && err == nil && spec.mayBePatch()
		switch err := cmp.Or(err, invalid); {
		case err == nil:
			d.line = s.Line(path)
			s.definitions = append(s.definitions, d)
		case !applied:
			s.note(&s.partial, path, fmt.Errorf("it sets names or categories, but is no valid definition: %w", err))
		case !isPatch:
			s.note(&s.invalid, path, invalidError(kind, err))
		case spec.setsNames() || has(raw, "categories"):
			s.note(&s.partial, path, errUnapplied)
			fallthrough
		default:
			s.note(&s.fragments, path, invalidError(kind, err))
		}
		if kind != kroKind { // A graph may install other definitions.
			return
		}
	case applied && spec.Names != nil && spec.Names.Categories != nil:
		s.note(&s.partial, path, fmt.Errorf("it has categories, but its kind %.80q is not known to define any", kind))
	case patchesNames(o):
		s.note(&s.partial, path, errUnapplied)
	}
	for _, key := range slices.Sorted(maps.Keys(o)) {
		s.value(o[key], append(path, key), applied && key == "items")
	}
}

func invalidError(kind string, err error) error {
	if kind == crdKind || definers[kind] == "" {
		kind = "CRD"
	}
	return fmt.Errorf("invalid %s: %w", kind, err)
}

// patchesNames reports whether o is a JSON patch's operation, or the target of a
// replacement, that can add a category.
func patchesNames(o object) bool {
	if op, path := as[string](o["op"]), as[string](o["path"]); op != "" && op != "remove" && op != "test" {
		return namesPath.MatchString(path) || path == "/spec" && has(o["value"], "categories")
	}
	return slices.ContainsFunc(as[[]string](o["fieldPaths"]), namesPath.MatchString)
}

// embedded looks at a string, such as a ConfigMap's.
func (s search) embedded(text []byte, path []string) {
	if !manifestText.Match(text) {
		return
	}
	inner := scanText(text, s.depth+len(path)+1)
	for _, d := range inner.definitions {
		d.line = s.Line(path)
		s.definitions = append(s.definitions, d)
	}
	if len(inner.partial) > 0 || inner.flawed() && inner.suspect {
		s.note(&s.partial, path, errors.New("this string may set categories, but holds no whole definition"))
	}
}
