package main

import (
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/cairn-ecs/cairn/ecs"
)

var lines = [...][3]int{{1, 2, 3}, {4, 5, 6}, {7, 8, 9}, {1, 4, 7}, {2, 5, 8}, {3, 6, 9}, {1, 5, 9}, {3, 5, 7}}

// A game is the rules. All its state is in the world.
type game struct {
	Types
	world   *ecs.World
	players *ecs.Query1[Player]
	cells   *ecs.Query1[Cell]
	free    *ecs.Query1[Cell]
}

func newGame() *game {
	w := ecs.NewWorld()
	g := &game{Types: RegisterTypes(w), world: w}
	g.players = ecs.NewQuery1(g.Player)
	g.cells = ecs.NewQuery1(g.Cell)
	g.free = ecs.NewQuery1(g.Cell, ecs.Without(g.ClaimedBy))
	g.Place.Handle(g.place)
	g.NewRound.Handle(g.newRound)
	g.ClaimedBy.Observe(g.judge)
	w.AddSystem("computer", g.think)
	return g
}

// start sets up a new game. O is the computer, unless luck is nil.
func (g *game) start(luck *rand.PCG) {
	g.world.Spawn(g.Player.With(Player{Mark: X}))
	o := g.world.Spawn(g.Player.With(Player{Mark: O}))
	if luck != nil {
		g.Computer.Set(o, Computer{*luck})
	}
	g.NewRound.Send(NewRound{})
}

func (g *game) player(mark Mark) ecs.Entity {
	for e, row := range g.players.All() {
		if row.Get().Mark == mark {
			return e
		}
	}
	return ecs.Entity{}
}

func (g *game) opponent(player ecs.Entity) ecs.Entity {
	if g.Player.Get(player).Mark == X {
		return g.player(O)
	}
	return g.player(X)
}

// owners returns who has each cell, by its number.
func (g *game) owners() map[int]ecs.Entity {
	owners := map[int]ecs.Entity{}
	for e, row := range g.cells.All() {
		owners[row.Get().Number] = g.ClaimedBy.Target(e)
	}
	return owners
}

func (g *game) newRound(NewRound) {
	round := g.Round.Get()
	if round.Number > 0 && round.Phase == Playing {
		g.Refusal.Set("Finish this round first.")
		return
	}
	g.world.Despawn(round.Board) // and its cells, and their claims
	board := g.world.Spawn()
	g.world.SpawnBatch(9, func(i int, e ecs.Entity) { g.Cell.Set(e, Cell{i + 1}) }, g.Cell.With(Cell{}), g.world.ChildOf(board))
	starter := X
	if round.Number%2 == 1 {
		starter = O
	}
	g.Round.Set(Round{Number: round.Number + 1, Board: board, Turn: g.player(starter)})
}

func (g *game) place(p Place) {
	round := g.Round.Get()
	if round.Phase != Playing {
		g.Refusal.Set("The round is over.")
		return
	}
	for e, row := range g.free.All() {
		if row.Get().Number == p.Cell {
			g.ClaimedBy.Set(e, round.Turn, ClaimedBy{})
			return
		}
	}
	g.Refusal.Set(Refusal(fmt.Sprintf("There is no free cell %d.", p.Cell)))
}

// judge ends the round, or passes the turn, when a cell is claimed.
func (g *game) judge(ev ecs.Event, _ *ClaimedBy) {
	if ev.Change != ecs.Added {
		return
	}
	round := g.Round.Get()
	switch {
	case completes(g.owners(), ev.Target, g.Cell.Get(ev.Entity).Number):
		round.Phase = Won
		g.Player.Get(ev.Target).Wins++
	case g.free.Count() == 0:
		round.Phase = Drawn
	default:
		round.Turn = g.opponent(ev.Target)
	}
	g.Round.MarkModified()
}

// completes reports whether the cell would give the player a line.
func completes(owners map[int]ecs.Entity, player ecs.Entity, cell int) bool {
	foreign := func(other int) bool { return other != cell && owners[other] != player }
	return slices.ContainsFunc(lines[:], func(line [3]int) bool {
		return slices.Contains(line[:], cell) && !slices.ContainsFunc(line[:], foreign)
	})
}

// think plays for the computer, which wins if it can, blocks if it must, and otherwise guesses.
func (g *game) think(*ecs.World) {
	round := g.Round.Get()
	computer := g.Computer.Get(round.Turn)
	if computer == nil || round.Phase != Playing {
		return
	}
	var free []int
	for _, row := range g.free.All() {
		free = append(free, row.Get().Number)
	}
	owners := g.owners()
	for _, player := range []ecs.Entity{round.Turn, g.opponent(round.Turn)} {
		if i := slices.IndexFunc(free, func(cell int) bool { return completes(owners, player, cell) }); i >= 0 {
			g.Place.Send(Place{free[i]})
			return
		}
	}
	g.Place.Send(Place{free[rand.New(&computer.Luck).IntN(len(free))]})
}
