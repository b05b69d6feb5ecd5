// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

package report

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"
	"time"

	gocmp "github.com/google/go-cmp/cmp"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/kube-categories/kube-categories/internal/health"
	"github.com/kube-categories/kube-categories/internal/health/verdict"
	"github.com/kube-categories/kube-categories/internal/objects"
	"github.com/kube-categories/kube-categories/internal/output"
	"github.com/kube-categories/kube-categories/pkg/apis/categories/v1alpha1"
)

var now = time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)

// item is an object whose UID is its name.
func item(kind, name, owner string, state verdict.State, why string) *health.Item {
	t := &objects.Type{Member: v1alpha1.Member{Name: strings.ToLower(kind) + "s", Kind: kind}}
	reason, message, _ := strings.Cut(why, ": ")
	i := &health.Item{Type: t, Kind: kind, Namespace: "shop", Name: name, UID: types.UID(name), State: state, Reason: reason, Message: message, Since: metav1.NewTime(now.Add(-time.Hour))}
	if owner != "" {
		i.Owner = &health.Owner{UID: types.UID(owner)}
	}
	return i
}

func tableOf(format output.Format, withNamespace bool, items ...*health.Item) string {
	report := document{Items: items}
	for _, item := range items {
		*report.Summary.Count(item.State)++
	}
	p := &output.Printer{Console: output.NewConsole(io.Discard, io.Discard), Format: format}
	return strings.Join(report.table(p, Options{Now: now, WithNamespace: withNamespace}), "\n")
}

func in(namespace string, i *health.Item) *health.Item {
	i.Namespace = namespace
	return i
}

func workload(name, why string) *health.Item {
	i := item("Deployment", name, "", verdict.Progressing, why)
	i.Type.Group = "apps"
	return i
}

func wantTable(t *testing.T, got, want string) {
	t.Helper()
	if diff := gocmp.Diff(want, "\n"+got); diff != "" {
		t.Errorf("-want +got:\n%s\n%s", diff, got)
	}
}

func TestTable(t *testing.T) {
	items := []*health.Item{
		item("Egg", "egg", "hen", verdict.Suspended, ""),
		item("Hen", "hen", "egg", verdict.Suspended, ""),
		item("Ika", "a", "", verdict.Unknown, "NoStatus"),
		item("Job", "slow", "", verdict.Progressing, "Slow"),
		item("Pod", "web-a", "web", verdict.Failed, "Error: web-a lost 10.0.0.17 at 12:00:01, exit code 1"),
		item("Pod", "web-b", "web", verdict.Failed, "Error: web-b lost 10.0.0.23 at 12:07:45, exit code 1"),
		item("Pod", "web-c", "web", verdict.Failed, "Error: web-c lost 10.0.0.23 at 12:07:45, exit code 2"),
		item("Pod", "lone", "", verdict.Failed, "Evicted"),
		item("Pod", "job-a", "unlisted", verdict.Failed, "Evicted"),
		item("Set", "web", "", verdict.Progressing, "LessReady: \x1b[2J\n0/3"),
		item("Tako", "b", "", verdict.Unknown, "NoStatus"),
		item("Tako", "c", "", verdict.Unknown, "NoStatus"),
	}
	items[5].Evidence = []health.Evidence{{Source: health.FromLog, Name: "web-b", Container: "app", Previous: true, Message: "one\n\x1b[2J\ttwo"}}
	wantTable(t, tableOf(output.Table, false, items...), `
NAME                 STATE        SINCE  WHY
pod/lone +1 more     Failed       60m    Evicted
                                         Also job-a.
set/web              Progressing  60m    LessReady: \x1b[2J 0/3
  pod/web-a +1 more  Failed       60m    Error: web-a lost 10.0.0.17 at 12:00:01, exit code 1
    Log of web-b/app, previous run:
    | one
    | \x1b[2J  two
  pod/web-c          Failed       60m    Error: web-c lost 10.0.0.23 at 12:07:45, exit code 2
job/slow             Progressing  60m    Slow
egg/egg              Suspended    60m
  hen/hen            Suspended    60m

Unknown (-o wide says why): 2 takos, 1 ikas.
12 objects: 5 Failed, 2 Progressing, 2 Suspended, 3 Unknown.`)
	if got := tableOf(output.Wide, true, items...); strings.Count(got, "\nshop ") != len(items) {
		t.Errorf("-o wide has not a line for each object:\n%s", got)
	}
}

func TestOneRowForOneCause(t *testing.T) {
	const noImage = "ErrImagePull: cannot pull base:1.2.3"
	wantTable(t, tableOf(output.Table, true,
		in("a", workload("api", "LessAvailable: 0/1")),
		in("b", workload("web", "LessReady: 3/5")),
		in("b", workload("both", "LessReady: 3/5")),
		in("c", workload("slow", "LessReady: 3/5")),
		in("c", workload("slower", "LessReady: 3/5")),
		in("a", item("Pod", "api-1", "api", verdict.Failed, noImage)),
		in("b", item("Pod", "both-1", "both", verdict.Failed, noImage)),
		in("b", item("Pod", "both-2", "both", verdict.Failed, "ErrImagePull: cannot pull base:1.2.4")),
		in("b", item("Pod", "web-1", "web", verdict.Failed, noImage)),
	), `
NAMESPACE  NAME                         STATE        SINCE  WHY
a +1       deployment.apps/api +1 more  Progressing  60m    LessAvailable: 0/1
                                                            Also web in b.
a +1         pod/api-1 +2 more          Failed       60m    ErrImagePull: cannot pull base:1.2.3
b          deployment.apps/both         Progressing  60m    LessReady: 3/5
                                                            See pod/api-1 above.
b            pod/both-2                 Failed       60m    ErrImagePull: cannot pull base:1.2.4
c          deployment.apps/slow         Progressing  60m    LessReady: 3/5
c          deployment.apps/slower       Progressing  60m    LessReady: 3/5

9 objects: 4 Failed, 5 Progressing.`)
}

func TestWhatTellsCausesApart(t *testing.T) {
	for _, c := range []struct {
		a, b string
		rows int
	}{
		{"Error: Ec2QuotaExceeded", "Error: S3AccessDenied", 2},
		{"Ec2QuotaExceeded", "S3AccessDenied", 2},
		{"Error: status code 403", "Error: status code 404", 2},
		{"Error: dial 10.0.0.1:8080", "Error: dial 10.0.0.1:9090", 2},
		{"Error: no vpc-0123456789abcdef0", "Error: no vpc-0fedcba9876543210", 2},
		{"Error: app@sha256:" + strings.Repeat("a", 64), "Error: app@sha256:" + strings.Repeat("b", 64), 2},
		{"Error: app:" + strings.Repeat("a", 40), "Error: app:" + strings.Repeat("b", 40), 2},
		{"Error: db:23.8.2.7", "Error: db:23.8.2.8", 2},
		{`Error: secret "a" not found`, `Error: secret "b" not found`, 2},
		{"Error: cannot create a: denied", "Error: cannot create b: denied", 1},
		{"Error: denied, RequestID: 7QXK2M9, after 1m20s", "Error: denied, RequestID: B81ZZ04, after 40s", 1},
		{"Error: read udp [::1]:56077->[::1]:53", "Error: read udp [::1]:47000->[::1]:53", 1},
		{"Error: 47c32bf9-5c23-4518-97bf-716ce9ac6fce at 2026-01-01T10:00:00Z", "Error: fa7e13b5-ee75-4d19-8a7a-3d9bea5b6968 at 2026-01-02T11:00:00Z", 1},
	} {
		rows := arrange([]*health.Item{item("Bucket", "a", "one", verdict.Failed, c.a), item("Bucket", "b", "one", verdict.Failed, c.b)}, true)
		if len(rows) != c.rows {
			t.Errorf("%q and %q have %d rows, want %d", c.a, c.b, len(rows), c.rows)
		}
	}
}

func TestLongNamesKeepTheColumns(t *testing.T) {
	long := strings.Repeat("long-", 14)
	wantTable(t, tableOf(output.Table, false, item("Pod", "a", "", verdict.Failed, "One"), item("Pod", long+"b", "", verdict.Failed, "Two")), `
NAME   STATE   SINCE  WHY
pod/a  Failed  60m    One
pod/`+long+`b
       Failed  60m    Two

2 objects: 2 Failed.`)
	wantTable(t, tableOf(output.Table, false, item("Pod", long+"a", "", verdict.Failed, "One"), item("Pod", long+"b", "", verdict.Failed, "Two")), `
NAME `+strings.Repeat(" ", len(long))+`  STATE   SINCE
pod/`+long+`a  Failed  60m
    One
pod/`+long+`b  Failed  60m
    Two

2 objects: 2 Failed.`)
}

func TestUnknownTakesAFewLines(t *testing.T) {
	var items []*health.Item
	for i := range 300 {
		items = append(items, item(fmt.Sprint("Kind", i), fmt.Sprint(i), "", verdict.Unknown, "NoStatus"))
	}
	got := tableOf(output.Table, false, items...)
	lines := strings.Split(got, "\n")
	more := fmt.Sprintf(" and %d more.", 300-strings.Count(got, "1 kind"))
	if len(lines) != unknownLines+1 || !strings.Contains(got, more) || slices.ContainsFunc(lines, func(line string) bool { return len(line) > 120 }) {
		t.Errorf("got:\n%s", got)
	}
}

func TestStreamedDocumentIsTheSame(t *testing.T) {
	r := &health.Report{}
	for i := range 450 {
		one := item("Pod", fmt.Sprint(i), "web", verdict.Failed, "Error: items:\n\nsummary:\n    ]\n\n")
		one.Evidence = []health.Evidence{{Source: health.FromLog, Message: strings.Repeat("\x1b long ", 40)}}
		r.Add(one)
	}
	for _, format := range []output.Format{output.JSON, output.YAML} {
		var streamed, whole strings.Builder
		err := errors.Join(
			Print(&output.Printer{Console: output.NewConsole(&streamed, io.Discard), Format: format}, r, Options{}),
			output.Document(&output.Printer{Console: output.NewConsole(&whole, io.Discard), Format: format}, &document{Summary: r.Summary(), Items: r.Sorted()}),
		)
		if diff := gocmp.Diff(whole.String(), streamed.String()); diff != "" || err != nil {
			t.Errorf("%s: %v\n%.2000s", format, err, diff)
		}
	}
}

func TestTableKeepsTheCauseWithinItsWidth(t *testing.T) {
	long := strings.Repeat("tried again, ", 3000)
	namespace := item("Namespace", "shop", "", verdict.Terminating, "Finalizers: "+long+"first-cause\n"+long+"second-cause\n"+long+"third-cause")
	got := tableOf(output.Table, true, namespace,
		item("Bucket", strings.Repeat("long-", 14)+"name", "", verdict.Failed, "ReconcileError: "+long+"AccessDenied"),
		item("Pod", "blob", "", verdict.Failed, "Error: "+strings.Repeat("x", 32<<10)+" the-end"),
	)
	for _, want := range []string{"long-name", "ReconcileError", "AccessDenied", "the-end", "first-cause", "second-cause", "third-cause"} {
		if !strings.Contains(got, want) {
			t.Errorf("no %q", want)
		}
	}
	lines := strings.Split(got, "\n")
	if len(lines) > 50 || slices.ContainsFunc(lines, func(line string) bool { return len(line) > 120 }) {
		t.Errorf("too long or too wide:\n%s", got)
	}
}

func TestTableKeepsTheCauseBesideALongNamespace(t *testing.T) {
	bucket := item("Bucket", "logs", "", verdict.Failed, "ReconcileError: "+strings.Repeat("tried again, ", 100)+"AccessDenied"+strings.Repeat(" detail", 30))
	bucket.Namespace = strings.Repeat("n", 63)
	if got := tableOf(output.Table, true, bucket); !strings.Contains(got, "AccessDenied") {
		t.Errorf("the cause is lost:\n%s", got)
	}
}

func TestNamesInACauseStayWhole(t *testing.T) {
	name := "kustomization.kustomize.toolkit.fluxcd.io/" + strings.Repeat("long-", 40) + "name"
	if got := tableOf(output.Table, false, item("Pod", "a", "", verdict.Failed, "Waiting: it needs "+name+" first")); !strings.Contains(got, " "+name+"\n") {
		t.Errorf("got:\n%s", got)
	}
}

func TestWarnings(t *testing.T) {
	r := &health.Report{}
	for name := range strings.FieldsSeq("a b c d e f") {
		service := item("Service", name, "", verdict.Ready, "")
		service.Warnings = []health.Warning{{Reason: "NoPods", Message: "it selects \x1b nothing"}}
		r.Add(service)
	}
	r.Add(item("Pod", "web", "f", verdict.Failed, "Error"))
	wantTable(t, tableOf(output.Table, false, r.Sorted()...), `
NAME       STATE   SINCE  WHY
service/f  Ready   60m
  pod/web  Failed  60m    Error

Warning: service/a: it selects \x1b nothing
Warning: service/b: it selects \x1b nothing
Warning: service/c: it selects \x1b nothing
Warning: service/d: it selects \x1b nothing
Warnings on 2 more (-o wide shows them).
7 objects: 1 Failed, 6 Ready.`)
	for _, c := range []struct {
		format    output.Format
		showReady bool
		word      string
		want      int
	}{
		{output.Wide, false, "Warning: ", 6},
		{output.Table, true, " Ready  ", 6},
		{output.Name, false, "x/", 2},
		{output.JSON, false, `"reason": "NoPods"`, 6},
	} {
		var out strings.Builder
		options := Options{ShowReady: c.showReady, Prefix: func(objects.Type) string { return "x" }}
		err := Print(&output.Printer{Console: output.NewConsole(&out, io.Discard), Format: c.format}, r, options)
		if err != nil || strings.Count(out.String(), c.word) != c.want {
			t.Errorf("%+v: %v in:\n%s", c, err, &out)
		}
	}
}
