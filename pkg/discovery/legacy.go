// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

package discovery

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	clientdiscovery "k8s.io/client-go/discovery"
)

// readLegacy reads a cluster without aggregated discovery, at the cost of one
// request for each group-version.
func readLegacy(ctx context.Context, client *clientdiscovery.DiscoveryClient) (*Document, error) {
	groups, lists, err := clientdiscovery.ServerGroupsAndResourcesWithContext(ctx, guardedClient{client})
	failures, partial := clientdiscovery.GroupDiscoveryFailedErrorGroups(err)
	if err != nil && !partial {
		return nil, err
	}
	for gv, err := range failures {
		// A broken connection says nothing about the group-version.
		if _, broken := errors.AsType[*url.Error](err); broken || ctx.Err() != nil || errors.Is(err, errTooLarge) {
			return nil, fmt.Errorf("reading %s: %w", gv, err)
		}
	}

	served := make(map[string]*metav1.APIResourceList, len(lists))
	for _, list := range lists {
		served[list.GroupVersion] = list
	}
	doc := &Document{}
	for _, group := range groups {
		for _, version := range preferredFirst(group) {
			gv := GroupVersion{Group: group.Name, Version: version.Version}
			if list, ok := served[gv.ID().String()]; ok {
				gv.addLegacy(list)
			} else {
				gv.Unavailable = true
			}
			doc.GroupVersions = append(doc.GroupVersions, gv)
		}
	}
	return doc, nil
}

func (gv *GroupVersion) addLegacy(list *metav1.APIResourceList) {
	names := sets.New[string]()
	for _, r := range list.APIResources {
		names.Insert(r.Name)
	}
	for _, r := range list.APIResources {
		gv.add(Resource{
			Plural:     r.Name,
			Singular:   r.SingularName,
			Kind:       r.Kind,
			Namespaced: r.Namespaced,
			HasStatus:  names.Has(r.Name + "/status"),
			Verbs:      r.Verbs,
			ShortNames: r.ShortNames,
			Categories: r.Categories,
		})
	}
}

func preferredFirst(group *metav1.APIGroup) []metav1.GroupVersionForDiscovery {
	i := slices.Index(group.Versions, group.PreferredVersion)
	if i <= 0 {
		return group.Versions
	}
	return slices.Concat(group.Versions[i:i+1], group.Versions[:i], group.Versions[i+1:])
}

// groupVersionTimeout lets two fetches fit in one reading. The main server itself
// gives an extension server 5 s, but a busy one can ask for retries far beyond that.
const groupVersionTimeout = 6 * time.Second

// guardedClient keeps one extension server from spoiling the whole reading.
type guardedClient struct {
	*clientdiscovery.DiscoveryClient
}

func (c guardedClient) ServerResourcesForGroupVersionWithContext(ctx context.Context, groupVersion string) (*metav1.APIResourceList, error) {
	ctx, cancel := context.WithTimeout(ctx, groupVersionTimeout)
	defer cancel()
	list, err := c.DiscoveryClient.ServerResourcesForGroupVersionWithContext(ctx, groupVersion)
	if err != nil {
		// Unlike the transport's own error, this one counts as an outage of the group-version.
		return nil, cmp.Or(ctx.Err(), err)
	}
	// The extension server writes this field, and could speak for another group.
	list.GroupVersion = groupVersion
	return list, nil
}
