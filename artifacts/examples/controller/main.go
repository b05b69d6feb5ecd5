// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

// Command controller prints a line when a resource joins the category "all".
// It uses the same kubeconfig as kubectl.
package main

import (
	"context"
	"fmt"
	"log"
	"os"
	"os/signal"
	"slices"
	"syscall"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/tools/cache"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/kube-categories/kube-categories/pkg/apis/categories/v1alpha1"
	"github.com/kube-categories/kube-categories/pkg/generated/clientset/versioned"
	"github.com/kube-categories/kube-categories/pkg/generated/informers"
)

func main() {
	if err := run(); err != nil {
		log.Fatal(err)
	}
}

func run() error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()

	config, err := clientcmd.NewNonInteractiveDeferredLoadingClientConfig(clientcmd.NewDefaultClientConfigLoadingRules(), nil).ClientConfig()
	if err != nil {
		return err
	}
	client, err := versioned.NewForConfig(config)
	if err != nil {
		return err
	}

	// With the name selected, a grant for this one category is enough.
	factory := informers.NewSharedInformerFactoryWithOptions(client, 0,
		informers.WithTweakListOptions(func(options *metav1.ListOptions) { options.FieldSelector = "metadata.name=all" }))
	informer := factory.Categories().V1alpha1().CategoryMemberships().Informer()
	if _, err := informer.AddEventHandler(cache.ResourceEventHandlerFuncs{
		AddFunc: func(object any) {
			fmt.Printf("all has %d members\n", object.(*v1alpha1.CategoryMembership).Status.MemberCount)
		},
		UpdateFunc: func(before, after any) {
			printJoined(before.(*v1alpha1.CategoryMembership), after.(*v1alpha1.CategoryMembership))
		},
	}); err != nil {
		return err
	}
	informer.RunWithContext(ctx)
	return nil
}

func printJoined(before, after *v1alpha1.CategoryMembership) {
	for _, member := range after.Status.Members {
		if !slices.ContainsFunc(before.Status.Members, func(m v1alpha1.Member) bool { return m.Name == member.Name }) {
			fmt.Printf("%q joined all\n", member.Name)
		}
	}
}
