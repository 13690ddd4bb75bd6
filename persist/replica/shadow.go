package replica

import (
	"github.com/cairn-ecs/cairn/internal/slot/patch"
	"github.com/cairn-ecs/cairn/persist/archive"
	"github.com/cairn-ecs/cairn/persist/replica/internal/exchange"
)

// A shadow is the shared part of a world, as encoded rows. Each comparison with the world is a frame, and
// everything bears the number of the frame in which it last changed. So one shadow serves peers that are
// any number of frames behind, and a load or a restore is a change like any other.
type shadow struct {
	frame    uint64
	entities []entity     // by index; entity 0 holds the resources
	living   []archive.ID // those that are shared now, by index
	editor   patch.Editor
	spare    []byte
}

// An entity is what is shared at one index.
type entity struct {
	id      archive.ID // 0 if there is nothing now
	seen    uint64     // the last frame in which the world had it
	arrived uint64     // the frame in which it got its id
	changed uint64     // the last frame in which it arrived or left, or one of its cells changed
	cells   []cell     // by type
}

// A cell is one value of an entity. One that is removed stays, so that peers can be told.
type cell struct {
	row     []byte
	seen    uint64
	changed uint64
	history *history // only for a large row
	kind    int32    // the position of its type among the shared ones
	present bool
}

// A history is the edits that lead to a row from the one that it had in frame since.
type history struct {
	since uint64
	edits []edit
	bytes int
}

type edit struct {
	frame uint64
	data  []byte
}

// compare makes the shadow equal to the world, as a new frame. After an error, it is fit only for another
// comparison.
func (s *shadow) compare(source *exchange.Source) error {
	s.frame++
	for kind, ty := range source.Types {
		err := source.Read(ty, func(ids []archive.ID, rows *archive.Column) {
			for i, id := range ids {
				s.put(s.touch(id), int32(kind), rows.Row(i))
			}
			if ty.Schema.Role == archive.Relation {
				s.touchTargets(ty.Schema, len(ids), rows)
			}
		})
		if err != nil {
			return err
		}
	}
	s.sweep()
	return nil
}

// touch notes that the world has an entity, and returns it.
func (s *shadow) touch(id archive.ID) *entity {
	if missing := int(id.Index()) + 1 - len(s.entities); missing > 0 {
		s.entities = append(s.entities, make([]entity, missing)...)
	}
	e := &s.entities[id.Index()]
	if e.id != id {
		*e = entity{id: id, arrived: s.frame, changed: s.frame}
	}
	e.seen = s.frame
	return e
}

// touchTargets shares the targets of edges, even those that have nothing shared themselves, since an edge
// joins only entities that a world has.
func (s *shadow) touchTargets(relation *archive.Schema, n int, rows *archive.Column) {
	for i := range n {
		for target := range exchange.Edges(relation, rows.Row(i)) {
			s.touch(target)
		}
	}
}

func (s *shadow) put(e *entity, kind int32, row []byte) {
	c := e.cell(kind)
	c.seen = s.frame
	if c.present && string(c.row) == string(row) {
		return
	}
	if c.present && len(c.row) >= largeRow {
		s.recordEdit(c, row)
	} else {
		c.history = nil
	}
	c.row = append(c.row[:0], row...)
	c.present = true
	c.changed = s.frame
	e.changed = s.frame
}

// cell returns the cell of a type, which it adds if there is none.
func (e *entity) cell(kind int32) *cell {
	i := 0
	for i < len(e.cells) && e.cells[i].kind < kind {
		i++
	}
	if i == len(e.cells) || e.cells[i].kind != kind {
		e.cells = append(e.cells, cell{})
		copy(e.cells[i+1:], e.cells[i:])
		e.cells[i] = cell{kind: kind}
	}
	return &e.cells[i]
}

// recordEdit adds the step to a new row to a cell's history. It keeps only as many steps as are cheaper to
// send than half the row.
func (s *shadow) recordEdit(c *cell, row []byte) {
	s.spare = s.editor.Append(s.spare[:0], c.row, row)
	if len(s.spare) > len(row)/2 {
		c.history = nil
		return
	}
	if c.history == nil {
		c.history = &history{since: c.changed}
	}
	h := c.history
	h.edits = append(h.edits, edit{s.frame, append([]byte(nil), s.spare...)})
	h.bytes += len(s.spare)
	for len(h.edits) > maxEdits || h.bytes > len(row)/2 {
		oldest := h.edits[0]
		h.since = oldest.frame
		h.bytes -= len(oldest.data)
		h.edits = h.edits[1:]
	}
}

// editsAfter returns the edits that lead from the row that the cell had in a frame, or none if they are not kept.
func (c *cell) editsAfter(frame uint64) []edit {
	if c.history == nil || frame < c.history.since {
		return nil
	}
	edits := c.history.edits
	for len(edits) > 0 && edits[0].frame <= frame {
		edits = edits[1:]
	}
	return edits
}

// sweep drops what this frame did not see, and lists the entities that it did.
func (s *shadow) sweep() {
	s.living = s.living[:0]
	for i := range s.entities {
		e := &s.entities[i]
		if e.id == 0 {
			continue
		}
		if e.seen != s.frame {
			*e = entity{changed: s.frame}
			continue
		}
		s.living = append(s.living, e.id)
		for j := range e.cells {
			if c := &e.cells[j]; c.present && c.seen != s.frame {
				*c = cell{kind: c.kind, changed: s.frame}
				e.changed = s.frame
			}
		}
	}
}
