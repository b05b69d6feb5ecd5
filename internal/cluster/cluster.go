// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

// Package cluster connects the plugin to a cluster, and reads its discovery.
package cluster

import (
	"context"
	"io/fs"

	authorizationclient "k8s.io/client-go/kubernetes/typed/authorization/v1"

	"github.com/kube-categories/kube-categories/internal/objects"
	"github.com/kube-categories/kube-categories/pkg/catalog"
)

// Cluster is where the commands get their sources. Each is made on demand,
// since some commands need no kubeconfig at all.
type Cluster interface {
	// Discovery reads the definitions too, where their CRD is installed.
	Discovery() (catalog.Source, error)
	// SkipDefinitions spares later sources of discovery that request, for a command that cannot need it.
	SkipDefinitions()
	AccessReviews() (authorizationclient.SelfSubjectAccessReviewInterface, error)
	Objects(concurrency int, warn func(message string)) (*objects.Client, error)
	// StayConnected prepares for a command that keeps running. It must come before any source is made.
	StayConnected()
	// Version is that of Kubernetes, such as v1.34.3.
	Version(context.Context) (string, error)
	// Namespace is that of -n, or else of the context.
	Namespace() (string, error)
	// KubectlCache is kubectl's discovery cache for the cluster.
	KubectlCache() (fs.FS, error)
	// Contexts names those in the kubeconfig.
	Contexts(context.Context) ([]string, error)
	// InContext is the cluster of another context in the same kubeconfig.
	InContext(name string) Cluster
}
