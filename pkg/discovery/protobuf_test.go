// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

package discovery

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/google/go-cmp/cmp"
	apidiscoveryv2 "k8s.io/api/apidiscovery/v2"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
)

func group(name string, categories ...string) apidiscoveryv2.APIGroupDiscovery {
	resources := []apidiscoveryv2.APIResourceDiscovery{{Resource: "things", ResponseKind: &metav1.GroupVersionKind{Kind: "Thing"}, Categories: categories}}
	return apidiscoveryv2.APIGroupDiscovery{
		ObjectMeta: metav1.ObjectMeta{Name: name},
		Versions:   []apidiscoveryv2.APIVersionDiscovery{{Version: "v2", Resources: resources}, {Version: "v1", Resources: resources}},
	}
}

func marshal(t *testing.T, message interface{ Marshal() ([]byte, error) }) []byte {
	t.Helper()
	data, err := message.Marshal()
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func enveloped(t *testing.T, list []byte) []byte {
	t.Helper()
	return append([]byte(protobufMagic), marshal(t, &runtime.Unknown{TypeMeta: runtime.TypeMeta{Kind: listKind}, Raw: list})...)
}

func TestUnchangedGroupsAreShared(t *testing.T) {
	var d protobufDecoder
	decode := func(groups ...apidiscoveryv2.APIGroupDiscovery) []GroupVersion {
		out, err := d.decode(enveloped(t, marshal(t, &apidiscoveryv2.APIGroupDiscoveryList{Items: groups})))
		if err != nil {
			t.Fatal(err)
		}
		return out
	}
	before, after := decode(group("gone"), group("kept"), group("changed")), decode(group("changed", "all"), group("kept"))
	if &before[2].Resources[0] != &after[2].Resources[0] {
		t.Error("an unchanged group was decoded again")
	}
	if len(d.groups) != 2 {
		t.Errorf("%d groups are remembered, want the 2 of the last document", len(d.groups))
	}
}

// One decoder reads a series of lists, some of them damaged. Whatever it read
// before, it must agree with the generated code.
func TestProtobufAgreesWithGeneratedDecoder(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var d protobufDecoder
	for step := range 3000 {
		var list apidiscoveryv2.APIGroupDiscoveryList
		for range random.IntN(5) {
			list.Items = append(list.Items, group(fmt.Sprint("g", random.IntN(4)), fmt.Sprint("c", random.IntN(2))))
		}
		data := marshal(t, &list)
		// The decoder skips the list's own metadata, so damage starts after it.
		header := len(marshal(t, &apidiscoveryv2.APIGroupDiscoveryList{}))
		if len(data) > header {
			switch at := header + random.IntN(len(data)-header); random.IntN(3) {
			case 0:
				data = data[:at]
			case 1:
				data[at] ^= 1 << random.IntN(8)
			}
		}

		var whole apidiscoveryv2.APIGroupDiscoveryList
		wantErr := whole.Unmarshal(data)
		got, err := d.decode(enveloped(t, data))
		if (err == nil) != (wantErr == nil) {
			t.Fatalf("step %d: got %v, want %v", step, err, wantErr)
		}
		var want []GroupVersion
		for i := range whole.Items {
			want = append(want, fromAggregated(&whole.Items[i])...)
		}
		if err == nil && !cmp.Equal(got, want) {
			t.Fatalf("step %d: -want +got:\n%s", step, cmp.Diff(want, got))
		}
	}
}
