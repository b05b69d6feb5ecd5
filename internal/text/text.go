// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

// Package text makes strings from a cluster safe for terminals and HTTP headers.
package text

import (
	"fmt"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

// maxItemRunes is the length of the longest legal resource name.
const maxItemRunes = 253

// Escape writes whatever is not printable as a Go escape sequence. That covers
// control characters, direction overrides and invalid UTF-8.
func Escape(s string) string {
	return escape(s, func(r rune) bool { return !strconv.IsPrint(r) })
}

// EscapeBlock is Escape for text that may have lines and tabs.
func EscapeBlock(s string) string { return escape(s, Unprintable) }

// Unprintable reports whether r must be escaped in text that may have lines and tabs.
func Unprintable(r rune) bool { return r != '\n' && r != '\t' && !strconv.IsPrint(r) }

func escape(s string, unsafe func(rune) bool) string {
	if utf8.ValidString(s) && !strings.ContainsFunc(s, unsafe) {
		return s
	}
	var b strings.Builder
	for len(s) > 0 {
		r, size := utf8.DecodeRuneInString(s)
		if !unsafe(r) && r != utf8.RuneError {
			b.WriteString(s[:size])
		} else {
			quoted := strconv.Quote(s[:size])
			b.WriteString(quoted[1 : len(quoted)-1])
		}
		s = s[size:]
	}
	return b.String()
}

// EscapeJSON escapes, in encoded JSON, the unprintable characters that the
// encoder lets through. The result decodes to the same value.
func EscapeJSON(encoded []byte) []byte {
	out := make([]byte, 0, len(encoded))
	for _, r := range string(encoded) {
		if r <= '~' || strconv.IsPrint(r) {
			out = utf8.AppendRune(out, r)
			continue
		}
		for _, unit := range utf16.AppendRune(nil, r) {
			out = fmt.Appendf(out, `\u%04x`, unit)
		}
	}
	return out
}

// Cell escapes s, and shortens it if it is longer than any legal name.
func Cell(s string) string {
	if len(s) > maxItemRunes && utf8.RuneCountInString(s) > maxItemRunes {
		s = fmt.Sprintf("%.*s...", maxItemRunes, s)
	}
	return Escape(s)
}

// List joins the first limit items as cells, and counts the rest.
func List(items []string, limit int) string {
	return ListFunc(items, limit, func(s string) string { return s })
}

// ListFunc is List for items that have a name.
func ListFunc[T any](items []T, limit int, name func(T) string) string {
	if len(items) == 0 {
		return "<none>"
	}
	cells := make([]string, min(len(items), limit))
	for i := range cells {
		cells[i] = Cell(name(items[i]))
	}
	list := strings.Join(cells, ",")
	if rest := len(items) - len(cells); rest > 0 {
		list += fmt.Sprintf(" + %d more...", rest)
	}
	return list
}

// Brief is ListFunc for a narrow column: at most three items, and fewer if they are long.
func Brief[T any](items []T, name func(T) string) string {
	const maxWidth = 80
	for limit := 3; limit > 1; limit-- {
		if list := ListFunc(items, limit, name); len(list) <= maxWidth {
			return list
		}
	}
	return ListFunc(items, 1, name)
}

// Count returns a number with its noun, as in "1 type" and "2 types".
func Count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprint(n, " ", noun)
}
