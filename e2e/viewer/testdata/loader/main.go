//go:build js

// Command loader is the benchmark's yardstick: a game whose load(bytes, done) loads a save of W(N), and
// calls done with the milliseconds that persist.Load took.
package main

import (
	"context"
	"syscall/js"
	"time"

	"github.com/cairn-ecs/cairn/internal/test/refworld"
	"github.com/cairn-ecs/cairn/persist"
	"github.com/cairn-ecs/cairn/store"
	"github.com/cairn-ecs/cairn/store/mem"
)

func main() {
	calls := make(chan []js.Value, 1)
	js.Global().Set("load", js.FuncOf(func(_ js.Value, args []js.Value) any {
		calls <- args
		return nil
	}))
	for args := range calls {
		ctx, saves, w, data := context.Background(), mem.New(), refworld.New(0), make([]byte, args[0].Length())
		js.CopyBytesToGo(data, args[0])
		if _, err := saves.Put(ctx, "w", data, store.Always()); err != nil {
			panic(err)
		}
		start := time.Now()
		if _, err := persist.Load(ctx, w.World, saves, "w"); err != nil {
			panic(err)
		}
		args[1].Invoke(time.Since(start).Seconds() * 1000)
	}
}
