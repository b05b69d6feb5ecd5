// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

package verdict

import (
	_ "embed"
	"slices"

	"go.yaml.in/yaml/v3"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
)

//go:embed attempts.yaml
var attemptsFile []byte

// AttemptKind is a kind that records one attempt, or that owns such records, or both.
type AttemptKind struct {
	Group, Version, Kind, Resource string
	Attempt, Owner                 bool
}

// AttemptKinds are those that we know. They must not be modified.
var AttemptKinds = func() (kinds []AttemptKind) {
	utilruntime.Must(yaml.Unmarshal(attemptsFile, &kinds))
	return kinds
}()

// isAttempt reports whether the object records an attempt of its owner's.
func (o *object) isAttempt() bool {
	return slices.ContainsFunc(AttemptKinds, func(k AttemptKind) bool { return k.Attempt && k.Group == o.Group && k.Kind == o.Kind }) &&
		slices.ContainsFunc(AttemptKinds, func(k AttemptKind) bool { return k.Owner && k.Kind == o.owner().Kind })
}
