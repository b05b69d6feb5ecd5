// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

package cli

import (
	"context"
	"slices"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/kube-categories/kube-categories/internal/cluster"
	"github.com/kube-categories/kube-categories/internal/objects"
	"github.com/kube-categories/kube-categories/internal/output"
)

// discoveryLag is how long discovery may take to show that a type was deleted.
const discoveryLag = time.Second

// singleListing is the objects of some types, for a command that lists them once. It shows its progress.
type singleListing struct {
	objects.Listing
	cluster cluster.Cluster
	console *output.Console
}

func (o *objectOptions) listOnce(console *output.Console, listing objects.Listing) singleListing {
	return singleListing{listing, o.cluster, console}
}

// List implements objects.Lister.
func (s singleListing) List(ctx context.Context, each func(objects.Batch) error) ([]objects.Failure, error) {
	progress := s.console.Listing(len(s.Types))
	defer progress.Stop()
	s.Query.OnListed = progress.Step
	failures, err := s.Listing.List(ctx, each)

	// A type that was deleted meanwhile has not failed. A broken extension
	// answers 404 as well, and so does a type that has moved to another version.
	notFound := func(f objects.Failure) bool { return apierrors.IsNotFound(f.Err) }
	for pause := time.Duration(0); pause <= discoveryLag && slices.ContainsFunc(failures, notFound); pause += discoveryLag / 2 {
		time.Sleep(pause)
		r, err := cluster.Read(ctx, s.cluster, discard)
		if err != nil {
			break
		}
		failures = slices.DeleteFunc(failures, func(f objects.Failure) bool { return notFound(f) && r.Lacks(f.Type) })
	}
	return failures, err
}
