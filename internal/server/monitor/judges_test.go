// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

package monitor

import (
	"fmt"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/kube-categories/kube-categories/internal/objects"
)

func TestAPanicCostsOnlyItsObject(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := newCluster(serving("example.com", true, "Tako"))
		c.put("takos", "shop/good", ready)
		c.put("takos", "shop/bad", ready)
		c.beforeVerdict = func(item objects.Item) {
			if item.Name == "bad" {
				panic("a fault in a verdict")
			}
		}
		m := c.start(t, roomy)
		wantBrief(t, m, "False ObjectsNotReady 1/2")
		if p := statusOf(m).Problems[0]; p.State != "Unknown" || p.Reason != "InternalError" {
			t.Errorf("got %+v", p)
		}
	})
}

func TestASlowRuleHoldsUpOnlyItsOwnTypes(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const slowTypes, each, perVerdict = 3, 50, 300 * time.Millisecond
		// Takos are in both categories, and the slow types only in "slow".
		quick, slow := serving("example.com", true, "Tako"), serving("slow.example.com", true, kinds(slowTypes)...)
		quick.Resources[0].Categories = []string{"managed", "slow"}
		for i := range slow.Resources {
			slow.Resources[i].Categories = []string{"slow"}
		}
		c := newCluster(quick, slow)
		var running atomic.Int64
		c.beforeVerdict = func(item objects.Item) {
			if item.Type.Kind != "Tako" {
				running.Add(1)
				defer running.Add(-1)
				time.Sleep(perVerdict)
			}
		}
		m := c.start(t, Options{MaxObjects: 1000, Categories: []string{"slow"}})
		wantSlow := func(complete bool, unreadable int) {
			t.Helper()
			history, _ := m.State()
			s := history[0].Get("slow").Status
			if s.Complete != complete || len(s.Unreadable) != unreadable || unreadable > 0 && s.Unreadable[0].Reason != behind {
				t.Fatalf("got %+v", s)
			}
		}
		wantSlow(true, 0)

		for _, r := range slow.Resources {
			for i := range each {
				c.put(r.Plural, fmt.Sprint("shop/", i), ready)
			}
		}
		for range 5 {
			c.put("takos", "shop/a", failed)
			time.Sleep(2*time.Second + time.Millisecond)
			wantBrief(t, m, "False ObjectsNotReady 0/1")
			wantSlow(false, slowTypes)
			if n := running.Load(); n > 1 {
				t.Errorf("%d slow verdicts at once", n)
			}
			c.put("takos", "shop/a", ready)
			time.Sleep(2 * time.Second)
			wantBrief(t, m, "True AllReady 1/1")
		}
		time.Sleep(slowTypes * each * perVerdict)
		wantSlow(true, 0)

		// At a pace that it can keep up with, the rule is no reason to doubt the counts.
		for i := range 20 {
			c.put(slow.Resources[0].Plural, fmt.Sprint("shop/", i), failed)
			time.Sleep(3 * perVerdict)
			wantSlow(true, 0)
		}
	})
}
