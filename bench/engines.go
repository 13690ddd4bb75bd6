package main

import (
	"math"

	ark "github.com/mlange-42/ark/ecs"
	"github.com/yohamta/donburi"
	"github.com/yohamta/donburi/filter"

	"github.com/cairn-ecs/cairn/ecs"
	"github.com/cairn-ecs/cairn/internal/test/refworld"
)

// The components of the query and entity rows. An entity's X starts at its number, and its speed is 1.
type (
	position = refworld.Position
	velocity = refworld.Velocity
	health   = refworld.Health
	// extra makes further components, one for each type argument, to spread entities over archetypes.
	extra[T any] struct{ N int32 }
)

const extras = 5

// An engine is the untimed part of a library: enough to build the same world in each.
type engine interface {
	spawn(x float64, moving bool, extraBits int)
	despawn(i int) // the i-th that was spawned
	// checksum sums the positions, and notes which entities move and have health.
	checksum() uint64
}

func weigh(p *position, moving, healthy bool) uint64 {
	sum := math.Float64bits(p.X)*3 + math.Float64bits(p.Y) + 1
	if moving {
		sum *= 5
	}
	if healthy {
		sum *= 7
	}
	return sum ^ sum>>29
}

type cairnEngine struct {
	*ecs.World
	pos    *ecs.Component[position]
	vel    *ecs.Component[velocity]
	health *ecs.Component[health]
	moving *ecs.Query2[position, velocity]
	extras [extras]ecs.Part
	all    []ecs.Entity
}

func newCairn(healthOptions ...ecs.Option) *cairnEngine {
	w := ecs.NewWorld()
	c := &cairnEngine{World: w, pos: ecs.Register[position](w), vel: ecs.Register[velocity](w), health: ecs.Register[health](w, healthOptions...)}
	c.moving = ecs.NewQuery2(c.pos, c.vel)
	c.extras = [...]ecs.Part{cairnExtra[int8](w), cairnExtra[int16](w), cairnExtra[int32](w), cairnExtra[int64](w), cairnExtra[bool](w)}
	return c
}

func cairnExtra[T any](w *ecs.World) ecs.Part { return ecs.Register[extra[T]](w).With(extra[T]{}) }

// pick appends the extras whose bits are set.
func pick[T any](dst []T, from [extras]T, bits int) []T {
	for i, v := range from {
		if bits>>i&1 == 1 {
			dst = append(dst, v)
		}
	}
	return dst
}

func (c *cairnEngine) spawn(x float64, moving bool, extraBits int) {
	parts := []ecs.Part{c.pos.With(position{X: x})}
	if moving {
		parts = append(parts, c.vel.With(velocity{X: 1, Y: 1}))
	}
	c.all = append(c.all, c.Spawn(pick(parts, c.extras, extraBits)...))
}

func (c *cairnEngine) despawn(i int) { c.Despawn(c.all[i]) }

func (c *cairnEngine) checksum() uint64 {
	sum := uint64(1)
	for e, row := range ecs.NewQuery1(c.pos).All() {
		sum += weigh(row.Get(), c.vel.Has(e), c.health.Has(e))
	}
	return sum
}

type arkEngine struct {
	*ark.World
	pos    *ark.Map[position]
	vel    *ark.Map[velocity]
	health *ark.Map[health]
	both   *ark.Map2[position, velocity]
	moving *ark.Filter2[position, velocity]
	extras [extras]ark.ID
	all    []ark.Entity
}

func newArk() *arkEngine {
	w := ark.NewWorld()
	return &arkEngine{
		World: w, pos: ark.NewMap[position](w), vel: ark.NewMap[velocity](w), health: ark.NewMap[health](w),
		both: ark.NewMap2[position, velocity](w), moving: ark.NewFilter2[position, velocity](w).Register(),
		extras: [...]ark.ID{
			ark.ComponentID[extra[int8]](w), ark.ComponentID[extra[int16]](w), ark.ComponentID[extra[int32]](w),
			ark.ComponentID[extra[int64]](w), ark.ComponentID[extra[bool]](w),
		},
	}
}

func (a *arkEngine) spawn(x float64, moving bool, extraBits int) {
	e := a.pos.NewEntity(&position{X: x})
	if moving {
		a.vel.Add(e, &velocity{X: 1, Y: 1})
	}
	if extraBits != 0 {
		a.Unsafe().Add(e, pick(nil, a.extras, extraBits)...)
	}
	a.all = append(a.all, e)
}

func (a *arkEngine) despawn(i int) { a.RemoveEntity(a.all[i]) }

func (a *arkEngine) checksum() uint64 {
	sum := uint64(1)
	q := ark.NewFilter1[position](a.World).Query()
	for q.Next() {
		sum += weigh(q.Get(), a.vel.Has(q.Entity()), a.health.Has(q.Entity()))
	}
	return sum
}

var (
	donburiPos    = donburi.NewComponentType[position]()
	donburiVel    = donburi.NewComponentType[velocity]()
	donburiHealth = donburi.NewComponentType[health]()
	donburiExtras = [...]donburi.IComponentType{
		donburi.NewComponentType[extra[int8]](), donburi.NewComponentType[extra[int16]](), donburi.NewComponentType[extra[int32]](),
		donburi.NewComponentType[extra[int64]](), donburi.NewComponentType[extra[bool]](),
	}
)

type donburiEngine struct {
	donburi.World
	moving *donburi.Query
	all    []donburi.Entity
}

func newDonburi() *donburiEngine {
	return &donburiEngine{World: donburi.NewWorld(), moving: donburi.NewQuery(filter.Contains(donburiPos, donburiVel))}
}

func (d *donburiEngine) spawn(x float64, moving bool, extraBits int) {
	types := []donburi.IComponentType{donburiPos}
	if moving {
		types = append(types, donburiVel)
	}
	e := d.Create(pick(types, donburiExtras, extraBits)...)
	donburiPos.SetValue(d.Entry(e), position{X: x})
	if moving {
		donburiVel.SetValue(d.Entry(e), velocity{X: 1, Y: 1})
	}
	d.all = append(d.all, e)
}

func (d *donburiEngine) despawn(i int) { d.Remove(d.all[i]) }

func (d *donburiEngine) checksum() uint64 {
	sum := uint64(1)
	donburiPos.Each(d.World, func(e *donburi.Entry) {
		sum += weigh(donburiPos.Get(e), e.HasComponent(donburiVel), e.HasComponent(donburiHealth))
	})
	return sum
}
