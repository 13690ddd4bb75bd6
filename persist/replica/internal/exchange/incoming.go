package exchange

import (
	"fmt"

	"github.com/cairn-ecs/cairn/internal/data/encoded"
	"github.com/cairn-ecs/cairn/internal/data/fault"
	"github.com/cairn-ecs/cairn/internal/data/wire"
	"github.com/cairn-ecs/cairn/internal/storage"
	"github.com/cairn-ecs/cairn/persist/archive"
	"github.com/cairn-ecs/cairn/persist/internal/binding"
	"github.com/cairn-ecs/cairn/persist/internal/evolve"
)

// An Incoming is a type as the other side described it, matched with one of this world.
type Incoming struct {
	Schema *archive.Schema // the other side's
	Row    *archive.Type   // of its rows in a message
	Type   *storage.Type   // this world's; nil if it does not know the type

	b        *binding.Binding
	limits   archive.Limits
	checker  *archive.Schema
	route    evolve.Translation
	scrubber encoded.Scrubber
}

// ReadTypes reads what [Source.AppendTypes] wrote.
func ReadTypes(r *wire.Reader, b *binding.Binding, limits archive.Limits) ([]*Incoming, error) {
	var schemas []*archive.Schema
	for n := r.Count(4); n > 0; n-- {
		s := readSchema(r)
		switch {
		case s == nil:
			return nil, r.Err
		case s.Role == archive.Command || s.Role == archive.Free:
			return nil, fault.Corrupt("%s has the role %s, which cannot be shared", s.Name, s.Role)
		case len(schemas) > 0 && schemas[len(schemas)-1].Name >= s.Name:
			return nil, fault.Corrupt("%s occurs twice or out of order", s.Name)
		}
		schemas = append(schemas, s)
	}
	if r.Err != nil {
		return nil, r.Err
	}
	return match(b, schemas, limits)
}

func match(b *binding.Binding, schemas []*archive.Schema, limits archive.Limits) ([]*Incoming, error) {
	routes, err := evolve.Translate(b, schemas, archive.Env{Limits: limits})
	if err != nil {
		return nil, mismatch(err)
	}
	types := make([]*Incoming, len(schemas))
	for i, s := range schemas {
		t := &Incoming{Schema: s, b: b, limits: limits, route: routes[i]}
		if len(s.Name) > limits.Name {
			return nil, archive.Exceeded("Name", limits.Name)
		}
		if t.Row, err = rowType(s); err != nil {
			return nil, err
		}
		if t.checker, err = checkerOf(s.Name, t.Row); err != nil {
			return nil, err
		}
		if t.route.Successor != nil && !staysLocal(t.route.Successor.Schema.Name) {
			t.Type = t.route.Successor.Type
		}
		types[i] = t
	}
	return types, nil
}

// staysLocal reports whether a type is one of the runtime's own that no feed sends, such as the switches of systems.
func staysLocal(name string) bool {
	return binding.BuiltIn(name) && name != storage.ParentName && name != storage.RankName
}

// mismatch turns a failure of evolution into [ErrUpdate].
func mismatch(err error) error {
	if !fault.Is(err, fault.ErrSchema, fault.ErrTooNew) {
		return err
	}
	return fault.New(ErrUpdate, "the client and the server are of different releases; update the game (%w)", err)
}

// checkerOf returns a schema under which an archive can validate rows of a type. It is that of a command,
// whose rows need no entities, and has plain numbers for prefabs, which need no keys.
func checkerOf(name string, row *archive.Type) (*archive.Schema, error) {
	t, err := archive.ParseType(row.String())
	if err != nil {
		return nil, err
	}
	seen := map[*archive.Type]bool{nil: true}
	for todo := []*archive.Type{t}; len(todo) > 0; todo = todo[1:] {
		part := todo[0]
		if seen[part] {
			continue
		}
		seen[part] = true
		if part.Kind == archive.Prefab {
			*part = archive.Type{Kind: archive.Uint32}
		}
		todo = append(todo, part.Key, part.Elem)
		for _, f := range part.Fields {
			todo = append(todo, f.Type)
		}
	}
	return archive.NewSchema(name, archive.Command, 0, t.String())
}

// Rows are values of one incoming type, as they arrive.
type Rows struct {
	IDs    []archive.ID
	column archive.Column
}

// Add copies a row, which is not yet known to be a value of the type.
func (t *Incoming) Add(rows *Rows, id archive.ID, row []byte) error {
	if size := t.Row.Size(); size >= 0 && len(row) != size {
		return fault.Corrupt("a value of %s has %d bytes, and not %d", t.Schema.Name, len(row), size)
	}
	rows.IDs = append(rows.IDs, id)
	rows.column.Schema = t.checker
	rows.column.Append(row)
	return nil
}

// Values are rows that have become values of this world's type.
type Values struct {
	IDs     []archive.ID
	Encoded archive.Column // as this world would save them
	binding.Decoded
}

// Decode validates, evolves and decodes rows of a known type, and uses them up. number gives this world's
// number for the key of a prefab, or 0 to refuse it.
func (t *Incoming) Decode(rows *Rows, keys PrefabKeys, number func(key string) storage.Prefab) (*Values, error) {
	if err := t.validate(rows); err != nil {
		return nil, err
	}
	if err := t.renumber(rows, keys, number); err != nil {
		return nil, err
	}
	// Transient entities never leave their world, so a reference to one would name one of this side's.
	t.scrubber.Column(&rows.column, len(rows.IDs), isTransient)
	ids, column := rows.IDs, rows.column
	column.Schema = t.Schema
	var err error
	if t.Schema.Role == archive.PrefabState {
		if ids, column, err = t.splitStates(rows.column.Row(0)); err != nil {
			return nil, err
		}
	}
	v := &Values{IDs: ids}
	if v.Encoded, err = t.route.Follow(column, ids); err != nil {
		return nil, mismatch(err)
	}
	if v.Decoded, err = t.b.Decode(t.route.Successor, &v.Encoded, ids, t.limits); err != nil {
		return nil, mismatch(err)
	}
	return v, nil
}

func isTransient(ref uint64) bool { return storage.Entity(ref).Transient() }

func (t *Incoming) validate(rows *Rows) error {
	table := &archive.Table{Role: archive.Command, IDs: make([]archive.ID, len(rows.IDs)), Columns: []archive.Column{rows.column}}
	for i := range table.IDs {
		table.IDs[i] = archive.ID(i)
	}
	a := archive.Archive{Schemas: []*archive.Schema{t.checker}, Tables: []*archive.Table{table}}
	if err := a.Validate(archive.Env{Limits: t.limits}); err != nil {
		return fmt.Errorf("a value of %s is not sound: %w", t.Schema.Name, err)
	}
	return nil
}

func (t *Incoming) renumber(rows *Rows, keys PrefabKeys, number func(string) storage.Prefab) (err error) {
	if !t.Row.Holds(archive.Prefab) {
		return nil
	}
	prefabs := encoded.Remapper{Kind: archive.Prefab, To: func(theirs uint64) uint64 {
		key, ok := keys[theirs]
		if !ok {
			err = fault.Corrupt("a value of %s refers to prefab %d, whose key was not sent", t.Schema.Name, theirs)
			return theirs
		}
		ours := number(key)
		if ours == 0 {
			err = fault.New(ErrUpdate, "a value of %s refers to the prefab %.40q, which is not known here", t.Schema.Name, key)
		}
		return uint64(ours)
	}}
	for i := 0; i < len(rows.IDs) && err == nil; i++ {
		prefabs.Row(t.Row, rows.column.Row(i))
	}
	return err
}

// splitStates turns the one row that holds the state of all prefabs into a row for each.
func (t *Incoming) splitStates(row []byte) ([]archive.ID, archive.Column, error) {
	var ids []archive.ID
	column := archive.Column{Schema: t.Schema}
	r := wire.Reader{Data: row}
	for n := encoded.Len(&r, t.Row); n > 0; n-- {
		prefab := r.Uint(prefabBytes)
		if prefab == 0 {
			return nil, column, fault.Corrupt("%s has a value that belongs to no prefab", t.Schema.Name)
		}
		ids = append(ids, archive.ID(prefab))
		column.Append(encoded.Skip(&r, t.Schema.Type))
	}
	return ids, column, nil
}
