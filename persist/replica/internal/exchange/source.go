package exchange

import (
	"slices"

	"github.com/cairn-ecs/cairn/ecs"
	"github.com/cairn-ecs/cairn/internal/data/wire"
	"github.com/cairn-ecs/cairn/internal/storage"
	"github.com/cairn-ecs/cairn/persist/archive"
	"github.com/cairn-ecs/cairn/persist/internal/binding"
)

// prefabBytes is the size of an encoded reference to a prefab.
const prefabBytes = 4

// A Source reads some of a world's types as encoded rows.
type Source struct {
	Types        []*Outgoing // sorted by name
	HasRelations bool
	// Parents and Ranks are the positions in Types of an ordered hierarchy and of its order, or -1. Parents is the lower.
	Parents, Ranks int32

	world  *storage.World
	reader *binding.ColumnReader
}

// An Outgoing is a type that is sent.
type Outgoing struct {
	Schema *archive.Schema
	Row    *archive.Type // of its rows in a message

	bound  *binding.Bound
	states *archive.Column // for prefab state, the one row that holds it all
}

// NewSource returns a source of the types behind the handles. Like a load, it makes final how the world's
// types are encoded.
func NewSource(w *ecs.World, handles []ecs.Handle, limits archive.Limits) (*Source, error) {
	b, err := binding.Of(w)
	if err != nil {
		return nil, err
	}
	b.World.Sealed = true
	var wanted []*storage.Type
	for _, h := range handles {
		wanted = append(wanted, TypeOf(b.World, h))
	}
	order := b.World.Order
	if order != nil && slices.Contains(wanted, order.Parents) {
		wanted = append(wanted, order.Ranks)
	}
	s := &Source{world: b.World, reader: b.NewColumnReader(limits), Parents: -1, Ranks: -1}
	for _, bound := range b.Types() {
		if !slices.Contains(wanted, bound.Type) {
			continue
		}
		t, err := newOutgoing(bound)
		if err != nil {
			return nil, err
		}
		if order != nil && bound.Type == order.Parents {
			s.Parents = int32(len(s.Types))
		}
		if order != nil && bound.Type == order.Ranks {
			s.Ranks = int32(len(s.Types))
		}
		s.Types = append(s.Types, t)
		s.HasRelations = s.HasRelations || t.Schema.Role == archive.Relation
	}
	return s, nil
}

func newOutgoing(bound *binding.Bound) (*Outgoing, error) {
	row, err := rowType(bound.Schema)
	if err != nil {
		return nil, err
	}
	t := &Outgoing{Schema: bound.Schema, Row: row, bound: bound}
	if t.Schema.Role == archive.PrefabState {
		schema, err := archive.NewSchema(t.Schema.Name, archive.Resource, 0, row.String())
		if err != nil {
			return nil, err
		}
		t.states = &archive.Column{Schema: schema}
	}
	return t, nil
}

// AppendTypes appends a count, and then the name, role, version and expression of each type.
func (s *Source) AppendTypes(dst []byte) []byte {
	dst = wire.AppendInt(dst, len(s.Types))
	for _, t := range s.Types {
		dst = appendSchema(dst, t.Schema)
	}
	return dst
}

// PrefabKey returns the key of a prefab that a row refers to.
func (s *Source) PrefabKey(number uint64) string { return prefabKey(s.world, number) }

func prefabKey(w *storage.World, number uint64) string {
	if number > uint64(len(w.PrefabKeys)) {
		panic("replica: a value holds a Prefab of another world; look it up by key in this world")
	}
	return w.PrefabKeys[number-1]
}

var noEntity = []archive.ID{0}

// Read calls visit with all rows of a type, a run at a time. What belongs to no entity has the ID 0.
func (s *Source) Read(t *Outgoing, visit func(ids []archive.ID, rows *archive.Column)) error {
	if t.states == nil {
		return s.reader.Read(t.bound, visit)
	}
	s.world.WritePrefabRows()
	return s.reader.Read(t.bound, func(prefabs []archive.ID, rows *archive.Column) {
		joined := t.states
		joined.Data = wire.AppendLen(joined.Data[:0], len(prefabs), t.Row.EntrySize())
		for i, prefab := range prefabs {
			joined.Data = wire.AppendUint(joined.Data, uint64(prefab), prefabBytes)
			joined.Data = append(joined.Data, rows.Row(i)...)
		}
		joined.Ends = joined.Ends[:0]
		joined.EndRow()
		visit(noEntity, joined)
	})
}
