// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

package output

import (
	"bytes"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v2"
	"sigs.k8s.io/yaml/kyaml"

	"github.com/kube-categories/kube-categories/internal/text"
)

// marshalYAML returns what kubectl would print, with unprintable characters
// escaped. kubectl's converter parses JSON as YAML, and so fails on some of them.
func marshalYAML(fields map[string]any) (string, error) {
	// Only a double-quoted string can hold escapes, and the encoder has no option
	// to choose that style. It does choose it for a NUL, which is taken out again.
	mark := rand.Text()
	encoded, err := yaml.Marshal(mapStrings(fields, func(s string) string {
		if utf8.ValidString(s) && strings.ContainsFunc(s, text.Unprintable) {
			return "\x00" + mark + s
		}
		return s
	}))
	if err != nil {
		return "", err
	}
	var out strings.Builder
	for _, r := range strings.ReplaceAll(string(encoded), `\0`+mark, "") {
		switch {
		case !text.Unprintable(r):
			out.WriteRune(r)
		case r > 0xffff:
			fmt.Fprintf(&out, `\U%08X`, r)
		default:
			fmt.Fprintf(&out, `\u%04X`, r)
		}
	}
	return out.String(), nil
}

// marshalKYAML needs no such care, since KYAML quotes every string and escapes what is not printable.
func marshalKYAML(fields map[string]any) (string, error) {
	encoded, err := json.Marshal(fields)
	if err != nil {
		return "", err
	}
	var out strings.Builder
	err = new(kyaml.Encoder).FromYAML(bytes.NewReader(text.EscapeJSON(encoded)), &out)
	return out.String(), err
}
