// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

package harness

import (
	"context"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"net/http"
	"sync/atomic"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// Extension is somebody else's aggregated API server. It serves only
// discovery, and unlike a CRD it can publish any string and can go down.
type Extension struct {
	cluster *Cluster
	name    string
	down    atomic.Bool
}

// StartExtension registers a server for version v1 of the group.
func (c *Cluster) StartExtension(ctx context.Context, group string, resources ...metav1.APIResource) (*Extension, error) {
	e := &Extension{cluster: c, name: "apiservice/v1." + group}
	port := FreePort()
	list := metav1.APIResourceList{
		TypeMeta:     metav1.TypeMeta{APIVersion: "v1", Kind: "APIResourceList"},
		GroupVersion: group + "/v1",
		APIResources: resources,
	}
	if err := c.serveTLS(port, ExtensionHost(port), http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch {
		case e.down.Load():
			w.WriteHeader(http.StatusServiceUnavailable)
		case r.URL.Path == "/apis/"+list.GroupVersion:
			w.Header().Set("Content-Type", "application/json")
			_, _ = w.Write(must(json.Marshal(list)))
		default:
			http.NotFound(w, r)
		}
	})); err != nil {
		return nil, err
	}
	return e, c.RegisterExtension(ctx, group, port)
}

func extensionService(port int) string { return fmt.Sprintf("extension-%d", port) }

// ExtensionHost returns the name that an extension server on port needs a certificate for.
func ExtensionHost(port int) string { return extensionService(port) + ".default.svc" }

// RegisterExtension routes version v1 of the group to a local port.
func (c *Cluster) RegisterExtension(ctx context.Context, group string, port int) error {
	return c.Apply(ctx, fmt.Sprintf(`
apiVersion: v1
kind: Service
metadata: {name: %[1]s, namespace: default}
spec: {type: ExternalName, externalName: localhost}
---
apiVersion: apiregistration.k8s.io/v1
kind: APIService
metadata: {name: v1.%[2]s}
spec:
  group: %[2]s
  version: v1
  groupPriorityMinimum: 100
  versionPriority: 10
  service: {name: %[1]s, namespace: default, port: %[3]d}
  caBundle: %[4]s
`, extensionService(port), group, port, base64.StdEncoding.EncodeToString(c.CA.PEM)))
}

// SetDown starts or ends an outage.
func (e *Extension) SetDown(ctx context.Context, down bool) error {
	e.down.Store(down)
	// Any change to the APIService makes the aggregator look now and not in a minute.
	_, err := e.cluster.Admin.Kubectl(ctx, "annotate", "--overwrite", e.name, "touched="+time.Now().Format(time.RFC3339Nano))
	return err
}

// Unregister deletes the APIService.
func (e *Extension) Unregister(ctx context.Context) error {
	_, err := e.cluster.Admin.Kubectl(ctx, "delete", e.name)
	return err
}
