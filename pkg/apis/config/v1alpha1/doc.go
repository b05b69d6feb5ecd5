// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

// +k8s:deepcopy-gen=package
// +groupName=config.kube-categories.dev

// Package v1alpha1 holds the types of the config.kube-categories.dev/v1alpha1
// API, which kube-apiserver stores as custom resources.
package v1alpha1
