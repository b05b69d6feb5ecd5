// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

package plugin

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"go.yaml.in/yaml/v2"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/cli-runtime/pkg/printers"

	"github.com/kube-categories/kube-categories/internal/text"
	"github.com/kube-categories/kube-categories/pkg/apis/categories/v1alpha1"
	"github.com/kube-categories/kube-categories/pkg/catalog"
)

// format is the value of --output. Empty means a table.
type format string

const (
	formatWide format = "wide"
	formatJSON format = "json"
	formatYAML format = "yaml"
	formatName format = "name"
)

var formats = []string{string(formatWide), string(formatJSON), string(formatYAML), string(formatName)}

func (f *format) String() string { return string(*f) }
func (f *format) Type() string   { return "format" }

func (f *format) Set(value string) error {
	if value != "" && !slices.Contains(formats, value) {
		return fmt.Errorf("must be one of %s", strings.Join(formats, ", "))
	}
	*f = format(value)
	return nil
}

func (p *plugin) addOutputFlags(cmd *cobra.Command) {
	cmd.Flags().VarP(&p.format, "output", "o", "Output format: "+strings.Join(formats, ", ")+".")
	cmd.Flags().BoolVar(&p.noHeaders, "no-headers", false, "Do not print the table's header.")
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc("output", cobra.FixedCompletions(formats, cobra.ShellCompDirectiveNoFileComp)))
}

// answer is a command's result in each output format.
type answer[T any] struct {
	data  *T
	table *metav1.Table
	names func() []string
	// none is said on standard error in place of an empty table.
	none string
}

func (a answer[T]) print(p *plugin) error {
	switch p.format {
	case formatJSON:
		return writeJSON(p.Out, a.data, "    ")
	case formatYAML:
		return writeYAML(p.Out, a.data, "")
	case formatName:
		for _, name := range a.names() {
			if _, err := fmt.Fprintln(p.Out, text.Escape(name)); err != nil {
				return err
			}
		}
		return nil
	default:
		if len(a.table.Rows) == 0 {
			_, err := fmt.Fprintln(p.ErrOut, a.none)
			return err
		}
		options := printers.PrintOptions{Wide: p.format == formatWide, NoHeaders: p.noHeaders}
		return printers.NewTablePrinter(options).PrintObj(a.table, p.Out)
	}
}

func writeJSON[T any](w io.Writer, data T, indent string) error {
	var buf bytes.Buffer
	encoder := json.NewEncoder(&buf)
	encoder.SetIndent("", indent)
	if err := encoder.Encode(data); err != nil {
		return err
	}
	_, err := w.Write(text.EscapeJSON(buf.Bytes()))
	return err
}

// writeYAML prints what kubectl would. kubectl's converter is not used, because
// it parses the JSON as YAML and so fails on some control characters.
func writeYAML[T any](w io.Writer, data *T, separator string) error {
	fields, err := runtime.DefaultUnstructuredConverter.ToUnstructured(data)
	if err != nil {
		return err
	}
	out, err := yaml.Marshal(fields)
	if err == nil {
		_, err = fmt.Fprintf(w, "%s%s", separator, out)
	}
	return err
}

// newTable returns an empty table. The wide columns show only with -o wide.
func newTable(columns []string, wide ...string) *metav1.Table {
	table := &metav1.Table{}
	for i, name := range slices.Concat(columns, wide) {
		column := metav1.TableColumnDefinition{Name: name, Type: "string"}
		if i >= len(columns) {
			column.Priority = 1
		}
		table.ColumnDefinitions = append(table.ColumnDefinitions, column)
	}
	return table
}

func addRow(table *metav1.Table, cells ...string) {
	var row metav1.TableRow
	for _, cell := range cells {
		row.Cells = append(row.Cells, text.Cell(cell))
	}
	table.Rows = append(table.Rows, row)
}

func scope(namespaced bool) string {
	if namespaced {
		return "namespaced"
	}
	return "CLUSTER-WIDE"
}

func listType(kind string) metav1.TypeMeta {
	return metav1.TypeMeta{APIVersion: v1alpha1.SchemeGroupVersion.String(), Kind: kind}
}

// spellings returns words that take kubectl to the members, whatever categories exist.
func (p *plugin) spellings(snapshot *catalog.Snapshot, members []v1alpha1.Member) []string {
	var words []string
	for _, m := range members {
		word := m.Name
		if category := snapshot.Category(word); category != nil {
			if i := slices.IndexFunc(category.Status.Shadows, func(s v1alpha1.Shadow) bool { return s.Name == m.Name }); i >= 0 {
				word = category.Status.Shadows[i].SafeName
			}
		}
		// An illegal name such as "x,secrets" would smuggle other words into a command line.
		if r := snapshot.Resources.Get(m.Name); word == "" || r == nil || r.Status.Group != m.Group {
			p.warnf("leaving out %s, which cannot be named safely to kubectl", text.Cell(m.Name))
			continue
		}
		words = append(words, word)
	}
	return words
}
