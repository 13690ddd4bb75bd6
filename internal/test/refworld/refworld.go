// Package refworld builds W(N), the reference world of benchmarks and size limits.
//
// It has N entities with Position and Velocity. Every 2nd has Health, every 4th the tag Marked, every
// 10th a Name and a Target, and every 100th an Inventory of 8 items. W(100k) is about 5 MB of columns.
package refworld

import (
	"fmt"
	"math/rand/v2"

	"github.com/cairn-ecs/cairn/ecs"
)

// Position is where an entity is.
type Position struct{ X, Y float64 }

// Velocity is how far it moves in a tick.
type Velocity struct{ X, Y float64 }

// Health is a small component without pointers.
type Health struct{ HP, Max int32 }

// Marked is a tag.
type Marked struct{}

// Name holds about 12 bytes.
type Name struct{ Text string }

// Target refers to another entity.
type Target struct{ Entity ecs.Entity }

// Inventory holds a slice of padded structs.
type Inventory struct{ Items []Item }

// Item is a stack in an Inventory.
type Item struct {
	ID    uint32
	Count uint16
}

// A Spec is one entity of W(N), so that a peer can build the same world. What it lacks is nil.
type Spec struct {
	Position  Position
	Velocity  Velocity
	Health    *Health
	Marked    bool
	Name      *Name
	Target    int // the position of an earlier entity, if it has a Name
	Inventory *Inventory
}

// Specs calls f with each entity of W(n), the same every time.
func Specs(n int, f func(Spec)) {
	r := rand.New(rand.NewPCG(1, 2))
	for i := range n {
		s := Spec{
			Position: Position{1000 * r.Float64(), 1000 * r.Float64()},
			Velocity: Velocity{r.Float64() - 0.5, r.Float64() - 0.5},
			Marked:   i%4 == 3,
		}
		if i%2 == 1 {
			s.Health = &Health{r.Int32N(101), 100}
		}
		if i%10 == 9 {
			s.Name = &Name{fmt.Sprintf("unit-%07d", i)}
			s.Target = r.IntN(i)
		}
		if i%100 == 99 {
			s.Inventory = &Inventory{make([]Item, 8)}
			for j := range s.Inventory.Items {
				s.Inventory.Items[j] = Item{r.Uint32N(1000), uint16(r.IntN(100))}
			}
		}
		f(s)
	}
}

// A World is a world with the types of W(N).
type World struct {
	*ecs.World
	Position  *ecs.Component[Position]
	Velocity  *ecs.Component[Velocity]
	Health    *ecs.Component[Health]
	Marked    *ecs.Component[Marked]
	Name      *ecs.Component[Name]
	Target    *ecs.Component[Target]
	Inventory *ecs.Component[Inventory]

	moving *ecs.Query2[Position, Velocity]
}

// New returns W(n). W(0) is ready to load any other. Each type gets the options.
func New(n int, opts ...ecs.Option) *World {
	e := ecs.NewWorld()
	w := &World{
		World: e, Position: ecs.Register[Position](e, opts...), Velocity: ecs.Register[Velocity](e, opts...),
		Health: ecs.Register[Health](e, opts...), Marked: ecs.Register[Marked](e, opts...), Name: ecs.Register[Name](e, opts...),
		Target: ecs.Register[Target](e, opts...), Inventory: ecs.Register[Inventory](e, opts...),
	}
	w.moving = ecs.NewQuery2(w.Position, w.Velocity)
	w.Fill(n)
	return w
}

// Fill adds the entities of W(n).
func (w *World) Fill(n int) {
	all := make([]ecs.Entity, 0, n)
	var parts []ecs.Part
	Specs(n, func(s Spec) {
		parts = append(parts[:0], w.Position.With(s.Position), w.Velocity.With(s.Velocity))
		if s.Health != nil {
			parts = append(parts, w.Health.With(*s.Health))
		}
		if s.Marked {
			parts = append(parts, w.Marked.With(Marked{}))
		}
		if s.Name != nil {
			parts = append(parts, w.Name.With(*s.Name), w.Target.With(Target{all[s.Target]}))
		}
		if s.Inventory != nil {
			parts = append(parts, w.Inventory.With(*s.Inventory))
		}
		all = append(all, w.Spawn(parts...))
	})
}

// Move moves one entity in every step: all of them for 1, and 1% for 100. Which ones depends on the tick.
func (w *World) Move(step int) {
	i := int(w.Tick() % uint64(step))
	for table := range w.moving.Tables() {
		positions, velocities := table.Columns()
		for ; i < len(positions); i += step {
			positions[i].X += velocities[i].X
			positions[i].Y += velocities[i].Y
		}
		i -= len(positions)
	}
}
