package main

import (
	"github.com/cairn-ecs/cairn/ecs"
	"github.com/cairn-ecs/cairn/internal/test/refworld"
)

// A herd is a hub and many other entities, in random order.
type herd struct {
	*refworld.World
	hub    ecs.Entity
	others []ecs.Entity
	tag    *ecs.Component[selected]
	one    *ecs.Relation[chases]
	many   *ecs.Relation[watches]
}

type (
	selected struct{}
	chases   struct{}
	watches  struct{}
)

func newHerd(n int) *herd {
	w, all := movers(n)
	c := &herd{
		World: w, hub: w.Spawn(), tag: ecs.Register[selected](w.World, ecs.Sparse()),
		one: ecs.RegisterRelation[chases](w.World), many: ecs.RegisterRelation[watches](w.World, ecs.Many()),
	}
	for _, i := range shuffled(n) {
		c.others = append(c.others, all[i])
	}
	return c
}

// A call is made once for each entity of a herd.
type call func(c *herd, e ecs.Entity)

// growthWork times calls on 10 N entities against the same on N, to find what grows faster than its job.
func growthWork() (rows []work) {
	despawn := func(c *herd, e ecs.Entity) { c.Despawn(e) }
	adopt := func(c *herd, e ecs.Entity) { check(c.SetParent(e, c.hub)) }
	adoptInOrder := func(c *herd, e ecs.Entity) {
		c.Hierarchy().KeepOrder()
		adopt(c, e)
	}
	watch := func(c *herd, e ecs.Entity) { c.many.Set(c.hub, e, watches{}) }
	chase := func(c *herd, e ecs.Entity) { c.one.Set(e, c.hub, chases{}) }
	observe := func(c *herd, e ecs.Entity) { c.Observe(e, func(ecs.Event) {}) }
	for _, job := range []struct {
		name           string
		prepare, timed call
	}{
		{"Spawn", nil, func(c *herd, _ ecs.Entity) { c.Spawn(c.Health.With(refworld.Health{})) }},
		{"Despawn", nil, despawn},
		{"Set", nil, func(c *herd, e ecs.Entity) { c.Health.Set(e, refworld.Health{}) }},
		{"Remove", nil, func(c *herd, e ecs.Entity) { c.Velocity.Remove(e) }},
		{"Set, sparse", nil, func(c *herd, e ecs.Entity) { c.tag.Set(e, selected{}) }},
		{"SetParent to one parent", nil, adopt},
		{"SetParent, in order", nil, adoptInOrder},
		{"SetParent in a chain", nil, func(c *herd, e ecs.Entity) {
			check(c.SetParent(e, c.hub))
			c.hub = e
		}},
		{"MoveChild to the end", adoptInOrder, func(c *herd, e ecs.Entity) { c.MoveChild(e, ecs.Entity{}) }},
		{"Despawn of children", adopt, despawn},
		{"Despawn of ordered children", adoptInOrder, despawn},
		{"an edge to one target", nil, chase},
		{"Despawn of its sources", chase, despawn},
		{"an edge of one Many source", nil, watch},
		{"Get of such an edge", watch, func(c *herd, e ecs.Entity) { c.many.Get(c.hub, e) }},
		{"Remove of such an edge", watch, func(c *herd, e ecs.Entity) { c.many.Remove(c.hub, e) }},
		{"Despawn of its targets", watch, despawn},
		{"Observe of an entity", nil, observe},
		{"Despawn of the observed", observe, despawn},
	} {
		for _, where := range []string{"outside a loop", "inside one"} {
			at := func(n int) func() side { return calling(n, job.prepare, job.timed, where == "inside one") }
			rows = append(rows, work{"growth: " + job.name + ", " + where, at(count / 2), []peer{{"a tenth as many", 30, at(count / 20)}}})
		}
	}
	return rows
}

func calling(n int, prepare, timed call, inLoop bool) func() side {
	return func() side {
		var c *herd
		each := func(f call) {
			for _, e := range c.others {
				f(c, e)
			}
		}
		return side{
			before: func() {
				if c = newHerd(n); prepare != nil {
					each(prepare)
				}
			},
			run: func() {
				if !inLoop {
					each(timed)
					return
				}
				for range ecs.NewQuery1(c.Position).All() {
					each(timed)
					break
				}
			},
		}
	}
}
