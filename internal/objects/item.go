// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

package objects

import (
	"encoding/json"
	"fmt"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	utiljson "k8s.io/apimachinery/pkg/util/json"
)

// Item is an object, with its row if the query asked for a table. A whole
// object stays encoded, since it takes ten times the memory once it is decoded.
type Item struct {
	Type            *Type
	Namespace, Name string
	UID             types.UID
	Terminating     bool
	Owners          []metav1.OwnerReference
	Cells           []any

	version string
	// One of these is set.
	whole    json.RawMessage
	metadata *metav1.PartialObjectMetadata
	// compressed applies to whole.
	compressed bool
}

// Key tells the object from the others of its type.
func (i Item) Key() string { return i.Namespace + "/" + i.Name }

// Version returns the object's resourceVersion, which some types lack.
func (i Item) Version() string { return i.version }

// stub returns only what tells this state of the object from another.
func (i Item) stub() Item {
	if i.version != "" {
		i.Owners, i.Cells, i.whole, i.metadata = nil, nil, nil, nil
	}
	return i
}

// JSON returns the object, which may lack its kind.
func (i Item) JSON() []byte {
	if i.compressed {
		return unpack(i.whole)
	} else if i.whole != nil {
		return i.whole
	}
	encoded, _ := json.Marshal(i.metadata)
	return encoded
}

// Metadata returns the object's metadata, which must not be modified.
func (i Item) Metadata() *metav1.PartialObjectMetadata {
	if i.metadata != nil {
		return i.metadata
	}
	metadata, _ := decodeMetadata(i.JSON()) // It was decoded when it came.
	return metadata
}

// Unstructured returns a copy of the object.
func (i Item) Unstructured() *unstructured.Unstructured {
	object := &unstructured.Unstructured{}
	// It is known to be a JSON object, so only a number that no float can hold is lost.
	_ = utiljson.Unmarshal(i.JSON(), &object.Object)
	// The items of a built-in list have no kind of their own.
	if object.GetKind() == "" {
		object.SetGroupVersionKind(KindOf(*i.Type))
	}
	return object
}

// BeforeDeletion returns a whole object as it would be if nobody had asked to delete it.
func (i Item) BeforeDeletion() Item {
	object := i.Unstructured()
	object.SetDeletionTimestamp(nil)
	i.whole, _ = object.MarshalJSON() // It was JSON before.
	i.Terminating, i.compressed = false, false
	return i
}

func (r request) decodeItem(data json.RawMessage) (Item, error) {
	m, err := decodeMetadata(data)
	if err != nil {
		return Item{}, fmt.Errorf("decoding an object: %w", err)
	}
	item := Item{Type: r.Type, Namespace: m.Namespace, Name: m.Name, UID: m.UID, Terminating: m.DeletionTimestamp != nil, Owners: m.OwnerReferences, version: m.ResourceVersion}
	switch {
	case !r.whole():
		m.SetGroupVersionKind(KindOf(*r.Type))
		item.metadata = m
	case m.Kind == "PartialObjectMetadata" || string(data) == "null":
		return Item{}, errBareRows
	default:
		item.whole = data
	}
	return item, nil
}

func decodeMetadata(data []byte) (*metav1.PartialObjectMetadata, error) {
	var object struct {
		metav1.TypeMeta
		Metadata struct {
			metav1.ObjectMeta
			// These are most of an object's metadata, and no table shows them.
			ManagedFields skipped `json:"managedFields"`
			Annotations   skipped `json:"annotations"`
		} `json:"metadata"`
	}
	err := utiljson.Unmarshal(data, &object)
	return &metav1.PartialObjectMetadata{TypeMeta: object.TypeMeta, ObjectMeta: object.Metadata.ObjectMeta}, err
}

type skipped struct{}

func (*skipped) UnmarshalJSON([]byte) error { return nil }
