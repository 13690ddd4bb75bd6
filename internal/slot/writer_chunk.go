package slot

import (
	"context"
	"errors"
	"fmt"

	"github.com/valyala/bytebufferpool"

	"github.com/cairn-ecs/cairn/internal/data/fault"
	"github.com/cairn-ecs/cairn/internal/data/wire"
	"github.com/cairn-ecs/cairn/internal/slot/chunk"
	"github.com/cairn-ecs/cairn/store"
)

func (w *Writer) writeLoop(ctx context.Context) {
	for {
		b := w.next(ctx)
		if b == nil || !w.finishTakeover(ctx) {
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

// finishTakeover does what is left of fencing the writer before, on a store without locks (rule 3).
func (w *Writer) finishTakeover(ctx context.Context) bool {
	left := w.takeover
	w.takeover = takenOver
	switch left {
	case needsClaim:
		return w.writeChunk(ctx, &batch{stamp: w.claimed})
	case needsFold:
		return w.retry(ctx, &w.writes, w.fold)
	default:
		return true
	}
}

func (w *Writer) writeChunk(ctx context.Context, b *batch) bool {
	w.mu.Lock()
	end := w.end
	w.mu.Unlock()
	c := nextChunk(&end, w.id, b.stamp, b.body.Bytes)
	blob := w.slot.blobOf(c, &end)
	var buf *bytebufferpool.ByteBuffer
	encode := func(context.Context) (err error) {
		buf, err = w.slot.encodeChunk(c, w.slot.env())
		return err
	}
	if encode(ctx) != nil && !w.retry(ctx, &w.writes, encode) {
		return false
	}
	defer chunkPool.Put(buf)
	o := outlineOf(c)
	b.release()
	blob.Size = int64(buf.Len())
	return w.retry(ctx, &w.writes, func(ctx context.Context) error {
		if err := w.waitForShortLog(ctx, c, blob.Size); err != nil {
			return err
		}
		if err := w.putChunk(ctx, blob, buf.B); err != nil {
			return err
		}
		if err := w.checkHead(ctx, blob); err != nil {
			return err
		}
		if err := w.checkFloor(ctx, blob.Seq); err != nil {
			return err
		}
		return w.chunkIsDurable(b, c, blob, o)
	})
}

// waitForShortLog keeps the log from outrunning its folds, which would leave a small store no room for one. It refuses
// a chunk that would make the log longer than a reader accepts.
func (w *Writer) waitForShortLog(ctx context.Context, c *chunk.Chunk, stored int64) error {
	tooLong, overdue, broken := w.measureLog(c, stored)
	if broken != nil || w.config.Manual || !tooLong && !overdue {
		return broken
	}
	failure := w.foldIf(ctx, func() bool { return tooLong || w.foldIsOverdue(stored) })
	tooLong, _, broken = w.measureLog(c, stored)
	if !tooLong || broken != nil {
		return broken // The other goroutine reports a fold that fails.
	}
	refusal := logTooLong(w.slot.Env)
	if failure != nil {
		refusal = fmt.Errorf("%w; it cannot be shortened: %w", refusal, failure)
	}
	if failure == nil || errors.Is(failure, fault.ErrLimit) {
		return w.giveUpLog(refusal) // No retry would help, but a later world may be within the limits.
	}
	return refusal
}

// measureLog reports whether a reader would refuse the log with one more chunk, and whether the chunk must wait for a fold.
func (w *Writer) measureLog(next *chunk.Chunk, stored int64) (tooLong, overdue bool, broken error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	tooLong = w.logWeight().size+int64(next.Size) > int64(LogBudget(w.slot.Env.Limits))
	return tooLong, w.foldIsOverdue(stored), w.broken
}

// putChunk makes room on a full store (rule 11): from old history, then from the log by folding it, and last from the
// previous checkpoint.
func (w *Writer) putChunk(ctx context.Context, blob Blob, data []byte) error {
	putOnce := func() error {
		_, err := put(ctx, w.slot.StoreOf(blob), blob.Name(), data, "")
		if errors.Is(err, store.ErrConflict) {
			return fenced("another writer has opened the slot")
		}
		return err
	}
	err := putOnce()
	if !lacksRoom(err) || w.config.Manual {
		return err
	}
	need := shortage{size: len(data), elsewhere: blob.Elsewhere, spareLast: true}
	if err = w.putWithRoom(ctx, need, putOnce); !lacksRoom(err) {
		return err
	}
	if failure := w.fold(ctx); failure != nil && !errors.Is(failure, store.ErrFull) {
		return errors.Join(err, failure)
	}
	need.spareLast = false
	return w.putWithRoom(ctx, need, putOnce)
}

func (w *Writer) putWithRoom(ctx context.Context, need shortage, put func() error) error {
	if err := w.takeTurn(ctx); err != nil {
		return err
	}
	defer w.endTurn()
	envelope, _ := w.lastDurable()
	need.envelope = &envelope
	return w.slot.withRoom(ctx, need, put)
}

func (w *Writer) chunkIsDurable(b *batch, c *chunk.Chunk, blob Blob, o *outline) error {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.broken != nil {
		return w.broken
	}
	advanceEnvelope(&w.end, c)
	w.log = append(w.log, logged{c.Seq, blob.Size, o.weight})
	w.loggedBytes += o.size
	if c.Format == wire.Format2 && !w.config.Manual {
		w.noteChunk(blob, o)
	}
	w.acknowledge(b)
	w.folds.kick()
	return nil
}

// logWeight is called with the mutex held.
func (w *Writer) logWeight() (total weight) {
	for _, c := range w.log {
		total.add(c.weight)
	}
	return total
}
