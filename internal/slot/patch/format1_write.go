package patch

import (
	"encoding/binary"
	"slices"

	"github.com/cairn-ecs/cairn/internal/data/wire"
	"github.com/cairn-ecs/cairn/persist/archive"
)

// Advance appends the patch of format 1 that leads from the shadow to now, which has the same schemas
// and at least the same prefab keys, and makes the shadow equal to it. It reports whether anything but
// the tick differed. It cannot fail, and allocates only where a table grows.
func (s *Shadow) Advance(dst []byte, now *archive.Archive) (patch []byte, changed bool) {
	old := s.a
	added := now.Prefabs[len(old.Prefabs):]
	dst = binary.AppendUvarint(dst, now.Tick)
	dst = wire.AppendBool(dst, s.whole)
	dst = appendTexts(dst, added)

	start := len(dst)
	s.pairTables(now)
	for _, i := range s.dropped {
		dst = s.appendKey(dst, old.Tables[i], 0)
	}
	for i, t := range now.Tables {
		dst = s.appendTable1(dst, s.next[i], t)
	}
	changed = s.whole || len(added) > 0 || len(dst) > start

	s.adoptTables()
	old.Tick = now.Tick
	old.Prefabs = append(old.Prefabs, added...)
	s.whole = false
	s.hashed = false
	return dst, changed
}

func (s *Shadow) appendTable1(dst []byte, old, now *archive.Table) []byte {
	start := len(dst)
	before, after := len(old.IDs), len(now.IDs)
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
	dst = append(dst, 0)
	dst = append(dst, is[shared:]...)
	return dst, append(was[:shared], is[shared:]...)
}

// nextRun returns the first run of differing rows at or after row done. It is empty if none differs.
func nextRun(was, is []byte, done, size int) (from, to int) {
	at := done*size + mismatch(was[done*size:], is[done*size:])
	if at == len(is) {
		return 0, 0
	}
	from = at / size
	to = from + 1
	for at = to * size; at < len(is) && rowsDiffer(was[at:at+size], is[at:at+size]); at += size {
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
		from = to
		done = to
	}
	dst = appendRows(append(dst, 0), is, shared, len(is.Ends))
	was.Data = append(was.Data[:0], is.Data...)
	was.Ends = append(was.Ends[:0], is.Ends...)
	return dst
}

func appendRows(dst []byte, c *archive.Column, from, to int) []byte {
	dst = slices.Grow(dst, len(c.Rows(from, to))+to-from)
	for i := from; i < to; i++ {
		dst = wire.AppendText(dst, c.Row(i))
	}
	return dst
}

// rowsDiffer compares two rows of the same length. A changed row usually differs in its first word.
func rowsDiffer(a, b []byte) bool {
	if len(a) >= 8 && word(a, 0) != word(b, 0) {
		return true
	}
	return mismatch(a, b) < len(a)
}
