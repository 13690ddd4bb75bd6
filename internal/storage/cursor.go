package storage

import (
	"slices"

	"github.com/cairn-ecs/cairn/internal/storage/raw"
)

// A place is a row of a table. The table's ID is in the high half.
type place uint64

func placeOf(table uint32, row int) place { return place(table)<<32 | place(row) }

func (p place) table() uint32 { return uint32(p >> 32) }

func (p place) row() int { return int(uint32(p)) }

// A walk is a way to find the rows of a query.
type walk uint8

const (
	wholeTables  walk = iota
	eachRow           // of the tables, testing the sparse sets
	eachOfSet         // the rows of the smallest set that is required; then eachRow for the transient entities
	aroundPlaces      // whole tables, but for a few rows
	onlyPlaces        // the rows that are modified
)

// A Cursor is a position in a query, and the run of rows there.
type Cursor struct {
	IDs  []Entity
	Base [MaxTerms]raw.Pointer // nil for an optional term that is absent

	absent     bool     // the run lacks an optional term
	rest       []Entity // of a run that NextRows gives row by row
	walk       walk
	table, row int
	driver     *Set
	places     []place
	written    []*Type
	found      *found // of a loop that is to advance the query's changes
}

// Next moves to the next run, and reports whether there is one.
func (q *Query) Next(c *Cursor) bool {
	switch c.walk {
	case eachOfSet:
		return q.nextOfSet(c)
	case onlyPlaces:
		return q.nextPlace(c)
	default:
	}
	for c.table < len(q.tables) {
		t := q.tables[c.table]
		from, to := c.row, len(t.IDs)
		if c.walk == eachRow {
			from, to = q.acceptedRun(t, from)
		} else if c.walk == aroundPlaces && from < to {
			from, to = runAround(c.places, t, from)
		}
		if from < to {
			c.row = to
			q.fill(c, t, from, to)
			return true
		}
		c.table++
		c.row = 0
	}
	return false
}

// acceptedRun returns the next run of a table's rows that the sparse sets accept.
func (q *Query) acceptedRun(t *Table, from int) (int, int) {
	for from < len(t.IDs) && !q.acceptsRow(t.IDs[from]) {
		from++
	}
	to := min(from+1, len(t.IDs))
	for !q.oneByOne && to < len(t.IDs) && q.acceptsRow(t.IDs[to]) {
		to++
	}
	return from, to
}

// runAround returns the next run of a table's rows that are not among the sorted places.
func runAround(places []place, t *Table, from int) (int, int) {
	i, _ := slices.BinarySearch(places, placeOf(t.ID, from))
	for ; i < len(places) && places[i].table() == t.ID; i++ {
		row := places[i].row()
		if row > from {
			return from, row
		}
		from = row + 1
	}
	return from, len(t.IDs)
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
		if r := &q.World.Records[e.Index()]; q.matches[r.Table] && q.acceptsRow(e) {
			q.fill(c, q.World.Tables[r.Table], int(r.Row), int(r.Row)+1)
			return true
		}
	}
	c.walk = eachRow
	c.table = q.saved
	c.row = 0
	return q.Next(c)
}

// nextPlace joins neighbouring places into runs. After the last, the loop is complete.
func (q *Query) nextPlace(c *Cursor) bool {
	if len(c.places) == 0 {
		if c.found != nil {
			q.Changes.advanceIn(q.World, c.found)
			c.found = nil
		}
		return false
	}
	first, n := c.places[0], 1
	for !q.oneByOne && n < len(c.places) && c.places[n] == first+place(n) {
		n++
	}
	c.places = c.places[n:]
	q.fill(c, q.World.Tables[first.table()], first.row(), first.row()+n)
	return true
}

func (q *Query) fill(c *Cursor, t *Table, from, to int) {
	c.IDs = t.IDs[from:to:to]
	c.absent = false
	for _, ty := range c.written {
		q.World.Yielded(ty, c.IDs...)
	}
	for i, ty := range q.Terms {
		var at raw.Pointer
		if ty.Role != Component {
			at = ty.Get(c.IDs[0])
		} else if base := ty.Base(t.ID); base != nil {
			at = ty.At(base, from)
		}
		c.Base[i] = at
		c.absent = c.absent || at == nil
	}
}
