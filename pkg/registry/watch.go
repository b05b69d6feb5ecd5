// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

package registry

import (
	"context"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/internalversion"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/apiserver/pkg/endpoints/request"
	"k8s.io/utils/ptr"

	"github.com/kube-categories/kube-categories/pkg/catalog"
)

const (
	bookmarkInterval = time.Minute
	// lastBookmarkLead is how long before its timeout a watch gets a final
	// bookmark, so that the client resumes from a version still in the history.
	lastBookmarkLead = 2 * time.Second
	// eventBuffer lets the handler write a burst at once. It flushes whenever
	// the channel is empty.
	eventBuffer = 32
)

// watcher remembers the last set that it sent, and sends the difference to the
// current one. Nothing queues up for it: a slow client skips states, and only
// its own goroutine waits.
//
// A client may stop after any event, and resume from that event's version. It has a whole set only after the
// last event of a difference, so only that event carries the set's version. The others carry their own
// object's version, from which only a watch of that one object can resume.
type watcher[T catalog.Object] struct {
	*storage[T]
	selected  func(T) bool
	bookmarks bool
	sent      *catalog.Set[T]

	result chan watch.Event
	stop   context.CancelFunc
}

func (w *watcher[T]) ResultChan() <-chan watch.Event { return w.result }
func (w *watcher[T]) Stop()                          { w.stop() }

func (s *storage[T]) Watch(ctx context.Context, options *internalversion.ListOptions) (watch.Interface, error) {
	version, err := parseListOptions(options)
	if err != nil {
		return nil, err
	}
	set, err := s.sets.Current(ctx, false)
	if err != nil {
		return nil, err
	}

	ctx, stop := context.WithCancel(ctx)
	w := &watcher[T]{
		storage:   s,
		selected:  s.kind.selector(options),
		bookmarks: options.AllowWatchBookmarks,
		sent:      set,
		result:    make(chan watch.Event, eventBuffer),
		stop:      stop,
	}
	initial := ptr.Deref(options.SendInitialEvents, version == 0)
	if !initial && version != 0 {
		w.sent = s.recall(version, selectedName(options))
	}
	release := s.sets.Watch()
	go func() {
		defer utilruntime.HandleCrashWithContext(ctx)
		defer close(w.result)
		defer release()
		defer stop()
		if w.sent == nil {
			// RetryWatcher would retry an HTTP 410 for ever, but heeds one in the stream.
			w.fail(ctx, expired(version))
			return
		}
		if initial {
			// The handler panics on the closing bookmark unless both were asked for.
			w.sendInitial(ctx, options.SendInitialEvents != nil && w.bookmarks)
		}
		w.follow(ctx)
	}()
	return w, nil
}

// selectedName returns the one name that the options select, or "".
func selectedName(options *internalversion.ListOptions) (name string) {
	if options.FieldSelector != nil {
		name, _ = options.FieldSelector.RequiresExactMatch(metav1.ObjectNameField)
	}
	return name
}

func (w *watcher[T]) sendInitial(ctx context.Context, watchList bool) {
	changes := w.sent.Since(&catalog.Set[T]{}, w.selected)
	if !watchList {
		markLast(changes, w.sent)
	}
	w.sendChanges(ctx, changes)
	if watchList {
		w.sendBookmark(ctx, map[string]string{metav1.InitialEventsAnnotationKey: "true"})
	}
}

func (w *watcher[T]) follow(ctx context.Context) {
	var periodic, final <-chan time.Time
	if w.bookmarks {
		periodic = time.Tick(bookmarkInterval)
		if deadline, ok := ctx.Deadline(); ok {
			final = time.After(time.Until(deadline) - lastBookmarkLead)
		}
	}
	// The handler watches for shutdown too, but not when it serves a WebSocket.
	var shuttingDown <-chan struct{}
	if signal := request.ServerShutdownSignalFrom(ctx); signal != nil {
		shuttingDown = signal.ShuttingDown()
	}

	for {
		superseded, outage := w.catchUp(ctx)
		if outage != nil {
			w.fail(ctx, unavailable(outage))
			return
		}
		select {
		case <-superseded:
		case <-periodic:
			w.sendBookmark(ctx, nil)
		case <-final:
			w.sendBookmark(ctx, nil)
		case <-shuttingDown:
			return
		case <-ctx.Done():
			return
		}
	}
}

// catchUp sends what has changed since the last set that was sent.
func (w *watcher[T]) catchUp(ctx context.Context) (superseded <-chan struct{}, outage error) {
	current, superseded, outage := w.sets.Latest()
	if current == w.sent {
		return superseded, outage
	}
	changes := current.Since(w.sent, w.selected)
	w.sent = current
	markLast(changes, current)
	w.sendChanges(ctx, changes)
	return superseded, outage
}

// sendChanges sends changes that lead to w.sent.
func (w *watcher[T]) sendChanges(ctx context.Context, changes []catalog.Change[T]) {
	for _, c := range changes {
		w.send(ctx, watch.Event{Type: c.Type, Object: w.encodings.get(w.sent.Version(), c.Object, c.Version.String())})
	}
}

func markLast[T catalog.Object](changes []catalog.Change[T], set *catalog.Set[T]) {
	if len(changes) > 0 {
		changes[len(changes)-1].Version = set.Version()
	}
}

func (w *watcher[T]) sendBookmark(ctx context.Context, annotations map[string]string) {
	bookmark := w.kind.newObject()
	bookmark.SetResourceVersion(w.sent.Version().String())
	bookmark.SetAnnotations(annotations)
	w.send(ctx, watch.Event{Type: watch.Bookmark, Object: bookmark})
}

func (w *watcher[T]) fail(ctx context.Context, err *apierrors.StatusError) {
	w.send(ctx, watch.Event{Type: watch.Error, Object: &err.ErrStatus})
}

// send drops the event once ctx is done, and then every later one too. A later
// event that got through would carry a version that vouches for the dropped one.
func (w *watcher[T]) send(ctx context.Context, event watch.Event) {
	if ctx.Err() != nil {
		return
	}
	select {
	case w.result <- event:
	case <-ctx.Done():
	}
}
