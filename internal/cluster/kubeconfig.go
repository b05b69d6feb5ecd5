// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

package cluster

import (
	"cmp"
	"context"
	"io/fs"
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/spf13/pflag"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/cli-runtime/pkg/genericclioptions"
	authorizationclient "k8s.io/client-go/kubernetes/typed/authorization/v1"
	"k8s.io/client-go/metadata"
	"k8s.io/client-go/rest"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
	"k8s.io/client-go/util/homedir"

	"github.com/kube-categories/kube-categories/internal/cluster/definitions"
	"github.com/kube-categories/kube-categories/internal/objects"
	"github.com/kube-categories/kube-categories/pkg/catalog"
	"github.com/kube-categories/kube-categories/pkg/discovery"
)

// DefaultTimeout is what kubectl allows a discovery request.
const DefaultTimeout = 32 * time.Second

// Kubeconfig is the cluster that kubectl's connection flags name.
type Kubeconfig struct {
	Flags *genericclioptions.ConfigFlags
	warn  func(string)
	// warned keeps a second reader of discovery from repeating the first one's warning.
	warned sync.Once
	// transport is the first client's, and serves them all.
	transport atomic.Pointer[http.RoundTripper]
	impatient bool

	skipDefinitions bool
	// timeout is the flag, whose Changed tells --request-timeout=0 from no flag at all. Its default must stay 0:
	// with any other, client-go would not fall back on a pod's own credentials.
	timeout *pflag.Flag
	// kuberc is the value of --kuberc.
	kuberc       string
	pluginPolicy func() (clientcmdapi.PluginPolicy, error)
}

// NewKubeconfig returns a Kubeconfig whose flags are still to be parsed.
func NewKubeconfig(warn func(string)) *Kubeconfig {
	k := &Kubeconfig{Flags: genericclioptions.NewConfigFlags(true), warn: warn, timeout: &pflag.Flag{}}
	k.pluginPolicy = sync.OnceValues(k.readPluginPolicy)
	return k
}

// AddFlags adds kubectl's connection flags.
func (k *Kubeconfig) AddFlags(flags *pflag.FlagSet) {
	k.Flags.AddFlags(flags)
	k.timeout = flags.Lookup("request-timeout")
	k.timeout.Usage, k.timeout.DefValue = "How long to wait for one request, such as 10s or 2m. With 0 there is no limit.", DefaultTimeout.String()
	flags.StringVar(&k.kuberc, "kuberc", "", "Path to the kuberc file that says which credential plugins may run.")
}

func (k *Kubeconfig) restConfig() (*rest.Config, error) {
	config, err := k.Flags.ToRESTConfig()
	if err != nil {
		return nil, err
	}
	if !k.timeout.Changed {
		config.Timeout = DefaultTimeout
	}
	if config.ExecProvider != nil {
		config.ExecProvider.PluginPolicy, err = k.pluginPolicy()
		if err != nil {
			return nil, err
		}
	}
	// Commands bound their requests in flight instead.
	config.QPS = -1
	config.Wrap(k.share)
	return config, nil
}

// Discovery implements Cluster.
func (k *Kubeconfig) Discovery() (catalog.Source, error) {
	config, err := k.restConfig()
	if err != nil {
		return nil, err
	}
	reader, err := discovery.NewReader(config)
	if err != nil {
		return nil, err
	}
	reader.Warn = func(message string) { k.warned.Do(func() { k.warn(message) }) }
	if k.skipDefinitions {
		return reader, nil
	}
	client, err := definitions.NewClient(config)
	if err != nil {
		return nil, err
	}
	return &definedSource{discovery: reader, list: client.List}, nil
}

// SkipDefinitions implements Cluster.
func (k *Kubeconfig) SkipDefinitions() { k.skipDefinitions = true }

// AccessReviews implements Cluster.
func (k *Kubeconfig) AccessReviews() (authorizationclient.SelfSubjectAccessReviewInterface, error) {
	config, err := k.restConfig()
	if err != nil {
		return nil, err
	}
	client, err := authorizationclient.NewForConfig(config)
	if err != nil {
		return nil, err
	}
	return client.SelfSubjectAccessReviews(), nil
}

// Objects implements Cluster.
func (k *Kubeconfig) Objects(concurrency int, warn func(message string)) (*objects.Client, error) {
	config, err := k.restConfig()
	if err != nil {
		return nil, err
	}
	return objects.NewClient(config, concurrency, warn)
}

// Namespace implements Cluster.
func (k *Kubeconfig) Namespace() (string, error) {
	namespace, _, err := k.Flags.ToRawKubeConfigLoader().Namespace()
	return namespace, err
}

// unsafeInHost matches what kubectl replaces to make a directory name of a host.
var unsafeInHost = regexp.MustCompile(`[^\w/.()]`)

// KubectlCache implements Cluster.
func (k *Kubeconfig) KubectlCache() (fs.FS, error) {
	config, err := k.restConfig()
	if err != nil {
		return nil, err
	}
	dir := cmp.Or(*k.Flags.CacheDir, os.Getenv("KUBECACHEDIR"), filepath.Join(homedir.HomeDir(), ".kube", "cache"))
	host := strings.TrimPrefix(strings.TrimPrefix(config.Host, "https://"), "http://")
	return os.DirFS(filepath.Join(dir, "discovery", unsafeInHost.ReplaceAllString(host, "_"))), nil
}

// InContext drops the other flags: --token or --server belongs to one cluster.
func (k *Kubeconfig) InContext(name string) Cluster {
	other := NewKubeconfig(k.warn)
	other.Flags.KubeConfig, other.Flags.Timeout, other.Flags.Context = k.Flags.KubeConfig, k.Flags.Timeout, &name
	other.timeout, other.pluginPolicy, other.skipDefinitions = k.timeout, k.pluginPolicy, k.skipDefinitions
	return other
}

// Contexts implements Cluster.
func (k *Kubeconfig) Contexts(context.Context) ([]string, error) {
	config, err := k.Flags.ToRawKubeConfigLoader().RawConfig()
	return slices.Sorted(maps.Keys(config.Contexts)), err
}

// Namespaces names the cluster's namespaces.
func (k *Kubeconfig) Namespaces(ctx context.Context) ([]string, error) {
	config, err := k.restConfig()
	if err != nil {
		return nil, err
	}
	client, err := metadata.NewForConfig(config)
	if err != nil {
		return nil, err
	}
	list, err := client.Resource(schema.GroupVersionResource{Version: "v1", Resource: "namespaces"}).List(ctx, metav1.ListOptions{})
	if err != nil {
		return nil, err
	}
	var names []string
	for _, namespace := range list.Items {
		names = append(names, namespace.Name)
	}
	return names, nil
}
