package binding

import (
	"errors"
	"reflect"
	"sort"

	"github.com/cairn-ecs/cairn/internal/data/entities"
	"github.com/cairn-ecs/cairn/internal/data/fault"
	"github.com/cairn-ecs/cairn/internal/storage"
	"github.com/cairn-ecs/cairn/internal/storage/raw"
	"github.com/cairn-ecs/cairn/persist/archive"
	"github.com/cairn-ecs/cairn/persist/internal/govalue"
)

// A Staged is an archive that is ready to enter a world. Whatever can fail has been done.
type Staged struct {
	b       *Binding
	a       *archive.Archive
	tables  []stagedTable
	unknown map[string]*Bound // the binding's unknown types by name; nil until one is needed
}

type stagedTable struct {
	*archive.Table
	values []*buffer // for each column, its decoded values; nil where it is flat or unknown
}

// A buffer has room for size values of one type. They are zero whenever it is spare.
type buffer struct {
	base raw.Pointer
	size int
}

func (bound *Bound) buffer(n int) *buffer {
	if buf, _ := bound.spare.Get().(*buffer); buf != nil && buf.size >= n {
		return buf
	}
	return &buffer{bound.Type.Make(n), n}
}

// memory returns what n values of the type take in a world, without what they refer to. bound is nil or
// has no plan for an unknown type.
func (bound *Bound) memory(n int) int64 {
	if bound == nil || bound.Plan == nil {
		return int64(n) * int64(reflect.TypeFor[string]().Size())
	}
	return bound.Plan.Memory(n)
}

// Stage decodes a valid archive, in which each name that the game knows has the game's schema, and whose
// edges package refs has mended. It changes neither the archive nor the contents of the world. Its error has the
// first fault of each type.
func (b *Binding) Stage(a *archive.Archive, loading *govalue.Loading) (*Staged, error) {
	s := &Staged{b: b, a: a}
	decoder := govalue.Decoder{Loading: loading}
	var problems govalue.Problems
	failed := map[*Bound]bool{}
	for _, t := range b.InWorldPrefabs(a).Tables {
		staged := stagedTable{t, make([]*buffer, len(t.Columns))}
		for i := range t.Columns {
			c := &t.Columns[i]
			bound := b.Known(c.Schema.Name)
			if err := decoder.Reserve(bound.memory(len(t.IDs))); err != nil {
				return nil, govalue.Locate(err, c.Schema.Name, t.Role, 0)
			}
			if bound == nil || bound.Plan.Flat() || failed[bound] {
				continue
			}
			staged.values[i] = bound.buffer(len(t.IDs))
			err := decoder.Column(bound.Plan, staged.values[i].base, c, t.IDs)
			if errors.Is(err, fault.ErrLimit) {
				return nil, err
			}
			failed[bound] = err != nil
			problems.Add(err)
		}
		s.tables = append(s.tables, staged)
	}
	return s, problems.Err()
}

// Replace makes the archive the contents of the world.
func (s *Staged) Replace() {
	b, w := s.b, s.b.World
	w.Clear(entities.Highest(s.a.Tables))
	w.Tick = s.a.Tick
	w.Sealed = true
	b.unknown = nil
	b.carried = nil
	b.view.all = nil
	for _, t := range s.tables {
		s.install(t)
	}
	CloseGaps(b.carried)
	w.Loaded(nil)
}

// bound returns the type of a column, which it adds to the unknown ones if need be.
func (s *Staged) bound(schema *archive.Schema) *Bound {
	b := s.b
	if bound := b.Known(schema.Name); bound != nil {
		return bound
	}
	if s.unknown == nil {
		s.unknown = b.unknownByName()
	}
	bound := s.unknown[schema.Name]
	if bound == nil {
		bound = b.opaque(schema)
		s.unknown[schema.Name] = bound
		b.unknown = append(b.unknown, bound)
		b.view.all = nil
	}
	return bound
}

func (b *Binding) unknownByName() map[string]*Bound {
	byName := map[string]*Bound{}
	for _, bound := range b.unknown {
		byName[bound.Schema.Name] = bound
	}
	return byName
}

func (s *Staged) install(t stagedTable) {
	w, ids := s.b.World, worldEntities(t.IDs)
	bounds, types := make([]*Bound, len(t.Columns)), make([]*storage.Type, len(t.Columns))
	for i, c := range t.Columns {
		bounds[i] = s.bound(c.Schema)
		types[i] = bounds[i].Type
	}
	switch {
	case t.Role == archive.Free:
		w.AdoptFree(ids)
	case t.Role == archive.Component:
		table := w.TableOf(types)
		first := w.Adopt(table, ids)
		for i, bound := range bounds {
			t.fill(i, bound, bound.Type.At(bound.Type.Base(table.ID), first))
		}
	case types[0] == nil:
		s.b.carried = append(s.b.carried, t.Clone())
	case t.Role == archive.Resource:
		t.fill(0, bounds[0], types[0].Value)
	default:
		t.fill(0, bounds[0], types[0].Adopt(ids))
	}
}

// fill writes column i to dst, which has room for it and is of the bound type.
func (t stagedTable) fill(i int, bound *Bound, dst raw.Pointer) {
	c, n := &t.Columns[i], len(t.IDs)
	switch {
	case bound.Plan == nil:
		rest, rows := string(c.Data), raw.Slice[string](dst, n)
		for row := range rows {
			size := len(c.Row(row))
			rows[row] = rest[:size]
			rest = rest[size:]
		}
	case t.values[i] == nil:
		if !bound.Plan.Plain() {
			bound.Type.ClearAll(dst, n) // fields that are not saved load as zero
		}
		bound.Plan.Scatter(dst, c.Data, n)
	default:
		bound.Type.CopyAll(dst, t.values[i].base, n)
		bound.Type.ClearAll(t.values[i].base, n)
		bound.spare.Put(t.values[i])
	}
}

// CloseGaps numbers the commands in the tables from 0, in the order that they have.
func CloseGaps(tables []*archive.Table) {
	var positions []*archive.ID
	for _, t := range tables {
		if t.Role != archive.Command {
			continue
		}
		for i := range t.IDs {
			positions = append(positions, &t.IDs[i])
		}
	}
	sort.Slice(positions, func(i, j int) bool { return *positions[i] < *positions[j] })
	for i, p := range positions {
		*p = archive.ID(i)
	}
}
