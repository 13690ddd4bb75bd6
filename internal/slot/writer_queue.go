package slot

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/valyala/bytebufferpool"

	"github.com/cairn-ecs/cairn/internal/data/fault"
	"github.com/cairn-ecs/cairn/internal/slot/chunk"
	"github.com/cairn-ecs/cairn/persist/archive"
)

// A queue is the commits that a writer has been given and has not made durable.
type queue struct {
	batches      []*batch
	queued       uint64 // how many commits have been queued
	acknowledged uint64 // how many of those are durable, or were replaced by one that is
	durable      Stamp  // of the last of those
	format2      bool   // the lineage that the next commit joins has format 2

	// These are left of batches that were dropped, for the restart that takes their place.
	droppedSince time.Time
	droppedPin   bool
}

// A batch is the commits of one chunk, or the checkpoint that starts a lineage.
type batch struct {
	body    chunk.Body
	buf     *bytebufferpool.ByteBuffer // that lent the body its memory
	parent  chunk.Commit               // the last commit in it that starts a branch, without its patch
	restart *archive.Archive
	pin     bool

	stamp    Stamp
	safeTick uint64 // the tick of the stamp, or a lower one that the game has gone back to since
	number   uint64 // of its last commit among those queued; 0 for a claim
	since    time.Time
	closed   bool // it takes no more commits, and does not wait for any
	urgent   bool
}

func newBatch(since time.Time) *batch {
	buf := chunkPool.Get()
	return &batch{body: chunk.Body{Bytes: buf.B}, buf: buf, since: since}
}

// release gives back the memory of the commits.
func (b *batch) release() {
	if b.buf != nil {
		b.buf.B = b.body.Bytes
		chunkPool.Put(b.buf)
	}
	b.buf = nil
	b.body = chunk.Body{}
}

func (q *queue) last() *batch { return q.batches[len(q.batches)-1] }

// Append queues a copy of a commit. With whole, it replaces those that have not been started.
func (w *Writer) Append(commit chunk.Commit, whole bool) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.fenced != nil {
		return
	}
	var since time.Time
	for whole && len(w.batches) > 0 && !w.last().closed {
		replaced := w.last()
		since = replaced.since
		if replaced.parent.Parent.Known && replaced.parent.Branch == commit.Branch {
			commit.Parent = replaced.parent.Parent
		}
		replaced.release()
		w.batches = slices.Delete(w.batches, len(w.batches)-1, len(w.batches))
	}
	if len(w.batches) == 0 || w.last().closed || len(w.last().body.Bytes) >= w.config.ChunkBytes {
		w.batches = append(w.batches, newBatch(cmp.Or(since, time.Now())))
		w.writes.kick()
	}
	w.queued++
	b := w.last()
	b.body.Append(&commit)
	b.stamp = commit.Stamp
	b.safeTick = commit.Tick
	b.number = w.queued
	if commit.Parent.Known {
		b.parent = chunk.Commit{Stamp: commit.Stamp, Parent: commit.Parent}
	}
	if len(b.body.Bytes) >= w.config.ChunkBytes {
		w.writes.kick()
	}
}

// Restart queues a, which the writer then owns, as the checkpoint of a new lineage. With pin, the
// lineage before is never pruned.
func (w *Writer) Restart(a *archive.Archive, stamp Stamp, pin bool) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.fenced != nil {
		return
	}
	w.queued++
	w.format2 = w.startsFormat2()
	next := &batch{restart: a, pin: pin, stamp: stamp, safeTick: stamp.Tick, number: w.queued, since: time.Now(), closed: true}
	// The first in the queue may be under way. A later restart is of no use, and holds a whole world.
	for i := 1; i < len(w.batches); i++ {
		if needless := w.batches[i]; needless.restart != nil {
			next.pin = next.pin || needless.pin
			next.since = needless.since
			w.batches = slices.Delete(w.batches, i, len(w.batches))
		}
	}
	w.batches = append(w.batches, next)
	w.writes.kick()
}

// startsFormat2 reports whether a new lineage has format 2. One without a log needs nothing of it.
func (w *Writer) startsFormat2() bool { return !w.config.Manual && w.slot.StatesFormat() }

// needsRestart is called with the mutex held.
func (w *Writer) needsRestart() bool {
	return w.broken != nil && !slices.ContainsFunc(w.batches, (*batch).restarts)
}

func (b *batch) restarts() bool { return b.restart != nil }

// dropFirst takes the first batch off the queue, unwritten. A restart must follow.
func (q *queue) dropFirst() {
	b := q.batches[0]
	b.release()
	q.droppedSince = cmp.Or(q.droppedSince, b.since)
	q.droppedPin = q.droppedPin || b.pin
	q.batches = slices.Delete(q.batches, 0, 1)
}

// skipToNextRestart drops the first batch and those that depend on it, if a later restart holds all that they do.
func (w *Writer) skipToNextRestart() bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.fenced != nil || !slices.ContainsFunc(w.batches[1:], (*batch).restarts) {
		return false
	}
	w.dropFirst()
	for !w.batches[0].restarts() {
		w.dropFirst()
	}
	return true
}

// abandonRestart drops the first batch, whose world cannot be encoded, and asks for a later world in its place.
func (w *Writer) abandonRestart(cause error) error {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.fenced != nil {
		return w.fenced
	}
	w.dropFirst()
	w.droppedPin = w.droppedPin || w.logIsDamaged()
	w.broken = fault.New(errBroken, "%w", cause)
	return w.broken
}

// WentBack keeps the commits so far from being reported under a tick that the game has yet to reach again (rule 12).
func (w *Writer) WentBack(tick uint64) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.durable.Tick = min(w.durable.Tick, tick)
	for _, b := range w.batches {
		b.safeTick = min(b.safeTick, tick)
	}
}

// CameBack undoes [Writer.WentBack], for a game that has loaded the last commit, at the given tick.
func (w *Writer) CameBack(tick uint64) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if len(w.batches) == 0 && w.fenced == nil {
		w.durable.Tick = tick
	}
}

// Hurry writes what is queued without waiting for more.
func (w *Writer) Hurry() {
	w.mu.Lock()
	defer w.mu.Unlock()
	if len(w.batches) > 0 {
		w.last().urgent = true
		w.writes.kick()
	}
}

// next waits for the first batch in the queue to be due, and closes it. It is nil once ctx ends.
func (w *Writer) next(ctx context.Context) *batch {
	for {
		b, wait := w.firstIfDue()
		if b != nil {
			return b
		}
		var due <-chan time.Time
		if wait > 0 {
			due = time.After(wait)
		}
		select {
		case <-w.writes.wake:
		case <-due:
		case <-ctx.Done():
			return nil
		}
	}
}

// firstIfDue returns the first batch, or else how long it has to wait, which is 0 if there is none.
func (w *Writer) firstIfDue() (*batch, time.Duration) {
	w.mu.Lock()
	defer w.mu.Unlock()
	// Patches cannot continue a broken log. The restart that must follow holds all that they do.
	for w.broken != nil && len(w.batches) > 0 && w.batches[0].restart == nil {
		w.dropFirst()
	}
	if len(w.batches) == 0 {
		return nil, 0
	}
	b := w.batches[0]
	wait := w.config.ChunkWait - time.Since(b.since)
	if b.closed || b.urgent || len(w.batches) > 1 || wait <= 0 || len(b.body.Bytes) >= w.config.ChunkBytes {
		b.closed = true
		return b, 0
	}
	return nil, wait
}

// acknowledge takes b, which is durable, off the queue. The caller holds the mutex.
func (w *Writer) acknowledge(b *batch) {
	w.writes.err = nil
	w.slot.freedInVain.first.Store(0)
	w.slot.freedInVain.log.Store(0)
	if w.fenced != nil || b.number == 0 {
		return
	}
	w.batches = slices.Delete(w.batches, 0, 1)
	w.droppedSince = time.Time{}
	w.droppedPin = false
	w.acknowledged = b.number
	w.durable = b.stamp
	w.durable.Tick = b.safeTick
}
