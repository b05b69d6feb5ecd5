// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

package plugin

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync"

	"github.com/spf13/cobra"
	"golang.org/x/sync/errgroup"
	authorizationv1 "k8s.io/api/authorization/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/cli-runtime/pkg/printers"
	authorizationclient "k8s.io/client-go/kubernetes/typed/authorization/v1"

	"github.com/kube-categories/kube-categories/pkg/apis/categories/v1alpha1"
)

// concurrentReviews bounds the load that can-i puts on the main server.
const concurrentReviews = 16

var (
	// requestVerbs are the verbs that discovery advertises.
	requestVerbs = []string{"get", "list", "watch", "create", "update", "patch", "delete", "deletecollection"}
	// policyVerbs exist only in authorization rules.
	policyVerbs = []string{"*", "use", "bind", "escalate", "impersonate", "approve", "sign", "attest"}
)

// accessReport is the JSON output of can-i.
type accessReport struct {
	Verb     string `json:"verb"`
	Category string `json:"category"`
	// Namespace is empty for all namespaces.
	Namespace string   `json:"namespace"`
	Complete  bool     `json:"complete"`
	Members   []access `json:"members"`
}

type access struct {
	v1alpha1.Member `json:",inline"`
	Allowed         bool   `json:"allowed"`
	Reason          string `json:"reason,omitempty"`
}

func (p *plugin) canICommand() *cobra.Command {
	var allNamespaces bool
	cmd := &cobra.Command{
		Use:   "can-i VERB CATEGORY",
		Short: "Check which members of a category you may use",
		Long: `Checks a verb against each member of a category, and exits with 2 if any is denied.
Cluster-scoped members are checked across the cluster. -o name prints the allowed ones.`,
		Example: `  kubectl category can-i list all -n demo
  kubectl category can-i delete all -n demo --as jane`,
		Args: takes(2, 2),
		ValidArgsFunction: func(cmd *cobra.Command, args []string, prefix string) ([]cobra.Completion, cobra.ShellCompDirective) {
			if len(args) == 0 {
				return requestVerbs, cobra.ShellCompDirectiveNoFileComp
			}
			return p.completeCategory(1)(cmd, args, prefix)
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			return p.canI(cmd.Context(), args[0], args[1], allNamespaces)
		},
	}
	cmd.Flags().BoolVarP(&allNamespaces, "all-namespaces", "A", false, "Check access across all namespaces.")
	return cmd
}

func (p *plugin) canI(ctx context.Context, verb, word string, allNamespaces bool) error {
	if !slices.Contains(requestVerbs, verb) && !slices.Contains(policyVerbs, verb) {
		p.warnf("%q is not a known verb%s", verb, didYouMean(verb, requestVerbs))
	}
	snapshot, err := p.snapshot(ctx)
	if err != nil {
		return err
	}
	category, err := findCategory(snapshot, word)
	if err != nil {
		return err
	}
	report := &accessReport{Verb: verb, Category: category.Status.Category, Complete: category.Status.Complete}
	if !allNamespaces {
		if report.Namespace, _, err = p.flags.ToRawKubeConfigLoader().Namespace(); err != nil {
			return err
		}
	}
	if report.Members, err = p.review(ctx, verb, report.Namespace, category.Status.Members); err != nil {
		return err
	}

	table := newTable([]string{"Name", "Scope", "Allowed"}, "Reason")
	var allowed []v1alpha1.Member
	for _, a := range report.Members {
		verdict := "no"
		if a.Allowed {
			verdict, allowed = "yes", append(allowed, a.Member)
		}
		addRow(table, a.Name, scope(a.Namespaced), verdict, cmp.Or(a.Reason, "<none>"))
	}
	p.findings = len(allowed) < len(report.Members)
	return answer[accessReport]{
		data:  report,
		table: table,
		names: func() []string { return p.spellings(snapshot, allowed) },
	}.print(p)
}

// review asks about each member. One rules review would be cheaper, but is
// incomplete on clusters that authorize by webhook.
func (p *plugin) review(ctx context.Context, verb, namespace string, members []v1alpha1.Member) ([]access, error) {
	config, err := p.restConfig()
	if err != nil {
		return nil, err
	}
	config.QPS = -1
	client, err := authorizationclient.NewForConfig(config)
	if err != nil {
		return nil, err
	}

	step, finish := p.progress(len(members))
	defer finish()
	results := make([]access, len(members))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(concurrentReviews)
	for i, m := range members {
		group.Go(func() (err error) {
			defer step()
			results[i], err = reviewOne(ctx, client.SelfSubjectAccessReviews(), verb, namespace, m)
			return err
		})
	}
	return results, group.Wait()
}

func reviewOne(ctx context.Context, client authorizationclient.SelfSubjectAccessReviewInterface, verb, namespace string, m v1alpha1.Member) (access, error) {
	if slices.Contains(requestVerbs, verb) && !slices.Contains(m.Verbs, verb) {
		return access{Member: m, Reason: "the resource does not support " + verb}, nil
	}
	attributes := &authorizationv1.ResourceAttributes{Verb: verb, Group: m.Group, Version: m.Version, Resource: m.Resource}
	// With a namespace, a RoleBinding would seem to grant a cluster-scoped resource.
	if m.Namespaced {
		attributes.Namespace = namespace
	}
	review, err := client.Create(ctx, &authorizationv1.SelfSubjectAccessReview{
		Spec: authorizationv1.SelfSubjectAccessReviewSpec{ResourceAttributes: attributes},
	}, metav1.CreateOptions{})
	if err != nil {
		return access{}, fmt.Errorf("checking access to %q: %w", m.Name, err)
	}
	return access{Member: m, Allowed: review.Status.Allowed, Reason: cmp.Or(review.Status.Reason, review.Status.EvaluationError)}, nil
}

// progress counts steps on one line of a terminal, and does nothing elsewhere.
func (p *plugin) progress(total int) (step, finish func()) {
	if !printers.IsTerminal(p.ErrOut) {
		return func() {}, func() {}
	}
	var (
		mu          sync.Mutex
		done, width int
	)
	step = func() {
		mu.Lock()
		defer mu.Unlock()
		done++
		width, _ = fmt.Fprintf(p.ErrOut, "\rChecked %d of %d", done, total)
	}
	return step, func() { _, _ = fmt.Fprintf(p.ErrOut, "\r%*s\r", width, "") }
}
