// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

package cli

import (
	"fmt"
	"strings"

	"github.com/kube-categories/kube-categories/internal/audit/diff"
	"github.com/kube-categories/kube-categories/internal/output"
	"github.com/kube-categories/kube-categories/internal/selection"
	"github.com/kube-categories/kube-categories/internal/selection/spelling"
	"github.com/kube-categories/kube-categories/internal/text"
)

func printMoveHeader(p *output.Printer) error {
	if p.NoHeaders || !p.Format.IsTable() {
		return nil
	}
	return printMoveRow(p, "EVENT", "CATEGORY", "MEMBER", "KIND", "SCOPE")
}

func printMoves(p *output.Printer, speller *spelling.Speller, moves []diff.Move) error {
	for _, m := range moves {
		if err := printMove(p, speller, m); err != nil {
			return err
		}
	}
	return nil
}

func printMove(p *output.Printer, speller *spelling.Speller, m diff.Move) error {
	switch {
	case p.Format.IsTable():
		return printMoveRow(p, m.Event, m.Category, m.Member.Name, m.Member.Kind, scope(m.Member.Namespaced))
	case p.Format != output.Name:
		return output.Record(p, &m)
	}
	if word := speller.Type(m.Member); word != "" {
		return p.Lines(word)
	}
	selection.WarnUnnameable(p.Warn, m.Member)
	return nil
}

// printMoveRow uses fixed widths, since the rows to come are unknown.
func printMoveRow(p *output.Printer, event, category, member, kind, scope string) error {
	line := fmt.Sprintf("%-6s   %-16s   %-40s", event, text.Cell(category), text.Cell(member))
	if p.Format == output.Wide {
		line += fmt.Sprintf("   %-24s   %s", text.Cell(kind), scope)
	}
	return p.Lines(strings.TrimRight(line, " "))
}
