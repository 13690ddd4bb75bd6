package main

import (
	"slices"
	"time"

	"github.com/cairn-ecs/cairn/ecs"
)

// entityGrowth is the calls that concern one entity, each made for all.
func entityGrowth() []growth {
	return []growth{
		forEach("Spawn", func(h *herd, _ ecs.Entity) { h.Spawn(h.Health.With(health{})) }),
		forEach("SpawnTransient", func(h *herd, e ecs.Entity) { h.SpawnTransient(h.ChildOf(e)) }),
		forEach("Despawn", despawn),
		forEach("Set", func(h *herd, e ecs.Entity) { h.Health.Set(e, health{}) }),
		forEach("Remove", func(h *herd, e ecs.Entity) { h.Velocity.Remove(e) }),
		forEach("Set, sparse", choose),
		forEach("Remove, sparse", func(h *herd, e ecs.Entity) { h.tag.Remove(e) }, choose),
		forEach("MarkModified", func(h *herd, e ecs.Entity) { h.Position.MarkModified(e) }, observe),
		forEach("TypesOf", func(h *herd, e ecs.Entity) { exhaustPairs(h.TypesOf(e)) }).atRest(),
		forEach("SetParent to one parent", adopt),
		forEach("SetParent, in order", adoptInOrder),
		forEach("SetParent in a chain", chain),
		forEach("MoveChild to the end", func(h *herd, e ecs.Entity) { h.MoveChild(e, ecs.Entity{}) }, adoptInOrder),
		forEach("Despawn of children", despawn, adopt),
		forEach("Despawn of ordered children", despawn, adoptInOrder),
		forEach("an edge to one target", chase),
		forEach("Despawn of its sources", despawn, chase),
		forEach("an edge of one Many source", watch),
		forEach("Get of such an edge", func(h *herd, e ecs.Entity) { h.many.Get(h.hub, e) }, watch).atRest(),
		forEach("Remove of such an edge", func(h *herd, e ecs.Entity) { h.many.Remove(h.hub, e) }, watch),
		forEach("Despawn of its targets", despawn, watch),
		forEach("Observe of an entity", observe),
		forEach("Despawn of the observed", despawn, observe),
		{"Contains, with Modified", count / 2, false, func(h *herd) func() {
			q := ecs.NewQuery1(h.Position, ecs.Modified(h.Position))
			exhaustPairs(q.All())
			h.Velocity.RemoveBatch(h.others[:len(h.others)/2])
			return func() { h.each(func(_ *herd, e ecs.Entity) { q.Contains(e) }) }
		}},
		{"a short loop after a long one", count / 2, false, func(h *herd) func() {
			for e := range h.moving.All() {
				h.tag.Remove(e)
			}
			return func() {
				for _, e := range h.others {
					h.SpawnBatch(1, func(int, ecs.Entity) { h.tag.Remove(e) })
				}
			}
		}},
	}
}

// wholeWorldGrowth is the calls that concern many entities at once.
func wholeWorldGrowth() []growth {
	return []growth{
		once("SpawnBatch", func(h *herd) { h.SpawnBatch(len(h.others), nil, h.ChildOf(h.hub)) }),
		once("DespawnBatch of a query", func(h *herd) { h.DespawnBatch(h.moving) }, choose),
		once("DespawnBatch of a list", func(h *herd) { h.DespawnBatch(h.others) }),
		once("SetBatch", func(h *herd) { h.Health.SetBatch(h.moving, health{}) }),
		once("RemoveBatch", func(h *herd) { h.Velocity.RemoveBatch(h.others) }),
		once("All and Count, with a sparse filter", func(h *herd) {
			q := ecs.NewQuery1(h.Position, ecs.With(h.tag), ecs.Without(h.one))
			exhaustPairs(q.All())
			q.Count()
		}, choose),
		once("Parallel", func(h *herd) { h.moving.Parallel(func(t ecs.Table2[position, velocity]) { move(t.Columns()) }) }),
		once("Modified", func(h *herd) { exhaustPairs(ecs.NewQuery1(h.Position, ecs.Modified(h.Position)).All()) }),
		once("Entities", func(h *herd) { exhaust(h.Entities()) }).atRest(),
		once("Children, in order", func(h *herd) { exhaust(h.Children(h.hub)) }, adoptInOrder).atRest(),
		once("one MoveChild before a sibling", func(h *herd) { h.MoveChild(h.others[1], h.others[0]) }, adoptInOrder),
		once("Ancestors and Descendants", func(h *herd) {
			exhaust(h.Ancestors(h.hub))
			exhaust(h.Descendants(h.others[0]))
		}, chain).atRest(),
		once("Targets, Sources and Edges", func(h *herd) {
			exhaustPairs(h.many.Targets(h.hub))
			exhaustPairs(h.one.Sources(h.hub))
			exhaustPairs(ecs.Edges(h.one, h.moving.All()))
		}, watch, chase).atRest(),
		once("Clear of a Many source", func(h *herd) { h.many.Clear(h.hub) }, watch),
		once("Despawn of a parent", func(h *herd) { h.Despawn(h.hub) }, adopt),
		once("Reset", func(h *herd) { h.Reset() }, adopt, observe).atRest(),
		once("Snapshot and Restore", func(h *herd) { h.Restore(h.Snapshot(nil)) }, adopt, watch, send).atRest(),
		once("Restore of the observed", func(h *herd) { h.Restore(h.Snapshot(nil)) }, observe).atRest(),
	}
}

// runtimeGrowth is the calls whose size is not a number of entities. A herd gives them one thing for each of its own.
func runtimeGrowth() []growth {
	const many, some = 20_000, 2000
	update := func(h *herd) { h.Update(0) }
	addSystem := func(h *herd, e ecs.Entity) { h.AddSystem(e.String(), func(*ecs.World) {}) }
	register := func(h *herd, e ecs.Entity) { ecs.Register[int](h.World.World, ecs.Name(e.String())).Set(e, 1) }
	return []growth{
		forEach("Send", send),
		forEach("Submit", func(h *herd, _ ecs.Entity) { h.order.Submit(1) }).atRest(),
		once("Update, with commands", update, send).atRest(),
		once("Update, with changes to post", update, observe, choose).atRest(),
		once("Update, with AfterTick", update, func(h *herd, _ ecs.Entity) { h.AfterTick(func() {}) }).atRest(),
		once("DebugMarks", func(h *herd) {
			h.DebugMarks(check)
			h.Update(0)
		}, observe).sized(many).atRest(),
		once("Listen and Observe, then Stop", func(h *herd) {
			var all []*ecs.Observer
			for range h.others {
				all = append(all, h.order.Listen(func(int) {}), h.Health.Observe(func(ecs.Event, *health) {}))
			}
			for _, o := range all {
				o.Stop()
			}
		}).sized(many).atRest(),
		forEach("AddSystem, of one name", func(h *herd, _ ecs.Entity) { h.AddSystem("twin", func(*ecs.World) {}) }).sized(some).atRest(),
		forEach("AddGroup", func(h *herd, e ecs.Entity) { h.AddGroup(e.String()) }).sized(some).atRest(),
		once("After, and an Update", func(h *herd) {
			all := slices.Collect(h.Systems())
			for i := range len(all) - 1 {
				all[i].After(all[i+1])
			}
			h.Update(0)
		}, addSystem).sized(some).atRest(),
		once("SetEnabled, and an Update", func(h *herd) {
			for s := range h.Systems() {
				s.SetEnabled(false)
			}
			h.Update(0)
		}, addSystem).sized(some).atRest(),
		once("Remove of a group", func(h *herd) {
			g := h.AddGroup("all")
			h.each(func(_ *herd, e ecs.Entity) { g.AddSystem(e.String(), func(*ecs.World) {}) })
			g.Remove()
		}).sized(some).atRest(),
		forEach("Register, and a table for each type", register).sized(some).atRest(),
		forEach("Define", define).sized(many).atRest(),
		forEach("Spawn of a prefab", func(h *herd, e ecs.Entity) { h.Prefabs().Spawn(h.Prefabs().Ref(e.String())) }, define).sized(many),
		once("MarkUsed, prefab state and All", func(h *herd) {
			h.each(markUsed, restock)
			exhaustPairs(h.Prefabs().All())
			h.Restore(h.Snapshot(nil))
		}, define).sized(many).atRest(),
		once("recording and replaying ticks", func(h *herd) {
			h.DespawnBatch(h.moving)
			start, recording := h.Snapshot(nil), ecs.NewRecording(h.World.World)
			recording.Start()
			for i := range h.others {
				h.order.Send(i)
				h.Update(time.Duration(i))
			}
			h.Restore(start)
			check(recording.Replay())
		}).sized(many).atRest(),
	}
}
