// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

package cli

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/client-go/rest"

	"github.com/kube-categories/kube-categories/internal/cluster"
	"github.com/kube-categories/kube-categories/internal/objects"
	"github.com/kube-categories/kube-categories/internal/objects/unreadable"
	"github.com/kube-categories/kube-categories/internal/output"
	"github.com/kube-categories/kube-categories/internal/selection"
)

const (
	// defaultChunkSize is kubectl's.
	defaultChunkSize = 500
)

// objectOptions choose the types and the objects of get, status and wait.
type objectOptions struct {
	cluster cluster.Cluster
	verbose func() bool

	selection   selection.Selection
	query       objects.Query
	concurrency concurrency

	allNamespaces, terminating, ignoreForbidden bool
}

func (o *objectOptions) addFlags(cmd *cobra.Command, c cluster.Cluster) {
	o.cluster, o.verbose = c, func() bool { return isVerbose(cmd) }
	cmd.ValidArgsFunction = positional(categories(c).completeList)
	addSelectionFlags(cmd, c, &o.selection)
	o.concurrency.addFlag(cmd)
	f := cmd.Flags()
	f.BoolVarP(&o.allNamespaces, "all-namespaces", "A", false, "Select objects in all namespaces.")
	f.StringVarP(&o.query.LabelSelector, "selector", "l", "", "Select only objects with these labels, such as app=web,tier!=cache.")
	f.StringVar(&o.query.FieldSelector, "field-selector", "", "Select only objects with these fields, such as metadata.name=web.")
	f.BoolVar(&o.terminating, "terminating", false, "Select only objects that are being deleted.")
	f.BoolVar(&o.ignoreForbidden, "ignore-forbidden", false, "Do not fail because of types that you may not list.")
	f.IntVar(&o.query.ChunkSize, "chunk-size", defaultChunkSize, "The most objects in one response, which has fewer if they are large. 0 turns paging off.")
}

// complete refuses what every type would refuse, before any request is made.
func (o *objectOptions) complete() (err error) {
	q := &o.query
	if _, err := labels.Parse(q.LabelSelector); err != nil {
		return fmt.Errorf("--selector: %w", err)
	}
	if _, err := fields.ParseSelector(q.FieldSelector); err != nil {
		return fmt.Errorf("--field-selector: %w", err)
	}
	if q.ChunkSize < 0 {
		return errors.New("--chunk-size cannot be negative")
	}
	if o.terminating {
		q.Keep = func(item objects.Item) bool { return item.Terminating }
	}
	if o.allNamespaces {
		return nil
	}
	o.selection.Namespace, err = o.cluster.Namespace()
	if err != nil {
		return err
	}
	if problems := rest.IsValidPathSegmentName(o.selection.Namespace); len(problems) > 0 {
		return fmt.Errorf("the namespace %q %s", o.selection.Namespace, strings.Join(problems, ", "))
	}
	return nil
}

func (o *objectOptions) client(console *output.Console) (*objects.Client, error) {
	return o.cluster.Objects(int(o.concurrency), func(message string) {
		// Every cluster has deprecated types, such as Endpoints, and the user has not named them.
		if !o.selection.Everything || !strings.Contains(message, " is deprecated") {
			console.Warn(message)
		}
	})
}

func (o *objectOptions) unreadable(console *output.Console) *unreadable.Report {
	return &unreadable.Report{Warn: console.Warn, Note: console.Note, Verbose: o.verbose(), IgnoreForbidden: o.ignoreForbidden}
}
