// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

package recorded

import (
	"context"
	"errors"
	"slices"

	corev1 "k8s.io/api/core/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	apiextensions "k8s.io/apiextensions-apiserver/pkg/client/clientset/clientset/typed/apiextensions/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/kube-categories/kube-categories/test/harness"
)

// noEvents keeps out kube-apiserver's warnings about the Services whose addresses it did not allocate.
const noEvents = `
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: no-events}
spec:
  matchConstraints:
    resourceRules: [{apiGroups: ["", events.k8s.io], apiVersions: [v1], operations: [CREATE], resources: [events]}]
  validations: [{expression: "false"}]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: no-events}
spec: {policyName: no-events, validationActions: [Deny]}
`

// Load makes a cluster serve the recordings unchanged. The cluster refuses new Events from then on.
func Load(ctx context.Context, c *harness.Cluster, recordings ...*Recording) error {
	if err := refuseEvents(ctx, c); err != nil {
		return err
	}
	for _, r := range recordings {
		if err := r.installTypes(ctx, c); err != nil {
			return err
		}
		if err := r.Store(ctx, c); err != nil {
			return err
		}
	}
	return nil
}

// Store writes the recording's objects into a cluster that has their types.
func (r *Recording) Store(ctx context.Context, c *harness.Cluster) error {
	stored := make([]harness.Stored, len(r.Objects))
	for i, object := range r.Objects {
		encoded, err := object.MarshalJSON()
		if err != nil {
			return err
		}
		stored[i] = r.placeOf(object)
		stored[i].JSON = encoded
	}
	return c.Store(ctx, slices.Values(stored))
}

// Erase takes some of the recording's objects out of a cluster, and leaves their types.
func (r *Recording) Erase(ctx context.Context, c *harness.Cluster, objects ...*unstructured.Unstructured) error {
	stored := make([]harness.Stored, len(objects))
	for i, object := range objects {
		stored[i] = r.placeOf(object)
	}
	return c.Store(ctx, slices.Values(stored))
}

func (r *Recording) placeOf(object *unstructured.Unstructured) harness.Stored {
	return harness.Stored{Resource: r.ResourceOf(object.GroupVersionKind()).GroupResource(), Namespace: object.GetNamespace(), Name: object.GetName()}
}

func refuseEvents(ctx context.Context, c *harness.Cluster) error {
	if err := c.Apply(ctx, noEvents); err != nil {
		return err
	}
	return harness.Eventually(ctx, func() error {
		event := &corev1.Event{ObjectMeta: metav1.ObjectMeta{Name: "probe"}, InvolvedObject: corev1.ObjectReference{Namespace: "default"}}
		_, err := c.Admin.Kube.CoreV1().Events("default").Create(ctx, event, metav1.CreateOptions{DryRun: []string{metav1.DryRunAll}})
		if !apierrors.IsInvalid(err) {
			return errors.Join(errors.New("the policy is not in force yet"), err)
		}
		return nil
	})
}

func (r *Recording) installTypes(ctx context.Context, c *harness.Cluster) error {
	client := apiextensions.NewForConfigOrDie(c.Admin.Config).CustomResourceDefinitions()
	for _, t := range r.Types {
		crd := &apiextensionsv1.CustomResourceDefinition{
			ObjectMeta: metav1.ObjectMeta{
				Name:        t.Plural + "." + t.Group,
				Annotations: map[string]string{apiextensionsv1.KubeAPIApprovedAnnotation: "unapproved, test data"},
			},
			Spec: apiextensionsv1.CustomResourceDefinitionSpec{
				Group: t.Group, Scope: t.Scope, Versions: slices.Clone(t.Versions),
				Names: apiextensionsv1.CustomResourceDefinitionNames{Plural: t.Plural, Kind: t.Kind, Categories: t.Categories},
			},
		}
		for i := range crd.Spec.Versions {
			crd.Spec.Versions[i].Schema = &apiextensionsv1.CustomResourceValidation{
				OpenAPIV3Schema: &apiextensionsv1.JSONSchemaProps{Type: "object", XPreserveUnknownFields: new(true)},
			}
		}
		if _, err := client.Create(ctx, crd, metav1.CreateOptions{}); err != nil && !apierrors.IsAlreadyExists(err) {
			return err
		}
	}
	return nil
}
