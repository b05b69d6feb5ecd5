// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

package text

import (
	"strings"
	"testing"
)

func TestCell(t *testing.T) {
	for in, want := range map[string]string{
		"pods":                     "pods",
		"Has Space 日本語":            "Has Space 日本語",
		"\x1b[2J\r\n\t":            `\x1b[2J\r\n\t`,
		"\u009b\u202e\x7f":         `\u009b\u202e\x7f`,
		"\xff":                     `\xff`,
		strings.Repeat("a", 253):   strings.Repeat("a", 253),
		strings.Repeat("語", 10000): strings.Repeat("語", 253) + "...",
	} {
		if got := Cell(in); got != want {
			t.Errorf("Cell(%.20q) = %q, want %q", in, got, want)
		}
	}
}

func TestEscapeJSON(t *testing.T) {
	const in, want = "{\n\"a\": \"語\x7f\u009b\u202e\U000e0001\"}", "{\n" + `"a": "語\u007f\u009b\u202e\udb40\udc01"}`
	if got := string(EscapeJSON([]byte(in))); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestBrief(t *testing.T) {
	long := strings.Repeat("x", 90)
	for _, test := range []struct {
		items []string
		want  string
	}{
		{nil, "<none>"},
		{[]string{"a", "b", "c"}, "a,b,c"},
		{[]string{"a", "b", "c", "d", "e"}, "a,b,c + 2 more..."},
		{[]string{"a", "b", long}, "a,b + 1 more..."},
		{[]string{long, "b"}, long + " + 1 more..."},
	} {
		if got := Brief(test.items, func(s string) string { return s }); got != test.want {
			t.Errorf("Brief(%q) = %q, want %q", test.items, got, test.want)
		}
	}
}
