// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

package objects

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"net"
	"net/http"
	"net/url"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/semaphore"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	utilnet "k8s.io/apimachinery/pkg/util/net"
	"k8s.io/client-go/kubernetes/scheme"
	"k8s.io/client-go/rest"
)

const (
	// A list whose connection breaks is tried maxResets more times, after retryDelay.
	retryDelay = time.Second
	maxResets  = 2
	// retryWindow bounds the retries of a request that has no timeout.
	retryWindow = 32 * time.Second
)

var errBroken = errors.New("the connection to the server broke")

// Client reads objects.
type Client struct {
	rest        *rest.RESTClient
	timeout     time.Duration
	concurrency int
	slots       *semaphore.Weighted
	// plain holds the types that are served neither as a table nor as metadata.
	plain sync.Map
	// pings is set while the server speaks HTTP/2, whose pings find a dead connection.
	pings atomic.Bool
	clock clock
}

// NewClient returns a Client with at most concurrency requests in flight, open
// watches aside. The config's timeout, unless it is zero, bounds each request
// with its retries. warn gets each of the server's warnings once.
func NewClient(config *rest.Config, concurrency int, warn func(message string)) (*Client, error) {
	c := &Client{timeout: config.Timeout, concurrency: concurrency, slots: semaphore.NewWeighted(int64(concurrency))}
	config = rest.CopyConfig(config)
	config.Timeout = 0 // It would end the watches.
	config.QPS = -1
	config.UserAgent = cmp.Or(config.UserAgent, rest.DefaultKubernetesUserAgent())
	config.NegotiatedSerializer = scheme.Codecs.WithoutConversion()
	config.WarningHandler = &warnings{warn: warn}
	config.Wrap(func(next http.RoundTripper) http.RoundTripper { return protocolSpy{next, &c.pings} })
	config.Wrap(c.clock.observe)
	var err error
	c.rest, err = rest.UnversionedRESTClientFor(config)
	return c, err
}

type warnings struct {
	warn func(message string)
	seen sync.Map
}

func (w *warnings) HandleWarningHeader(code int, _, text string) {
	if _, seen := w.seen.LoadOrStore(text, true); !seen && code == 299 && text != "" {
		w.warn(text)
	}
}

type protocolSpy struct {
	next  http.RoundTripper
	pings *atomic.Bool
}

func (s protocolSpy) RoundTrip(req *http.Request) (*http.Response, error) {
	resp, err := s.next.RoundTrip(req)
	if err == nil {
		s.pings.Store(resp.ProtoMajor > 1)
	}
	return resp, err
}

// Get returns one whole object.
func (c *Client) Get(ctx context.Context, t Type, name string) (Item, error) {
	return c.get(ctx, request{Type: &t, Query: &Query{Whole: func(Type) bool { return true }}, name: name})
}

func (c *Client) get(ctx context.Context, r request) (item Item, err error) {
	err = c.do(ctx, r, func(body io.Reader, _ func()) error {
		data, err := io.ReadAll(body)
		if err == nil {
			item, err = r.decodeItem(data)
		}
		return err
	})
	return item, err
}

// IsAbsent reports whether the error of a get says that the object does not exist.
// A proxy gives 404 too, and so does a type that is not served, but neither names the object.
func IsAbsent(err error, name string) bool {
	status, ok := errors.AsType[*apierrors.StatusError](err)
	return ok && apierrors.IsNotFound(err) && !apierrors.IsUnexpectedServerError(err) &&
		status.ErrStatus.Details != nil && status.ErrStatus.Details.Name == name
}

// consumer reads a response. A watch calls detach, to give up its slot and its timeout.
type consumer func(body io.Reader, detach func()) error

// do makes a request, and repeats it while the server asks for that and time remains.
// It keeps its slot as it waits, so a server that is pushing back gets fewer requests.
// client-go's own retries end in a bare timeout, and so lose the server's reason.
func (c *Client) do(ctx context.Context, r request, consume consumer) error {
	if err := c.slots.Acquire(ctx, 1); err != nil {
		return err
	}
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	timer := time.AfterFunc(cmp.Or(c.timeout, math.MaxInt64), func() { cancel(fmt.Errorf("no answer within %s", c.timeout)) })
	detached := false
	detach := sync.OnceFunc(func() {
		detached = true
		timer.Stop()
		c.slots.Release(1)
	})
	defer detach()

	lastRetry := time.Now().Add(cmp.Or(c.timeout, retryWindow) * 9 / 10)
	for resets := 0; ; {
		err := plainly(c.try(ctx, r, func(body io.Reader) error { return consume(body, detach) }))
		delay := requestedDelay(err)
		if errors.Is(err, errBroken) && resets < maxResets {
			resets, delay = resets+1, retryDelay
		}
		switch {
		case err == nil:
			return nil
		case ctx.Err() != nil:
			return context.Cause(ctx)
		case c.fallBack(r, err) && !detached:
		// A follower repeats a watch itself, since it must first say that changes are being missed.
		case r.isWatch(), delay == 0, time.Until(lastRetry) < delay, !sleep(ctx, delay):
			return err
		}
	}
}

func (c *Client) try(ctx context.Context, r request, consume func(io.Reader) error) error {
	_, plain := c.plain.Load(r.Type.Name)
	req, err := r.build(c.rest.Get().MaxRetries(0), plain)
	if err != nil {
		return err
	}
	body, err := req.Stream(ctx)
	if err != nil {
		return err
	}
	defer func() { _ = body.Close() }()
	return consume(body)
}

// fallBack reports whether err is a reason to ask for plain JSON. If so, the type's later requests do.
func (c *Client) fallBack(r request, err error) bool {
	if !apierrors.IsNotAcceptable(err) && !errors.Is(err, errBareRows) {
		return false
	}
	_, already := c.plain.LoadOrStore(r.Type.Name, true)
	return !already
}

// plainly takes the URL and the ports out of a network's error, so that many types share one cause.
func plainly(err error) error {
	if _, ok := errors.AsType[*apierrors.StatusError](err); ok || err == nil {
		return err
	}
	if u, ok := errors.AsType[*url.Error](err); ok {
		err = u.Err
	}
	op, ok := errors.AsType[*net.OpError](err)
	if ok && (op.Op == "read" || op.Op == "write") || errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) ||
		utilnet.IsConnectionReset(err) || utilnet.IsProbableEOF(err) || utilnet.IsHTTP2ConnectionLost(err) {
		return errBroken
	}
	return err
}

// requestedDelay is how long the server has asked us to wait.
func requestedDelay(err error) time.Duration {
	if seconds, _ := apierrors.SuggestsClientDelay(err); seconds > 0 {
		return time.Duration(seconds) * time.Second
	} else if apierrors.IsTooManyRequests(err) {
		return retryDelay
	}
	return 0
}

// sleep returns false if ctx ends first.
func sleep(ctx context.Context, d time.Duration) bool {
	// In virtual time, a timer that is already due can crash the race detector.
	if d <= 0 {
		return ctx.Err() == nil
	}
	select {
	case <-time.After(d):
		return true
	case <-ctx.Done():
		return false
	}
}
