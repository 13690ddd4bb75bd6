package slot

import (
	"context"
	"errors"

	"github.com/cairn-ecs/cairn/internal/data/fault"
	"github.com/cairn-ecs/cairn/internal/slot/chunk"
	"github.com/cairn-ecs/cairn/store"
)

// Claim fences any other writer of a store that has no locks, by taking the next chunk's number
// (rule 3). st is from [Slot.Recover]. If that writer had added chunks since, Claim returns a new
// state; otherwise it returns st, whose envelope it has advanced.
func (s *Slot) Claim(ctx context.Context, st *State) (*State, error) {
	for !s.locks() && !st.Fresh() && !st.Edited && !st.Detached {
		claim, err := s.putClaim(ctx, st)
		if err != nil {
			return nil, err
		}
		if claim != nil {
			undisturbed, err := s.undisturbed(ctx, st, claim)
			if err != nil {
				return nil, err
			}
			if undisturbed {
				st.Chunks = append(st.Chunks, claim)
				advanceEnvelope(&st.Archive.Envelope, claim)
				return st, nil
			}
		}
		st, err = s.Recover(ctx)
		if err != nil || st.Fresh() {
			return st, err
		}
		if claim != nil && st.Archive.Envelope.Hash == claim.Hash {
			return st, nil // The claim is the end of the log after all.
		}
		if ctx.Err() != nil {
			return nil, fault.New(store.ErrLocked, "another writer keeps the slot busy: %w", ctx.Err())
		}
	}
	return st, nil
}

// putClaim puts an empty chunk at the end of the log. Where another writer has taken a number, it reads that chunk and
// tries the next, which is quicker than that writer; a whole recovery would not be. The result is nil if a chunk
// vanished meanwhile, or the other writer stayed ahead.
func (s *Slot) putClaim(ctx context.Context, st *State) (*chunk.Chunk, error) {
	const mostTries = 1000
	end := st.Archive.Envelope
	stamp := chunk.StampOf(st.Archive)
	id := randomID()
	for range mostTries {
		claim := nextChunk(&end, id, stamp, nil)
		b := s.blobOf(claim, &end)
		data := claim.Encode(nil, nil)
		err := s.withRoom(ctx, shortage{envelope: &st.Folded, size: len(data), elsewhere: b.Elsewhere}, func() error {
			_, err := put(ctx, s.StoreOf(b), b.Name(), data, "")
			return err
		})
		if !errors.Is(err, store.ErrConflict) {
			return claim, err
		}
		theirs, err := s.ReadChunk(ctx, b, s.env())
		if errors.Is(err, store.ErrNotFound) {
			break
		} else if err != nil {
			return nil, err
		}
		advanceEnvelope(&end, theirs)
		stamp = theirs.Stamp
	}
	return nil, nil
}

// undisturbed reports whether a chunk that was just put follows st directly, and neither NAME nor the floor has moved
// since st was read. If the slot is gone, it takes the chunk back.
func (s *Slot) undisturbed(ctx context.Context, st *State, c *chunk.Chunk) (bool, error) {
	e := &st.Archive.Envelope
	version, err := s.version(ctx)
	if err != nil {
		return false, err
	}
	if version == "" {
		s.retract(ctx, s.blobOf(c, e))
	}
	floor, err := s.floorVersion(ctx, e)
	return version == st.Version && floor == st.floor && c.Seq == e.Seq+1, err
}
