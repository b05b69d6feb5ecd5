// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

package registry

import (
	"bytes"
	"io"
	"sync"

	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/kube-categories/kube-categories/pkg/catalog"
)

// eventCache hands all watchers the same object for the same change, so that
// it is encoded once for each format. That also saves memory: a watch that does
// encode an object keeps two buffers of its size. The cache holds only the
// changes that lead to the newest set.
type eventCache[T catalog.Object] struct {
	mu      sync.Mutex
	set     catalog.Version
	objects map[catalog.Change[T]]runtime.Object
}

func (c *eventCache[T]) get(set catalog.Version, change catalog.Change[T], withVersion func(T, catalog.Version) T) runtime.Object {
	c.mu.Lock()
	defer c.mu.Unlock()
	switch {
	case set < c.set:
		return withVersion(change.Object, change.Version)
	case set > c.set:
		c.set, c.objects = set, map[catalog.Change[T]]runtime.Object{}
	}
	if c.objects[change] == nil {
		c.objects[change] = &encodedOnce{object: withVersion(change.Object, change.Version)}
	}
	return c.objects[change]
}

// encodedOnce is a read-only object that remembers its encodings.
type encodedOnce struct {
	object runtime.Object

	mu        sync.Mutex
	encodings map[runtime.Identifier][]byte
}

var _ runtime.CacheableObject = (*encodedOnce)(nil)

func (o *encodedOnce) CacheEncode(id runtime.Identifier, encode func(runtime.Object, io.Writer) error, w io.Writer) error {
	data, err := o.encoding(id, encode)
	if err != nil {
		return err
	}
	// The lock is released by now, since w blocks for as long as its client does.
	_, err = w.Write(data)
	return err
}

func (o *encodedOnce) encoding(id runtime.Identifier, encode func(runtime.Object, io.Writer) error) ([]byte, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if data, ok := o.encodings[id]; ok {
		return data, nil
	}
	var buf bytes.Buffer
	if err := encode(o.GetObject(), &buf); err != nil {
		return nil, err
	}
	if o.encodings == nil {
		o.encodings = map[runtime.Identifier][]byte{}
	}
	o.encodings[id] = buf.Bytes()
	return buf.Bytes(), nil
}

func (o *encodedOnce) GetObject() runtime.Object        { return o.object.DeepCopyObject() }
func (o *encodedOnce) DeepCopyObject() runtime.Object   { return o.GetObject() }
func (o *encodedOnce) GetObjectKind() schema.ObjectKind { return schema.EmptyObjectKind }
