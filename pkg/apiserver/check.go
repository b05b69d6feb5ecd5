// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

package apiserver

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/spf13/cobra"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/discovery"

	"github.com/kube-categories/kube-categories/pkg/apis/categories/v1alpha1"
)

// newCheckCommand is what `helm test` runs. It is part of the server so that
// the chart needs no second image.
func newCheckCommand() *cobra.Command {
	var (
		kubeconfig string
		timeout    time.Duration
	)
	cmd := &cobra.Command{
		Use:   "check",
		Short: "Wait until clients can reach this API through the cluster, and exit with 1 if they cannot",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if err := positive("timeout", timeout); err != nil {
				return err
			}
			config, err := clientConfig(kubeconfig)
			if err != nil {
				return err
			}
			// A firewall drops packets, so an attempt may never get an answer.
			config.Timeout = min(timeout, 10*time.Second)
			client, err := discovery.NewDiscoveryClientForConfig(config)
			if err != nil {
				return err
			}
			if err := waitUntilAggregated(cmd.Context(), client, timeout); err != nil {
				return err
			}
			_, err = fmt.Fprintln(cmd.OutOrStdout(), v1alpha1.SchemeGroupVersion, "is available.")
			return err
		},
	}
	cmd.Flags().StringVar(&kubeconfig, "kubeconfig", "", "Path of a kubeconfig file for the cluster. It is not needed inside a pod.")
	// The aggregator looks at a failing server again after up to a minute.
	cmd.Flags().DurationVar(&timeout, "timeout", 90*time.Second, "How long to wait before giving up.")
	// The inherited functions would print the server's flags.
	plain := new(cobra.Command)
	cmd.SetHelpFunc(plain.HelpFunc())
	cmd.SetUsageFunc(plain.UsageFunc())
	return cmd
}

func waitUntilAggregated(ctx context.Context, client *discovery.DiscoveryClient, timeout time.Duration) error {
	var last error
	// An attempt outlives the deadline, which would otherwise hide the cause.
	err := wait.PollUntilContextTimeout(ctx, time.Second, timeout, true, func(context.Context) (bool, error) {
		last = aggregated(ctx, client)
		return last == nil, nil
	})
	if err != nil {
		gv := v1alpha1.SchemeGroupVersion
		return fmt.Errorf("%s is not available: %w. While its APIService is down, no namespace finishes deleting. "+
			"For the cause, run: kubectl describe apiservice %s.%s", gv, last, gv.Version, gv.Group)
	}
	return nil
}

// aggregated makes a request that the main server must pass on to a replica,
// and then looks at its discovery, which trails behind and which clients go by.
func aggregated(ctx context.Context, client *discovery.DiscoveryClient) error {
	gv := v1alpha1.SchemeGroupVersion.String()
	if _, err := client.ServerResourcesForGroupVersionWithContext(ctx, gv); err != nil {
		return err
	}
	groups, err := client.ServerGroupsWithContext(ctx)
	if err != nil {
		return err
	}
	if !slices.Contains(metav1.ExtractGroupVersions(groups), gv) {
		return errors.New("the main API server's discovery does not list it")
	}
	return nil
}
