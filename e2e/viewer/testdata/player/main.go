//go:build js

// Command player is the colony, saved to IndexedDB and moved only by the page's play(ticks).
package main

import (
	"context"
	"syscall/js"

	"github.com/cairn-ecs/cairn/examples/colony/game"
	"github.com/cairn-ecs/cairn/persist"
	"github.com/cairn-ecs/cairn/persist/live"
	"github.com/cairn-ecs/cairn/store/idb"
)

func main() {
	ctx, g := context.Background(), game.New()
	slot, err := persist.Open(ctx, g.World, idb.New("cairn-colony"), game.SlotName, append(g.Options(), persist.EveryTick())...)
	if err != nil {
		panic(err)
	}
	if slot.Fresh() {
		g.Found(1)
	}
	live.Attach(g.World, "colony", live.AllowEdits())
	orders := make(chan int, 10)
	js.Global().Set("play", js.FuncOf(func(_ js.Value, args []js.Value) any {
		orders <- args[0].Int()
		return nil
	}))
	for ticks := range orders {
		for range ticks {
			g.Update(game.TickTime)
		}
		if err := slot.Flush(ctx); err != nil {
			panic(err)
		}
		js.Global().Set("saved", g.Tick())
	}
}
