// Frames moves all of W(100k) in every animation frame. With ?save in its address it saves to IndexedDB
// with the default options. With ?tracked it saves W(1M) of tracked types instead, and moves 1% of that.
// It counts window.folds and window.compactions, and sets window.ticked in each frame.
package main

import (
	"context"
	"log"
	"syscall/js"
	"time"

	"github.com/cairn-ecs/cairn/ecs"
	"github.com/cairn-ecs/cairn/internal/slot"
	"github.com/cairn-ecs/cairn/internal/test/refworld"
	"github.com/cairn-ecs/cairn/persist"
	"github.com/cairn-ecs/cairn/store"
	"github.com/cairn-ecs/cairn/store/idb"
)

const name = "frames.cairn"

type counting struct{ *idb.Store }

func (s counting) Put(ctx context.Context, blob string, data []byte, cond store.Condition) (store.Version, error) {
	if blob == name {
		count("folds")
	}
	if b, ok := slot.ParseBlob(blob); ok && b.Compacted() {
		count("compactions")
	}
	return s.Store.Put(ctx, blob, data, cond)
}

func count(what string) { js.Global().Set(what, js.Global().Get(what).Int()+1) }

func allMoving() *refworld.World {
	w := refworld.New(100_000)
	w.AddSystem("move", func(*ecs.World) { w.Move(1) })
	return w
}

// fewMoving moves every hundredth entity in each tick.
func fewMoving() *refworld.World {
	w := refworld.New(1_000_000, ecs.Tracked())
	var movers []ecs.Entity
	for e := range w.Entities() {
		if e.Index()%100 == 0 {
			movers = append(movers, e)
		}
	}
	w.AddSystem("move", func(*ecs.World) {
		for _, e := range movers {
			p, v := w.Position.Get(e), w.Velocity.Get(e)
			w.Position.Set(e, refworld.Position{X: p.X + v.X, Y: p.Y + v.Y})
		}
	})
	return w
}

func main() {
	window := js.Global()
	mode := window.Get("location").Get("search").String()
	build := allMoving
	if mode == "?tracked" {
		build = fewMoving
	}
	w := build()
	window.Set("folds", -1) // The first checkpoint is no fold.
	window.Set("compactions", 0)
	if mode == "?save" || mode == "?tracked" {
		open, err := persist.Open(context.Background(), w.World, counting{idb.New("frames")}, name, persist.OnError(func(err error) { log.Panic(err) }))
		if err == nil {
			err = open.Flush(context.Background())
		}
		if err != nil {
			log.Panic(err)
		}
	}
	var frame js.Func
	frame = js.FuncOf(func(js.Value, []js.Value) any {
		w.Update(time.Second / 60)
		window.Set("ticked", true)
		window.Call("requestAnimationFrame", frame)
		return nil
	})
	window.Call("requestAnimationFrame", frame)
	window.Set("playing", true)
	select {}
}
