package inspect

import (
	"errors"
	"math"
	"slices"

	"github.com/cairn-ecs/cairn/internal/data/entities"
	"github.com/cairn-ecs/cairn/persist/archive"
)

// A draft is the archive of an edit. It starts with the tables of a world, and puts a new table in the
// place of any that it changes.
type draft struct {
	w *World
	a archive.Archive
}

func (w *World) draft() *draft {
	d := &draft{w: w, a: *w.Archive}
	d.a.Tables = slices.Clone(d.a.Tables)
	detach(&d.a)
	return d
}

func (d *draft) finish() (*World, error) {
	d.a.Tables = slices.DeleteFunc(d.a.Tables, func(t *archive.Table) bool { return len(t.IDs) == 0 })
	// The world was read within its reader's limits, which may be above the usual ones.
	open := archive.Limits{Bytes: math.MaxInt, Entities: math.MaxInt, Depth: math.MaxInt, Name: math.MaxInt}
	if err := d.a.Validate(archive.Env{Limits: open}); err != nil {
		return nil, err
	}
	next := NewWorld(&d.a)
	next.Format = d.w.Format
	next.names = d.w.names
	return next, nil
}

func (d *draft) swap(old, next *archive.Table) { d.a.Tables[slices.Index(d.a.Tables, old)] = next }

// rewrite copies the rows of a table for which keep returns true, with the cells that it leaves.
func (d *draft) rewrite(t *archive.Table, keep func(row int, cells [][]byte) bool) {
	next := &archive.Table{Role: t.Role, IDs: make([]archive.ID, 0, len(t.IDs))}
	for _, c := range t.Columns {
		next.Columns = append(next.Columns, archive.Column{Schema: c.Schema, Data: make([]byte, 0, len(c.Data))})
	}
	cells := make([][]byte, len(t.Columns))
	for row, id := range t.IDs {
		for i := range cells {
			cells[i] = t.Columns[i].Row(row)
		}
		if keep(row, cells) {
			next.IDs = append(next.IDs, id)
			for i := range cells {
				next.Columns[i].Append(cells[i])
			}
		}
	}
	d.swap(t, next)
}

// drop removes the row of a schema that has a table of its own.
func (d *draft) drop(id archive.ID, s *archive.Schema) {
	_, at := d.w.find(id, s)
	for t := range d.w.columns(s) {
		d.rewrite(t, func(row int, _ [][]byte) bool { return row != at })
	}
}

// replace changes a cell that exists, and copies only its column.
func (d *draft) replace(id archive.ID, s *archive.Schema, data []byte) {
	old, at := d.w.find(id, s)
	for t, c := range d.w.columns(s) {
		if c != old {
			continue
		}
		next := &archive.Table{Role: t.Role, IDs: t.IDs, Columns: slices.Clone(t.Columns)}
		changed := column(next, s)
		changed.Data = slices.Concat(c.Rows(0, at), data, c.Rows(at+1, len(t.IDs)))
		changed.Ends = slices.Clone(c.Ends)
		for row := at; row < len(changed.Ends); row++ {
			changed.Ends[row] += uint32(len(data) - len(c.Row(at)))
		}
		d.swap(t, next)
	}
}

// takeEntity removes a living entity from its component table, and returns its cells there.
func (d *draft) takeEntity(id archive.ID) []entities.Cell {
	t, at := d.w.Index().Find(id)
	d.rewrite(t, func(row int, _ [][]byte) bool { return row != at })
	cells := make([]entities.Cell, len(t.Columns))
	for i := range t.Columns {
		cells[i] = entities.Cell{Schema: t.Columns[i].Schema, Row: t.Columns[i].Row(at)}
	}
	return cells
}

// insert adds a row to the table that has just these schemas, in their order: at its end, or by ID where
// a game writes its rows that way.
func (d *draft) insert(role archive.Role, id archive.ID, cells ...entities.Cell) {
	next := &archive.Table{Role: role}
	for _, c := range cells {
		next.Columns = append(next.Columns, archive.Column{Schema: c.Schema})
	}
	i, found := slices.BinarySearchFunc(d.a.Tables, next, (*archive.Table).Compare)
	if !found {
		d.a.Tables = slices.Insert(d.a.Tables, i, next.Clone())
	}
	t := d.a.Tables[i]
	at := len(t.IDs)
	for (role == archive.Relation || role == archive.PrefabState) && at > 0 && t.IDs[at-1].Index() > id.Index() {
		at--
	}
	next.IDs = slices.Concat(t.IDs[:at], []archive.ID{id}, t.IDs[at:])
	for n := range next.Columns {
		from, to := &t.Columns[n], &next.Columns[n]
		to.Data = make([]byte, 0, len(from.Data)+len(cells[n].Row))
		for row := range next.IDs {
			switch {
			case row < at:
				to.Append(from.Row(row))
			case row == at:
				to.Append(cells[n].Row)
			default:
				to.Append(from.Row(row - 1))
			}
		}
	}
	d.a.Tables[i] = next
}

// free puts the indices of despawned entities on the list of those that wait to be used again.
func (d *draft) free(ids []archive.ID) {
	list := &archive.Table{Role: archive.Free}
	i, found := slices.BinarySearchFunc(d.a.Tables, list, (*archive.Table).Compare)
	if found {
		list.IDs = slices.Clone(d.a.Tables[i].IDs)
		d.a.Tables[i] = list
	} else {
		d.a.Tables = slices.Insert(d.a.Tables, i, list)
	}
	for _, id := range ids {
		list.IDs = append(list.IDs, archive.NewID(id.Index(), id.Generation()+1))
	}
}

// add gives an ID a cell that it lacks, and finishes the draft.
func (d *draft) add(id archive.ID, c entities.Cell) (*World, error) {
	switch role := c.Schema.Role; {
	case role == archive.Command:
		return nil, errors.New("a queued command can be changed, but not added")
	case role.OnEntities() && !d.w.Index().Alive(id):
		return nil, notAlive(id)
	case role == archive.Component:
		cells := d.takeEntity(id)
		at := slices.IndexFunc(append(cells, c), func(other entities.Cell) bool { return other.Schema.Name >= c.Schema.Name })
		d.insert(role, id, slices.Insert(cells, at, c)...)
	case role == archive.Resource:
		d.insert(role, 0, c)
	default:
		d.insert(role, id, c)
	}
	return d.finish()
}
