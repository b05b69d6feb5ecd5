// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

package apiserver

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/pflag"
	utilerrors "k8s.io/apimachinery/pkg/util/errors"
	"k8s.io/apimachinery/pkg/util/validation"
	genericoptions "k8s.io/apiserver/pkg/server/options"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	cliflag "k8s.io/component-base/cli/flag"
	logsapi "k8s.io/component-base/logs/api/v1"
	_ "k8s.io/component-base/logs/json/register" // For --logging-format=json.

	"github.com/kube-categories/kube-categories/internal/server/monitor"
	"github.com/kube-categories/kube-categories/internal/version"
	"github.com/kube-categories/kube-categories/pkg/catalog"
)

// options is assembled from parts. The recommended options would bring etcd,
// admission and flow control, whose informers keep a server unready on clusters
// that lack their APIs.
type options struct {
	serving        *genericoptions.SecureServingOptionsWithLoopback
	authentication *genericoptions.DelegatingAuthenticationOptions
	authorization  *genericoptions.DelegatingAuthorizationOptions
	logging        *logsapi.LoggingConfiguration

	kubeconfig string
	refresher  catalog.RefresherOptions
	health     monitor.Options

	maxWatches          int
	maxWatchesPerUser   int
	maxRequestsInFlight int
	shutdownDelay       time.Duration
	profiling           bool
}

// weakeningFlags could switch off part of delegated authentication or authorization.
var weakeningFlags = []string{
	"authentication-skip-lookup",
	"authentication-tolerate-lookup-failure",
	"authorization-always-allow-paths",
}

func newOptions() *options {
	o := &options{
		serving:             genericoptions.NewSecureServingOptions().WithLoopback(),
		authentication:      genericoptions.NewDelegatingAuthenticationOptions(),
		authorization:       genericoptions.NewDelegatingAuthorizationOptions(),
		logging:             logsapi.NewLoggingConfiguration(),
		refresher:           catalog.DefaultRefresherOptions(),
		health:              monitor.Options{MaxObjects: 250_000},
		maxWatches:          5000,
		maxRequestsInFlight: 400,
	}
	o.serving.Required = true
	// A self-signed certificate stays in memory, as the root may be read-only.
	o.serving.ServerCert.CertDirectory = ""
	return o
}

func (o *options) flags() cliflag.NamedFlagSets {
	var sections cliflag.NamedFlagSets

	fs := sections.FlagSet("discovery")
	fs.StringVar(&o.kubeconfig, "kubeconfig", o.kubeconfig,
		"Path of a kubeconfig file for the cluster, which is also used to authenticate and authorize callers. It is not needed inside a pod.")
	fs.DurationVar(&o.refresher.Timeout, "discovery-timeout", o.refresher.Timeout,
		"How long one reading of the cluster's discovery may take.")
	fs.DurationVar(&o.refresher.PollInterval, "poll-interval", o.refresher.PollInterval,
		"How often to look for changes while a client is watching.")
	fs.DurationVar(&o.refresher.IdlePollInterval, "idle-poll-interval", o.refresher.IdlePollInterval,
		"How often to look for changes while nobody is watching. Gets and lists are fresh whatever this is.")
	fs.DurationVar(&o.refresher.LegacyPollInterval, "legacy-poll-interval", o.refresher.LegacyPollInterval,
		"The shortest time between two looks for changes on Kubernetes 1.26 and older, where each one takes many requests.")

	fs = sections.FlagSet("health")
	fs.StringSliceVar(&o.health.Categories, "health-categories", o.health.Categories,
		"The categories whose objects are counted, and served as CategoryHealths. The server must be allowed to list and watch their members.")
	fs.StringArrayVar(&o.health.RuleFiles, "health-rules", o.health.RuleFiles,
		"Path of a file of rules for judging objects, as for the plugin's --rules. It can be repeated.")
	fs.StringSliceVar(&o.health.Labels, "health-labels", o.health.Labels,
		"The labels of objects to copy onto their metrics, such as crossplane.io/claim-namespace. They are named as in kube-state-metrics.")
	fs.IntVar(&o.health.MaxObjects, "health-max-objects", o.health.MaxObjects,
		"How many objects one category may have. A larger one says that it is too large, and is not counted.")

	fs = sections.FlagSet("server")
	fs.IntVar(&o.maxWatches, "max-watches", o.maxWatches,
		"How many watches may be open at once. Further ones get a 429, unless they come from kube-apiserver.")
	fs.IntVar(&o.maxWatchesPerUser, "max-watches-per-user", o.maxWatchesPerUser,
		"How many watches one user may have open. The default, 0, means a fifth of --max-watches.")
	fs.IntVar(&o.maxRequestsInFlight, "max-requests-inflight", o.maxRequestsInFlight,
		"How many gets and lists may be in progress at once. Further ones get a 429, unless they come from system:masters.")
	fs.DurationVar(&o.shutdownDelay, "shutdown-delay-duration", o.shutdownDelay,
		"How long to keep serving after SIGTERM, so that traffic can move to other replicas.")
	fs.BoolVar(&o.profiling, "profiling", o.profiling,
		"Serve /debug/pprof to authorized callers.")

	o.serving.AddFlags(sections.FlagSet("secure serving"))

	delegated := pflag.NewFlagSet("", pflag.ContinueOnError)
	o.authentication.AddFlags(delegated)
	o.authorization.AddFlags(delegated)
	delegated.VisitAll(func(f *pflag.Flag) {
		if !slices.Contains(weakeningFlags, f.Name) {
			sections.FlagSet("authentication and authorization").AddFlag(f)
		}
	})

	fs = sections.FlagSet("logging")
	logsapi.AddFlags(o.logging, fs)
	fs.VisitAll(func(f *pflag.Flag) {
		// These need a feature gate, and there is no flag to turn one on.
		f.Hidden = strings.HasPrefix(f.Usage, "[Alpha]")
	})
	return sections
}

// complete fills in the options whose defaults follow from others.
func (o *options) complete() error {
	o.authentication.RemoteKubeConfigFile = cmp.Or(o.authentication.RemoteKubeConfigFile, o.kubeconfig)
	o.authorization.RemoteKubeConfigFile = cmp.Or(o.authorization.RemoteKubeConfigFile, o.kubeconfig)
	o.maxWatchesPerUser = cmp.Or(o.maxWatchesPerUser, 1+(o.maxWatches-1)/5)
	return o.serving.MaybeDefaultWithSelfSignedCerts("localhost", nil, nil)
}

func (o *options) validate() error {
	errs := slices.Concat(o.serving.Validate(), o.authentication.Validate(), o.authorization.Validate(), []error{
		positive("discovery-timeout", o.refresher.Timeout),
		positive("poll-interval", o.refresher.PollInterval),
		positive("idle-poll-interval", o.refresher.IdlePollInterval),
		positive("legacy-poll-interval", o.refresher.LegacyPollInterval),
		positive("max-watches", o.maxWatches),
		positive("max-requests-inflight", o.maxRequestsInFlight),
		positive("health-max-objects", o.health.MaxObjects),
	})
	for _, name := range o.health.Categories {
		if len(name) > validation.LabelValueMaxLength || len(validation.IsDNS1123Subdomain(name)) > 0 {
			errs = append(errs, fmt.Errorf("--health-categories: %q cannot be the name of a CategoryMembership, as managed and data.acme can", name))
		}
	}
	for _, key := range o.health.Labels {
		if len(validation.IsQualifiedName(key)) > 0 {
			errs = append(errs, fmt.Errorf("--health-labels: %q cannot be the key of a label, as team and example.com/team can", key))
		}
	}
	if o.maxWatchesPerUser < 0 {
		errs = append(errs, fmt.Errorf("--max-watches-per-user must not be negative, got %d", o.maxWatchesPerUser))
	}
	if o.shutdownDelay < 0 {
		errs = append(errs, fmt.Errorf("--shutdown-delay-duration must not be negative, got %v", o.shutdownDelay))
	}
	if pair := o.serving.ServerCert.CertKey; (pair.CertFile == "") != (pair.KeyFile == "") {
		errs = append(errs, errors.New("--tls-cert-file and --tls-private-key-file must be given together"))
	}
	return utilerrors.NewAggregate(errs)
}

func positive[T int | time.Duration](flag string, value T) error {
	if value <= 0 {
		return fmt.Errorf("--%s must be positive, got %v", flag, value)
	}
	return nil
}

// clientConfig never falls back on ~/.kube/config: a server should not pick a cluster by accident.
func clientConfig(kubeconfig string) (config *rest.Config, err error) {
	if kubeconfig == "" {
		config, err = rest.InClusterConfig()
		if err != nil {
			return nil, fmt.Errorf("outside a cluster, --kubeconfig is required: %w", err)
		}
	} else {
		config, err = clientcmd.BuildConfigFromFlags("", kubeconfig)
		if err != nil {
			return nil, fmt.Errorf("loading the kubeconfig: %w", err)
		}
	}
	config.UserAgent = programName + "/" + version.Get()
	// The main server is near, so compressing would cost more time than it saves.
	config.DisableCompression = true
	return config, nil
}
