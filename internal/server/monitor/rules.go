// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

package monitor

import (
	"errors"
	"slices"

	"k8s.io/klog/v2"

	"github.com/kube-categories/kube-categories/internal/health/verdict"
	"github.com/kube-categories/kube-categories/pkg/discovery"
)

// rules are the administrator's, with what is wrong with them. A bad rule must
// not stop the server, whose absence harms the whole cluster.
type rules struct {
	*verdict.Rulebook
	// unusable is why a file could not be read. No object is judged then.
	unusable error
	// misspelled names the rules that miss a type narrowly, so that its objects are judged without them.
	misspelled error
	warnings   []string
}

func readRules(files []string) *rules {
	r := &rules{Rulebook: verdict.NewRulebook()}
	for _, file := range files {
		r.unusable = errors.Join(r.unusable, r.AddFile(file))
	}
	if r.unusable != nil {
		klog.ErrorS(r.unusable, "Cannot use the rules, so no objects are counted")
	}
	return r
}

// check compares the rules with the cluster's types, and logs each new warning.
func (r *rules) check(doc *discovery.Document) {
	warnings, err := r.CheckRules(doc)
	for _, warning := range warnings {
		if !slices.Contains(r.warnings, warning) {
			klog.InfoS("A rule has no effect", "warning", warning)
		}
	}
	r.warnings, r.misspelled = warnings, err
}

func (r *rules) err() error { return errors.Join(r.unusable, r.misspelled) }
