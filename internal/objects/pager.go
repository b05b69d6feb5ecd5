// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

package objects

import (
	"context"
	"errors"
	"io"
	"slices"
	"strconv"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
)

// maxExpiries is how often a list's token may expire without progress in between.
const maxExpiries = 3

// pager reads the list of one type, page by page.
type pager struct {
	client *Client
	t      *Type
	query  *Query
	size   pageSize

	started, done bool
	token         string
	// version is where a watch can begin. mixed is set if the pages come from different moments, and then none
	// can.
	version string
	mixed   bool
	// last is the key of the last item, and unordered is set once keys have failed to ascend.
	last      string
	unordered bool
	// restarted is set once the list has begun anew, and must skip what it has given.
	restarted bool
	expiries  int
}

func (p *pager) limit() int { return min(p.size.objects(), p.query.ChunkSize) }

// next returns the next page, which may be empty.
func (p *pager) next(ctx context.Context) (page, error) {
	r := request{Type: p.t, Query: p.query, params: map[string]string{"continue": p.token}}
	if p.limit() > 0 {
		r.params["limit"] = strconv.Itoa(p.limit())
	}
	var result page
	err := p.client.do(ctx, r, func(body io.Reader, _ func()) error {
		data, err := p.size.read(body, p.limit())
		if err == nil {
			result, err = r.decodeList(data)
			result.bytes = len(data)
		}
		return err
	})
	switch {
	case errors.Is(err, errOversized):
		p.size.shrink()
		return page{}, nil
	case !p.started && p.t.Object != "" && isRefusal(err):
		return p.getObject(ctx)
	case p.token != "" && isExpired(err):
		return page{}, p.resume(err)
	case err != nil:
		return page{}, err
	case result.Continue != "" && result.Continue == p.token:
		return page{}, errors.New("the server repeats its continue token")
	case !p.started:
		p.version = result.ResourceVersion
	}
	p.started, p.token, p.done = true, result.Continue, result.Continue == ""
	p.size.learn(result)

	if p.restarted {
		given := p.last
		result.items = slices.DeleteFunc(result.items, func(item Item) bool { return item.Key() <= given })
	}
	for _, item := range result.items {
		key := item.Key()
		p.last, p.unordered, p.expiries = key, p.unordered || key <= p.last, 0
	}
	return result, nil
}

// getObject returns the type's one object as its only page.
func (p *pager) getObject(ctx context.Context) (page, error) {
	var result page
	item, err := p.client.get(ctx, request{Type: p.t, Query: p.query, name: p.t.Object})
	if err == nil {
		result.items = []Item{item}
	} else if !IsAbsent(err, p.t.Object) {
		return page{}, err
	}
	p.started, p.done = true, true
	return result, nil
}

// resume goes on after a continue token has expired, without repeating an object.
func (p *pager) resume(expired error) error {
	// kube-apiserver offers a token for the same place in a newer list.
	status, _ := errors.AsType[*apierrors.StatusError](expired)
	p.mixed, p.token = true, status.ErrStatus.Continue
	p.restarted = p.restarted || p.token == ""
	// Without that, only the order of the keys can tell where we were.
	p.expiries++
	if p.expiries > maxExpiries || p.restarted && p.unordered {
		return expired
	}
	return nil
}

func isExpired(err error) bool { return apierrors.IsResourceExpired(err) || apierrors.IsGone(err) }
