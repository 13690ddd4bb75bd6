package binding

import (
	"errors"
	"slices"

	"github.com/cairn-ecs/cairn/internal/data/fault"
	"github.com/cairn-ecs/cairn/internal/slot/patch"
	"github.com/cairn-ecs/cairn/internal/storage"
	"github.com/cairn-ecs/cairn/internal/storage/raw"
	"github.com/cairn-ecs/cairn/persist/archive"
)

// A tracker spares a slot the reading of tracked types, as far as nothing was announced as written and no row has moved,
// and the reading of IDs where no row was taken away.
// It implements [patch.Hints].
type tracker struct {
	owner   *Keys     // of the slot whose shadow holds the last snapshot; nil if none is known to
	epoch   uint64    // of the world at that snapshot
	reading bool      // the snapshot under way is the tracker's
	encoded bool      // the view's columns are as the tracker's last snapshot left them
	tables  []*source // by the position of their tables in the snapshot
	byID    []*source // those of components, by the ID of the world's table

	audited auditPosition
	credit  int // how many more bytes the audit may read; it is negative after a large value
}

// A rowHistory tells whether the rows of a source still have their entities.
type rowHistory struct {
	noted    bool // the last snapshot set removals
	removals uint64
	kept     bool // no row has been taken away since
}

// tracked is the part of a source that is for its tracked columns.
type tracked struct {
	ids      []archive.ID  // as in the last snapshot
	moved    []patch.Range // rows whose IDs differ from those
	idsKnown bool          // the shadow has those, so only the moved rows need comparing
	before   int           // how many rows the last snapshot had
	columns  []trackedColumn
}

type trackedColumn struct {
	known   bool // only the rows below have changed
	written []int
	changed []patch.Range
	audit   patch.Range // rows that are read though they should not have changed
	memory  int64       // at least what its values refer to
}

// Changes is [Binding.Snapshot] for a slot that diffs each result against its shadow, with the hints. Unless exact, the rows
// of tracked types that the hints leave out may be stale.
func (b *Binding) Changes(keys *Keys, limits archive.Limits, exact bool) (*archive.Archive, patch.Hints, error) {
	w, t := b.World, &b.tracker
	trusts := !exact && t.owner == keys && t.epoch == w.Epoch
	t.owner = nil // in case of an error or a panic
	b.KeepMaps()
	b.updateSources()
	for _, s := range b.view.all {
		s.noteRemovals(trusts)
	}
	if slices.ContainsFunc(w.Types, func(ty *storage.Type) bool { return ty.Tracked }) {
		t.findChanges(b, trusts)
	}
	t.reading = true
	defer func() { t.reading = false }()
	a, err := b.Snapshot(keys, limits)
	if trusts && errors.Is(err, fault.ErrLimit) {
		return b.Changes(keys, limits, true) // Memory is overestimated where only some rows were read.
	}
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
	t.encoded = true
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
	case column == patch.IDs && t.tables[table].history.kept:
		return nil, true
	case s == nil:
		return nil, false
	case column == patch.IDs:
		return s.moved, s.idsKnown
	}
	return s.columns[column].changed, s.columns[column].known
}

func (s *source) noteRemovals(trusts bool) {
	var removals uint64
	switch {
	case s.table != nil:
		removals = s.table.Removals
	case s.Role.OnEntities():
		removals = s.bounds[0].Type.Set.Removals
	default:
		return
	}
	kept := trusts && s.history.noted && s.history.removals == removals
	s.history = rowHistory{noted: true, removals: removals, kept: kept}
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
	ids := s.worldIDs()
	tr.idsKnown = trusts
	tr.before = len(tr.ids)
	tr.moved = tr.moved[:0]
	shared := min(len(ids), len(tr.ids))
	if !s.history.kept {
		tr.findMoved(ids[:shared])
	}
	tr.ids = append(tr.ids[:shared], ids[shared:]...)
	for i, bound := range s.bounds {
		c := &tr.columns[i]
		c.known = trusts && bound.isTracked() && !bound.Type.Writes.All
		c.written = c.written[:0]
		c.audit = patch.Range{}
	}
}

func (tr *tracked) findMoved(ids []archive.ID) {
	for row := 0; row < len(ids); row++ {
		row += int(raw.Mismatch(raw.Of(&ids[row]), raw.Of(&tr.ids[row]), uintptr(8*(len(ids)-row))) / 8)
		if row < len(ids) {
			tr.moved = addRange(tr.moved, patch.Range{From: row, To: row + 1})
			tr.ids[row] = ids[row]
		}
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
