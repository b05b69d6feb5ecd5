// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

package verdict

import (
	"slices"
	"strings"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/kube-categories/kube-categories/test/recorded"
)

// notReady returns "KIND STATE WHY" for each object that is not Ready.
func notReady(t *testing.T, r *recorded.Recording) (lines []string) {
	t.Helper()
	j := NewRulebook()
	for _, object := range r.Objects {
		encoded, err := object.MarshalJSON()
		if err != nil {
			t.Fatal(err)
		}
		if v := j.Of(Type{GroupVersionKind: object.GroupVersionKind(), HasStatus: hasStatus(r, object)}, encoded, time.Now()); v.State != Ready {
			lines = append(lines, join(" ", object.GetKind(), string(v.State), v.Why()))
		}
	}
	return lines
}

func hasStatus(r *recorded.Recording, object *unstructured.Unstructured) bool {
	kind := object.GroupVersionKind()
	for _, crd := range r.Types {
		for _, version := range crd.Versions {
			if crd.Group == kind.Group && crd.Kind == kind.Kind && version.Name == kind.Version {
				return version.Subresources != nil && version.Subresources.Status != nil
			}
		}
	}
	return object.Object["status"] != nil
}

func TestClusterDumps(t *testing.T) {
	for name, want := range map[string][]string{
		"openshift-aws-2021": nil,
		"openshift-metal-2021": {
			"InstallPlan Failed InstallComponentFailed: error creating role",
			"Subscription Failed InstallComponentFailed: error creating role",
			"ClusterServiceVersion Progressing",
			"Operator Unknown",
		},
		"kurl-2022": {
			"Pod Failed CrashLoopBackOff: container velero: exit code 1",
			"ReplicaSet Progressing",
			"Deployment Progressing LessAvailable: the rollout waits for new pods",
			"BackupTarget Progressing Unavailable: backup target URL is empty",
		},
	} {
		got := notReady(t, recorded.Dump(t, name))
		for _, prefix := range want {
			before := len(got)
			got = slices.DeleteFunc(got, func(line string) bool { return strings.HasPrefix(line, prefix) })
			if len(got) == before {
				t.Errorf("%s lacks %q", name, prefix)
			}
		}
		if len(got) > 0 {
			t.Errorf("%s has false alarms:\n%s", name, strings.Join(got, "\n"))
		}
	}
}

// The causes of the other incidents are only in Events, or in the objects that these refer to.
func TestIncidents(t *testing.T) {
	inStatus := strings.Fields(`bad-rollout crash hpa-target init-waits job-fails missing-env-key new-cause no-claim no-image
		no-storage-class out-of-memory quota-deployment readiness-port too-big`)
	checked := 0
	for _, r := range recorded.Incidents(t) {
		if slices.Contains(inStatus, r.Name) {
			checked++
			r.Log = nil
			t.Run(r.Name, func(t *testing.T) { r.Check(t, strings.Join(notReady(t, r), "\n"), false) })
		}
	}
	if checked != len(inStatus) {
		t.Errorf("found %d of %d recordings", checked, len(inStatus))
	}
}
