package slot

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/cairn-ecs/cairn/internal/data/wire"
	"github.com/cairn-ecs/cairn/store"
)

// upkeep is what a writer needs to decide when to fold, and when to make a pass over the history.
type upkeep struct {
	foldsAsked  int
	foldsDone   int   // how many of those a finished fold has served
	loggedBytes int64 // in chunks since the last fold, before compaction
	// doubtful means that NAME may yet change, by a put that reported failure or by a writer that was just fenced.
	// Only a fold that succeeds settles that, and until then nothing is pruned or compacted.
	doubtful bool
	uncopied bool // if NAME does change so, there may be no copy of the old one
	// foldPending means that the floor announces a fold that has not landed. The log is not compacted until one has.
	foldPending bool

	untidy      bool              // a pass is due
	newOutlines map[Blob]*outline // of the chunks since the last pass began
	spare       int64             // bytes that the slot may grow by before a pass is due; 0 if unknown
	agedAt      int64             // the play time of the last pass that thinned by age
	oldest      int64             // the play time of the oldest moment
	reserve     int64             // bytes of the lineage's past, whose room a fold can take on a full store
	gaveWayAt   time.Time         // when the game was last told that history gave way
}

func (w *Writer) upkeepLoop(ctx context.Context) {
	for {
		if work := w.nextUpkeep(); work != nil {
			if !w.retry(ctx, &w.folds, work) {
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

// nextUpkeep returns the work that is due, or nil.
func (w *Writer) nextUpkeep() func(context.Context) error {
	w.mu.Lock()
	defer w.mu.Unlock()
	switch {
	case w.recheck:
		w.recheck = false
		return w.checkOwner
	case w.broken != nil:
		return nil
	case w.foldsDone < w.foldsAsked, w.foldPays(), w.untidy:
		return w.foldAndTidy
	}
	return nil
}

// smallLog is the least that a log grows to before it is folded for its size.
const smallLog = 256 << 10

// foldPays is called with the mutex held.
func (w *Writer) foldPays() bool {
	if w.config.Manual || len(w.log) == 0 {
		return false
	}
	if w.foldPending || len(w.log) >= w.config.FoldChunks {
		return true
	}
	log := w.logWeight()
	if log.cost > longestLog(w.head.size).cost || log.size > w.mostLogBytes() || w.logCrowdsFold() {
		return true
	}
	// Old play is dropped from checkpoint to checkpoint, so it takes two of those for each reach of the history.
	keep := w.slot.Keep
	aged := w.end.Played-w.head.envelope.Played >= max(keep.For.Milliseconds()/2, recent)
	worthACheckpoint := w.loggedBytes+smallLog >= int64(w.head.size)
	return keep.ByClock && aged && worthACheckpoint
}

// mostLogBytes returns the size from which the log is folded. The caller holds the mutex.
func (w *Writer) mostLogBytes() int64 {
	keep := w.slot.Keep
	checkpoint := int64(w.head.size)
	short := max(checkpoint, smallLog)
	if !keep.ByClock {
		return short // History is counted in checkpoints.
	}
	most := longestLog(w.head.size).size
	if w.end.Format != wire.Format2 {
		most = short
	}
	return min(most, max(checkpoint, keep.room(w.head.stored)/3))
}

// foldAndTidy reports a failure to tidy, which would fill the store, but keeps no caller waiting for it.
func (w *Writer) foldAndTidy(ctx context.Context) error {
	w.mu.Lock()
	asked := w.foldsAsked
	w.mu.Unlock()
	foldErr := w.foldIf(ctx, func() bool { return w.foldsDone < asked || w.foldPays() || w.doubtful })
	// A fold that found no room, or that is past a limit, does not keep the log from being compacted.
	if foldErr != nil && !errors.Is(foldErr, store.ErrFull) && !Unreadable(foldErr) {
		return foldErr
	}
	tidyErr := w.tidy(ctx)
	if foldErr != nil {
		return foldErr
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	w.foldsDone = asked
	if tidyErr == nil {
		w.folds.err = nil
	}
	return tidyErr
}

// fold folds the durable chunks, if there are any.
func (w *Writer) fold(ctx context.Context) error { return w.foldIf(ctx, always) }

func always() bool { return true }

// foldIf calls wanted with the mutex held, once it is the fold's turn.
func (w *Writer) foldIf(ctx context.Context, wanted func() bool) error {
	if err := w.takeTurn(ctx); err != nil {
		return err
	}
	defer w.endTurn()
	return w.foldInTurn(ctx, wanted)
}

// foldInTurn is [Writer.foldIf] for a caller that has the turn.
func (w *Writer) foldInTurn(ctx context.Context, wanted func() bool) error {
	w.mu.Lock()
	f := &fold{slot: &w.slot, to: positionOf(&w.end), upgrade: w.config.Upgrade, floor: w.floor}
	upgrades := w.config.Upgrade && w.head.envelope.Format != wire.Format2
	changesHead := len(w.log) > 0 || upgrades
	needed := changesHead && !w.config.Manual && wanted()
	broken := w.broken
	w.mu.Unlock()
	if broken != nil || !needed {
		return broken
	}
	result, err := f.run(ctx)
	if err != nil {
		return w.foldFailed(ctx, f, err)
	}
	w.folded(f, result)
	return nil
}

func (w *Writer) foldFailed(ctx context.Context, f *fold, err error) error {
	w.mu.Lock()
	w.doubtful = w.doubtful || f.doubtful
	w.uncopied = w.uncopied || w.doubtful && !f.copied
	w.mu.Unlock()
	if errors.Is(err, errNotOurs) {
		if err := w.checkHead(ctx); err != nil {
			return err
		}
		return fenced(errNotOurs.Error())
	}
	err = fmt.Errorf("fold: %w", err)
	if Salvageable(err) {
		return w.giveUpLog(err)
	}
	return err
}

func (w *Writer) folded(f *fold, result head) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if f.copied {
		w.reserve += w.head.stored // The next pass counts the chunks.
	} else {
		w.reserve = 0
	}
	w.head = result
	w.version = result.version
	w.log = slices.DeleteFunc(w.log, func(c logged) bool { return c.seq <= f.to.seq })
	w.loggedBytes = w.logWeight().size
	w.end.Format = result.envelope.Format
	w.format2 = w.format2 || w.end.Format == wire.Format2
	w.doubtful = false
	w.uncopied = false
	w.foldPending = false
	w.untidy = true
}

// tidyEvery is the play time, in milliseconds, after which moments have aged enough for another pass.
func (w *Writer) tidyEvery() int64 { return min(max(w.slot.Keep.For.Milliseconds()/4, 1000), 15_000) }

// noteChunk is called with the mutex held, for each chunk of format 2 that has become durable.
func (w *Writer) noteChunk(b Blob, o *outline) {
	if w.newOutlines == nil {
		w.newOutlines = map[Blob]*outline{}
	}
	w.newOutlines[b] = o
	overflows := w.spare > 0 && b.Size >= w.spare
	w.spare = max(w.spare-b.Size, 0)
	if overflows || len(w.newOutlines) >= w.config.MaxBlobs/4 || w.aged() {
		w.untidy = true
	}
}

// aged is called with the mutex held. It goes by whole periods, so that many short sessions add up.
func (w *Writer) aged() bool { return w.end.Played/w.tidyEvery() > w.agedAt/w.tidyEvery() }

// tidy makes a pass over the history, if one is due.
func (w *Writer) tidy(ctx context.Context) error {
	if err := w.takeTurn(ctx); err != nil {
		return err
	}
	defer w.endTurn()
	w.mu.Lock()
	if !w.untidy || w.doubtful || w.broken != nil {
		defer w.mu.Unlock()
		return w.broken
	}
	h := w.head
	allowed := compacting{newest: w.end.Seq, now: w.end.Played}
	if h.envelope.Format == wire.Format2 {
		allowed.maxBlobs = w.config.MaxBlobs
		allowed.thin = true
		allowed.age = w.aged()
	}
	maps.Copy(w.outlines, w.newOutlines)
	clear(w.newOutlines)
	w.untidy = false
	w.mu.Unlock()

	err := w.pass(ctx, h, allowed)
	switch {
	case err == nil:
		return nil
	case Salvageable(err):
		return w.giveUpLog(err)
	case errors.Is(err, store.ErrFull):
		return nil // History does not give way to its own compaction. The next chunk or fold makes room.
	}
	w.mu.Lock()
	w.untidy = true
	w.mu.Unlock()
	if errors.Is(err, errMoved) || errors.Is(err, store.ErrConflict) || errors.Is(err, store.ErrNotFound) {
		return w.passDisturbed(ctx, h)
	}
	return err
}

// passDisturbed finds out why the slot changed under a pass. If it is still the writer's own, then a put that had
// reported failure has landed, and the next pass sees it.
func (w *Writer) passDisturbed(ctx context.Context, h head) error {
	if err := w.checkHead(ctx); err != nil {
		return err
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.version != h.version {
		w.doubtful = len(w.log) > 0
		w.head.version = w.version
	}
	w.untidy = w.doubtful
	return nil
}

func (w *Writer) pass(ctx context.Context, h head, allowed compacting) error {
	t, err := w.slot.listForTidying(ctx, h)
	if err != nil {
		return fmt.Errorf("prune: %w", err)
	}
	if h.envelope.Format == wire.Format2 {
		// The floor is read after it was noted for the listing. If it has moved in between, it cannot be raised.
		found, err := w.readFloor(ctx, allowed.newest)
		if err != nil {
			return err
		}
		allowed.foldTarget = found.foldTarget
	}
	t.compacting = allowed
	t.outlines = w.outlines
	t.compacted = w.compacted
	if err := t.run(ctx); err != nil {
		return err
	}
	if t.damage != nil && w.config.OnError != nil {
		w.config.OnError(fmt.Errorf("a part of the history is lost, and saving goes on: %w", t.damage))
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	w.oldest = t.oldest
	w.reserve = sizeOfRange(t.blobs, h.envelope.Lineage, 0, h.envelope.Seq)
	w.foldPending = allowed.foldTarget > h.envelope.Seq
	if allowed.age {
		w.agedAt = allowed.now
	}
	if w.slot.Keep.ByClock {
		w.spare = max(w.slot.Keep.room(h.stored)-t.size, 0)
	}
	return nil
}

// compacted is [tidier.compacted].
func (w *Writer) compacted(ctx context.Context, floor Blob, outputs []Blob) error {
	w.mu.Lock()
	if floor.Lineage == w.end.Lineage {
		if floor.Version != "" {
			w.floor = floor.Version
		}
		for _, b := range outputs {
			w.replaceLogged(b)
		}
	}
	w.mu.Unlock()
	if err := w.checkHead(ctx, append(slices.Clip(outputs), floor)...); err != nil {
		return err
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.version != w.head.version {
		w.doubtful = len(w.log) > 0
		return errMoved
	}
	return nil
}

// replaceLogged is called with the mutex held, and the turn.
func (w *Writer) replaceLogged(output Blob) {
	w.log = slices.DeleteFunc(w.log, func(c logged) bool { return output.First() <= c.seq && c.seq < output.Seq })
	if i := slices.IndexFunc(w.log, func(c logged) bool { return c.seq == output.Seq }); i >= 0 {
		w.log[i].weight = w.outlines[unversioned(output)].weight
		w.log[i].stored = output.Size
	}
}

// gaveWay tells the game, unless it has heard so of late. The next pass finds out how far the history now reaches.
func (w *Writer) gaveWay(err error) {
	const quietFor = 10 * time.Minute
	w.mu.Lock()
	news := w.gaveWayAt.IsZero() || time.Since(w.gaveWayAt) > quietFor
	if news {
		w.gaveWayAt = time.Now()
	}
	w.untidy = true
	w.mu.Unlock()
	if news && w.config.OnError != nil {
		w.config.OnError(err)
	}
}
