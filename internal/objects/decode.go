// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

package objects

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	metatable "k8s.io/apimachinery/pkg/api/meta/table"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	utiljson "k8s.io/apimachinery/pkg/util/json"
)

var errBareRows = errors.New("the server's table lacks its objects")

// plainColumns are what kubectl shows of a type that serves no Table.
var plainColumns = []metav1.TableColumnDefinition{{Name: "Name", Type: "string", Format: "name"}, {Name: "Age", Type: "string"}}

// page is a decoded response, or the object of a watch event.
type page struct {
	metav1.ListMeta
	columns []metav1.TableColumnDefinition
	items   []Item
	// bytes is the size of a list's response.
	bytes int
}

// envelope is a Table, a list or a single object, since a server may answer in any form.
type envelope struct {
	metav1.TypeMeta
	Metadata metav1.ListMeta `json:"metadata"`
}

func (e *envelope) isTable() bool {
	return e.Kind == "Table" && strings.HasPrefix(e.APIVersion, metav1.GroupName+"/")
}

type listBody struct {
	envelope
	Items   []json.RawMessage              `json:"items"`
	Columns []metav1.TableColumnDefinition `json:"columnDefinitions"`
	Rows    []struct {
		Cells  []any            `json:"cells"`
		Object *json.RawMessage `json:"object"`
	} `json:"rows"`
}

func (r request) decodeList(data []byte) (page, error) {
	var body listBody
	if err := utiljson.Unmarshal(data, &body); err != nil {
		return page{}, fmt.Errorf("the answer is not a list: %w", err)
	}
	if !body.isTable() {
		// Anything else would decode, and pass for a type without objects.
		if body.Items == nil && !strings.HasSuffix(body.Kind, "List") {
			return page{}, fmt.Errorf("the answer is not a list, but of the kind %q", body.Kind)
		}
		return r.decodePlain(body.Metadata, body.Items...)
	}
	p := page{ListMeta: body.Metadata, columns: body.Columns, items: make([]Item, len(body.Rows))}
	for i, row := range body.Rows {
		if row.Object == nil {
			if r.whole() || r.Keep != nil {
				return page{}, errBareRows
			}
			row.Object = new(json.RawMessage("{}"))
		}
		var err error
		p.items[i], err = r.decodeItem(*row.Object)
		if err != nil {
			return page{}, err
		}
		p.items[i].Cells = row.Cells
	}
	return p, nil
}

// decodeEvent decodes the object of a watch event.
func (r request) decodeEvent(data []byte) (page, error) {
	var e envelope
	if err := utiljson.Unmarshal(data, &e); err != nil {
		return page{}, fmt.Errorf("decoding an event: %w", err)
	}
	if e.isTable() {
		return r.decodeList(data)
	}
	return r.decodePlain(e.Metadata, data)
}

func (r request) decodePlain(meta metav1.ListMeta, encoded ...json.RawMessage) (page, error) {
	p := page{ListMeta: meta, columns: plainColumns, items: make([]Item, len(encoded))}
	for i, data := range encoded {
		item, err := r.decodeItem(data)
		if err != nil {
			return page{}, err
		}
		if r.Table {
			item.Cells = []any{item.Name, metatable.ConvertToHumanReadableDateType(item.Metadata().CreationTimestamp)}
		}
		p.items[i] = item
	}
	return p, nil
}
