package slot

import (
	"context"
	"errors"
	"slices"

	"github.com/cairn-ecs/cairn/internal/data/fault"
	"github.com/cairn-ecs/cairn/persist/archive"
	"github.com/cairn-ecs/cairn/store"
)

// A folded is the checkpoint that a fold leaves.
type folded struct {
	envelope archive.Envelope
	version  store.Version
	size     int
}

// fold makes NAME the state after the chunk that at names (rule 1). It does not prune.
func (s *Slot) fold(ctx context.Context, at position) (folded, error) {
	for range attempts {
		// A conflict is a fenced writer's last fold, or a reason to be fenced.
		if result, err := s.foldOnce(ctx, at); !errors.Is(err, store.ErrConflict) {
			return result, err
		}
	}
	return folded{}, errRestless
}

func (s *Slot) foldOnce(ctx context.Context, at position) (folded, error) {
	env := s.env()
	st, err := s.read(ctx, at.seq, env)
	if st != nil && (st.Version == "" || st.deleted || st.Archive != nil && !at.follows(st.Checkpoint)) {
		return folded{}, fenced("the checkpoint was replaced")
	}
	if err != nil {
		return folded{}, err
	}
	e := &st.Archive.Envelope
	if e.Seq+uint64(len(st.Chunks)) != at.seq || len(st.Chunks) > 0 && st.Chunks[len(st.Chunks)-1].Hash != at.hash {
		return folded{}, fault.Corrupt("the log no longer ends with chunk %d as it was written", at.seq)
	}
	// With nothing to fold, an earlier attempt landed and reported failure. NAME is put again all the
	// same, since the failure may have been the sync.
	keep := st.kept(s.Name)
	if len(st.Chunks) > 0 {
		if _, err := s.Store.Put(ctx, keep.Name(), st.data, store.Always()); err != nil {
			return folded{}, err
		}
	}
	if err := st.replay(env); err != nil {
		return folded{}, err
	}
	buf, size, err := s.encode(st.Archive, env)
	if err != nil {
		return folded{}, err
	}
	defer checkpointPool.Put(buf)
	v, err := s.putHead(ctx, buf.B, st.Version, keep)
	return folded{*e, v, size}, err
}

// A position is the end of a log.
type position struct{ lineage, seq, hash uint64 }

// follows reports whether the log at p continues from the checkpoint.
func (p position) follows(c Checkpoint) bool {
	e := c.Archive.Envelope
	return !c.Edited && e.Lineage == p.lineage && (e.Seq < p.seq || e.Seq == p.seq && e.Hash == p.hash)
}

// prune deletes, oldest first, what is beyond the slot's history, given that NAME has the envelope e.
// It touches only lineages that e names, so a stalled writer cannot harm a later one.
func (s *Slot) prune(ctx context.Context, e archive.Envelope) error {
	blobs, err := s.Blobs(ctx)
	if err != nil {
		return err
	}
	of := func(lineage uint64) []Blob {
		return slices.DeleteFunc(slices.Clone(blobs), func(b Blob) bool { return b.Lineage != lineage })
	}
	var doomed []Blob
	room := max(s.History, 1)
	for _, old := range slices.Backward(e.Earlier) {
		switch all := of(old.Lineage); {
		case old.Pinned || old.Lineage == e.Lineage || len(all) == 0:
		case room == s.History: // the latest keeps its past, so that going back can be undone
			room--
		case room > 0:
			room--
			doomed = append(before(all, 1), doomed...)
		default:
			doomed = append(all, doomed...)
		}
	}
	// NAME counts as the newest checkpoint of its own lineage.
	past := slices.DeleteFunc(of(e.Lineage), func(b Blob) bool {
		return b.Seq > e.Seq || b.Seq == e.Seq && (!b.Chunk || b.Elsewhere)
	})
	for _, b := range append(doomed, before(append(past, Blob{}), s.History+1)...) {
		if err := s.StoreOf(b).Delete(ctx, b.Name()); err != nil {
			return err
		}
	}
	return nil
}

// before returns the blobs of one lineage that precede its last n checkpoints.
func before(blobs []Blob, n int) []Blob {
	cut := 0
	for i, b := range slices.Backward(blobs) {
		if !b.Chunk && n > 0 {
			cut, n = i, n-1
		}
	}
	return blobs[:cut:cut]
}
