package main

import (
	"math"
	"runtime"
	"strconv"
	"sync"

	ark "github.com/mlange-42/ark/ecs"

	"github.com/cairn-ecs/cairn/ecs"
	"github.com/cairn-ecs/cairn/internal/test/refworld"
	"github.com/cairn-ecs/cairn/persist"
	"github.com/cairn-ecs/cairn/store/mem"
)

func runtimeWork() []work {
	unfiltered := peer{"the unfiltered loop", 2, moving(nil)}
	return []work{
		{"Without a sparse tag that 0.1% have", moving(withoutSparseTag), []peer{unfiltered}},
		{"Without a parent, which 0.1% have", moving(withoutParent), []peer{unfiltered}},
		{"Modified, 1% of 100k", findingModified, []peer{{"a copy of the column", 2, copying(16 * count)}}},
		{"Parallel, heavy rows", steering(true), []peer{{"one core", wasmOr(0, 0.6), steering(false)}, {"Ark's parallel queries", 0, steeringInArk}}},
		{"capture, unchanged map of 250k", capturingMaps(1, 250_000), []peer{{"a plain range", 6, rangingMaps(1, 250_000)}}},
		{"capture, 100k unchanged maps of 3", capturingMaps(count, 3), []peer{{"a plain range", 6, rangingMaps(count, 3)}}},
	}
}

// movers returns a world of count entities with a position and a velocity, and nothing else.
func movers(n int) (*refworld.World, []ecs.Entity) {
	w, all := refworld.New(0), make([]ecs.Entity, n)
	for i := range all {
		all[i] = w.Spawn(w.Position.With(refworld.Position{X: float64(i)}), w.Velocity.With(refworld.Velocity{X: 1, Y: 2}))
	}
	return w, all
}

func withoutSparseTag(w *refworld.World, few []ecs.Entity) ecs.Filter {
	type stunned struct{}
	tag := ecs.Register[stunned](w.World, ecs.Sparse())
	for _, e := range few {
		tag.Set(e, stunned{})
	}
	return ecs.Without(tag)
}

func withoutParent(w *refworld.World, few []ecs.Entity) ecs.Filter {
	parent := w.Spawn()
	for _, e := range few {
		check(w.SetParent(e, parent))
	}
	return ecs.Without(w.Hierarchy())
}

// moving moves the entities that pass a filter, which exclude makes from one entity in 1,000.
func moving(exclude func(*refworld.World, []ecs.Entity) ecs.Filter) func() side {
	return func() side {
		w, all := movers(count)
		var filters []ecs.Filter
		if exclude != nil {
			var few []ecs.Entity
			for _, i := range shuffled(count)[:count/1000] {
				few = append(few, all[i])
			}
			filters = append(filters, exclude(w, few))
		}
		q := ecs.NewQuery2(w.Position, w.Velocity, filters...)
		return side{run: func() { moveRows(q) }}
	}
}

func moveRows(q *ecs.Query2[refworld.Position, refworld.Velocity]) {
	for _, row := range q.All() {
		p, v := row.Get()
		p.X += v.X
		p.Y += v.Y
	}
}

func findingModified() side {
	w, _ := movers(count)
	q := ecs.NewQuery1(w.Position, ecs.Modified(w.Position))
	return side{before: func() { w.Move(100) }, run: func() {
		found := 0
		for range q.All() {
			found++
		}
		if found < count/100 {
			panic("Modified missed some entities")
		}
	}}
}

func copying(size int) func() side {
	return func() side {
		from, to := make([]byte, size), make([]byte, size)
		for i := range from {
			from[i] = byte(i)
		}
		return side{run: func() { copy(to, from) }}
	}
}

// steering turns every entity, which takes some trigonometry.
func steering(parallel bool) func() side {
	return func() side {
		w, _ := movers(count)
		q := ecs.NewQuery2(w.Position, w.Velocity)
		steer := func(t ecs.Table2[refworld.Position, refworld.Velocity]) {
			positions, velocities := t.Columns()
			for i, p := range positions {
				velocities[i] = heading(p)
			}
		}
		run := func() { q.Parallel(steer) }
		if !parallel {
			run = func() {
				for t := range q.Tables() {
					steer(t)
				}
			}
		}
		return side{run: run, result: func() (sum uint64) {
			for _, row := range q.All() {
				_, v := row.Get()
				sum += weighHeading(v)
			}
			return sum
		}}
	}
}

func heading(p position) velocity {
	angle := math.Atan2(p.Y+1, p.X) + math.Log1p(p.X)
	return velocity{X: math.Cos(angle), Y: math.Sin(angle)}
}

func weighHeading(v *velocity) uint64 { return math.Float64bits(v.X) + 3*math.Float64bits(v.Y) }

// steeringInArk shares the entities out as Ark advises: a relation gives each core a table of its own to query.
func steeringInArk() side {
	type share struct{ ark.RelationMarker }
	w := ark.NewWorld()
	owners := make([]ark.Entity, runtime.GOMAXPROCS(0))
	for i := range owners {
		owners[i] = w.NewEntity()
	}
	spawner := ark.NewMap3[position, velocity, share](w)
	for i := range count {
		spawner.NewEntity(&position{X: float64(i)}, &velocity{X: 1, Y: 2}, &share{}, ark.RelIdx(2, owners[i%len(owners)]))
	}
	shares := ark.NewFilter3[position, velocity, share](w)
	steer := func(owner ark.Entity) {
		q := shares.Query(ark.RelIdx(2, owner))
		for q.NextTable() {
			positions, velocities, _ := q.GetColumns()
			for i, p := range positions {
				velocities[i] = heading(p)
			}
		}
	}
	run := func() {
		var cores sync.WaitGroup
		for _, owner := range owners {
			cores.Go(func() { steer(owner) })
		}
		cores.Wait()
	}
	return side{run: run, result: func() (sum uint64) {
		q := shares.Query()
		for q.Next() {
			_, v, _ := q.Get()
			sum += weighHeading(v)
		}
		return sum
	}}
}

type ledger struct{ Balances map[string]int }

func ledgers(n, entries int) []ledger {
	all := make([]ledger, n)
	for i := range all {
		all[i].Balances = make(map[string]int, entries)
		for j := range entries {
			all[i].Balances["account-"+strconv.Itoa(j)] = i + j
		}
	}
	return all
}

func capturingMaps(n, entries int) func() side {
	return func() side {
		w := ecs.NewWorld()
		c := ecs.Register[ledger](w)
		for _, l := range ledgers(n, entries) {
			w.Spawn(c.With(l))
		}
		slot := must(persist.Open(ctx, w, mem.New(), "w", persist.EveryTick()))
		return side{before: func() { check(slot.Flush(ctx)) }, run: func() { w.Update(0) }}
	}
}

func rangingMaps(n, entries int) func() side {
	return func() side {
		all := ledgers(n, entries)
		return side{run: func() {
			sum := 0
			for _, l := range all {
				for name, balance := range l.Balances {
					sum += len(name) + balance
				}
			}
			runtime.KeepAlive(sum)
		}}
	}
}
