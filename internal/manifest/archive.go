// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

package manifest

import (
	"archive/tar"
	"bufio"
	"bytes"
	"cmp"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"

	"helm.sh/helm/v4/pkg/ignore"
)

// budget is what an archive and all archives in it may still unpack to.
type budget struct {
	bytes   int64
	entries int
}

func isGzip(in *bufio.Reader) bool {
	head, _ := in.Peek(2) // A short or failing stream lacks the mark.
	return string(head) == "\x1f\x8b"
}

func isTar(in *bufio.Reader) bool {
	head, _ := in.Peek(262)
	return len(head) == 262 && string(head[257:]) == "ustar" && bytes.Contains(head, []byte{0})
}

// addIfArchive unpacks an archive and walks it as a folder, so that helm and kustomize can read it too.
func (w *walker) addIfArchive(f file, in within) bool {
	data, err := f.read()
	packed := bufio.NewReader(bytes.NewReader(data))
	if !isGzip(packed) && !isTar(packed) && !hasExtension(f.path, archiveExtensions) {
		return false
	}
	in.budget = cmp.Or(in.budget, &budget{maxBytes, maxEntries})
	u := unpacker{temp: &w.temp, budget: in.budget, links: map[string]string{}}
	if in.layers++; in.layers > maxLayers {
		err = errTooManyLayers
	}
	if w.found, f.path = true, ""; err == nil {
		f.path, err = u.unpack(packed)
	}
	if err != nil {
		if w.fail(broken, f, err); in.chart != nil {
			in.chart.top.damaged = true
		}
	}
	// What came before any damage is still worth checking.
	switch f.real, f.data, f.loose = f.path, nil, false; {
	case f.path == "" || isLimit(err):
	case f.path != u.dir:
		w.files = append(w.files, f)
	default:
		w.addFolder(f, in)
		// Links are not unpacked, since they could lead out, or multiply the archive's size.
		for _, name := range slices.Sorted(maps.Keys(u.links)) {
			info, err := os.Stat(filepath.Join(u.dir, u.links[name]))
			held := err == nil && filepath.IsLocal(u.links[name])
			read := held && (info.IsDir() || filepath.Ext(name) == "" || hasExtension(info.Name(), manifestExtensions, archiveExtensions))
			if link := f.child(name); !read && mayLeadToManifests(name) && !w.exclude.cover(link) {
				w.fail(Class{Missing: !held}, link, errors.New("it is a link, and the archive has no such manifest or folder"))
			}
		}
	}
	return true
}

type unpacker struct {
	*budget
	temp *scratch
	dir  string
	// links holds the target of each link, as a path from dir.
	links map[string]string
}

// unpack returns a folder, or a file in it if the stream is one compressed file.
func (u *unpacker) unpack(in *bufio.Reader) (unpacked string, err error) {
	if u.dir, err = u.temp.newFolder(); err != nil {
		return "", fmt.Errorf("cannot make a temporary folder: %w", cause(err))
	}
	compressed := isGzip(in)
	if compressed {
		unzipped, err := gzip.NewReader(in)
		if err != nil {
			return "", err
		}
		in = bufio.NewReader(unzipped)
	}
	stream := &io.LimitedReader{R: in, N: u.bytes + 1}
	switch {
	case isTar(in):
		unpacked, err = u.dir, u.untar(tar.NewReader(stream))
	case compressed:
		unpacked, err = filepath.Join(u.dir, "content"), u.temp.create(u.dir, "content", stream)
	default:
		return "", errors.New("not a gzip or tar archive")
	}
	if u.bytes = min(u.bytes, stream.N-1); u.bytes < 0 {
		return "", errTooLarge
	}
	return unpacked, err
}

func (u *unpacker) untar(archive *tar.Reader) (skipped error) {
	for {
		header, err := archive.Next()
		switch u.entries--; {
		case errors.Is(err, io.EOF):
			return skipped
		case err != nil:
			return err
		case u.entries < 0:
			return errTooManyEntries
		case header.Size > u.bytes:
			return errTooLarge
		case header.Typeflag == tar.TypeSymlink && !path.IsAbs(header.Linkname):
			u.links[header.Name] = path.Join(path.Dir(header.Name), header.Linkname)
		case header.Typeflag == tar.TypeSymlink || header.Typeflag == tar.TypeLink:
			u.links[header.Name] = header.Linkname
		// Helm applies .helmignore when it packs, and installs all that an archive has.
		case header.FileInfo().Mode().IsRegular() && header.Typeflag != tar.TypeXGlobalHeader && path.Base(header.Name) != ignore.HelmIgnore:
			u.bytes -= header.Size // A sparse file is larger than what is read for it.
			if err := u.temp.create(u.dir, filepath.FromSlash(header.Name), archive); err != nil && skipped == nil {
				skipped = fmt.Errorf("entry %q: %w", header.Name, cause(err))
			}
		}
	}
}
