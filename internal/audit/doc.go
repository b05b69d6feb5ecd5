// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

// Package audit is the area for checks on the categories of a cluster or of
// files. Below it, lint finds faults, and diff compares two states.
package audit
