package binding

import (
	"slices"

	"github.com/cairn-ecs/cairn/internal/slot/patch"
	"github.com/cairn-ecs/cairn/internal/storage"
	"github.com/cairn-ecs/cairn/internal/storage/raw"
	"github.com/cairn-ecs/cairn/persist/archive"
)

// A tracker spares a slot the reading of tracked types, as far as nothing was announced as written and no row has moved.
// It implements [patch.Hints].
type tracker struct {
	owner  *Keys     // of the slot whose shadow holds the last snapshot; nil if none is known to
	epoch  uint64    // of the world at that snapshot
	trusts bool      // the snapshot under way may leave rows unread
	tables []*source // by the position of their tables in the snapshot
	byID   []*source // those of components, by the ID of the world's table

	audited auditPosition
}

// An auditPosition is where the rolling audit goes on.
type auditPosition struct{ source, column, row int }

// tracked is the part of a source that is for its tracked columns.
type tracked struct {
	ids      []archive.ID  // as in the last snapshot
	moved    []patch.Range // rows whose IDs differ from those
	idsKnown bool          // the shadow has those, so only the moved rows need comparing
	resized  bool
	columns  []trackedColumn
}

type trackedColumn struct {
	known   bool // only the rows below have changed
	written []int
	changed []patch.Range
	audit   patch.Range // rows that are read though they should not have changed
	memory  int64       // that its values took when they were last encoded
}

// Changes is [Binding.Snapshot] for a slot that diffs each result against its shadow, with the hints. Unless exact, the rows
// of tracked types that the hints leave out may be stale. The hints are nil if the world tracks no type.
func (b *Binding) Changes(keys *Keys, limits archive.Limits, exact bool) (*archive.Archive, patch.Hints, error) {
	w, t := b.World, &b.tracker
	if !slices.ContainsFunc(w.Types, func(ty *storage.Type) bool { return ty.Tracked }) {
		a, err := b.Snapshot(keys, limits)
		return a, nil, err
	}
	trusts := !exact && t.owner == keys && t.epoch == w.Epoch
	t.owner = nil // in case of an error or a panic
	b.updateSources()
	t.findChanges(b, trusts)
	t.trusts = true
	defer func() { t.trusts = false }()
	a, err := b.Snapshot(keys, limits)
	if err != nil {
		return nil, nil, err
	}
	t.tables = t.tables[:0]
	for _, s := range b.view.all {
		if len(s.IDs) > 0 {
			t.tables = append(t.tables, s)
		}
	}
	t.owner = keys
	t.epoch = w.Epoch
	w.Track()
	return a, t, nil
}

// Distrust is for a slot that does not diff the result of [Binding.Changes] after all.
func (b *Binding) Distrust() { b.tracker.owner = nil }

// Changed implements [patch.Hints].
func (t *tracker) Changed(table, column int) ([]patch.Range, bool) {
	s := t.tables[table].tracked
	switch {
	case s == nil:
		return nil, false
	case column == patch.IDs:
		return s.moved, s.idsKnown
	}
	return s.columns[column].changed, s.columns[column].known
}

func (bound *Bound) isTracked() bool { return bound.Type != nil && bound.Type.Tracked }

// worldIDs returns the IDs of a source with a tracked type.
func (s *source) worldIDs() []archive.ID {
	switch {
	case s.table != nil:
		return archiveIDs(s.table.IDs)
	case s.Role == archive.Resource:
		return resourceIDs
	}
	return archiveIDs(s.bounds[0].Type.Set.IDs)
}

func (t *tracker) findChanges(b *Binding, trusts bool) {
	t.byID = append(t.byID[:0], make([]*source, len(b.World.Tables))...)
	for _, s := range b.view.all {
		if !slices.ContainsFunc(s.bounds, (*Bound).isTracked) {
			continue
		}
		first := s.tracked == nil
		if first {
			s.tracked = &tracked{columns: make([]trackedColumn, len(s.bounds))}
		}
		s.tracked.begin(s, trusts && !first)
		if s.table != nil {
			t.byID[s.table.ID] = s
		} else if s.tracked.columns[0].known {
			b.World.EachWritten(s.bounds[0].Type, func(_ uint32, row int) { s.tracked.columns[0].note(row) })
		}
	}
	for _, ty := range b.World.Types {
		if trusts && ty.Tracked && ty.Role == storage.Component && !ty.Writes.All {
			t.noteWrites(b, ty)
		}
	}
	t.chooseAudit(b.view.all)
	for _, s := range b.view.all {
		if s.tracked != nil {
			s.tracked.finish()
		}
	}
}

func (t *tracker) noteWrites(b *Binding, ty *storage.Type) {
	var column *trackedColumn
	var last uint32
	b.World.EachWritten(ty, func(table uint32, row int) {
		if table != last {
			last = table
			column = nil
			if i := slices.Index(b.World.Tables[table].Types, ty); i >= 0 {
				column = &t.byID[table].tracked.columns[i]
			}
		}
		if column != nil {
			column.note(row)
		}
	})
}

func (c *trackedColumn) note(row int) { c.written = append(c.written, row) }

// begin finds the rows that have moved.
func (tr *tracked) begin(s *source, trusts bool) {
	const block = 128
	ids := s.worldIDs()
	tr.idsKnown = trusts
	tr.resized = len(ids) != len(tr.ids)
	tr.moved = tr.moved[:0]
	shared := min(len(ids), len(tr.ids))
	for from := 0; from < shared; from += block {
		to := min(from+block, shared)
		if raw.Equal(raw.Of(&ids[from]), raw.Of(&tr.ids[from]), uintptr(8*(to-from))) {
			continue
		}
		for row := from; row < to; row++ {
			if ids[row] != tr.ids[row] {
				tr.moved = addRange(tr.moved, patch.Range{From: row, To: row + 1})
				tr.ids[row] = ids[row]
			}
		}
	}
	tr.ids = append(tr.ids[:shared], ids[shared:]...)
	for i, bound := range s.bounds {
		c := &tr.columns[i]
		c.known = trusts && bound.isTracked() && !bound.Type.Writes.All
		c.written = c.written[:0]
		c.audit = patch.Range{}
	}
}

// addRange appends a range that starts no earlier than the last.
func addRange(ranges []patch.Range, r patch.Range) []patch.Range {
	if last := len(ranges) - 1; last >= 0 && r.From <= ranges[last].To {
		ranges[last].To = max(ranges[last].To, r.To)
		return ranges
	}
	return append(ranges, r)
}

// finish merges, for each column, the rows that were written and those that have moved.
func (tr *tracked) finish() {
	for i := range tr.columns {
		c := &tr.columns[i]
		c.changed = c.changed[:0]
		if !c.known {
			continue
		}
		slices.Sort(c.written)
		moved := tr.moved
		for _, row := range c.written {
			for len(moved) > 0 && moved[0].From <= row {
				c.changed = addRange(c.changed, moved[0])
				moved = moved[1:]
			}
			c.changed = addRange(c.changed, patch.Range{From: row, To: row + 1})
		}
		for _, r := range moved {
			c.changed = addRange(c.changed, r)
		}
	}
}

// unchanged reports whether a column's last encoding can stand.
func (t *tracker) unchanged(s *source, column int) bool {
	if !t.trusts || s.tracked == nil {
		return false
	}
	c := &s.tracked.columns[column]
	return c.known && len(c.changed) == 0 && !s.tracked.resized && c.audit.To == 0 && !s.Columns[column].Schema.Type.Holds(archive.Prefab)
}
