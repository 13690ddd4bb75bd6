package slot

import (
	"context"
	"errors"
	"fmt"
	"math"

	"github.com/cairn-ecs/cairn/internal/data/fault"
	"github.com/cairn-ecs/cairn/internal/data/wire"
	"github.com/cairn-ecs/cairn/internal/slot/chunk"
	"github.com/cairn-ecs/cairn/persist/archive"
	"github.com/cairn-ecs/cairn/store"
)

// A State is what a slot held at one moment.
type State struct {
	// The checkpoint's archive is nil if there is none, or it is unreadable. After [Slot.Recover] the
	// archive and its envelope are those of the last commit.
	Checkpoint
	Folded  archive.Envelope // of NAME
	Version store.Version    // of NAME; empty if it is absent
	Blobs   []Blob
	Chunks  []*chunk.Chunk // those that follow the checkpoint
	// Detached means that the archive is not the end of the log, so a writer must start a lineage.
	Detached bool
	// Digest is that of package patch, if Digested: the replay has verified it.
	Digest   uint64
	Digested bool

	others  []Blob // those that hold no play
	floor   store.Version
	stored  int64  // the size of NAME in its store
	data    []byte // NAME as stored, until a replay writes over it
	deleted bool   // NAME is a tombstone
	sound   bool   // it was read without error
}

// Detached returns the state of a surveyed slot whose world is to be a, in place of the end of its log. The archive
// of NAME is nil if that is unreadable.
func Detached(a *archive.Archive, v *Survey, name Checkpoint) *State {
	st := &State{Checkpoint: Checkpoint{Archive: a, Size: a.Size()}, Version: v.Version, Blobs: v.Blobs, Detached: true}
	if name.Archive != nil {
		st.Folded = name.Archive.Envelope
	}
	return st
}

// Fresh reports whether the slot has no blob at all, or was being deleted.
func (st *State) Fresh() bool {
	return st.deleted || st.Version == "" && len(st.Blobs) == 0
}

// Recover returns the slot's newest state, which may be fresh. It writes nothing.
func (s *Slot) Recover(ctx context.Context) (*State, error) {
	env := s.env()
	st, err := s.read(ctx, math.MaxUint64, env)
	if err == nil && !st.Fresh() {
		err = st.replay(env)
	}
	return st, err
}

// Read is [Slot.Recover] without the replay. When the error is [Unreadable], the state holds whatever
// was verified before it.
func (s *Slot) Read(ctx context.Context) (*State, error) { return s.read(ctx, math.MaxUint64, s.env()) }

// Unreadable reports whether err is about what a slot holds, and not about reaching its store.
func Unreadable(err error) bool {
	return fault.Is(err, fault.ErrCorrupt, fault.ErrTooNew, fault.ErrCodec, fault.ErrLimit, fault.ErrDiverged, ErrLogMissing)
}

// Salvageable reports whether err is damage. A save that is too new or too large, or whose codec is not
// linked, is whole: going back to an older state would lose play for no reason.
func Salvageable(err error) bool {
	return fault.Is(err, fault.ErrCorrupt, fault.ErrDiverged, ErrLogMissing)
}

// ErrLogMissing means that the slot's chunks are in a second store, which was not given.
var ErrLogMissing = fmt.Errorf("log %w", store.ErrNotFound)

// read verifies the checkpoint and the chunks after it, up to the sequence number last.
func (s *Slot) read(ctx context.Context, last uint64, env archive.Env) (*State, error) {
	return readState(func(st *State) error { return s.readOnce(ctx, st, last, env) })
}

// readState repeats a read until what it saw was the slot at one moment.
func readState(read func(*State) error) (*State, error) {
	var st *State
	err := UntilStable(func() error {
		st = &State{}
		return read(st)
	})
	if err != nil && !Unreadable(err) {
		return nil, err
	}
	st.sound = err == nil
	return st, err
}

func (s *Slot) readOnce(ctx context.Context, st *State, last uint64, env archive.Env) error {
	if err := s.fetchHead(ctx, st, env); err != nil || st.deleted {
		return err
	}
	var unreadable error
	if st.data != nil {
		st.Checkpoint, unreadable = s.Decode(st.data, s.WithFiles(ctx, env))
	}
	if err := s.fetchBlobs(ctx, st, env); err != nil || st.Fresh() {
		return err
	}
	if unreadable != nil {
		return unreadable
	}
	st.Folded = st.Archive.Envelope
	log, err := s.following(st)
	if err != nil {
		return err
	}
	return s.readLog(ctx, st, log, last, env)
}

// fetchHead reads NAME, unless it is past the limit.
func (s *Slot) fetchHead(ctx context.Context, st *State, env archive.Env) error {
	info, err := s.Store.Stat(ctx, s.Name)
	st.Version = info.Version
	if err == nil && info.Size <= int64(env.Limits.WithDefaults().Bytes) {
		st.data, st.Version, err = s.Store.Get(ctx, s.Name)
		st.data = Present(st.data)
	}
	if errors.Is(err, store.ErrNotFound) {
		st.data = nil
		st.Version = ""
		return nil
	}
	st.deleted = IsTombstone(st.data)
	st.stored = int64(len(st.data))
	return err
}

// fetchBlobs lists the blobs that go with NAME.
func (s *Slot) fetchBlobs(ctx context.Context, st *State, env archive.Env) (err error) {
	var floor Blob
	watched := floors{}
	if st.Archive != nil && st.Archive.Envelope.Format == wire.Format2 {
		floor = s.floorOf(&st.Archive.Envelope)
		watched[floor] = ""
	}
	st.Blobs, st.others, err = s.listStably(ctx, st.Version, watched)
	st.floor = watched[floor]
	switch {
	case err != nil:
		return err
	case st.Version == "" && len(st.Blobs) > 0:
		return fault.Corrupt("the checkpoint is gone, but other files of the slot remain, such as %q; restore it, or remove the slot with persist.Delete", st.Blobs[0].Name())
	case st.Version != "" && st.data == nil:
		return archive.Exceeded("Bytes", env.Limits.WithDefaults().Bytes)
	}
	return nil
}

// readLog reads the chunks that lead from the checkpoint to the end of the log, or to the number last.
func (s *Slot) readLog(ctx context.Context, st *State, log []Blob, last uint64, env archive.Env) error {
	end := min(last, endOf(log, st.Folded.Seq))
	at := st.Folded
	budget := LogBudget(env.Limits)
	route := Route(log, at.Seq, end)
	for at.Seq < end {
		if len(route) == 0 {
			return fmt.Errorf("%w, and later ones remain", s.errGap(at.Lineage, at.Seq+1))
		}
		b := route[0]
		c, _, err := s.readChunk(ctx, b, env, budget)
		if b.Compacted() && errors.Is(err, fault.ErrCorrupt) {
			// Its inputs are still there if it was damaged before it was read back.
			log = Without(log, b)
			route = Route(log, at.Seq, end)
			if endOf(route, at.Seq) == end {
				continue
			}
		}
		if err != nil {
			return err
		}
		if c.Prev != at.Hash {
			return fault.New(fault.ErrDiverged, "chunk %q continues another copy of this save; %s", b.Name(), waysOut)
		}
		st.Chunks = append(st.Chunks, c)
		advanceEnvelope(&at, c)
		budget -= c.Size
		route = route[1:]
		env.Yield()
	}
	return nil
}

func (s *Slot) errGap(lineage, seq uint64) error {
	return fault.Corrupt("chunk %q is missing", Blob{Slot: s.Name, Chunk: true, Lineage: lineage, Seq: seq}.Name())
}

const waysOut = "put the original checkpoint back, or delete the slot's .wal files to keep the checkpoint alone"

// following returns the chunks that end after the checkpoint, having checked that it is theirs.
func (s *Slot) following(st *State) ([]Blob, error) {
	e := st.Archive.Envelope
	if e.LogElsewhere && s.Log == nil {
		return nil, fault.New(ErrLogMissing, "its log is in a second store; pass that store to persist.WithLog")
	}
	var log []Blob
	// The last folded chunk is never pruned from a second store, so that the wrong store is noticed.
	anchored := !e.LogElsewhere || e.Seq == 0
	replaced := map[uint64]bool{}
	for _, old := range e.Earlier {
		replaced[old.Lineage] = old.Lineage != e.Lineage
	}
	for _, b := range st.Blobs {
		if !b.Chunk || replaced[b.Lineage] {
			continue
		}
		if b.Lineage != e.Lineage {
			return nil, fault.New(fault.ErrDiverged, "the checkpoint was swapped: chunk %q belongs to another save; %s", b.Name(), waysOut)
		}
		if b.Elsewhere != e.LogElsewhere {
			continue // It is not in the store that holds this log.
		}
		if b.Seq > e.Seq {
			log = append(log, b)
		} else if b.Seq == e.Seq {
			anchored = true
		}
	}
	switch {
	case !anchored:
		return nil, fault.New(ErrLogMissing, "the store given to persist.WithLog does not hold its log; pass the right one")
	case st.Edited && len(log) > 0:
		return nil, fault.New(fault.ErrDiverged, "the checkpoint was edited while its log holds later play, from chunk %q on; %s", log[0].Name(), waysOut)
	}
	return log, nil
}

// end returns the position of the last chunk that was read, or else of the checkpoint.
func (st *State) end() position {
	at := positionOf(&st.Folded)
	if n := len(st.Chunks); n > 0 {
		at.seq = st.Chunks[n-1].Seq
		at.hash = st.Chunks[n-1].Hash
	}
	return at
}

// replay applies the chunks to the archive, and lets go of their commits.
func (st *State) replay(env archive.Env) error {
	if len(st.Chunks) == 0 {
		return nil
	}
	st.data = nil
	r := NewReplay(st.Archive, env)
	for _, c := range st.Chunks {
		if err := r.Chunk(c); err != nil {
			return err
		}
		c.Body = nil
	}
	_, err := r.Result()
	st.Digest = r.last.Digest
	st.Digested = r.last.Checked && err == nil
	return err
}
