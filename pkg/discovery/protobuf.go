// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

package discovery

import (
	"bytes"
	"crypto/sha256"
	"fmt"

	"google.golang.org/protobuf/encoding/protowire"
	apidiscoveryv2 "k8s.io/api/apidiscovery/v2"
	"k8s.io/apimachinery/pkg/runtime"
)

const (
	protobufMagic = "k8s\x00"
	// itemsField is the number of APIGroupDiscoveryList's items.
	itemsField protowire.Number = 2
)

// protobufDecoder decodes only the groups that its last document did not have.
// A change seldom touches more than one of hundreds, and documents share the rest.
type protobufDecoder struct {
	// groups are keyed by the hash of their encoding.
	groups map[[sha256.Size]byte][]GroupVersion
}

func (d *protobufDecoder) decode(body []byte) ([]GroupVersion, error) {
	var envelope runtime.Unknown
	if err := envelope.Unmarshal(bytes.TrimPrefix(body, []byte(protobufMagic))); err != nil {
		return nil, err
	}
	if err := checkKind(envelope.Kind); err != nil {
		return nil, err
	}
	items, err := splitItems(envelope.Raw)
	if err != nil {
		return nil, err
	}

	var out []GroupVersion
	groups := make(map[[sha256.Size]byte][]GroupVersion, len(d.groups))
	for _, item := range items {
		key := sha256.Sum256(item)
		versions, known := d.groups[key]
		if !known {
			var group apidiscoveryv2.APIGroupDiscovery
			if err := group.Unmarshal(item); err != nil {
				return nil, err
			}
			versions = fromAggregated(&group)
		}
		groups[key] = versions
		out = append(out, versions...)
	}
	d.groups = groups
	return out, nil
}

// splitItems returns the items of an encoded list, still encoded.
func splitItems(list []byte) ([][]byte, error) {
	var items [][]byte
	for len(list) > 0 {
		number, wireType, size := protowire.ConsumeField(list)
		if size < 0 {
			return nil, protowire.ParseError(size)
		}
		if number == itemsField {
			if wireType != protowire.BytesType {
				return nil, fmt.Errorf("the items have wire type %d, want %d", wireType, protowire.BytesType)
			}
			_, _, tagSize := protowire.ConsumeTag(list)
			item, _ := protowire.ConsumeBytes(list[tagSize:])
			items = append(items, item)
		}
		list = list[size:]
	}
	return items, nil
}
