// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

package manifest

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"sync"
)

// scratch holds all temporary files. It may be removed while it is in use, and then takes no more.
type scratch struct {
	mu      sync.Mutex
	dir     string
	removed bool
}

func (s *scratch) newFolder() (dir string, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.dir == "" && !s.removed {
		if s.dir, err = os.MkdirTemp("", "kubectl-category-"); err != nil {
			return "", err
		}
	}
	if s.removed {
		return "", os.ErrClosed
	}
	return os.MkdirTemp(s.dir, "")
}

// create refuses a name that is taken, or that leads out of the folder.
func (s *scratch) create(folder, name string, content io.Reader) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	root, err := os.OpenRoot(folder)
	if err != nil {
		return err
	}
	defer func() { _ = root.Close() }()
	if err := root.MkdirAll(filepath.Dir(name), 0o700); err != nil {
		return err
	}
	f, err := root.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	_, err = io.Copy(f, content)
	return errors.Join(err, f.Close())
}

func (s *scratch) remove() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.removed = true
	return os.RemoveAll(s.dir)
}
