package persist_test

import (
	"slices"
	"testing"

	"github.com/cairn-ecs/cairn/ecs"
	"github.com/cairn-ecs/cairn/persist"
)

// A modded is a game with a mod, which has a type of every role, and all of them refer to entities.
type modded struct {
	roster[[]ecs.Entity]
	name  *ecs.Component[string]
	spark *ecs.Component[ecs.Entity]
}

func newModded() modded {
	r := newRoster[[]ecs.Entity](0, "mod.")
	return modded{r, ecs.Register[string](r.World, ecs.Name("Thing")), ecs.Register[ecs.Entity](r.World, ecs.Name("mod.Spark"), ecs.Sparse())}
}

// saveModded saves three entities that all like each other.
func saveModded(s shelf) []ecs.Entity {
	m := newModded()
	all := []ecs.Entity{m.Spawn(m.name.With("a")), m.Spawn(m.name.With("b")), m.Spawn(m.name.With("c"))}
	for i, e := range all {
		m.part.Set(e, all[i:])
		m.spark.Set(e, e)
		for _, target := range all {
			m.likes.Set(e, target, []ecs.Entity{target})
		}
	}
	m.tag.Set(all[0], struct{}{})
	*m.resource.Get(), *m.state.Get(m.Prefabs().Define("hut")) = all, all
	m.order.Send(all)
	s.save(m.World)
	return all
}

func (m modded) orders() (orders [][]ecs.Entity) {
	m.order.Handle(func(v []ecs.Entity) { orders = append(orders, v) })
	m.Update(0)
	return orders
}

var modNames = []string{"mod.Likes", "mod.Order", "mod.Part", "mod.Resource", "mod.Spark", "mod.State", "mod.Tag"}

func TestModsDataRidesAlongAndComesBack(t *testing.T) {
	onEachShelf(t, func(s shelf) {
		all := saveModded(s)
		a, b, c := all[0], all[1], all[2]
		plain := newHolder[string](nil)
		extra := ecs.Register[int](plain.World)
		slot := s.open(plain.World)
		s.equal(slot.Report().Unknown, modNames)
		noError(s, slot.Flush(s.Context()))
		extra.Set(a, 1)
		plain.thing.Remove(c)
		plain.Despawn(b)
		heir := plain.Spawn(plain.thing.With("heir"))
		plain.Update(0)
		s.kill(slot)

		m := newModded()
		s.load(m.World)
		s.equal([]any{*m.part.Get(a), *m.part.Get(c), *m.spark.Get(c), m.tag.Has(a), m.tag.Has(c)}, []any{all, all[2:], c, true, false})
		s.equal([]any{heir.Index(), m.part.Has(heir), m.spark.Has(heir), m.likes.CountTargets(heir), m.likes.CountSources(heir)}, []any{b.Index(), false, false, 0, 0})
		s.equal([]any{m.likes.CountTargets(a), *m.likes.Get(a, c)}, []any{2, all[2:]})
		s.equal([]any{*m.resource.Get(), *m.state.Get(m.Prefabs().Ref("hut")), m.orders()}, []any{all, all, [][]ecs.Entity{all}})
	})
}

func TestUnknownDataIsRemappedByAMerge(t *testing.T) {
	onEachShelf(t, func(s shelf) {
		saved := saveModded(s)
		plain := newHolder[string](nil)
		s.load(plain.World)
		plain.Despawn(saved[1])
		report := s.merge(plain.World, persist.MergeResources())
		s.equal(report.Unknown, slices.Delete(slices.Clone(modNames), 5, 6))
		all := []ecs.Entity{report.Entities[saved[0]], report.Entities[saved[1]], report.Entities[saved[2]]}
		s.save(plain.World)

		m := newModded()
		s.load(m.World)
		for i, e := range all {
			s.equal([]any{*m.part.Get(e), *m.spark.Get(e), m.likes.CountTargets(e), *m.likes.Get(all[0], e)}, []any{all[i:], e, 3, all[i : i+1]})
		}
		s.equal([]any{*m.part.Get(saved[0]), *m.resource.Get(), m.orders()}, []any{saved, all, [][]ecs.Entity{saved, all}})

		other := newHolder[string](nil)
		other.Spawn(ecs.Register[int](other.World, ecs.Name("mod.Part")).With(1))
		s.save(other.World)
		s.refused(s.tryMerge(plain.World), "mod.Part", "different forms", "persist.Drop")
	})
}

func TestUnknownDataIsDroppedByName(t *testing.T) {
	onEachShelf(t, func(s shelf) {
		for _, beforeLoading := range []bool{true, false} {
			s = s.empty()
			all, plain := saveModded(s), newHolder[string](nil)
			if beforeLoading {
				persist.Drop(plain.World, append([]string{"Thing"}, modNames[1:]...)...)
			}
			slot := s.open(plain.World)
			if beforeLoading {
				s.equal([]any{slot.Report().Dropped, slot.Report().Unknown}, []any{modNames[1:], modNames[:1]})
			} else {
				persist.Drop(plain.World, slot.Report().Unknown[1:]...)
			}
			s.kill(slot)
			s.equal(s.load(newHolder[string](nil).World).Unknown, modNames[:1])
			m := newModded()
			s.load(m.World)
			s.equal([]any{m.Len(), *m.name.Get(all[0]), *m.name.Get(all[2]), m.likes.CountTargets(all[1]), m.part.Has(all[0])}, []any{3, "a", "c", 3, false})
		}
	})
}
