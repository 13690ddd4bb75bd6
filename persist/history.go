package persist

import (
	"context"
	"slices"
	"time"

	"github.com/cairn-ecs/cairn/internal/data/fault"
	"github.com/cairn-ecs/cairn/internal/slot"
	"github.com/cairn-ecs/cairn/store"
)

// KeepHistory sets how many earlier checkpoints a slot keeps, with the commits since, and how many
// earlier generations. The default is 3. The log after each checkpoint is about as large as it, or 256 KiB.
// With 0 it keeps one earlier generation, and nothing to [Salvage] a damaged checkpoint from.
func KeepHistory(checkpoints int) Option {
	if checkpoints < 0 {
		panic("persist: KeepHistory needs a count that is not negative")
	}
	return option(func(c *config) { c.slot.History = min(checkpoints, 1<<30) })
}

// A Moment is a commit to which a slot can go back, with [At].
type Moment struct {
	Tick  uint64
	Time  time.Time
	Label string // as it was when the commit was written, which may be a little later
	// Generation is 0 for the current game, and counts back through those that a save, a reset, an
	// import, a migration or going back has replaced.
	Generation int

	lineage uint64
}

// History returns the moments that a slot keeps, oldest first. It needs no lock and writes nothing. Of a
// damaged slot, it returns those that are sound.
func History(ctx context.Context, s store.Store, name string, opts ...Option) ([]Moment, error) {
	c, err := newConfig(s, name, opts)
	if err != nil {
		return nil, failed("history", name, err)
	}
	h, err := c.slot.ReadHistory(ctx)
	if err == nil {
		err = h.Refusal()
	}
	if err != nil {
		return nil, failed("history", name, err)
	}
	var moments []Moment
	for generation, t := range slices.Backward(h.Timelines) {
		for _, m := range t.Moments {
			moments = append(moments, Moment{Tick: m.Tick, Time: timeOf(m.Stamp), Label: m.Label, Generation: generation, lineage: t.Lineage})
		}
	}
	return moments, nil
}

// At makes [Open], [Load] and [Import] take a moment from [History] in place of the newest state. An open
// slot goes on from there, and keeps what came after as an earlier generation.
func At(m Moment) Option {
	return rewinding(func(h *slot.History) (*slot.Timeline, int, error) {
		for _, t := range h.Timelines {
			for i, kept := range slices.Backward(t.Moments) {
				if t.Lineage == m.lineage && kept.Tick == m.Tick && timeOf(kept.Stamp).Equal(m.Time) {
					return t, i, nil
				}
			}
		}
		return nil, 0, fault.New(ErrNotFound, "the moment at tick %d is not in its history; choose one from persist.History", m.Tick)
	})
}

// AtTick is [At] with the last commit of the current generation at or before a tick.
func AtTick(tick uint64) Option {
	return rewinding(func(h *slot.History) (*slot.Timeline, int, error) {
		t := h.Timelines[0]
		if i := t.Find(tick); i >= 0 {
			return t, i, nil
		}
		return nil, 0, fault.New(ErrNotFound, "its history starts at tick %d, after %d; persist.KeepHistory keeps more", t.Moments[0].Tick, tick)
	})
}

func rewinding(choose func(*slot.History) (*slot.Timeline, int, error)) Option {
	rewind := func(ctx context.Context, s *slot.Slot) (*slot.State, error) { return s.Rewind(ctx, choose) }
	return option(func(c *config) { c.rewind = rewind })
}
