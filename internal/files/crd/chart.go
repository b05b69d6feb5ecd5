// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

package crd

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/kube-categories/kube-categories/internal/files/manifest"
	"github.com/kube-categories/kube-categories/internal/text"
)

var literalPlural = regexp.MustCompile(`(?m)plural["']?:\s*["']?([a-z][a-z0-9-]*)["']?\s*(?:[,}#]|$)`)

// template is a file that means nothing until it is rendered.
type template struct {
	manifest.File
	data []byte
	// included is set if its text can only appear under another template's name.
	included bool
	// inLibrary is set for a library chart's template, which need not be used.
	inLibrary bool
}

// renderAll renders the charts. It returns the files that are left to read, those of the charts first.
func (r *reader) renderAll(ctx context.Context) []manifest.File {
	var plain []manifest.File
	rendered := sets.New[string]()
	for _, c := range r.Charts {
		templates := map[string]template{}
		for _, f := range r.ChartFiles(c) {
			data, _ := f.Read() // Helm's loader has read it.
			inTemplates := strings.HasPrefix(f.Path, "templates/")
			// A template may also render a file from another folder, by "tpl".
			if has(data, "{{") && (inTemplates || !strings.HasPrefix(f.Path, "crds/") && suspect(data) && scan(data).flawed()) {
				templates[f.Title] = template{f.File, data, !inTemplates || strings.HasPrefix(path.Base(f.Path), "_"), f.Chart.IsLibrary()}
				rendered.Insert(f.Real)
			} else {
				plain = append(plain, f.File)
			}
		}
		if len(templates) > 0 && !c.IsLibrary() {
			r.readTemplates(ctx, c, templates)
		}
	}
	return append(plain, slices.DeleteFunc(r.Files, func(f manifest.File) bool { return !f.Named && rendered.Has(f.Real) })...)
}

// readTemplates renders a chart, and names each template with a definition that did not come out.
func (r *reader) readTemplates(ctx context.Context, c *manifest.Chart, templates map[string]template) {
	output, err := r.Render(ctx, c, mentionsKind)
	if err != nil {
		r.reportUnrendered(c, templates, err)
		return
	}
	class := manifest.Broken
	if len(c.MissingDependencies()) > 0 {
		class = manifest.Missing // What the dependency would have filled in is blank.
	}
	defining := sets.New[string]()
	for _, document := range strings.Split("\n"+string(output), "\n---\n# Source: ")[1:] {
		source, body, _ := strings.Cut(document, "\n")
		if t, ok := templates[source]; ok {
			if mentionsKind([]byte(body)) {
				defining.Insert(t.Name)
			}
			rendered := scan([]byte(body))
			for _, d := range rendered.definitions {
				r.add(d, t.File, t.Name)
			}
			for _, category := range rendered.categories {
				r.addCategory(category, t.File, t.Name)
			}
			r.reportFlaws(manifest.File{Name: t.Name + " as rendered"}, rendered, class)
		}
	}

	// A template may render some of its definitions and not others. Each is recognized by its plural.
	plurals := pluralsIn(output)
	for _, source := range slices.Sorted(maps.Keys(templates)) {
		t := templates[source]
		unrendered := !defining.Has(t.Name) && (!t.included || !mentionsKind(output))
		if suspect(t.data) && !t.inLibrary && (unrendered || !plurals.IsSuperset(pluralsIn(t.data))) {
			r.Problems.Add(manifest.Unresolved, t.Name, errors.New("it holds a definition that these values do not render; turn that on with --set or --values"))
		}
	}
}

func pluralsIn(text []byte) sets.Set[string] {
	plurals := sets.New[string]()
	for _, match := range literalPlural.FindAllSubmatch(text, -1) {
		plurals.Insert(string(match[1]))
	}
	return plurals
}

func (r *reader) reportUnrendered(c *manifest.Chart, templates map[string]template, err error) {
	names := sets.New[string]()
	hidesCategory := false
	for _, t := range templates {
		if suspect(t.data) {
			names.Insert(t.Below(c.File))
		}
		hidesCategory = hidesCategory || has(t.data, categoryKind)
	}
	advice := "where helm can, run: helm template " + c.Name + " --include-crds | kubectl category lint -f -"
	switch {
	case manifest.IsLimit(err):
		r.Problems.Add(manifest.Broken, c.Name, fmt.Errorf("as rendered: %w", err))
	case len(names) > 0:
		r.Problems.Add(manifest.Unresolved, c.Name, fmt.Errorf("cannot render templates that mention a definition (%s): %w; %s", text.List(sets.List(names), 3), err, advice))
	case r.HasValues():
		r.Problems.Add(manifest.Unresolved, c.Name, fmt.Errorf("cannot render the templates, to which the given values may add a definition: %w; %s", err, advice))
	case hidesCategory:
		r.categoryProblems.Add(manifest.Unresolved, c.Name, fmt.Errorf("cannot render templates that mention a %s: %w", categoryKind, err))
	}
}
