// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

package selection

import (
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/kube-categories/kube-categories/internal/cluster"
	configv1alpha1 "github.com/kube-categories/kube-categories/pkg/apis/config/v1alpha1"
	"github.com/kube-categories/kube-categories/pkg/catalog"
	"github.com/kube-categories/kube-categories/pkg/discovery"
)

func group(name string, resources ...discovery.Resource) discovery.GroupVersion {
	return discovery.GroupVersion{Group: name, Version: "v1", Resources: resources, Unavailable: len(resources) == 0}
}

func resource(plural string, categories ...string) discovery.Resource {
	return discovery.Resource{Plural: plural, Namespaced: true, Verbs: []string{"list"}, Categories: categories}
}

// reading has a few types and definitions, beside the groups that are down.
func reading(unread error, down ...string) cluster.Reading {
	doc := &discovery.Document{DefinitionsErr: unread, GroupVersions: []discovery.GroupVersion{
		group("", resource("pods", "all"), resource("secrets"), discovery.Resource{Plural: "bindings", Verbs: []string{"create"}}),
		group("a.io", resource("takos", "managed"), resource("ikas")),
		group("b.io", resource("pods"), resource("ikas")),
	}}
	for _, name := range down {
		doc.GroupVersions = append(doc.GroupVersions, group(name))
	}
	for name, include := range map[string][]string{"data.acme": {"secrets"}, "big.acme": slices.Repeat([]string{"0?"}, 1<<18)} {
		d := configv1alpha1.CategoryDefinition{Spec: configv1alpha1.CategoryDefinitionSpec{Include: include}}
		d.Name = name
		doc.Definitions = append(doc.Definitions, d)
	}
	return cluster.Reading{Snapshot: catalog.Build(doc, nil, time.Now())}
}

func outcome(err error) string {
	if _, maybe := errors.AsType[cluster.MaybeAbsentError](err); maybe {
		return "uncertain"
	} else if err != nil {
		return "error"
	}
	return ""
}

func TestSelection(t *testing.T) {
	whole, outage := reading(nil), reading(nil, "c.io")
	metrics, unread := reading(nil, "metrics.k8s.io", "custom.metrics.k8s.io"), reading(errors.New("etcd is down"))
	type answers struct {
		types, check, missing string
		warns, incomplete     bool
	}
	for name, test := range map[string]struct {
		r       cluster.Reading
		words   string
		groups  Globs
		omitted bool
		want    answers
	}{
		"mixed words":        {r: whole, words: "managed,pods,data.acme,all", want: answers{types: "pods secrets takos.a.io"}},
		"what they omit":     {r: whole, words: "managed,pods,data.acme,bindings", omitted: true, want: answers{types: "ikas.a.io ikas.b.io pods.b.io"}},
		"an unknown word":    {r: whole, words: "all,x.y", want: answers{types: "pods", check: "error", missing: "error"}},
		"an ambiguous word":  {r: whole, words: "ikas", want: answers{types: "ikas.a.io ikas.b.io", check: "error"}},
		"an unlistable type": {r: whole, words: "bindings", want: answers{check: "error"}},

		"an outage":                   {r: outage, words: "all", want: answers{types: "pods", incomplete: true}},
		"unknown in an outage":        {r: outage, words: "x,all", want: answers{types: "pods", missing: "uncertain", warns: true, incomplete: true}},
		"omitted by what is unknown":  {r: outage, words: "x", omitted: true, groups: Globs{"c.io"}, want: answers{check: "uncertain", missing: "uncertain", incomplete: true}},
		"the core group is down":      {r: reading(nil, ""), words: "managed", groups: Globs{"core"}, want: answers{incomplete: true}},
		"metrics are down":            {r: metrics, words: "all", want: answers{types: "pods"}},
		"unknown while they are":      {r: metrics, words: "x", want: answers{check: "error", missing: "error"}},
		"a group that is left out":    {r: outage, words: "managed", groups: Globs{"a.*"}, want: answers{types: "takos.a.io"}},
		"unknown beside such a group": {r: outage, words: "x", groups: Globs{"a.*"}, want: answers{check: "error", missing: "error"}},

		"unread, and not named":        {r: unread, words: "all,takos.a.io", want: answers{types: "pods takos.a.io"}},
		"unread, and without a dot":    {r: unread, words: "x", want: answers{check: "error", missing: "error"}},
		"unread, and perhaps named":    {r: unread, words: "x.y", want: answers{missing: "uncertain", warns: true, incomplete: true}},
		"unread, and metrics are down": {r: reading(errors.New("no"), "metrics.k8s.io"), words: "x.y", want: answers{missing: "uncertain", warns: true, incomplete: true}},
		"read earlier":                 {r: unread, words: "data.acme", want: answers{types: "secrets", warns: true, incomplete: true}},
		"too costly":                   {r: whole, words: "big.acme", want: answers{warns: true, incomplete: true}},
	} {
		s := Selection{Filter: Filter{Groups: test.groups}, Omitted: test.omitted}
		if err := s.Parse([]string{test.words}); err != nil {
			t.Fatal(err)
		}
		var stderr strings.Builder
		warn := func(line string) { stderr.WriteString(line) }
		got := answers{check: outcome(s.Check(test.r, warn, warn)), missing: outcome(s.Missing(test.r)), incomplete: !s.Complete(test.r)}
		types := s.Types(test.r)
		for _, chosen := range types {
			got.types = strings.TrimSpace(got.types + " " + chosen.Name)
		}
		if got.warns = stderr.Len() > 0; got != test.want {
			t.Errorf("%s: got %+v, want %+v\n%s", name, got, test.want, &stderr)
		}
	}
}
