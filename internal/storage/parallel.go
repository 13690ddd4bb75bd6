package storage

import (
	"runtime"
	"sync"
	"sync/atomic"

	"github.com/cairn-ecs/cairn/internal/storage/raw"
)

// parallel is the state of a world while a loop runs on several goroutines. They may only read it, so loops within
// count no depth, and the few things that must change meanwhile take a lock.
type parallel struct {
	inParallel bool
	Shared     sync.Mutex
	pieces     []Piece
}

// A Piece is a run of rows, or a part of one.
type Piece struct {
	IDs  []Entity
	Base [MaxTerms]raw.Pointer
}

// A loop has about maxPieces pieces, unless those would be under minPieceRows. Their bounds do not depend on the
// number of cores, so neither does anything that a function computes of one.
const (
	maxPieces    = 256
	minPieceRows = 16
)

func (w *World) refuseInParallel() {
	if w.inParallel {
		panic("ecs: an entity or component is added or removed inside Parallel, which may only write its own rows; note what to do in a row, and do it in a loop afterwards")
	}
}

// InParallel reports whether a function of [Query.Parallel] may be running.
func (w *World) InParallel() bool { return w.inParallel }

// Parallel calls f with each piece of the query's runs, on as many goroutines as there are cores. If f panics, so does
// Parallel, with the value from the first piece that did.
func (q *Query) Parallel(f func(*Piece)) {
	w := q.World
	var c Cursor
	q.Begin(&c)
	defer w.EndLoop()
	found := c.found
	c.found = nil // The changes advance after f, and not after the last run is listed.
	if w.inParallel {
		for _, p := range q.split(&c, nil) {
			f(&p)
		}
		return
	}
	w.pieces = q.split(&c, w.pieces[:0])
	w.runPieces(f)
	if found != nil {
		q.Changes.advanceIn(w, found)
	}
}

func (q *Query) split(c *Cursor, pieces []Piece) []Piece {
	rows := 0
	for _, t := range q.tables[:q.saved] {
		rows += len(t.IDs)
	}
	size := max(rows/maxPieces, minPieceRows)
	for q.Next(c) {
		for from := 0; from < len(c.IDs); from += size {
			p := Piece{IDs: c.IDs[from:min(from+size, len(c.IDs))]}
			for i, ty := range q.Terms {
				if c.Base[i] != nil {
					p.Base[i] = ty.At(c.Base[i], from)
				}
			}
			pieces = append(pieces, p)
		}
	}
	return pieces
}

func (w *World) runPieces(f func(*Piece)) {
	w.inParallel = true
	defer func() {
		w.inParallel = false
		clear(w.pieces)
	}()
	workers := min(runtime.GOMAXPROCS(0), len(w.pieces))
	if workers <= 1 {
		for i := range w.pieces {
			f(&w.pieces[i])
		}
		return
	}
	pool := &workerPool{pieces: w.pieces, f: f, failed: len(w.pieces), batch: max(len(w.pieces)/maxPieces, 1)}
	for range workers - 1 {
		pool.group.Go(pool.work)
	}
	defer pool.group.Wait() // in case f ends this goroutine
	pool.work()
	pool.group.Wait()
	if pool.failed < len(w.pieces) {
		panic(pool.cause)
	}
}

// A workerPool shares out the pieces of one loop.
type workerPool struct {
	pieces []Piece
	f      func(*Piece)
	batch  int // how many pieces a worker takes at a time
	next   atomic.Int64
	group  sync.WaitGroup

	mu     sync.Mutex
	failed int // the first piece that panicked
	cause  any
}

func (c *workerPool) work() {
	at := 0
	defer func() {
		if cause := recover(); cause != nil {
			c.fail(at, cause)
		}
	}()
	for {
		end := int(c.next.Add(int64(c.batch)))
		at = end - c.batch
		if at >= len(c.pieces) {
			return
		}
		for ; at < min(end, len(c.pieces)); at++ {
			c.f(&c.pieces[at])
		}
	}
}

// fail stops the handing out of pieces. Those before the given one are all under way.
func (c *workerPool) fail(piece int, cause any) {
	c.next.Store(int64(len(c.pieces)))
	c.mu.Lock()
	defer c.mu.Unlock()
	if piece < c.failed {
		c.failed = piece
		c.cause = cause
	}
}
