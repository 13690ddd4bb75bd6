// Blackjack is a terminal game made of commands, observers, a relation and resources. Stop it after any
// move, in any way, and it goes on from there, with the same cards to come.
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
	seed := flag.Uint64("seed", rand.Uint64(), "decides the shuffles of a new game")
	flag.Parse()
	if err := newGame().session(*seed).Play(context.Background(), file.New(*dir), os.Stdin, os.Stdout); err != nil {
		log.Fatal(err)
	}
}

func (g *game) session(seed uint64) turns.Game {
	return turns.Game{Name: "blackjack", World: g.world, Show: g.show, Start: func() { g.start(seed) }, Obey: g.obey}
}
