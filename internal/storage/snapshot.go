package storage

import "github.com/cairn-ecs/cairn/internal/storage/raw"

// A Snapshot is a copy of all that a world would save. It shares no saved memory with the world.
type Snapshot struct {
	World *World

	tick     uint64
	torn     bool
	input    uint64
	records  []Record
	free     []Entity
	living   int
	tables   []tableSnapshot // those with rows
	spare    []tableSnapshot // memory from an earlier use
	rows     []Rows          // by type ID; a resource has one row
	commands []Queued        // the queue, without the transient ones
	unknown  Unknown
}

type tableSnapshot struct {
	table   *Table
	id      uint32 // that the table had
	ids     []Entity
	columns []raw.Pointer // for the table's types, with the capacity of ids
}

// Snapshot copies the world into s, whose memory it reuses. The commands that were submitted so far become a part of it.
func (w *World) Snapshot(s *Snapshot) {
	w.Commands.Admit()
	w.WritePrefabRows()
	s.World = w
	s.tick = w.Tick
	s.torn = w.Torn
	s.input = w.LastInput
	s.records = append(s.records[:0], w.Records...)
	s.free = append(s.free[:0], w.Free...)
	s.living = w.Living
	s.copyTables(w)
	s.rows = append(s.rows, make([]Rows, len(w.Types)-len(s.rows))...)
	for i, ty := range w.Types {
		switch {
		case ty.Transient || ty.Role == Component:
		case ty.Role == Resource:
			s.rows[i].copyFrom(ty, oneRow[:], ty.Value)
		default:
			ty.GatherEdges()
			s.rows[i].copyFrom(ty, ty.Set.IDs, ty.Set.Base)
		}
	}
	s.commands = s.commands[:0]
	for _, q := range w.Commands.Waiting() {
		if !q.Type.Transient {
			s.commands = append(s.commands, q)
		}
	}
	s.unknown = nil
	if w.Binding != nil {
		s.unknown = w.Binding.Unknown()
	}
}

var oneRow [1]Entity

// copyFrom replaces the rows with copies of others.
func (r *Rows) copyFrom(ty *Type, ids []Entity, base raw.Pointer) {
	r.Clear(&ty.Layout)
	r.Grow(&ty.Layout, len(ids))
	r.IDs = append(r.IDs, ids...)
	ty.copyValues(r.Base, base, len(ids))
}

func (s *Snapshot) copyTables(w *World) {
	// Both lists are in the order of the world's live tables, so memory is matched in one pass.
	old := s.tables
	s.tables, s.spare = s.spare[:0], old
	for _, t := range w.live {
		for len(old) > 0 && old[0].table.ID == 0 {
			old = old[1:]
		}
		copied := tableSnapshot{table: t}
		if len(old) > 0 && old[0].table == t {
			copied = old[0]
			old = old[1:]
		}
		if !t.Transient && len(t.IDs)+cap(copied.ids) > 0 {
			copied.copy()
			s.tables = append(s.tables, copied)
		}
	}
	clear(s.spare)
}

func (c *tableSnapshot) copy() {
	t := c.table
	c.id = t.ID
	if len(t.IDs) > cap(c.ids) {
		c.ids = make([]Entity, 0, len(t.IDs)+len(t.IDs)/8)
		c.columns = make([]raw.Pointer, len(t.Types))
		for i, ty := range t.Types {
			c.columns[i] = ty.Make(cap(c.ids))
		}
	}
	for i, ty := range t.Types {
		ty.Release(c.columns[i], len(c.ids))
		ty.copyValues(c.columns[i], ty.Base(t.ID), len(t.IDs))
	}
	c.ids = append(c.ids[:0], t.IDs...)
}

// has reports whether an entity was alive.
func (s *Snapshot) has(e Entity) bool {
	return int(e.Index()) < len(s.records) && s.records[e.Index()].Table != 0 && s.records[e.Index()].Generation == e.Generation()
}
