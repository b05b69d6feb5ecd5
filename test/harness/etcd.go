// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

package harness

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"iter"
	"net/http"
	"path"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/kubernetes/scheme"
)

// etcd refuses a transaction of more than 128 operations or 1.5 MiB.
const (
	maxPuts     = 100
	maxPutBytes = 512 << 10
)

// Stored is an object as etcd holds it.
type Stored struct {
	Resource        schema.GroupResource
	Namespace, Name string
	// JSON is the whole object, with its apiVersion, kind and uid. If it is nil, the object is erased, whatever its finalizers.
	JSON []byte
}

// storedAs holds the built-in resources that are not stored under their own names.
var storedAs = map[string]string{
	"services": "services/specs", "endpoints": "services/endpoints", "nodes": "minions",
	"ingresses": "ingress", "replicationcontrollers": "controllers",
}

func (s Stored) key() string {
	directory := path.Join(s.Resource.Group, s.Resource.Resource)
	// A library that a test links can add CRDs to the scheme, but they are stored under their group.
	if scheme.Scheme.IsGroupRegistered(s.Resource.Group) && s.Resource.Group != "apiextensions.k8s.io" {
		directory = cmp.Or(storedAs[s.Resource.Resource], s.Resource.Resource)
	}
	return path.Join("/registry", directory, s.Namespace, s.Name)
}

// etcdOperation has one of its fields set.
type etcdOperation struct {
	Put    *etcdEntry `json:"requestPut,omitempty"`
	Delete *etcdEntry `json:"requestDeleteRange,omitempty"`
}

type etcdEntry struct {
	Key   []byte `json:"key"`
	Value []byte `json:"value,omitempty"`
}

// Store writes objects straight into etcd. That is far faster than creating them,
// and keeps their UIDs, times and statuses. It is safe for concurrent use.
func (c *Cluster) Store(ctx context.Context, objects iter.Seq[Stored]) error {
	var puts []etcdOperation
	size := 0
	for object := range objects {
		put := etcdOperation{Put: &etcdEntry{Key: []byte(object.key()), Value: object.JSON}}
		if object.JSON == nil {
			put.Put, put.Delete = nil, put.Put
		}
		puts, size = append(puts, put), size+len(object.JSON)
		if len(puts) == maxPuts || size > maxPutBytes {
			if err := c.commit(ctx, puts); err != nil {
				return err
			}
			puts, size = nil, 0
		}
	}
	return c.commit(ctx, puts)
}

func (c *Cluster) commit(ctx context.Context, puts []etcdOperation) error {
	var server string
	for _, arg := range c.apiServerArgs {
		if url, ok := strings.CutPrefix(arg, "--etcd-servers="); ok {
			server = url
		}
	}
	body := must(json.Marshal(map[string][]etcdOperation{"success": puts}))
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, server+"/v3/kv/txn", bytes.NewReader(body))
	if err != nil {
		return err
	}
	resp, err := http.DefaultClient.Do(req)
	if err != nil {
		return err
	}
	defer func() { _ = resp.Body.Close() }()
	answer, err := io.ReadAll(resp.Body)
	if resp.StatusCode != http.StatusOK {
		return fmt.Errorf("etcd answered %s: %s", resp.Status, answer)
	}
	return err
}
