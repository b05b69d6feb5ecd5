// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

package health

import (
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/kube-categories/kube-categories/internal/health/verdict"
	"github.com/kube-categories/kube-categories/internal/objects"
)

// Item is an object with its verdict.
type Item struct {
	APIVersion string        `json:"apiVersion"`
	Kind       string        `json:"kind"`
	Namespace  string        `json:"namespace"`
	Name       string        `json:"name"`
	UID        types.UID     `json:"uid"`
	State      verdict.State `json:"state"`
	Reason     string        `json:"reason"`
	Message    string        `json:"message"`
	Since      metav1.Time   `json:"since"`
	// Owner is the object's controller, or else its first owner.
	Owner *Owner `json:"owner"`
	// Evidence is what other objects, Events and logs add to the verdict.
	Evidence []Evidence `json:"evidence,omitempty"`
	// Warnings are what looks broken, but could be meant. They leave the state as it is.
	Warnings []Warning `json:"warnings,omitempty"`

	// Repairable is set on a failure that the release under way may yet repair, so that --fail-fast passes over it.
	Repairable bool `json:"-"`
	// ProvenAt is set on a Ready workload with a pod that is Unproven. A wait must not end before then.
	ProvenAt time.Time `json:"-"`

	Type   *objects.Type `json:"-"`
	Owners []Owner       `json:"-"`
	// Own is the verdict on the object by itself, before any other object was taken into account.
	Own verdict.Verdict `json:"-"`
	// Object is kept only if something is going to read it.
	Object *objects.Item `json:"-"`
}

// Warning is something about an object that looks broken.
type Warning struct {
	Reason  string `json:"reason"`
	Message string `json:"message"`
}

// Owner is an owner reference.
type Owner struct {
	APIVersion string    `json:"apiVersion"`
	Kind       string    `json:"kind"`
	Name       string    `json:"name"`
	UID        types.UID `json:"uid"`
}

// NewItem joins an object and its verdict.
func NewItem(object objects.Item, v verdict.Verdict) *Item {
	item := &Item{Namespace: object.Namespace, Name: object.Name, UID: object.UID, Type: object.Type, Own: v}
	item.APIVersion, item.Kind = objects.KindOf(*object.Type).ToAPIVersionAndKind()
	item.Set(v)
	item.Owners = make([]Owner, len(object.Owners))
	for i, ref := range object.Owners {
		item.Owners[i] = Owner{APIVersion: ref.APIVersion, Kind: ref.Kind, Name: ref.Name, UID: ref.UID}
		if i == 0 || ref.Controller != nil && *ref.Controller {
			item.Owner = &item.Owners[i]
		}
	}
	return item
}

// Set replaces the item's verdict.
func (i *Item) Set(v verdict.Verdict) {
	i.State, i.Reason, i.Message, i.Since = v.State, v.Reason, v.Message, metav1.NewTime(v.Since)
	i.Repairable = v.Repairable
}

// Key identifies an object. The UID alone would not do: some types have none, and some borrow that of another object.
type Key struct {
	UID                   types.UID
	Kind, Namespace, Name string
}

// Key returns the item's key.
func (i *Item) Key() Key { return Key{i.UID, i.Kind, i.Namespace, i.Name} }

// KeyOf returns the key of an object's item.
func KeyOf(object objects.Item) Key {
	return Key{object.UID, object.Type.Kind, object.Namespace, object.Name}
}

// Why joins the reason and the message in one line.
func (i *Item) Why() string {
	return strings.Join(strings.Fields(verdict.Verdict{Reason: i.Reason, Message: i.Message}.Why()), " ")
}

// BriefLength is the most characters of a cause in a cell.
const BriefLength = 400

// Brief returns the state and its cause for a cell. It drops the middle of a long one.
func (i *Item) Brief() string {
	why := []rune(i.Why())
	if len(why) > BriefLength {
		why = slices.Replace(why, BriefLength/4, len(why)-BriefLength*3/4, []rune(" [...] ")...)
	}
	return strings.TrimSuffix(string(i.State)+": "+string(why), ": ")
}
