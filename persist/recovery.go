package persist

import (
	"context"

	"github.com/cairn-ecs/cairn/internal/wal"
)

// A Recovery is the part of a [Report] that tells how the save was found.
type Recovery struct {
	// Edited means that a text save was changed by hand since it was written.
	Edited bool
	// Replaced is why [Open] could not load the save that [Replace] let it set aside.
	Replaced error
}

// recover reads the slot, which may be fresh.
func (c *config) recover(ctx context.Context) (*wal.State, Recovery, error) {
	st, err := c.slot.Recover(ctx)
	if err != nil {
		return st, Recovery{}, err
	}
	return st, Recovery{Edited: st.Edited}, nil
}

// recoverExisting is recover for calls that need a save.
func (c *config) recoverExisting(ctx context.Context) (*wal.State, Recovery, error) {
	st, recovery, err := c.recover(ctx)
	if err == nil && st.Fresh() {
		err = errAbsent
	}
	return st, recovery, err
}
