package entities

import "github.com/cairn-ecs/cairn/persist/archive"

// An Index finds the rows of an entity in a valid archive, which must not change meanwhile.
type Index struct {
	a      *archive.Archive
	places []place // by entity index
	// The rows of sparse sets and relations form a list for each entity, in the order of the tables.
	first []uint32
	links []link
}

type place struct{ table, row uint32 } // table counts from 1; 0 is for the dead

type link struct {
	place
	next uint32
}

// Highest returns the highest entity index in the tables of a valid archive. That is also how many
// entities are living or free.
func Highest(tables []*archive.Table) int {
	n := 0
	for _, t := range tables {
		if t.Role == archive.Component || t.Role == archive.Free {
			n += len(t.IDs)
		}
	}
	return n
}

// NewIndex indexes a.
func NewIndex(a *archive.Archive) *Index {
	size := Highest(a.Tables) + 1
	x := &Index{a: a, places: make([]place, size), links: make([]link, 1)}
	for i := len(a.Tables) - 1; i >= 0; i-- {
		t := a.Tables[i]
		if !t.Role.OnEntities() {
			continue
		}
		if t.Role != archive.Component && x.first == nil {
			x.first = make([]uint32, size)
		}
		for row, id := range t.IDs {
			at := place{uint32(i + 1), uint32(row)}
			if t.Role == archive.Component {
				x.places[id.Index()] = at
			} else {
				x.links = append(x.links, link{at, x.first[id.Index()]})
				x.first[id.Index()] = uint32(len(x.links) - 1)
			}
		}
	}
	return x
}

// Top returns the highest index that is living or free.
func (x *Index) Top() uint32 { return uint32(len(x.places) - 1) }

// At returns the living entity with the given index, or zero.
func (x *Index) At(index uint32) archive.ID {
	if index > x.Top() || x.places[index].table == 0 {
		return 0
	}
	at := x.places[index]
	return x.a.Tables[at.table-1].IDs[at.row]
}

// Alive reports whether the entity is in the archive.
func (x *Index) Alive(id archive.ID) bool { return id != 0 && x.At(id.Index()) == id }

// Find returns an entity's component table and its row there, or nil if it is dead.
func (x *Index) Find(id archive.ID) (*archive.Table, int) {
	if !x.Alive(id) {
		return nil, 0
	}
	at := x.places[id.Index()]
	return x.a.Tables[at.table-1], int(at.row)
}

// Cells appends an entity's components, then its sparse components, then its relations.
func (x *Index) Cells(dst []Cell, id archive.ID) []Cell {
	if !x.Alive(id) {
		return dst
	}
	dst = x.cells(dst, x.places[id.Index()])
	if x.first != nil {
		for i := x.first[id.Index()]; i != 0; i = x.links[i].next {
			dst = x.cells(dst, x.links[i].place)
		}
	}
	return dst
}

func (x *Index) cells(dst []Cell, at place) []Cell {
	columns := x.a.Tables[at.table-1].Columns
	for i := range columns {
		dst = append(dst, Cell{columns[i].Schema, columns[i].Row(int(at.row))})
	}
	return dst
}
