package main

import (
	"github.com/cairn-ecs/cairn/ecs"
)

// steady returns a side that times job, and between runs undoes it, so that memory is reused as in a
// running game. Its result is the world after a job.
func steady[E engine](create func() E, undo, job func(E)) func() side {
	return func() side {
		e := create()
		return side{before: func() { undo(e) }, run: func() { job(e) }, result: func() uint64 {
			undo(e)
			job(e)
			return e.checksum()
		}}
	}
}

// A spawner makes and ends count moving entities.
type spawner interface {
	engine
	spawnEach()
	despawnEach()
}

func spawning[E spawner](create func() E) func() side {
	return steady(create, E.despawnEach, E.spawnEach)
}

func despawning[E spawner](create func() E) func() side {
	return steady(create, E.spawnEach, E.despawnEach)
}

// A healer gives health to all its entities, and takes it away.
type healer interface {
	engine
	addEach()
	removeEach()
}

func toggling[E healer](create func() E) func() side {
	return func() side {
		e := create()
		allMoving(e)
		return side{
			run: func() {
				e.addEach()
				e.removeEach()
			},
			result: func() uint64 {
				e.addEach()
				with := e.checksum()
				e.removeEach()
				return with ^ e.checksum()<<1
			},
		}
	}
}

func entityWork() []work {
	sparse := func() *cairnEngine { return newCairn(ecs.Sparse()) }
	return []work{
		{"spawn 100k", spawning(newDense), []peer{{"Ark", 0.75, spawning(newArk)}, {"Donburi", 0, spawning(newDonburi)}}},
		{"despawn 100k", despawning(newDense), []peer{{"Ark", 0.75, despawning(newArk)}, {"Donburi", 0, despawning(newDonburi)}}},
		{"spawn a batch of 100k", steady(newDense, (*cairnEngine).despawnBatch, (*cairnEngine).spawnBatch), []peer{
			{"Ark", 1, steady(newArk, (*arkEngine).despawnBatch, (*arkEngine).spawnBatch)},
		}},
		{"despawn a batch of 100k", steady(newDense, (*cairnEngine).spawnBatch, (*cairnEngine).despawnBatch), []peer{
			{"Ark", 1, steady(newArk, (*arkEngine).spawnBatch, (*arkEngine).despawnBatch)},
		}},
		{"add and remove a component, 100k", toggling(newDense), []peer{{"Ark", 0.6, toggling(newArk)}, {"Donburi", 0, toggling(newDonburi)}}},
		{"add and remove a sparse one, 100k", toggling(sparse), []peer{{"Ark", 0.25, toggling(newArk)}, {"Donburi", 0, toggling(newDonburi)}}},
	}
}

func (c *cairnEngine) spawnEach() {
	for i := range count {
		c.all = append(c.all, c.Spawn(c.pos.With(position{X: float64(i)}), c.vel.With(velocity{X: 1, Y: 1})))
	}
}

func (a *arkEngine) spawnEach() {
	for i := range count {
		a.all = append(a.all, a.both.NewEntityFn(func(p *position, v *velocity) { *p, *v = position{X: float64(i)}, velocity{X: 1, Y: 1} }))
	}
}

func (d *donburiEngine) spawnEach() {
	for i := range count {
		entry := d.Entry(d.Create(donburiPos, donburiVel))
		*donburiPos.Get(entry) = position{X: float64(i)}
		*donburiVel.Get(entry) = velocity{X: 1, Y: 1}
		d.all = append(d.all, entry.Entity())
	}
}

func (c *cairnEngine) despawnEach() {
	for _, e := range c.all {
		c.Despawn(e)
	}
	c.all = c.all[:0]
}

func (a *arkEngine) despawnEach() {
	for _, e := range a.all {
		a.RemoveEntity(e)
	}
	a.all = a.all[:0]
}

func (d *donburiEngine) despawnEach() {
	for _, e := range d.all {
		d.Remove(e)
	}
	d.all = d.all[:0]
}

func (c *cairnEngine) spawnBatch() {
	c.SpawnBatch(count, nil, c.pos.With(position{X: 1}), c.vel.With(velocity{X: 1, Y: 1}))
}

func (a *arkEngine) spawnBatch() { a.both.NewBatch(count, &position{X: 1}, &velocity{X: 1, Y: 1}) }

func (c *cairnEngine) despawnBatch() { c.DespawnBatch(c.moving) }

func (a *arkEngine) despawnBatch() { a.RemoveEntities(a.moving.Batch(), nil) }

func (c *cairnEngine) addEach() {
	for _, e := range c.all {
		c.health.Set(e, health{HP: 1, Max: 2})
	}
}

func (a *arkEngine) addEach() {
	for _, e := range a.all {
		a.health.Add(e, &health{HP: 1, Max: 2})
	}
}

func (d *donburiEngine) addEach() {
	for _, e := range d.all {
		entry := d.Entry(e)
		entry.AddComponent(donburiHealth)
		*donburiHealth.Get(entry) = health{HP: 1, Max: 2}
	}
}

func (c *cairnEngine) removeEach() {
	for _, e := range c.all {
		c.health.Remove(e)
	}
}

func (a *arkEngine) removeEach() {
	for _, e := range a.all {
		a.health.Remove(e)
	}
}

func (d *donburiEngine) removeEach() {
	for _, e := range d.all {
		d.Entry(e).RemoveComponent(donburiHealth)
	}
}
