package slot

import (
	"bytes"
	"context"
	"slices"

	"github.com/cairn-ecs/cairn/persist/archive"
)

// Graft is [Slot.Replace] with the newest state of another slot, from its Recover or Salvage. The past of
// that state's own lineage comes along, in a new lineage, since this slot may hold a fork of the old one.
// The save is complete before its past is written, newest first, so an interruption looks like pruning.
func (s *Slot) Graft(ctx context.Context, old *State, from *Slot, st *State, pin bool) error {
	var past []link
	if !st.Edited && !st.Detached {
		h, err := from.ReadHistory(ctx)
		if err != nil {
			return err
		}
		past = h.leadingTo(st.Archive.Envelope)
	}
	env := s.env()
	e := old.successor(pin)
	e.Time, e.Label = st.Archive.Envelope.Time, st.Archive.Envelope.Label
	var files []File
	for i, l := range past {
		if l.chunk != nil {
			e.Seq++
			c := Chunk{Lineage: e.Lineage, Seq: e.Seq, Prev: e.Hash, Writer: l.chunk.Writer, Stamp: l.chunk.Stamp}
			var commits []byte
			for _, commit := range l.chunk.Commits {
				commits = appendCommit(commits, commit.Time, commit.Patch)
			}
			buf, err := s.pack(&c, commits, env)
			if err != nil {
				return err
			}
			e.Hash, files = c.Hash, append(files, File{Blob{Chunk: true, Lineage: e.Lineage, Seq: e.Seq}, bytes.Clone(buf.B)})
			chunkPool.Put(buf)
		} else if i+1 < len(past) && past[i+1].chunk != nil {
			a := *l.base
			a.Envelope = e
			a.Envelope.Time, a.Envelope.Label = l.base.Envelope.Time, l.base.Envelope.Label
			buf, _, err := s.encode(&a, env)
			if err != nil {
				return err
			}
			files = append(files, File{Blob{Lineage: e.Lineage, Seq: e.Seq}, buf.B})
		}
	}
	slices.Reverse(files)
	return s.replace(ctx, old, st.Archive, e, files)
}

// leadingTo returns the longest unbroken run of links that starts with a checkpoint and ends at e.
func (h *History) leadingTo(e archive.Envelope) []link {
	i := slices.IndexFunc(h.strands, func(t *strand) bool { return t.Current })
	if i < 0 {
		return nil
	}
	var run []link
	keep := 0
	for _, l := range slices.Backward(h.strands[i].links) {
		switch {
		case l.seq != e.Seq:
		case l.base != nil && l.base.Envelope.Hash == e.Hash:
			run = append(run, l)
			keep = len(run)
		case l.chunk != nil && l.chunk.Hash == e.Hash:
			run, e.Seq, e.Hash = append(run, l), e.Seq-1, l.chunk.Prev
		}
	}
	slices.Reverse(run[:keep])
	return run[:keep]
}
