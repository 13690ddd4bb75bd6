package slot

import (
	"context"
	"errors"

	"github.com/cairn-ecs/cairn/internal/data/fault"
	"github.com/cairn-ecs/cairn/internal/data/wire"
	"github.com/cairn-ecs/cairn/persist/archive"
	"github.com/cairn-ecs/cairn/store"
)

// A head is what a writer knows of a NAME that is durable.
type head struct {
	envelope archive.Envelope
	version  store.Version
	size     int   // without compression
	stored   int64 // its size in the store
}

// A position is the end of a log.
type position struct{ lineage, seq, hash uint64 }

func positionOf(e *archive.Envelope) position { return position{e.Lineage, e.Seq, e.Hash} }

// follows reports whether the log at p continues from the checkpoint.
func (p position) follows(c Checkpoint) bool {
	e := &c.Archive.Envelope
	return !c.Edited && e.Lineage == p.lineage && (e.Seq < p.seq || e.Seq == p.seq && e.Hash == p.hash)
}

// A fold makes NAME the state after one chunk (rule 1). It does not prune.
type fold struct {
	slot    *Slot
	to      position
	upgrade bool          // NAME is to state format 2
	floor   store.Version // of the lineage's floor, as the writer knows it
	// durable is that of the last NAME whose put has succeeded. A later one may be visible, and yet be lost with the
	// power, so only what lies before this one gives way.
	durable archive.Envelope

	copied    bool  // the old NAME is kept as an earlier checkpoint
	doubtful  bool  // a put of NAME failed in such a way that it may yet land
	announced *Blob // the floor, if a put of it was tried
}

// errNotOurs means that NAME is not the checkpoint of the log that was to be folded.
var errNotOurs = errors.New("the checkpoint was replaced")

func (f *fold) run(ctx context.Context) (head, error) {
	for range attempts {
		// A conflict is a fenced writer's last fold, or a reason to be fenced.
		result, err := f.attempt(ctx)
		if errors.Is(err, errNotOurs) && f.announced != nil {
			_ = f.slot.disown(ctx, *f.announced) // A floor that stays behind only takes room.
		}
		if !errors.Is(err, store.ErrConflict) {
			return result, err
		}
	}
	return head{}, ErrKeepsChanging
}

func (f *fold) attempt(ctx context.Context) (head, error) {
	s := f.slot
	env := s.env()
	st, err := s.read(ctx, f.to.seq, env)
	if st != nil && f.isForeign(st) {
		return head{}, errNotOurs
	}
	if err != nil {
		return head{}, err
	}
	if st.end() != f.to {
		return head{}, fault.Corrupt("the log no longer ends with chunk %d as it was written", f.to.seq)
	}
	// With nothing to fold, this is an upgrade, or an earlier attempt landed and reported failure. NAME is put
	// again all the same, since the failure may have been the sync.
	if len(st.Chunks) > 0 {
		if err := f.keepOld(ctx, st); err != nil {
			return head{}, err
		}
	}
	if err := st.replay(env); err != nil {
		return head{}, err
	}
	f.chooseFormat(&st.Archive.Envelope)
	buf, size, err := s.encode(st.Archive, env)
	if err != nil {
		return head{}, err
	}
	defer checkpointPool.Put(buf)
	version, err := f.putNew(ctx, st, buf.B)
	return head{envelope: st.Archive.Envelope, version: version, size: size, stored: int64(buf.Len())}, err
}

// isForeign reports whether NAME is gone, or is the checkpoint of another log.
func (f *fold) isForeign(st *State) bool {
	if st.Version == "" || st.deleted {
		return true
	}
	return st.Archive != nil && !f.to.follows(st.Checkpoint)
}

func (f *fold) chooseFormat(e *archive.Envelope) {
	if !f.slot.StatesFormat() {
		e.Format = 0
	} else if f.upgrade {
		e.Format = wire.Format2
	}
}

// keepOld copies NAME to its ckpt name. On a store that stays full it goes without (rule 11).
func (f *fold) keepOld(ctx context.Context, st *State) error {
	s := f.slot
	err := s.withRoom(ctx, shortage{envelope: &f.durable, size: len(st.data)}, func() error {
		_, err := s.Store.Put(ctx, st.kept(s.Name).Name(), st.data, store.Always())
		return err
	})
	f.copied = err == nil
	if lacksRoom(err) {
		return nil
	}
	return err
}

// putNew replaces NAME. On a full store, the copy of the old one is the last to give way.
func (f *fold) putNew(ctx context.Context, st *State, data []byte) (version store.Version, err error) {
	s := f.slot
	kept := st.kept(s.Name)
	put := func() (err error) {
		version, err = f.announceAndPut(ctx, st, data)
		return err
	}
	err = s.withRoom(ctx, shortage{envelope: &f.durable, size: len(data)}, put)
	if !lacksRoom(err) || !f.copied {
		return version, err
	}
	if err := s.Store.Delete(ctx, kept.Name()); err != nil {
		return "", err
	}
	f.copied = false
	err = put()
	if err == nil {
		s.tellGaveWay()
	}
	return version, err
}

// announceAndPut tells compactions of the fold by way of the floor, and then puts NAME (rule 8).
func (f *fold) announceAndPut(ctx context.Context, st *State, data []byte) (store.Version, error) {
	s := f.slot
	kept := st.kept(s.Name)
	withdraw, err := f.announce(ctx, st)
	if fault.Is(err, store.ErrConflict, fault.ErrCorrupt) {
		s.retractCopy(ctx, kept) // The floor may have gone with the slot.
	}
	if err != nil {
		return "", err
	}
	version, err := s.putHead(ctx, data, st.Version, kept)
	if errors.Is(err, store.ErrFull) {
		withdraw() // The put will never land, and a log that cannot be folded must still be compacted.
	} else if err != nil {
		f.doubtful = true
	}
	return version, err
}

// announce makes the fold's chunk the floor's target. It returns a function that tries to undo that.
func (f *fold) announce(ctx context.Context, st *State) (withdraw func(), err error) {
	if len(st.Chunks) == 0 || st.Folded.Format != wire.Format2 {
		return func() {}, nil // NAME stays at its number, or has a log that is never compacted.
	}
	before, err := f.slot.floorBelow(ctx, &st.Folded, f.floor, f.to.seq)
	if err != nil {
		return nil, err
	}
	f.announced = &before.blob
	now, err := f.slot.putFloor(ctx, floor{blob: before.blob, freed: f.to.seq - 1, foldTarget: f.to.seq})
	if err != nil {
		return nil, err
	}
	return func() {
		now.foldTarget = before.foldTarget
		_, _ = f.slot.putFloor(ctx, now) // If this fails, the log waits for the next fold.
	}, nil
}
