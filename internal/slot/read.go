package slot

import (
	"context"
	"errors"
	"fmt"
	"math"

	"github.com/cairn-ecs/cairn/internal/data/fault"
	"github.com/cairn-ecs/cairn/internal/slot/patch"
	"github.com/cairn-ecs/cairn/persist/archive"
	"github.com/cairn-ecs/cairn/store"
)

// A State is what a slot held at one moment.
type State struct {
	// The checkpoint's archive is nil if there is none, or it is unreadable. After [Slot.Recover] the
	// archive and its envelope are those of the last commit.
	Checkpoint
	Version store.Version // of NAME; empty if it is absent
	Blobs   []Blob
	Chunks  []*Chunk // those that follow the checkpoint
	// Detached means that the archive is not the end of the log, so a writer must start a lineage.
	Detached bool

	data    []byte // NAME as stored, until a replay writes over it
	deleted bool   // NAME is a tombstone
	sound   bool   // it was read without error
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
	return fault.Is(err, fault.ErrCorrupt, fault.ErrTooNew, fault.ErrCodec, fault.ErrLimit, fault.ErrDiverged, errLogMissing)
}

var errLogMissing = fmt.Errorf("log %w", store.ErrNotFound)

// attempts bounds the loops that start over when another writer gets in between.
const attempts = 50

var errRestless = fault.New(store.ErrUnavailable, "the slot keeps changing; try again")

// read verifies the checkpoint and the chunks after it, up to the sequence number last.
func (s *Slot) read(ctx context.Context, last uint64, env archive.Env) (*State, error) {
	return steadily(func(st *State) error { return s.readOnce(ctx, st, last, env) })
}

// steadily repeats a read, which starts with fetch, until what it saw was the slot at one moment.
func steadily(read func(*State) error) (*State, error) {
	for range attempts {
		st := &State{}
		err := read(st)
		st.sound = err == nil
		switch {
		case errors.Is(err, errMoved), errors.Is(err, store.ErrNotFound) && !Unreadable(err):
		case err == nil || Unreadable(err):
			return st, err
		default:
			return nil, err
		}
	}
	return nil, errRestless
}

var errMoved = errors.New("the checkpoint changed")

// fetch reads NAME, and lists the blobs that go with it. After that, a writer can only make a listed
// blob vanish.
func (s *Slot) fetch(ctx context.Context, st *State, env archive.Env) error {
	info, err := s.Store.Stat(ctx, s.Name)
	limit := env.Limits.WithDefaults().Bytes
	if st.Version = info.Version; err == nil && info.Size <= int64(limit) {
		st.data, st.Version, err = s.Store.Get(ctx, s.Name)
		st.data = present(st.data)
	}
	if errors.Is(err, store.ErrNotFound) {
		st.data, st.Version = nil, ""
	} else if err != nil {
		return err
	}
	if st.deleted = IsTombstone(st.data); st.deleted {
		return nil
	}
	if st.Blobs, err = s.Blobs(ctx); err != nil {
		return err
	}
	// A fold may have pruned chunks meanwhile, even all of them, which would look like a clean slot.
	switch now, err := s.version(ctx); {
	case err != nil:
		return err
	case now != st.Version:
		return errMoved
	case st.Version == "" && len(st.Blobs) > 0:
		return fault.Corrupt("the checkpoint is gone, but other files of the slot remain, such as %q; restore it, or remove the slot with persist.Delete", st.Blobs[0].Name())
	case st.Version != "" && st.data == nil:
		return archive.Exceeded("Bytes", limit)
	}
	return nil
}

// version returns that of NAME, which is empty if it is absent.
func (s *Slot) version(ctx context.Context) (store.Version, error) {
	info, err := s.Store.Stat(ctx, s.Name)
	if errors.Is(err, store.ErrNotFound) {
		return "", nil
	}
	return info.Version, err
}

func (s *Slot) readOnce(ctx context.Context, st *State, last uint64, env archive.Env) (err error) {
	if err = s.fetch(ctx, st, env); err != nil || st.Fresh() {
		return err
	}
	if st.Checkpoint, err = s.Decode(st.data, s.WithFiles(ctx, env)); err != nil {
		return err
	}
	log, err := s.following(st)
	if err != nil {
		return err
	}
	seq, hash := st.Archive.Envelope.Seq, st.Archive.Envelope.Hash
	budget := logBudget(env.Limits)
	for _, b := range log {
		if seq == last {
			break
		}
		if seq++; b.Seq != seq {
			b.Seq = seq
			return fault.Corrupt("chunk %q is missing, and later ones remain", b.Name())
		}
		c, err := s.readChunk(ctx, b, env, budget)
		if err != nil {
			return err
		}
		if c.Prev != hash {
			return fault.New(fault.ErrDiverged, "chunk %q continues another copy of this save; %s", b.Name(), waysOut)
		}
		st.Chunks, hash, budget = append(st.Chunks, c), c.Hash, budget-c.Size
		env.Yield()
	}
	return nil
}

const waysOut = "put the original checkpoint back, or delete the slot's .wal files to keep the checkpoint alone"

// following returns the chunks that come after the checkpoint, having checked that it is theirs.
func (s *Slot) following(st *State) ([]Blob, error) {
	e := st.Archive.Envelope
	if e.LogElsewhere && s.Log == nil {
		return nil, fault.New(errLogMissing, "its log is in a second store; pass that store to persist.WithLog")
	}
	var log []Blob
	// The last folded chunk is never pruned from a second store, so that the wrong store is noticed.
	anchored := !e.LogElsewhere || e.Seq == 0
	replaced := map[uint64]bool{}
	for _, old := range e.Earlier {
		replaced[old.Lineage] = old.Lineage != e.Lineage
	}
	for _, b := range st.Blobs {
		switch {
		case !b.Chunk || replaced[b.Lineage]:
		case b.Lineage != e.Lineage:
			return nil, fault.New(fault.ErrDiverged, "the checkpoint was swapped: chunk %q belongs to another save; %s", b.Name(), waysOut)
		case b.Elsewhere != e.LogElsewhere:
		case b.Seq > e.Seq:
			log = append(log, b)
		case b.Seq == e.Seq:
			anchored = true
		}
	}
	switch {
	case !anchored:
		return nil, fault.New(errLogMissing, "the store given to persist.WithLog does not hold its log; pass the right one")
	case st.Edited && len(log) > 0:
		return nil, fault.New(fault.ErrDiverged, "the checkpoint was edited while its log holds later play, from chunk %q on; %s", log[0].Name(), waysOut)
	}
	return log, nil
}

// replay applies the chunks to the archive, and lets go of their bytes.
func (st *State) replay(env archive.Env) error {
	if len(st.Chunks) == 0 {
		return nil
	}
	st.data = nil
	player, e := patch.NewPlayer(st.Archive), &st.Archive.Envelope
	for _, c := range st.Chunks {
		for _, commit := range c.Commits {
			if err := player.Apply(commit.Patch); err != nil {
				return fmt.Errorf("chunk %d: damaged: %w", c.Seq, err)
			}
			env.Yield()
		}
		c.Commits = nil
		e.Seq, e.Hash, e.Time, e.Label = c.Seq, c.Hash, c.Time, c.Label
	}
	if err := player.Archive().Validate(env); err != nil {
		return fmt.Errorf("after chunk %d: %w", e.Seq, err)
	}
	return nil
}
