// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

// Package docs checks the manual.
package docs

import (
	"io/fs"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"
)

var (
	repository = os.DirFS("../..")

	codeBlock   = regexp.MustCompile("(?ms)^ *```.*?^ *```")
	link        = regexp.MustCompile(`\]\(([^)\s]+)\)`)
	heading     = regexp.MustCompile(`(?m)^#+ (.*)$`)
	punctuation = regexp.MustCompile(`[^\w -]`)
)

// prose returns a page without its code blocks, where a comment looks like a heading.
func prose(t *testing.T, page string) string {
	data, err := fs.ReadFile(repository, page)
	if err != nil {
		t.Fatal(err)
	}
	return codeBlock.ReplaceAllString(string(data), "")
}

// anchors returns those that GitHub makes of a page's headings.
func anchors(text string) []string {
	var found []string
	for _, match := range heading.FindAllStringSubmatch(text, -1) {
		found = append(found, strings.ReplaceAll(punctuation.ReplaceAllString(strings.ToLower(match[1]), ""), " ", "-"))
	}
	return found
}

func TestLinksResolve(t *testing.T) {
	var pages []string
	for _, pattern := range []string{"*.md", "docs/*/*.md"} {
		matches, err := fs.Glob(repository, pattern)
		if err != nil || len(matches) == 0 {
			t.Fatalf("found no pages for %s: %v", pattern, err)
		}
		pages = append(pages, matches...)
	}
	for _, page := range pages {
		for _, match := range link.FindAllStringSubmatch(prose(t, page), -1) {
			if strings.Contains(match[1], "://") {
				continue
			}
			file, anchor, hasAnchor := strings.Cut(match[1], "#")
			target := page
			if file != "" {
				target = path.Join(path.Dir(page), file)
			}
			if _, err := fs.Stat(repository, target); err != nil {
				t.Errorf("%s links to %s: %v", page, match[1], err)
			} else if hasAnchor && !slices.Contains(anchors(prose(t, target)), anchor) {
				t.Errorf("%s links to %s, which has no such heading", page, match[1])
			}
		}
	}
}
