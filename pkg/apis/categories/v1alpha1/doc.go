// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

// +k8s:deepcopy-gen=package
// +k8s:openapi-gen=true
// +k8s:openapi-model-package=dev.kube-categories.v1alpha1
// +groupName=kube-categories.dev
// +groupGoName=Categories

// Package v1alpha1 holds the types of the kube-categories.dev/v1alpha1 API.
package v1alpha1
