package wal

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/cairn-ecs/cairn/internal/fault"
	"github.com/cairn-ecs/cairn/persist/archive"
	"github.com/cairn-ecs/cairn/store"
)

func (w *Writer) writeLoop(ctx context.Context) {
	for {
		b := w.next(ctx)
		if b == nil || w.claimed && !w.retry(ctx, &w.writes, w.size(), w.completeClaim) {
			return
		}
		write := w.writeChunk
		if b.restart != nil {
			write = w.writeLineage
		}
		if !write(ctx, b) {
			return
		}
	}
}

// next waits for the first batch in the queue to be due, and closes it. It is nil once ctx ends.
func (w *Writer) next(ctx context.Context) *batch {
	for {
		var due <-chan time.Time
		w.mu.Lock()
		if len(w.queue) > 0 {
			b := w.queue[0]
			wait := w.config.ChunkWait - time.Since(b.since)
			if b.closed || b.urgent || len(w.queue) > 1 || wait <= 0 || b.commits.Len() >= w.config.ChunkBytes {
				b.closed = true
				w.mu.Unlock()
				return b
			}
			due = time.After(wait)
		}
		w.mu.Unlock()
		select {
		case <-w.writes.wake:
		case <-due:
		case <-ctx.Done():
			return nil
		}
	}
}

// acknowledge takes b, which is durable, off the queue. The caller holds the mutex.
func (w *Writer) acknowledge(b *batch) {
	if w.fenced == nil {
		w.queue, w.written, w.durable = slices.Delete(w.queue, 0, 1), b.number, b.stamp
	}
}

func (w *Writer) size() int {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.checkpoint + w.logBytes()
}

func (w *Writer) logBytes() (n int) {
	for _, size := range w.log {
		n += size
	}
	return n
}

func (w *Writer) writeChunk(ctx context.Context, b *batch) bool {
	// Only this goroutine writes w.at and w.elsewhere, so it reads them freely.
	c := Chunk{Lineage: w.at.lineage, Seq: w.at.seq + 1, Prev: w.at.hash, Writer: w.id, Stamp: b.stamp}
	blob := Blob{Slot: w.slot.Name, Chunk: true, Lineage: c.Lineage, Seq: c.Seq, Elsewhere: w.elsewhere}
	buf, broken := w.slot.pack(&c, b.commits.B, w.slot.env())
	chunkPool.Put(b.commits)
	b.commits = nil
	defer chunkPool.Put(buf)
	return w.retry(ctx, &w.writes, c.Size, func(ctx context.Context) error {
		if broken != nil {
			return broken
		}
		_, err := put(ctx, w.slot.StoreOf(blob), blob.Name(), buf.B, "")
		if errors.Is(err, store.ErrConflict) {
			return fenced("another writer has opened the slot")
		}
		if err == nil {
			err = w.checkOwner(ctx, blob)
		}
		if err != nil {
			return err
		}
		w.mu.Lock()
		defer w.mu.Unlock()
		w.at, w.log = position{c.Lineage, c.Seq, c.Hash}, append(w.log, c.Size)
		w.acknowledge(b)
		w.folds.kick()
		return nil
	})
}

// checkOwner verifies that NAME has not passed the chunk just put (rule 3).
func (w *Writer) checkOwner(ctx context.Context, chunk Blob) error {
	v, err := w.slot.version(ctx)
	w.mu.Lock()
	known := w.version
	w.mu.Unlock()
	if err != nil || v == known {
		return err
	}
	// A fold that is under way, or one that reported failure, changes the version too.
	data, v, err := w.slot.Store.Get(ctx, w.slot.Name)
	if errors.Is(err, store.ErrNotFound) {
		_ = w.slot.StoreOf(chunk).Delete(ctx, chunk.Name()) // or it would haunt the next slot of this name
		return fenced("the checkpoint was deleted")
	} else if err != nil {
		return err
	}
	if c, err := w.slot.Decode(data, w.slot.env()); err != nil || !w.at.follows(c) {
		return fenced("the checkpoint was replaced")
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.version == known {
		w.version = v
	}
	return nil
}

func (w *Writer) writeLineage(ctx context.Context, b *batch) bool {
	w.head.Lock()
	defer w.head.Unlock()
	var r *replacement
	return w.retry(ctx, &w.writes, 2*w.size()+b.restart.Size(), func(ctx context.Context) (err error) {
		if r == nil {
			if r, err = w.prepareLineage(ctx, b); err != nil {
				return err
			}
		}
		v, err := w.slot.publish(ctx, r)
		if errors.Is(err, store.ErrConflict) {
			return fenced("another writer changed the checkpoint")
		}
		if err != nil {
			return err
		}
		checkpointPool.Put(r.buf)
		if !r.old.Fresh() {
			_ = w.slot.prune(ctx, r.envelope) // what is left goes after the next fold
		}
		w.mu.Lock()
		defer w.mu.Unlock()
		e := r.envelope
		w.at, w.version, w.elsewhere = position{e.Lineage, e.Seq, e.Hash}, v, e.LogElsewhere
		w.checkpoint, w.log, w.folds.err = r.size, nil, nil
		w.acknowledge(b)
		return nil
	})
}

func (w *Writer) prepareLineage(ctx context.Context, b *batch) (*replacement, error) {
	old, err := w.slot.Read(ctx)
	if err != nil && !Unreadable(err) {
		return nil, err
	}
	w.mu.Lock()
	known := w.version
	w.mu.Unlock()
	ours := old.Version == known || old.Archive != nil && w.at.follows(old.Checkpoint)
	passed := func(c Blob) bool { return c.Chunk && c.Lineage == w.at.lineage && c.Seq > w.at.seq }
	if !ours || slices.ContainsFunc(old.Blobs, passed) {
		return nil, fenced("another writer has changed the slot")
	}
	e := old.successor(b.pin || err != nil)
	e.LogElsewhere, e.Time, e.Label = w.slot.Log != nil && !w.config.Manual, b.stamp.Time, b.stamp.Label
	return w.slot.newReplacement(old, b.restart, e)
}

func (w *Writer) foldLoop(ctx context.Context) {
	for {
		w.mu.Lock()
		due := w.foldsDone < w.foldsAsked || len(w.log) >= w.config.FoldChunks || w.logBytes() > max(w.checkpoint, w.config.FoldBytes)
		due = due && !w.config.Manual
		w.mu.Unlock()
		if due {
			if !w.retry(ctx, &w.folds, 3*w.size(), w.foldAndPrune) {
				return
			}
			continue
		}
		select {
		case <-w.folds.wake:
		case <-ctx.Done():
			return
		}
	}
}

// completeClaim folds, so that a writer which was fenced can no longer replace NAME (rule 3).
func (w *Writer) completeClaim(ctx context.Context) error {
	_, err := w.fold(ctx)
	w.claimed = err != nil
	return err
}

func (w *Writer) foldAndPrune(ctx context.Context) error {
	w.mu.Lock()
	asked := w.foldsAsked
	w.mu.Unlock()
	e, err := w.fold(ctx)
	if err == nil && e != nil {
		_ = w.slot.prune(ctx, *e) // what is left goes after the next fold
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	if err == nil {
		w.foldsDone = asked
	}
	return err
}

// fold folds the durable chunks, if there are any, and returns the new envelope.
func (w *Writer) fold(ctx context.Context) (*archive.Envelope, error) {
	w.head.Lock()
	defer w.head.Unlock()
	w.mu.Lock()
	at, count := w.at, len(w.log)
	w.mu.Unlock()
	if count == 0 {
		return nil, nil
	}
	result, err := w.slot.fold(ctx, at)
	w.mu.Lock()
	defer w.mu.Unlock()
	if err != nil {
		w.damaged = w.damaged || fault.Is(err, fault.ErrCorrupt, fault.ErrDiverged)
		return nil, fmt.Errorf("fold: %w", err)
	}
	w.version, w.checkpoint, w.log = result.version, result.size, slices.Delete(w.log, 0, count)
	return &result.envelope, nil
}
