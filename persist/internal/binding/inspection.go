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
	// Game returns the name and the version that it saves the game under.
	Game() (name string, version int)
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

// Unlimited is for reading a world that is already in memory.
var Unlimited = unlimited

// Copy returns the saved state in memory of its own, without the commands that were submitted since the last tick, and
// the keys that number its prefabs.
func (b *Binding) Copy() (*archive.Archive, *Keys, error) {
	a, keys, err := b.start(Unlimited)
	if err != nil {
		return nil, nil, err
	}
	return a.Clone(), keys, nil
}

// Number returns the number that one of the world's prefabs is saved under, and gives it one if need be.
func (k *Keys) Number(prefab uint64) uint64 { return k.number(prefab) }

// Saved returns the keys that have a number.
func (k *Keys) Saved() []string { return k.saved }
