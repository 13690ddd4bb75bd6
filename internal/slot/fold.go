package slot

import (
	"context"
	"errors"
	"slices"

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

	copied    bool  // a copy of the old NAME is durable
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
	if Salvageable(err) && st != nil && st.Folded.Format == wire.Format2 {
		// A log that another writer has compacted across the fold's chunk is not damaged, and must not be replaced.
		if _, floorErr := s.floorBelow(ctx, &st.Folded, f.floor, f.to.seq); floorErr != nil && !Unreadable(floorErr) {
			return head{}, floorErr
		}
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

// keepOld copies NAME to its ckpt name. On a store that stays full it goes without, and deletes a past that would then
// end in a gap (rule 11).
func (f *fold) keepOld(ctx context.Context, st *State) error {
	s := f.slot
	kept := st.kept(s.Name)
	failure := s.withRoom(ctx, shortage{envelope: &st.Folded, size: len(st.data)}, func() error {
		_, err := s.Store.Put(ctx, kept.Name(), st.data, store.Always())
		return err
	})
	f.copied = failure == nil
	if !lacksRoom(failure) {
		return failure
	}
	brokenPast, copies, err := s.foldLeftovers(ctx, st.Folded)
	// A put that failed may have left a copy. That can make room for the new NAME, but may not be durable.
	leftover := slices.ContainsFunc(copies, func(b Blob) bool { return b.Name() == kept.Name() })
	switch {
	case err != nil || len(brokenPast) == 0:
		return err
	case !leftover && s.filledByOthers(len(st.data)):
		return failure // The new NAME is unlikely to fit either, so the previous checkpoint stays.
	}
	s.tellGaveWay()
	return s.deleteBlobs(ctx, brokenPast)
}

// putNew replaces NAME. On a full store, the copy of the old one is the last to give way. It does so even if that
// costs the previous checkpoint, since no chunk can have the room of the copy otherwise.
func (f *fold) putNew(ctx context.Context, st *State, data []byte) (version store.Version, failure error) {
	s := f.slot
	put := func() (err error) {
		version, err = f.announceAndPut(ctx, st, data)
		return err
	}
	failure = s.withRoom(ctx, shortage{envelope: &st.Folded, size: len(data), noCopy: len(st.Chunks) > 0 && !f.copied}, put)
	if !lacksRoom(failure) {
		return version, failure
	}
	brokenPast, copies, err := s.foldLeftovers(ctx, st.Folded)
	// NAME is checked after the listing, since a writer that replaced it keeps this lineage under the name of the copy.
	if err != nil || len(copies) == 0 || !s.refusedHead(ctx, failure, st.Version) {
		return "", errors.Join(failure, err)
	}
	f.copied = false
	if err := s.deleteBlobs(ctx, append(brokenPast, copies...)); err != nil {
		return "", err
	}
	failure = put()
	if failure == nil || len(brokenPast) > 0 {
		s.tellGaveWay()
	}
	return version, failure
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
	if s.refusedHead(ctx, err, st.Version) {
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
	now, err := f.putFloor(ctx, st, floor{blob: before.blob, freed: f.to.seq - 1, foldTarget: f.to.seq})
	if err != nil {
		return nil, err
	}
	return func() {
		now.foldTarget = before.foldTarget
		_, _ = f.slot.putFloor(ctx, now) // If this fails, the log waits for the next fold.
	}, nil
}

// putFloor makes room if the floor is in a second store. In the first, [fold.putNew] does.
func (f *fold) putFloor(ctx context.Context, st *State, next floor) (now floor, err error) {
	if !next.blob.Elsewhere {
		return f.slot.putFloor(ctx, next)
	}
	const size = 100 // a little more than a floor has
	err = f.slot.withRoom(ctx, shortage{envelope: &st.Folded, size: size, elsewhere: true, noCopy: !f.copied}, func() (err error) {
		now, err = f.slot.putFloor(ctx, next)
		return err
	})
	if lacksRoom(err) {
		err = fault.New(errLogStoreFull, "%w", err)
	}
	return now, err
}
