package persist

import (
	"context"

	"github.com/cairn-ecs/cairn/ecs"
	"github.com/cairn-ecs/cairn/store"
)

// Load replaces the contents of the world with a save, including its log. It writes nothing, and on
// failure leaves the world as it was. A slot that is open on the world starts a new generation.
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
	return p.install(recovery), nil
}
