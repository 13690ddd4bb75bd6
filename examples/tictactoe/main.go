// Tictactoe is a terminal game whose types are registered by cairn gen. Stop it after any move, in any
// way, and it goes on from there.
package main

import (
	"context"
	"flag"
	"log"
	"math/rand/v2"
	"os"

	"github.com/cairn-ecs/cairn/examples/internal/turns"
	"github.com/cairn-ecs/cairn/store/file"
)

func main() {
	dir := flag.String("saves", "saves", "the `directory` of the save")
	two := flag.Bool("two", false, "in a new game, a second person plays O")
	flag.Parse()
	luck := rand.NewPCG(rand.Uint64(), rand.Uint64())
	if *two {
		luck = nil
	}
	if err := newGame().session(luck).Play(context.Background(), file.New(*dir), os.Stdin, os.Stdout); err != nil {
		log.Fatal(err)
	}
}

func (g *game) session(luck *rand.PCG) turns.Game {
	return turns.Game{Name: "tictactoe", World: g.world, Show: g.show, Start: func() { g.start(luck) }, Obey: g.obey}
}
