package slot

import (
	"context"
	"errors"

	"github.com/cairn-ecs/cairn/internal/data/fault"
	"github.com/cairn-ecs/cairn/store"
)

// Claim fences any other writer of a store that has no locks, by taking the next chunk's number
// (rule 3). st is from [Slot.Recover]. If that writer had added chunks since, Claim returns a new
// state; otherwise it returns st, whose envelope it has advanced.
func (s *Slot) Claim(ctx context.Context, st *State) (*State, error) {
	if s.locks() || st.Fresh() || st.Edited || st.Detached {
		return st, nil
	}
	env, e := s.env(), &st.Archive.Envelope
	c := &Chunk{Lineage: e.Lineage, Seq: e.Seq + 1, Prev: e.Hash, Writer: randomID(), Stamp: stampOf(st.Archive)}
	b := Blob{Slot: s.Name, Chunk: true, Lineage: c.Lineage, Elsewhere: e.LogElsewhere}
	for range 1000 {
		b.Seq = c.Seq
		_, err := put(ctx, s.StoreOf(b), b.Name(), c.encode(nil, nil, nil), "")
		if err == nil {
			var v store.Version
			if v, err = s.version(ctx); err != nil {
				return nil, err
			}
			if v == "" {
				s.retract(ctx, b)
			}
			if v == st.Version && c.Seq == e.Seq+1 {
				st.Chunks, e.Seq, e.Hash = append(st.Chunks, c), c.Seq, c.Hash
				return st, nil
			}
			break
		}
		if !errors.Is(err, store.ErrConflict) {
			return nil, err
		}
		// Chasing the other writer chunk by chunk is quicker than it can write them; a recovery is not.
		theirs, err := s.ReadChunk(ctx, b, env)
		if errors.Is(err, store.ErrNotFound) {
			break
		} else if err != nil {
			return nil, err
		}
		c.Seq, c.Prev, c.Stamp = c.Seq+1, theirs.Hash, theirs.Stamp
	}
	now, err := s.Recover(ctx)
	switch {
	case err != nil:
		return nil, err
	case now.Fresh() || now.Archive.Envelope.Hash == c.Hash:
		return now, nil
	case ctx.Err() != nil:
		return nil, fault.New(store.ErrLocked, "another writer keeps the slot busy: %w", ctx.Err())
	}
	return s.Claim(ctx, now)
}
