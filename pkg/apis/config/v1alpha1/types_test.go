// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

package v1alpha1

import (
	"os"
	"testing"

	"github.com/google/go-cmp/cmp"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/serializer"
)

func TestFirstReleaseOpensWhole(t *testing.T) {
	data, err := os.ReadFile("testdata/first-release.yaml")
	if err != nil {
		t.Fatal(err)
	}
	scheme := runtime.NewScheme()
	if err := AddToScheme(scheme); err != nil {
		t.Fatal(err)
	}
	got, _, err := serializer.NewCodecFactory(scheme, serializer.EnableStrict).UniversalDeserializer().Decode(data, nil, nil)
	if err != nil {
		t.Fatal(err)
	}
	want := &CategoryDefinition{
		TypeMeta:   metav1.TypeMeta{APIVersion: "config.kube-categories.dev/v1alpha1", Kind: "CategoryDefinition"},
		ObjectMeta: metav1.ObjectMeta{Name: "data.acme"},
		Spec: CategoryDefinitionSpec{
			Description: "Everything that holds data",
			Categories:  []string{"managed"},
			Include:     []string{"persistentvolumeclaims", "*.postgresql.cnpg.io", "volume[r-t]napshot?.*"},
			Exclude:     []string{"*.iam.aws.upbound.io"},
		},
	}
	if diff := cmp.Diff(runtime.Object(want), got); diff != "" {
		t.Error(diff)
	}
}
