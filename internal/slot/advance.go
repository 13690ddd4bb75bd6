package slot

import (
	"context"
	"errors"
	"slices"

	"github.com/cairn-ecs/cairn/internal/slot/patch"
	"github.com/cairn-ecs/cairn/persist/archive"
	"github.com/cairn-ecs/cairn/store"
)

// Advance starts a lineage once the log has this many chunks, each of which costs a new reader a request,
// or is larger than both advanceBytes and twice the checkpoint.
const (
	advanceChunks = 64
	advanceBytes  = 64 << 10
)

// Advance makes the world of a the slot's newest state, in one atomic step, unless the slot has changed
// since [Slot.Recover] gave st: then it gives [store.ErrConflict]. Where it can, and unless whole, it
// writes only one chunk with the difference. It uses up st, and returns the new state, whose archive
// shares its tables with a. The caller holds the lock.
func (s *Slot) Advance(ctx context.Context, st *State, a *archive.Archive, whole bool) (*State, error) {
	if whole || !st.takesPatchTo(a) {
		return s.supersede(ctx, st, a)
	}
	diff, _ := patch.NewShadow(st.Archive).Advance(nil, a)
	e, err := s.appendChunk(ctx, st, stampOf(a), appendCommit(nil, a.Envelope.Time, diff))
	if err != nil {
		return nil, err
	}
	return stateOf(a, e, st.Version), nil
}

func stateOf(a *archive.Archive, e archive.Envelope, v store.Version) *State {
	next := *a
	next.Envelope = e
	return &State{Checkpoint: Checkpoint{Archive: &next}, Version: v}
}

// takesPatchTo reports whether a chunk may lead from st to a.
func (st *State) takesPatchTo(a *archive.Archive) bool {
	if st.Fresh() || st.Edited {
		return false
	}
	old := st.Archive
	if old.Game != a.Game || old.GameVersion != a.GameVersion || old.Scene != a.Scene || old.Tick > a.Tick ||
		!slices.EqualFunc(old.Schemas, a.Schemas, (*archive.Schema).Equal) ||
		!slices.Equal(old.Prefabs, a.Prefabs[:min(len(old.Prefabs), len(a.Prefabs))]) {
		return false
	}
	claimSize := len((&Chunk{Stamp: stampOf(old)}).encode(nil, nil, nil))
	chunks, size := 0, 0
	for _, b := range st.Blobs {
		if !b.Chunk || b.Lineage != old.Envelope.Lineage {
			continue
		}
		// Whoever has claimed the slot may yet replace NAME, and with it any chunk that followed the claim.
		if b.Seq == old.Envelope.Seq && int(b.Size) <= claimSize {
			return false
		}
		chunks, size = chunks+1, size+int(b.Size)
	}
	return chunks < advanceChunks && size <= max(advanceBytes, 2*st.Size)
}

// appendChunk puts the chunk that follows st (rule 3), and returns the envelope after it. One without
// commits is a claim.
func (s *Slot) appendChunk(ctx context.Context, st *State, stamp Stamp, commits []byte) (archive.Envelope, error) {
	e := st.Archive.Envelope
	c := &Chunk{Lineage: e.Lineage, Seq: e.Seq + 1, Prev: e.Hash, Writer: randomID(), Stamp: stamp}
	var formats Formats
	if commits != nil {
		formats = s.Formats // a claim is known by its size, so it is not compressed
	}
	buf, err := formats.pack(c, commits, s.env())
	defer chunkPool.Put(buf)
	b := Blob{Slot: s.Name, Chunk: true, Lineage: c.Lineage, Seq: c.Seq, Elsewhere: e.LogElsewhere}
	if err == nil {
		_, err = put(ctx, s.StoreOf(b), b.Name(), buf.B, "")
	}
	if err != nil {
		return e, err
	}
	v, err := s.version(ctx)
	if err == nil && v != st.Version {
		err = errors.Join(store.ErrConflict, s.disown(ctx, b))
	}
	e.Seq, e.Hash, e.Time, e.Label = c.Seq, c.Hash, stamp.Time, stamp.Label
	return e, err
}

// disown deletes a chunk that came too late, if NAME is now of another lineage or gone. It would make a
// later slot of this name look swapped.
func (s *Slot) disown(ctx context.Context, b Blob) error {
	env := s.env()
	data, _, err := s.Store.Get(ctx, s.Name)
	if err != nil && !errors.Is(err, store.ErrNotFound) {
		return err
	}
	if err == nil && !IsTombstone(data) {
		a, _ := s.head(data, env)
		named := func(e archive.Earlier) bool { return e.Lineage == b.Lineage }
		if a == nil || a.Envelope.Lineage == b.Lineage || slices.ContainsFunc(a.Envelope.Earlier, named) {
			return nil
		}
	}
	return s.StoreOf(b).Delete(ctx, b.Name())
}

// supersede makes a the checkpoint of a new lineage, unless the slot has gone on from st.
func (s *Slot) supersede(ctx context.Context, st *State, a *archive.Archive) (*State, error) {
	old := st
	if !st.Fresh() {
		end, err := st.Archive.Envelope, error(nil)
		if !s.locks() && !st.Edited {
			if end, err = s.appendChunk(ctx, st, stampOf(st.Archive), nil); err != nil {
				return nil, err
			}
		}
		if old, err = s.Read(ctx); err != nil { // the replay has written over the bytes that are to be kept
			return nil, err
		}
		if old.Version != st.Version || old.Archive.Envelope.Seq+uint64(len(old.Chunks)) != end.Seq {
			return nil, store.ErrConflict
		}
	}
	e := old.successor(false)
	e.Time, e.Label = a.Envelope.Time, a.Envelope.Label
	r, err := s.newReplacement(old, a, e)
	if err != nil {
		return nil, err
	}
	defer checkpointPool.Put(r.buf)
	v, err := s.publish(ctx, r)
	if err != nil {
		return nil, err
	}
	if !old.Fresh() {
		_ = s.prune(ctx, e) // what is left goes after the next
	}
	return stateOf(a, e, v), nil
}
