package persist

import (
	"context"

	"github.com/cairn-ecs/cairn/ecs"
	"github.com/cairn-ecs/cairn/internal/platform/eventloop"
	"github.com/cairn-ecs/cairn/internal/slot"
	"github.com/cairn-ecs/cairn/store"
)

// Export returns a slot and its history as one file, for [Import], the viewer and the command line. It
// decodes nothing, so it works on a save that does not load. The slot may be open: the export holds what
// is durable, so call [Slot.Flush] first. A world that has no working store can be saved to mem.New(),
// and exported from there.
func Export(ctx context.Context, s store.Store, name string, opts ...Option) ([]byte, error) {
	b, err := gather(ctx, s, name, opts)
	if err != nil {
		return nil, err
	}
	return b.Encode(eventloop.Slices()), nil
}

// ExportText is [Export] for the clipboard. The text is checksummed, survives being wrapped or quoted in
// a message, and is a third larger than the file.
func ExportText(ctx context.Context, s store.Store, name string, opts ...Option) (string, error) {
	b, err := gather(ctx, s, name, opts)
	if err != nil {
		return "", err
	}
	return b.Text(eventloop.Slices()), nil
}

func gather(ctx context.Context, s store.Store, name string, opts []Option) (*slot.Bundle, error) {
	c, err := newConfig(s, name, opts)
	if err != nil {
		return nil, failed("export", name, err)
	}
	b, err := c.slot.Gather(ctx)
	return b, failed("export", name, err)
}

// Import puts the result of [Export] or [ExportText], or a plain save, into a slot that is not open. It
// first checks that w could load it, and touches neither w nor, on failure, the slot; [Open] the slot
// afterwards. What the slot held is kept as an earlier generation, in place of those in the export. Over a
// save that is unreadable, too new or another game's, it needs [Replace].
func Import(ctx context.Context, w *ecs.World, s store.Store, name string, data []byte, opts ...Option) error {
	return failed("import", name, importData(ctx, w, s, name, data, opts))
}

func importData(ctx context.Context, w *ecs.World, s store.Store, name string, data []byte, opts []Option) error {
	c, b, err := begin(w, s, name, opts)
	if err != nil {
		return err
	}
	bundle, err := slot.DecodeBundle(data, eventloop.Slices())
	if err != nil {
		return err
	}
	source, st, err := c.mount(ctx, bundle)
	if err != nil {
		return err
	}
	if _, err := c.prepare(b, st.Archive); err != nil {
		return err
	}
	return c.locked(ctx, func() error {
		old, pin, err := c.displace(ctx, b)
		switch {
		case err != nil:
			return err
		case old.Fresh() && !st.Detached && !st.Edited:
			return c.slot.Unpack(ctx, bundle)
		}
		if err := c.slot.Graft(ctx, old, source, st, pin); err != nil {
			return err
		}
		return c.takeAttachments(ctx, bundle)
	})
}

// mount returns a bundle as a slot in memory, and the state that loading it would give.
func (c *config) mount(ctx context.Context, b *slot.Bundle) (*slot.Slot, *slot.State, error) {
	slot, err := b.Mount(ctx, c.slot.Formats)
	if err != nil {
		return nil, nil, err
	}
	source := config{slot: *slot, salvage: c.salvage, rewind: c.rewind}
	st, _, err := source.recoverExisting(ctx)
	return slot, st, err
}
