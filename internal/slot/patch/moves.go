package patch

import (
	"github.com/cairn-ecs/cairn/internal/data/wire"
	"github.com/cairn-ecs/cairn/persist/archive"
)

// minMove is the size of value from which naming its old place is clearly shorter than repeating it.
const minMove = 32

// A place is where a value is in an archive.
type place struct{ table, column, row int }

// A move takes a value from its place in the old state to one in the new.
type move struct {
	from, to place
	value    []byte
}

// An owner identifies a value wherever it is.
type owner struct {
	id     archive.ID
	schema string
}

// A mover finds the large values whose entities changed places, as when a despawn fills its gap with
// the last row, or a new component takes an entity to another table.
type mover struct {
	moves  []move // in the order of their new places
	values []byte // copies of what moves, since the shadow is about to change

	rows     []int
	departed []place
	arrived  []place
}

// find fills moves, after [Shadow.pairTables].
func (m *mover) find(s *Shadow, now *archive.Archive) {
	d := &s.first
	for _, i := range s.dropped {
		if old := s.a.Tables[i]; hasLargeRows(old) {
			m.departed = d.appendPlaces(m.departed, old, i, nil, 0)
		}
	}
	for i, t := range now.Tables {
		old := s.next[i]
		if !hasLargeRows(old) && !hasLargeRows(t) {
			continue
		}
		m.rows = d.appendChangedIDs(m.rows[:0], i, old.IDs, t.IDs)
		m.departed = d.appendPlaces(m.departed, old, s.origins[i], m.rows, len(t.IDs))
		m.arrived = d.appendPlaces(m.arrived, t, i, m.rows, len(old.IDs))
	}
	if len(m.departed) > 0 && len(m.arrived) > 0 {
		m.match(&d.meter, s.a, now)
	}
}

// match makes a move for each value that has both departed and arrived.
func (m *mover) match(work *meter, old, now *archive.Archive) {
	sources := map[owner]place{}
	for _, from := range m.departed {
		sources[ownerAt(old, from)] = from
		work.spend(8 * itemCost)
	}
	size := 0
	for _, to := range m.arrived {
		work.spend(8 * itemCost)
		who := ownerAt(now, to)
		from, ok := sources[who]
		if !ok {
			continue
		}
		delete(sources, who)
		value := old.Tables[from.table].Columns[from.column].Row(from.row)
		m.moves = append(m.moves, move{from, to, value})
		size += len(value)
	}
	m.values = reserve(work, m.values, size)
	for i := range m.moves {
		start := len(m.values)
		m.values = work.append(m.values, m.moves[i].value)
		m.moves[i].value = m.values[start:]
	}
}

func ownerAt(a *archive.Archive, at place) owner {
	t := a.Tables[at.table]
	return owner{t.IDs[at.row], t.Columns[at.column].Schema.Name}
}

// hasLargeRows reports whether a table has a column whose rows are, on average, worth a move.
func hasLargeRows(t *archive.Table) bool {
	for i := range t.Columns {
		if largeRows(t, i) {
			return true
		}
	}
	return false
}

func largeRows(t *archive.Table, column int) bool {
	c := &t.Columns[column]
	return len(t.IDs) > 0 && byRow(c) && len(c.Data)/len(t.IDs) >= minMove
}

// appendChangedIDs appends the rows that both lists have, and in which they differ.
func (d *differ) appendChangedIDs(rows []int, table int, was, is []archive.ID) []int {
	shared := min(len(was), len(is))
	for _, r := range d.suspects(table, IDs) {
		to := min(r.To, shared)
		for row := r.From; row < to; row++ {
			row += d.commonPrefix(wire.WordBytes(was[row:to]), wire.WordBytes(is[row:to])) / 8
			if row < to {
				rows = append(rows, row)
			}
		}
	}
	return rows
}

// appendPlaces appends the places of a table's large values in the given rows, and in all from tail on.
func (d *differ) appendPlaces(places []place, t *archive.Table, table int, rows []int, tail int) []place {
	for column := range t.Columns {
		if !largeRows(t, column) {
			continue
		}
		places = reserve(&d.meter, places, len(places)+len(rows)+max(len(t.IDs)-tail, 0))
		add := func(row int) {
			if len(t.Columns[column].Row(row)) >= minMove {
				places = append(places, place{table, column, row})
			}
			d.spend(itemCost)
		}
		for _, row := range rows {
			add(row)
		}
		for row := tail; row < len(t.IDs); row++ {
			add(row)
		}
	}
	return places
}

func (m *mover) appendMoves(dst []byte, work *meter) []byte {
	dst = wire.AppendInt(dst, len(m.moves))
	for _, mv := range m.moves {
		dst = appendPlace(dst, mv.from)
		dst = appendPlace(dst, mv.to)
		work.spend(2 * itemCost)
	}
	return dst
}

func appendPlace(dst []byte, at place) []byte {
	dst = wire.AppendInt(dst, at.table)
	dst = wire.AppendInt(dst, at.column)
	return wire.AppendInt(dst, at.row)
}

// end empties the mover, and lets go of its memory after a rare large patch.
func (m *mover) end() {
	const keepBytes, keepRows = 1 << 20, 1 << 12
	if cap(m.values) > keepBytes || len(m.departed)+len(m.arrived)+cap(m.rows) > keepRows {
		*m = mover{}
	}
	m.moves = m.moves[:0]
	m.values = m.values[:0]
	m.departed = m.departed[:0]
	m.arrived = m.arrived[:0]
}
