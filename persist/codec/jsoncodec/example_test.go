package jsoncodec_test

import (
	"context"
	"fmt"
	"log"
	"strings"

	"github.com/cairn-ecs/cairn/ecs"
	"github.com/cairn-ecs/cairn/persist"
	"github.com/cairn-ecs/cairn/persist/codec/jsoncodec"
	"github.com/cairn-ecs/cairn/store"
	"github.com/cairn-ecs/cairn/store/mem"
)

func Example() {
	type Health struct{ HP, Max int }
	ctx, saves, w := context.Background(), mem.New(), ecs.NewWorld()
	health := ecs.Register[Health](w, ecs.Name("Health"))
	hero := w.Spawn(health.With(Health{HP: 3, Max: 10}))
	if err := persist.Save(ctx, w, saves, "world.json", persist.WithCodec(jsoncodec.Codec)); err != nil {
		log.Fatal(err)
	}

	// A player edits the file.
	data, _, err := saves.Get(ctx, "world.json")
	if err != nil {
		log.Fatal(err)
	}
	edited := strings.Replace(string(data), `"Health": {"HP": 3, "Max": 10}`, `"Health": {"Max": 1e3, "HP": 999}, // cheat`, 1)
	if _, err := saves.Put(ctx, "world.json", []byte(edited), store.Always()); err != nil {
		log.Fatal(err)
	}

	if _, err := persist.Load(ctx, w, saves, "world.json", persist.AlsoRead(jsoncodec.Codec)); err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%+v\n", *health.Get(hero))
	// Output: {HP:999 Max:1000}
}
