package manifest_test

import (
	"context"
	"fmt"
	"log"

	"github.com/cairn-ecs/cairn/ecs"
	"github.com/cairn-ecs/cairn/persist"
	"github.com/cairn-ecs/cairn/persist/codec/manifest"
	"github.com/cairn-ecs/cairn/store"
	"github.com/cairn-ecs/cairn/store/mem"
)

// A mod needs no schemas: its columns name the types of the game that loads it.
func Example() {
	ctx, mods := context.Background(), mem.New()
	for name, text := range map[string]string{
		"orcs/mod.toml": "cairn = 1\n[[tables]]\nfile = 'orcs.csv'\n",
		"orcs/orcs.csv": "id;Name;Health.HP;Health.Regen\n1;Grub;30;0,5\n2;Snag;45;1,25\n",
	} {
		if _, err := mods.Put(ctx, name, []byte(text), store.Always()); err != nil {
			log.Fatal(err)
		}
	}

	type Name string
	type Health struct {
		HP    int
		Regen float64
	}
	w := ecs.NewWorld()
	names, health := ecs.Register[Name](w), ecs.Register[Health](w)
	if _, err := persist.Load(ctx, w, mods, "orcs/mod.toml", persist.AlsoRead(manifest.TOML)); err != nil {
		log.Fatal(err)
	}
	for _, row := range ecs.NewQuery2(names, health).All() {
		name, h := row.Get()
		fmt.Println(*name, *h)
	}
	// Output:
	// Grub {30 0.5}
	// Snag {45 1.25}
}
