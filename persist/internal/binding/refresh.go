package binding

import (
	"math"

	"github.com/cairn-ecs/cairn/internal/slot/patch"
	"github.com/cairn-ecs/cairn/internal/storage/raw"
	"github.com/cairn-ecs/cairn/persist/archive"
	"github.com/cairn-ecs/cairn/persist/internal/govalue"
)

// A refresher brings the encoding of a tracked column up to date, by encoding only some of its rows.
type refresher struct {
	ranges []patch.Range  // the rows to encode, sorted
	fresh  archive.Column // those rows, one after the other
	spare  archive.Column
}

// refreshes reports whether the view has a column's last encoding, and the tracker knows how that differs.
func (t *tracker) refreshes(s *source, column int) bool {
	return t.reading && t.encoded && s.tracked != nil && s.tracked.columns[column].known && !s.bounds[column].viewable()
}

func (b *Binding) refreshColumn(s *source, column int, base raw.Pointer, keys *Keys) error {
	r, encoder := &b.view.refresher, &b.view.encoder
	bound, tracked := s.bounds[column], &s.tracked.columns[column]
	shared := min(s.tracked.before, len(s.IDs))
	r.chooseRows(tracked, shared, len(s.IDs))
	r.fresh = archive.Column{Schema: bound.Schema, Data: r.fresh.Data[:0], Ends: r.fresh.Ends[:0]}
	count := 0
	for _, rows := range r.ranges {
		if row, err := encoder.AppendRows(&r.fresh, bound.Plan, bound.Type.At(base, rows.From), rows.To-rows.From); err != nil {
			return govalue.Locate(err, bound.Schema.Name, s.Role, s.IDs[rows.From+row])
		}
		count += rows.To - rows.From
	}
	keys.remapper.Column(&r.fresh, count)
	b.scrub(&r.fresh, count)
	r.merge(&s.Columns[column], shared)
	if int64(len(s.Columns[column].Data)) > math.MaxUint32 {
		return govalue.Locate(govalue.ColumnTooLarge(), bound.Schema.Name, s.Role, 0)
	}
	return nil
}

// chooseRows lists those of the shared rows that have changed or are audited, and then the new ones as a range apart.
func (r *refresher) chooseRows(c *trackedColumn, shared, all int) {
	r.ranges = r.ranges[:0]
	add := func(rows patch.Range) {
		rows.To = min(rows.To, shared)
		if rows.From < rows.To {
			r.ranges = addRange(r.ranges, rows)
		}
	}
	audit := c.audit
	for _, rows := range c.changed {
		if audit.From <= rows.From {
			add(audit)
			audit = patch.Range{}
		}
		add(rows)
	}
	add(audit)
	if shared < all {
		r.ranges = append(r.ranges, patch.Range{From: shared, To: all})
	}
}

// merge puts the fresh rows into a column, of which it keeps the others among the shared rows.
func (r *refresher) merge(c *archive.Column, shared int) {
	c.Data = c.Data[:len(c.Rows(0, shared))]
	if c.Schema.Type.Size() < 0 {
		c.Ends = c.Ends[:shared]
	}
	next := 0 // in fresh
	for i, rows := range r.ranges {
		n := rows.To - rows.From
		if rows.From == shared || !sameLengths(c, rows.From, &r.fresh, next, n) {
			r.rebuild(c, r.ranges[i:], next, shared)
			return
		}
		copy(c.Rows(rows.From, rows.To), r.fresh.Rows(next, next+n))
		next += n
	}
}

// rebuild is the rest of merge, from the first range that shifts the rows after it.
func (r *refresher) rebuild(c *archive.Column, ranges []patch.Range, next, shared int) {
	first := ranges[0].From
	r.spare = archive.Column{Schema: c.Schema, Data: r.spare.Data[:0], Ends: r.spare.Ends[:0]}
	done := first
	for _, rows := range ranges {
		n := rows.To - rows.From
		appendRows(&r.spare, c, done, rows.From)
		appendRows(&r.spare, &r.fresh, next, next+n)
		next += n
		done = rows.To
	}
	if done < shared {
		appendRows(&r.spare, c, done, shared)
		done = shared
	}
	c.Data = c.Data[:len(c.Rows(0, first))]
	if c.Schema.Type.Size() < 0 {
		c.Ends = c.Ends[:first]
	}
	appendRows(c, &r.spare, 0, done-first)
}

func sameLengths(a *archive.Column, aFirst int, b *archive.Column, bFirst, n int) bool {
	if a.Schema.Type.Size() >= 0 {
		return true
	}
	for i := range n {
		if len(a.Row(aFirst+i)) != len(b.Row(bFirst+i)) {
			return false
		}
	}
	return true
}

func appendRows(dst, src *archive.Column, from, to int) {
	if src.Schema.Type.Size() < 0 {
		shift := uint32(len(dst.Data) - len(src.Rows(0, from)))
		for _, end := range src.Ends[from:to] {
			dst.Ends = append(dst.Ends, end+shift)
		}
	}
	dst.Data = append(dst.Data, src.Rows(from, to)...)
}
