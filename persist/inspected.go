package persist

import (
	"context"

	"github.com/cairn-ecs/cairn/internal/data/fault"
	"github.com/cairn-ecs/cairn/internal/slot"
)

// An inspected is a slot as the live inspector sees it. It implements [binding.OpenSlot].
type inspected Slot

func (i *inspected) Stored() slot.Slot {
	from := &i.config.slot
	return slot.Slot{Store: from.Store, Log: from.Log, Name: from.Name}
}

func (i *inspected) Game() (name string, version int) { return i.config.game, i.config.version }

func (i *inspected) Written() int64 { return i.writer.Status().Written }

func (i *inspected) Commit() { (*Slot)(i).Commit() }

func (i *inspected) GoBack(ctx context.Context, tick uint64, milliseconds int64, nth int) error {
	s := (*Slot)(i)
	moments, err := s.config.moments(ctx)
	if err != nil {
		return s.failed("rewind", err)
	}
	at := timeOf(slot.Stamp{Time: milliseconds})
	for _, m := range moments {
		if m.Tick != tick || !m.Time.Equal(at) {
			continue
		}
		if nth == 0 {
			return s.Rewind(ctx, m)
		}
		nth--
	}
	return fault.New(ErrNotFound, "the moment at tick %d has left the history, which a running game thins out; pause the game, and choose again", tick)
}
