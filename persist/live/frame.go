package live

import (
	"slices"
	"time"

	"github.com/cairn-ecs/cairn/internal/data/encoded"
	"github.com/cairn-ecs/cairn/internal/data/wire"
	"github.com/cairn-ecs/cairn/internal/storage"
	"github.com/cairn-ecs/cairn/internal/storage/raw"
	"github.com/cairn-ecs/cairn/internal/viewer/link"
	"github.com/cairn-ecs/cairn/persist/archive"
	"github.com/cairn-ecs/cairn/persist/internal/binding"
	"github.com/cairn-ecs/cairn/persist/internal/govalue"
)

// A framer adds what is transient to a copy of a world's saved state. See [link.Frame].
type framer struct {
	*probe
	binding *binding.Binding
	archive *archive.Archive
	encoder govalue.Encoder
	ids     encoded.Remapper
	prefabs encoded.Remapper
}

// look returns the frame of the world, and its archive, which shares no memory with the world.
func (p *probe) look() (link.Frame, *archive.Archive, error) {
	b, err := binding.Of(p.owner)
	if err != nil {
		return link.Frame{}, nil, err
	}
	a, keys, err := b.Copy()
	if err != nil {
		return link.Frame{}, nil, err
	}
	if s := p.slot(); s != nil {
		a.Game, a.GameVersion = s.Game()
	}
	saved := len(p.world.Records) - 1
	p.numbering = p.numbering.roomFor(saved)
	frame := link.Frame{
		Time: uint64(time.Now().UnixMilli()), Base: uint64(p.numbering),
		SavedIndices: uint64(saved), SavedPrefabs: uint64(len(a.Prefabs)),
	}
	f := framer{probe: p, binding: b, archive: a, encoder: govalue.Encoder{Limits: binding.Unlimited.WithDefaults()}}
	f.ids = encoded.Remapper{Kind: archive.Entity, To: p.numbering.shown}
	f.prefabs = encoded.Remapper{Kind: archive.Prefab, To: keys.Number}
	savedSchemas := len(a.Schemas)
	if err := f.addTransients(); err != nil {
		return link.Frame{}, nil, err
	}
	for _, s := range a.Schemas[savedSchemas:] {
		frame.Transient = append(frame.Transient, s.Name)
	}
	a.Prefabs = keys.Saved()
	a.Sort()
	return frame, a, nil
}

func (f *framer) addTransients() error {
	if len(f.world.Transients.Records) > 1 {
		if err := f.restoreReferences(); err != nil {
			return err
		}
		if err := f.addEntities(); err != nil {
			return err
		}
		f.addFree()
	}
	for _, t := range f.world.Types {
		if err := f.addSets(t); err != nil {
			return err
		}
	}
	return nil
}

// restoreReferences encodes anew the saved columns that can refer to a transient entity, where a save has none.
func (f *framer) restoreReferences() error {
	for _, t := range f.archive.Tables {
		for i, c := range t.Columns {
			bound := f.binding.Known(c.Schema.Name)
			if bound == nil || !c.Schema.Type.Holds(archive.Entity) {
				continue
			}
			t.Columns[i] = archive.Column{Schema: c.Schema}
			if err := f.appendRows(&t.Columns[i], bound, f.valuesOf(bound.Type, t), t.IDs); err != nil {
				return err
			}
		}
	}
	return nil
}

// valuesOf returns the world's array of the values of a type that a saved table was made from.
func (f *framer) valuesOf(ty *storage.Type, t *archive.Table) raw.Pointer {
	switch t.Role {
	case archive.Resource:
		return ty.Value
	case archive.Component:
		first := f.world.Find(storage.Entity(t.IDs[0]))
		return ty.Base(first.Table)
	default:
		return ty.Set.Base
	}
}

// addEntities adds the transient entities, each with its tag and with the components that live in tables.
func (f *framer) addEntities() error {
	tag, err := archive.NewSchema(link.TransientTag, archive.Sparse, 0, "{Index uint32}")
	if err != nil {
		return err
	}
	f.archive.Schemas = append(f.archive.Schemas, tag)
	tags := f.table(archive.Sparse, tag)
	for _, t := range f.world.LiveTables() {
		if !t.Transient || len(t.IDs) == 0 {
			continue
		}
		bounds := make([]*binding.Bound, len(t.Types))
		schemas := make([]*archive.Schema, len(t.Types))
		for i, ty := range t.Types {
			bounds[i] = f.binding.Known(ty.Name)
			schemas[i] = bounds[i].Schema
		}
		ids := f.shownIDs(t.IDs)
		into := f.table(archive.Component, schemas...)
		into.IDs = append(into.IDs, ids...)
		for i, bound := range bounds {
			if err := f.appendRows(&into.Columns[i], bound, bound.Type.Base(t.ID), ids); err != nil {
				return err
			}
		}
		tags.IDs = append(tags.IDs, ids...)
		for _, e := range t.IDs {
			tags.Columns[0].Append(wire.AppendUint(nil, uint64(e.Index()), 4))
		}
	}
	return nil
}

// addFree lists as free the indices between the saved and the transient ones, and the free transient ones.
func (f *framer) addFree() {
	free := f.table(archive.Free)
	for index := len(f.world.Records); index <= int(f.numbering); index++ {
		free.IDs = append(free.IDs, archive.NewID(uint32(index), 0))
	}
	free.IDs = append(free.IDs, f.shownIDs(f.world.Transients.Free)...)
}

// addSets adds the rows of a sparse component or a relation that a save leaves out.
func (f *framer) addSets(t *storage.Type) error {
	bound := f.boundOf(f.binding, t)
	inSets := t.Role == storage.Sparse || t.Role == storage.Relation
	if bound == nil || !inSets {
		return nil
	}
	t.GatherEdges()
	sets := []*storage.Set{&t.TransientSet}
	if t.Transient {
		f.archive.Schemas = append(f.archive.Schemas, bound.Schema)
		sets = append(sets, &t.Set)
	}
	for _, set := range sets {
		if len(set.IDs) == 0 {
			continue
		}
		ids := f.shownIDs(set.IDs)
		into := f.table(bound.Schema.Role, bound.Schema)
		into.IDs = append(into.IDs, ids...)
		if err := f.appendRows(&into.Columns[0], bound, set.Base, ids); err != nil {
			return err
		}
	}
	return nil
}

// table returns the archive's table with a role and schemas, and adds it if need be.
func (f *framer) table(role archive.Role, schemas ...*archive.Schema) *archive.Table {
	wanted := &archive.Table{Role: role}
	for _, s := range schemas {
		wanted.Columns = append(wanted.Columns, archive.Column{Schema: s})
	}
	if i := slices.IndexFunc(f.archive.Tables, func(t *archive.Table) bool { return t.Compare(wanted) == 0 }); i >= 0 {
		return f.archive.Tables[i]
	}
	f.archive.Tables = append(f.archive.Tables, wanted)
	return wanted
}

func (f *framer) shownIDs(entities []storage.Entity) []archive.ID {
	ids := make([]archive.ID, len(entities))
	for i, e := range entities {
		ids[i] = archive.ID(f.numbering.shown(uint64(e)))
	}
	return ids
}

// appendRows adds to a column the values of an array, one for each id.
func (f *framer) appendRows(to *archive.Column, bound *binding.Bound, values raw.Pointer, ids []archive.ID) error {
	rows := archive.Column{Schema: bound.Schema}
	if row, err := f.encoder.Column(&rows, bound.Plan, values, len(ids)); err != nil {
		return govalue.Locate(err, bound.Schema.Name, bound.Schema.Role, ids[row])
	}
	f.ids.Column(&rows, len(ids))
	f.prefabs.Column(&rows, len(ids))
	for i := range ids {
		to.Append(rows.Row(i))
	}
	return nil
}
