package binding

import (
	"bytes"
	"slices"

	"github.com/cairn-ecs/cairn/internal/slot/patch"
	"github.com/cairn-ecs/cairn/persist/archive"
)

// Each snapshot reads one part in auditShare of the tracked values that should not have changed, and at least auditValues.
const (
	auditShare  = 64
	auditValues = 4096
)

// chooseAudit gives the next few rows their turn.
func (t *tracker) chooseAudit(all []*source) {
	total := 0
	for _, s := range all {
		if s.tracked != nil {
			total += len(s.tracked.ids) * len(s.bounds)
		}
	}
	at := &t.audited
	if at.source >= len(all) {
		*at = auditPosition{}
	}
	for left := max(total/auditShare, auditValues); left > 0 && at.source < len(all); {
		s := all[at.source].tracked
		if s == nil || at.column >= len(s.columns) {
			*at = auditPosition{source: at.source + 1}
			continue
		}
		c := &s.columns[at.column]
		if !c.known || at.row >= len(s.ids) {
			*at = auditPosition{source: at.source, column: at.column + 1}
			continue
		}
		c.audit = patch.Range{From: at.row, To: min(at.row+left, len(s.ids))}
		if schema := all[at.source].Columns[at.column].Schema; schema.Type.Size() < 0 {
			c.audit.To = len(s.ids) // The column is encoded whole in any case.
		}
		left -= c.audit.To - c.audit.From
		at.row = c.audit.To
	}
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
	changed := c.changed
	for row := c.audit.From; row < min(c.audit.To, oldRows); row++ {
		if bytes.Equal(old.Row(row), now.Row(row)) {
			continue
		}
		for len(changed) > 0 && changed[0].To <= row {
			changed = changed[1:]
		}
		if len(changed) == 0 || changed[0].From > row {
			return row
		}
	}
	return -1
}
