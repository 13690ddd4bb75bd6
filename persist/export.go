package persist

import (
	"context"

	"github.com/cairn-ecs/cairn/ecs"
	"github.com/cairn-ecs/cairn/internal/platform/eventloop"
	"github.com/cairn-ecs/cairn/internal/slot"
	"github.com/cairn-ecs/cairn/internal/slot/export"
	"github.com/cairn-ecs/cairn/store"
)

// Export returns a slot and its history as one file, for [Import], the viewer and the command line. It works on a save
// that does not load, too. The slot may be open: the export holds what is durable, so call [Slot.Flush] first. A world
// that has no working store can be saved to mem.New(), and exported from there.
//
// With [KeepFor] or [HistoryBytes], it takes only that much of the newest play, and then no earlier generation. It
// always takes the newest state, and all of a slot that does not load.
func Export(ctx context.Context, s store.Store, name string, opts ...Option) ([]byte, error) {
	return exportFile(ctx, s, name, opts, -1)
}

// textHistory is how many bytes of history an export for the clipboard takes, unless it is told otherwise.
const textHistory = 64 << 10

// ExportText is [Export] for the clipboard. The text is checksummed, survives being wrapped or quoted in a message, and
// is a third larger than the file. It takes at most 64 KiB of history, unless [HistoryBytes] is given.
func ExportText(ctx context.Context, s store.Store, name string, opts ...Option) (string, error) {
	file, err := exportFile(ctx, s, name, opts, textHistory)
	if err != nil {
		return "", err
	}
	return export.Text(file), nil
}

// exportFile is given the bytes of history to take if the options do not say; negative means all.
func exportFile(ctx context.Context, s store.Store, name string, opts []Option, usual int64) ([]byte, error) {
	c, err := newConfig(s, name, opts)
	if err != nil {
		return nil, failed("export", name, err)
	}
	extent := export.Whole
	if c.forGiven {
		extent.For = c.slot.Keep.For
	}
	extent.Bytes = c.slot.Keep.Bytes
	if extent.Bytes < 0 {
		extent.Beyond = usual
	}
	c.slot.Env.Pause = eventloop.Slices()
	file, err := export.File(ctx, &c.slot, extent)
	return file, failed("export", name, err)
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
	bundle, err := export.Decode(data, eventloop.Slices())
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
		old, keeping, err := c.displace(ctx, b)
		switch {
		case err != nil:
			return err
		case old.Fresh() && !st.Detached && !st.Edited:
			return c.slot.Unpack(ctx, bundle)
		}
		if err := c.slot.Graft(ctx, old, source, st, keeping); err != nil {
			return err
		}
		return c.takeAttachments(ctx, bundle)
	})
}

// mount returns a bundle as a slot in memory, and the state that loading it would give.
func (c *config) mount(ctx context.Context, b *slot.Bundle) (*slot.Slot, *slot.State, error) {
	mounted, err := export.Mount(ctx, b, c.slot.Formats)
	if err != nil {
		return nil, nil, err
	}
	source := config{slot: *mounted, salvage: c.salvage, rewind: c.rewind}
	st, _, err := source.recoverExisting(ctx)
	return mounted, st, err
}
