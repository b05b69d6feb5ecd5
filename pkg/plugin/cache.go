// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

package plugin

import (
	"cmp"
	"encoding/json"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/client-go/util/homedir"

	"github.com/kube-categories/kube-categories/internal/text"
	"github.com/kube-categories/kube-categories/pkg/apis/categories/v1alpha1"
)

// kubectl's discovery cache is read by hand here, because client-go's cached
// client rewrites whatever it finds expired.

const cacheLifetime = 6 * time.Hour

// unsafeInHost matches what kubectl replaces to make a directory name of a host.
var unsafeInHost = regexp.MustCompile(`[^\w/.()]`)

func (p *plugin) warnIfCacheDiffers(category string, members []v1alpha1.Member) {
	config, err := p.flags.ToRESTConfig()
	if err != nil {
		return
	}
	dir := cmp.Or(*p.flags.CacheDir, os.Getenv("KUBECACHEDIR"), filepath.Join(homedir.HomeDir(), ".kube", "cache"))
	host := strings.TrimPrefix(strings.TrimPrefix(config.Host, "https://"), "http://")
	cached, ok := expandFromCache(os.DirFS(filepath.Join(dir, "discovery", unsafeInHost.ReplaceAllString(host, "_"))), category, members)
	if !ok {
		return
	}

	live := sets.New[string]()
	for _, m := range members {
		live.Insert(m.Name)
	}
	var differences []string
	if missing := sets.List(live.Difference(cached)); len(missing) > 0 {
		differences = append(differences, "without "+text.List(missing, 5))
	}
	if extra := sets.List(cached.Difference(live)); len(extra) > 0 {
		differences = append(differences, "with "+text.List(extra, 5))
	}
	if len(differences) > 0 {
		p.warnf(`kubectl's discovery cache is out of date and would expand %q %s; run "kubectl api-resources" to refresh it`,
			text.Cell(category), strings.Join(differences, " and "))
	}
}

// expandFromCache returns what kubectl would expand the category to, or false
// if kubectl would not use the cache.
func expandFromCache(cache fs.FS, category string, live []v1alpha1.Member) (sets.Set[string], bool) {
	groups := readCached[metav1.APIGroupList](cache, "servergroups.json")
	if groups == nil {
		return nil, false
	}
	names := sets.New[string]()
	for _, group := range groups.Groups {
		for _, version := range group.Versions {
			list := readCached[metav1.APIResourceList](cache, path.Join(version.GroupVersion, "serverresources.json"))
			if list == nil {
				// kubectl would ask the server for this one.
				for _, m := range live {
					if m.Group == group.Name && m.Version == version.Version {
						names.Insert(m.Name)
					}
				}
				continue
			}
			for _, r := range list.APIResources {
				if slices.Contains(r.Categories, category) && !strings.Contains(r.Name, "/") {
					names.Insert(schema.GroupResource{Group: group.Name, Resource: r.Name}.String())
				}
			}
		}
	}
	return names, true
}

// readCached returns nil for a file that kubectl would ignore.
func readCached[T metav1.APIGroupList | metav1.APIResourceList](cache fs.FS, name string) *T {
	info, err := fs.Stat(cache, name)
	if err != nil || time.Since(info.ModTime()) > cacheLifetime {
		return nil
	}
	var content T
	if data, err := fs.ReadFile(cache, name); err != nil || json.Unmarshal(data, &content) != nil {
		return nil
	}
	return &content
}
