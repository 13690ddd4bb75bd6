package slot

import (
	"context"
	"errors"
	"time"

	"github.com/cairn-ecs/cairn/internal/data/fault"
	"github.com/cairn-ecs/cairn/store"
)

// A loop is the state of one of a writer's goroutines. The writer's mutex guards it.
type loop struct {
	wake     chan struct{}
	err      error // of the last attempt
	failures int   // how many attempts have failed in all
	waiters  int   // how many callers wait for this goroutine
}

// kick wakes the goroutine, if it is waiting for work.
func (l *loop) kick() {
	select {
	case l.wake <- struct{}{}:
	default:
	}
}

// failuresToReport is how many attempts may fail before a caller that waits is told.
const failuresToReport = 3

// notify wakes all who wait. The caller holds the mutex.
func (w *Writer) notify() {
	close(w.changed)
	w.changed = make(chan struct{})
}

// await waits until done, which is called under the mutex, or until l has failed several times.
func (w *Writer) await(ctx context.Context, l *loop, done func() bool) error {
	w.mu.Lock()
	defer w.mu.Unlock()
	l.waiters++
	defer func() { l.waiters-- }()
	if l.err != nil || w.broken != nil {
		w.notify() // cuts a long backoff short
	}
	limit := l.failures + failuresToReport
	for {
		switch {
		case w.fenced != nil:
			return w.fenced
		case w.needsRestart():
			return w.broken
		case done():
			return nil
		case l.failures >= limit && l.err != nil:
			return l.err
		case ctx.Err() != nil:
			return errors.Join(ctx.Err(), l.err)
		}
		changed := w.changed
		w.mu.Unlock()
		select {
		case <-changed:
		case <-ctx.Done():
		}
		w.mu.Lock()
	}
}

// errSkipped ends the attempts at a batch that was dropped. It is neither a success nor a failure.
var errSkipped = errors.New("a later batch takes its place")

// retry repeats attempt until it succeeds, is skipped or finds the log broken. It returns false if the writer is
// stopped or fenced first.
func (w *Writer) retry(ctx context.Context, l *loop, attempt func(context.Context) error) bool {
	for tries := 0; ; tries++ {
		err := attempt(w.calls)
		if errors.Is(err, errSkipped) {
			return true
		}
		if ctx.Err() != nil || !w.record(l, err) {
			return false
		}
		if err == nil || errors.Is(err, errBroken) {
			return true
		}
		if !w.backOff(ctx, l, tries) {
			return false
		}
	}
}

// record publishes the result of an attempt, and reports whether the writer may go on.
func (w *Writer) record(l *loop, err error) bool {
	w.mu.Lock()
	news := err != nil && w.fenced == nil && (l.err == nil || !sameKind(l.err, err))
	l.err = err
	switch {
	case errors.Is(err, errBroken):
		l.err = nil // It lasts until a new lineage is written, and not until the next attempt.
		news = news && !w.toldBroken
		w.toldBroken = true
	case errors.Is(err, fault.ErrFenced) && w.fenced == nil:
		w.fenced = err
		w.batches = nil
	}
	if l.err != nil {
		l.failures++
	}
	alive := w.fenced == nil
	w.mu.Unlock()
	if news && w.config.OnError != nil {
		w.config.OnError(err)
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	w.notify()
	return alive
}

// sameKind keeps an outage from being reported at every retry; messages differ in passing details.
func sameKind(a, b error) bool {
	for _, kind := range [...]error{fault.ErrFenced, fault.ErrCorrupt, store.ErrFull, store.ErrUnavailable} {
		if errors.Is(a, kind) != errors.Is(b, kind) {
			return false
		}
	}
	return true
}

// mostDoublings is how often the wait between attempts doubles.
const mostDoublings = 8

// backOff waits before the next attempt: longer each time, but briefly while a caller waits.
func (w *Writer) backOff(ctx context.Context, l *loop, tries int) bool {
	start := time.Now()
	for {
		w.mu.Lock()
		changed := w.changed
		wait := w.config.Backoff << min(tries, mostDoublings)
		if l.waiters > 0 {
			wait = min(wait, 4*w.config.Backoff)
		}
		w.mu.Unlock()
		select {
		case <-time.After(wait - time.Since(start)):
			return true
		case <-ctx.Done():
			return false
		case <-changed:
		}
	}
}
