// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

package links

import (
	"cmp"
	"encoding/json"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"
)

// Ref names an object. Its namespace means nothing if its kind turns out to be cluster-scoped.
type Ref struct {
	Kind            schema.GroupKind
	Namespace, Name string
}

// Need is an object that another cannot work without.
type Need struct {
	Ref
	// Always is set if its trouble counts even while the other object says that it is Ready.
	Always bool
	// Revision, if set, is the revision that the other object has taken from it.
	Revision string
}

// Links are one object's links.
type Links struct {
	Makes, Holds []Ref
	Needs        []Need
	// MadeBy is the zero Ref unless the object names its maker.
	MadeBy   Ref
	Revision string
}

// link says where a kind keeps some references.
type link struct {
	At string `yaml:"at"`
	// Format is "inventory" for Flux's entries, "key" for a text NAMESPACE/NAME, and otherwise empty.
	Format string `yaml:"format"`
	// NameIn is the part of a reference that has the name and the namespace, if they are not at its top.
	NameIn string `yaml:"nameIn"`
	Kind   string `yaml:"kind"`
	Group  string `yaml:"group"`
	// Unless is a field whose presence means that the references are to another cluster.
	Unless string `yaml:"unless"`
	// Always and Revision, which is a field, are for a Need.
	Always   bool   `yaml:"always"`
	Revision string `yaml:"revision"`
}

// Of returns the links of an object in a namespace, or nil if its kind has none in its fields.
// It calls content, for the object as JSON, only if it must.
func (e *Entry) Of(namespace string, content func() []byte) *Links {
	if e == nil || len(e.Makes)+len(e.Needs)+len(e.Holds) == 0 && e.Revision == "" {
		return nil
	}
	object := decode[fields](content())
	l := &Links{Revision: decode[string](object.at(e.Revision))}
	for _, made := range e.Makes {
		l.Makes = append(l.Makes, made.refs(object, namespace)...)
	}
	for _, held := range e.Holds {
		l.Holds = append(l.Holds, held.refs(object, namespace)...)
	}
	for _, needed := range e.Needs {
		for _, ref := range needed.refs(object, namespace) {
			l.Needs = append(l.Needs, Need{Ref: ref, Always: needed.Always, Revision: decode[string](object.at(needed.Revision))})
		}
	}
	if e.MadeBy != nil {
		l.MadeBy = cmp.Or(e.MadeBy.refs(object, namespace)...)
	}
	return l
}

// refs leaves out a reference that names nothing, as a composite has for a resource that it could not render.
func (l link) refs(object fields, namespace string) []Ref {
	if decode[fields](object.at(l.Unless)) != nil {
		return nil
	}
	found := object.at(l.At)
	values := decode[[]json.RawMessage](found)
	if values == nil {
		values = []json.RawMessage{found}
	}
	var refs []Ref
	for _, value := range values {
		ref := l.parse(value)
		ref.Namespace = cmp.Or(ref.Namespace, namespace)
		if ref.Name != "" && ref.Kind.Kind != "" {
			refs = append(refs, ref)
		}
	}
	return refs
}

// reference has the fields of every format that is a JSON object.
type reference struct{ APIVersion, Group, Kind, Namespace, Name, ID string }

func (l link) parse(value json.RawMessage) Ref {
	ref := Ref{Kind: schema.GroupKind{Group: l.Group, Kind: l.Kind}}
	switch l.Format {
	case "inventory":
		return parseInventoryID(decode[reference](value).ID)
	case "key":
		ref.Namespace, ref.Name, _ = strings.Cut(decode[string](value), "/")
		return ref
	}
	r := decode[reference](value)
	ref.Kind = schema.GroupKind{Group: cmp.Or(r.Group, l.Group), Kind: cmp.Or(r.Kind, l.Kind)}
	if r.APIVersion != "" {
		ref.Kind.Group = schema.FromAPIVersionAndKind(r.APIVersion, r.Kind).Group
	}
	if l.NameIn != "" {
		r = decode[reference](decode[fields](value).at(l.NameIn))
	}
	ref.Namespace, ref.Name = r.Namespace, r.Name
	return ref
}

// parseInventoryID parses NAMESPACE_NAME_GROUP_KIND. A role's name can have underscores too, and has two for each colon.
func parseInventoryID(id string) Ref {
	parts := strings.Split(id, "_")
	n := len(parts)
	if n < 4 {
		return Ref{}
	}
	name := strings.ReplaceAll(strings.Join(parts[1:n-2], "_"), "__", ":")
	return Ref{Kind: schema.GroupKind{Group: parts[n-2], Kind: parts[n-1]}, Namespace: parts[0], Name: name}
}

// fields is a JSON object whose values are still encoded.
type fields map[string]json.RawMessage

// at returns the value at a path such as spec.sourceRef, or nil.
func (f fields) at(path string) json.RawMessage {
	if first, rest, nested := strings.Cut(path, "."); nested {
		return decode[fields](f[first]).at(rest)
	}
	return f[path]
}

// decode takes a value of another shape for absent.
func decode[T fields | string | []json.RawMessage | reference](encoded []byte) (value T) {
	if len(encoded) > 0 {
		_ = json.Unmarshal(encoded, &value)
	}
	return value
}
