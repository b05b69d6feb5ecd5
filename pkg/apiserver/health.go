// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

package apiserver

import (
	"k8s.io/component-base/metrics/legacyregistry"

	"github.com/kube-categories/kube-categories/internal/server/monitor"
	"github.com/kube-categories/kube-categories/pkg/catalog"
)

// newMonitor registers metrics, so a process may call it once.
func (c *config) newMonitor(refresher *catalog.Refresher) (*monitor.Monitor, error) {
	client, err := monitor.NewClient(c.cluster)
	if err != nil {
		return nil, err
	}
	m := monitor.New(client, refresher, c.health)
	legacyregistry.CustomMustRegister(m.Collector())
	return m, nil
}
