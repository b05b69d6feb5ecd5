// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	apiextensions "k8s.io/apiextensions-apiserver/pkg/client/clientset/clientset/typed/apiextensions/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/dynamic"

	"github.com/kube-categories/kube-categories/test/corpus"
	"github.com/kube-categories/kube-categories/test/harness"
)

const (
	policyGroup = "policy.example.com"
	policiesDir = "artifacts/examples/policies/"
	// policyRounds is how often the policy comes and goes, since a machine's speed drifts.
	policyRounds = 4
)

// idlePolicy has each category as a parameter and looks at none. It is the floor
// for no-hijack.yaml. It rejects one CRD, which shows when it applies.
const idlePolicy = `
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: idle}
spec:
  paramKind: {apiVersion: kube-categories.dev/v1alpha1, kind: CategoryMembership}
  matchConstraints:
    resourceRules:
      - {apiGroups: [apiextensions.k8s.io], apiVersions: [v1], resources: [customresourcedefinitions], operations: [CREATE]}
  matchConditions: [{name: probe, expression: request.dryRun && object.spec.names.kind == 'Hidden'}]
  validations: [{expression: "false", reason: Forbidden}]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: idle}
spec: {policyName: idle, validationActions: [Deny], paramRef: {selector: {}, parameterNotFoundAction: Allow}}
`

var dryRun = []string{metav1.DryRunAll}

// policy measures what the example admission policies add to requests that they admit.
func (b *bench) policy(ctx context.Context) error {
	if err := b.deleteUnderPolicy(ctx); err != nil {
		return err
	}
	return b.createUnderPolicy(ctx)
}

// objectOf returns an object named "a" of a namespaced CRD, and a client for it.
func (b *bench) objectOf(crd corpus.CRD) (*unstructured.Unstructured, dynamic.ResourceInterface) {
	gv, object := schema.GroupVersion{Group: crd.Group, Version: "v1"}, &unstructured.Unstructured{}
	object.SetGroupVersionKind(gv.WithKind(crd.Kind))
	object.SetName("a")
	return object, b.cluster.Admin.Dynamic.Resource(gv.WithResource(crd.Plural)).Namespace("default")
}

func (b *bench) deleteUnderPolicy(ctx context.Context) error {
	member, unrelated := corpus.New("Bucket", policyGroup, "managed"), corpus.New("Note", policyGroup)
	if err := corpus.Install(ctx, b.cluster.Admin, member, unrelated); err != nil {
		return err
	}
	bucket, buckets := b.objectOf(member)
	note, notes := b.objectOf(unrelated)
	if _, err := buckets.Create(ctx, bucket, metav1.CreateOptions{}); err != nil {
		return err
	}
	forbidden := func() error { return buckets.Delete(ctx, "a", metav1.DeleteOptions{DryRun: dryRun}) }
	remove := func() error { return notes.Delete(ctx, "a", metav1.DeleteOptions{}) }
	measure := func(t *timer) error {
		for range 250 {
			if _, err := notes.Create(ctx, note, metav1.CreateOptions{}); err != nil {
				return err
			}
			if err := sample(t); err != nil {
				return err
			}
		}
		return nil
	}
	with, without := timed(remove), timed(remove)
	for range policyRounds {
		if err := errors.Join(
			b.underPolicy(ctx, harness.Path(policiesDir+"protect-managed.yaml"), forbidden, func() error { return measure(with) }),
			measure(without),
		); err != nil {
			return err
		}
	}
	b.slowdown("deleting an unrelated custom resource under `protect-managed.yaml`", with, without, 1.5)
	// Later parts count the objects in "managed".
	return buckets.Delete(ctx, "a", metav1.DeleteOptions{})
}

func (b *bench) createUnderPolicy(ctx context.Context) error {
	crds := apiextensions.NewForConfigOrDie(b.cluster.Admin.Config).CustomResourceDefinitions()
	create := func(crd *apiextensionsv1.CustomResourceDefinition, dryRun []string) func() error {
		return func() error {
			_, err := crds.Create(ctx, crd, metav1.CreateOptions{DryRun: dryRun})
			return err
		}
	}
	hidden := corpus.New("Hidden", policyGroup).Object()
	hidden.Spec.Names.ShortNames = []string{"managed"}
	idle := b.cluster.WriteFile([]byte(idlePolicy))

	// kube-apiserver converts the CRD anew for each parameter, so its size matters.
	for _, fields := range []int{0, 500} {
		crd := withFields(corpus.New("Fresh", policyGroup, "fresh").Object(), fields)
		measure := func(t *timer) error {
			const settle = 200 * time.Millisecond // For the work that a CRD sets off.
			for range 5 {
				if err := errors.Join(sample(t), pause(ctx, settle), crds.Delete(ctx, crd.Name, metav1.DeleteOptions{}), pause(ctx, settle)); err != nil {
					return err
				}
				if err := harness.Eventually(ctx, func() error { return gone(crds.Get(ctx, crd.Name, metav1.GetOptions{})) }); err != nil {
					return err
				}
			}
			return nil
		}
		with, floor, without := timed(create(crd, nil)), timed(create(crd, nil)), timed(create(crd, nil))
		for range policyRounds {
			if err := errors.Join(
				b.underPolicy(ctx, harness.Path(policiesDir+"no-hijack.yaml"), create(hidden, dryRun), func() error { return measure(with) }),
				b.underPolicy(ctx, idle, create(hidden, dryRun), func() error { return measure(floor) }),
				measure(without),
			); err != nil {
				return err
			}
		}
		b.slowdown(fmt.Sprintf("creating a CRD of %d fields under `no-hijack.yaml`", fields), with, without, 2)
		b.slowdown("the same under a policy that ignores its parameters", floor, without, 2)
	}
	return nil
}

func gone(crd *apiextensionsv1.CustomResourceDefinition, err error) error {
	if apierrors.IsNotFound(err) {
		return nil
	}
	return cmp.Or(err, fmt.Errorf("%s still exists", crd.Name))
}

func (b *bench) slowdown(work string, with, without *timer, target float64) {
	b.within(work, ms(with.median()), "no policy: "+ms(without.median()), float64(with.median())/float64(without.median()), target)
}

// withFields gives the CRD's schema n fields of about 200 bytes each.
func withFields(crd *apiextensionsv1.CustomResourceDefinition, n int) *apiextensionsv1.CustomResourceDefinition {
	fields := make(map[string]apiextensionsv1.JSONSchemaProps, n)
	for i := range n {
		fields[fmt.Sprint("field", i)] = apiextensionsv1.JSONSchemaProps{Type: "string", Description: strings.Repeat("word ", 30)}
	}
	crd.Spec.Versions[0].Schema.OpenAPIV3Schema.Properties = fields
	return crd
}

// underPolicy applies a policy for as long as measure runs. A request that the
// policy forbids shows when it has come and gone.
func (b *bench) underPolicy(ctx context.Context, path string, forbidden, measure func() error) error {
	if _, err := b.cluster.Admin.Kubectl(ctx, "create", "--validate=false", "-f", path); err != nil {
		return err
	}
	if err := harness.Eventually(ctx, func() error {
		// A policy that lacks its parameter denies too, but not as Forbidden.
		if err := forbidden(); apierrors.ReasonForError(err) != metav1.StatusReasonForbidden {
			return cmp.Or(err, fmt.Errorf("%s does not apply", path))
		}
		return nil
	}); err != nil {
		return err
	}
	if err := measure(); err != nil {
		return err
	}
	if _, err := b.cluster.Admin.Kubectl(ctx, "delete", "-f", path); err != nil {
		return err
	}
	return harness.Eventually(ctx, forbidden)
}
