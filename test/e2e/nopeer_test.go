// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

package e2e

import (
	"testing"

	"k8s.io/apimachinery/pkg/util/version"

	"github.com/kube-categories/kube-categories/pkg/discovery"
)

// A server that does not know profile=nopeer must neither refuse the reader nor
// send it to legacy discovery, which has no ETags. `make test-compat` runs this too.
func TestDiscoveryFromAServerWithoutPeers(t *testing.T) {
	e := bare(t)
	release, err := e.Admin.Kube.Discovery().ServerVersion()
	e.ok(err)
	reader, err := discovery.NewReader(e.Admin.Config)
	e.ok(err)
	doc, err := reader.Read(t.Context())
	e.ok(err)
	equal(t, doc.Conditional, version.MustParse(release.Major+"."+release.Minor).AtLeast(version.MajorMinor(1, 27)))
}
