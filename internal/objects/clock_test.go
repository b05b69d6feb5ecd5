// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

package objects

import (
	"net/http"
	"testing"
	"testing/synctest"
	"time"

	"k8s.io/client-go/rest"
)

// datedServer answers with a clock that is so far ahead.
type datedServer time.Duration

func (s datedServer) RoundTrip(*http.Request) (*http.Response, error) {
	date := time.Now().Add(time.Duration(s)).UTC().Format(http.TimeFormat)
	return &http.Response{StatusCode: http.StatusNotFound, Header: http.Header{"Date": {date}}, Body: http.NoBody}, nil
}

func TestNowIsTheServersTime(t *testing.T) {
	for ahead, tolerance := range map[time.Duration]time.Duration{0: 0, time.Hour: time.Second, -time.Hour: time.Second} {
		synctest.Test(t, func(t *testing.T) {
			time.Sleep(300 * time.Millisecond)
			c, err := NewClient(&rest.Config{Host: "https://127.0.0.1", Transport: datedServer(ahead)}, 1, func(string) {})
			if err != nil {
				t.Fatal(err)
			}
			_, _ = c.Get(t.Context(), Namespaces, "any")
			if wrong := c.Now().Sub(time.Now().Add(ahead)).Abs(); wrong > tolerance {
				t.Errorf("with a server %s ahead, Now is off by %s", ahead, wrong)
			}
		})
	}
}
