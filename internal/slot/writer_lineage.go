package slot

import (
	"context"
	"errors"

	"github.com/cairn-ecs/cairn/internal/data/fault"
	"github.com/cairn-ecs/cairn/internal/data/wire"
	"github.com/cairn-ecs/cairn/persist/archive"
	"github.com/cairn-ecs/cairn/store"
)

func (w *Writer) writeLineage(ctx context.Context, b *batch) bool {
	if w.takeTurn(ctx) != nil {
		return false
	}
	defer w.endTurn()
	var r *replacement // kept between attempts, so that each sends the same bytes (rule 4)
	var mayHaveLanded, abandoned bool
	alive := w.retry(ctx, &w.writes, func(ctx context.Context) error {
		for range attempts {
			if r == nil {
				old, e, err := w.nextLineage(ctx, b)
				if err != nil {
					return err
				}
				r, err = w.slot.newReplacement(old, b.restart, e)
				if err != nil {
					abandoned = true
					return w.abandonRestart(err)
				}
			}
			version, err := w.slot.publish(ctx, r)
			switch {
			case err == nil:
				w.started(b, r, version)
				return nil
			case errors.Is(err, store.ErrConflict), errors.Is(err, store.ErrNotFound):
				r = nil // It met a fenced writer's last fold, or a reason to be fenced.
			case mayHaveLanded || !errors.Is(err, store.ErrFull):
				mayHaveLanded = mayHaveLanded || r.sent
				return err
			default:
				if r, err = w.afterRefusal(ctx, r, err); err != nil {
					return err
				}
			}
		}
		return ErrKeepsChanging
	})
	if alive && abandoned {
		return w.backOff(ctx, &w.writes, mostDoublings) // The next world is likely to fail too.
	}
	return alive
}

// afterRefusal deals with a replacement that met a full store. It returns the one to send again, which is nil if it must
// be made anew, and no error if there may be room now.
func (w *Writer) afterRefusal(ctx context.Context, r *replacement, full error) (*replacement, error) {
	if r.sent && !w.slot.refusedHead(ctx, full, r.old.Version) {
		return r, full
	}
	if w.skipToNextRestart() {
		return nil, errSkipped // The later world may fit.
	}
	if !lacksRoom(full) || !w.mayFoldFirst(r) {
		return r, full
	}
	// Even a fold that fails may have deleted the copy of NAME, so r is of no more use.
	err := w.foldInTurn(ctx, always)
	if err == nil || errors.Is(err, fault.ErrFenced) {
		return nil, err // Free space would not help a fenced writer.
	}
	return nil, errors.Join(full, err)
}

// mayFoldFirst reports whether a replacement would get room from a fold of the old lineage, whose log could then give way.
func (w *Writer) mayFoldFirst(r *replacement) bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	hasLog := len(w.log) > 0 && !w.end.LogElsewhere && w.broken == nil && !w.config.Manual
	return hasLog && r.oldMayGiveWay() && positionOf(&w.end).follows(r.old.Checkpoint)
}

// nextLineage returns what the slot holds, and the envelope of the lineage that is to replace it.
func (w *Writer) nextLineage(ctx context.Context, b *batch) (*State, archive.Envelope, error) {
	old, unreadable := w.slot.Read(ctx)
	if unreadable != nil && !Unreadable(unreadable) {
		return nil, archive.Envelope{}, unreadable
	}
	if err := w.checkReplaceable(ctx, old); err != nil {
		return nil, archive.Envelope{}, err
	}
	w.mu.Lock()
	pin := b.pin || w.droppedPin || w.logIsDamaged()
	w.mu.Unlock()
	keeping := Turnover
	if pin || unreadable != nil {
		keeping = Pinned
	}
	e := old.successor(randomID(), keeping)
	e.LogElsewhere = w.slot.Log != nil && !w.config.Manual
	e.Time = b.stamp.Time
	e.Label = b.stamp.Label
	if w.startsFormat2() {
		e.Format = wire.Format2
	}
	return old, e, nil
}

// logIsDamaged is called with the mutex held.
func (w *Writer) logIsDamaged() bool { return fault.Is(w.broken, fault.ErrCorrupt, fault.ErrDiverged) }

// checkReplaceable verifies that all that a slot holds is this writer's own, or was loaded by its game.
func (w *Writer) checkReplaceable(ctx context.Context, old *State) error {
	w.mu.Lock()
	end := positionOf(&w.end)
	ours := w.knowsHead(old)
	w.mu.Unlock()
	if old.Archive != nil && !ours {
		if former, ok := w.formerLog(old.Checkpoint); ok {
			end = former
		}
		ours = end.follows(old.Checkpoint)
	}
	foreign := fenced("another writer has changed the slot")
	if !ours {
		return foreign
	}
	for _, b := range old.Blobs {
		if !b.Chunk || b.Lineage != end.lineage || b.Seq <= end.seq {
			continue
		}
		// It may be one that this writer put, and then gave up with its log.
		c, err := w.slot.ReadChunk(ctx, b, w.slot.env())
		if err != nil && !Unreadable(err) && !errors.Is(err, store.ErrNotFound) {
			return err
		}
		if err != nil || c.Writer != w.id {
			return foreign
		}
	}
	return nil
}

// knowsHead reports whether NAME is one that the writer has seen, or is rightly absent. The caller holds the mutex.
func (w *Writer) knowsHead(old *State) bool {
	switch {
	case old.Version == w.version:
		return true
	case w.adopted != "" && old.Version == w.adopted:
		return true
	case w.fresh && old.Fresh():
		return true
	}
	return w.locked && old.Version == "" // Under the lock, nobody can have deleted the slot, so its files were lost.
}

// started takes note of a new lineage, which is durable.
func (w *Writer) started(b *batch, r *replacement, version store.Version) {
	h := r.head(version)
	checkpointPool.Put(r.buf)
	clear(w.outlines)
	w.mu.Lock()
	defer w.mu.Unlock()
	former := w.former
	if w.broken != nil {
		former = append(former, positionOf(&w.end))
	}
	if len(former) > Remembered {
		former = former[1:]
	}
	w.stored = stored{head: h, version: version, end: h.envelope, locked: w.locked, former: former}
	w.upkeep = upkeep{foldsAsked: w.foldsAsked, foldsDone: w.foldsDone, gaveWayAt: w.gaveWayAt, untidy: !r.old.Fresh()}
	w.folds.err = nil
	w.folds.kick()
	w.acknowledge(b)
}
