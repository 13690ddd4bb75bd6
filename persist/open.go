package persist

import (
	"context"
	"log"

	"github.com/cairn-ecs/cairn/ecs"
	"github.com/cairn-ecs/cairn/internal/data/fault"
	"github.com/cairn-ecs/cairn/internal/slot"
	"github.com/cairn-ecs/cairn/internal/slot/patch"
	"github.com/cairn-ecs/cairn/store"
)

// writing holds the options that concern an open slot.
type writing struct {
	everyTick, manual, signals bool
	onError                    func(error)
	tuning                     slot.Tuning
}

// EveryTick commits after each tick, whatever it costs, as long as the store keeps up.
func EveryTick() Option { return option(func(c *config) { c.everyTick = true }) }

// Manual opens a slot with no log: only [Slot.Save] writes.
func Manual() Option { return option(func(c *config) { c.manual = true }) }

// CloseOnSignal makes SIGINT and SIGTERM wait for the slot: it is closed at the end of the next tick, and
// once all such slots are, the signal ends the process. If no tick ends within two seconds, the last commit
// is what is kept. A second signal ends the process at once. In a browser this does nothing. A program with
// its own handler should call [Slot.Close] instead.
func CloseOnSignal() Option { return option(func(c *config) { c.signals = true }) }

// OnError calls report when saving starts to fail, or fails in a new way. It may be called on any
// goroutine, and must not use the world or wait for the slot. The default prints to the standard logger.
func OnError(report func(error)) Option { return option(func(c *config) { c.onError = report }) }

// Open resumes the world from the named slot, if that holds a save, and from then on saves it as it
// changes. Register all saved types first. A failed Open changes neither the world nor the save.
func Open(ctx context.Context, w *ecs.World, s store.Store, name string, opts ...Option) (*Slot, error) {
	c, b, err := begin(w, s, name, opts)
	if err != nil {
		return nil, failed("open", name, err)
	}
	unlock, err := c.lock(ctx)
	if err != nil {
		return nil, failed("open", name, err)
	}
	if c.onError == nil {
		c.onError = func(err error) { log.Print(err) }
	}
	opened := &Slot{config: c, binding: b, world: b.World}
	st, err := opened.resume(ctx)
	if err != nil {
		unlock()
		return nil, failed("open", name, err)
	}
	opened.writer = c.slot.NewWriter(st, slot.WriterConfig{Tuning: c.tuning, Manual: c.manual, OnError: opened.tell, Unlock: unlock})
	b.World.Sealed = true
	b.World.AddWatcher((*watcher)(opened))
	opened.stopWatchingPage = whenHidden(opened.Commit)
	if c.signals {
		watchSignals(opened)
	}
	return opened, nil
}

// resume loads the slot's save, if there is one, and returns the state that the writer continues.
func (s *Slot) resume(ctx context.Context) (*slot.State, error) {
	c := s.config
	st, recovery, err := c.recover(ctx)
	var p *prepared
	for claimed := c.manual; err == nil && !st.Fresh(); claimed = true {
		if p, err = c.prepare(s.binding, st.Archive); err != nil || claimed {
			break
		}
		// The claim is a write, so it comes only once the save is known to load.
		before := st
		if st, err = c.slot.Claim(ctx, st); err != nil {
			return nil, err
		} else if st == before {
			break
		}
	}
	switch {
	case err == nil && st.Fresh():
		s.fresh = true
	case err == nil:
		s.continueFrom(st, p, recovery)
	case c.replace && st != nil && (slot.Unreadable(err) || fault.Is(err, ErrWrongGame, ErrSchema)):
		s.fresh, s.pin, s.report.Replaced = true, true, err
		return &slot.State{Version: st.Version}, nil
	}
	return st, err
}

// continueFrom installs a save. If the world then holds just what the log does, the save becomes the
// shadow; otherwise the next commit starts a lineage.
func (s *Slot) continueFrom(st *slot.State, p *prepared, recovery Recovery) {
	c, a := s.config, st.Archive
	s.shadow = nil
	s.report = p.install(recovery)
	if c.game == "" {
		c.game, c.version = a.Game, a.GameVersion
	}
	s.pin = p.evolved || recovery.Salvaged != nil
	same := !p.evolved && !st.Edited && !st.Detached && !a.Scene && a.Game == c.game && a.GameVersion == c.version &&
		a.Envelope.LogElsewhere == (c.slot.Log != nil) && sameSchemas(a.Schemas, s.binding.Schemas())
	if same && !c.manual {
		s.keys, s.shadow = s.binding.NewKeys(a.Prefabs), patch.NewShadow(a)
		s.schemas, s.epoch, s.checkedKeys = s.binding.Schemas(), s.world.Epoch, len(a.Prefabs)
		s.last = slot.Stamp{Tick: a.Tick, Time: a.Envelope.Time, Label: a.Envelope.Label}
	}
}
