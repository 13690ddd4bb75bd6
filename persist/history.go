package persist

import (
	"context"
	"slices"
	"time"

	"github.com/cairn-ecs/cairn/internal/data/fault"
	"github.com/cairn-ecs/cairn/internal/slot"
	"github.com/cairn-ecs/cairn/internal/slot/history"
	"github.com/cairn-ecs/cairn/store"
)

// KeepFor sets how far back a slot's history reaches. The default is an hour. It counts play and not the calendar, so
// a save that is left for a month keeps its history. Every commit of the last 10 seconds is kept, and at any greater
// age, a moment within a tenth of that age.
func KeepFor(d time.Duration) Option {
	if d < 0 {
		panic("persist: KeepFor needs a duration that is not negative")
	}
	return option(func(c *config) {
		c.slot.Keep.For = d
		c.slot.Keep.ByClock = true
		c.forGiven = true
	})
}

// HistoryBytes bounds the size of a whole slot, apart from what is kept for good. The default is 32 MiB or 5 times the
// checkpoint, whichever is more. Where that is too little, history gets coarser before it gets shorter. The newest
// state is kept in any case.
func HistoryBytes(n int64) Option {
	if n < 0 {
		panic("persist: HistoryBytes needs a size that is not negative")
	}
	return option(func(c *config) {
		c.slot.Keep.Bytes = n
		c.slot.Keep.ByClock = true
	})
}

// KeepHistory counts a slot's history in checkpoints, in place of [KeepFor] and [HistoryBytes]: it keeps that many
// earlier ones with every commit since, and that many earlier generations. The log after each checkpoint is about as
// large as it, or 256 KiB. With 0 it keeps one earlier generation, and nothing to [Salvage] a damaged checkpoint from.
// If one of the other two options is given as well, all three bounds hold.
func KeepHistory(checkpoints int) Option {
	if checkpoints < 0 {
		panic("persist: KeepHistory needs a count that is not negative")
	}
	return option(func(c *config) {
		keep := &c.slot.Keep
		keep.Count = min(checkpoints, 1<<30)
		keep.ByCount = true
		keep.ByClock = c.forGiven || keep.Bytes >= 0
	})
}

// A Moment is a commit to which a slot can go back, with [At] or [Slot.Rewind].
type Moment struct {
	Tick  uint64
	Time  time.Time
	Label string // as it was at the commit; in a log of release 1, it may be from a little later
	// Generation is 0 for the current game, and counts back through those that a save, a reset, an
	// import, a migration or going back has replaced.
	Generation int

	lineage, seq, number uint64
}

// History returns the moments that a slot keeps, oldest first. It needs no lock and writes nothing. Of a
// damaged slot, it returns those that are sound.
func History(ctx context.Context, s store.Store, name string, opts ...Option) ([]Moment, error) {
	c, err := newConfig(s, name, opts)
	if err != nil {
		return nil, failed("history", name, err)
	}
	moments, err := c.moments(ctx)
	return moments, failed("history", name, err)
}

func (c *config) moments(ctx context.Context) ([]Moment, error) {
	h, err := history.Read(ctx, &c.slot, history.Options{})
	if err == nil {
		err = h.Refusal()
	}
	if err != nil {
		return nil, err
	}
	var moments []Moment
	history.Generations(h.Timelines, func(t *history.Timeline, i, generation int) {
		moments = append(moments, momentOf(t.Lineage, &t.Moments[i], generation))
	})
	return moments, nil
}

func momentOf(lineage uint64, m *history.Moment, generation int) Moment {
	return Moment{Tick: m.Tick, Time: timeOf(m.Stamp), Label: m.Label, Generation: generation, lineage: lineage, seq: m.Seq, number: m.Number}
}

// At makes [Open], [Load] and [Import] take a moment from [History] in place of the newest state. An open
// slot goes on from there, and keeps what came after as an earlier generation.
func At(m Moment) Option {
	wanted := history.Moment{Stamp: slot.Stamp{Tick: m.Tick, Number: m.number}, Seq: m.seq}
	if !m.Time.IsZero() {
		wanted.Time = m.Time.UnixMilli()
	}
	choose := func(h *history.History) (*history.Timeline, int, error) {
		for _, t := range h.Timelines {
			for i, kept := range slices.Backward(t.Moments) {
				if t.Lineage == m.lineage && kept.Is(wanted.Stamp) {
					return t, i, nil
				}
			}
		}
		return nil, 0, fault.New(ErrNotFound, "the moment at tick %d is not in its history; choose one from persist.History", m.Tick)
	}
	return rewinding(func(ctx context.Context, s *slot.Slot) (*slot.State, error) {
		if st, err := history.RestoreKnown(ctx, s, m.lineage, wanted); st != nil || err != nil {
			return st, err
		}
		return history.Restore(ctx, s, choose)
	})
}

// AtTick is [At] with the last commit at or before a tick, among those that led to the newest state.
func AtTick(tick uint64) Option {
	choose := func(h *history.History) (*history.Timeline, int, error) {
		t := h.Timelines[0]
		if i := t.Find(tick); i >= 0 {
			return t, i, nil
		}
		oldest := t.Moments[t.Ancestry()[0]].Tick
		return nil, 0, fault.New(ErrNotFound, "its history starts at tick %d, after %d; persist.KeepFor and persist.HistoryBytes keep more", oldest, tick)
	}
	return rewinding(func(ctx context.Context, s *slot.Slot) (*slot.State, error) { return history.Restore(ctx, s, choose) })
}

func rewinding(rewind func(context.Context, *slot.Slot) (*slot.State, error)) Option {
	return option(func(c *config) { c.rewind = rewind })
}
