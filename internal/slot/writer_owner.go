package slot

import (
	"context"
	"errors"
	"slices"

	"github.com/cairn-ecs/cairn/internal/data/fault"
	"github.com/cairn-ecs/cairn/internal/data/wire"
	"github.com/cairn-ecs/cairn/store"
)

// errBroken marks the errors after which the writer needs a Restart.
var errBroken = errors.New("the stored log does not lead to the last commit")

// giveUpLog notes that the stored log cannot be continued, and returns why.
func (w *Writer) giveUpLog(cause error) error {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.broken == nil {
		w.broken = fault.New(errBroken, "%w; the world is saved anew from memory", cause)
		w.writes.kick()
	}
	return w.broken
}

// checkHead verifies that NAME is still that of the writer's log, and has not passed its end (rule 3). If NAME has
// nothing to do with that log, it takes back the blobs that were just put.
func (w *Writer) checkHead(ctx context.Context, justPut ...Blob) error {
	w.mu.Lock()
	known := w.version
	end := positionOf(&w.end)
	folded := w.head.envelope.Seq
	w.mu.Unlock()
	version, err := w.slot.version(ctx)
	if err != nil || version == known {
		return err
	}
	// A fold that is under way, or one that reported failure, changes the version too.
	data, version, err := w.slot.Store.Get(ctx, w.slot.Name)
	if err != nil && !errors.Is(err, store.ErrNotFound) {
		return err
	}
	missing := err != nil
	if missing || IsTombstone(data) {
		w.slot.retract(ctx, justPut...)
		if missing && w.locked {
			return w.giveUpLog(fault.New(store.ErrUnavailable, "the slot's files are gone"))
		}
		return fenced("the checkpoint was deleted") // Without a lock, a loss looks like another writer's deletion.
	}
	c, err := w.slot.Decode(data, w.slot.env())
	switch {
	case err != nil:
		return fenced("the checkpoint was replaced by one that cannot be read (" + err.Error() + ")")
	case c.Edited || !namesLineage(&c.Archive.Envelope, end.lineage):
		w.slot.retract(ctx, justPut...)
		if _, ok := w.formerLog(c); ok {
			return w.giveUpLog(fault.New(store.ErrUnavailable, "the slot's earlier files are back"))
		}
		return fenced("the checkpoint was edited or swapped")
	case !end.follows(c) || c.Archive.Envelope.Seq < folded:
		return fenced("the checkpoint was replaced")
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.version == known {
		w.version = version
	}
	return nil
}

// formerLog returns the end of the log that the writer gave up and that continues c, if there is one. Such a
// checkpoint comes back with a folder that was away.
func (w *Writer) formerLog(c Checkpoint) (position, bool) {
	w.mu.Lock()
	defer w.mu.Unlock()
	i := slices.IndexFunc(w.former, func(p position) bool { return p.follows(c) })
	if i < 0 || !w.locked {
		return position{}, false
	}
	return w.former[i], true
}

// checkFloor verifies that the floor has not reached the number of a chunk (rule 8).
func (w *Writer) checkFloor(ctx context.Context, seq uint64) error {
	w.mu.Lock()
	known := w.floor
	end := w.end
	w.mu.Unlock()
	if end.Format != wire.Format2 {
		return nil
	}
	version, err := w.slot.floorVersion(ctx, &end)
	if err != nil || version == known {
		return err
	}
	// The writer's own folds and compactions move the floor too, but never that far.
	_, err = w.readFloor(ctx, seq)
	return err
}

// readFloor is [Slot.floorBelow] for the writer's log.
func (w *Writer) readFloor(ctx context.Context, seq uint64) (floor, error) {
	w.mu.Lock()
	known := w.floor
	end := w.end
	w.mu.Unlock()
	found, err := w.slot.floorBelow(ctx, &end, known, seq)
	if Unreadable(err) {
		return found, w.giveUpLog(err)
	}
	if err != nil {
		return found, err
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.floor == known {
		w.floor = found.blob.Version
	}
	return found, nil
}

// Recheck makes the writer find out, without waiting for a commit, whether another has taken the slot.
func (w *Writer) Recheck() {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.recheck = true
	w.folds.kick()
}

// checkOwner does what [Writer.Recheck] asks for. It takes the turn, so that NAME does not change under it.
func (w *Writer) checkOwner(ctx context.Context) error {
	if err := w.checkLock(ctx); err != nil {
		return err
	}
	if err := w.takeTurn(ctx); err != nil {
		return err
	}
	defer w.endTurn()
	w.mu.Lock()
	replacesHead := w.adopted != "" || w.broken != nil
	w.mu.Unlock()
	if replacesHead {
		return nil // NAME is known to be another, and the new lineage will check it.
	}
	return w.checkHead(ctx)
}

// retract deletes blobs that were never acknowledged, and would make the slot look damaged to whoever has
// it now. If that fails, they can still salvage it.
func (s *Slot) retract(ctx context.Context, blobs ...Blob) { _ = s.deleteBlobs(ctx, blobs) }
