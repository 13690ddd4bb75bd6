package persist

import (
	"context"

	"github.com/cairn-ecs/cairn/ecs"
	"github.com/cairn-ecs/cairn/internal/slot"
	"github.com/cairn-ecs/cairn/persist/internal/binding"
	"github.com/cairn-ecs/cairn/store"
)

// Load replaces the contents of the world with a save, including its log. It writes nothing, and on
// failure leaves the world as it was. A slot that is open on the world starts a new generation; if the load is of one of
// its own moments, by [At], it does so as [Slot.Rewind] does.
func Load(ctx context.Context, w *ecs.World, s store.Store, name string, opts ...Option) (Report, error) {
	c, b, err := begin(w, s, name, opts)
	if err != nil {
		return Report{}, failed("load", name, err)
	}
	st, recovery, err := c.recoverExisting(ctx)
	if err != nil {
		return Report{}, failed("load", name, err)
	}
	p, err := c.prepare(b, st.Archive)
	if err != nil {
		return Report{}, failed("load", name, err)
	}
	return c.install(b, st, p, recovery), nil
}

// install replaces the contents of the world, and notes where they are from.
func (c *config) install(b *binding.Binding, st *slot.State, p *prepared, recovery Recovery) Report {
	e := st.Archive.Envelope
	b.See(st.Identity())
	if c.rewind != nil {
		// This comes first, since an observer of the load may commit.
		b.Origin = binding.Origin{Slot: c.slot.Name, Epoch: b.World.Epoch + 1, Lineage: e.Lineage, Branch: e.Branch, Commit: e.Commit}
	}
	return p.install(recovery)
}
