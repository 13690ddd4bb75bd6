package bevy_test

import (
	"context"
	"fmt"
	"log"

	"github.com/cairn-ecs/cairn/ecs"
	"github.com/cairn-ecs/cairn/persist"
	"github.com/cairn-ecs/cairn/persist/codec/bevy"
	"github.com/cairn-ecs/cairn/store"
	"github.com/cairn-ecs/cairn/store/mem"
)

func Example() {
	ctx, saves := context.Background(), mem.New()
	_, err := saves.Put(ctx, "world.toml", []byte(`
[world]
version = "0.1"

[[world.archetypes]]
components = ["Health"]
source = "embed://arch_0"

[world.embed.arch_0]
format = "csv"
data = """
id,Health.current,Health.max_hp
7,3,10
"""
`), store.Always())
	if err != nil {
		log.Fatal(err)
	}

	type Health struct{ HP, MaxHP int }
	w := ecs.NewWorld()
	health := ecs.Register[Health](w)
	codec := bevy.New(bevy.RenameField("Health", "current", "HP"))
	if _, err := persist.Load(ctx, w, saves, "world.toml", persist.AlsoRead(codec)); err != nil {
		log.Fatal(err)
	}
	for _, row := range ecs.NewQuery1(health).All() {
		fmt.Println(*row.Get())
	}
	// Output: {3 10}
}
