package cloud

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/cairn-ecs/cairn/ecs"
	"github.com/cairn-ecs/cairn/persist"
	"github.com/cairn-ecs/cairn/store"
	"github.com/cairn-ecs/cairn/store/mem"
)

// A Session is the save of a game that is being played. It holds the slot open, pushes it soon after changes, and pulls
// another device's play into the world. Set the fields, call [Session.Open], and then [Session.Update] in every frame.
//
// Its methods belong to the world's goroutine, between ticks. Those that take a context may wait, so in a browser they
// must not be called from a JavaScript callback.
type Session struct {
	World   *ecs.World
	Local   store.Store
	Name    string
	Options []persist.Option
	// SameGame, if not nil, reports whether the remote save continues the local one, and is no new game that another device
	// has started. Only then is it pulled without a choice.
	SameGame func(local, remote persist.Summary) bool

	slot    *persist.Slot
	openErr error
	remote  store.Store
	syncer  *syncer // nil unless the slot is open and there is a remote
	settled report  // what is known while there is no syncer
}

// A Status is the state of a [Session], from which a game draws what it tells the player.
type Status struct {
	_ struct{} // so that fields can be added

	OpenErr   error  // why the slot is not open
	Connected bool   // it is being synced
	Last      Result // of the last sync that worked; its Outcome is empty before the first
	SyncErr   error  // why the last sync failed; nil again once one works

	// Wait asks the game not to tick: another device may have played, and a tick would diverge from that. It lasts until the
	// remote answers, and for two seconds at most if that is out of reach.
	Wait bool
	// Choose means that nothing is synced until the game calls [Session.ChooseLocal] or [Session.ChooseRemote].
	Choose bool
}

// Open opens the slot as [persist.Open] does, with more options for this call, such as [persist.Salvage]. It does nothing if
// the slot is open. After a failure the game may play on without saving, or call it again.
func (s *Session) Open(ctx context.Context, more ...persist.Option) error {
	if s.slot == nil {
		s.slot, s.openErr = persist.Open(ctx, s.World, s.Local, s.Name, s.options(more...)...)
		s.startSyncing()
	}
	return s.openErr
}

func (s *Session) options(more ...persist.Option) []persist.Option {
	return append(append([]persist.Option(nil), s.Options...), more...)
}

// optionsFor returns the options for the local store, or for another, which has no second store for its log.
func (s *Session) optionsFor(another bool) []persist.Option {
	if another {
		return s.options(persist.WithLog(nil))
	}
	return s.Options
}

// Slot returns the open slot, or nil. A pull, a choice and an import each open a new one, so do not keep it.
func (s *Session) Slot() *persist.Slot { return s.slot }

// Connect syncs with a remote store from now on, starting at once. With nil, syncing stops.
func (s *Session) Connect(remote store.Store) {
	s.stopSyncing()
	s.remote = remote
	s.settled = report{pulled: s.settled.pulled}
	s.startSyncing()
}

// Hurry commits, and pushes within a second. Call it when the player has done something. Otherwise a push comes every
// five seconds, and in a browser when the page is hidden.
func (s *Session) Hurry() {
	if s.slot != nil {
		s.slot.Commit()
	}
	if s.syncer != nil {
		s.syncer.hurry(soon)
	}
}

// Status does not wait.
func (s *Session) Status() Status {
	r := s.report()
	return Status{
		OpenErr: s.openErr, Connected: s.syncer != nil, Last: r.last, SyncErr: r.err,
		Wait: time.Now().Before(r.waitUntil) || s.pullIsDue(r), Choose: s.needsChoice(r.last),
	}
}

func (s *Session) report() report {
	if s.syncer != nil {
		return s.syncer.report()
	}
	return s.settled
}

func (s *Session) needsChoice(r Result) bool {
	return r.Outcome == Diverged || r.Outcome == Behind && s.SameGame != nil && !s.SameGame(r.Local, r.Remote)
}

func (s *Session) pullIsDue(r report) bool {
	return s.syncer != nil && r.err == nil && r.last.Outcome == Behind && !s.needsChoice(r.last)
}

// Update replaces the world with the remote one, if that is ahead and this one has not changed. Otherwise it returns at once.
// [Session.Status] tells of any failure.
func (s *Session) Update(ctx context.Context) {
	switch r := s.report(); {
	case r.pulled: // A store without locks let a pull pass the open slot, which is now fenced.
		_ = s.reopen(ctx, func() error { return nil })
	case s.pullIsDue(r):
		_ = s.settle(ctx, func() (Result, error) { return s.job().run(ctx, choice{}) })
	}
}

// ChooseLocal settles a choice for this device's game. The other stays among [Session.Earlier]. If no choice is due, as at
// the second click of a double click, it does nothing.
func (s *Session) ChooseLocal(ctx context.Context) error {
	status := s.Status()
	if !status.Choose || !status.Connected {
		return nil
	}
	s.stopSyncing()
	defer s.startSyncing()
	if err := s.slot.Flush(ctx); err != nil {
		return err
	}
	return s.settled.note(status.Last.ChooseLocal(ctx))
}

// ChooseRemote is [Session.ChooseLocal] for the other side. It replaces the world.
func (s *Session) ChooseRemote(ctx context.Context) error {
	status := s.Status()
	if !status.Choose || !status.Connected {
		return nil
	}
	return s.settle(ctx, func() (Result, error) { return status.Last.ChooseRemote(ctx) })
}

// settle runs a sync that needs the slot closed.
func (s *Session) settle(ctx context.Context, sync func() (Result, error)) error {
	return s.reopen(ctx, func() error { return s.settled.note(sync()) })
}

// reopen closes the slot for a job that needs its lock, and opens it again whatever comes of that.
func (s *Session) reopen(ctx context.Context, job func() error) error {
	s.stopSyncing()
	s.settled.pulled = false
	if s.slot != nil {
		// After a failure the slot stays open, since closing would drop what is not saved.
		if err := s.slot.Flush(ctx); err != nil && !errors.Is(err, persist.ErrFenced) {
			s.settled.err = err
			s.startSyncing()
			return err
		}
		_ = s.slot.Close(ctx) // Everything is durable, and it lets go in any case.
		s.slot = nil
	}
	err := job()
	return cmp.Or(err, s.Open(ctx))
}

// Import replaces the game with a save or an export, as [persist.Import] does. What the slot held is kept, even if it does
// not load. If there is no storage, only the world is replaced.
func (s *Session) Import(ctx context.Context, data []byte) error {
	if !errors.Is(s.openErr, persist.ErrUnavailable) {
		defer s.Hurry()
		return s.reopen(ctx, func() error {
			return persist.Import(ctx, s.World, s.Local, s.Name, data, s.options(persist.Replace())...)
		})
	}
	memory := mem.New()
	if err := persist.Import(ctx, s.World, memory, s.Name, data, s.optionsFor(true)...); err != nil {
		return err
	}
	_, err := persist.Load(ctx, s.World, memory, s.Name, s.optionsFor(true)...)
	return err
}

// Export returns the world as it is now, as one file without history. It uses no storage, so it works when saving does not.
func (s *Session) Export(ctx context.Context) ([]byte, error) {
	memory := mem.New()
	if err := persist.Save(ctx, s.World, memory, s.Name, s.optionsFor(true)...); err != nil {
		return nil, err
	}
	data, _, err := memory.Get(ctx, s.Name)
	return data, err
}

// Close closes the slot, and then pushes it. The session can be opened again.
func (s *Session) Close(ctx context.Context) error {
	if s.slot == nil {
		return nil
	}
	s.stopSyncing()
	err := s.slot.Close(ctx)
	s.slot = nil
	if err != nil || s.remote == nil {
		return err
	}
	return s.settled.note(s.job().run(ctx, choice{}))
}
