//go:build !js

// Hello is the README's program: each run goes on from where the last one stopped.
package main

import (
	"context"
	"fmt"
	"log"
	"time"

	"github.com/cairn-ecs/cairn/ecs"
	"github.com/cairn-ecs/cairn/persist"
	"github.com/cairn-ecs/cairn/store/file"
)

type position struct{ X, Y float64 }

func main() {
	ctx, w := context.Background(), ecs.NewWorld()
	pos := ecs.Register[position](w)
	slot, err := persist.Open(ctx, w, file.New("saves"), "world.cairn") // in a browser: idb.New("my-game")
	if err != nil {
		log.Fatal(err)
	}
	if slot.Fresh() {
		w.Spawn(pos.With(position{}))
	}
	all := ecs.NewQuery1(pos)
	w.AddSystem("move", func(*ecs.World) {
		for _, row := range all.All() {
			row.Get().X++ // there is nothing to mark
		}
	})
	for range 60 {
		w.Update(time.Second / 60) // kill it anywhere: the next run resumes at a whole tick
		time.Sleep(time.Second / 60)
	}
	_, p := all.First()
	fmt.Printf("tick %d: %v\n", w.Tick(), *p)
	if err := slot.Close(ctx); err != nil {
		log.Fatal(err)
	}
}
