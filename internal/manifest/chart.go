// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

package manifest

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	helmchart "helm.sh/helm/v4/pkg/chart/v2"
	"helm.sh/helm/v4/pkg/chart/v2/loader"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/kube-categories/kube-categories/internal/text"
)

const chartFile = "Chart.yaml"

var (
	subchartPath  = regexp.MustCompile(`^charts/[^/]+(\.tgz/[^/]+)?$`)
	literalPlural = regexp.MustCompile(`(?m)\bplural["']?:\s*["']?([a-z][a-z0-9-]*)["']?\s*(?:[,}#]|$)`)
)

// chart is a folder with a Chart.yaml.
type chart struct {
	file
	// top is the chart that is installed, which may be this one.
	top       *chart
	subcharts []*chart
	// files holds all below it that is in no other chart.
	files []file
	// damaged is set if an archive in it was refused, and so must not reach Helm.
	damaged bool
	// loaded is what Helm makes of it, which is incomplete if err is set.
	loaded *helmchart.Chart
	err    error
}

func newChart(folder file, parent *chart) *chart {
	c := &chart{file: folder}
	if c.top = c; parent != nil && subchartPath.MatchString(folder.below(parent.file)) {
		c.top = parent.top
	}
	return c
}

// load returns the chart and all below it.
func (c *chart) load() []*chart {
	if c.err = errors.New("an archive in it cannot be read"); !c.top.damaged {
		restore := silence()
		c.loaded, c.err = loader.LoadDir(c.real)
		restore()
	}
	if c.loaded == nil || c.loaded.Metadata == nil {
		c.loaded = &helmchart.Chart{Metadata: &helmchart.Metadata{}}
	}
	family := []*chart{c}
	for _, sub := range c.subcharts {
		family = append(family, sub.load()...)
	}
	return family
}

func (c *chart) isLibrary() bool { return c.loaded.Metadata.Type == "library" }

func (c *chart) subchart(name string) *chart {
	if i := slices.IndexFunc(c.subcharts, func(sub *chart) bool { return sub.loaded.Name() == name }); i >= 0 {
		return c.subcharts[i]
	}
	return nil
}

// absent returns the names of the dependencies that are not in charts/.
func (c *chart) absent() (names []string) {
	for _, d := range c.loaded.Metadata.Dependencies {
		// Helm knows of an excluded subchart, and the walk of one in a chart that Helm refuses.
		if d != nil && !c.top.damaged && !slices.ContainsFunc(c.loaded.Dependencies(), func(sub *helmchart.Chart) bool { return sub.Name() == d.Name }) &&
			(c.err == nil || c.subchart(d.Name) == nil) {
			names = append(names, d.Name)
		}
	}
	return names
}

// find returns the template that helm calls source, which lacks the name of c.
func (c *chart) find(source string) file {
	if rest, ok := strings.CutPrefix(source, "charts/"); ok {
		title, rest, _ := strings.Cut(rest, "/")
		for _, d := range c.loaded.Metadata.Dependencies {
			if d.Alias == title {
				title = d.Name
				break
			}
		}
		if sub := c.subchart(title); sub != nil {
			return sub.find(rest)
		}
	}
	return c.child(filepath.FromSlash(source))
}

// template is a file that means nothing until it is rendered.
type template struct {
	file
	text []byte
	// included is set if its text can only appear under another template's name.
	included bool
	// inLibrary is set if it is no fault that it goes unused.
	inLibrary bool
}

// renderAll returns the files that are left to read, those of the charts first.
func (r *reading) renderAll(ctx context.Context, charts []*chart, files []file) []file {
	if len(charts) == 0 && r.Helm.hasValues() {
		r.Warnings = append(r.Warnings, "--values and --set have no effect, since the input has no chart")
	}
	var left []file
	rendered := sets.New[string]()
	for _, top := range charts {
		if ctx.Err() != nil {
			break
		}
		plain, templates := r.sortChart(top)
		for _, t := range templates {
			rendered.Insert(t.real)
		}
		if left = append(left, plain...); len(templates) > 0 && !top.isLibrary() {
			r.readTemplates(ctx, top, plain, templates)
		}
		*top = chart{} // A folder of many charts need not be in memory at once.
	}
	return append(left, slices.DeleteFunc(files, func(f file) bool { return !f.named && rendered.Has(f.real) })...)
}

// sortChart divides what a chart ships into the files that stand for themselves and those that need rendering.
func (r *reading) sortChart(top *chart) (plain []file, templates []template) {
	family, shipped := top.load(), sets.New[string]()
	for _, f := range top.loaded.Raw {
		shipped.Insert(f.Name)
	}
	for _, c := range family {
		for _, name := range c.absent() {
			if f := c.child(filepath.Join("charts", name)); !r.exclude.cover(f) {
				r.report(missing, f.name, fmt.Errorf("the dependency is missing; get it with: helm dependency update %s", c.name))
			}
		}
		readsFiles := false
		for _, t := range c.loaded.Templates {
			readsFiles = readsFiles || has(t.Data, ".Files")
		}
		for _, f := range c.files {
			name := f.below(top.file)
			for name != "." && !shipped.Has(name) { // It may be in an archive that is shipped.
				name = path.Dir(name)
			}
			folder, _, _ := strings.Cut(f.below(c.file), "/")
			isTemplate, base := folder == "templates", filepath.Base(f.name)
			if name == "." && top.err == nil || base == "NOTES.txt" || !isTemplate && !worthReading(base) && (!readsFiles || path.Ext(base) == ".md") {
				continue
			}
			// An error shows when the file is read as it stands.
			if data, _ := f.read(); has(data, "{{") && (isTemplate || folder != "crds" && suspect(data) && scan(data).flawed()) {
				templates = append(templates, template{f, data, !isTemplate || strings.HasPrefix(base, "_"), c.isLibrary()})
			} else {
				plain = append(plain, f)
			}
		}
	}
	return plain, templates
}

// readTemplates renders a chart, and names each template with a definition that did not come out.
func (r *reading) readTemplates(ctx context.Context, c *chart, plain []file, templates []template) {
	output, err := r.render(ctx, c)
	if err != nil {
		r.reportUnrendered(c, templates, err)
		return
	}
	class := broken
	if len(c.absent()) > 0 {
		class = missing // What the dependency would have filled in is blank.
	}
	// needed tells whether a file that the walk has met depends on rendering.
	needed := map[string]bool{}
	for _, f := range plain {
		needed[f.name] = false
	}
	for _, t := range templates {
		needed[t.name] = true
	}
	defining := sets.New[string]()
	for _, document := range strings.Split("\n"+string(output), "\n---\n# Source: ")[1:] {
		source, body, _ := strings.Cut(document, "\n")
		_, source, _ = strings.Cut(source, "/")
		f := c.find(source)
		// The walk has met all that is not excluded.
		if isNeeded, met := needed[f.name]; met && !isNeeded || !met && len(r.exclude) > 0 {
			continue
		}
		if mentionsKind([]byte(body)) {
			defining.Insert(f.name)
		}
		rendered := scan([]byte(body))
		for _, d := range rendered.definitions {
			r.add(d, f, f.name)
		}
		r.reportFlaws(file{name: f.name + " as rendered"}, rendered, class)
	}

	// The plurals show a definition that is off in a template that has others.
	plurals := pluralsIn(output)
	for _, t := range templates {
		silent := !defining.Has(t.name) && (!t.included || !mentionsKind(output))
		if suspect(t.text) && !t.inLibrary && (silent || !plurals.IsSuperset(pluralsIn(t.text))) {
			r.report(unresolved, t.name, errors.New("it holds a definition that these values do not render; turn that on with --set or --values"))
		}
	}
}

func pluralsIn(text []byte) sets.Set[string] {
	plurals := sets.New[string]()
	for line := range bytes.Lines(text) {
		if has(line, "plural") { // The pattern is slow on megabytes of schemas.
			for _, match := range literalPlural.FindAllSubmatch(line, -1) {
				plurals.Insert(string(match[1]))
			}
		}
	}
	return plurals
}

func (r *reading) reportUnrendered(c *chart, templates []template, err error) {
	var names []string
	for _, t := range templates {
		if suspect(t.text) {
			names = append(names, t.below(c.file))
		}
	}
	advice := "where helm can, run: helm template " + c.name + " --include-crds | kubectl category lint -f -"
	switch {
	case errors.Is(err, errTooLarge):
		r.report(broken, c.name, fmt.Errorf("as rendered: %w", err))
	case len(names) > 0:
		r.report(unresolved, c.name, fmt.Errorf("cannot render templates that mention a definition (%s): %w; %s", text.List(names, 3), err, advice))
	case r.Helm.hasValues():
		r.report(unresolved, c.name, fmt.Errorf("cannot render the templates, to which the given values may add a definition: %w; %s", err, advice))
	}
}
