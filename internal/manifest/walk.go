// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

package manifest

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/bmatcuk/doublestar/v4"
	"k8s.io/apimachinery/pkg/util/sets"
)

// walker turns arguments into files.
type walker struct {
	*reading
	// files holds those that are in no chart.
	files  []file
	charts []*chart

	// The rest is about the current argument.
	names   sets.Set[string]
	visited sets.Set[visit]
	// found is set once the walk meets anything that it could read.
	found bool
}

// visit has the outermost chart, since a folder that charts share by links is part of each.
type visit struct{ folder, chart string }

// within is what a file lies in.
type within struct {
	// chart is the innermost one, if any.
	chart *chart
	// layers counts the archives, which share the budget.
	layers int
	budget *budget
}

func (r *reading) walk(ctx context.Context) ([]*chart, []file) {
	var split []string
	for _, argument := range r.Filenames {
		if _, err := os.Lstat(argument); err == nil {
			split = append(split, argument)
		} else {
			split = append(split, strings.Split(argument, ",")...)
		}
	}
	w := walker{reading: r}
	for i, argument := range split {
		w.names, w.visited, w.found = sets.New[string](), sets.New[visit](), false
		f := file{name: redact(argument), path: argument, root: redact(argument), order: i, named: true}
		if argument == "-" {
			f.name = "stdin"
		}
		if err := w.addArgument(ctx, f); err != nil {
			w.report(broken, cmp.Or(f.name, "-f"), cause(err))
		}
	}
	return w.charts, w.files
}

func (w *walker) addArgument(ctx context.Context, f file) error {
	info, err := os.Stat(f.path)
	switch {
	case f.path == "":
		return errors.New("the name is empty")
	case f.path == "-":
		f.data, err = readBytes(w.Stdin)
	case isURL(f.path):
		f.data, err = download(ctx, f.path, w.Timeout)
	case err != nil && strings.ContainsAny(f.path, "*?[") && doublestar.ValidatePathPattern(f.path):
		return w.addGlob(f)
	case err != nil:
	case info.IsDir() || info.Mode().IsRegular():
		if w.add(f, within{}); !w.found {
			return errors.New("no .yaml, .yml or .json file in this directory")
		}
		return nil
	default:
		f.data, err = readPipe(f.path)
	}
	if f.path = ""; err == nil && !w.addIfArchive(f, within{}) {
		w.files = append(w.files, f)
	}
	return err
}

func readPipe(path string) ([]byte, error) {
	pipe, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = pipe.Close() }()
	return readBytes(pipe)
}

func (w *walker) addGlob(pattern file) error {
	root, rest := doublestar.SplitPattern(slashed(pattern.path))
	matches, err := doublestar.Glob(acyclic{os.DirFS(root)}, rest, doublestar.WithFailOnIOErrors())
	if err != nil {
		return err
	}
	slices.Sort(matches)
	// Charts go first, so that their templates are not taken for manifests.
	charts := slices.DeleteFunc(slices.Clone(matches), func(match string) bool { return filepath.Base(match) != chartFile })
	for _, match := range slices.Concat(charts, matches) {
		match = filepath.Join(root, match)
		w.add(file{name: match, path: match, root: root, order: pattern.order, loose: true}, within{})
	}
	if !w.found {
		return errors.New("no file matches this pattern")
	}
	return nil
}

// acyclic shows a folder as empty if it lies in itself, since the library would follow such links without end.
type acyclic struct{ fs.FS }

func (a acyclic) Stat(name string) (fs.FileInfo, error) { return fs.Stat(a.FS, name) }

func (a acyclic) ReadDir(name string) ([]fs.DirEntry, error) {
	folder, _ := a.Stat(name) // ReadDir reports a failure.
	for above := name; above != "."; {
		above = path.Dir(above)
		if info, _ := a.Stat(above); os.SameFile(folder, info) {
			return nil, nil
		}
	}
	return fs.ReadDir(a.FS, name)
}

func (w *walker) add(f file, in within) {
	base := filepath.Base(f.name)
	if base == chartFile && in.chart == nil && !w.names.Has(filepath.Dir(f.name)) {
		// The file stands for its chart, as a kustomization does for its folder.
		f = f.child("..")
	}
	if w.names.Has(f.name) || base == ".git" || base == ".hg" || base == ".svn" {
		return
	}
	if w.names.Insert(f.name); w.exclude.cover(f) {
		w.found = true
		return
	}
	info, err := os.Stat(f.path)
	if err == nil {
		f.real, err = realPath(f.path)
	}
	switch {
	case errors.Is(err, fs.ErrNotExist):
		if mayLeadToManifests(f.name) {
			w.fail(missing, f, errors.New("it is a link to nothing"))
		}
	case errors.Is(err, syscall.ELOOP):
	case err != nil:
		w.fail(broken, f, err)
	case info.IsDir():
		w.addFolder(f, in)
	case info.Mode().IsRegular():
		w.addFile(f, in)
	}
}

func (w *walker) fail(class Class, f file, err error) {
	w.found = true
	w.report(class, f.name, cause(err))
}

func (w *walker) addFolder(f file, in within) {
	parent := in.chart
	if info, err := os.Stat(filepath.Join(f.path, chartFile)); err == nil && info.Mode().IsRegular() {
		in.chart = newChart(f, parent)
	}
	v := visit{folder: f.real}
	if in.chart != nil {
		v.chart = in.chart.top.real
	}
	if w.visited.Has(v) {
		return
	}
	w.visited.Insert(v)
	switch c := in.chart; {
	case c == parent:
	case c.top == c:
		w.charts = append(w.charts, c)
	default:
		parent.subcharts = append(parent.subcharts, c)
	}
	entries, err := os.ReadDir(f.path)
	if err != nil {
		w.fail(broken, f, err)
	}
	for _, entry := range entries {
		w.add(f.child(entry.Name()), in)
	}
}

func (w *walker) addFile(f file, in within) {
	if (f.named || hasExtension(f.name, archiveExtensions)) && w.addIfArchive(f, in) {
		return
	}
	wanted := f.named || f.loose || worthReading(f.name)
	f.loose = !f.named && !hasExtension(f.name, manifestExtensions)
	if w.found = w.found || wanted; in.chart != nil {
		in.chart.files = append(in.chart.files, f)
	} else if wanted {
		w.files = append(w.files, f)
	}
}
