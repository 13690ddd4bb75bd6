// Package guide is the game that docs/guide.md builds: a miner digs through a tile map for gold.
package guide

import (
	"time"

	"github.com/cairn-ecs/cairn/ecs"
)

const size = 16

// Mine is the tile map.
type Mine struct{ Dug [size][size]bool }

// Position is a tile's column and row.
type Position struct{ X, Y int }

// Miner is who digs.
type Miner struct{ Gold int }

// Dig is the player's command: move by one tile, and dig there.
type Dig struct{ DX, DY int }

// A Game is a world, with a handle for each of its types.
type Game struct {
	World    *ecs.World
	Mine     *ecs.Resource[Mine]
	Position *ecs.Component[Position]
	Miner    *ecs.Component[Miner]
	Dig      *ecs.Command[Dig]
	Miners   *ecs.Query2[Position, Miner]
}

// New returns an empty game.
func New() *Game {
	w := ecs.NewWorld()
	g := &Game{
		World:    w,
		Mine:     ecs.RegisterResource[Mine](w, ecs.Name("Mine")),
		Position: ecs.Register[Position](w, ecs.Name("Position")),
		Miner:    ecs.Register[Miner](w, ecs.Name("Miner")),
		Dig:      ecs.RegisterCommand[Dig](w, ecs.Name("Dig")),
	}
	g.Miners = ecs.NewQuery2(g.Position, g.Miner)
	g.Dig.Handle(g.dig)
	w.AddSystem("lamp oil", g.buyLampOil)
	return g
}

func (g *Game) dig(d Dig) {
	mine := g.Mine.Get()
	for _, row := range g.Miners.All() {
		at, miner := row.Get()
		at.X = min(max(at.X+d.DX, 0), size-1)
		at.Y = min(max(at.Y+d.DY, 0), size-1)
		if !mine.Dug[at.Y][at.X] {
			mine.Dug[at.Y][at.X] = true
			miner.Gold += 3
		}
	}
}

func (g *Game) buyLampOil(*ecs.World) {
	for _, row := range g.Miners.All() {
		_, miner := row.Get()
		miner.Gold--
	}
}

// Turn plays one of the player's moves.
func (g *Game) Turn(d Dig) {
	g.Dig.Send(d)
	g.World.Update(time.Second)
}
