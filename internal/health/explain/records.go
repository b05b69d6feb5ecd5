// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

package explain

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/kube-categories/kube-categories/internal/health/verdict"
)

// recordOwners are keyed by their kinds.
var recordTypes, recordOwners, recordQueries = readRecords()

// recordOwner is an object that keeps records of its attempts. It may be a record itself.
type recordOwner struct {
	name      string
	state     verdict.State
	ownerKind string
	ownerUID  types.UID
}

func readRecords() (records []string, owners map[string]*index[recordOwner], queries []*query) {
	owners = map[string]*index[recordOwner]{}
	for _, k := range verdict.AttemptKinds {
		q := namespaced(k.Resource+"."+k.Group, k.Kind)
		q.member.Version = k.Version
		if k.Attempt {
			records = append(records, q.member.Name)
		}
		if k.Owner {
			owners[k.Kind] = &index[recordOwner]{query: q, keepJudged: keepRecordOwner}
			queries = append(queries, &owners[k.Kind].query)
		}
	}
	return records, owners, queries
}

func keepRecordOwner(encoded []byte, v verdict.Verdict) (recordOwner, []string) {
	m := &decode[metav1.PartialObjectMetadata](encoded).ObjectMeta
	kept := recordOwner{name: m.Name, state: v.State}
	if owner := metav1.GetControllerOfNoCopy(m); owner != nil {
		kept.ownerKind, kept.ownerUID = owner.Kind, owner.UID
	}
	return kept, []string{string(m.UID)}
}

// settledRecord is for a failed attempt that its owner keeps, such as an AnalysisRun of a Rollout.
var settledRecord = check{
	name:   "settled-record",
	types:  slices.Concat(recordTypes, []string{"pods"}),
	states: []verdict.State{verdict.Failed, verdict.Unknown},
	when: func(s *subject) bool {
		return s.Kind == "Pod" && s.isOwnedBy("Job") && endOf(s).Phase == corev1.PodFailed ||
			s.Kind != "Pod" && s.Owner != nil && recordOwners[s.Owner.Kind] != nil
	},
	reads: slices.Concat(recordQueries, []*query{&jobs.query}),
	run: func(s *subject, l lookup) (f *finding) {
		kind, uid := s.Owner.Kind, s.Owner.UID
		if kind == "Job" {
			job, p := jobs.get(l, string(uid))
			if p != present {
				return nil
			}
			kind, uid = job.ownerKind, job.ownerUID
		}
		// The limit ends a circle of owners.
		for depth := 0; depth < len(recordOwners) && recordOwners[kind] != nil; depth++ {
			owner, _ := recordOwners[kind].get(l, string(uid))
			switch owner.state {
			case verdict.Ready:
				return history("Superseded", kind, owner.name, "has succeeded since")
			case verdict.Progressing, verdict.Suspended:
				f = &finding{repairable: true}
			}
			kind, uid = owner.ownerKind, owner.ownerUID
		}
		return f
	},
}
