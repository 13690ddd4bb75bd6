package binding

import (
	"context"
	"time"

	"github.com/cairn-ecs/cairn/internal/slot"
	"github.com/cairn-ecs/cairn/persist/archive"
)

// An OpenSlot is a persist.Slot as the live inspector sees it. Its methods belong to the world's goroutine.
type OpenSlot interface {
	// Stored says where the slot is kept. Its stores may be read from any goroutine.
	Stored() slot.Slot
	// Written returns how many bytes it has put to its stores.
	Written() int64
	// Commit is persist.Slot.Commit.
	Commit()
	// GoBack rewinds to a moment of the history. nth counts from 0 among those that share the tick and the time.
	GoBack(ctx context.Context, tick uint64, milliseconds int64, nth int) error
}

// A Meter is told what the open slots of a world spend.
type Meter interface {
	// Captured is called on the world's goroutine, after each capture.
	Captured(took time.Duration)
	// Wrote is patch.Options.Tally.
	Wrote(s *archive.Schema, bytes int)
}

// RemoveSlot takes a slot out of [Binding.Slots].
func (b *Binding) RemoveSlot(closed OpenSlot) {
	var others []OpenSlot
	for _, s := range b.Slots {
		if s != closed {
			others = append(others, s)
		}
	}
	b.Slots = others
}
