package viewerworld

import (
	"context"
	"testing"
	"testing/synctest"
	"time"

	"github.com/cairn-ecs/cairn/ecs"
	"github.com/cairn-ecs/cairn/internal/test/fakeclock"
	"github.com/cairn-ecs/cairn/persist"
	"github.com/cairn-ecs/cairn/store"
	"github.com/cairn-ecs/cairn/store/mem"
)

// A counter is a game whose Treasury has as much gold as ticks have passed.
type counter struct {
	*ecs.World
	treasury *ecs.Resource[Treasury]
	slot     *persist.Slot
	t        *testing.T
}

func openCounter(t *testing.T, saves store.Store, opts ...persist.Option) *counter {
	c := &counter{World: ecs.NewWorld(), t: t}
	c.treasury = ecs.RegisterResource[Treasury](c.World)
	c.AddSystem("earn", func(*ecs.World) { c.treasury.Get().Gold++ })
	var err error
	c.slot, err = persist.Open(t.Context(), c.World, saves, Slot, opts...)
	c.check(err)
	t.Cleanup(func() { _ = c.slot.Close(context.Background()) }) // the slot may be damaged
	return c
}

func (c *counter) check(err error) {
	c.t.Helper()
	if err != nil {
		c.t.Fatal(err)
	}
}

func (c *counter) play(ticks int) {
	for range ticks {
		time.Sleep(time.Second)
		c.Update(time.Second)
		c.check(c.slot.Flush(c.t.Context()))
	}
}

// written returns a store after write has filled it, on a clock that need not be waited for.
func written(t *testing.T, write func(*testing.T, store.Store)) store.Store {
	saves := mem.New()
	fakeclock.Test(t, func(t *testing.T) { write(t, saves) })
	return saves
}

// CoarseLog returns a store with a [Slot] of 1,000 ticks, whose history is thinned out except for the last of them.
// Treasury.Gold is the tick.
func CoarseLog(t *testing.T) store.Store {
	return written(t, func(t *testing.T, saves store.Store) {
		openCounter(t, saves, persist.HistoryBytes(6000)).play(1000)
		synctest.Wait()
	})
}

// BrokenLog returns a store with a [Slot] whose log is not one commit after another. The game played to tick 10, and
// ticks 4 and 5 are lost to damage. It went back to tick 8, played to a tick 9 with 101 gold, and went forward to
// the first tick 10 again. Then a new game replaced it, at tick 0 with 1,000 gold. Elsewhere Treasury.Gold is the tick.
func BrokenLog(t *testing.T) store.Store {
	return written(t, func(t *testing.T, saves store.Store) {
		ctx := t.Context()
		c := openCounter(t, saves)
		c.play(4)
		chunks, err := saves.List(ctx, Slot+".wal.")
		c.check(err)
		c.play(2)
		c.check(c.slot.Save(ctx))
		c.play(4)
		moments, err := persist.History(ctx, saves, Slot)
		c.check(err)
		c.check(c.slot.Rewind(ctx, moments[7]))
		c.treasury.Get().Gold = 100
		c.play(1)
		c.check(c.slot.Rewind(ctx, moments[9]))
		c.check(c.slot.Close(ctx))

		fresh := ecs.NewWorld()
		ecs.RegisterResource[Treasury](fresh).Get().Gold = 1000
		c.check(persist.Save(ctx, fresh, saves, Slot))

		spoiled := chunks[len(chunks)-1].Name
		data, _, err := saves.Get(ctx, spoiled)
		c.check(err)
		data[len(data)/2] ^= 1
		_, err = saves.Put(ctx, spoiled, data, store.Always())
		c.check(err)
	})
}

// BranchedLog returns a store with a [Slot] that played to tick 3, went back to tick 1, played to a tick 2 with 101 gold,
// and went forward to tick 3 again. Elsewhere Treasury.Gold is the tick.
func BranchedLog(t *testing.T) store.Store {
	return written(t, func(t *testing.T, saves store.Store) {
		c := openCounter(t, saves)
		c.play(3)
		moments, err := persist.History(t.Context(), saves, Slot)
		c.check(err)
		c.check(c.slot.Rewind(t.Context(), moments[0]))
		c.treasury.Get().Gold = 100
		c.play(1)
		c.check(c.slot.Rewind(t.Context(), moments[2]))
	})
}
