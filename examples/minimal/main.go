//go:build js

// Minimal is the least that a browser game needs: reload the page, and the count goes on.
package main

import (
	"context"
	"syscall/js"
	"time"

	"github.com/cairn-ecs/cairn/ecs"
	"github.com/cairn-ecs/cairn/persist"
	"github.com/cairn-ecs/cairn/store/idb"
)

type counter struct{ N int }

func main() {
	body := js.Global().Get("document").Get("body")
	w := ecs.NewWorld()
	counters := ecs.Register[counter](w)
	slot, err := persist.Open(context.Background(), w, idb.New("minimal"), "world.cairn")
	if err != nil {
		body.Set("textContent", err.Error())
		return
	}
	if slot.Fresh() {
		w.Spawn(counters.With(counter{}))
	}
	all := ecs.NewQuery1(counters)
	w.AddSystem("count", func(*ecs.World) {
		for _, row := range all.All() {
			row.Get().N++
			body.Set("textContent", row.Get().N)
		}
	})
	for range time.Tick(time.Second / 60) {
		w.Update(time.Second / 60)
	}
}
