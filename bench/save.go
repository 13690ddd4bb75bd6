package main

import (
	"bytes"
	"context"
	"encoding/gob"
	"fmt"
	"math"
	"runtime"

	"github.com/cespare/xxhash/v2"
	arkserde "github.com/mlange-42/ark-serde"
	ark "github.com/mlange-42/ark/ecs"

	"github.com/cairn-ecs/cairn/ecs"
	"github.com/cairn-ecs/cairn/internal/test/refworld"
	"github.com/cairn-ecs/cairn/persist"
	"github.com/cairn-ecs/cairn/persist/codec/jsoncodec"
	"github.com/cairn-ecs/cairn/store"
	"github.com/cairn-ecs/cairn/store/mem"
)

var ctx = context.Background()

// A format saves and loads W(n) in one library. Every load is into a new world.
type format struct {
	save     func()
	empty    func() // makes the world to load into
	load     func()
	checksum func() uint64 // of what was loaded
}

func saving(create func(int) format, n int) func() side {
	return func() side {
		f := create(n)
		return side{before: func() {}, run: f.save, result: func() uint64 {
			f.empty()
			f.load()
			return f.checksum()
		}}
	}
}

func loading(create func(int) format, n int) func() side {
	return func() side {
		f := create(n)
		f.save()
		return side{before: f.empty, run: f.load, result: f.checksum}
	}
}

func saveWork() []work {
	binary, json := cairnFormat(), cairnFormat(persist.WithCodec(jsoncodec.Codec))
	return []work{
		{"binary save, W(100k)", saving(binary, count), []peer{
			{"ark-serde", 1.0 / 100, saving(arkFormat, count)}, {"gob", 0.2, saving(gobFormat, count)}, copyAndHash(count, 3),
		}},
		{"binary load, W(100k)", loading(binary, count), []peer{
			{"ark-serde", 1.0 / 120, loading(arkFormat, count)}, {"gob", 0.2, loading(gobFormat, count)}, copyAndHash(count, 5),
		}},
		{"binary save, W(1M)", saving(binary, 10*count), []peer{copyAndHash(10*count, 3)}},
		{"binary load, W(1M)", loading(binary, 10*count), []peer{copyAndHash(10*count, 5)}},
		{"JSON save, W(100k)", saving(json, count), []peer{{"ark-serde", 1.0 / 3, saving(arkFormat, count)}}},
		{"JSON load, W(100k)", loading(json, count), []peer{{"ark-serde", 1.0 / 3, loading(arkFormat, count)}}},
	}
}

// copyAndHash copies as many bytes as a binary save of W(n) has, into memory that is ready, and hashes them.
func copyAndHash(n int, target float64) peer {
	return peer{"copy and xxhash", target, func() side {
		s := mem.New()
		check(persist.Save(ctx, refworld.New(n).World, s, "w"))
		from, _, err := s.Get(ctx, "w")
		check(err)
		to := make([]byte, len(from))
		return side{before: func() {}, run: func() {
			copy(to, from)
			runtime.KeepAlive(xxhash.Sum64(to))
		}}
	}}
}

// weighSpec summarises an entity, given the X of its target.
func weighSpec(s refworld.Spec, targetX float64) uint64 {
	return xxhash.Sum64(fmt.Append(nil, s.Position, s.Velocity, s.Health, s.Marked, s.Name, s.Inventory, math.Float64bits(targetX)))
}

func cairnFormat(opts ...persist.Option) func(int) format {
	return func(n int) format {
		from := refworld.New(n)
		var s store.Store
		var into *refworld.World
		return format{
			save: func() {
				s = mem.New()
				check(persist.Save(ctx, from.World, s, "w", opts...))
			},
			empty:    func() { into = refworld.New(0) },
			load:     func() { must(persist.Load(ctx, into.World, s, "w", opts...)) },
			checksum: func() uint64 { return cairnChecksum(into) },
		}
	}
}

func cairnChecksum(w *refworld.World) (sum uint64) {
	for e, row := range ecs.NewQuery2(w.Position, w.Velocity).All() {
		p, v := row.Get()
		targetX := 0.0
		if target := w.Target.Get(e); target != nil {
			targetX = w.Position.Get(target.Entity).X
		}
		sum += weighSpec(refworld.Spec{
			Position: *p, Velocity: *v, Health: w.Health.Get(e), Marked: w.Marked.Has(e), Name: w.Name.Get(e), Inventory: w.Inventory.Get(e),
		}, targetX)
	}
	return sum
}

type arkTarget struct{ Entity ark.Entity }

type arkWorld struct {
	*arkEngine
	marked    *ark.Map[refworld.Marked]
	name      *ark.Map[refworld.Name]
	target    *ark.Map[arkTarget]
	inventory *ark.Map[refworld.Inventory]
}

func newArkWorld(n int) arkWorld {
	e := newArk()
	w := arkWorld{e, ark.NewMap[refworld.Marked](e.World), ark.NewMap[refworld.Name](e.World), ark.NewMap[arkTarget](e.World), ark.NewMap[refworld.Inventory](e.World)}
	refworld.Specs(n, func(s refworld.Spec) {
		e := w.both.NewEntity(&s.Position, &s.Velocity)
		if s.Health != nil {
			w.health.Add(e, s.Health)
		}
		if s.Marked {
			w.marked.Add(e, &refworld.Marked{})
		}
		if s.Name != nil {
			w.name.Add(e, s.Name)
			w.target.Add(e, &arkTarget{w.all[s.Target]})
		}
		if s.Inventory != nil {
			w.inventory.Add(e, s.Inventory)
		}
		w.all = append(w.all, e)
	})
	return w
}

func arkFormat(n int) format {
	from := newArkWorld(n)
	var data []byte
	var w arkWorld
	return format{
		save:  func() { data = must(arkserde.Serialize(from.World)) },
		empty: func() { w = newArkWorld(0) },
		load:  func() { check(arkserde.Deserialize(data, w.World)) },
		checksum: func() (sum uint64) {
			q := w.moving.Query()
			for q.Next() {
				e, targetX := q.Entity(), 0.0
				if target := w.target.Get(e); target != nil {
					targetX = w.pos.Get(target.Entity).X
				}
				p, v := q.Get()
				sum += weighSpec(refworld.Spec{
					Position: *p, Velocity: *v, Health: w.health.Get(e), Marked: w.marked.Has(e), Name: w.name.Get(e), Inventory: w.inventory.Get(e),
				}, targetX)
			}
			return sum
		},
	}
}

// plainWorld is W(n) with no ECS: entity i has the components that its number implies.
type plainWorld struct {
	Positions   []position
	Velocities  []velocity
	Healths     []health
	Names       []refworld.Name
	Targets     []int
	Inventories []refworld.Inventory
}

func gobFormat(n int) format {
	var from, w plainWorld
	refworld.Specs(n, func(s refworld.Spec) {
		from.Positions = append(from.Positions, s.Position)
		from.Velocities = append(from.Velocities, s.Velocity)
		if s.Health != nil {
			from.Healths = append(from.Healths, *s.Health)
		}
		if s.Name != nil {
			from.Names = append(from.Names, *s.Name)
			from.Targets = append(from.Targets, s.Target)
		}
		if s.Inventory != nil {
			from.Inventories = append(from.Inventories, *s.Inventory)
		}
	})
	var data bytes.Buffer
	return format{
		save: func() {
			data.Reset()
			check(gob.NewEncoder(&data).Encode(&from))
		},
		empty: func() { w = plainWorld{} },
		load:  func() { check(gob.NewDecoder(bytes.NewReader(data.Bytes())).Decode(&w)) },
		checksum: func() (sum uint64) {
			for i, p := range w.Positions {
				s, targetX := refworld.Spec{Position: p, Velocity: w.Velocities[i], Marked: i%4 == 3}, 0.0
				if i%2 == 1 {
					s.Health = &w.Healths[i/2]
				}
				if i%10 == 9 {
					s.Name = &w.Names[i/10]
					targetX = w.Positions[w.Targets[i/10]].X
				}
				if i%100 == 99 {
					s.Inventory = &w.Inventories[i/100]
				}
				sum += weighSpec(s, targetX)
			}
			return sum
		},
	}
}
