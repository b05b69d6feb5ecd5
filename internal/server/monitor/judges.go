// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

package monitor

import (
	"context"
	"fmt"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/klog/v2"

	"github.com/kube-categories/kube-categories/internal/health/verdict"
	"github.com/kube-categories/kube-categories/internal/objects"
)

const (
	// maxBacklog leaves time to publish that a member is behind, before one of its changes is 2 seconds late.
	maxBacklog = 500 * time.Millisecond
	// slowVerdict is hundreds of times the usual. It takes a costly rule.
	slowVerdict = 50 * time.Millisecond
)

// judgedBatch is a batch whose items have been replaced by what is kept of them.
type judgedBatch struct {
	objects.Batch
	objects map[string]object
}

// judges gives verdicts. Each member calls it from a goroutine of its own, so that a slow rule holds up only its type.
type judges struct {
	standingOf func(objects.Item) verdict.Standing
	labels     labelKeys
	// slowTurn has room for one verdict. Members that are both slow and behind wait for it, and so share one core.
	slowTurn chan struct{}
}

// of returns the function that judges a member's batches.
func (j *judges) of(b *backlog) objects.Preparer {
	var last time.Duration
	return func(ctx context.Context, batch objects.Batch) objects.Event {
		b.setBusy(true)
		defer b.setBusy(false)
		judged := make(map[string]object, len(batch.Items))
		for _, item := range batch.Items {
			var o object
			if batch.Event != watch.Deleted && ctx.Err() == nil {
				o, last = j.judge(ctx, item, last > slowVerdict && b.isBehind())
			}
			judged[item.Key()] = o
		}
		batch.Items = nil
		if ctx.Err() != nil {
			clear(judged)
		}
		return judgedBatch{batch, judged}
	}
}

func (j *judges) judge(ctx context.Context, item objects.Item, slow bool) (_ object, took time.Duration) {
	if slow {
		select {
		case j.slowTurn <- struct{}{}:
			defer func() { <-j.slowTurn }()
		case <-ctx.Done():
			return object{}, 0
		}
	}
	start := time.Now()
	return newObject(item.UID, j.labels.valuesOf(item), j.survive(item)), time.Since(start)
}

// survive outlives a panic. Any tenant can write an object, and the same one would stop every replica at every start.
func (j *judges) survive(item objects.Item) (s verdict.Standing) {
	defer func() {
		if cause := recover(); cause != nil {
			klog.ErrorS(fmt.Errorf("panic: %v", cause), "Cannot judge an object", "resource", item.Type.Name, "object", klog.KRef(item.Namespace, item.Name))
			s = verdict.Standing{State: verdict.Unknown, Reason: "InternalError"}
		}
	}()
	return j.standingOf(item)
}

// backlog tells whether a member's changes come faster than they are judged. Those that wait are still in
// the connection, where we cannot count them, so it goes by how much longer the member has been busy than idle.
type backlog struct {
	mu   sync.Mutex
	busy bool
	// excess is as of at. It is capped, so that a member that has caught up soon says so.
	excess time.Duration
	at     time.Time
}

func (b *backlog) setBusy(busy bool) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.excess, b.at, b.busy = b.current(), time.Now(), busy
}

func (b *backlog) isBehind() bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.current() > maxBacklog
}

func (b *backlog) current() time.Duration {
	if b.busy {
		return min(b.excess+time.Since(b.at), 2*maxBacklog)
	}
	return max(b.excess-time.Since(b.at), 0)
}
