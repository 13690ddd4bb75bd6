package frozen

import (
	"context"
	"fmt"

	"github.com/cairn-ecs/cairn/persist"
	"github.com/cairn-ecs/cairn/store"
)

// SagaSlot is the name of the saga's slot.
const SagaSlot = "saga"

// SagaMoments is how many moments that slot holds.
const SagaMoments = 25

// SagaAttachments are what that slot has attached.
var SagaAttachments = map[string]string{"thumbnail": "\x89PNG\x00\xff", "größe": "large"}

// CheckSagaSlot checks every moment and attachment of the frozen slot, and that play goes on in it. It returns how many
// moments it found.
func CheckSagaSlot(ctx context.Context, s store.Store) (int, error) {
	moments, err := persist.History(ctx, s, SagaSlot, Release)
	if err != nil {
		return 0, err
	}
	for _, m := range moments {
		if err := checkSagaMoment(ctx, s, m.Tick, m.Generation == 0, persist.At(m)); err != nil {
			return 0, fmt.Errorf("tick %d of generation %d: %w", m.Tick, m.Generation, err)
		}
	}
	if err := checkSagaSummary(ctx, s); err != nil {
		return 0, err
	}
	saga := NewSaga()
	saga.Luck = 1
	slot, err := persist.Open(ctx, saga.World, s, SagaSlot, Release)
	if err != nil {
		return 0, err
	}
	saga.Play()
	if err := slot.Close(ctx); err != nil {
		return 0, err
	}
	return len(moments), checkSagaMoment(ctx, s, SagaEnd+1, true)
}

func checkSagaMoment(ctx context.Context, s store.Store, tick uint64, afterGoingBack bool, opts ...persist.Option) error {
	saga := NewSaga()
	if _, err := persist.Load(ctx, saga.World, s, SagaSlot, append(opts, Release)...); err != nil {
		return err
	}
	if saga.Tick() != tick {
		return fmt.Errorf("it loads as tick %d", saga.Tick())
	}
	return saga.Check(tick, afterGoingBack, true)
}

func checkSagaSummary(ctx context.Context, s store.Store) error {
	list, err := persist.List(ctx, s, SagaSlot)
	if err != nil {
		return err
	}
	if len(list) != 1 || list[0].Err != nil || list[0].Tick != SagaEnd || len(list[0].Attachments()) != len(SagaAttachments) {
		return fmt.Errorf("the slots are %+v", list)
	}
	for key, want := range SagaAttachments {
		if got := list[0].Attachment(key); string(got) != want {
			return fmt.Errorf("the attachment %q is %q", key, got)
		}
	}
	return nil
}
