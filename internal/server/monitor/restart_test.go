// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

package monitor

import (
	"io"
	"net/http"
	"path"
	"strings"
	"sync"
	"syscall"
	"testing"
	"testing/synctest"
	"time"
)

// restarting is a kube-apiserver that was killed. Once it is up, it makes the storage of one
// type after another as they are asked for, refuses watches until then, and knows no old version.
type restarting struct {
	*cluster
	upAt time.Time
	// perType is how long one type's storage takes.
	perType time.Duration

	mu       sync.Mutex
	busyTill time.Time
	readyAt  map[string]time.Time
	answered int
}

func (s *restarting) RoundTrip(r *http.Request) (*http.Response, error) {
	s.mu.Lock()
	upAt, resource := s.upAt, path.Base(r.URL.Path)
	if !upAt.IsZero() && time.Now().After(upAt) {
		s.answered++
		if _, ok := s.readyAt[resource]; !ok {
			s.busyTill = time.Now().Add(max(0, time.Until(s.busyTill)) + s.perType)
			s.readyAt[resource] = s.busyTill
		}
	}
	readyAt := s.readyAt[resource]
	s.mu.Unlock()

	answer := func(code int, body string) *http.Response {
		return &http.Response{StatusCode: code, ProtoMajor: 2, Header: http.Header{}, Body: io.NopCloser(strings.NewReader(body))}
	}
	switch {
	case upAt.IsZero():
	case !time.Now().After(upAt):
		return nil, syscall.ECONNREFUSED
	case !r.URL.Query().Has("watch"):
		time.Sleep(time.Until(readyAt))
	case time.Now().Before(readyAt):
		return answer(http.StatusTooManyRequests, ""), nil
	case r.URL.Query().Get("resourceVersion") == "0":
		return answer(http.StatusOK, `{"type":"ERROR","object":{"status":"Failure","reason":"Expired","code":410}}`), nil
	}
	return s.cluster.RoundTrip(r)
}

func TestARestartCostsFewRequestsAndUnderAMinute(t *testing.T) {
	for _, perType := range []time.Duration{time.Millisecond, 20 * time.Millisecond} {
		synctest.Test(t, func(t *testing.T) {
			const members = 2060
			c := newCluster(serving("example.com", true, kinds(members)...))
			s := &restarting{cluster: c, perType: perType, readyAt: map[string]time.Time{}}
			m := c.startBehind(t, s, roomy)
			time.Sleep(time.Minute)
			wantBrief(t, m, "True AllReady 0/0")

			upAt := time.Now().Add(12 * time.Second)
			s.mu.Lock()
			s.upAt = upAt
			s.mu.Unlock()
			c.locked(func() { c.version++ })
			c.cutWatches()
			time.Sleep(time.Until(upAt))
			for !statusOf(m).Complete && time.Since(upAt) < 5*time.Minute {
				time.Sleep(time.Second)
			}
			s.mu.Lock()
			defer s.mu.Unlock()
			took := time.Since(upAt)
			if took == 0 || took > time.Minute || s.answered > 3*members {
				t.Errorf("with %v for a type: whole after %v and %d requests", perType, took, s.answered)
			}
		})
	}
}

func TestAStartingServerForbidsNoMember(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := newCluster(serving("example.com", true, "Tako"))
		c.refuse = http.StatusForbidden
		m := c.start(t, roomy)
		wantBrief(t, m, "Unknown MembersUnreadable 0/0 Forbidden")
		answer := func(code int, d time.Duration, want string) {
			t.Helper()
			c.locked(func() { c.refuse = code })
			c.cutWatches()
			time.Sleep(d)
			wantBrief(t, m, want)
		}
		answer(0, time.Minute, "True AllReady 0/0")

		// It restarts, and refuses everyone until it has read the roles.
		answer(http.StatusBadGateway, time.Minute, "Unknown MembersUnreadable 0/0 RequestFailed")
		for range 15 {
			answer(http.StatusForbidden, time.Second, "Unknown MembersUnreadable 0/0 RequestFailed")
		}
		answer(0, 10*time.Second, "True AllReady 0/0")

		// The grant is taken away.
		answer(http.StatusForbidden, 30*time.Second, "Unknown MembersUnreadable 0/0 Forbidden")
	})
}
