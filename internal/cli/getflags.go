// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

package cli

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/client-go/rest"

	"github.com/kube-categories/kube-categories/internal/cluster"
	"github.com/kube-categories/kube-categories/internal/listing"
	"github.com/kube-categories/kube-categories/internal/objects"
	"github.com/kube-categories/kube-categories/internal/output"
	"github.com/kube-categories/kube-categories/internal/readiness"
	"github.com/kube-categories/kube-categories/internal/selection"
	"github.com/kube-categories/kube-categories/internal/text"
)

// defaultChunkSize is kubectl's.
const defaultChunkSize = 500

type getOptions struct {
	cluster cluster.Cluster
	verbose func() bool

	selection   selection.Selection
	query       objects.Query
	listing     listing.Options
	concurrency concurrency

	allNamespaces, terminating, notReady, count, ignoreForbidden bool
}

func newGetCommand(c cluster.Cluster) *cobra.Command {
	o := &getOptions{cluster: c}
	cmd := &cobra.Command{
		Use:   "get (CATEGORY[,CATEGORY...] | --everything)",
		Short: "List the objects of a category",
		Long: `Lists the objects of categories, as "kubectl get" would, but reads many types at once.
A type that is denied or that fails is named on standard error, and makes the exit code 3.`,
		Example: `  # Unhealthy Crossplane resources
  kubectl category get managed -A --not-ready

  # What "kubectl get all" leaves out
  kubectl category get all --omitted -n team

  # Why won't this namespace go?
  kubectl category get --everything -n team --terminating

  # Follow two categories
  kubectl category get all,knative -n team -w`,
		Args:              takes(0, 1),
		ValidArgsFunction: positional(categories(c).completeList),
	}
	o.verbose = func() bool { return isVerbose(cmd) }
	addSelectionFlags(cmd, c, &o.selection)
	o.concurrency.addFlag(cmd)
	f := cmd.Flags()
	f.BoolVarP(&o.allNamespaces, "all-namespaces", "A", false, "List objects in all namespaces.")
	f.StringVarP(&o.query.LabelSelector, "selector", "l", "", "Take only objects with these labels, such as app=web,tier!=cache.")
	f.StringVar(&o.query.FieldSelector, "field-selector", "", "Take only objects with these fields, such as metadata.name=web.")
	f.BoolVar(&o.terminating, "terminating", false, "Take only objects that are being deleted, and show their finalizers.")
	f.BoolVar(&o.notReady, "not-ready", false, "Take only objects that are not ready, and show why.")
	f.BoolVar(&o.count, "count", false, "Print the number of objects of each type that has any.")
	f.BoolVarP(&o.listing.Watch, "watch", "w", false, "After listing, print each change until interrupted.")
	f.BoolVar(&o.listing.WatchEvents, "output-watch-events", false, "With --watch, print each change's type too.")
	f.StringVar(&o.listing.SortBy, "sort-by", "", "Sort by a JSONPath, such as .metadata.creationTimestamp.")
	f.BoolVar(&o.listing.ShowLabels, "show-labels", false, "Add a column with the labels.")
	f.StringSliceVarP(&o.listing.LabelColumns, "label-columns", "L", nil, "Add a column for each of these labels.")
	f.BoolVar(&o.listing.WithKind, "show-kind", false, "Put the kind before each name, even if there is only one type.")
	f.BoolVar(&o.listing.ShowManagedFields, "show-managed-fields", false, "Keep managedFields in JSON and YAML.")
	f.BoolVar(&o.ignoreForbidden, "ignore-forbidden", false, "Exit with 0 though some types are denied.")
	f.IntVar(&o.query.ChunkSize, "chunk-size", defaultChunkSize, "The most objects in one response. 0 turns paging off.")
	return withOutput(cmd, o.run)
}

// validate refuses what every type would refuse, before any request is made.
func (o *getOptions) validate() error {
	if _, err := labels.Parse(o.query.LabelSelector); err != nil {
		return fmt.Errorf("--selector: %w", err)
	}
	if _, err := fields.ParseSelector(o.query.FieldSelector); err != nil {
		return fmt.Errorf("--field-selector: %w", err)
	}
	l := &o.listing
	switch {
	case o.query.ChunkSize < 0:
		return errors.New("--chunk-size cannot be negative")
	case l.WatchEvents && !l.Watch:
		return errors.New("--output-watch-events needs --watch")
	case l.Watch && l.SortBy != "":
		return errors.New("--watch prints changes as they come, and cannot be used with --sort-by")
	case o.count && (l.Watch || l.SortBy != "" || l.ShowLabels || len(l.LabelColumns) > 0):
		return errors.New("--count prints no objects, and cannot be used with --watch, --sort-by, --show-labels or --label-columns")
	}
	return nil
}

// complete works out how much of each object the flags need.
func (o *getOptions) complete(format output.Format) (err error) {
	q, l := &o.query, &o.listing
	if l.WithNamespace = o.allNamespaces; !o.allNamespaces {
		if q.Namespace, err = o.cluster.Namespace(); err != nil {
			return err
		}
		if problems := rest.IsValidPathSegmentName(q.Namespace); len(problems) > 0 {
			return fmt.Errorf("the namespace %q %s", q.Namespace, strings.Join(problems, ", "))
		}
	}
	q.Table = format.IsTable() && !o.count
	q.Whole = o.notReady || l.SortBy != "" || !o.count && !format.IsTable() && format != output.Name
	if o.terminating {
		l.Columns = append(l.Columns, listing.Column{Name: "Finalizers", Cell: func(object objects.Object) string {
			return text.List(object.GetFinalizers(), len(object.GetFinalizers()))
		}})
	}
	if o.notReady {
		l.Columns = append(l.Columns, listing.Column{Name: "Why", Cell: func(object objects.Object) string {
			if why := whyNotReady(object); why != "" {
				return text.Cell(strings.Join(strings.Fields(why), " "))
			}
			return "<none>"
		}})
	}
	if o.terminating || o.notReady {
		q.Keep = func(object objects.Object) bool {
			return (!o.terminating || object.GetDeletionTimestamp() != nil) && (!o.notReady || whyNotReady(object) != "")
		}
	}
	return nil
}

func whyNotReady(object objects.Object) string {
	return readiness.Why(object.(*unstructured.Unstructured))
}
