// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

// Command kube-categories-apiserver serves the kube-categories.dev API behind
// the Kubernetes aggregator.
package main

import (
	"os"

	genericapiserver "k8s.io/apiserver/pkg/server"
	"k8s.io/component-base/cli"

	"github.com/kube-categories/kube-categories/pkg/apiserver"
)

func main() {
	cmd := apiserver.NewCommand()
	cmd.SetContext(genericapiserver.SetupSignalContext())
	os.Exit(cli.Run(cmd))
}
