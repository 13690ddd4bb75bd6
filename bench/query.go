package main

import (
	"math/rand/v2"

	"github.com/yohamta/donburi"
)

const count = 100_000

// Ways to fill a world. Each leaves count entities that move.
func amongAMillion(e engine) {
	for i := range 11 * count {
		e.spawn(float64(i), i%11 == 0, 0)
	}
}

func inArchetypes(e engine) {
	for i := range count {
		e.spawn(float64(i), true, i%32)
	}
}

func allMoving(e engine) {
	for i := range count {
		e.spawn(float64(i), true, 0)
	}
}

// afterChurn replaces a random half of the entities, three times.
func afterChurn(e engine) {
	allMoving(e)
	living := shuffled(count)
	spawned := count
	r := rand.New(rand.NewPCG(3, 4))
	for range 3 {
		r.Shuffle(count, func(i, j int) { living[i], living[j] = living[j], living[i] })
		for _, i := range living[:count/2] {
			e.despawn(i)
		}
		for i := range count / 2 {
			e.spawn(float64(spawned), true, 0)
			living[i] = spawned
			spawned++
		}
	}
}

func shuffled(n int) []int { return rand.New(rand.NewPCG(1, 2)).Perm(n) }

// timed returns a side that repeats job on one filled engine. Its result is that of one job on another.
func timed[E engine](create func() E, fill func(engine), job func(E)) func() side {
	return func() side {
		e := create()
		fill(e)
		return side{run: func() { job(e) }, result: func() uint64 {
			e := create()
			fill(e)
			job(e)
			return e.checksum()
		}}
	}
}

func newDense() *cairnEngine { return newCairn() }

func queryWork() []work {
	rows := func(name string, fill func(engine)) work {
		return work{"row query, " + name, timed(newDense, fill, (*cairnEngine).moveRows), []peer{
			{"Ark", wasmOr(1, 0.7), timed(newArk, fill, (*arkEngine).moveRows)},
			{"Donburi", 0, timed(newDonburi, fill, (*donburiEngine).moveRows)},
		}}
	}
	return []work{
		rows("100k of 1.1M", amongAMillion), rows("32 archetypes", inArchetypes), rows("after churn", afterChurn),
		{"table query", timed(newDense, allMoving, (*cairnEngine).moveTables), []peer{
			{"Ark", 1.1, timed(newArk, allMoving, (*arkEngine).moveTables)},
			{"bare slices", 1.1, timed(func() *bare { return &bare{} }, allMoving, (*bare).move)},
		}},
		{"random Get", timed(newDense, shuffledFill, (*cairnEngine).touch), []peer{
			{"Ark", 1, timed(newArk, shuffledFill, (*arkEngine).touch)},
			{"Donburi", 0, timed(newDonburi, shuffledFill, (*donburiEngine).touch)},
		}},
	}
}

// shuffledFill leaves the engine's list of entities in a random order.
func shuffledFill(e engine) {
	allMoving(e)
	switch e := e.(type) {
	case *cairnEngine:
		shuffle(e.all)
	case *arkEngine:
		shuffle(e.all)
	case *donburiEngine:
		shuffle(e.all)
	}
}

func shuffle[T any](all []T) {
	rand.New(rand.NewPCG(1, 2)).Shuffle(len(all), func(i, j int) { all[i], all[j] = all[j], all[i] })
}

func (c *cairnEngine) moveRows() {
	for _, row := range c.moving.All() {
		p, v := row.Get()
		p.X += v.X
		p.Y += v.Y
	}
}

func (a *arkEngine) moveRows() {
	q := a.moving.Query() // in a for clause, the cursor would be copied at every step
	for q.Next() {
		p, v := q.Get()
		p.X += v.X
		p.Y += v.Y
	}
}

func (d *donburiEngine) moveRows() {
	d.moving.Each(d.World, func(e *donburi.Entry) {
		p, v := donburiPos.Get(e), donburiVel.Get(e)
		p.X += v.X
		p.Y += v.Y
	})
}

// move is not inlined, so that all sides run the same instructions. The alignment of a copy can change its time by a third.
//
//go:noinline
func move(positions []position, velocities []velocity) {
	for i := range positions {
		p, v := &positions[i], &velocities[i]
		p.X += v.X
		p.Y += v.Y
	}
}

func (c *cairnEngine) moveTables() {
	for t := range c.moving.Tables() {
		move(t.Columns())
	}
}

func (a *arkEngine) moveTables() {
	q := a.moving.Query()
	for q.NextTable() {
		move(q.GetColumns())
	}
}

// bare is no ECS at all: two slices, of entities that all move.
type bare struct {
	positions  []position
	velocities []velocity
}

func (b *bare) move() { move(b.positions, b.velocities) }

func (b *bare) spawn(x float64, _ bool, _ int) {
	b.positions = append(b.positions, position{X: x})
	b.velocities = append(b.velocities, velocity{X: 1, Y: 1})
}

func (*bare) despawn(int) { panic("bare slices have no entities") }

func (b *bare) checksum() uint64 {
	sum := uint64(1)
	for i := range b.positions {
		sum += weigh(&b.positions[i], true, false)
	}
	return sum
}

func (c *cairnEngine) touch() {
	for _, e := range c.all {
		c.pos.Get(e).Y++
	}
}

func (a *arkEngine) touch() {
	for _, e := range a.all {
		a.pos.Get(e).Y++
	}
}

func (d *donburiEngine) touch() {
	for _, e := range d.all {
		donburiPos.Get(d.Entry(e)).Y++
	}
}
