package persist

import (
	"context"
	"time"

	"github.com/cairn-ecs/cairn/ecs"
	"github.com/cairn-ecs/cairn/internal/data/fault"
	"github.com/cairn-ecs/cairn/internal/slot"
	"github.com/cairn-ecs/cairn/internal/slot/chunk"
	"github.com/cairn-ecs/cairn/internal/slot/patch"
	"github.com/cairn-ecs/cairn/persist/archive"
	"github.com/cairn-ecs/cairn/store"
)

// writing holds the options that concern an open slot.
type writing struct {
	everyTick, manual, signals bool
	commitEvery                time.Duration
	onError                    func(error)
	tuning                     slot.Tuning
}

// EveryTick commits after each tick, whatever it costs, as long as the store keeps up.
func EveryTick() Option {
	return option(func(c *config) {
		c.everyTick = true
		c.commitEvery = 0
	})
}

// CommitEvery makes Update commit no more often than once in d, for a game that would rather write less than lose
// less: up to d of play is then at risk, and a quarter of a second more. [Slot.Commit] and [Slot.Flush] still commit at
// once. By default Update commits as often as about 16 KB a second allows, and at least once a second.
func CommitEvery(d time.Duration) Option {
	if d < 0 {
		panic("persist: CommitEvery needs a duration that is not negative")
	}
	return option(func(c *config) {
		c.everyTick = false
		c.commitEvery = d
	})
}

// Manual opens a slot with no log: only [Slot.Save] writes.
func Manual() Option { return option(func(c *config) { c.manual = true }) }

// CloseOnSignal makes SIGINT and SIGTERM wait for the slot: it is closed at the end of the next tick, and
// once all such slots are, the signal ends the process. If no tick ends within two seconds, the last commit
// is what is kept. A second signal ends the process at once. In a browser this does nothing. A program with
// its own handler should call [Slot.Close] instead.
func CloseOnSignal() Option { return option(func(c *config) { c.signals = true }) }

// OnError calls report when saving starts to fail, fails in a new way, or deletes history to make room. It may be
// called on any goroutine, and must not use the world or wait for the slot. The default prints to the standard logger,
// or in a browser to the console.
func OnError(report func(error)) Option { return option(func(c *config) { c.onError = report }) }

// Open resumes the world from the named slot, if that holds a save, and from then on saves it as it
// changes. Register all saved types first. A failed Open changes neither the world nor the save.
func Open(ctx context.Context, w *ecs.World, s store.Store, name string, opts ...Option) (*Slot, error) {
	c, b, err := begin(w, s, name, opts)
	if err != nil {
		return nil, failed("open", name, err)
	}
	empty := &archive.Archive{Game: c.game, GameVersion: c.version, Schemas: c.slot.Env.Schemas}
	if err := c.slot.CheckWritable(empty); err != nil {
		return nil, failed("open", name, err)
	}
	unlock, err := c.lock(ctx)
	if err != nil {
		return nil, failed("open", name, err)
	}
	if c.onError == nil {
		c.onError = printError
	}
	opened := &Slot{config: c, binding: b, world: b.World}
	c.slot.GaveWay = opened.tell
	st, err := opened.resume(ctx)
	if err != nil {
		unlock()
		return nil, failed("open", name, err)
	}
	opened.writer = c.slot.NewWriter(st, slot.WriterConfig{
		Tuning: c.tuning, Manual: c.manual, Upgrade: opened.shadow != nil, OnError: opened.tell, Unlock: unlock,
	})
	opened.writer.WentBack(b.World.Tick)
	upgrading := opened.shadow != nil && !opened.writer.Status().Format2 && c.slot.StatesFormat()
	opened.pacer.start(time.Now(), upgrading && !c.everyTick)
	b.World.Sealed = true
	b.World.AddWatcher((*watcher)(opened))
	b.Slots = append(b.Slots, (*inspected)(opened))
	opened.stopWatchingPage = watchPage(opened.Commit, opened.writer.Recheck)
	if c.signals {
		watchSignals(opened)
	}
	return opened, nil
}

// resume loads the slot's save, if there is one, and returns the state that the writer continues.
func (s *Slot) resume(ctx context.Context) (*slot.State, error) {
	c := s.config
	st, recovery, err := c.recover(ctx)
	if err != nil || st.Fresh() {
		return s.startFresh(st, err)
	}
	p, err := c.prepare(s.binding, st.Archive)
	if err != nil {
		return s.startFresh(st, err)
	}
	if c.manual {
		s.continueFrom(st, p, recovery)
		return st, nil
	}
	if c.rewind != nil {
		return s.resumeAt(ctx, st, p)
	}
	// The claim is a write, so it comes only once the save is known to load.
	claimed, err := c.slot.Claim(ctx, st)
	if err != nil {
		return nil, err
	}
	if claimed.Fresh() {
		return s.startFresh(claimed, nil)
	}
	if claimed != st { // The other writer had gone on.
		if p, err = c.prepare(s.binding, claimed.Archive); err != nil {
			return s.startFresh(claimed, err)
		}
	}
	s.continueFrom(claimed, p, recovery)
	return claimed, nil
}

// startFresh is the end of resume for a slot that holds no save, or one that fails to load for the given reason.
func (s *Slot) startFresh(st *slot.State, failure error) (*slot.State, error) {
	if failure == nil {
		s.fresh = true
		return st, nil
	}
	aboutTheSave := slot.Unreadable(failure) || fault.Is(failure, ErrWrongGame, ErrSchema)
	if !s.config.replace || st == nil || !aboutTheSave {
		return nil, failure
	}
	s.fresh = true
	s.pin = true
	s.report.Replaced = failure
	return &slot.State{Version: st.Version}, nil
}

// resumeAt is the end of resume for an earlier moment. If the log can be continued, the first commit branches from its
// end; otherwise that starts a lineage.
func (s *Slot) resumeAt(ctx context.Context, moment *slot.State, p *prepared) (*slot.State, error) {
	c := s.config
	continues := func(st *slot.State) bool {
		migrated := p.evolved && moment.Archive.Envelope.Lineage == st.Folded.Lineage
		return !st.Fresh() && !st.Edited && !migrated && c.checkGame(s.binding, st.Archive) == nil && !outdated(s.binding, st.Archive)
	}
	newest, err := c.slot.Recover(ctx)
	if err == nil && continues(newest) {
		newest, err = c.slot.Claim(ctx, newest)
	}
	if err != nil && !slot.Unreadable(err) {
		return nil, err
	}
	epoch := s.world.Epoch
	s.continueFrom(moment, p, Recovery{})
	if err != nil || !continues(newest) {
		return moment, nil
	}
	s.pin = false
	s.followLog(newest)
	s.epoch = epoch
	return newest, nil
}

// continueFrom installs a save. If the world then holds just what the log does, the save becomes the
// shadow; otherwise the next commit starts a lineage.
func (s *Slot) continueFrom(st *slot.State, p *prepared, recovery Recovery) {
	c := s.config
	s.shadow = nil
	s.report = c.install(s.binding, st, p, recovery)
	if c.game == "" {
		c.game = st.Archive.Game
		c.version = st.Archive.GameVersion
	}
	s.pin = p.evolved || recovery.Salvaged != nil
	if !p.evolved && !st.Edited && !st.Detached && !c.manual {
		s.followLog(st)
	}
}

// followLog makes the end of a log the shadow, if the world's commits can follow it.
func (s *Slot) followLog(st *slot.State) {
	c, a := s.config, st.Archive
	e := &a.Envelope
	sameGame := !a.Scene && a.Game == c.game && a.GameVersion == c.version && sameSchemas(a.Schemas, s.binding.Schemas())
	sameStorage := e.LogElsewhere == (c.slot.Log != nil) && (e.Format == 0 || c.slot.StatesFormat())
	if !sameGame || !sameStorage {
		return
	}
	s.keys = s.binding.NewKeys(a.Prefabs)
	s.shadow = patch.NewShadow(a)
	s.schemas = s.binding.Schemas()
	s.epoch = s.world.Epoch
	s.checkedKeys = len(a.Prefabs)
	s.last = chunk.StampOf(a)
	s.pacer.played = time.Duration(e.Played) * time.Millisecond
	s.binding.SortMaps(c.slot.Env.Limits)
	if st.Digested {
		s.shadow.SetDigest(st.Digest)
	} else {
		s.shadow.Digest(nil) // Now, and not in the first frame.
	}
}
