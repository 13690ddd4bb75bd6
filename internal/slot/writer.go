package slot

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/cairn-ecs/cairn/internal/data/wire"
	"github.com/cairn-ecs/cairn/internal/slot/chunk"
	"github.com/cairn-ecs/cairn/internal/slot/deadline"
	"github.com/cairn-ecs/cairn/persist/archive"
	"github.com/cairn-ecs/cairn/store"
)

// Tuning says when a writer acts. A field that is zero has its default.
type Tuning struct {
	ChunkBytes int           // a chunk is written once it has this size
	ChunkWait  time.Duration // a smaller chunk is written once its first commit is this old
	FoldChunks int           // a fold starts when the log has this many blobs, if not before
	MaxBlobs   int           // chunks are packed when the slot has more blobs
	Timeout    time.Duration // for one small call of the store
	Backoff    time.Duration // before the first retry; it doubles, up to 256 times this
}

// DefaultChunkWait is the default of [Tuning.ChunkWait].
const DefaultChunkWait = 250 * time.Millisecond

func (t Tuning) withDefaults() Tuning {
	return Tuning{
		ChunkBytes: cmp.Or(t.ChunkBytes, 256<<10),
		ChunkWait:  cmp.Or(t.ChunkWait, DefaultChunkWait),
		FoldChunks: cmp.Or(t.FoldChunks, 500),
		MaxBlobs:   cmp.Or(t.MaxBlobs, 144), // A quarter more come between two passes, and the slot is to stay within 200.
		Timeout:    cmp.Or(t.Timeout, deadline.Default),
		Backoff:    cmp.Or(t.Backoff, 10*time.Millisecond),
	}
}

// WriterConfig is what a [Writer] needs beside its slot.
type WriterConfig struct {
	Tuning
	Manual  bool        // there is no log, and only Restart writes
	Upgrade bool        // the log will be continued, so it is to have format 2
	OnError func(error) // called from the writer's goroutines when a failure begins or changes
	Unlock  func()      // called once the writer has stopped
}

// A Writer makes commits durable in the background, in order. One goroutine writes chunks and new lineages, and
// another folds and compacts. Its methods never wait for the store, except those with a context.
type Writer struct {
	slot    Slot
	config  WriterConfig
	id      uint64
	stop    context.CancelFunc
	calls   context.Context // of attempts; it outlives stop in a writer that is fenced
	abort   context.CancelFunc
	done    chan struct{}
	written atomic.Int64 // bytes put
	// checkLock is that of the slot as it was given, whose stores are not yet wrapped.
	checkLock func(context.Context) error

	// turn is a lock, held for a whole fold, replacement or pass over the history, so that only one runs at a time.
	turn     chan struct{}
	outlines map[Blob]*outline // guarded by turn

	mu      sync.Mutex
	changed chan struct{} // closed and replaced when there is progress or failure
	queue
	stored
	upkeep
	fenced        error
	recheck       bool // [Writer.Recheck] was called
	writes, folds loop
	stalls        loop // its error is that of a call which is past its deadline

	// These belong to the goroutine that writes.
	takeover takeover
	claimed  Stamp // of the state that was taken over
}

// stored is what a writer knows of its slot.
type stored struct {
	head    head             // the last NAME that is known to be durable
	version store.Version    // of NAME when it was last seen, which may be after a fold that reported failure
	floor   store.Version    // of the lineage's floor when it was last seen
	end     archive.Envelope // that a fold of the durable chunks would write
	log     []logged         // the chunks after head
	adopted store.Version    // of a NAME that [Writer.Adopt] allows to be replaced
	locked  bool             // the store has locks, so this writer holds the slot's
	fresh   bool             // there was no slot, and none has been written
	former  []position       // the ends of the last few logs that were given up as broken
	// broken is why the stored log does not lead to the last commit. No chunk is written until a new lineage is.
	broken     error
	toldBroken bool // OnError has heard of that
}

// A logged is a chunk after NAME.
type logged struct {
	seq    uint64
	stored int64 // its size in the store
	weight
}

// A takeover is what a writer without a lock has yet to do before its first write (rule 3).
type takeover int

const (
	takenOver  takeover = iota
	needsClaim          // a manual writer takes the next chunk's number only when it saves
	needsFold           // so that the writer that was fenced can no longer replace NAME
)

// NewWriter continues from st, which is from [Slot.Recover] and, unless config is manual, [Slot.Claim].
// A state with nothing but a version means that what is there will be replaced. It keeps no part of st's world.
func (s *Slot) NewWriter(st *State, config WriterConfig) *Writer {
	config.Tuning = config.withDefaults()
	config.Upgrade = config.Upgrade && s.StatesFormat()
	ctx, stop := context.WithCancel(context.Background())
	w := &Writer{
		slot: *s, config: config, id: randomID(), stop: stop, done: make(chan struct{}), changed: make(chan struct{}),
		turn: make(chan struct{}, 1), outlines: map[Blob]*outline{},
	}
	w.calls, w.abort = context.WithCancel(context.Background())
	w.writes.wake = make(chan struct{}, 1)
	w.folds.wake = make(chan struct{}, 1)
	w.slot.background = true
	w.slot.GaveWay = w.gaveWay
	w.slot.freedInVain = new(freedBytes)
	w.slot.lastDurable = w.lastDurable
	w.checkLock = s.checkLock
	w.slot.Store = w.watch(s.Store)
	if s.Log != nil {
		w.slot.Log = w.watch(s.Log)
	}
	w.version = st.Version
	w.fresh = st.Fresh()
	w.locked = s.locks()
	if st.Archive != nil {
		w.durable = chunk.StampOf(st.Archive)
	}
	if st.Archive != nil && !st.Detached {
		w.resume(st)
	}
	go w.run(ctx)
	return w
}

// resume takes up the log of st.
func (w *Writer) resume(st *State) {
	w.head = head{envelope: st.Folded, version: st.Version, size: st.Size, stored: st.stored}
	w.floor = st.floor
	w.end = st.Archive.Envelope
	if !w.slot.StatesFormat() {
		w.end.Format = 0
	}
	w.format2 = w.end.Format == wire.Format2
	for _, c := range st.Chunks {
		size := sizeOfRange(st.Blobs, st.Folded.Lineage, c.Seq, c.Seq)
		w.log = append(w.log, logged{c.Seq, size, weight{int64(c.Size), int64(c.Cost)}})
		w.loggedBytes += int64(c.Size)
	}
	w.oldest = st.Folded.Played
	w.agedAt = w.end.Played
	w.reserve = sizeOfRange(st.Blobs, st.Folded.Lineage, 0, st.Folded.Seq)
	switch {
	case w.locked || st.Edited:
		w.takeover = takenOver // An edit has fenced whoever wrote the original.
	case w.config.Manual:
		w.takeover = needsClaim
		w.claimed = w.durable
	default:
		w.takeover = needsFold
		w.doubtful = true
	}
	if w.config.Manual || st.Edited {
		return
	}
	foldsFormat1 := !w.format2 && (len(w.log) > 0 || w.config.Upgrade)
	if w.takeover == needsFold || foldsFormat1 {
		w.foldsAsked = 1
	}
	w.untidy = w.format2
}

func (w *Writer) run(ctx context.Context) {
	var group sync.WaitGroup
	group.Go(func() { w.writeLoop(ctx) })
	group.Go(func() { w.upkeepLoop(ctx) })
	group.Wait()
	if w.config.Unlock != nil {
		w.config.Unlock()
	}
	close(w.done)
}

// A Status is a writer's progress.
type Status struct {
	Durable Stamp     // its tick is lowered by [Writer.WentBack]
	Pending bool      // commits are waiting
	Since   time.Time // when the oldest of them was queued
	Backlog int       // bytes of patches that have not been started
	Broken  bool      // the stored log is damaged or gone: the next commit must be a Restart
	Format2 bool      // the next commit may have format 2
	Fenced  bool
	Err     error

	Lineage uint64        // that the next commit joins; 0 while a new one waits to be written
	Written int64         // bytes put to the stores
	Reach   time.Duration // of play, from the oldest moment of the lineage to the last durable one
}

// Status may be called from any goroutine.
func (w *Writer) Status() Status {
	w.mu.Lock()
	defer w.mu.Unlock()
	s := Status{
		Durable: w.durable,
		Pending: w.acknowledged < w.queued,
		Since:   w.droppedSince,
		Broken:  w.needsRestart(),
		Format2: w.format2,
		Fenced:  w.fenced != nil,
		Err:     cmp.Or(w.fenced, w.writes.err, w.stalls.err, w.broken, w.folds.err),
		Lineage: w.end.Lineage,
		Written: w.written.Load(),
		Reach:   time.Duration(max(w.end.Played-w.oldest, 0)) * time.Millisecond,
	}
	for _, b := range w.batches {
		if s.Since.IsZero() {
			s.Since = b.since
		}
		if b.restart != nil {
			s.Lineage = 0
		}
		if !b.closed {
			s.Backlog += len(b.body.Bytes)
		}
	}
	return s
}

func (w *Writer) lastDurable() (archive.Envelope, bool) {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.head.envelope, w.uncopied
}

// Names reports whether the slot is of a lineage, or has replaced it.
func (w *Writer) Names(lineage uint64) bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	return namesLineage(&w.end, lineage)
}

// EndsWith reports whether a recovered state is the end of the writer's log, so that a patch of it can follow.
func (w *Writer) EndsWith(st *State) bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	return positionOf(&st.Archive.Envelope) == positionOf(&w.end)
}

// Adopt lets the next Restart replace a NAME that the game has loaded, and that no writer can be continuing: it was
// edited, or put there while this writer held the lock. It reports whether st is such a state.
func (w *Writer) Adopt(st *State) bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	swappedUnderLock := w.locked && st.Archive.Envelope.Lineage != w.end.Lineage
	if st.Version == w.version || !st.Edited && !swappedUnderLock {
		return false
	}
	w.adopted = st.Version
	return true
}

// Flush waits until what is queued is durable. If the store keeps failing it returns the failure, and
// the commits stay queued.
func (w *Writer) Flush(ctx context.Context) error {
	w.Hurry()
	w.mu.Lock()
	target := w.queued
	w.mu.Unlock()
	return w.await(ctx, &w.writes, func() bool { return w.acknowledged >= target })
}

// Fold is Flush, and then waits until the checkpoint holds everything.
func (w *Writer) Fold(ctx context.Context) error {
	if err := w.Flush(ctx); err != nil {
		return err
	}
	w.mu.Lock()
	w.foldsAsked++
	target := w.foldsAsked
	w.mu.Unlock()
	w.folds.kick()
	err := w.await(ctx, &w.folds, func() bool { return w.foldsDone >= target })
	if err != nil && !w.Status().Broken {
		return fmt.Errorf("every commit is durable, but the log remains: %w", err)
	}
	return err
}

// Stop abandons what is queued. It waits for the writer to let go of the store, as long as ctx allows.
func (w *Writer) Stop(ctx context.Context) error {
	w.stop()
	defer w.abort()
	// A fenced writer may have to take back a blob that it put in a slot which is no longer its own.
	if !w.Status().Fenced {
		w.abort()
	}
	select {
	case <-w.done:
		return nil
	case <-ctx.Done():
		return errors.Join(ctx.Err(), w.Status().Err)
	}
}

func (w *Writer) takeTurn(ctx context.Context) error {
	select {
	case w.turn <- struct{}{}:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (w *Writer) endTurn() { <-w.turn }
