package slot

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/cairn-ecs/cairn/persist/archive"
	"github.com/cairn-ecs/cairn/store"
)

func (w *Writer) writeLoop(ctx context.Context) {
	for {
		b := w.next(ctx)
		if b == nil || !w.secure(ctx) {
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

// secure does what is left of fencing the writer before, on a store without locks (rule 3).
func (w *Writer) secure(ctx context.Context) bool {
	owed := w.owed
	w.owed = oweNothing
	switch owed {
	case oweClaim:
		return w.writeChunk(ctx, &batch{commits: chunkPool.Get(), stamp: w.Status().Durable})
	case oweFold:
		return w.retry(ctx, &w.writes, w.fold)
	default:
		return true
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
	if w.writes.err = nil; w.fenced == nil && b.number > 0 { // a claim has no number, and was never queued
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
	return w.retry(ctx, &w.writes, func(ctx context.Context) error {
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
	w.mu.Lock()
	known, folded := w.version, w.at.seq-uint64(len(w.log))
	w.mu.Unlock()
	v, err := w.slot.version(ctx)
	if err != nil || v == known {
		return err
	}
	// A fold that is under way, or one that reported failure, changes the version too.
	data, v, err := w.slot.Store.Get(ctx, w.slot.Name)
	if err != nil && !errors.Is(err, store.ErrNotFound) {
		return err
	}
	if err != nil || IsTombstone(data) {
		w.slot.retract(ctx, chunk)
		return fenced("the checkpoint was deleted")
	}
	c, err := w.slot.Decode(data, w.slot.env())
	switch {
	case err != nil:
		return fenced("the checkpoint was replaced by one that cannot be read (" + err.Error() + ")")
	case c.Edited || !names(c.Archive.Envelope, chunk.Lineage):
		w.slot.retract(ctx, chunk)
		return fenced("the checkpoint was edited or swapped")
	case !w.at.follows(c) || c.Archive.Envelope.Seq < folded:
		return fenced("the checkpoint was replaced")
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.version == known {
		w.version = v
	}
	return nil
}

// names reports whether a checkpoint is of a lineage, or replaced it.
func names(e archive.Envelope, lineage uint64) bool {
	return e.Lineage == lineage || slices.ContainsFunc(e.Earlier, func(old archive.Earlier) bool { return old.Lineage == lineage })
}

// retract deletes a chunk that was never acknowledged, and would make the slot look damaged to whoever has
// it now. If that fails, they can still salvage it.
func (s *Slot) retract(ctx context.Context, chunk Blob) {
	_ = s.StoreOf(chunk).Delete(ctx, chunk.Name())
}

func (w *Writer) writeLineage(ctx context.Context, b *batch) bool {
	if w.takeHead(ctx) != nil {
		return false
	}
	defer w.releaseHead()
	var r *replacement
	return w.retry(ctx, &w.writes, func(ctx context.Context) (err error) {
		for range attempts {
			if r == nil {
				if r, err = w.prepareLineage(ctx, b); err != nil {
					r = nil
					return err
				}
			}
			v, err := w.slot.publish(ctx, r)
			if !errors.Is(err, store.ErrConflict) {
				if err == nil {
					w.started(b, r, v)
				}
				return err
			}
			r = nil // a fenced writer's last fold, or a reason to be fenced
		}
		return errRestless
	})
}

// started takes note of a new lineage, which is durable.
func (w *Writer) started(b *batch, r *replacement, v store.Version) {
	checkpointPool.Put(r.buf)
	w.mu.Lock()
	defer w.mu.Unlock()
	e := r.envelope
	w.at, w.version, w.elsewhere, w.fresh = position{e.Lineage, e.Seq, e.Hash}, v, e.LogElsewhere, false
	w.checkpoint, w.log, w.folds.err, w.damaged = r.size, nil, nil, false
	if !r.old.Fresh() {
		w.unpruned = &e
		w.folds.kick()
	}
	w.acknowledge(b)
}

func (w *Writer) prepareLineage(ctx context.Context, b *batch) (*replacement, error) {
	old, err := w.slot.Read(ctx)
	if err != nil && !Unreadable(err) {
		return nil, err
	}
	w.mu.Lock()
	known := w.version
	w.mu.Unlock()
	ours := old.Version == known || w.fresh && old.Fresh() || old.Archive != nil && w.at.follows(old.Checkpoint)
	passed := func(c Blob) bool { return c.Chunk && c.Lineage == w.at.lineage && c.Seq > w.at.seq }
	if !ours || slices.ContainsFunc(old.Blobs, passed) {
		return nil, fenced("another writer has changed the slot")
	}
	e := old.successor(b.pin || err != nil)
	e.LogElsewhere, e.Time, e.Label = w.slot.Log != nil && !w.config.Manual, b.stamp.Time, b.stamp.Label
	return w.slot.newReplacement(old, b.restart, e)
}
