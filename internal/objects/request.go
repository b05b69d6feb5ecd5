// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

package objects

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/rest"
)

// request is a get, a list or a watch of one type.
type request struct {
	Type *Type
	*Query
	// name is set for a get.
	name   string
	params map[string]string
}

func (r request) whole() bool   { return r.Whole != nil && r.Whole(*r.Type) }
func (r request) isWatch() bool { return r.params["watch"] != "" }

// build fills in req. With plain it asks for neither a table nor metadata.
func (r request) build(req *rest.Request, plain bool) (*rest.Request, error) {
	t := r.Type
	segments := []string{"apis", t.Group, t.Version}
	if t.Group == "" {
		segments = []string{"api", t.Version}
	}
	if t.Namespace != "" {
		segments = append(segments, "namespaces", t.Namespace)
	}
	segments = append(segments, t.Resource)
	if r.name != "" {
		segments = append(segments, r.name)
	}
	for _, segment := range segments {
		// An extension must not steer the user's credentials to another path.
		if segment == "" || len(rest.IsValidPathSegmentName(segment)) > 0 {
			return nil, fmt.Errorf("%q cannot be part of a request's path", segment)
		}
	}

	params := map[string]string{"labelSelector": allOf(r.LabelSelector, t.LabelSelector), "fieldSelector": allOf(r.FieldSelector, t.FieldSelector, t.nameSelector())}
	maps.Copy(params, r.params)
	if r.Table && r.whole() {
		params["includeObject"] = string(metav1.IncludeObject)
	}
	for name, value := range params {
		if value != "" {
			req.Param(name, value)
		}
	}
	return req.AbsPath(segments...).SetHeader("Accept", r.accept(plain)), nil
}

func (t *Type) nameSelector() string {
	if t.Object == "" {
		return ""
	}
	return fields.OneTermEqualSelector(metav1.ObjectNameField, t.Object).String()
}

// allOf joins selectors, of which any may be empty.
func allOf(selectors ...string) string {
	return strings.Join(slices.DeleteFunc(selectors, func(s string) bool { return s == "" }), ",")
}

func (r request) accept(plain bool) string {
	as := func(kind string) string {
		return runtime.ContentTypeJSON + ";as=" + kind + ";v=v1;g=meta.k8s.io," + runtime.ContentTypeJSON
	}
	switch {
	case plain, r.whole() && !r.Table:
		return runtime.ContentTypeJSON
	case r.Table:
		return as("Table")
	case r.isWatch(), r.name != "":
		return as("PartialObjectMetadata")
	}
	return as("PartialObjectMetadataList")
}
