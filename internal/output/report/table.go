// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

package report

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/kube-categories/kube-categories/internal/health"
	"github.com/kube-categories/kube-categories/internal/health/verdict"
	"github.com/kube-categories/kube-categories/internal/output"
)

const (
	gap = "  "
	// A cause stands beside its name if most names leave it usualWhy. The others may squeeze it to minWhy.
	usualWhy = 44
	minWhy   = 40
	// whyLines is how many lines a long cause takes. In a narrow column it takes more, to keep as much of its end.
	whyLines = 6
	// belowIndent is that of a cause that stands below its name, and of a log.
	belowIndent = 4
	// maxName is the length of the longest name, with its type and namespace.
	maxName = 2*validation.DNS1123SubdomainMaxLength + validation.DNS1123LabelMaxLength
	// maxLogWidth lets a line of a log wrap a few times.
	maxLogWidth = 300
)

// The columns before the cause.
const (
	namespaceColumn = iota
	nameColumn
	stateColumn
	sinceColumn
	columns
)

type cells [columns]string

// table returns the lines for a terminal. With -o wide each object has one line, and its whole message.
func (d *document) table(p *output.Printer, o Options) []string {
	wide := p.Format == output.Wide
	var listed, unknown []*health.Item
	for _, item := range o.withoutMereWarnings(d.Items) {
		if item.State == verdict.Unknown && !wide && !o.ListUnknown && !p.NoHeaders {
			unknown = append(unknown, item)
		} else {
			listed = append(listed, item)
		}
	}
	rows := arrange(listed, !wide)
	all := make([]cells, len(rows), len(rows)+1)
	for i, r := range rows {
		all[i] = cells{r.namespace(), r.name(), string(r.items[0].State), r.age(o.Now)}
	}
	header := cells{"NAMESPACE", "NAME", "STATE", "SINCE"}
	withNamespace := o.WithNamespace && slices.ContainsFunc(listed, func(item *health.Item) bool { return item.Namespace != "" })
	l := newLayout(append(all, header), withNamespace, p.Width(), wide)

	var out []string
	if !p.NoHeaders && len(rows) > 0 {
		out = l.lines(header, nil)
		if !l.below {
			out = l.lines(header, []string{"WHY"})
		}
	}
	for i, r := range rows {
		why := []string{strings.Join(r.paragraphs(), " ")}
		if !wide {
			why = nil
			for _, paragraph := range r.paragraphs() {
				why = append(why, wrap(paragraph, l.whyWidth)...)
			}
			why = append(why, r.others(l.whyWidth)...)
		}
		out = append(out, l.lines(all[i], why)...)
		for _, line := range r.log() {
			if !wide && utf8.RuneCountInString(line) > maxLogWidth {
				line = fmt.Sprintf("%.*s...", maxLogWidth, line)
			}
			out = append(out, strings.Repeat(" ", belowIndent)+line)
		}
	}
	if p.NoHeaders {
		return out
	} else if len(out) > 0 {
		out = append(out, "")
	}
	return slices.Concat(out, warningLines(d.Items, o.WithNamespace, p.Width(), wide), countByType(unknown, p.Width()), []string{d.Summary.String()})
}

// layout is the widths of a table's columns, each with its gap.
type layout struct {
	widths [columns]int
	// below is set if the causes stand below the names, because most names leave no room beside them.
	below               bool
	whyIndent, whyWidth int
}

func newLayout(all []cells, withNamespace bool, width int, wide bool) layout {
	var l layout
	names := make([]int, len(all))
	for i, row := range all {
		for column, cell := range row {
			if column != namespaceColumn || withNamespace {
				l.widths[column] = max(l.widths[column], utf8.RuneCountInString(cell)+len(gap))
			}
		}
		names[i] = utf8.RuneCountInString(row[nameColumn]) + len(gap)
	}
	others := l.widths[namespaceColumn] + l.widths[stateColumn] + l.widths[sinceColumn]
	if !wide {
		slices.Sort(names)
		room := width - others - minWhy
		l.below = names[len(names)/2] > width-others-usualWhy
		if l.below {
			room = width - others + len(gap)
		}
		fitting, _ := slices.BinarySearch(names, room+1)
		l.widths[nameColumn] = names[max(fitting-1, 0)]
	}
	l.whyIndent = others + l.widths[nameColumn]
	if l.below {
		l.whyIndent = belowIndent
	}
	l.whyWidth = max(width-l.whyIndent, minWhy/2)
	return l
}

// lines gives a name that is too long for its column a line of its own, so that the other columns stay in place.
func (l layout) lines(row cells, why []string) (out []string) {
	if utf8.RuneCountInString(row[nameColumn])+len(gap) > l.widths[nameColumn] {
		out = append(out, l.pad(cells{row[namespaceColumn], row[nameColumn]}))
		row[namespaceColumn], row[nameColumn] = "", ""
	}
	out = append(out, l.pad(row))
	if !l.below && len(why) > 0 {
		out[len(out)-1] += why[0]
		why = why[1:]
	}
	for i := range out {
		out[i] = strings.TrimRight(out[i], " ")
	}
	for _, line := range why {
		out = append(out, strings.Repeat(" ", l.whyIndent)+line)
	}
	return out
}

func (l layout) pad(row cells) string {
	var line strings.Builder
	for column, width := range l.widths {
		if width > 0 {
			fmt.Fprintf(&line, "%-*s", width, row[column])
		}
	}
	return line.String()
}

// wrap breaks s into lines. A word that could be a name stays whole even if it is longer than a line, so that it can be copied.
// Of too many lines it drops the middle, since the start says who reports, and controllers put the cause at the end.
func wrap(s string, width int) []string {
	lines := []string{""}
	for word := range strings.FieldsSeq(s) {
		parts := [][]rune{[]rune(word)}
		if len(parts[0]) > maxName {
			parts = slices.Collect(slices.Chunk(parts[0], width))
		}
		for _, part := range parts {
			switch last := &lines[len(lines)-1]; {
			case *last == "":
				*last = string(part)
			case utf8.RuneCountInString(*last)+1+len(part) <= width:
				*last += " " + string(part)
			default:
				lines = append(lines, string(part))
			}
		}
	}
	if limit := max(whyLines, health.BriefLength/width); len(lines) > limit {
		lines = slices.Replace(lines, 2, len(lines)-limit+3, "[...]")
	}
	return lines
}
