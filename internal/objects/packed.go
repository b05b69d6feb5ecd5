// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

package objects

import (
	"bytes"
	"compress/flate"
	"io"
	"sync"
)

// A compressor's tables are far bigger than an object.
var (
	packers = sync.Pool{New: func() any {
		w, _ := flate.NewWriter(nil, flate.BestSpeed)
		return w
	}}
	unpackers = sync.Pool{New: func() any { return flate.NewReader(nil) }}
)

// packed returns the item compressed, for keeping. The garbage collector lets the heap grow to twice what is
// live, so this brings an object's cost down to about its size as JSON.
func (i Item) packed() Item {
	if i.whole == nil || i.compressed {
		return i
	}
	var buf bytes.Buffer
	w := packers.Get().(*flate.Writer)
	defer packers.Put(w)
	// Writing to a buffer cannot fail.
	w.Reset(&buf)
	_, _ = w.Write(i.whole)
	_ = w.Close()
	i.whole, i.compressed = bytes.Clone(buf.Bytes()), true
	return i
}

func unpack(data []byte) []byte {
	r := unpackers.Get().(io.Reader)
	defer unpackers.Put(r)
	// Reading what we have written cannot fail.
	_ = r.(flate.Resetter).Reset(bytes.NewReader(data), nil)
	whole, _ := io.ReadAll(r)
	return whole
}
