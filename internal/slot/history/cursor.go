package history

import (
	"context"
	"math"

	"github.com/cairn-ecs/cairn/internal/data/fault"
	"github.com/cairn-ecs/cairn/internal/slot"
	"github.com/cairn-ecs/cairn/internal/slot/chunk"
	"github.com/cairn-ecs/cairn/persist/archive"
)

// A cursor replays a lineage from one of its checkpoints, and holds one chunk at a time.
type cursor struct {
	timeline  *Timeline
	replay    *slot.Replay
	envelope  *archive.Envelope // of the archive that is replayed
	moment    int               // the position of the moment that it has reached, or -1
	route     []slot.Blob       // the chunks that it has yet to read
	seq, hash uint64            // of the last chunk that it has read

	chunk   *chunk.Chunk
	name    string
	commits *chunk.Commits
	applied int // how many of the chunk's commits
}

func newCursor(t *Timeline, start *archive.Archive) *cursor {
	e := &start.Envelope
	return &cursor{
		timeline: t, replay: slot.NewReplay(start, t.env), envelope: e, moment: -1,
		route: slot.Route(t.chunks, e.Seq, math.MaxUint64), seq: e.Seq, hash: e.Hash,
	}
}

// advanceTo applies the commits up to a moment that lies ahead.
func (c *cursor) advanceTo(ctx context.Context, m *Moment) error {
	if err := c.readThrough(ctx, m.Seq); err != nil {
		return err
	}
	index := c.indexOf(m)
	if index < c.applied {
		return ErrGone
	}
	return c.apply(index + 1)
}

// readThrough applies whole chunks, until it holds the one that stands for a number.
func (c *cursor) readThrough(ctx context.Context, seq uint64) error {
	for c.seq < seq {
		if err := c.finishChunk(); err != nil {
			return err
		}
		if len(c.route) == 0 {
			return ErrGone
		}
		b := c.route[0]
		next, err := c.timeline.slot.ReadChunk(ctx, b, c.timeline.env)
		if err != nil {
			return err
		}
		if next.Prev != c.hash {
			return fault.New(fault.ErrDiverged, "chunk %q continues another copy of this save", b.Name())
		}
		c.route = c.route[1:]
		c.seq = next.Seq
		c.hash = next.Hash
		c.chunk = next
		c.name = b.Name()
		c.commits = next.Commits()
		c.applied = 0
	}
	return nil
}

func (c *cursor) finishChunk() error {
	if c.chunk == nil {
		return nil
	}
	return c.apply(c.chunk.Count)
}

// apply goes on until the given number of the chunk's commits are applied.
func (c *cursor) apply(count int) error {
	for ; c.applied < count; c.applied++ {
		commit, _ := c.commits.Next()
		if err := c.replay.Commit(commit); err != nil {
			return err
		}
	}
	c.envelope.Seq = c.seq
	c.envelope.Hash = c.hash
	return nil
}

// indexOf returns the position of a moment in the chunk that the cursor holds, or -1. Commits of format 1 can have
// the same stamp, and then the last counts, unless the chunk is still the one that was listed.
func (c *cursor) indexOf(m *Moment) int {
	if c.chunk == nil {
		return -1
	}
	if c.name == m.holder && m.index < c.chunk.Count {
		return m.index
	}
	found := -1
	commits := c.chunk.Commits()
	for i := range c.chunk.Count {
		if commit, _ := commits.Next(); commit.Seq == m.Seq && m.Is(commit.Stamp) {
			found = i
		}
	}
	return found
}
