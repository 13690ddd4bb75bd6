package cloud_test

import (
	"context"
	"fmt"
	"time"

	"github.com/cairn-ecs/cairn/ecs"
	"github.com/cairn-ecs/cairn/persist"
	"github.com/cairn-ecs/cairn/persist/cloud"
	"github.com/cairn-ecs/cairn/store"
	"github.com/cairn-ecs/cairn/store/mem"
)

func ExampleSync() {
	ctx := context.Background()
	// In a game, a device is idb.New or file.New, and the server is remote.New.
	laptop, phone, server := mem.New(), mem.New(), mem.New()
	play := func(device store.Store, ticks int) {
		w := ecs.NewWorld()
		slot, _ := persist.Open(ctx, w, device, "world.cairn")
		for range ticks {
			w.Update(time.Second / 60)
		}
		_ = slot.Close(ctx)
	}
	sync := func(device store.Store) cloud.Result {
		result, _ := cloud.Sync(ctx, device, server, "world.cairn")
		fmt.Println(result.Outcome, result.Local.Tick, result.Remote.Tick)
		return result
	}

	play(laptop, 100)
	sync(laptop)
	sync(phone)

	play(laptop, 20)
	play(phone, 50)
	sync(laptop)
	if result := sync(phone); result.Outcome == cloud.Diverged {
		// Show result.Local and result.Remote, and let the player choose.
		result, _ = result.ChooseLocal(ctx)
		kept, _ := persist.List(ctx, server, result.Kept)
		fmt.Println("kept", kept[0].Tick)
	}
	sync(laptop)
	// Output:
	// pushed 100 100
	// pulled 100 100
	// pushed 120 120
	// diverged 150 120
	// kept 120
	// pulled 150 150
}
