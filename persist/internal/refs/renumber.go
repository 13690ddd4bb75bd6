package refs

import (
	"cmp"
	"slices"

	"github.com/cairn-ecs/cairn/internal/data/encoded"
	"github.com/cairn-ecs/cairn/internal/data/fault"
	"github.com/cairn-ecs/cairn/internal/storage"
	"github.com/cairn-ecs/cairn/persist/archive"
	"github.com/cairn-ecs/cairn/persist/internal/binding"
	"github.com/cairn-ecs/cairn/persist/internal/govalue"
)

// A renumbering gives other IDs to entities, wherever they occur.
type renumbering struct {
	b       *binding.Binding
	encoder govalue.Encoder
	decoder govalue.Decoder
	ids     map[archive.ID]archive.ID
	// outsider returns the ID of the nth entity, from 0, that is referred to and is not in ids.
	outsider  func(n int) archive.ID
	outsiders map[archive.ID]archive.ID
	dangling  []Reference // to outsiders by their old IDs, from holders by their new ones

	column *archive.Column
	holder archive.ID
}

func newRenumbering(b *binding.Binding, loading *govalue.Loading) *renumbering {
	r := &renumbering{b: b, ids: map[archive.ID]archive.ID{}, outsiders: map[archive.ID]archive.ID{}}
	r.encoder.Limits = loading.Limits.WithDefaults()
	r.decoder.Loading = loading
	r.decoder.Remap = func(e storage.Entity) storage.Entity { return storage.Entity(r.to(archive.ID(e))) }
	return r
}

func (r *renumbering) to(old archive.ID) archive.ID {
	id, ok := r.ids[old]
	if ok || old == 0 {
		return id
	}
	id, ok = r.outsiders[old]
	if !ok {
		id = r.outsider(len(r.outsiders))
		r.outsiders[old] = id
	}
	r.dangling = append(r.dangling, reference(r.column, r.holder, old))
	return id
}

// table changes t, whose references to prefabs are the world's, in place.
func (r *renumbering) table(t *archive.Table) error {
	visit := encoded.Remapper{Kind: archive.Entity, To: func(ref uint64) uint64 { return uint64(r.to(archive.ID(ref))) }}
	old := slices.Clone(t.IDs)
	if t.Role.OnEntities() {
		for i, id := range t.IDs {
			t.IDs[i] = r.ids[id]
		}
	}
	for i := range t.Columns {
		r.column = &t.Columns[i]
		s := r.column.Schema
		if s.Type.Holds(archive.Entity) {
			for row, id := range t.IDs {
				r.holder = id
				visit.Row(s.Type, r.column.Row(row))
			}
		}
		if bound := r.b.Known(s.Name); bound != nil {
			if err := r.hidden(bound, t.IDs, old); err != nil {
				return err
			}
		}
	}
	return nil
}

// hidden renumbers the entities in the column that only the game's hooks can find. The rows' holders have
// the given IDs now, and errors name them by their old ones.
func (r *renumbering) hidden(bound *binding.Bound, ids, old []archive.ID) error {
	locate := func(err error, row int) error {
		return govalue.Locate(err, bound.Schema.Name, bound.Schema.Role, old[row])
	}
	if t := r.b.Rules.Hiding(bound.Plan); t != nil {
		return locate(fault.New(fault.ErrSchema, "the encoding of %v hides the entities that it holds, so they cannot be renumbered; declare a persist.Remap[%[1]v] hook", t), 0)
	}
	if !bound.Plan.Remaps() {
		return nil
	}
	if err := r.decoder.Reserve(bound.Plan.Memory(len(ids))); err != nil {
		return locate(err, 0)
	}
	values := bound.Type.Make(len(ids))
	for row, id := range ids {
		r.holder = id
		value := bound.Type.At(values, row)
		err := r.decoder.Row(bound.Plan, value, r.column.Row(row))
		if err != nil {
			err = r.decoder.Salvage(locate(err, row), bound.Plan, value, r.column.Row(row))
		}
		if err != nil {
			return err
		}
	}
	if row, err := r.encoder.Column(r.column, bound.Plan, values, len(ids)); err != nil {
		return locate(err, row)
	}
	return nil
}

// pick returns a copy of the rows of t whose IDs pass the test.
func pick(t *archive.Table, keep func(archive.ID) bool) *archive.Table {
	if !slices.ContainsFunc(t.IDs, func(id archive.ID) bool { return !keep(id) }) {
		return t.Clone()
	}
	u := &archive.Table{Role: t.Role, Columns: make([]archive.Column, len(t.Columns))}
	for i, c := range t.Columns {
		u.Columns[i].Schema = c.Schema
	}
	for row, id := range t.IDs {
		if keep(id) {
			u.IDs = append(u.IDs, id)
			for i := range t.Columns {
				u.Columns[i].Append(t.Columns[i].Row(row))
			}
		}
	}
	return u
}

func byIndex(x, y archive.ID) int { return cmp.Compare(x.Index(), y.Index()) }

// Entities returns the living entities of a, in the order of their indices.
func Entities(a *archive.Archive) []archive.ID {
	ids := make([]archive.ID, 0, a.Len())
	for _, t := range a.Tables {
		if t.Role == archive.Component {
			ids = append(ids, t.IDs...)
		}
	}
	slices.SortFunc(ids, byIndex)
	return ids
}
