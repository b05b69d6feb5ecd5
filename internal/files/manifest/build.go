// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

package manifest

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"path/filepath"
	"regexp"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/kustomize/api/krusty"
	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/filesys"
	"sigs.k8s.io/yaml"
)

// remote matches all that kustomize would take for a URL or a git repository.
var remote = regexp.MustCompile(`(?i)^(git::)?(https?:|ssh://|file://|github\.com[/:]|[a-z][a-z0-9-]*@.*[/:])`)

// builder is one run of kustomize. It is also the file system and the HTTP
// transport of that run, since the library has no other hooks.
type builder struct {
	filesys.FileSystem
	Build
	// dir is the folder or address that is built.
	dir       string
	skipPatch func(patch []byte) bool
	timeout   time.Duration
	ctx       context.Context
	cancel    context.CancelCauseFunc
	// inputs holds the real path of each file that was read or listed.
	inputs sets.Set[string]
}

// refusal is the value of the panic with which we end a build. If we returned an error, kustomize would hide
// it, or try git instead.
type refusal struct{ error }

func (b *builder) run() {
	defer func() {
		// The library too panics on some malformed input, which must cost only this build.
		if cause := recover(); cause != nil {
			b.Err = fmt.Errorf("kustomize failed: %v", cause)
			if refused, ok := cause.(refusal); ok {
				b.Err = refused.error
			}
		}
	}()
	b.reaches(b.dir, b.dir)
	options := krusty.MakeDefaultOptions() // These run no plugin.
	options.LoadRestrictions = types.LoadRestrictionsNone
	resources, err := krusty.MakeKustomizer(options).Run(b, b.dir)
	if err == nil {
		b.Output, err = resources.AsYaml()
	}
	b.Err = err
}

// reaches reports whether the build may load an entry of the file at path.
func (b *builder) reaches(path, entry string) bool {
	switch {
	case !remote.MatchString(entry):
	case b.mayFetch:
		if !b.Fetched && b.timeout > 0 {
			time.AfterFunc(b.timeout, func() { b.cancel(timedOut(b.timeout)) })
		}
		b.Fetched = true
	default:
		b.Gaps = append(b.Gaps, Gap{File: b.placeOf(path), Err: fmt.Errorf("%s is left out, since -f fetches nothing; -k does", redact(entry))})
		return false
	}
	return true
}

// checkLimits keeps from kustomize what is past a limit. Its own parser has no guard against aliases.
func checkLimits(name string, data []byte, readErr error) {
	check := func(_ *Document, err error) {
		if IsLimit(err) {
			panic(refusal{fmt.Errorf("%s: %w", name, err)})
		}
	}
	check(nil, readErr)
	EachDocument(ToText(data), check)
}

func (b *builder) RoundTrip(request *http.Request) (*http.Response, error) {
	address := request.URL.String()
	if !b.reaches(b.Real, address) {
		panic(refusal{errors.New("it needs a download")})
	}
	data, err := download(b.ctx, address, b.timeout)
	if errors.Is(err, errStatus) {
		return nil, err // It may be the address of a repository.
	} else if err != nil {
		panic(refusal{fmt.Errorf("%s: %w", redact(address), err)})
	}
	checkLimits(redact(address), data, nil)
	return &http.Response{StatusCode: http.StatusOK, Body: io.NopCloser(bytes.NewReader(data))}, nil
}

func (b *builder) ReadFile(path string) ([]byte, error) {
	if b.ctx.Err() != nil {
		panic(refusal{b.ctx.Err()})
	}
	data, err := b.readInput(path)
	switch {
	case !isKustomization(path):
		b.LacksFile = errors.Is(err, fs.ErrNotExist)
	case err == nil:
		return b.leaveOutGaps(path, data), nil
	}
	return data, err
}

func (b *builder) readInput(path string) ([]byte, error) {
	data, err := readFile(path)
	if resolved, _ := realPath(path); !b.inputs.Has(resolved) {
		checkLimits(b.placeOf(path).Name, data, err)
		if err == nil {
			b.inputs.Insert(resolved)
		}
	}
	return data, err
}

// leaveOutGaps returns a kustomization as it stands, unless it lists something
// that is absent or may not be fetched. The rest is still worth building.
func (b *builder) leaveOutGaps(path string, data []byte) []byte {
	var k types.Kustomization
	if err := yaml.Unmarshal(data, &k); err != nil {
		panic(refusal{fmt.Errorf("%s: %w: %w", b.placeOf(path).Name, ErrNotKustomization, err)})
	}
	before := len(b.Gaps)
	// An entry is either a file's name or its content.
	textOf := func(entry string) []byte {
		data, _ := readFile(filepath.Join(filepath.Dir(path), entry))
		return append(ToText(data), entry...)
	}
	isAbsent := func(entry string) bool {
		if remote.MatchString(entry) || filepath.IsAbs(entry) {
			return !b.reaches(path, entry)
		}
		// This also notes the file, which is checked as it stands if the build fails.
		_, err := b.readInput(filepath.Join(filepath.Dir(path), entry))
		if errors.Is(err, fs.ErrNotExist) {
			b.Gaps = append(b.Gaps, Gap{File: b.placeOf(path), Err: fmt.Errorf("it lists %s, which does not exist", entry), IsLocal: true})
		}
		return errors.Is(err, fs.ErrNotExist)
	}
	for _, list := range []*[]string{&k.Resources, &k.Bases, &k.Components} { //nolint:staticcheck // Repositories still have bases.
		*list = slices.DeleteFunc(*list, isAbsent)
	}
	for _, list := range []*[]string{&k.Generators, &k.Transformers, &k.Validators} {
		*list = slices.DeleteFunc(*list, func(entry string) bool {
			text := textOf(entry)
			if bytes.Contains(text, []byte("apiVersion")) && !bytes.Contains(text, []byte("builtin")) {
				b.Gaps = append(b.Gaps, Gap{File: b.placeOf(path), Err: fmt.Errorf("%.80s is left out: %w", oneLine(entry), ErrPlugin)})
				return true
			}
			return !b.reaches(path, entry)
		})
	}
	for _, chart := range k.HelmCharts {
		b.Gaps = append(b.Gaps, Gap{File: b.placeOf(path), Err: fmt.Errorf("the chart %q is left out, since no plugin is run", chart.Name)})
	}
	if b.skipPatch != nil {
		k.Patches = slices.DeleteFunc(k.Patches, func(p types.Patch) bool { return p.Target == nil && b.skipPatch(textOf(p.Path+p.Patch)) })
		//nolint:staticcheck // Repositories still have these too.
		k.PatchesStrategicMerge = slices.DeleteFunc(k.PatchesStrategicMerge, func(p types.PatchStrategicMerge) bool { return b.skipPatch(textOf(string(p))) })
	} else if len(b.Gaps) == before {
		return data
	}
	k.HelmCharts, k.MetaData = nil, &types.ObjectMeta{} // kustomize refuses one that says nothing.
	data, _ = yaml.Marshal(k)                           // It came from YAML.
	return data
}

// placeOf names a file of the build by its path from the kustomization. It has
// no such name if it is in a clone, or if a link makes ".." lead elsewhere.
func (b *builder) placeOf(path string) File {
	relative, _ := filepath.Rel(b.dir, path)
	f := b.child("..").child(relative)
	want, _ := realPath(path)
	if found, err := realPath(f.path); err != nil || found != want {
		f.Name = path
	}
	f.path, f.Real = path, want
	return f
}
