package storage

import (
	"slices"
	"unsafe"
)

// MaxTerms is how many values one query can yield.
const MaxTerms = 8

// A Query finds entities by the types that they have, in runs of contiguous rows.
type Query struct {
	World    *World
	Terms    []*Type // the values to yield; each is also in With unless it is optional
	With     []*Type
	Without  []*Type
	AnyOf    [][]*Type
	tables   []*Table // those that can match, sorted
	matches  []bool   // by table ID
	rowWise  bool     // a sparse set takes part, so that rows of one table differ
	oneByOne bool     // a term is in a sparse set, so that no two rows are contiguous
}

// A Cursor is a position in a query, and the run of rows there.
type Cursor struct {
	IDs  []Entity
	Base [MaxTerms]unsafe.Pointer // nil for an optional term that is absent

	absent     bool     // some optional term is
	rest       []Entity // of a run that NextRows gives row by row
	table, row int
	driver     *Set // if not nil, the loop goes over this and not over tables
}

// Begin starts a loop, which the caller must end with [World.EndLoop]. c must be zero.
func (q *Query) Begin(c *Cursor) {
	w := q.World
	q.update()
	w.Depth++
	if !q.rowWise {
		return
	}
	// The smallest side drives. Sizes are saved state, so a loaded world makes the same choice.
	least := 0
	for _, t := range q.tables {
		least += len(t.IDs)
	}
	for _, ty := range q.With {
		if ty.Role != Component && len(ty.Set.IDs) < least {
			c.driver, least = &ty.Set, len(ty.Set.IDs)
		}
	}
}

func (q *Query) update() {
	if len(q.matches) < len(q.World.Tables) {
		q.refresh()
	}
}

// Count returns the number of entities that a loop would visit.
func (q *Query) Count() (n int) {
	if q.update(); !q.rowWise {
		for _, t := range q.tables {
			n += len(t.IDs)
		}
		return n
	}
	var c Cursor
	for q.Begin(&c); q.Next(&c); {
		n += len(c.IDs)
	}
	q.World.Depth--
	return n
}

// First moves a zero cursor to the first run, and returns the first entity there, or 0.
func (q *Query) First(c *Cursor) Entity {
	q.Begin(c)
	q.World.Depth--
	if !q.Next(c) {
		return 0
	}
	return c.IDs[0]
}

// Contains reports whether a loop would visit e.
func (q *Query) Contains(e Entity) bool {
	r := q.World.Find(e)
	return r != nil && q.acceptsRow(q.World.Tables[r.Table], e)
}

// Accepts reports whether a living entity with the types that has reports would be visited.
func (q *Query) Accepts(has func(*Type) bool) bool { return q.accepts(has, has) }

// Types returns every type that the query mentions.
func (q *Query) Types() []*Type {
	return slices.Concat(q.Terms, q.With, q.Without, slices.Concat(q.AnyOf...))
}

func (q *Query) refresh() {
	sparse := func(ty *Type) bool { return ty.Role != Component }
	q.oneByOne = slices.ContainsFunc(q.Terms, sparse)
	q.rowWise = slices.ContainsFunc(q.Types(), sparse)
	for _, t := range q.World.Tables[len(q.matches):] {
		may := func(ty *Type) bool { return sparse(ty) || t.Has(ty) }
		ok := t.ID != 0 && q.accepts(may, t.Has)
		if q.matches = append(q.matches, ok); ok {
			q.tables = append(q.tables, t)
		}
	}
	slices.SortFunc(q.tables, (*Table).Compare)
}

// accepts applies the filters to something that may have some types, and surely has some.
func (q *Query) accepts(may, surely func(*Type) bool) bool {
	for _, ty := range q.With {
		if !may(ty) {
			return false
		}
	}
	for _, group := range q.AnyOf {
		if !slices.ContainsFunc(group, may) {
			return false
		}
	}
	return !slices.ContainsFunc(q.Without, surely)
}

func (q *Query) acceptsRow(t *Table, e Entity) bool {
	has := func(ty *Type) bool { return t.Has(ty) || ty.Set.Row(e) >= 0 }
	return q.accepts(has, has)
}

// Next moves to the next run, and reports whether there is one.
func (q *Query) Next(c *Cursor) bool {
	if c.driver != nil {
		return q.nextOfSet(c)
	}
	for ; c.table < len(q.tables); c.table, c.row = c.table+1, 0 {
		t := q.tables[c.table]
		from, to := c.row, len(t.IDs)
		if q.rowWise {
			for from < to && !q.acceptsRow(t, t.IDs[from]) {
				from++
			}
			to = min(from+1, to)
			for !q.oneByOne && to < len(t.IDs) && q.acceptsRow(t, t.IDs[to]) {
				to++
			}
		}
		if from < to {
			c.row = to
			q.fill(c, t, from, to)
			return true
		}
	}
	return false
}

// NextRows is Next for a loop that adds a row's offset to every base. A nil base must stay nil, so a
// run that lacks an optional term comes one row at a time. Other loops then need no test or multiplication.
func (q *Query) NextRows(c *Cursor) bool {
	if len(c.rest) == 0 {
		found := q.Next(c)
		if found && c.absent {
			c.IDs, c.rest = c.IDs[:1], c.IDs[1:]
		}
		return found
	}
	c.IDs, c.rest = c.rest[:1], c.rest[1:]
	for i, ty := range q.Terms {
		if c.Base[i] != nil {
			c.Base[i] = ty.At(c.Base[i], 1)
		}
	}
	return true
}

func (q *Query) nextOfSet(c *Cursor) bool {
	for c.row < len(c.driver.IDs) {
		e := c.driver.IDs[c.row]
		c.row++
		r := &q.World.Records[e.Index()]
		if t := q.World.Tables[r.Table]; q.matches[r.Table] && q.acceptsRow(t, e) {
			q.fill(c, t, int(r.Row), int(r.Row)+1)
			return true
		}
	}
	return false
}

func (q *Query) fill(c *Cursor, t *Table, from, to int) {
	c.IDs, c.absent = t.IDs[from:to:to], false
	for i, ty := range q.Terms {
		if t.Has(ty) {
			c.Base[i] = ty.At(ty.Bases[t.ID], from)
		} else if row := ty.Set.Row(c.IDs[0]); row >= 0 {
			c.Base[i] = ty.At(ty.Set.Base, row)
		} else {
			c.Base[i], c.absent = nil, true
		}
	}
}
