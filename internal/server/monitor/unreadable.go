// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

package monitor

import (
	"errors"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/kube-categories/kube-categories/internal/objects"
)

// These are among the reasons why a member is unreadable.
const (
	// notListed lasts until the member's list has ended.
	notListed     = "NotListed"
	behind        = "Behind"
	requestFailed = "RequestFailed"
)

// startupRefusals is how long a starting kube-apiserver may refuse everyone, since it has yet to read the roles.
const startupRefusals = 20 * time.Second

// refusals tells a member that we may not read from one that a starting kube-apiserver refuses.
// Members are first read just after discovery, so a refusal that is the first answer is real.
type refusals struct {
	// doubtful is set by any other answer, unless a refusal has been believed since the member was last read.
	doubtful, believed bool
	// first is when the present run of refusals began.
	first time.Time
}

func (r *refusals) synced() { *r = refusals{doubtful: true} }

// reasonFor leaves out the error's text, which can quote an object, and differs between replicas.
func (r *refusals) reasonFor(err error) string {
	if apierrors.IsForbidden(err) {
		if r.first.IsZero() {
			r.first = time.Now()
		}
		if r.doubtful && time.Since(r.first) < startupRefusals {
			return requestFailed
		}
		r.doubtful, r.believed = false, true
		return "Forbidden"
	}
	r.doubtful, r.first = !r.believed, time.Time{}
	switch {
	case errors.Is(err, objects.ErrNoWatch):
		return "WatchUnsupported"
	case errors.Is(err, objects.ErrSilent):
		return "WatchSilent"
	}
	return requestFailed
}
