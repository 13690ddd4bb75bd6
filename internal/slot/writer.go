package slot

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/valyala/bytebufferpool"

	"github.com/cairn-ecs/cairn/internal/slot/deadline"
	"github.com/cairn-ecs/cairn/persist/archive"
	"github.com/cairn-ecs/cairn/store"
)

// Tuning says when a writer acts. A field that is zero has its default.
type Tuning struct {
	ChunkBytes int           // a chunk is written at this size,
	ChunkWait  time.Duration // or when its first commit is this old
	FoldChunks int           // a fold starts at this many chunks,
	FoldBytes  int           // or when the log exceeds both this and the checkpoint
	Timeout    time.Duration // for one small call of the store
	Backoff    time.Duration // before the first retry; it doubles, up to 256 times this
}

func (t Tuning) withDefaults() Tuning {
	return Tuning{
		ChunkBytes: cmp.Or(t.ChunkBytes, 256<<10), ChunkWait: cmp.Or(t.ChunkWait, 250*time.Millisecond),
		FoldChunks: cmp.Or(t.FoldChunks, 500), FoldBytes: cmp.Or(t.FoldBytes, 256<<10),
		Timeout: cmp.Or(t.Timeout, 30*time.Second), Backoff: cmp.Or(t.Backoff, 10*time.Millisecond),
	}
}

// WriterConfig is what a [Writer] needs beside its slot.
type WriterConfig struct {
	Tuning
	Manual  bool        // there is no log, and only Restart writes
	OnError func(error) // called from the writer's goroutines when a failure begins or changes
	Unlock  func()      // called once the writer has stopped
}

// A Writer makes commits durable in the background, in order. One goroutine writes chunks and new
// lineages, and another folds. Its methods never wait for the store, except those with a context.
type Writer struct {
	slot   Slot
	config WriterConfig
	id     uint64
	stop   context.CancelFunc
	calls  context.Context // of attempts; it outlives stop in a writer that is fenced
	abort  context.CancelFunc
	done   chan struct{}

	head chan struct{} // a lock, held for a whole fold or replacement, so that only one changes NAME at a time

	mu              sync.Mutex
	changed         chan struct{} // closed and replaced when there is progress or failure
	queue           []*batch
	queued, written uint64 // numbers of the last commit queued, and of the last made durable
	durable         Stamp
	at              position
	version         store.Version // of NAME
	elsewhere       bool
	checkpoint      int   // its size
	log             []int // sizes of the chunks after it
	foldsAsked      int
	foldsDone       int               // how many of those a finished fold has served
	unpruned        *archive.Envelope // of NAME, until what it leaves behind has been pruned
	damaged         bool
	fenced          error
	writes, folds   loop
	stalls          loop // its error is that of a call which is past its deadline

	// These belong to the goroutine that writes.
	owed  debt
	fresh bool // there was no slot, and none has been written
}

// A debt is what a writer without a lock must do before its first write.
type debt int

const (
	oweNothing debt = iota
	oweClaim        // a manual writer takes the next chunk's number only when it saves
	oweFold         // so that the writer that was fenced can no longer replace NAME
)

// A batch is the commits of one chunk, or the checkpoint that starts a lineage.
type batch struct {
	commits *bytebufferpool.ByteBuffer
	restart *archive.Archive
	pin     bool
	stamp   Stamp
	number  uint64 // of its last commit
	since   time.Time
	closed  bool // takes no more commits, and does not wait for any
	urgent  bool
}

// NewWriter continues from st, which is from [Slot.Recover] and, unless config is manual, [Slot.Claim].
// A state with nothing but a version means that what is there will be replaced. It keeps no part of st.
func (s *Slot) NewWriter(st *State, config WriterConfig) *Writer {
	config.Tuning = config.withDefaults()
	ctx, stop := context.WithCancel(context.Background())
	w := &Writer{slot: *s, config: config, id: randomID(), stop: stop, done: make(chan struct{}), changed: make(chan struct{})}
	w.slot.background, w.version, w.fresh, w.head = true, st.Version, st.Fresh(), make(chan struct{}, 1)
	w.slot.Store = timed{deadline.Unwrap(s.Store), w}
	if s.Log != nil {
		w.slot.Log = timed{deadline.Unwrap(s.Log), w}
	}
	w.calls, w.abort = context.WithCancel(context.Background())
	w.writes.wake, w.folds.wake = make(chan struct{}, 1), make(chan struct{}, 1)
	if a := st.Archive; st.Detached {
		w.durable = stampOf(a)
	} else if a != nil {
		e := a.Envelope
		w.durable, w.at = stampOf(a), position{e.Lineage, e.Seq, e.Hash}
		w.elsewhere, w.checkpoint = e.LogElsewhere, st.Size
		for _, c := range st.Chunks {
			w.log = append(w.log, c.Size)
		}
		if len(w.log) > 0 && !config.Manual {
			w.foldsAsked = 1
		}
		switch {
		case s.locks() || st.Edited: // an edit has fenced whoever wrote the original
		case config.Manual:
			w.owed = oweClaim
		default:
			w.owed = oweFold
		}
	}
	go func() {
		var group sync.WaitGroup
		group.Go(func() { w.writeLoop(ctx) })
		group.Go(func() { w.foldLoop(ctx) })
		group.Wait()
		if config.Unlock != nil {
			config.Unlock()
		}
		close(w.done)
	}()
	return w
}

// Append queues a copy of a patch. A whole patch replaces those that have not been started.
func (w *Writer) Append(patch []byte, stamp Stamp, whole bool) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.fenced != nil {
		return
	}
	since := time.Time{}
	for whole && len(w.queue) > 0 && !w.last().closed {
		since = w.last().since
		chunkPool.Put(w.last().commits)
		w.queue = slices.Delete(w.queue, len(w.queue)-1, len(w.queue))
	}
	if len(w.queue) == 0 || w.last().closed || w.last().commits.Len() >= w.config.ChunkBytes {
		w.queue = append(w.queue, &batch{commits: chunkPool.Get(), since: cmp.Or(since, time.Now())})
		w.writes.kick()
	}
	b := w.last()
	w.queued++
	b.commits.B, b.stamp, b.number = appendCommit(b.commits.B, stamp.Time, patch), stamp, w.queued
	if b.commits.Len() >= w.config.ChunkBytes {
		w.writes.kick()
	}
}

func (w *Writer) last() *batch { return w.queue[len(w.queue)-1] }

// Restart queues a, which the writer then owns, as the checkpoint of a new lineage. With pin, the
// lineage before is never pruned.
func (w *Writer) Restart(a *archive.Archive, stamp Stamp, pin bool) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.fenced != nil {
		return
	}
	a.Envelope = archive.Envelope{Time: stamp.Time, Label: stamp.Label}
	w.queued++
	next := &batch{restart: a, pin: pin || w.damaged, stamp: stamp, number: w.queued, since: time.Now(), closed: true}
	w.damaged = false
	// The first in the queue may be under way. A later restart is of no use, and holds a whole world.
	for i := 1; i < len(w.queue); i++ {
		if w.queue[i].restart != nil {
			next.pin, next.since = next.pin || w.queue[i].pin, w.queue[i].since
			w.queue = slices.Delete(w.queue, i, len(w.queue))
		}
	}
	w.queue = append(w.queue, next)
	w.writes.kick()
}

// Hurry writes what is queued without waiting for more.
func (w *Writer) Hurry() {
	w.mu.Lock()
	defer w.mu.Unlock()
	if len(w.queue) > 0 {
		w.last().urgent = true
		w.writes.kick()
	}
}

// A Status is a writer's progress.
type Status struct {
	Durable Stamp
	Pending bool      // commits are waiting
	Since   time.Time // when the oldest of them was queued
	Backlog int       // bytes of patches that have not been started
	Damaged bool      // a fold found the stored log damaged: the next commit must be a Restart
	Fenced  bool
	Err     error
}

// Status may be called from any goroutine.
func (w *Writer) Status() Status {
	w.mu.Lock()
	defer w.mu.Unlock()
	s := Status{
		Durable: w.durable, Pending: w.written < w.queued,
		Damaged: w.damaged, Fenced: w.fenced != nil, Err: cmp.Or(w.fenced, w.writes.err, w.stalls.err, w.folds.err),
	}
	for i, b := range w.queue {
		if i == 0 {
			s.Since = b.since
		}
		if !b.closed {
			s.Backlog += b.commits.Len()
		}
	}
	return s
}

// Flush waits until what is queued is durable. If the store keeps failing it returns the failure, and
// the commits stay queued.
func (w *Writer) Flush(ctx context.Context) error {
	w.Hurry()
	w.mu.Lock()
	target := w.queued
	w.mu.Unlock()
	return w.await(ctx, &w.writes, func() bool { return w.written >= target })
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
	if err != nil && !w.Status().Damaged {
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
