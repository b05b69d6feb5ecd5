// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

package verdict

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// corpus reads a file in the directory $HEALTH_CORPUS, which CI must have.
func corpus(t *testing.T, name string) []byte {
	t.Helper()
	dir := os.Getenv("HEALTH_CORPUS")
	if dir == "" && os.Getenv("CI") == "" {
		t.Skip("$HEALTH_CORPUS is not set")
	} else if dir == "" {
		t.Fatal("$HEALTH_CORPUS is not set")
	}
	data, err := os.ReadFile(filepath.Join(dir, name))
	if err != nil {
		t.Fatal(err)
	}
	return data
}

// TestMisjudged has model-labelled objects that are easy to get wrong.
func TestMisjudged(t *testing.T) {
	j := NewRulebook()
	for line := range bytes.Lines(corpus(t, "misjudged.jsonl")) {
		var c struct {
			Name, Says string
			States     []State
			Object     json.RawMessage
		}
		if err := json.Unmarshal(line, &c); err != nil {
			t.Fatal(err)
		}
		if v := j.Of(typeOf(c.Object), c.Object, time.Now()); !slices.Contains(c.States, v.State) || !strings.Contains(v.Why(), c.Says) {
			t.Errorf("%s: got %s %s, want one of %s with %q", c.Name, v.State, v.Why(), c.States, c.Says)
		}
	}
}

// TestScore holds the verdicts to their goals on objects that Argo CD's contributors have labelled.
// With -v it prints the figures.
func TestScore(t *testing.T) {
	data := corpus(t, "cases.jsonl")
	// share returns the percentage of the cases with these labels that get these states.
	share := func(j *Rulebook, labels []string, states ...State) float64 {
		var hits, total float64
		for line := range bytes.Lines(data) {
			var c struct {
				Label, Source string
				Object        json.RawMessage
			}
			if err := json.Unmarshal(line, &c); err != nil {
				t.Fatal(err)
			}
			if !slices.Contains(labels, c.Label) || len(parse(Type{}, c.Object).Status) == 0 {
				continue
			}
			total++
			if slices.Contains(states, j.Of(typeOf(c.Object), c.Object, time.Now()).State) {
				hits++
			}
		}
		return 100 * hits / total
	}
	caught := []State{Progressing, Failed, Suspended, Terminating}
	j := NewRulebook()
	for _, goal := range []struct {
		name             string
		got, least, most float64
	}{
		{"Degraded, caught by conventions", share(&Rulebook{}, []string{"Degraded"}, caught...), 84.9, 100},
		{"Degraded, caught", share(j, []string{"Degraded"}, caught...), 93.5, 100},
		{"Degraded or Progressing, called Ready", share(j, []string{"Degraded", "Progressing"}, Ready), 0, 6.2},
		{"Healthy, called Ready", share(j, []string{"Healthy"}, Ready), 90.8, 100},
		{"Healthy, caught", share(j, []string{"Healthy"}, caught...), 0, 4.9},
		{"Healthy or Progressing, called Failed", share(j, []string{"Healthy", "Progressing"}, Failed), 0, 0.8},
	} {
		t.Logf("%s: %.1f%%", goal.name, goal.got)
		if !(goal.got >= goal.least && goal.got <= goal.most) {
			t.Errorf("%s: want from %v%% to %v%%", goal.name, goal.least, goal.most)
		}
	}
}

func typeOf(encoded []byte) Type {
	meta := lenient[metav1.TypeMeta](encoded)
	return typeNamed(meta.GroupVersionKind().GroupKind().String())
}
