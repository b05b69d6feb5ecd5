// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

package monitor

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

var roomy = Options{MaxObjects: 1 << 20}

func kinds(n int) []string {
	var kinds []string
	for i := range n {
		kinds = append(kinds, fmt.Sprintf("Kind%03d", i))
	}
	return kinds
}

func TestAFloodMakesOneEventASecondAndQuietMakesNone(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := newCluster(serving("example.com", true, "Tako"))
		m := c.start(t, roomy)
		wantBrief(t, m, "True AllReady 0/0")
		flood := published(t, m, func() {
			for i := range 1000 {
				c.put("takos", fmt.Sprintf("shop/%04d", i), failed)
				time.Sleep(10 * time.Millisecond)
			}
			time.Sleep(time.Second)
		})
		wantBrief(t, m, "False ObjectsNotReady 0/1000")
		if flood > 11 {
			t.Errorf("%d sets in 11 seconds", flood)
		}
		if p := statusOf(m).Problems; len(p) != maxProblems || p[0].Name != "0000" || p[19].Name != "0019" {
			t.Errorf("got the problems %v", p)
		}

		quiet := published(t, m, func() {
			c.put("takos", "shop/0000", failed)
			time.Sleep(time.Hour)
		})
		if lists := c.count(false); quiet != 0 || lists != 1 {
			t.Errorf("%d sets in a quiet hour, and %d lists in all", quiet, lists)
		}
	})
}

func TestManyQuietMembersRenewFewWatches(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const members, duration = 900, 20 * time.Minute
		c := newCluster(serving("example.com", true, kinds(members)...))
		m := c.start(t, roomy)
		time.Sleep(duration)
		wantBrief(t, m, "True AllReady 0/0")
		if lists, renewals := c.count(false), float64(c.count(true)-members)/duration.Seconds(); lists != members || renewals > 5 {
			t.Errorf("%d lists, and %.1f renewals a second", lists, renewals)
		}
	})
}

func TestASilentWatchIsNeverReady(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := newCluster(serving("example.com", true, "Tako"))
		c.put("takos", "shop/a", failed)
		c.silent["takos"] = true
		m := c.start(t, roomy)
		time.Sleep(66 * time.Second)
		// The object may have recovered, so it is counted but decides nothing.
		wantBrief(t, m, "Unknown MembersUnreadable 0/1 WatchSilent")
		if n := published(t, m, func() { time.Sleep(10 * time.Minute) }); n > 0 {
			t.Errorf("the state changed %d times while every watch was silent", n)
		}
		c.locked(func() { c.silent["takos"] = false })
		time.Sleep(15 * time.Second)
		wantBrief(t, m, "False ObjectsNotReady 0/1")
	})
}

func TestHungMembersAreListedFewAtATimeAndHoldUpNoOther(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		hung := serving("a.example.com", true, kinds(100)...)
		c := newCluster(hung, serving("example.com", true, "Tako"))
		for _, r := range hung.Resources {
			c.hung[r.Plural] = true
		}
		m := c.start(t, roomy)
		if lists := c.count(false); lists > int(limits.Pages)+1 {
			t.Errorf("%d lists began at once", lists)
		}
		time.Sleep(30 * time.Second)
		for i := range 100 {
			c.put("takos", fmt.Sprint("shop/", i), ready)
			time.Sleep(2 * time.Second)
			if s := statusOf(m); s.Counts.Ready != int32(i+1) || len(s.Unreadable) != 100 || s.Complete {
				t.Fatalf("after %d objects: %s", i+1, brief(m))
			}
		}
	})
}

func TestACategoryThatIsTooLargeIsDroppedAndRetried(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := newCluster(serving("example.com", true, "Tako"))
		for i := range 10 {
			c.put("takos", fmt.Sprint("shop/", i), ready)
		}
		m := c.start(t, Options{MaxObjects: 10})
		wantBrief(t, m, "True AllReady 10/10")
		c.put("takos", "shop/last", failed)
		time.Sleep(2 * time.Second)
		wantBrief(t, m, "Unknown TooLarge 10/11")

		watches := c.count(true)
		changes := published(t, m, func() { time.Sleep(3 * time.Hour) })
		if lists := c.count(false); changes > 0 || lists < 3 || lists > 10 || c.count(true) > watches {
			t.Errorf("%d changes, %d lists and %d more watches in three hours", changes, lists, c.count(true)-watches)
		}
		c.locked(func() { delete(c.objects["takos"], "shop/last") })
		time.Sleep(maxPause)
		wantBrief(t, m, "True AllReady 10/10")
	})
}

func TestEventsCountOnceAndTypesWithoutAStatusAreReadAsMetadata(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := newCluster(serving("", false, "Event", "Secret"), serving("events.k8s.io", false, "Event"))
		c.put("events", "shop/a", "null")
		c.put("secrets", "shop/a", "null")
		wantBrief(t, c.start(t, roomy), "True AllReady 2/2")
		c.locked(func() {
			for _, r := range c.requests {
				if accept := r.Header.Get("Accept"); !strings.HasPrefix(accept, "application/json;as=PartialObjectMetadata") {
					t.Errorf("%s accepts %s", r.URL, accept)
				}
			}
		})
	})
}

func TestBadRulesAreServedAsTheReason(t *testing.T) {
	for rule, want := range map[string]string{
		`kind: Tako, current: "status.("`: "Unknown InvalidRules 0/0",
		`kind: Takos, current: "false"`:   "Unknown InvalidRules 1/1",
	} {
		file := filepath.Join(t.TempDir(), "rules.yaml")
		if err := os.WriteFile(file, []byte("[{apiVersion: example.com/v1, "+rule+"}]"), 0o600); err != nil {
			t.Fatal(err)
		}
		synctest.Test(t, func(t *testing.T) {
			c := newCluster(serving("example.com", true, "Tako"))
			c.put("takos", "shop/a", ready)
			m := c.start(t, Options{MaxObjects: 10, RuleFiles: []string{file}})
			wantBrief(t, m, want)
			if message := statusOf(m).Conditions[0].Message; !strings.Contains(message, "Tako") {
				t.Errorf("got the message %q", message)
			}
		})
	}
}
