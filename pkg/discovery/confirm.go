// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

package discovery

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
)

// maxRounds bounds the rounds that pass in one reading, and those that fail in a row.
const maxRounds = 6

// startupChecks leaves out the checks of /readyz that fail while discovery is
// whole: during a drain, or while etcd or a KMS stalls.
var startupChecks = func() string {
	excluded := []string{"shutdown", "etcd", "etcd-readiness", "informer-sync", kmsCheck + "s"}
	// Each provider can have a check of its own, which hangs while it is sick.
	// There is no wildcard, so onlyKMSFails covers any beyond these.
	for i := range 16 {
		excluded = append(excluded, fmt.Sprintf("%s-%d", kmsCheck, i))
	}
	return url.Values{"exclude": excluded}.Encode()
}()

const kmsCheck = "kms-provider"

// onlyKMSFails reads the body of a failed /readyz, which has a line for each check.
func onlyKMSFails(body []byte) bool {
	const failed = "[-]"
	kms := bytes.Count(body, []byte(failed+kmsCheck))
	return kms > 0 && kms == bytes.Count(body, []byte(failed))
}

var errNotReady = errors.New("the main server is not ready, so its discovery may be partial")

// mayBePartial reports whether doc could come from a kube-apiserver that is
// still starting. Such a server answers 200 with what it has loaded so far.
func (r *Reader) mayBePartial(doc *Document) bool {
	return doc != r.accepted && (r.accepted == nil || r.failed || doc.loses(r.accepted))
}

// confirm returns a whole document in place of first, which may be partial.
//
// Each round checks readiness and then fetches again. With one kube-apiserver that proves the document whole,
// but a load balancer may send the two requests to different servers. So first is accepted only if the opening
// rounds pass and agree with it. Otherwise a server is starting or CRDs are changing. Then the document with
// the most resources is accepted, since all are fresh and a starting server's has the fewest.
func (r *Reader) confirm(ctx context.Context, first *Document) (*Document, error) {
	// A second round exposes a round-robin balancer, but is cheap only with ETags.
	enough := 1
	if first.Conditional {
		enough = 2
	}
	var (
		fullest, agreed = first, true
		passed, failed  int
		err             error
	)
	for passed < maxRounds && failed < maxRounds && (passed < enough || !agreed) {
		var doc *Document
		doc, err = r.fetchIfReady(ctx)
		if errors.Is(err, errNotReady) {
			failed, agreed = failed+1, false
			continue
		}
		if err != nil {
			break
		}
		passed, failed, agreed = passed+1, 0, agreed && doc == first
		if doc.resourceCount() >= fullest.resourceCount() {
			fullest = doc
		}
	}
	if passed < enough {
		return nil, err
	}
	return fullest, nil
}

func (r *Reader) fetchIfReady(ctx context.Context) (*Document, error) {
	readyz := r.server.JoinPath("readyz")
	readyz.RawQuery = startupChecks
	resp, err := get(ctx, r.client, readyz, http.Header{})
	switch {
	case err != nil:
		return nil, err
	case resp.status == http.StatusTooManyRequests:
		return nil, resp.unexpected()
	case resp.status >= http.StatusInternalServerError:
		if !onlyKMSFails(resp.body) {
			return nil, fmt.Errorf("%w: %w", errNotReady, resp.unexpected())
		}
	case resp.status != http.StatusOK && r.Warn != nil && !r.warned:
		// A proxy forbids the path or does not route it. kubectl works there, so we do.
		r.warned = true
		r.Warn(fmt.Sprintf("cannot tell whether the main server is ready (%v); while it starts, answers may lack resources", resp.unexpected()))
	}
	return r.fetch(ctx)
}
