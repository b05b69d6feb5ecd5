// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

// Package manifest finds CRDs in files as people have them.
package manifest

import (
	"bytes"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// maxBytes bounds one file. It leaves room for 2,500 CRDs of 100 KiB each.
const maxBytes = 256 << 20

var errTooLarge = fmt.Errorf("larger than the limit of %d MiB", maxBytes>>20)

// Read returns the CRDs in the files, in order. A directory stands for the YAML
// and JSON files below it, and "-" for stdin.
func Read(paths []string, stdin io.Reader) ([]CRD, error) {
	var crds []CRD
	for _, path := range paths {
		files, err := expand(path)
		if err != nil {
			return nil, err
		}
		for _, file := range files {
			found, err := readFile(file, stdin)
			if err != nil {
				return nil, err
			}
			crds = append(crds, found...)
		}
	}
	return crds, nil
}

func expand(path string) ([]string, error) {
	if info, err := os.Stat(path); path == "-" || err != nil || !info.IsDir() {
		return []string{path}, nil //nolint:nilerr // Opening the file reports it.
	}
	var files []string
	err := fs.WalkDir(os.DirFS(path), ".", func(name string, entry fs.DirEntry, err error) error {
		// Hidden files are those of git, editors and macOS.
		switch hidden := name != "." && strings.HasPrefix(filepath.Base(name), "."); {
		case err != nil:
			return fmt.Errorf("%s: %w", path, err)
		case hidden && entry.IsDir():
			return fs.SkipDir
		case !hidden && !entry.IsDir() && slices.Contains([]string{".yaml", ".yml", ".json"}, strings.ToLower(filepath.Ext(name))):
			files = append(files, filepath.Join(path, name))
		}
		return nil
	})
	if err == nil && len(files) == 0 {
		err = fmt.Errorf("%s: no .yaml, .yml or .json file in this directory", path)
	}
	return files, err
}

func readFile(name string, in io.Reader) ([]CRD, error) {
	if name == "-" {
		name = "stdin"
	} else {
		f, err := os.Open(name)
		if err != nil {
			return nil, err
		}
		defer func() { _ = f.Close() }()
		if info, err := f.Stat(); err == nil && info.Size() > maxBytes {
			return nil, fmt.Errorf("%s: %w", name, errTooLarge)
		}
		in = f
	}

	finder := newFinder(name)
	data, err := readText(in)
	if err == nil {
		err = eachDocument(data, finder.visitDocument)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return finder.crds, nil
}

// readText returns UTF-8 without byte order marks.
func readText(in io.Reader) ([]byte, error) {
	data, err := io.ReadAll(io.LimitReader(in, maxBytes+1))
	if err != nil {
		return nil, err
	}
	if len(data) > maxBytes {
		return nil, errTooLarge
	}
	if data, _, err = transform.Bytes(unicode.BOMOverride(unicode.UTF8.NewDecoder()), data); err != nil {
		return nil, err
	}
	// The YAML parser refuses these too, but does not say where they are.
	if i := bytes.IndexFunc(data, func(r rune) bool { return r < ' ' && r != '\t' && r != '\n' && r != '\r' }); i >= 0 {
		return nil, fmt.Errorf("line %d: control character %q; expected text in UTF-8, or in UTF-16 with a byte order mark",
			1+bytes.Count(data[:i], []byte("\n")), data[i])
	}
	// Files joined with cat have a mark each, which would become part of a key.
	return bytes.ReplaceAll(data, []byte("\uFEFF"), nil), nil
}
