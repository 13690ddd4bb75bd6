package cloud_test

import (
	"testing"
	"time"

	"github.com/cairn-ecs/cairn/ecs"
	"github.com/cairn-ecs/cairn/persist"
	"github.com/cairn-ecs/cairn/persist/cloud"
	"github.com/cairn-ecs/cairn/store"
	"github.com/cairn-ecs/cairn/store/mem"
)

func TestEitherSideCanBeChosenWhenAPullIsDue(t *testing.T) {
	for _, keepLocal := range []bool{true, false} {
		ctx, laptop, phone, server := t.Context(), mem.New(), mem.New(), mem.New()
		noError := func(err error) {
			t.Helper()
			if err != nil {
				t.Fatal(err)
			}
		}
		playAndSync := func(device store.Store, ticks int) (*persist.Slot, cloud.Result) {
			w := ecs.NewWorld()
			slot, err := persist.Open(ctx, w, device, "w")
			noError(err)
			for range ticks {
				w.Update(time.Second)
			}
			noError(slot.Flush(ctx))
			result, err := cloud.Sync(ctx, device, server, "w")
			noError(err)
			return slot, result
		}
		slot, _ := playAndSync(laptop, 10)
		noError(slot.Close(ctx))
		_, err := cloud.Sync(ctx, phone, server, "w")
		noError(err)
		slot, _ = playAndSync(phone, 5)
		noError(slot.Close(ctx))
		slot, behind := playAndSync(laptop, 0)
		noError(slot.Close(ctx))
		if behind.Outcome != cloud.Behind {
			t.Fatalf("the outcome is %q", behind.Outcome)
		}

		choose, keeper := behind.ChooseRemote, laptop
		winner, loser := uint64(15), uint64(10)
		if keepLocal {
			choose, keeper = behind.ChooseLocal, server
			winner, loser = loser, winner
		}
		result, err := choose(ctx)
		noError(err)
		kept, err := persist.List(ctx, keeper, "w.kept-")
		noError(err)
		if result.Local.Tick != winner || result.Remote.Tick != winner || len(kept) != 1 || kept[0].Tick != loser {
			t.Errorf("keeping the local side %v: the result is %+v, and %+v is kept", keepLocal, result, kept)
		}
	}
}
