// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

package objects

import (
	"errors"
	"io"
	"math"
)

const (
	// firstPageSize is small because many types are read at once, and most have few objects.
	firstPageSize = 50
	// pageBytes is the size that pages aim at.
	pageBytes = 2 << 20
	// regrowth is how many times longer than the last a page may be, once one has been too large.
	// Otherwise each small object among large ones would bring another such page.
	regrowth = 4
)

var errOversized = errors.New("the page is too large")

// pageSize chooses how many objects to ask for. Kubernetes cannot limit a page by bytes, so
// it goes by the objects of the last page, and breaks off a page that proves too large.
type pageSize struct {
	// next is the number of objects for the next page, and bytesEach their likely size. Both are zero at first.
	next, bytesEach int
	shrunk          bool
	// total is how many bytes have been read.
	total int
}

func (s *pageSize) objects() int {
	if s.next == 0 {
		return firstPageSize
	}
	return s.next
}

func (s *pageSize) expectedBytes(objects int) int { return objects * s.bytesEach }

// read returns the body of a page of at most limit objects, or errOversized. A page that cannot be
// any shorter is read to its end, and so in the end is the list of a server that ignores limits.
func (s *pageSize) read(body io.Reader, limit int) ([]byte, error) {
	most := 2 * pageBytes
	switch {
	case limit <= 1:
		most = math.MaxInt
	case s.next == 0:
		// A hundred first pages may be in flight.
		most = pageBytes
	}
	data, err := io.ReadAll(io.LimitReader(body, int64(most)))
	s.total += len(data)
	if len(data) == most {
		return nil, errOversized
	}
	return data, err
}

func (s *pageSize) shrink() { s.next, s.bytesEach, s.shrunk = 1, pageBytes, true }

func (s *pageSize) learn(p page) {
	most := math.MaxInt
	if s.shrunk {
		most = regrowth * s.next
	}
	if len(p.items) > 0 {
		s.bytesEach = p.bytes / len(p.items)
	}
	s.next = min(pageBytes/max(s.bytesEach, 1)+1, most)
}
