package slot

import (
	"context"
	"errors"
	"math"
	"slices"

	"github.com/cairn-ecs/cairn/internal/data/wire"
	"github.com/cairn-ecs/cairn/internal/slot/chunk"
	"github.com/cairn-ecs/cairn/internal/slot/patch"
	"github.com/cairn-ecs/cairn/persist/archive"
	"github.com/cairn-ecs/cairn/store"
)

const (
	// advanceChunks is how many chunks a log may have, each of which costs a new reader a request. One of format 2
	// is packed before it gets there.
	advanceChunks = 64
	// advanceBytes is the size from which a log that is also twice its checkpoint gives way to a new lineage.
	advanceBytes = 64 << 10
	// largeRow is the size from which it is too costly to send a changed row whole, as format 1 does.
	largeRow = 16 << 10
	// pusher is the writer's id in a chunk of format 2 that [Slot.Advance] wrote. No [Writer] has it.
	pusher = 0
)

// Advance makes the world of a the slot's newest state, in one atomic step, unless the slot has changed since
// [Slot.Recover] gave st: then it gives [store.ErrConflict]. Where it can, it writes only one chunk with the
// difference, and otherwise it is [Slot.Supersede]. It uses up st, and returns the new state, whose archive shares
// its tables with a. The caller holds the lock.
func (s *Slot) Advance(ctx context.Context, st *State, a *archive.Archive) (*State, error) {
	if !st.takesPatchTo(a) {
		return s.Supersede(ctx, st, a, randomID())
	}
	e := &st.Archive.Envelope
	commit := chunk.Commit{Stamp: Stamp{Tick: a.Tick, Time: a.Envelope.Time, Label: a.Envelope.Label}}
	// The shadow gets a header of its own, so that st still tells the tick that a claim must state.
	before := *st.Archive
	shadow := patch.NewShadow(&before)
	writer := uint64(pusher)
	if e.Format == wire.Format2 {
		var result patch.Result
		commit.Patch, result = shadow.Diff(nil, a, patch.Options{Pause: s.Env.Pause})
		commit.Cost = result.Cost
		commit.Digest = shadow.Digest(s.Env.Pause)
		commit.Checked = true
		commit.Number = e.Commit + 1
		commit.Played = e.Played
		commit.Branch = e.Branch
	} else {
		writer = randomID()
		commit.Patch, _ = shadow.Advance(nil, a)
		if len(commit.Patch) > largeRow && s.needsFormat2(a) {
			return s.Supersede(ctx, st, a, randomID())
		}
	}
	var body chunk.Body
	body.Append(&commit)
	end, err := s.appendChunk(ctx, st, nextChunk(e, writer, commit.Stamp, body.Bytes))
	if err != nil {
		return nil, err
	}
	next := stateOf(a, end, st.Version)
	next.Folded = st.Folded
	if end.Format == wire.Format2 && len(st.ownChunks()) >= advanceChunks*3/4 {
		_ = s.packPushes(ctx, st, end.Seq) // The push is durable. If this keeps failing, a new lineage comes.
	}
	return next, nil
}

func stateOf(a *archive.Archive, e archive.Envelope, v store.Version) *State {
	next := *a
	next.Envelope = e
	return &State{Checkpoint: Checkpoint{Archive: &next}, Folded: e, Version: v}
}

// needsFormat2 reports whether a world has a row so large that its patches need format 2. Any other slot stays in
// format 1, for the sake of devices that still run release 1 (rule 13).
func (s *Slot) needsFormat2(a *archive.Archive) bool {
	if !s.StatesFormat() {
		return false
	}
	for _, t := range a.Tables {
		for i := range t.Columns {
			c := &t.Columns[i]
			for row := 0; row < len(t.IDs) && len(c.Data) > largeRow; row++ {
				if len(c.Row(row)) > largeRow {
					return true
				}
			}
		}
	}
	return false
}

func (st *State) ownChunks() []Blob {
	return slices.DeleteFunc(slices.Clone(st.Blobs), func(b Blob) bool { return !b.Chunk || b.Lineage != st.Folded.Lineage })
}

// takesPatchTo reports whether a chunk may lead from st to a.
func (st *State) takesPatchTo(a *archive.Archive) bool {
	if st.Fresh() || st.Edited {
		return false
	}
	old := st.Archive
	sameGame := old.Game == a.Game && old.GameVersion == a.GameVersion && old.Scene == a.Scene
	sameSchemas := slices.EqualFunc(old.Schemas, a.Schemas, (*archive.Schema).Equal)
	keepsPrefabs := len(old.Prefabs) <= len(a.Prefabs) && slices.Equal(old.Prefabs, a.Prefabs[:len(old.Prefabs)])
	if !sameGame || !sameSchemas || !keepsPrefabs {
		return false
	}
	if a.Tick < old.Tick && old.Envelope.Format != wire.Format2 {
		return false // In format 1, ticks never go back.
	}
	chunks := st.ownChunks()
	// Whoever has claimed the slot may yet replace NAME, and with it any chunk that followed the claim.
	claimSize := len(nextChunk(&old.Envelope, 0, chunk.StampOf(old), nil).Encode(nil, nil))
	if slices.ContainsFunc(chunks, func(b Blob) bool { return b.Seq == old.Envelope.Seq && int(b.Size) <= claimSize }) {
		return false
	}
	return len(chunks) < advanceChunks && sizeOf(chunks) <= max(advanceBytes, 2*int64(st.Size))
}

// appendChunk puts the chunk that follows st (rules 3 and 8), and returns the envelope after it.
func (s *Slot) appendChunk(ctx context.Context, st *State, c *chunk.Chunk) (archive.Envelope, error) {
	e := st.Archive.Envelope
	buf, err := s.encodeChunk(c, s.env())
	if err != nil {
		return e, err
	}
	defer chunkPool.Put(buf)
	b := s.blobOf(c, &e)
	if _, err := put(ctx, s.StoreOf(b), b.Name(), buf.B, ""); err != nil {
		return e, err
	}
	undisturbed, err := s.undisturbed(ctx, st, c)
	if err == nil && !undisturbed {
		err = errors.Join(store.ErrConflict, s.disown(ctx, b))
	}
	advanceEnvelope(&e, c)
	return e, err
}

// disown deletes chunks of one lineage that came too late, if NAME is now of another lineage or gone. They would make a
// later slot of this name look swapped.
func (s *Slot) disown(ctx context.Context, chunks ...Blob) error {
	data, _, err := s.Store.Get(ctx, s.Name)
	if err != nil && !errors.Is(err, store.ErrNotFound) {
		return err
	}
	if err == nil && !IsTombstone(data) {
		if a, _ := s.DecodeHead(data, s.env()); a == nil || namesLineage(&a.Envelope, chunks[0].Lineage) {
			return nil
		}
	}
	return s.deleteBlobs(ctx, chunks)
}

var errNotPushed = errors.New("a game wrote the chunk")

// packPushes packs the chunks before the newest. It leaves those of a game alone, since that game keeps track of them.
func (s *Slot) packPushes(ctx context.Context, st *State, newest uint64) error {
	keepAll := *s
	keepAll.Keep = KeepCount(math.MaxInt32)
	t, err := keepAll.listForTidying(ctx, head{envelope: st.Folded, version: st.Version})
	if err != nil {
		return err
	}
	t.blobs = slices.DeleteFunc(t.blobs, func(b Blob) bool { return b.Lineage != st.Folded.Lineage })
	t.others = slices.DeleteFunc(t.others, func(b Blob) bool { return b.Lineage != st.Folded.Lineage })
	found, err := s.floorBelow(ctx, &st.Folded, st.floor, newest)
	if err != nil {
		return err
	}
	if found.blob.Version != st.floor {
		return errMoved // Another push has packed since, and this one would lower the floor.
	}
	t.compacting = compacting{newest: newest, foldTarget: found.foldTarget, maxBlobs: advanceChunks / 2}
	t.accept = func(writer uint64) error {
		if writer != pusher {
			return errNotPushed
		}
		return nil
	}
	t.compacted = func(ctx context.Context, floor Blob, outputs []Blob) error {
		version, err := s.version(ctx)
		if err == nil && version != st.Version {
			err = errors.Join(errMoved, s.disown(ctx, append(slices.Clip(outputs), floor)...))
		}
		return err
	}
	return t.run(ctx)
}

// Supersede is [Slot.Advance], except that it always makes a the checkpoint of a new lineage, which the caller chooses.
func (s *Slot) Supersede(ctx context.Context, st *State, a *archive.Archive, lineage uint64) (*State, error) {
	old, err := s.claimAndReread(ctx, st)
	if err != nil {
		return nil, err
	}
	e := old.successor(lineage, Turnover)
	e.Time = a.Envelope.Time
	e.Label = a.Envelope.Label
	if s.needsFormat2(a) {
		e.Format = wire.Format2
	}
	version, err := s.replace(ctx, old, a, e, nil)
	if err != nil {
		return nil, err
	}
	return stateOf(a, e, version), nil
}

// claimAndReread fences any other writer, and reads the bytes of NAME again, since the replay has written over them.
func (s *Slot) claimAndReread(ctx context.Context, st *State) (*State, error) {
	if st.Fresh() {
		return st, nil
	}
	end := st.Archive.Envelope
	if !s.locks() && !st.Edited {
		claim := nextChunk(&end, randomID(), chunk.StampOf(st.Archive), nil)
		var err error
		end, err = s.appendChunk(ctx, st, claim)
		if err != nil {
			return nil, err
		}
	}
	old, err := s.Read(ctx)
	if err != nil {
		return nil, err
	}
	if old.Version != st.Version || old.end().seq != end.Seq {
		return nil, store.ErrConflict
	}
	return old, nil
}
