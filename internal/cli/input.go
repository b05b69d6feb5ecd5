// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/kube-categories/kube-categories/internal/manifest"
	"github.com/kube-categories/kube-categories/internal/output"
	"github.com/kube-categories/kube-categories/internal/text"
)

// inputFlags name the manifests for lint and diff.
type inputFlags struct {
	options manifest.Options
	cmd     *cobra.Command
}

func addInputFlags(cmd *cobra.Command) *inputFlags {
	f := &inputFlags{cmd: cmd}
	flags, o := cmd.Flags(), &f.options
	flags.StringArrayVarP(&o.Filenames, "filename", "f", nil,
		"Manifest, directory, chart, archive, glob or URL, or - for standard input. May be repeated, or separated by commas.")
	flags.StringArrayVarP(&o.Kustomizations, "kustomize", "k", nil, "Kustomization directory to build, with its remote bases. May be repeated.")
	flags.BoolP("recursive", "R", false, "Accepted as in kubectl. Directories are always read recursively.")
	flags.StringArrayVar(&o.Exclude, "exclude-path", nil, "Glob of files or directories to pass over, such as testdata or 'hack/**/*.json'. May be repeated.")
	flags.StringSliceVar(&o.HelmValues, "values", nil, "Values file for helm, for every chart in the input. May be repeated.")
	flags.StringArrayVar(&o.HelmSet, "set", nil, "KEY=VALUE for helm, for every chart in the input. May be repeated.")
	return f
}

func (f *inputFlags) given() bool { return len(f.options.Filenames)+len(f.options.Kustomizations) > 0 }

func (f *inputFlags) validate() error {
	if !f.given() && len(f.options.Exclude)+len(f.options.HelmValues)+len(f.options.HelmSet) > 0 {
		return errors.New("--exclude-path, --values and --set need files; give them with -f or -k")
	}
	return nil
}

func (f *inputFlags) read(ctx context.Context) (input, error) {
	f.options.Stdin = f.cmd.InOrStdin()
	if flag := f.cmd.Flag("request-timeout"); flag != nil {
		var err error
		if f.options.Timeout, err = clientcmd.ParseTimeout(flag.Value.String()); err != nil {
			return input{}, err
		}
	}
	in, err := manifest.Read(ctx, f.options)
	return input{in}, err
}

// input is what the manifests hold.
type input struct{ *manifest.Input }

func (in input) broken() bool {
	return slices.ContainsFunc(in.Problems, func(p manifest.Problem) bool { return p.Class == manifest.Broken })
}

// explain prints the warnings, and names all that was not checked.
func (in input) explain(console *output.Console) {
	for _, warning := range in.Warnings {
		console.Warnf("%s", warning)
	}
	for _, problem := range in.Problems {
		if problem.Class == manifest.Broken {
			console.Notef("error: %s", problem)
		} else {
			console.Warnf("not checked: %s", problem)
		}
	}
}

// summarize prints the closing line.
func (in input) summarize(console *output.Console) {
	line := fmt.Sprintf("Checked %s in %s", text.Count(len(in.Definitions), "definition"), text.Count(in.Files, "file"))
	sources := sets.New[string]()
	for _, problem := range in.Problems {
		sources.Insert(problem.Source)
	}
	if sources.Len() > 0 {
		line += fmt.Sprintf("; could not check %s of the input", text.Count(sources.Len(), "part"))
	}
	console.Notef("%s.", line)
}
