// Command sample plays a colony for a few minutes, and writes its export, log included, for the
// viewer's start page.
package main

import (
	"context"
	"log"
	"os"

	"github.com/cairn-ecs/cairn/examples/colony/game"
	"github.com/cairn-ecs/cairn/persist"
	"github.com/cairn-ecs/cairn/store/mem"
)

const seconds = 150

// orders are the player's clicks, by the second at which they come.
var orders = map[int]game.Order{
	5:   {At: game.Position{X: game.Width/2 - 80, Y: game.Height/2 - 30}, Plan: "house"},
	40:  {At: game.Position{X: game.Width / 2, Y: game.Height/2 - 90}, Plan: "house"},
	110: {At: game.Position{X: game.Width / 2, Y: game.Height/2 + 90}, Plan: "tower"},
	130: {At: game.Position{X: game.Width/2 + 90, Y: game.Height/2 + 50}, Plan: "house"},
}

func main() {
	if len(os.Args) != 2 {
		log.Fatal("usage: sample FILE")
	}
	export, err := play(context.Background())
	if err == nil {
		err = os.WriteFile(os.Args[1], export, 0o666)
	}
	if err != nil {
		log.Fatal(err)
	}
}

func play(ctx context.Context) ([]byte, error) {
	g, saves := game.New(), mem.New()
	slot, err := persist.Open(ctx, g.World, saves, game.SlotName, append(g.Options(), persist.EveryTick(), persist.KeepHistory(1000))...)
	if err != nil {
		return nil, err
	}
	g.Found(7)
	slot.Commit()
	for second := range seconds {
		if order, ok := orders[second]; ok {
			g.Order(order)
		}
		for range game.TicksPerSecond {
			g.Update(game.TickTime)
		}
		if err := slot.Flush(ctx); err != nil {
			return nil, err
		}
	}
	if err := slot.Close(ctx); err != nil {
		return nil, err
	}
	return persist.Export(ctx, saves, game.SlotName)
}
