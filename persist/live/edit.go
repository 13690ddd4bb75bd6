package live

import (
	"errors"
	"fmt"
	"slices"

	"github.com/cairn-ecs/cairn/internal/data/encoded"
	"github.com/cairn-ecs/cairn/internal/storage"
	"github.com/cairn-ecs/cairn/internal/storage/raw"
	"github.com/cairn-ecs/cairn/internal/viewer/link"
	"github.com/cairn-ecs/cairn/persist/archive"
	"github.com/cairn-ecs/cairn/persist/internal/binding"
	"github.com/cairn-ecs/cairn/persist/internal/govalue"
)

// An edit is a change of one value. It goes through the world's ordinary operations, so observers, filters and slots see it
// as they would the game's own.
type edit struct {
	world   *storage.World
	binding *binding.Binding
	bound   *binding.Bound
	entity  storage.Entity // 0 for a resource; the number of the request's prefab for prefab state
}

// editOf finds the type and the entity that a request names.
func (p *probe) editOf(r *link.Request) (*edit, error) {
	b, err := binding.Of(p.owner)
	if err != nil {
		return nil, err
	}
	e := &edit{world: p.world, binding: b}
	for _, t := range p.world.Types {
		if t.Name == r.Name && !t.Opaque {
			e.bound = p.boundOf(b, t)
		}
	}
	switch {
	case r.Name == link.TransientTag:
		return nil, errors.New("whether an entity is transient is settled when it is spawned")
	case e.bound == nil:
		return nil, fmt.Errorf("the game does not know %s, and keeps its values as they were saved", r.Name)
	case e.bound.Type.Role == storage.Command:
		return nil, errors.New("a queued command of a running game cannot be edited")
	case len(r.Entities) != 1:
		return nil, errors.New("an edit names one entity")
	}
	e.entity = storage.Entity(r.Entities[0])
	if e.bound.Type.Role.OnEntities() {
		e.entity, err = p.living(r, r.Entities[0])
	}
	return e, err
}

func (p *probe) living(r *link.Request, id archive.ID) (storage.Entity, error) {
	actual, possible := numbering(r.Base).actual(uint64(id))
	e := storage.Entity(actual)
	if !possible || p.world.Find(e) == nil {
		return 0, fmt.Errorf("entity %s is no longer alive", id)
	}
	return e, nil
}

func (p *probe) put(r *link.Request) error {
	e, err := p.editOf(r)
	if err != nil {
		return err
	}
	value, err := e.decode(r)
	if err != nil {
		return err
	}
	t := e.bound.Type
	switch t.Role {
	case storage.Relation:
		return e.putEdges(value)
	case storage.PrefabState:
		return e.putPrefabState(value, r.Prefabs)
	case storage.Resource:
		overlay(e.bound.Plan, t.Value, value)
		e.world.Mark(t, 0, 0)
	default:
		had := t.Get(e.entity) != nil
		at := e.world.Slot(t, e.entity)
		if had {
			overlay(e.bound.Plan, at, value)
		} else {
			t.Copy(at, value)
		}
	}
	return nil
}

func overlay(p *govalue.Plan, dst, src raw.Pointer) {
	encoder := govalue.Encoder{Limits: binding.Unlimited.WithDefaults()}
	encoder.Overlay(p, dst, src)
}

// decode checks the request's row, and returns it as a Go value.
func (e *edit) decode(r *link.Request) (raw.Pointer, error) {
	// An archive checks the row as that of a command, which needs no entity.
	checker, err := archive.NewSchema(r.Name, archive.Command, 0, e.bound.Schema.Type.String())
	if err != nil {
		return nil, err
	}
	row := archive.Column{Schema: checker}
	row.Append(r.Row)
	table := &archive.Table{Role: archive.Command, IDs: []archive.ID{0}, Columns: []archive.Column{row}}
	a := archive.Archive{Schemas: []*archive.Schema{checker}, Prefabs: r.Prefabs, Tables: []*archive.Table{table}}
	if err := a.Validate(archive.Env{}); err != nil {
		return nil, fmt.Errorf("that is no value of %s: %w", r.Name, err)
	}
	row.Schema = e.bound.Schema
	if err := restoreIDs(&row, numbering(r.Base)); err != nil {
		return nil, err
	}
	prefabs := encoded.Remapper{Kind: archive.Prefab, To: func(n uint64) uint64 { return uint64(e.world.Prefab(r.Prefabs[n-1])) }}
	prefabs.Column(&row, 1)
	values, err := e.binding.Decode(e.bound, &row, r.Entities, archive.Limits{}.WithDefaults())
	if err != nil {
		return nil, err
	}
	return values.At(0), nil
}

// restoreIDs turns the references in a column of one row from those of a frame into those of the world.
func restoreIDs(row *archive.Column, n numbering) (err error) {
	ids := encoded.Remapper{Kind: archive.Entity, To: func(id uint64) uint64 {
		actual, possible := n.actual(id)
		if !possible {
			err = fmt.Errorf("there can be no entity %s in this game", archive.ID(id))
		}
		return actual
	}}
	ids.Column(row, 1)
	return err
}

// putEdges makes the edges of a row the entity's own.
func (e *edit) putEdges(row raw.Pointer) error {
	t := e.bound.Type
	edgePlan := e.bound.Plan
	if t.Edges.Many {
		edgePlan = edgePlan.Elem
	}
	wanted := t.EdgesIn(row)
	targets := wanted.Targets()
	for _, target := range targets {
		if e.world.Find(target) == nil {
			return errors.New("the target of a relation must be alive")
		}
		if target.Transient() && !e.entity.Transient() {
			return errors.New("a saved entity cannot have a transient one as its target")
		}
	}
	for _, target := range targets {
		edge := wanted.Pop()
		if had := t.Edge(e.entity, target); had != nil {
			overlay(edgePlan, had, edge)
			e.world.Mark(t, e.entity, target)
		} else if !e.world.Link(t, e.entity, edge) {
			return errors.New("the entity would be its own ancestor")
		}
	}
	for _, target := range t.From(e.entity).Targets() {
		if !slices.Contains(targets, target) {
			e.world.Unlink(t, e.entity, target)
		}
	}
	return nil
}

func (e *edit) putPrefabState(value raw.Pointer, keys []string) error {
	t := e.bound.Type
	if e.entity == 0 || uint64(e.entity) > uint64(len(keys)) {
		return errors.New("there is no such prefab")
	}
	prefab := storage.Entity(e.world.Prefab(keys[e.entity-1]))
	e.world.WritePrefabRows() // so that all other state survives being read back
	if row := slices.Index(t.Set.IDs, prefab); row >= 0 {
		overlay(e.bound.Plan, t.At(t.Set.Base, row), value)
	} else {
		t.Copy(t.Set.Push(&t.Layout, prefab), value)
	}
	e.world.ReadPrefabRows()
	return nil
}

func (p *probe) remove(r *link.Request) error {
	e, err := p.editOf(r)
	if err != nil {
		return err
	}
	switch t := e.bound.Type; {
	case t.Role == storage.Relation:
		p.world.Unlink(t, e.entity, 0)
	case t.Role.OnEntities():
		p.world.Remove(t, e.entity)
	default:
		return fmt.Errorf("%s cannot be removed from a running game; set its value instead", r.Name)
	}
	return nil
}

// despawn ends the entities that the request names, and no other saved one.
func (p *probe) despawn(r *link.Request) error {
	var entities []storage.Entity
	for _, id := range r.Entities {
		e, err := p.living(r, id)
		if err != nil {
			return err
		}
		entities = append(entities, e)
	}
	for _, e := range entities {
		p.world.DespawnAlone(e)
	}
	return nil
}
