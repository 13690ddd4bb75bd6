package replica

import (
	"github.com/cairn-ecs/cairn/internal/storage"
	"github.com/cairn-ecs/cairn/internal/storage/raw"
	"github.com/cairn-ecs/cairn/persist/archive"
)

// install makes the changes of a delta. It cannot fail. Everything goes through the world's ordinary
// operations, so observers and filters see it as they would the game's own changes.
func (m *Mirror) install(d *delta) {
	m.world.Sealed = true
	if d.whole() {
		m.startOver(d)
	}
	for _, index := range d.leavers {
		m.vacate(index)
	}
	for _, id := range d.arrivals {
		m.admit(id)
	}
	for _, kind := range d.known {
		m.installColumn(d, d.types[kind].Type, &d.columns[kind])
	}
	for _, next := range d.bases {
		m.bases.put(next)
	}
	m.last = d.header
	m.types = d.types
	m.epoch = m.world.Epoch
	m.input = m.world.NoteInput()
}

// startOver drops what a message with the whole world does not have. The entities that it does have stay,
// with whatever the game has added to them.
func (m *Mirror) startOver(d *delta) {
	w := m.world
	for _, e := range w.SavedEntities() {
		if !d.willHave(archive.ID(e)) {
			w.DespawnAlone(e)
		}
	}
	for _, old := range m.types {
		if old.Type != nil && old.Schema.Role.OnEntities() && !d.shares(old.Type) {
			m.remove(old.Type, d.arrivals)
		}
	}
	m.ids = m.ids[:0]
	m.living = 0
	m.bases = bases{}
}

// vacate despawns the server's entity at an index, if there is one.
func (m *Mirror) vacate(index uint32) {
	id := m.id(index)
	if id == 0 {
		return
	}
	m.world.DespawnAlone(storage.Entity(id))
	m.ids[index] = 0
	m.living--
	delete(m.bases, index)
}

// admit makes sure that the world has an entity.
func (m *Mirror) admit(id archive.ID) {
	index := id.Index()
	if m.id(index) != id {
		m.vacate(index)
		if missing := int(index) + 1 - len(m.ids); missing > 0 {
			m.ids = append(m.ids, make([]archive.ID, missing)...)
		}
		m.ids[index] = id
		m.living++
	}
	delete(m.bases, index)
	m.world.SpawnAs(storage.Entity(id))
}

func (m *Mirror) remove(ty *storage.Type, ids []archive.ID) {
	for _, id := range ids {
		if ty.Edges != nil {
			m.world.Unlink(ty, storage.Entity(id), 0)
		} else {
			m.world.Remove(ty, storage.Entity(id))
		}
	}
}

func (m *Mirror) installColumn(d *delta, ty *storage.Type, c *column) {
	w := m.world
	m.remove(ty, c.removed)
	if c.values == nil {
		return
	}
	switch order := w.Order; {
	case order != nil && ty == order.Ranks:
		for i, id := range c.values.IDs {
			w.SetRank(storage.Entity(id), *raw.As[storage.Rank](c.values.At(i)))
		}
	case ty.Role == storage.Relation:
		m.installEdges(ty, c)
		if order != nil && ty == order.Parents && d.shares(order.Ranks) {
			for _, id := range c.values.IDs {
				order.Forget(storage.Entity(id)) // Its rank on the server comes next, if it has one.
			}
		}
	case ty.Role == storage.Resource:
		ty.Copy(ty.Value, c.values.At(0))
		w.Mark(ty, 0, 0)
	case ty.Role == storage.PrefabState:
		w.WritePrefabRows() // so that the state of other types survives being read back
		ty.Set.Clear(&ty.Layout)
		for i, prefab := range c.values.IDs {
			ty.Copy(ty.Set.Push(&ty.Layout, storage.Entity(prefab)), c.values.At(i))
		}
		w.ReadPrefabRows()
	default:
		for i, id := range c.values.IDs {
			ty.Copy(w.Slot(ty, storage.Entity(id)), c.values.At(i))
		}
	}
}

// installEdges removes all the edges that go before it adds any, so that a hierarchy has no cycle midway.
func (m *Mirror) installEdges(ty *storage.Type, c *column) {
	w := m.world
	for i, id := range c.values.IDs {
		source := storage.Entity(id)
		for _, target := range lostTargets(ty.From(source), ty.EdgesIn(c.values.At(i))) {
			w.Unlink(ty, source, target)
		}
	}
	for i, id := range c.values.IDs {
		source := storage.Entity(id)
		for wanted := ty.EdgesIn(c.values.At(i)); wanted.Len > 0; {
			edge := wanted.Pop()
			if had := ty.Edge(source, storage.TargetOf(edge)); had == nil || !ty.Same(had, edge) {
				w.Link(ty, source, edge)
			}
		}
	}
}

// lostTargets returns the targets that are in the first list and not in the second.
func lostTargets(had, wanted storage.List) (lost []storage.Entity) {
	var next storage.Entity
	for had.Len > 0 {
		target := had.PopTarget()
		for next.Index() < target.Index() && wanted.Len > 0 {
			next = wanted.PopTarget()
		}
		if next != target {
			lost = append(lost, target)
		}
	}
	return lost
}
