package slot

import (
	"bytes"
	"context"
	"slices"

	"github.com/cairn-ecs/cairn/internal/data/wire"
	"github.com/cairn-ecs/cairn/internal/slot/chunk"
	"github.com/cairn-ecs/cairn/persist/archive"
)

// Graft is [Slot.Replace] with the newest state of another slot, from its Recover or a salvage. The past of
// that state's own lineage comes along, in a new lineage, since this slot may hold a fork of the old one.
// The save is complete before its past is written, newest first, so an interruption looks like pruning.
func (s *Slot) Graft(ctx context.Context, old *State, from *Slot, st *State, keeping Keeping) error {
	e := old.successor(randomID(), keeping)
	var files []File
	if !st.Edited && !st.Detached && (st.Folded.Format != wire.Format2 || s.StatesFormat()) {
		e.Format = st.Folded.Format
		past, err := from.pastOf(ctx, st)
		if err != nil {
			return err
		}
		if files, err = s.rechain(&e, past); err != nil {
			return err
		}
	}
	chunk.StampOf(st.Archive).Mark(&e)
	if e.Format != wire.Format2 {
		Stamp{Time: e.Time, Label: e.Label}.Mark(&e)
	}
	slices.Reverse(files)
	_, err := s.replace(ctx, old, st.Archive, e, files)
	return fencedByConflict(err)
}

// A link is a chunk or a checkpoint.
type link struct {
	chunk *chunk.Chunk
	base  *archive.Archive
}

// pastOf returns the longest unbroken chain that starts with a checkpoint and ends at st.
func (s *Slot) pastOf(ctx context.Context, st *State) ([]link, error) {
	segments := newLayout(head{envelope: st.Folded}, st.Blobs, nil).current.segments
	var past []link
	hash := st.Archive.Envelope.Hash
	for _, seg := range slices.Backward(segments) {
		links, err := s.linksOf(ctx, seg, hash)
		if err != nil && !Unreadable(err) {
			return nil, err
		}
		if links == nil {
			break
		}
		past = append(links, past...)
		hash = links[0].base.Envelope.Hash
	}
	return past, nil
}

// linksOf reads a segment. The result is nil unless it leads to the given hash.
func (s *Slot) linksOf(ctx context.Context, seg *segment, end uint64) ([]link, error) {
	name := s.Name
	if seg.base != nil {
		name = seg.base.Name()
	}
	data, _, err := s.Store.Get(ctx, name)
	if err != nil {
		return nil, err
	}
	base, err := s.Decode(data, s.WithFiles(ctx, s.env()))
	if err != nil || base.Edited {
		return nil, err
	}
	links := []link{{base: base.Archive}}
	hash := base.Archive.Envelope.Hash
	for _, b := range seg.route {
		c, err := s.ReadChunk(ctx, b, s.env())
		if err != nil || c.Prev != hash {
			return nil, err
		}
		links = append(links, link{chunk: c})
		hash = c.Hash
	}
	if hash != end {
		return nil, nil
	}
	return links, nil
}

// rechain returns a chain as the blobs of the lineage of e, and advances e to its end.
func (s *Slot) rechain(e *archive.Envelope, past []link) ([]File, error) {
	env := s.env()
	var files []File
	for i, l := range past {
		if l.chunk != nil {
			var body chunk.Body
			copyCommits(&body, l.chunk, e.Seq+1, env)
			c := nextChunk(e, l.chunk.Writer, l.chunk.Stamp, body.Bytes)
			buf, err := s.encodeChunk(c, env)
			if err != nil {
				return nil, err
			}
			files = append(files, File{s.blobOf(c, e), bytes.Clone(buf.B)})
			chunkPool.Put(buf)
			advanceEnvelope(e, c)
			continue
		}
		if i+1 == len(past) || past[i+1].chunk == nil {
			continue // The next checkpoint holds the same world.
		}
		a := *l.base
		chunk.StampOf(&a).Mark(e)
		a.Envelope = *e
		data, err := s.Encode(&a, env)
		if err != nil {
			return nil, err
		}
		files = append(files, File{Blob{Lineage: e.Lineage, Seq: e.Seq}, data})
	}
	return files, nil
}
