// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

package assess

import (
	"errors"
	"fmt"
	"regexp"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/util/jsonpath"
	"k8s.io/kubectl/pkg/cmd/get"

	"github.com/kube-categories/kube-categories/internal/objects"
)

// valueSign is the "=" before the value, and not part of a filter's comparison.
var valueSign = regexp.MustCompile(`[^=!<>]=($|[^=])`)

// parseJSONPath takes "{PATH}" or "{PATH}=VALUE", as kubectl wait does.
func parseJSONPath(text string) (test, error) {
	path, value, valued := text, "", false
	if at := valueSign.FindStringIndex(text); at != nil {
		sign := at[0] + strings.Index(text[at[0]:], "=")
		path, value, valued = text[:sign], strings.Trim(text[sign+1:], `'"`), true
	}
	path, err := get.RelaxedJSONPathExpression(path)
	if err != nil {
		return test{}, err
	}
	if path == "" || valued && value == "" {
		return test{}, errors.New("it must be like jsonpath={.status.phase}=Running, or jsonpath={.status.url}")
	}
	// A filter may pass over an element that lacks a key, but [*] must not.
	parser := jsonpath.New("for").AllowMissingKeys(!strings.Contains(path, "[*]"))
	if err := parser.Parse(path); err != nil {
		return test{}, err
	}
	t := test{text: text, unmet: path + " is not set", whole: true}
	if valued {
		t.unmet = path + " is not " + value
	}
	t.holds = func(item objects.Item) bool {
		object := item.Unstructured()
		results, err := parser.FindResults(object.Object)
		if err != nil || len(results) == 0 || len(results[0]) == 0 || isBehind(object) {
			return false
		}
		// kubectl refuses a path with several values. Here each must match.
		for _, result := range results[0] {
			if got := result.Interface(); got == nil || valued && strings.TrimSpace(fmt.Sprint(got)) != strings.TrimSpace(value) {
				return false
			}
		}
		return true
	}
	return t, nil
}

// isBehind reports whether the status is about an earlier spec.
func isBehind(object *unstructured.Unstructured) bool {
	observed, found, _ := unstructured.NestedInt64(object.Object, "status", "observedGeneration")
	return found && observed < object.GetGeneration()
}
