// Package patch turns one archive into the next: a [Shadow] writes patches and a [Player] applies
// them. Rows are compared by position, IDs included, so spawns, despawns and moves need no journal.
// The schemas are those of the lineage, and never change within it.
//
//	patch:  tick, whole u8, count of new prefab keys, the keys, table*
//	table:  role u8, count of columns, their positions among the schemas, new length, then
//	        unless the length is 0, which drops the table: changes to the IDs, and to each column
//	change: (count, rows skipped, rows)*, 0, the rows past the old length
//
// A row of variable size has its length before it. A whole patch first drops every table and key.
package patch

import (
	"encoding/binary"
	"slices"

	"github.com/cairn-ecs/cairn/internal/data/wire"
	"github.com/cairn-ecs/cairn/persist/archive"
)

// A Shadow is a copy of the last commit.
type Shadow struct {
	a      *archive.Archive
	spare  []*archive.Table
	whole  bool
	second half
}

// NewShadow returns a shadow that owns a.
func NewShadow(a *archive.Archive) *Shadow { return &Shadow{a: a} }

// Size returns the number of bytes in the shadow's rows.
func (s *Shadow) Size() int { return s.a.Size() }

// Forget makes the next patch a whole one, which needs none of those before it.
func (s *Shadow) Forget() { s.a.Tables, s.a.Prefabs, s.whole = nil, nil, true }

// Advance appends the patch that leads from the shadow to now, which has the same schemas and at
// least the same prefab keys, and makes the shadow equal to it. It reports whether anything but the
// tick differed. It cannot fail, and allocates only where a table grows.
func (s *Shadow) Advance(dst []byte, now *archive.Archive) (patch []byte, changed bool) {
	old := s.a
	old.Tick = now.Tick
	added := now.Prefabs[len(old.Prefabs):]
	changed, s.whole = s.whole, false
	dst = wire.AppendInt(wire.AppendBool(binary.AppendUvarint(dst, now.Tick), changed), len(added))
	for _, key := range added {
		dst = wire.AppendText(dst, key)
	}
	old.Prefabs = append(old.Prefabs, added...)

	start, was, next := len(dst), old.Tables, s.spare[:0]
	for _, t := range now.Tables {
		for len(was) > 0 && was[0].Compare(t) < 0 {
			dst, was = s.appendKey(dst, was[0], 0), was[1:]
		}
		var mine *archive.Table
		if len(was) > 0 && was[0].Compare(t) == 0 {
			mine, was = was[0], was[1:]
		} else {
			mine = &archive.Table{Role: t.Role, Columns: make([]archive.Column, len(t.Columns))}
			for i, c := range t.Columns {
				mine.Columns[i].Schema = c.Schema
			}
		}
		next = append(next, mine)
	}
	for _, t := range was {
		dst = s.appendKey(dst, t, 0)
	}
	dst = s.shareTables(dst, next, now.Tables)
	clear(old.Tables)
	old.Tables, s.spare = next, old.Tables
	return dst, changed || len(dst) > start || len(added) > 0
}

func (s *Shadow) appendKey(dst []byte, t *archive.Table, length int) []byte {
	dst = wire.AppendInt(append(dst, byte(t.Role)), len(t.Columns))
	for _, c := range t.Columns {
		i, _ := s.a.SchemaIndex(c.Schema.Name)
		dst = wire.AppendInt(dst, i)
	}
	return wire.AppendInt(dst, length)
}

func (s *Shadow) appendTables(dst []byte, old, now []*archive.Table) []byte {
	for i := range now {
		dst = s.appendTable(dst, old[i], now[i])
	}
	return dst
}

func (s *Shadow) appendTable(dst []byte, old, now *archive.Table) []byte {
	start, before, after := len(dst), len(old.IDs), len(now.IDs)
	dst = s.appendKey(dst, now, after)
	idle := len(dst) + 1 + len(now.Columns) // the length if no column has a change
	dst = appendIDs(dst, old, now)
	for i := range now.Columns {
		was, is := &old.Columns[i], &now.Columns[i]
		if size := is.Schema.Type.Size(); size >= 0 {
			dst, was.Data = appendFixed(dst, was.Data, is.Data, size)
		} else {
			dst = appendVariable(dst, was, is)
		}
	}
	if before == after && len(dst) == idle {
		return dst[:start]
	}
	return dst
}

func appendIDs(dst []byte, old, now *archive.Table) []byte {
	shared := min(len(old.IDs), len(now.IDs))
	was, is := wire.WordBytes(old.IDs[:shared]), wire.WordBytes(now.IDs[:shared])
	for done := 0; ; {
		from, to := nextRun(was, is, done, 8)
		if from == to {
			break
		}
		dst = wire.AppendWords(appendRun(dst, done, from, to), now.IDs[from:to])
		copy(old.IDs[from:to], now.IDs[from:to])
		done = to
	}
	old.IDs = append(old.IDs[:shared], now.IDs[shared:]...)
	return wire.AppendWords(append(dst, 0), now.IDs[shared:])
}

func appendRun(dst []byte, done, from, to int) []byte {
	return wire.AppendInt(wire.AppendInt(dst, to-from), from-done)
}

func appendFixed(dst, was, is []byte, size int) (patch, shadow []byte) {
	shared := min(len(was), len(is))
	for done := 0; size > 0; {
		from, to := nextRun(was[:shared], is[:shared], done, size)
		if from == to {
			break
		}
		rows := is[from*size : to*size]
		dst = append(appendRun(dst, done, from, to), rows...)
		copy(was[from*size:], rows)
		done = to
	}
	return append(append(dst, 0), is[shared:]...), append(was[:shared], is[shared:]...)
}

// nextRun returns the first run of differing rows at or after row done. It is empty if none differs.
func nextRun(was, is []byte, done, size int) (from, to int) {
	at := done*size + mismatch(was[done*size:], is[done*size:])
	if at == len(is) {
		return 0, 0
	}
	from = at / size
	to = from + 1
	for at = to * size; at < len(is) && differ(was[at:at+size], is[at:at+size]); at += size {
		to++
	}
	return from, to
}

func appendVariable(dst []byte, was, is *archive.Column) []byte {
	if len(was.Data) == len(is.Data) && mismatch(was.Data, is.Data) == len(is.Data) && len(was.Ends) == len(is.Ends) {
		return append(dst, 0) // rows are self-delimiting, so the same bytes are the same rows
	}
	shared := min(len(was.Ends), len(is.Ends))
	same := func(i int) bool { return string(was.Row(i)) == string(is.Row(i)) }
	for from, done := 0, 0; from < shared; from++ {
		if same(from) {
			continue
		}
		to := from + 1
		for to < shared && !same(to) {
			to++
		}
		dst = appendRows(appendRun(dst, done, from, to), is, from, to)
		from, done = to, to
	}
	dst = appendRows(append(dst, 0), is, shared, len(is.Ends))
	was.Data, was.Ends = append(was.Data[:0], is.Data...), append(was.Ends[:0], is.Ends...)
	return dst
}

func appendRows(dst []byte, c *archive.Column, from, to int) []byte {
	dst = slices.Grow(dst, len(c.Rows(from, to))+to-from)
	for i := from; i < to; i++ {
		dst = wire.AppendText(dst, c.Row(i))
	}
	return dst
}
