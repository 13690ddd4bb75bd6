package persist

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/cairn-ecs/cairn/internal/slot"
	"github.com/cairn-ecs/cairn/internal/slot/export"
	"github.com/cairn-ecs/cairn/persist/archive"
	"github.com/cairn-ecs/cairn/store"
)

func timeOf(s slot.Stamp) time.Time {
	if s.Time == 0 {
		return time.Time{}
	}
	return time.UnixMilli(s.Time)
}

// Delete removes a slot, which must not be open, and all its history. If it is interrupted, the slot is
// either whole or gone. A slot that does not exist is no error.
func Delete(ctx context.Context, s store.Store, name string, opts ...Option) error {
	c, err := newConfig(s, name, opts)
	if err == nil {
		err = c.locked(ctx, func() error { return c.slot.Delete(ctx) })
	}
	return failed("delete", name, err)
}

// Copy gives a slot, which may be open, a second name with the same history. If that name is taken it
// gives [ErrExists], unless [Replace] lets it keep what is there as an earlier generation. To copy to
// another store, use [Export] and [Import].
func Copy(ctx context.Context, s store.Store, from, to string, opts ...Option) error {
	source, err := newConfig(s, from, opts)
	var b *slot.Bundle
	if err == nil {
		b, err = export.Gather(ctx, &source.slot)
	}
	if err != nil {
		return failed("copy", from, err)
	}
	c, err := newConfig(s, to, opts)
	if err == nil {
		err = c.locked(ctx, func() error { return c.copyFrom(ctx, b) })
	}
	return failed("copy to", to, err)
}

func (c *config) copyFrom(ctx context.Context, b *slot.Bundle) error {
	err := c.slot.Unpack(ctx, b)
	if !errors.Is(err, ErrExists) {
		return err
	} else if !c.replace {
		return fmt.Errorf("%w; choose another, or pass persist.Replace()", err)
	}
	source, st, err := c.mount(ctx, b)
	if err != nil {
		return fmt.Errorf("%q: %w", b.Name, err)
	}
	old, err := c.slot.Read(ctx)
	if err != nil && !slot.Unreadable(err) {
		return err
	}
	keeping := slot.Pinned
	if err == nil && (old.Fresh() || supersedes(st.Archive, old.Archive)) {
		keeping = slot.Turnover
	}
	if err := c.slot.Graft(ctx, old, source, st, keeping); err != nil {
		return err
	}
	return c.takeAttachments(ctx, b)
}

// supersedes reports whether a save is of the same game as an old one, and of no earlier release.
func supersedes(a, old *archive.Archive) bool {
	return a.Game == old.Game && a.GameVersion >= old.GameVersion
}

func (c *config) lock(ctx context.Context) (unlock func(), err error) {
	unlock, err = c.slot.Lock(ctx)
	if errors.Is(err, ErrLocked) {
		err = fmt.Errorf("%w, or still open in this one; close it there first", err)
	}
	return unlock, err
}

// locked runs f with the slot's lock.
func (c *config) locked(ctx context.Context, f func() error) error {
	unlock, err := c.lock(ctx)
	if err != nil {
		return err
	}
	defer unlock()
	return f()
}
