// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

package cli

import (
	"context"
	"errors"
	"strings"
	"sync"
	"syscall"
	"testing"
	"testing/synctest"
	"time"

	authorizationv1 "k8s.io/api/authorization/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/cli-runtime/pkg/genericiooptions"

	"github.com/kube-categories/kube-categories/internal/output"
)

func seafoods() *fakeCluster {
	return newCluster(
		group("a.sea.io", resource("Tako", "seafoods"), clusterScoped(resource("Reef", "seafoods"))),
		group("b.sea.io", resource("Ika", "seafoods"), resource("Service", "all")),
	)
}

func TestTypeFilters(t *testing.T) {
	expect(t, seafoods(), map[string]result{
		"show seafoods -o name --namespaced":               {Stdout: "takos.a.sea.io\nikas.b.sea.io\n"},
		"show seafoods -o name --namespaced=false":         {Stdout: "reefs.a.sea.io\n"},
		"show seafoods -o name --api-group a.*":            {Stdout: "reefs.a.sea.io\ntakos.a.sea.io\n"},
		"show seafoods -o name --exclude Tako,*.b.sea.io":  {Stdout: "reefs.a.sea.io\n"},
		"show all -o name --api-group=":                    {Stdout: "pods\nservices\n"},
		"show all -o name --api-group core,apps":           {Stdout: "pods\nservices\ndeployments.apps\n"},
		"show all -o name --exclude services,deploy":       {Stdout: "pods\nservices.b.sea.io\n"},
		"show all --api-group aps":                         {Stderr: "--api-group aps matches no group; did you mean \"apps\"?\nNo member matches."},
		"show all -o name --api-group apps --exclude podz": {Stdout: "deployments.apps\n", Stderr: `--exclude podz matches no resource; did you mean "pods"?`},
		"show all --api-group [":                           {Stderr: "syntax error in pattern", Code: exitError},
		"omitted all -o name --exclude events,*.sea.io":    {Stdout: "secrets\n"},
		"omitted all -o name --namespaced=false":           {Stdout: "nodes\nreefs.a.sea.io\n"},

		"show seafoods --exclude ika -o jsonpath={.status.memberCount},{.status.clusterScopedCount},{.status.resourcesByGroup}": {Stdout: `2,1,{"a.sea.io":["reefs","takos"]}`},
	})
}

func TestTemplates(t *testing.T) {
	expect(t, seafoods(), map[string]result{
		"list -o jsonpath={.items[*].metadata.name}":                         {Stdout: "all seafoods"},
		"list -o custom-columns=N:.metadata.name,M:.status.memberCount":      {Stdout: "N M\nall 4\nseafoods 3\n"},
		"of deploy -o go-template={{.status.kind}}":                          {Stdout: "Deployment"},
		"of deploy --template={{.status.kind}}":                              {Stdout: "Deployment"},
		"of deploy --no-headers -o custom-columns=K:.status.kind":            {Stdout: "Deployment\n"},
		"omitted all --api-group b.sea.io -o jsonpath={.items..status.kind}": {Stdout: "Ika"},
		"lint --allow third-party -o jsonpath={.complete}":                   {Stdout: "true"},
		"list -o jsonpath={.a":                                               {Stderr: "unclosed action", Code: exitError},
		"list -o custom-columns":                                             {Stderr: "no custom columns given", Code: exitError},
	})
}

func TestOf(t *testing.T) {
	expect(t, newCluster(), map[string]result{
		"of deploy.v1. -o name":      {Stdout: "all\n"},
		"of deployments.v1. -o name": {Stdout: "all\n"},
		"of deployments.v2.":         {Stderr: "has no resource", Code: exitError},
		"of deploymnets":             {Stderr: `did you mean "deployments"?`, Code: exitError},
		"of deploymnet.apps":         {Stderr: `did you mean "deployment.apps"?`, Code: exitError},
		"of depoy":                   {Stderr: `did you mean "deploy"?`, Code: exitError},
	})
	expect(t, newCluster(group("v1.apps", resource("Deployment", "all"))), map[string]result{
		"of deployments.v1.apps": {Stderr: "name one of:\n  deployments.apps\n  deployments.v1.v1.apps\n", Code: exitError},
		"show all -o name":       {Stdout: "pods\nservices\ndeployments.apps\ndeployments.v1.v1.apps\n"},
	})
}

func TestAnOutageIsNotAbsence(t *testing.T) {
	maybe := result{Stderr: "is not in the part of discovery that is available", Code: exitIncomplete}
	expect(t, newCluster(unavailable("sea.io")), map[string]result{
		"show seafoods": maybe, "omitted seafoods": maybe, "can-i list seafoods": maybe, "of takos": maybe, "get seafoods --omitted": maybe,
	})
}

func TestWatchWaitsOutAnOutage(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c, out := newCluster(unavailable("v1.apps")), &strings.Builder{}
		ctx, interrupt := context.WithTimeout(t.Context(), time.Minute)
		defer interrupt()
		time.AfterFunc(30*time.Second, func() { c.serve(group("v1.apps", resource("Deployment", "seafoods"))) })
		// The command as a whole listens for signals, which cannot be done in virtual time.
		p := &output.Printer{Console: output.NewConsole(out, out), Format: output.Name}
		code, err := (&watchOptions{cluster: c}).run(ctx, p, []string{"seafoods"})
		if got := out.String(); code != exitOK || err != nil || !strings.Contains(got, `waiting for the category "seafoods"`) || !strings.HasSuffix(got, "\ndeployments.v1.v1.apps\n") {
			t.Errorf("got %d, %v and:\n%s", code, err, got)
		}
	})
}

// reviewer allows all but a watch of pods, and counts the reviews in flight.
type reviewer struct {
	mu             sync.Mutex
	inFlight, peak int
	// failing is the verb and resource whose review fails.
	failing string
}

func (r *reviewer) Create(_ context.Context, review *authorizationv1.SelfSubjectAccessReview, _ metav1.CreateOptions) (*authorizationv1.SelfSubjectAccessReview, error) {
	add := func(n int) {
		r.mu.Lock()
		defer r.mu.Unlock()
		r.inFlight += n
		r.peak = max(r.peak, r.inFlight)
	}
	add(1)
	defer add(-1)
	time.Sleep(time.Second)
	a := review.Spec.ResourceAttributes
	if a.Verb+" "+a.Resource == r.failing {
		return nil, errors.New("the webhook is down")
	}
	review.Status.Allowed = a.Resource != "pods" || a.Verb != "watch"
	return review, nil
}

func TestCanI(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c, reviews := newCluster(), &reviewer{}
		c.reviews = reviews
		const pods, all = " all --exclude services,deploy", "pods\nservices\ndeployments.apps\n"
		expect(t, c, map[string]result{
			"can-i get,list all -o name":  {Stdout: all},
			"can-i get,watch all -o name": {Stdout: "services\ndeployments.apps\n", Code: exitFindings},
			"can-i get,watch" + pods:      {Stdout: "NAME SCOPE ALLOWED\npods namespaced no (watch)\n", Code: exitFindings},
			"can-i delete,watch" + pods:   {Stdout: "NAME SCOPE ALLOWED\npods namespaced no\n", Code: exitFindings},

			"can-i get,watch -o jsonpath={.verb}{.members[0].deniedVerbs}" + pods: {Stdout: `get,watch["watch"]`, Code: exitFindings},

			"can-i use all -o name":                {Stdout: all},
			"can-i drain all -o name":              {Stdout: all, Stderr: `"drain" is not a known verb`},
			"can-i set all -o name --custom-verbs": {Stdout: all},
			"can-i lsit all":                       {Stderr: `did you mean "list"?`, Code: exitError},
			"can-i get,LIST all":                   {Stderr: `did you mean "list"?`, Code: exitError},
			"can-i delte all":                      {Stderr: `did you mean "delete"?`, Code: exitError},
			"can-i get, all":                       {Stderr: "is not a list of verbs", Code: exitError},
			"can-i get all --concurrency 0":        {Stderr: "must be from 1 to 256", Code: exitError},
		})
		reviews.peak = 0
		if invoke(t, c, "", "can-i get all --concurrency 2"); reviews.peak != 2 {
			t.Errorf("%d reviews were in flight at once, want 2", reviews.peak)
		}
	})
}

func TestFailedReviewCostsOnlyItsMember(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := newCluster()
		c.reviews = &reviewer{failing: "list pods"}
		const warning, header = "Warning: cannot check access to pods: the webhook is down\n", "NAME SCOPE ALLOWED\n"
		expect(t, c, map[string]result{
			"can-i list all -o name":     {"services\ndeployments.apps\n", warning, exitIncomplete},
			"can-i get,list pods,deploy": {header + "pods namespaced unknown\ndeployments.apps namespaced yes\n", warning, exitIncomplete},
			"can-i watch,list pods":      {header + "pods namespaced no (watch)\n", warning, exitFindings},
			"can-i list all -o jsonpath={.complete},{.members[*].allowed},{..error}": {"false,false true true,the webhook is down", warning, exitIncomplete},
		})
	})
}

func TestMixedWords(t *testing.T) {
	c := newCluster(
		group("a.io", resource("Tako", "seafoods", "secrets"), resource("Ika", "a,b")),
		group("b.io", resource("Ika"), resource("Pod")),
	)
	expect(t, c, map[string]result{
		"show seafoods,deploy,Pod,tako -o name":      {Stdout: "pods\ntakos.a.io\ndeployments.apps\n"},
		"show secrets -o name":                       {Stdout: "takos.a.io\n"},
		"show secrets.v1.,secret -o name":            {Stdout: "secrets.v1.\n"},
		"show a,b -o name":                           {Stdout: "ikas.a.io\n"},
		"show all,all, -o jsonpath={.metadata.name}": {Stdout: "all"},
		"show all,ikas":                              {Stderr: "name one of:\n  ikas.a.io\n  ikas.b.io\n", Code: exitError},
		"show all,podz":                              {Stderr: `has no resource and no category "podz"; did you mean "pods"?`, Code: exitError},
		"show ,":                                     {Stderr: `no category ","`, Code: exitError},
		"omitted all,secret,seafoods,events --api-group core,a.io -o name":                                                      {Stdout: "ikas.a.io\n"},
		"show deploy,seafoods -o jsonpath={.kind}/{.metadata.name}/{.status.category}/{.status.memberCount}/{.status.complete}": {Stdout: "CategoryMembership//deploy,seafoods/2/true"},
	})
	const maybe = `the resource or category "takos" is not in the part of discovery that is available`
	expect(t, newCluster(unavailable("a.io")), map[string]result{
		"show takos,deploy -o name": {"deployments.apps\n", maybe, exitIncomplete},
		"omitted takos,deploy":      {"", maybe, exitIncomplete},
	})
}

func TestCompletion(t *testing.T) {
	done := func(words string) result { return result{Stdout: words + ":4\n", Stderr: "Completion ended"} }
	expect(t, seafoods(), map[string]result{
		"__complete of se":                      done("secrets\nservices\nservices.b.sea.io\n"),
		"__complete get s":                      done("seafoods\n"),
		"__complete get dep":                    done("deployments.apps\n"),
		"__complete get all,se":                 done("all,seafoods\nall,secrets\nall,services\nall,services.b.sea.io\n"),
		"__complete watch dep":                  done(""),
		"__complete get all --exclude pods,t":   done("pods,takos.a.sea.io\n"),
		"__complete show all --api-group a":     done("apps\na.sea.io\n"),
		"__complete can-i get,l":                done("get,list\n"),
		"__complete can-i get s":                done("seafoods\n"),
		"__complete show all s":                 done(""),
		"__complete omitted all --exclude=ikas": done("ikas.b.sea.io\n"),
	})
}

type fullDisk struct{}

func (fullDisk) Write([]byte) (int, error) { return 0, syscall.ENOSPC }

func TestWriteErrorsAreReported(t *testing.T) {
	for _, line := range []string{"list", "list -o wide", "list -o name", "list -o json", "list -o yaml", "list -o jsonpath={.kind}", "list -o custom-columns=K:.kind", "show all", "watch"} {
		var stderr strings.Builder
		code := execute(t.Context(), newRootCommand(newCluster()), strings.Fields(line), genericiooptions.IOStreams{Out: fullDisk{}, ErrOut: &stderr})
		if code != exitError || !strings.Contains(stderr.String(), syscall.ENOSPC.Error()) {
			t.Errorf("%s: got %d and %q", line, code, &stderr)
		}
	}
}

func TestClusterTextStaysText(t *testing.T) {
	c := newCluster(group("x.io", resource("X\u202e\x1b[2J", "a\u2028\u202eb\nc")))
	for _, format := range []string{"wide", "name", "json", "yaml", "custom-columns=C:.status.category,K:..kind"} {
		got := invoke(t, c, "", "list -o "+format)
		if got.Code != exitOK || strings.ContainsAny(got.Stdout, "\u2028\u202e\x1b") || strings.Contains(got.Stdout, "b\nc") {
			t.Errorf("-o %s: got %q", format, got)
		}
	}
	// A pipe gets the exact value.
	expect(t, c, map[string]result{"list -o jsonpath={.items[1].status.category}": {Stdout: "a\u2028\u202eb\nc"}})
}

func TestBareV(t *testing.T) {
	for line, want := range map[string]string{
		"get all -v": "get all --v=6", "get -v all": "get --v=6 all", "get all -v 1": "get all -v 1", "list -v8": "list -v8", "-v": "--version",
	} {
		if got := strings.Join(expandBareV(strings.Fields(line)), " "); got != want {
			t.Errorf("%s: got %q, want %q", line, got, want)
		}
	}
}
