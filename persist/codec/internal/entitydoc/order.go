package entitydoc

import (
	"cmp"
	"slices"

	"github.com/cairn-ecs/cairn/internal/data/entities"
	"github.com/cairn-ecs/cairn/internal/encoding/token"
	"github.com/cairn-ecs/cairn/persist/archive"
)

func byIndex(a, b archive.ID) int { return cmp.Compare(a.Index(), b.Index()) }

// shuffled returns the component tables, and the sparse sets and relations, whose rows are not in
// the order of their indices.
func shuffled(a *archive.Archive) (tables, sets []*archive.Table) {
	for _, t := range a.Tables {
		switch {
		case !t.Role.OnEntities() || slices.IsSortedFunc(t.IDs, byIndex):
		case t.Role == archive.Component:
			tables = append(tables, t)
		default:
			sets = append(sets, t)
		}
	}
	return tables, sets
}

func (e *encoder) order(tables, sets []*archive.Table) {
	w := e.w
	indices := func(t *archive.Table) {
		w.Array(len(t.IDs), token.Wrapped)
		for _, id := range t.IDs {
			w.Uint(uint64(id.Index()))
		}
		w.End()
	}
	writeObject(w, token.Lines,
		member{"tables", len(tables) > 0, func() {
			w.Array(len(tables), token.Lines)
			for _, t := range tables {
				indices(t)
			}
			w.End()
		}},
		member{"sets", len(sets) > 0, func() {
			w.Object(len(sets), token.Lines)
			for _, t := range sets {
				w.Key(e.keys[t.Columns[0].Schema])
				indices(t)
			}
			w.End()
		}},
	)
}

// An order lists indices as their rows come. An entity is in one component table, so one list serves
// them all; it has the key nil.
type order map[*archive.Schema][]uint32

func (d *decoder) readOrder() {
	indices := func(s *archive.Schema) {
		list := d.order[s]
		for range token.Elements(d.r) {
			d.check(d.memory.Take(8))
			list = append(list, uint32(token.ReadInt(d.r, 4, false)))
		}
		d.order[s] = list
	}
	for key := range token.Keys(d.r, "tables", "sets") {
		if key == "tables" {
			for range token.Elements(d.r) {
				indices(nil)
			}
			continue
		}
		d.object++
		for key := range token.Keys(d.r) {
			if k := d.lookup([]byte(key), keyEntities); k != nil {
				indices(k.Schema)
			}
		}
	}
}

// apply arranges the rows of a valid archive: first those that are listed, then the rest by index.
// An index that a table does not have is ignored, since its entity may have been edited.
func (o order) apply(a *archive.Archive, env archive.Env) {
	ranks := make([]uint32, entities.Highest(a.Tables)+1) // from 1; 0 is for those not listed
	last := o[nil]
	setRanks(ranks, last)
	for _, t := range a.Tables {
		if !t.Role.OnEntities() {
			break
		}
		if t.Role != archive.Component {
			clearRanks(ranks, last)
			last = o[t.Columns[0].Schema]
			setRanks(ranks, last)
		}
		arrange(t, ranks, env)
	}
}

func setRanks(ranks, list []uint32) {
	for i, index := range list {
		if uint64(index) < uint64(len(ranks)) {
			ranks[index] = uint32(i + 1)
		}
	}
}

// clearRanks undoes setRanks, in time that follows the list and not the world.
func clearRanks(ranks, list []uint32) {
	for _, index := range list {
		if uint64(index) < uint64(len(ranks)) {
			ranks[index] = 0
		}
	}
}

func arrange(t *archive.Table, ranks []uint32, env archive.Env) {
	place := func(id archive.ID) uint64 {
		if rank := ranks[id.Index()]; rank > 0 {
			return uint64(rank)
		}
		return 1<<32 | uint64(id.Index())
	}
	if slices.IsSortedFunc(t.IDs, func(a, b archive.ID) int { return cmp.Compare(place(a), place(b)) }) {
		return
	}
	// A place has 33 bits, which leaves 31 for the row.
	const rowBits = 31
	rows := make([]uint64, len(t.IDs))
	for row, id := range t.IDs {
		rows[row] = place(id)<<rowBits | uint64(row)
	}
	steps := 0
	slices.SortFunc(rows, func(a, b uint64) int {
		steps++
		if steps%(16<<10) == 0 {
			env.Yield()
		}
		return cmp.Compare(a, b)
	})
	ids := make([]archive.ID, len(rows))
	for i := range rows {
		rows[i] &= 1<<rowBits - 1
		ids[i] = t.IDs[rows[i]]
	}
	t.IDs = ids
	for i, old := range t.Columns {
		c := archive.Column{Schema: old.Schema, Data: make([]byte, 0, len(old.Data))}
		for part := range slices.Chunk(rows, 8<<10) {
			for _, row := range part {
				c.Append(old.Row(int(row)))
			}
			env.Yield()
		}
		t.Columns[i] = c
	}
}
