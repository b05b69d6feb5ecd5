// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

package objects

import (
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"
)

// sized serves the page that r asks for, of objects with these sizes.
func sized(r *http.Request, sizes []int) *reply {
	from, _ := strconv.Atoi(r.FormValue("continue"))
	to, token := len(sizes), ""
	if limit, _ := strconv.Atoi(r.FormValue("limit")); limit > 0 && from+limit < to {
		to, token = from+limit, strconv.Itoa(from+limit)
	}
	var items []string
	for i := from; i < to; i++ {
		items = append(items, fmt.Sprintf(`{"metadata":{"name":"%05d"},"data":"%s"}`, i, strings.Repeat("x", sizes[i])))
	}
	return answer(http.StatusOK, `{"kind":"XList","metadata":{"continue":"`+token+`"},"items":[`+strings.Join(items, ",")+"]}")
}

func whole(Type) bool { return true }

func TestPagesAreSizedByBytes(t *testing.T) {
	small, large := []int{8 << 10}, []int{1 << 20}
	for name, test := range map[string]struct {
		sizes        []int
		ignoresLimit bool
		// These are upper bounds.
		requests, pageBytes int
	}{
		"small":              {sizes: slices.Repeat(small, 200), requests: 2, pageBytes: pageBytes},
		"large":              {sizes: slices.Repeat(large, 9), requests: 6, pageBytes: 2 * pageBytes},
		"large after small":  {sizes: slices.Concat(slices.Repeat(small, 52), slices.Repeat(large, 8)), requests: 9, pageBytes: 2 * pageBytes},
		"small after large":  {sizes: slices.Concat(slices.Repeat(large, 3), slices.Repeat(small, 300)), requests: 8, pageBytes: 2 * pageBytes},
		"larger than a page": {sizes: []int{3 * pageBytes, 1}, requests: 3, pageBytes: 4 * pageBytes},
		"limits are ignored": {sizes: slices.Repeat(large, 5), ignoresLimit: true, requests: 2, pageBytes: 3 * pageBytes},
	} {
		requests := 0
		c := server(func(_ string, r *http.Request) *reply {
			if requests++; test.ignoresLimit {
				r = &http.Request{}
			}
			return sized(r, test.sizes)
		}).client(t, 1)
		var (
			names   []string
			largest int
		)
		failures, err := c.List(t.Context(), []Type{typeOf("a")}, Query{Whole: whole, ChunkSize: 500}, func(b Batch) error {
			size := 0
			for _, item := range b.Items {
				names, size = append(names, item.Name), size+len(item.JSON())
			}
			largest = max(largest, size)
			return nil
		})
		if err != nil || failures != nil || !slices.Equal(names, numbered(0, len(test.sizes))) || requests > test.requests || largest > test.pageBytes {
			t.Errorf("%s: got %d objects in %d requests, with a page of %d bytes: %v, %v", name, len(names), requests, largest, failures, err)
		}
	}
}

func TestLargeObjectsAreNotReadFarAhead(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const typeCount, concurrency = 12, 6
		var (
			types []Type
			pages atomic.Int64
		)
		for _, name := range numbered(0, typeCount) {
			types = append(types, typeOf(name))
		}
		c := server(func(_ string, r *http.Request) *reply {
			if r.FormValue("limit") != strconv.Itoa(firstPageSize) {
				pages.Add(1)
			}
			return sized(r, slices.Repeat([]int{1 << 20}, 3))
		}).client(t, concurrency)
		// The budget has room for one page, and each leader reads its two.
		_, err := c.List(t.Context(), types, Query{Whole: whole, ChunkSize: 500}, func(Batch) error {
			time.Sleep(time.Minute)
			return fmt.Errorf("%d pages", pages.Load())
		})
		if pages.Load() > 2*leaders+1 {
			t.Errorf("read ahead %v", err)
		}
	})
}

func TestAListThatReadsMuchAndFailsIsRetriedLessAndLess(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var lists atomic.Int64
		c := server(func(string, *http.Request) *reply {
			lists.Add(1)
			return answer(http.StatusOK, strings.Repeat("?", 4*wastedBytesPerSecond))
		}).client(t, 1)
		f := c.Follow(t.Context(), []Type{typeOf("a")}, Query{})
		for end := time.Now().Add(10 * time.Minute); time.Now().Before(end); {
			if event, failed := (<-f.Events).(Failure); !failed {
				t.Fatalf("got %v", event)
			}
		}
		// At the usual pace there would be over 120.
		if lists.Load() > 20 {
			t.Errorf("%d lists in 10 minutes", lists.Load())
		}
	})
}
