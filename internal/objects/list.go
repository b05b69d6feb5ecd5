// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

package objects

import (
	"context"
	"iter"
	"slices"
	"sync"

	"golang.org/x/sync/semaphore"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/util/workqueue"
)

// Lister lists some objects, as Client.List does.
type Lister interface {
	List(ctx context.Context, each func(Batch) error) ([]Failure, error)
}

// Listing is a list that is yet to be made.
type Listing struct {
	Client *Client
	Types  []Type
	Query  Query
}

// List is Client.List.
func (l Listing) List(ctx context.Context, each func(Batch) error) ([]Failure, error) {
	return l.Client.List(ctx, l.Types, l.Query, each)
}

// List passes the objects of the types to each, in the order of the types and each
// object once. The error is that of each. If ctx ends, the remaining types have failed.
func (c *Client) List(ctx context.Context, types []Type, q Query, each func(Batch) error) ([]Failure, error) {
	var failures []Failure
	duplicates, ended := newDuplicates(types), 0
	for p := range c.parts(ctx, types, &q) {
		if p.err != nil {
			failures = append(failures, Failure{p.Type, p.err})
		}
		if !q.KeepRepeats {
			p.Items = duplicates.drop(p.Batch)
		}
		if len(p.Items) > 0 {
			if err := each(p.Batch); err != nil {
				return failures, err
			}
		}
		if !p.More {
			ended++
		}
	}
	for _, t := range types[ended:] {
		failures = append(failures, Failure{t, ErrUnlisted})
	}
	return failures, nil
}

const (
	// leaders is how many types may read without room in the budget: the one that is being passed on, and the
	// next. A type's pages can only be read one by one, so the next type must start early.
	leaders = 2
	// laneDepth is the most pages that wait in one lane.
	laneDepth = 2
	// objectBytes is how much memory counts as one object in the budget.
	objectBytes = 4 << 10
)

// part is a piece of one type's list. Only the last can have an error.
type part struct {
	Batch
	err error
	// held is how many objects it has reserved in the budget.
	held int64
}

// lane carries one type's parts.
type lane struct {
	pager pager
	parts chan *part
	// waiting ends when the type is one of the leaders.
	waiting context.Context
	promote context.CancelFunc
}

// budget bounds the objects that are read ahead, and so the memory.
type budget struct {
	objects *semaphore.Weighted
	size    int
}

// reserve waits for room for the lane's next page, and returns how much it took. A leader takes none, because
// the lanes behind it free theirs only after it has ended.
func (b budget) reserve(l *lane) int64 {
	n := int64(min(max(l.pager.limit(), l.pager.size.expectedBytes(l.pager.limit())/objectBytes, firstPageSize), b.size))
	if b.objects.Acquire(l.waiting, n) != nil {
		return 0
	}
	return n
}

// parts reads many types at once, and yields their parts in order.
func (c *Client) parts(ctx context.Context, types []Type, q *Query) iter.Seq[part] {
	return func(yield func(part) bool) {
		var workers sync.WaitGroup
		defer workers.Wait()
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()

		// Twice the requests in flight, so that a type that waits to be passed on does not idle one.
		open := 2 * c.concurrency
		b := budget{size: open * firstPageSize}
		b.objects = semaphore.NewWeighted(int64(b.size))
		lanes := make([]lane, len(types))
		for i := range types {
			lanes[i] = lane{pager: pager{client: c, t: &types[i], query: q}, parts: make(chan *part, laneDepth)}
			lanes[i].waiting, lanes[i].promote = context.WithCancel(ctx)
		}
		// The pool takes the lanes in order, so the leaders always have a worker.
		workers.Go(func() { workqueue.ParallelizeUntil(ctx, open, len(lanes), func(i int) { lanes[i].run(ctx, b) }) })

		for i := range lanes {
			for j := i; j < min(i+leaders, len(lanes)); j++ {
				lanes[j].promote()
			}
			for more := true; more; {
				select {
				case p := <-lanes[i].parts:
					if ctx.Err() != nil || !yield(*p) {
						return
					}
					b.objects.Release(p.held)
					more = p.More
				case <-ctx.Done():
					return
				}
			}
		}
	}
}

func (l *lane) run(ctx context.Context, b budget) {
	q := l.pager.query
	for {
		held := b.reserve(l)
		page, err := l.pager.next(ctx)
		items := slices.DeleteFunc(page.items, func(item Item) bool { return !q.keeps(item) })
		weight := max(len(items), page.bytes*len(items)/max(len(page.items), 1)/objectBytes)
		p := part{
			Batch: Batch{Type: *l.pager.t, Event: watch.Added, Columns: page.columns, Items: items, More: !l.pager.done && err == nil},
			err:   err,
			held:  min(held, int64(weight)),
		}
		b.objects.Release(held - p.held)
		if !p.More && q.OnListed != nil {
			q.OnListed()
		}
		if p.More && len(items) == 0 {
			continue
		}
		select {
		case l.parts <- &p:
		case <-ctx.Done():
			return
		}
		if !p.More {
			return
		}
	}
}
