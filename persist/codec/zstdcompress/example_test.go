package zstdcompress_test

import (
	"context"
	"fmt"
	"log"

	"github.com/cairn-ecs/cairn/ecs"
	"github.com/cairn-ecs/cairn/persist"
	"github.com/cairn-ecs/cairn/persist/codec/zstdcompress"
	"github.com/cairn-ecs/cairn/store/mem"
)

func Example() {
	type Health struct{ HP int }
	ctx, saves, w := context.Background(), mem.New(), ecs.NewWorld()
	health := ecs.Register[Health](w)
	hero := w.Spawn(health.With(Health{HP: 3}))
	if err := persist.Save(ctx, w, saves, "world.cairn.zst", persist.WithCompression(zstdcompress.Compression)); err != nil {
		log.Fatal(err)
	}

	w.Despawn(hero)
	if _, err := persist.Load(ctx, w, saves, "world.cairn.zst", persist.AlsoRead(zstdcompress.Compression)); err != nil {
		log.Fatal(err)
	}
	fmt.Println(health.Get(hero).HP)
	// Output: 3
}
