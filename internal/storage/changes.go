package storage

import (
	"math/bits"
	"reflect"

	"github.com/cairn-ecs/cairn/internal/storage/raw"
)

// Changes finds the entities of a query whose values differ from those of its last complete loop. It keeps a copy of
// each table, and compares row by row, so that a table in which nothing has moved is compared as blocks of memory.
type Changes struct {
	types    []watched
	epoch    uint64
	copies   map[*Table]*tableCopy
	round    uint64 // counts the calls of find
	spare    *found
	suspects []uint64           // a bit for each row of the table under way
	index    map[Entity]copyRow // of all the copies; nil until [Changes.has] needs it

	// These are find, advance and has. A query calls them as values, so that only a game which asks for
	// changes links them.
	findIn    func(*Query) *found
	advanceIn func(*World, *found)
	hasIn     func(*World, Entity) bool
}

// NewChanges returns changes that watch no type yet.
func NewChanges() *Changes {
	c := &Changes{}
	c.findIn = c.find
	c.advanceIn = c.advance
	c.hasIn = c.has
	return c
}

type watched struct {
	*Type
	exact bool // two values are the same just if their bytes are
	deep  bool // two values with the same bytes may differ
}

// A tableCopy is what the query saw of a table. Where it did not match a row, the ID is 0.
type tableCopy struct {
	ids      []Entity
	columns  []raw.Pointer // for each type, with the capacity of ids
	present  [][]bool      // for each type and row
	removals uint64        // the table's, when it was copied
	round    uint64        // the last in which the table was among the query's
}

// found is the result of a comparison.
type found struct {
	modified  []place            // in the order of the loop
	moved     []place            // rows that hold an unchanged entity, and another than their copy does
	unmatched []place            // rows whose copy has an entity, and that now have none that the query matches
	left      map[Entity]copyRow // the entities that are no longer in their rows
}

type copyRow struct {
	of  *tableCopy
	row int
}

// Watch adds a type to those that are compared.
func (c *Changes) Watch(ty *Type) {
	// What a transient value refers to may be anything, so only its own bytes are compared.
	deep := ty.deepValue()
	shallow := ty.Transient && !deep && !traitsOf(ty.Go).plain
	c.types = append(c.types, watched{Type: ty, exact: shallow || isExact(ty.Go), deep: deep})
}

// isExact reports whether every byte of a type is a part of its saved value.
func isExact(t reflect.Type) bool {
	switch t.Kind() {
	case reflect.Struct:
		size := uintptr(0)
		for _, i := range traitsOf(t).saved {
			if !isExact(t.Field(i).Type) {
				return false
			}
			size += t.Field(i).Type.Size()
		}
		return size == t.Size()
	case reflect.Array:
		return isExact(t.Elem())
	default:
		return t.Kind() != reflect.String && traitsOf(t).plain
	}
}

func (ty *watched) same(a, b raw.Pointer) bool {
	if !ty.deep && raw.Equal(a, b, ty.Size) {
		return true
	}
	return !ty.exact && ty.SameValue(a, b)
}

// find compares the query's tables with their copies, and changes none of those.
func (c *Changes) find(q *Query) *found {
	f := c.spare
	c.spare = nil // A loop within this one must not share it.
	if f == nil {
		f = &found{left: map[Entity]copyRow{}}
	}
	f.modified = f.modified[:0]
	f.moved = f.moved[:0]
	f.unmatched = f.unmatched[:0]
	f.left = emptied(f.left)
	c.prepare(q.World)
	c.round++
	for _, t := range q.tables {
		c.compareTable(q, t, f)
	}
	for _, seen := range c.copies {
		if seen.round != c.round { // Its table was dropped.
			seen.listRows(f.left, 0)
		}
	}
	if len(f.left) > 0 {
		c.dropUnchangedArrivals(q.World, f)
	}
	return f
}

// prepare comes before any comparison. After a load, nothing has been seen.
func (c *Changes) prepare(w *World) {
	if c.copies == nil || c.epoch != w.Epoch {
		c.copies = map[*Table]*tableCopy{}
		c.index = nil
		c.epoch = w.Epoch
	}
	c.gatherEdges()
}

// has reports whether find would list an entity that the query matches.
func (c *Changes) has(w *World, e Entity) bool {
	c.prepare(w)
	r := w.Find(e)
	if seen := c.copies[w.Tables[r.Table]]; seen != nil && int(r.Row) < len(seen.ids) && seen.ids[r.Row] == e {
		return !c.unchanged(e, copyRow{seen, int(r.Row)})
	}
	if c.index == nil {
		c.index = map[Entity]copyRow{}
		for _, seen := range c.copies {
			seen.listRows(c.index, 0)
		}
	}
	old, wasSeen := c.index[e]
	return !wasSeen || !c.unchanged(e, old)
}

func (c *Changes) gatherEdges() {
	for i := range c.types {
		c.types[i].GatherEdges()
	}
}

// listRows adds to a map the entities from a row on.
func (seen *tableCopy) listRows(into map[Entity]copyRow, from int) {
	for row := from; row < len(seen.ids); row++ {
		if e := seen.ids[row]; e != 0 {
			into[e] = copyRow{seen, row}
		}
	}
}

func (c *Changes) compareTable(q *Query, t *Table, f *found) {
	seen := c.copies[t]
	if seen == nil {
		if len(t.IDs) == 0 {
			return
		}
		seen = &tableCopy{columns: make([]raw.Pointer, len(c.types)), present: make([][]bool, len(c.types))}
		c.copies[t] = seen
	}
	seen.round = c.round
	row := 0
	if !q.rowWise && c.bytesTell() {
		row = min(len(t.IDs), len(seen.ids))
		c.compareColumns(q, t, seen, row, f)
	}
	for ; row < len(t.IDs); row++ {
		c.compareRow(q, t, seen, row, f)
	}
	seen.listRows(f.left, len(t.IDs))
}

// bytesTell reports whether a row whose bytes are the same is unchanged.
func (c *Changes) bytesTell() bool {
	for i := range c.types {
		if c.types[i].deep || inSet(c.types[i].Type) {
			return false
		}
	}
	return true
}

// compareColumns compares the first rows of a table as blocks of memory, and looks only at those that differ.
func (c *Changes) compareColumns(q *Query, t *Table, seen *tableCopy, rows int, f *found) {
	if rows == 0 {
		return
	}
	c.suspects = append(c.suspects[:0], make([]uint64, (rows+63)/64)...)
	certain := true // a suspect is modified
	if seen.removals != t.Removals {
		certain = false
		c.suspectDiffering(raw.Of(&t.IDs[0]), raw.Of(&seen.ids[0]), entityLayout.Size, rows)
	}
	for i := range c.types {
		ty := &c.types[i]
		if base := ty.Base(t.ID); base != nil {
			certain = certain && ty.exact
			c.suspectDiffering(base, seen.columns[i], ty.Size, rows)
		}
	}
	for i, word := range c.suspects {
		for ; word != 0; word &= word - 1 {
			row := 64*i + bits.TrailingZeros64(word)
			if certain {
				f.modified = append(f.modified, placeOf(t.ID, row))
			} else {
				c.compareRow(q, t, seen, row, f)
			}
		}
	}
}

// suspectDiffering adds to the suspects the rows whose bytes differ in two columns.
func (c *Changes) suspectDiffering(a, b raw.Pointer, size uintptr, rows int) {
	end := size * uintptr(rows)
	for at := uintptr(0); at < end; {
		at += raw.Mismatch(raw.Add(a, at), raw.Add(b, at), end-at)
		if at == end {
			return
		}
		row := at / size
		c.suspects[row/64] |= 1 << (row % 64)
		at = (row + 1) * size
	}
}

func (c *Changes) compareRow(q *Query, t *Table, seen *tableCopy, row int, f *found) {
	var now, was Entity
	if e := t.IDs[row]; !q.rowWise || q.acceptsRow(e) {
		now = e
	}
	if row < len(seen.ids) {
		was = seen.ids[row]
	}
	at := placeOf(t.ID, row)
	switch {
	case now == 0 && was != 0:
		f.unmatched = append(f.unmatched, at)
	case now == 0:
	case now != was || !c.unchanged(now, copyRow{seen, row}):
		f.modified = append(f.modified, at)
	}
	if was != 0 && was != now {
		f.left[was] = copyRow{seen, row}
	}
}

func (c *Changes) unchanged(e Entity, old copyRow) bool {
	for i := range c.types {
		ty := &c.types[i]
		value := ty.Get(e)
		present := value != nil
		if present != old.of.present[i][old.row] {
			return false
		}
		if present && !ty.same(value, ty.At(old.of.columns[i], old.row)) {
			return false
		}
	}
	return true
}

// dropUnchangedArrivals takes out of the modified rows those whose entity has only moved there.
func (c *Changes) dropUnchangedArrivals(w *World, f *found) {
	modified := f.modified[:0]
	for _, at := range f.modified {
		e := w.Tables[at.table()].IDs[at.row()]
		if old, ok := f.left[e]; ok && c.unchanged(e, old) {
			f.moved = append(f.moved, at)
		} else {
			modified = append(modified, at)
		}
	}
	f.modified = modified
}

// advance brings the copies up to date after a complete loop, before its queued changes are applied. It copies only
// the rows that were found, so the loop's writes to those do not count, and its writes to any other do.
func (c *Changes) advance(w *World, f *found) {
	c.gatherEdges()
	c.index = nil
	for t, seen := range c.copies {
		if t.ID == 0 {
			delete(c.copies, t)
		} else {
			c.resize(seen, len(t.IDs))
			seen.removals = t.Removals
		}
	}
	for _, at := range f.unmatched {
		c.copies[w.Tables[at.table()]].ids[at.row()] = 0
	}
	for _, places := range [...][]place{f.moved, f.modified} {
		var t *Table
		var seen *tableCopy
		for _, at := range places {
			if t == nil || t.ID != at.table() {
				t = w.Tables[at.table()]
				seen = c.copies[t]
			}
			c.copyRow(seen, at.row(), t.IDs[at.row()])
		}
	}
	c.spare = f
}

func (c *Changes) resize(seen *tableCopy, rows int) {
	old := len(seen.ids)
	if rows > cap(seen.ids) {
		seen.ids = grownIDs(seen.ids, rows-old)
		for i := range c.types {
			seen.columns[i] = c.types[i].Regrow(seen.columns[i], old, cap(seen.ids))
			seen.present[i] = append(seen.present[i], make([]bool, cap(seen.ids)-len(seen.present[i]))...)
		}
	}
	if rows < old {
		clear(seen.ids[rows:])
		for i := range c.types {
			c.types[i].Release(c.types[i].At(seen.columns[i], rows), old-rows)
		}
	}
	seen.ids = seen.ids[:rows]
}

func (c *Changes) copyRow(seen *tableCopy, row int, e Entity) {
	seen.ids[row] = e
	for i := range c.types {
		ty := &c.types[i]
		value := ty.Get(e)
		seen.present[i][row] = value != nil
		if value == nil {
			continue
		}
		if to := ty.At(seen.columns[i], row); ty.deep {
			ty.copyValues(to, value, 1)
		} else {
			ty.Copy(to, value)
		}
	}
}
