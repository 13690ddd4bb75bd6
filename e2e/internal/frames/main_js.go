// Frames moves all of W(100k) in every animation frame. With ?save in its address it saves to IndexedDB
// with the default options. It counts window.folds and window.compactions, and sets window.ticked in each frame.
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

func main() {
	window, w := js.Global(), refworld.New(100_000)
	w.AddSystem("move", func(*ecs.World) { w.Move(1) })
	window.Set("folds", -1) // The first checkpoint is no fold.
	window.Set("compactions", 0)
	if window.Get("location").Get("search").String() == "?save" {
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
