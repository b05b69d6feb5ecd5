// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

package objects

import (
	"net/http"
	"sync"
	"time"
)

// clock tells the server's time, from the Date of its responses.
type clock struct {
	mu sync.Mutex
	// skew is how far the server is ahead of this machine.
	skew time.Duration
}

// Now returns the cluster's time, to about a second. Before the first response it is this machine's.
func (c *Client) Now() time.Time {
	c.clock.mu.Lock()
	defer c.clock.mu.Unlock()
	return time.Now().Add(c.clock.skew)
}

// correct moves the clock only as far as it must for the date to fall between a request and its response.
func (c *clock) correct(date, sent, received time.Time) {
	c.mu.Lock()
	defer c.mu.Unlock()
	// A Date is rounded down to the second.
	c.skew = min(max(c.skew, date.Sub(received)), date.Add(time.Second).Sub(sent))
}

func (c *clock) observe(next http.RoundTripper) http.RoundTripper { return dateSpy{next, c} }

type dateSpy struct {
	next  http.RoundTripper
	clock *clock
}

func (s dateSpy) RoundTrip(req *http.Request) (*http.Response, error) {
	sent := time.Now()
	resp, err := s.next.RoundTrip(req)
	if err != nil {
		return nil, err
	}
	if date, err := http.ParseTime(resp.Header.Get("Date")); err == nil {
		s.clock.correct(date, sent, time.Now())
	}
	return resp, nil
}
