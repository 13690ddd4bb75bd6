package replica

import (
	"encoding/binary"

	"github.com/cairn-ecs/cairn/internal/data/wire"
	"github.com/cairn-ecs/cairn/persist/archive"
	"github.com/cairn-ecs/cairn/persist/replica/internal/exchange"
)

// A builder writes one message. Its calls must come in the order of entity indices.
type builder struct {
	source  *exchange.Source
	buf     []byte
	start   int   // where the message begins in buf
	index   int64 // of the entity whose parts are being written
	lastTag int   // where in buf its last tag is
	prefabs exchange.PrefabList
}

func (b *builder) begin(dst []byte, source *exchange.Source, h header) {
	b.source = source
	b.start = len(dst)
	b.index = -1
	b.prefabs.Reset()
	b.buf = h.appendTo(dst)
	if h.whole() {
		b.buf = source.AppendTypes(b.buf)
	}
}

// finish returns what begin was given, with the message after it.
func (b *builder) finish() []byte {
	dst := append(b.buf, 0) //nolint:gocritic // the buffer goes to the caller
	b.buf = nil
	dst = b.prefabs.AppendTo(dst, b.source.PrefabKey)
	return seal(dst, b.start)
}

// tag starts a part. It is marked as its entity's last, until another follows.
func (b *builder) tag(index uint32, kind int32, a action) {
	if int64(index) == b.index {
		b.buf[b.lastTag] &^= 1
	} else {
		b.buf = binary.AppendUvarint(b.buf, uint64(int64(index)-b.index))
		b.index = int64(index)
	}
	b.lastTag = len(b.buf)
	b.buf = binary.AppendUvarint(b.buf, uint64(kind)<<3|uint64(a)<<1|1)
}

func (b *builder) arrive(id archive.ID) {
	b.tag(id.Index(), presenceArrive, actionPresence)
	b.buf = binary.AppendUvarint(b.buf, uint64(id.Generation()))
}

func (b *builder) leave(index uint32) { b.tag(index, presenceLeave, actionPresence) }

func (b *builder) remove(index uint32, kind int32) { b.tag(index, kind, actionRemove) }

func (b *builder) set(index uint32, kind int32, row []byte) {
	t := b.source.Types[kind].Row
	b.tag(index, kind, actionSet)
	if t.Size() < 0 {
		b.buf = wire.AppendInt(b.buf, len(row))
	}
	b.buf = append(b.buf, row...)
	b.prefabs.Note(t, row)
}

func (b *builder) edit(index uint32, c *cell, edits []edit) {
	b.tag(index, c.kind, actionEdit)
	b.buf = wire.AppendInt(b.buf, len(edits))
	for _, e := range edits {
		b.buf = wire.AppendText(b.buf, e.data)
	}
	b.prefabs.Note(b.source.Types[c.kind].Row, c.row)
}

// changes writes what happened to an entity's cells after a frame, or with frame 0, all that it has.
func (b *builder) changes(index uint32, e *entity, after uint64) {
	adopted := false
	for i := range e.cells {
		c := &e.cells[i]
		switch c.kind {
		case b.source.Parents:
			adopted = c.changed > after
			b.change(index, c, after, maxEdits)
		case b.source.Ranks:
			b.rank(index, c, after, adopted)
		default:
			b.change(index, c, after, maxEdits)
		}
	}
}

// rank writes a child's place among its siblings. A mirror forgets that whenever it is sent the child's parent.
func (b *builder) rank(index uint32, c *cell, after uint64, parentSent bool) {
	if parentSent {
		after = 0
	}
	b.change(index, c, after, 0)
}

// change writes what happened to one cell after a frame: as edits, if no more than most are needed.
func (b *builder) change(index uint32, c *cell, after uint64, most int) {
	if c.changed <= after {
		return
	}
	if !c.present {
		if after > 0 {
			b.remove(index, c.kind)
		}
		return
	}
	if edits := c.editsAfter(after); len(edits) > 0 && len(edits) <= most {
		b.edit(index, c, edits)
	} else {
		b.set(index, c.kind, c.row)
	}
}
