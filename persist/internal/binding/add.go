package binding

import (
	"slices"
	"sort"

	"github.com/cairn-ecs/cairn/internal/data/fault"
	"github.com/cairn-ecs/cairn/internal/storage"
	"github.com/cairn-ecs/cairn/internal/storage/raw"
	"github.com/cairn-ecs/cairn/persist/archive"
)

// Upcoming returns the entity that the world will hand out after n others.
func (b *Binding) Upcoming(n int) archive.ID {
	w := b.World
	if n < len(w.Free) {
		return archive.ID(w.Free[len(w.Free)-1-n])
	}
	return archive.ID(len(w.Records) + n - len(w.Free))
}

// Admits refuses an archive whose unknown data cannot lie beside the world's.
func (b *Binding) Admits(a *archive.Archive) error {
	unknown := b.unknownByName()
	for _, t := range a.Tables {
		for _, c := range t.Columns {
			s := c.Schema
			if ours := unknown[s.Name]; ours != nil && !ours.Schema.Equal(s) {
				return fault.New(fault.ErrSchema, "%s: the world and the save have this unknown type in different forms; register it, or declare it dropped with persist.Drop(w, %[1]q)", s.Name)
			}
		}
	}
	return nil
}

// Add puts an archive with no prefab state into the world. Its new entities, spawned, are the first
// that are [Binding.Upcoming]. A table of entities that are alive already sets its values on them. If spent is not
// zero, the next upcoming entity gives up that many generations, which will never be alive.
func (s *Staged) Add(spawned []archive.ID, spent int) {
	b, w := s.b, s.b.World
	w.Sealed = true
	var arriving, commands, links []stagedTable
	queued := archive.ID(0) // behind every unknown command
	for _, t := range b.carried {
		queued += archive.ID(len(t.IDs))
	}
	for _, t := range s.tables {
		living := t.Role.OnEntities() && w.Find(storage.Entity(t.IDs[0])) != nil
		switch {
		case living && t.Role == archive.Relation && b.Known(t.Columns[0].Schema.Name) != nil:
			links = append(links, t)
			for _, id := range t.IDs {
				w.Unlink(b.Known(t.Columns[0].Schema.Name).Type, storage.Entity(id), 0)
			}
		case living:
			s.overlay(t)
		case !t.Role.OnEntities() && b.Known(t.Columns[0].Schema.Name) == nil:
			s.carry(t.Table, queued)
		case t.Role == archive.Command:
			commands = append(commands, t)
		default:
			arriving = append(arriving, t)
		}
	}
	for range spawned {
		w.Reserve()
	}
	if spent > 0 {
		w.AdoptFree([]storage.Entity{w.Reserve() + storage.Entity(spent)<<32})
	}
	for _, t := range arriving {
		s.install(t)
	}
	s.enqueue(commands)
	CloseGaps(b.carried)
	w.Loaded(worldEntities(append([]archive.ID{}, spawned...))) // nil would mean a load
	for _, t := range links {
		s.link(t)
	}
}

// link gives living entities their saved edges one by one, so that observers hear of each.
func (s *Staged) link(t stagedTable) {
	ty, values := s.array(t, 0)
	for row, id := range t.IDs {
		for edges := ty.EdgesIn(ty.At(values, row)); edges.Len > 0; {
			s.b.World.Link(ty, storage.Entity(id), edges.Pop())
		}
	}
}

// array returns the type of column i, and its values in an array of their own.
func (s *Staged) array(t stagedTable, i int) (*storage.Type, raw.Pointer) {
	bound := s.bound(t.Columns[i].Schema)
	values := bound.Type.Make(len(t.IDs))
	t.fill(i, bound, values)
	return bound.Type, values
}

// overlay sets values on entities that are alive.
func (s *Staged) overlay(t stagedTable) {
	for i := range t.Columns {
		ty, values := s.array(t, i)
		for row, id := range t.IDs {
			ty.Copy(s.b.World.Slot(ty, storage.Entity(id)), ty.At(values, row))
		}
	}
}

// enqueue puts commands behind those of the world, in the order that they have.
func (s *Staged) enqueue(tables []stagedTable) {
	type command struct {
		position archive.ID
		ty       *storage.Type
		value    raw.Pointer
	}
	var commands []command
	for _, t := range tables {
		ty, values := s.array(t, 0)
		for row, id := range t.IDs {
			commands = append(commands, command{id, ty, ty.At(values, row)})
		}
	}
	sort.Slice(commands, func(i, j int) bool { return commands[i].position < commands[j].position })
	for _, c := range commands {
		c.ty.Copy(s.b.World.Commands.Push(c.ty), c.value)
	}
}

// carry takes in an unknown resource, in place of the world's, or unknown commands, behind the world's.
func (s *Staged) carry(t *archive.Table, queued archive.ID) {
	b, schema := s.b, s.bound(t.Columns[0].Schema).Schema
	joined := &archive.Table{Role: t.Role, Columns: []archive.Column{{Schema: schema}}}
	if i := slices.IndexFunc(b.carried, func(u *archive.Table) bool { return u.Columns[0].Schema.Name == schema.Name }); i >= 0 {
		if t.Role == archive.Command {
			joined = b.carried[i]
		}
		b.carried = slices.Delete(b.carried, i, i+1)
	}
	for row, id := range t.IDs {
		if t.Role == archive.Command {
			id += queued
		}
		joined.IDs = append(joined.IDs, id)
		joined.Columns[0].Append(t.Columns[0].Row(row))
	}
	b.carried = append(b.carried, joined)
	b.view.all = nil
}
