package main

import (
	"iter"
	"slices"

	"github.com/cairn-ecs/cairn/ecs"
	"github.com/cairn-ecs/cairn/internal/test/refworld"
)

// A growth is a job whose size can be chosen. It builds what the job needs, and returns the part that is timed.
type growth struct {
	name  string
	size  int  // the larger of the two
	loops bool // it can be done inside a query loop too
	build func(h *herd) (timed func())
}

// growthWork times each job at 10 N against the same at N, to find what grows faster than its job. The target allows for
// caches, which hold the smaller world and not the larger.
func growthWork() (rows []work) {
	add := func(name string, g growth, inLoop bool) {
		rows = append(rows, work{"growth: " + name, g.side(g.size, inLoop), []peer{{"a tenth as many", 30, g.side(g.size/10, inLoop)}}})
	}
	for _, g := range slices.Concat(entityGrowth(), wholeWorldGrowth(), runtimeGrowth(), worldSavingGrowth(), storeGrowth()) {
		add(g.name, g, false)
		if g.loops {
			add(g.name+", inside a loop", g, true)
		}
	}
	return rows
}

func (g growth) side(n int, inLoop bool) func() side {
	return func() side {
		var h *herd
		var timed func()
		before := func() {
			h = newHerd(n)
			timed = g.build(h)
		}
		return side{before: before, run: func() {
			if !inLoop {
				timed()
				return
			}
			for range h.moving.Tables() {
				timed()
				break
			}
		}}
	}
}

// A herd is a hub and n other entities, in random order.
type herd struct {
	*refworld.World
	hub    ecs.Entity
	others ecs.Entities
	moving *ecs.Query2[position, velocity]
	tag    *ecs.Component[selected]
	one    *ecs.Relation[chases]
	many   *ecs.Relation[watches]
	order  *ecs.Command[int]
	stock  *ecs.PrefabState[int8]
}

type (
	selected struct{}
	chases   struct{}
	watches  struct{}
)

func newHerd(n int) *herd {
	w, all := movers(n)
	h := &herd{
		World: w, hub: w.Spawn(), moving: ecs.NewQuery2(w.Position, w.Velocity), tag: ecs.Register[selected](w.World, ecs.Sparse()),
		one: ecs.RegisterRelation[chases](w.World), many: ecs.RegisterRelation[watches](w.World, ecs.Many()),
		order: ecs.RegisterCommand[int](w.World), stock: ecs.RegisterPrefabState[int8](w.World),
	}
	h.order.Handle(func(int) {})
	for _, i := range shuffled(n) {
		h.others = append(h.others, all[i])
	}
	return h
}

// A call is made once for each entity of a herd.
type call func(h *herd, e ecs.Entity)

func (h *herd) each(calls ...call) {
	for _, f := range calls {
		for _, e := range h.others {
			f(h, e)
		}
	}
}

// These calls are timed, and also prepare a herd for others.

func despawn(h *herd, e ecs.Entity) { h.Despawn(e) }
func adopt(h *herd, e ecs.Entity)   { check(h.SetParent(e, h.hub)) }
func watch(h *herd, e ecs.Entity)   { h.many.Set(h.hub, e, watches{}) }
func chase(h *herd, e ecs.Entity)   { h.one.Set(e, h.hub, chases{}) }
func observe(h *herd, e ecs.Entity) { h.Observe(e, func(ecs.Event) {}) }
func choose(h *herd, e ecs.Entity)  { h.tag.Set(e, selected{}) }
func send(h *herd, _ ecs.Entity)    { h.order.Send(1) }
func define(h *herd, e ecs.Entity) {
	h.Prefabs().Define(e.String(), h.stock.With(1), h.Health.With(health{}))
}
func markUsed(h *herd, e ecs.Entity) { h.Prefabs().MarkUsed(h.Prefabs().Ref(e.String())) }
func restock(h *herd, e ecs.Entity)  { *h.stock.Get(h.Prefabs().Ref(e.String()))++ }

func adoptInOrder(h *herd, e ecs.Entity) {
	h.Hierarchy().KeepOrder()
	adopt(h, e)
}

// chain makes each entity the child of the one before. The hub is then the last.
func chain(h *herd, e ecs.Entity) {
	adopt(h, e)
	h.hub = e
}

// forEach times a call for each entity, after the preparing ones.
func forEach(name string, timed call, prepare ...call) growth {
	return once(name, func(h *herd) { h.each(timed) }, prepare...)
}

// once times one call on a whole herd.
func once(name string, timed func(*herd), prepare ...call) growth {
	return growth{name, count / 2, true, func(h *herd) func() {
		h.each(prepare...)
		return func() { timed(h) }
	}}
}

// atRest is for a job that cannot be done inside a loop, or that a loop makes no difference to.
func (g growth) atRest() growth {
	g.loops = false
	return g
}

func (g growth) sized(n int) growth {
	g.size = n
	return g
}

func exhaust[V any](seq iter.Seq[V]) {
	for range seq {
	}
}

func exhaustPairs[K, V any](seq iter.Seq2[K, V]) {
	for range seq {
	}
}
