// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

package definitions

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"

	configv1alpha1 "github.com/kube-categories/kube-categories/pkg/apis/config/v1alpha1"
)

// ValidateName refuses the names that the CRD would.
func ValidateName(name string) error {
	switch {
	case !strings.Contains(name, "."):
		return fmt.Errorf("the name %q must have a dot, as in data.acme, so that no CRD can declare the same category", name)
	case len(name) > validation.LabelValueMaxLength || len(validation.IsDNS1123Subdomain(name)) > 0:
		return fmt.Errorf("the name %q must be like a domain name in lower case, with at most %d characters", name, validation.LabelValueMaxLength)
	case strings.HasPrefix(name, "sha256."):
		return fmt.Errorf(`the name %q must not start with "sha256.", which is kept for hashed names`, name)
	}
	return nil
}

// entryPattern is the CRD's pattern for an entry of include or exclude.
var entryPattern = regexp.MustCompile(`^([-a-z0-9.*?]|\[\^?([a-z0-9.](-[a-z0-9])?)+\])+$`)

// ValidateSpec refuses the globs that the CRD would. A policy turns them into one
// regular expression, and a broken one would make it deny deleting any CRD.
func ValidateSpec(spec configv1alpha1.CategoryDefinitionSpec) error {
	wildcards := strings.NewReplacer("*", "", "?", "")
	for _, entry := range slices.Concat(spec.Include, spec.Exclude) {
		if !entryPattern.MatchString(entry) {
			return fmt.Errorf("the entry %q must be a name in lower case, or a glob with *, ? and classes such as [a-c]", entry)
		}
		if _, err := regexp.Compile(wildcards.Replace(entry)); err != nil {
			return fmt.Errorf("the entry %q has a range that does not ascend, as [a-c] does", entry)
		}
	}
	return nil
}
