// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

package explain

import (
	"cmp"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/yaml"

	"github.com/kube-categories/kube-categories/internal/health"
	"github.com/kube-categories/kube-categories/internal/health/verdict"
	"github.com/kube-categories/kube-categories/internal/objects"
	"github.com/kube-categories/kube-categories/test/recorded"
)

// testCase is an entry of testdata/CHECK.yaml, where T+N is a time in seconds, and T+3600 is now.
type testCase struct {
	Name    string
	Subject map[string]any
	// Objects are in the namespace "shop", with their names as UIDs.
	Objects []map[string]any
	// Events are about the subject, unless they say otherwise.
	Events []struct{ About, Container, Type, Reason, Message, First, Last string }
	// Denied are the resources that may not be read.
	Denied []string
	// Want is the subject's state and cause, and empty if the check must find nothing.
	// " (repairable)" and " (unproven)" follow it, and each warning follows as " ! REASON: MESSAGE".
	Want string
}

var apiVersions = map[string]string{
	"Deployment": "apps/v1", "ReplicaSet": "apps/v1", "StatefulSet": "apps/v1", "DaemonSet": "apps/v1", "Job": "batch/v1", "CronJob": "batch/v1",
	"Ingress": "networking.k8s.io/v1", "IngressClass": "networking.k8s.io/v1", "EndpointSlice": "discovery.k8s.io/v1", "StorageClass": "storage.k8s.io/v1",
	"Rollout": "argoproj.io/v1alpha1", "Experiment": "argoproj.io/v1alpha1", "AnalysisRun": "argoproj.io/v1alpha1",
	"Certificate": "cert-manager.io/v1", "CertificateRequest": "cert-manager.io/v1", "Order": "acme.cert-manager.io/v1",
}

var caseNow = time.Date(2026, 1, 1, 1, 0, 0, 0, time.UTC)

func casesOf(t *testing.T, c *check) (cases []testCase) {
	t.Helper()
	data, err := os.ReadFile("testdata/" + c.name + ".yaml")
	if err != nil {
		t.Fatal(err)
	}
	data = regexp.MustCompile(`T\+\d+`).ReplaceAllFunc(data, func(match []byte) []byte {
		seconds, _ := strconv.Atoi(string(match[2:]))
		return []byte(strconv.Quote(caseNow.Add(time.Duration(seconds-3600) * time.Second).Format(time.RFC3339)))
	})
	if err := yaml.Unmarshal(data, &cases); err != nil {
		t.Fatal(err)
	}
	return cases
}

// objects returns the subject first.
func (c testCase) objects(namespace string) (all []*unstructured.Unstructured) {
	add := func(fields map[string]any) {
		o := (&unstructured.Unstructured{Object: fields}).DeepCopy()
		o.SetAPIVersion(cmp.Or(o.GetAPIVersion(), apiVersions[o.GetKind()], "v1"))
		o.SetName(cmp.Or(o.GetName(), "web"))
		o.SetUID(types.UID(o.GetName()))
		if !slices.Contains([]string{"Node", "StorageClass", "IngressClass", "PersistentVolume"}, o.GetKind()) {
			o.SetNamespace(namespace)
		}
		all = append(all, o)
	}
	add(c.Subject)
	for _, fields := range c.Objects {
		add(fields)
	}
	for i, e := range c.Events {
		kind, name, _ := strings.Cut(cmp.Or(e.About, all[0].GetKind()+"/"+all[0].GetName()), "/")
		add(map[string]any{
			"kind": "Event", "metadata": map[string]any{"name": fmt.Sprint("event-", i)}, "type": cmp.Or(e.Type, "Warning"),
			"involvedObject": map[string]any{"kind": kind, "name": name, "uid": name, "fieldPath": "spec.containers{" + e.Container + "}"},
			"reason":         e.Reason, "message": e.Message, "firstTimestamp": cmp.Or(e.First, e.Last), "lastTimestamp": e.Last,
		})
		all[len(all)-1].SetNamespace(cmp.Or(all[0].GetNamespace(), "default"))
	}
	return all
}

func find(r *health.Report, o *unstructured.Unstructured) *health.Item {
	return r.Items[health.Key{UID: o.GetUID(), Kind: o.GetKind(), Namespace: o.GetNamespace(), Name: o.GetName()}]
}

// TestChecks runs each check on its cases, and proves that it reads just what it declares.
func TestChecks(t *testing.T) {
	for _, c := range slices.Concat(deciding, explaining) {
		t.Run(c.name, func(t *testing.T) {
			read, outcomes := sets.New[*query](), sets.New[bool]()
			for _, tc := range casesOf(t, c) {
				all := tc.objects("shop")
				f := newFixture(t, &recorded.Recording{Objects: all, Recorded: caseNow})
				item := find(f.collect(t), all[0])
				f.deny(tc.Denied...)
				fetcher := &fetcher{Explainer: f.Explainer, namespaces: sets.New("shop", "default", "")}
				cache := newCache(f.judge, func(q *query, namespace string, each func(objects.Item)) bool {
					return fetcher.list(t.Context(), q, namespace, each)
				})
				cache.allows = func(reader *check, q *query) bool {
					if !reader.declares(q) {
						t.Errorf("%s: %s reads %s without declaring it", tc.Name, reader.name, q.member.Name)
					}
					if reader == c {
						read.Insert(q)
					}
					return true
				}
				found := firstFinding(subjectOf(item), []*check{c}, cache)

				got := ""
				if found != nil {
					found.apply(item)
					got = describeItem(item)
				}
				if outcomes.Insert(tc.Want == ""); got != tc.Want {
					t.Errorf("%s:\n got %q\nwant %q\nalone it is %v", tc.Name, got, tc.Want, item.Own)
				}
				if item.State != item.Own.State && !Decides(item) {
					t.Errorf("%s: the state changed, though no check decides it", tc.Name)
				}
				// With all the checks, no other may hide this one's finding.
				if tc.Want != "" {
					items := []*health.Item{item}
					f.Decide(t.Context(), items)
					// A finding that only marks the item leaves it to be explained further.
					if len(found.evidence) > 0 || slices.Contains(explaining, c) {
						f.Explain(t.Context(), items)
					}
					if describeItem(item) != tc.Want {
						t.Errorf("%s: with all checks it is %q", tc.Name, describeItem(item))
					}
				}
			}
			for _, q := range c.reads {
				if !read.Has(q) {
					t.Errorf("it declares %s (%s), which no case makes it read", q.member.Name, q.fields)
				}
			}
			if outcomes.Len() < 2 {
				t.Error("it needs cases with a finding, and cases without")
			}
		})
	}
}

// spread returns the first case of a check, some times over in each of some namespaces.
func spread(t *testing.T, c *check, namespaces, copies int) (*fixture, []*health.Item) {
	t.Helper()
	tc, r := casesOf(t, c)[0], &recorded.Recording{}
	for n := range namespaces {
		all := tc.objects(fmt.Sprint("team-", n))
		for i := 1; i < copies; i++ {
			another := all[0].DeepCopy()
			another.SetName(fmt.Sprint("copy-", i))
			all = append(all, another)
		}
		r.Objects = append(r.Objects, all...)
	}
	f := newFixture(t, r)
	return f, f.collect(t, c.types...).Sorted()
}

func TestRequestsDoNotGrowWithObjects(t *testing.T) {
	for _, c := range []struct{ namespaces, copies, want int }{{1, 1, 1}, {3, 40, 3}, {60, 2, manyNamespaces + 1}} {
		f, items := spread(t, &running, c.namespaces, c.copies)
		f.Decide(t.Context(), items)
		if f.Explain(t.Context(), items); len(f.requests) != c.want {
			t.Errorf("%+v: got %d requests", c, len(f.requests))
		}
		for _, item := range items {
			if item.Reason != "Unhealthy" {
				t.Fatalf("%+v: %s/%s is %s", c, item.Namespace, item.Name, describeItem(item))
			}
		}
	}
}

func TestRightsInEachNamespaceAreEnough(t *testing.T) {
	f, items := spread(t, &ingressBackends, 2*manyNamespaces, 1)
	f.status = func(_, namespace string) int { return map[string]int{"": http.StatusForbidden}[namespace] }
	if failures := f.Decide(t.Context(), items); len(failures) > 0 || slices.ContainsFunc(items, func(i *health.Item) bool { return i.State != verdict.Failed }) {
		t.Errorf("not all have failed: %v", failures)
	}
}

func TestDecideStartsOverAndReportsFailures(t *testing.T) {
	f, items := spread(t, &ingressBackends, 1, 1)
	for _, c := range []struct {
		code, failures int
		want           verdict.State
	}{{0, 0, verdict.Failed}, {http.StatusForbidden, 0, verdict.Ready}, {http.StatusInternalServerError, 1, verdict.Ready}, {0, 0, verdict.Failed}} {
		f.status = func(string, string) int { return c.code }
		if failures := f.Decide(t.Context(), items); len(failures) != c.failures || items[0].State != c.want {
			t.Errorf("%+v: got %s and %v", c, items[0].State, failures)
		}
	}
}

func TestAUsersRuleOverrulesTheChecks(t *testing.T) {
	f, items := spread(t, &ingressBackends, 1, 1)
	items[0].Own.ByUser = true
	if f.Decide(t.Context(), items); items[0].State != verdict.Ready || Decides(items[0]) || len(f.requests) > 0 {
		t.Errorf("got %s after %d requests", describeItem(items[0]), len(f.requests))
	}
}

func TestAUsersRuleForPodsHoldsForTheirWorkload(t *testing.T) {
	path, rules := filepath.Join(t.TempDir(), "rules.yaml"), verdict.NewRulebook()
	if err := os.WriteFile(path, []byte(`[{apiVersion: v1, kind: Pod, current: "true"}]`), 0o600); err != nil {
		t.Fatal(err)
	}
	if err := rules.AddFile(path); err != nil {
		t.Fatal(err)
	}
	f := newFixture(t, &recorded.Recording{Objects: casesOf(t, &crashingPods)[0].objects("shop"), Recorded: caseNow})
	items := f.collect(t, "deployments.apps").Sorted()
	for book, want := range map[*verdict.Rulebook]verdict.State{verdict.NewRulebook(): verdict.Failed, rules: verdict.Ready} {
		f.judgeBy(book)
		if f.Decide(t.Context(), items); items[0].State != want {
			t.Errorf("got %s, want %s", describeItem(items[0]), want)
		}
	}
}

func TestNothingIsReadForHealthyPodsAndWorkloads(t *testing.T) {
	f := newFixture(t, &recorded.Recording{Objects: testCase{
		Subject: map[string]any{"kind": "Pod", "status": map[string]any{"phase": "Succeeded"}},
		Objects: []map[string]any{{"kind": "ConfigMap"}, {"kind": "Service"}},
	}.objects("shop")})
	items := f.collect(t).Sorted()
	f.Decide(t.Context(), items)
	f.Explain(t.Context(), items)
	if f.AddLogs(t.Context(), items); len(f.requests) > 0 || slices.ContainsFunc(items, Decides) {
		t.Errorf("got %d requests", len(f.requests))
	}
}

func TestOnlyTheMetadataOfSecretsIsRead(t *testing.T) {
	for _, c := range slices.Concat(deciding, explaining) {
		if slices.ContainsFunc(c.reads, func(q *query) bool { return q.member.Name == "secrets" && !q.metadataOnly }) {
			t.Errorf("%s reads whole Secrets", c.name)
		}
	}
}

func TestOneLogForEachCause(t *testing.T) {
	f, items := spread(t, &crash, 3, 5)
	f.recording.Logs = map[string]string{"copy-1/app/previous": strings.Repeat("old\n", 100) + strings.Repeat("x", 1<<20) + "\r\nlast"}
	for want, denied := range map[string][]string{strings.Repeat("old\n", logLines-2) + strings.Repeat("x", 1024) + "\nlast": nil, "you may not read it": {"pods"}} {
		f.deny(denied...)
		f.Decide(t.Context(), items)
		f.Explain(t.Context(), items)
		f.requests = nil
		f.AddLogs(t.Context(), items)
		if log := items[0].Evidence[len(items[0].Evidence)-1]; len(f.requests) != 1 || log.Message != want {
			t.Errorf("got %d requests and %+v", len(f.requests), log)
		}
	}
}

func TestTwoCommandsInOneImageAreTwoCauses(t *testing.T) {
	crashing := func(name, command string) map[string]any {
		return map[string]any{
			"kind": "Pod", "metadata": map[string]any{"name": name},
			"spec":   map[string]any{"containers": []any{map[string]any{"name": "app", "image": "shop:1", "args": []any{command}}}},
			"status": map[string]any{"containerStatuses": []any{map[string]any{"name": "app", "state": map[string]any{"terminated": map[string]any{"exitCode": 1.0}}}}},
		}
	}
	tc := testCase{Subject: crashing("a", "serve"), Objects: []map[string]any{crashing("b", "serve"), crashing("c", "migrate")}}
	f := newFixture(t, &recorded.Recording{Objects: tc.objects("shop")})
	if out, _ := f.answer(t, f.collect(t), true); !strings.Contains(out, "pod/a +1 more") || !strings.Contains(out, "Log of c/app") {
		t.Errorf("got:\n%s", out)
	}
}

func TestLongDenialKeepsWhoDenied(t *testing.T) {
	tc := casesOf(t, &podCreation)[0]
	tc.Events[0].Message += strings.Repeat(`, runAsNonRoot != true (container "app" must set securityContext.runAsNonRoot=true)`, 8)
	f := newFixture(t, &recorded.Recording{Objects: tc.objects("shop")})
	if out, _ := f.answer(t, f.collect(t), false); !strings.Contains(out, "PodSecurity") || !strings.Contains(out, "baseline:latest") {
		t.Errorf("got:\n%s", out)
	}
}
