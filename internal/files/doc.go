// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

// Package files is the area for files. Below it, manifest reads documents, and
// crd finds the CRDs in them.
package files
