package binding

import (
	"slices"

	"github.com/cairn-ecs/cairn/internal/slot/patch"
	"github.com/cairn-ecs/cairn/internal/storage/raw"
	"github.com/cairn-ecs/cairn/persist/archive"
)

// Each snapshot reads one part in auditShare of the tracked bytes that should not have changed, and at least auditBytes.
// A value that is larger than that is read whole, and the next snapshots make up for it.
const (
	auditShare = 64
	auditBytes = 64 << 10
)

// An auditPosition is where the rolling audit goes on.
type auditPosition struct{ source, column, row int }

// chooseAudit gives the next few rows their turn. It goes by the sizes of the last snapshot's columns.
func (t *tracker) chooseAudit(all []*source) {
	t.credit = min(t.credit, 0) + max(trackedBytes(all)/auditShare, auditBytes)
	at := &t.audited
	if at.source >= len(all) {
		*at = auditPosition{}
	}
	for t.credit > 0 && at.source < len(all) {
		s := all[at.source]
		if s.tracked == nil || at.column >= len(s.Columns) {
			*at = auditPosition{source: at.source + 1}
			continue
		}
		c, size := &s.tracked.columns[at.column], len(s.Columns[at.column].Data)
		rows := min(s.tracked.before, len(s.tracked.ids))
		if !c.known || at.row >= rows || size == 0 {
			*at = auditPosition{source: at.source, column: at.column + 1}
			continue
		}
		rowSize := max(size/s.tracked.before, 1)
		count := min(t.credit/rowSize+1, rows-at.row)
		c.audit = patch.Range{From: at.row, To: at.row + count}
		t.credit -= count * rowSize
		at.row += count
	}
}

func trackedBytes(all []*source) (total int) {
	for _, s := range all {
		for i, bound := range s.bounds {
			if bound.isTracked() && len(s.IDs) > 0 {
				total += len(s.Columns[i].Data)
			}
		}
	}
	return total
}

// Audit compares the rows whose turn it is with the shadow that the last [Binding.Changes] is to be diffed against. It
// calls unannounced with the name of each type that differs there, and takes the whole of that type as written.
func (b *Binding) Audit(shadow *archive.Archive, unannounced func(name string, e archive.ID)) {
	for _, s := range b.tracker.tables {
		if s.tracked == nil || !slices.ContainsFunc(s.tracked.columns, func(c trackedColumn) bool { return c.audit.To > 0 }) {
			continue
		}
		at, found := slices.BinarySearchFunc(shadow.Tables, &s.Table, (*archive.Table).Compare)
		for i := range s.tracked.columns {
			c := &s.tracked.columns[i]
			if !found || !c.known {
				continue
			}
			old := shadow.Tables[at]
			if row := c.firstUnannounced(&old.Columns[i], &s.Columns[i], len(old.IDs)); row >= 0 {
				c.known = false
				s.bounds[i].Type.Writes.All = true
				unannounced(s.bounds[i].Schema.Name, s.IDs[row])
			}
		}
	}
}

// firstUnannounced returns an audited row that differs and is not among the changed, or -1.
func (c *trackedColumn) firstUnannounced(old, now *archive.Column, oldRows int) int {
	from, end := c.audit.From, min(c.audit.To, oldRows)
	for _, changed := range c.changed {
		if changed.From >= end {
			break
		}
		if row := firstDiffering(old, now, from, changed.From); row >= 0 {
			return row
		}
		from = max(from, changed.To)
	}
	return firstDiffering(old, now, from, end)
}

// firstDiffering returns the first of some rows that differs, or -1. A row shows where it ends, so the same bytes are the same rows.
func firstDiffering(old, now *archive.Column, from, to int) int {
	if from >= to || raw.EqualBytes(old.Rows(from, to), now.Rows(from, to)) {
		return -1
	}
	row := from
	for raw.EqualBytes(old.Row(row), now.Row(row)) {
		row++
	}
	return row
}
