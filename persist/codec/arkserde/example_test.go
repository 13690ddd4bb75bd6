package arkserde_test

import (
	"context"
	"fmt"
	"log"

	"github.com/cairn-ecs/cairn/ecs"
	"github.com/cairn-ecs/cairn/persist"
	"github.com/cairn-ecs/cairn/persist/codec/arkserde"
	"github.com/cairn-ecs/cairn/persist/codec/gzipcompress"
	"github.com/cairn-ecs/cairn/store"
	"github.com/cairn-ecs/cairn/store/mem"
)

func Example() {
	const fromArk = `{
		"World": {"Entities": [[0,4294967295], [1,4294967295], [2,0], [3,0]], "Alive": [2, 3], "Next": 0, "Available": 0},
		"Types": ["main.Health", "main.ChildOf"],
		"Components": [{}, {"main.Health": {"hp": 7}, "main.ChildOf.ark.relation.Target": [2,0], "main.ChildOf": {}}],
		"Resources": {}
	}`
	ctx, saves := context.Background(), mem.New()
	if _, err := saves.Put(ctx, "world.json", []byte(fromArk), store.Always()); err != nil {
		log.Fatal(err)
	}

	type Health struct{ Points int }
	w := ecs.NewWorld()
	health := ecs.Register[Health](w)
	ark := arkserde.New(
		arkserde.RenameType("main.ChildOf", "cairn.Parent"),
		arkserde.RenameField("main.Health", "hp", "Points"),
	)
	if _, err := persist.Load(ctx, w, saves, "world.json", persist.AlsoRead(ark, gzipcompress.Compression)); err != nil {
		log.Fatal(err)
	}
	for e, row := range ecs.NewQuery1(health).All() {
		fmt.Println(e, "has", row.Get().Points, "points and the parent", w.Parent(e))
	}
	// Output: 3 has 7 points and the parent 2
}
