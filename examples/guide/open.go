package guide

import (
	"context"

	"github.com/cairn-ecs/cairn/persist"
	"github.com/cairn-ecs/cairn/store"
)

// Open resumes the game that is in the store, or starts one.
func Open(ctx context.Context, saves store.Store) (*Game, *persist.Slot, error) {
	g := New()
	slot, err := persist.Open(ctx, g.World, saves, "mine.cairn", persist.Game("mine", 1), persist.EveryTick())
	if err != nil {
		return nil, nil, err
	}
	if slot.Fresh() {
		g.World.Spawn(g.Position.With(Position{}), g.Miner.With(Miner{}))
	}
	return g, slot, nil
}
