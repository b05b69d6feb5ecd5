// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

package e2e

import (
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/kube-categories/kube-categories/test/corpus"
)

// create makes an object of a CRD's in the default namespace. The fields go beside its metadata, and metadata inside.
func (e *env) create(crd corpus.CRD, name, metadata, fields string) {
	e.t.Helper()
	e.ok(e.Apply(e.t.Context(), manifestOf(crd, "default", name, metadata, fields)))
}

func manifestOf(crd corpus.CRD, namespace, name, metadata, fields string) string {
	version := crd.Versions[slices.IndexFunc(crd.Versions, func(v corpus.Version) bool { return v.Served })].Name
	if crd.Scope == "Namespaced" {
		metadata = "namespace: " + namespace + ", " + metadata
	}
	return fmt.Sprintf("---\n{apiVersion: %s/%s, kind: %s, metadata: {name: %s, %s}, %s}\n", crd.Group, version, crd.Kind, name, metadata, fields)
}

var age = regexp.MustCompile(`\b(\d+m)?\d+[sm]\b`)

// sections returns the tables in out, sorted and without ages. kubectl's order of types is not stable.
func sections(out string) []string {
	return sorted(strings.Split(strings.TrimSpace(squeeze(age.ReplaceAllString(out, "AGE"))), "\n\n"))
}

// withoutBlankNamespaces drops the column that kubectl keeps for cluster-scoped
// types once it has printed a namespaced one.
func withoutBlankNamespaces(table string) string {
	if strings.Count(table, "\n ") < strings.Count(table, "\n") {
		return table
	}
	return strings.TrimPrefix(strings.ReplaceAll(table, "\n ", "\n"), "NAMESPACE ")
}

func sortedLines(out string) []string { return sorted(strings.Split(squeeze(out), "\n")) }

func TestGetAgreesWithKubectl(t *testing.T) {
	e := bare(t)
	crds, err := corpus.Ecosystem()
	e.ok(err)
	reefs, tako := corpus.New("Reef", "example.com", "all", "seafoods"), takos("seafoods")
	reefs.Scope = "Cluster"
	// Each type costs kubectl a request, and kube-apiserver a cache.
	crds = slices.DeleteFunc(crds, func(crd corpus.CRD) bool { return len(crd.Categories) == 0 })
	e.install(append(crds, reefs, tako)...)
	e.kubectl("create namespace team")
	e.kubectl("-n team create deployment web --image=none")
	e.kubectl("-n team run one --image=none")
	e.kubectl("-n team create secret generic key")
	manifests := []string{manifestOf(reefs, "", "coral", "", "")}
	for _, crd := range crds {
		if slices.Contains(crd.Categories, "all") {
			manifests = append(manifests, manifestOf(crd, "team", "one", "labels: {app: web}", ""), manifestOf(crd, "default", "two", "", ""))
		}
	}
	for i := range 60 {
		manifests = append(manifests, manifestOf(tako, "team", fmt.Sprint("tako-", i), "", fmt.Sprintf("spec: {legs: %d}", i*7%60)))
	}
	e.ok(e.Apply(t.Context(), strings.Join(manifests, "")))

	t.Run("tables", func(t *testing.T) {
		e := e.within(t)
		for _, args := range []string{"all -A", "all,seafoods -n team -o wide --show-labels", "all -A -l app=web -L app", "seafoods -n team --chunk-size=7"} {
			want := sections(e.kubectl("get " + args))
			equal(t, len(want) > 1, true)
			for i, table := range want {
				want[i] = withoutBlankNamespaces(table)
			}
			equal(t, sections(e.kubectl("category get "+args)), sorted(want))
		}
		equal(t, sections(e.kubectl("category get seafoods -n team --namespaced --sort-by=.spec.legs")), sections(e.kubectl("get takos -n team --sort-by=.spec.legs")))
	})

	t.Run("other formats", func(t *testing.T) {
		e := e.within(t)
		for _, args := range []string{
			"all,seafoods -A -o name", "all -n team -o yaml", "all -n team -o json --show-managed-fields", "all -A -o name --field-selector metadata.name=two",
			"all -A -o custom-columns=K:.kind,N:.metadata.name", `all -A -o go-template={{range.items}}{{.kind}}{{"\n"}}{{end}}`,
		} {
			// The last item of a JSON list has no comma.
			equal(t, sortedLines(strings.ReplaceAll(e.kubectl("category get "+args), ",\n", "\n")), sortedLines(strings.ReplaceAll(e.kubectl("get "+args), ",\n", "\n")))
		}
		for _, format := range []string{"json", "yaml", "custom-columns=N:.metadata.name,L:.spec.legs", "yaml -l no=such", "name --sort-by=.spec.legs", "jsonpath={.items[*].spec.legs}", "json -l no=such"} {
			equal(t, e.kubectl("category get seafoods --namespaced -n team -o "+format), e.kubectl("get takos -n team -o "+format))
		}
		kyaml := e.Admin.KubectlCommand(t.Context(), strings.Fields("get takos -n team -o kyaml")...)
		kyaml.Env = append(kyaml.Env, "KUBECTL_KYAML=true")
		equal(t, e.kubectl("category get takos -n team -o kyaml"), succeed(t, kyaml).stdout)
		for _, args := range []string{"all -l no=such", "channel -n kube-public", "channel -A -l no=such"} {
			equal(t, e.try("category get "+args), e.try("get "+args))
		}
		equal(t, squeeze(e.kubectl("category get seafoods -A --count")), "NAME COUNT\nreefs.example.com 1\ntakos.example.com 60\n")
		r := e.try("category get seafoods -n team --sort-by=.metadata")
		contains(t, r.stderr, "leaves objects unsorted")
		contains(t, r.stdout, "tako-59")
		equal(t, e.try("category get seafoods -n team --sort-by=.nothing").code, 1)
	})

	t.Run("omitted and everything", func(t *testing.T) {
		e := e.within(t)
		e.ok(e.Apply(t.Context(), `{apiVersion: v1, kind: Event, metadata: {name: news, namespace: team}, involvedObject: {namespace: team}}`))
		listable := strings.Join(strings.Fields(e.kubectl("category omitted all --exclude events -o name")), ",")
		r := e.try("category get all --omitted -n team -o name")
		equal(t, sortedLines(r.stdout), sortedLines(e.kubectl("get -n team -o name", listable)))
		contains(t, r.stderr, "Leaving out events and metrics samples (events,events.events.k8s.io). To see them too, add --exclude=''.\n")
		contains(t, r.stdout, "secret/key\n")
		equal(t, sortedLines(e.kubectl("category get --everything -n team -o name")), sortedLines(r.stdout+e.kubectl("category get all --namespaced -n team -o name")))

		r = e.try("category get --everything -n team -o name --exclude secrets")
		lacks(t, r.stdout, "secret/", "/news")
		contains(t, r.stderr, "Leaving out events")
		lacks(t, e.try("category get --everything -n team -o name --exclude events").stderr, "Leaving out")

		r = e.try("category get --everything -n team -o name --exclude= --exclude secrets")
		equal(t, strings.Count(r.stdout, "/news\n"), 1)
		lacks(t, r.stdout+r.stderr, "secret/", "Leaving out", "reef")
		contains(t, e.kubectl("category get --everything -n team -o name --include-cluster-scoped --api-group example.com"), "reef.example.com/coral")
	})

	t.Run("tenant", func(t *testing.T) {
		e := e.within(t)
		e.kubectl("-n team create role reader --verb=list --resource=pods,deployments.apps,takos.example.com,reefs.example.com")
		e.kubectl("-n team create rolebinding reader --role=reader --user=jane")
		jane := e.NewUser("jane")
		as := func(line string) result { return run(t, jane.KubectlCommand(t.Context(), strings.Fields(line)...)) }
		e.eventually(func() error { return differ(as("get pods -n team").code, 0) })

		const get = "get all,seafoods -n team -o name"
		theirs, ours := as(get), as("category "+get)
		equal(t, sortedLines(ours.stdout), sortedLines(theirs.stdout))
		contains(t, ours.stdout, "pod/one\n", "tako-59\n")
		denied := strings.Count(theirs.stderr, "(Forbidden)")
		equal(t, result{stderr: ours.stderr, code: ours.code}, result{stderr: fmt.Sprintf("Warning: access is forbidden to %d types (-v=1 lists them); add --ignore-forbidden if you expect that\n", denied), code: 3})
		equal(t, as("category "+get+" --ignore-forbidden").code, 0)
		contains(t, as("category "+get+" -v 1").stderr, "types: replicationcontrollers,services,", "reefs.example.com")
		contains(t, as("category "+get+" -v").stderr, "/namespaces/team/pods?limit=50", "types: replicationcontrollers,")
	})
}

func TestGetChoosesObjects(t *testing.T) {
	e := bare(t)
	tako, impostor := takos("all"), corpus.New("Deployment", "v1.apps", "all")
	e.install(tako, impostor)
	e.kubectl("create deployment web --image=none")
	e.create(impostor, "web", "", "")
	const ready = `{type: Ready, status: "True"}`
	e.create(tako, "well", "finalizers: [example.com/ink]", "status: {conditions: ["+ready+"]}")
	e.create(tako, "adrift", "", "status: {conditions: ["+ready+`, {type: Synced, status: "False", reason: Denied, message: "no\n\e[2Jaccess"}]}`)
	e.create(tako, "stuck", "finalizers: [example.com/ink, example.com/reef]", "")
	e.kubectl("delete tako stuck --wait=false")

	equal(t, sections(e.kubectl("category get all --terminating")), []string{"NAME AGE FINALIZERS\ntako.example.com/stuck AGE example.com/ink,example.com/reef"})
	contains(t, age.ReplaceAllString(e.kubectl("category get all --not-ready"), "AGE"),
		"NAME READY UP-TO-DATE AVAILABLE AGE WHY\ndeployment.apps/web 0/1 0 0 AGE Progressing: LessReplicas: Replicas: 0/1\n",
		"tako.example.com/adrift AGE Failed: Denied: no \\x1b[2Jaccess\n")
	equal(t, e.kubectl("category get all --not-ready -o name"), "deployment.apps/web\ntako.example.com/adrift\ntako.example.com/stuck\n")
	var counts struct {
		Complete bool
		Members  []struct {
			Name  string
			Count int
		}
	}
	e.ok(json.Unmarshal([]byte(e.kubectl("category get all --not-ready --count -o json")), &counts))
	equal(t, fmt.Sprint(counts), "{true [{deployments.apps 1} {takos.example.com 2}]}")

	// Each name takes kubectl to its own object, which kubectl's own -o name does not.
	for line, suffix := range map[string]string{"get all": "", "show all": "/web"} {
		name := strings.TrimSpace(e.kubectl("category " + line + " --api-group v1.apps -o name"))
		equal(t, e.kubectl("get -o jsonpath={.apiVersion}", name+suffix), "v1.apps/v1")
	}
	equal(t, e.kubectl("get -o jsonpath={.apiVersion} deployment.v1.apps/web"), "apps/v1")

	for line, want := range map[string]string{
		"":                   "name a category or a resource, or use --everything",
		"alll":               `did you mean "all"?`,
		"all --everything":   "takes no category",
		"all -l a=(":         "--selector:",
		"all -n ..":          `the namespace ".."`,
		"all -w --count":     "cannot be used with --watch",
		"all -o name -L app": "need a table",
	} {
		r := e.try("category get " + line)
		contains(t, r.stderr, want)
		equal(t, result{stdout: r.stdout, code: r.code}, result{code: 1})
	}
	contains(t, e.kubectl("category __complete get all -n kube-s"), "kube-system\n:4")
	contains(t, e.kubectl("category __complete get all --context kube"), "kube-categories\n:4")
}
