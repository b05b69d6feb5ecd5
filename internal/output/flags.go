// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

package output

import (
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"k8s.io/cli-runtime/pkg/genericclioptions"
	"k8s.io/kubectl/pkg/cmd/get"
)

// Format is a kind of output.
type Format string

// The formats. Template stands for jsonpath and go-template.
const (
	Table         Format = ""
	Wide          Format = "wide"
	JSON          Format = "json"
	YAML          Format = "yaml"
	KYAML         Format = "kyaml"
	Name          Format = "name"
	Template      Format = "template"
	CustomColumns Format = "custom-columns"
)

// IsTable reports whether the format is a table with the command's own columns.
func (f Format) IsTable() bool { return f == Table || f == Wide }

var (
	plainFormats    = []string{string(Wide), string(JSON), string(YAML), string(Name), string(KYAML)}
	templateFormats = []string{"jsonpath=", "jsonpath-as-json=", "jsonpath-file=", "go-template=", "go-template-file=", "custom-columns=", "custom-columns-file="}
	formatList      = strings.ReplaceAll(strings.Join(slices.Concat(plainFormats, templateFormats), ", "), "=", "=...")
)

// Flags are the output flags of one command.
type Flags struct {
	format    string
	noHeaders bool
	templates *genericclioptions.KubeTemplatePrintFlags
}

// AddFlags gives a command the output flags.
func AddFlags(cmd *cobra.Command) *Flags {
	f := &Flags{templates: genericclioptions.NewKubeTemplatePrintFlags()}
	cmd.Flags().StringVarP(&f.format, "output", "o", "", "Output format: "+formatList)
	cmd.Flags().BoolVar(&f.noHeaders, "no-headers", false, "Do not print the table's header.")
	f.templates.AddFlags(cmd)
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc("output", completeFormat))
	return f
}

func completeFormat(_ *cobra.Command, _ []string, prefix string) ([]cobra.Completion, cobra.ShellCompDirective) {
	formats := slices.DeleteFunc(slices.Concat(plainFormats, templateFormats), func(format string) bool { return !strings.HasPrefix(format, prefix) })
	if len(formats) > 0 && strings.HasSuffix(formats[0], "=") {
		return formats, cobra.ShellCompDirectiveNoFileComp | cobra.ShellCompDirectiveNoSpace
	}
	return formats, cobra.ShellCompDirectiveNoFileComp
}

// ToPrinter checks the flags, templates included, and returns their Printer.
func (f *Flags) ToPrinter(console *Console) (*Printer, error) {
	p := &Printer{Console: console, Format: Format(f.format), NoHeaders: f.noHeaders}
	template := *f.templates.TemplateArgument
	var err error
	switch {
	case f.format == "" && template != "":
		p.Format = Template
		p.template, err = f.templates.ToPrinter("go-template")
	case f.format == "" || slices.Contains(plainFormats, f.format):
	case strings.HasPrefix(f.format, string(CustomColumns)):
		p.Format = CustomColumns
		p.template, err = (&get.CustomColumnsPrintFlags{NoHeaders: f.noHeaders, TemplateArgument: template}).ToPrinter(f.format)
	default:
		p.Format = Template
		p.template, err = f.templates.ToPrinter(f.format)
	}
	source := f.format + template
	if file, ok := strings.CutPrefix(strings.Replace(source, "go-template-file", "templatefile", 1), "templatefile"); ok {
		content, _ := os.ReadFile(strings.TrimPrefix(file, "=")) // The printer has read it, or failed.
		source = string(content)
	}
	p.decodes = strings.Contains(source, "base64decode")
	if genericclioptions.IsNoCompatiblePrinterError(err) {
		err = fmt.Errorf("--output %q must be one of %s", f.format, formatList)
	}
	return p, err
}
