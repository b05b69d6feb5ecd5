// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

package e2e

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/kube-categories/kube-categories/test/harness"
)

var (
	recordedExample = regexp.MustCompile("(?s)<!-- recording: (\\S+) -->\n```console\n\\$ kubectl ([^\n]+)\n(.*?)```")
	sinceCell       = regexp.MustCompile(` (\d+[hms])+ `)
)

// testGuides runs each example in the guides on the recording that it names.
func testGuides(t *testing.T, e *env) {
	pages, err := filepath.Glob(harness.Path("docs/guides/*.md"))
	e.ok(err)
	var examples [][]string
	for _, page := range pages {
		text, err := os.ReadFile(page)
		e.ok(err)
		examples = append(examples, recordedExample.FindAllStringSubmatch(string(text), -1)...)
	}
	if len(examples) < 3 {
		t.Fatalf("found only %d examples", len(examples))
	}
	// Ages differ, and with them the places where lines are broken.
	essence := func(table string) string {
		return strings.Join(strings.Fields(sinceCell.ReplaceAllString(table, " ")), "")
	}
	for _, example := range examples {
		t.Run(example[1], func(t *testing.T) {
			e := e.within(t)
			e.replay(example[1])
			if got := e.try(example[2]).stdout; essence(got) != essence(example[3]) {
				t.Errorf("kubectl %s prints:\n%s", example[2], got)
			}
		})
	}
}
