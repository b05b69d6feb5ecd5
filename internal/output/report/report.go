// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

// Package report prints the state of objects, for status and wait.
package report

import (
	"time"

	"github.com/kube-categories/kube-categories/internal/health"
	"github.com/kube-categories/kube-categories/internal/objects"
	"github.com/kube-categories/kube-categories/internal/output"
)

// Options say how a report is printed.
type Options struct {
	// Now is the cluster's time, from which the table counts ages.
	Now           time.Time
	WithNamespace bool
	// ListUnknown gives Unknown objects rows in the table, where they are otherwise counted by type.
	ListUnknown bool
	// ShowReady lists a Ready object that has warnings, which the table otherwise only names in its closing lines.
	ShowReady bool
	// Prefix returns what goes before "/NAME" for -o name, or "" to leave the type out.
	Prefix func(objects.Type) string
}

// document is the JSON output.
type document struct {
	// Complete is false if some type could not be read.
	Complete bool `json:"complete"`
	// Summary counts the objects in each state, whether or not they are among the items.
	Summary health.Summary `json:"summary"`
	Items   []*health.Item `json:"items"`
}

// Print prints a report.
func Print(p *output.Printer, r *health.Report, o Options) error {
	d := &document{Complete: r.Complete, Summary: r.Summary(), Items: append([]*health.Item{}, r.Sorted()...)}
	switch {
	case p.Format.IsTable():
		return p.Lines(d.table(p, o)...)
	case p.Format != output.Name:
		return output.Items(p, d.Items, func(items []*health.Item) *document {
			return &document{Complete: d.Complete, Summary: d.Summary, Items: items}
		})
	}
	var names []string
	for _, item := range o.withoutMereWarnings(d.Items) {
		if prefix := o.Prefix(*item.Type); prefix != "" {
			names = append(names, prefix+"/"+item.Name)
		}
	}
	return p.Lines(names...)
}
