package history

import (
	"github.com/cairn-ecs/cairn/internal/slot"
	"github.com/cairn-ecs/cairn/internal/slot/chunk"
	"github.com/cairn-ecs/cairn/persist/archive"
)

// A base is a checkpoint of a timeline.
type base struct {
	name    string
	seq     uint64
	moment  int              // the position of the moment that it holds, or -1 if that is not known
	archive *archive.Archive // if it is in memory; it is never changed
}

// placed reports whether the base's moment is known. If not, only a listing has shown it, and its number must serve.
func (b base) placed() bool { return b.moment >= 0 }

// isAfter reports whether the base is later than m, the moment at position i.
func (b base) isAfter(i int, m *Moment) bool {
	if b.placed() {
		return b.moment > i
	}
	return b.seq > m.Seq
}

// holds reports whether the base, whose world is a, is just m, the moment at position i.
func (b base) holds(i int, m *Moment, a *archive.Archive) bool {
	if b.placed() {
		return b.moment == i
	}
	return b.seq == m.Seq && m.Is(chunk.StampOf(a))
}

// isAheadOf reports whether the base is later than the world that a cursor has reached.
func (b base) isAheadOf(c *cursor) bool {
	if b.placed() {
		return b.moment > c.moment
	}
	return b.seq > c.seq
}

// matches reports whether c, which was read under the base's name, is the checkpoint that it stands for.
func (b base) matches(c slot.Checkpoint, lineage uint64) bool {
	e := &c.Archive.Envelope
	if c.Edited {
		return e.Seq == b.seq && b.placed() // Only a whole reading gives an edited checkpoint a lineage.
	}
	return e.Seq == b.seq && e.Lineage == lineage
}
