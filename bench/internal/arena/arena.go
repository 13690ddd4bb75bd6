// Package arena is the world that the benchmarks of replication share: 10,000 entities in a unit square,
// of which 100 move in each tick.
package arena

import (
	"math/rand/v2"
	"time"

	"github.com/cairn-ecs/cairn/ecs"
	"github.com/cairn-ecs/cairn/persist/replica"
)

const entities, movers = 10_000, 100

// TickLength is the time between two ticks.
const TickLength = time.Second / 20

// A Position is a point of the unit square.
type Position struct{ X, Y float64 }

// An Arena is a server's world, or a client's.
type Arena struct {
	*ecs.World
	Position *ecs.Component[Position]
	Entities []ecs.Entity

	random *rand.Rand
}

// New returns an empty arena.
func New() *Arena {
	w := ecs.NewWorld()
	return &Arena{World: w, Position: ecs.Register[Position](w), random: rand.New(rand.NewPCG(3, 4))}
}

// Fill spawns the entities.
func (a *Arena) Fill() {
	for range entities {
		a.Entities = append(a.Entities, a.Spawn(a.Position.With(a.anywhere())))
	}
}

// Step runs a tick.
func (a *Arena) Step() {
	for range movers {
		*a.Position.Get(a.Entities[a.random.IntN(entities)]) = a.anywhere()
	}
	a.Update(TickLength)
}

// Feed returns a feed of the positions, and of whatever else is named.
func (a *Arena) Feed(more ...ecs.Handle) *replica.Feed {
	return replica.NewFeed(a.World, replica.Share(a.Position), replica.Share(more...))
}

func (a *Arena) anywhere() Position { return Position{a.random.Float64(), a.random.Float64()} }
