package cloud

import (
	"cmp"
	"context"
	"errors"
	"slices"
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
	// has started. Only then is it pulled without a choice. It is called on the world's goroutine.
	SameGame func(local, remote persist.Summary) bool
	// Thumbnail, if not nil, returns a small picture of the game, which is attached to the slot under [ThumbnailKey].
	// [Session.Update] calls it once a game that was opened or replaced has been saved again, and then once a minute.
	// Nil removes the picture. The bytes are written in the background, so they must not be changed afterwards.
	Thumbnail func() []byte

	slot    *persist.Slot
	openErr error
	remote  store.Store
	syncer  *syncer // nil unless the slot is open and there is a remote
	settled report  // what is known while there is no syncer

	pause      pause
	thumbnails thumbnailTimer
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

	ThumbnailErr error // why the last picture from [Session.Thumbnail] was not kept
}

// Open opens the slot as [persist.Open] does, with more options for this call, such as [persist.Salvage]. It does nothing if
// the slot is open. After a failure the game may play on without saving. It may also call Open again, which replaces
// that play with the save.
func (s *Session) Open(ctx context.Context, more ...persist.Option) error {
	if s.slot != nil {
		return nil
	}
	s.settled = report{} // Another device may have played since the last sync.
	return s.open(ctx, more...)
}

func (s *Session) open(ctx context.Context, more ...persist.Option) error {
	s.slot, s.openErr = persist.Open(ctx, s.World, s.Local, s.Name, s.options(more...)...)
	if s.openErr != nil {
		return s.openErr
	}
	// The remote may hold the play that damage took from this device, so a salvaged game must not pass for later
	// play. Without its record, it leads to a choice. Should this fail, a push still leaves the remote its history.
	if opened := s.slot.Report(); opened.Salvaged != nil || opened.Replaced != nil {
		_ = s.Local.Delete(ctx, s.Name+recordSuffix)
	}
	s.startSyncing()
	return nil
}

func (s *Session) options(more ...persist.Option) []persist.Option {
	return slices.Concat(s.Options, more)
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
	s.settled = report{}
	s.startSyncing()
}

// Hurry commits, and pushes within a second. Call it when the player has done something. Otherwise a push comes every
// five seconds, and in a browser when the page is hidden.
func (s *Session) Hurry() {
	if s.slot != nil {
		s.slot.Commit()
	}
	if s.syncer != nil {
		s.syncer.hurry(syncSoon)
	}
}

// Status returns the state of the session. It does not wait, so a game can call it in every frame.
func (s *Session) Status() Status {
	r := s.report()
	return Status{
		OpenErr:   s.openErr,
		Connected: s.syncer != nil,
		Last:      r.last,
		SyncErr:   r.err,
		Wait:      time.Now().Before(r.waitUntil) || s.pullIsDue(r),
		Choose:    s.syncer != nil && s.needsChoice(r.last),

		ThumbnailErr: s.thumbnails.failure(),
	}
}

func (s *Session) report() report {
	if s.syncer != nil {
		return s.syncer.report()
	}
	return s.settled
}

func (s *Session) needsChoice(r Result) bool {
	return r.Outcome == Diverged || r.Outcome == Behind && !s.continues(r.Local, r.Remote)
}

// continues reports whether the remote save may replace the local one without a choice.
func (s *Session) continues(local, remote persist.Summary) bool {
	nothingSaved := local.Name == ""
	return nothingSaved || s.SameGame == nil || s.SameGame(local, remote)
}

func (s *Session) pullIsDue(r report) bool {
	return s.syncer != nil && r.err == nil && r.last.Outcome == Behind && !s.needsChoice(r.last)
}

// Update replaces the world with the remote one, if that is ahead and this one has not changed. Otherwise it returns at once.
// It also commits the last ticks of a game that has paused, and takes thumbnails. [Session.Status] tells of any failure.
func (s *Session) Update(ctx context.Context) {
	if s.slot != nil && s.pause.began(s.World.Tick()) {
		s.slot.Commit()
	}
	if s.slot != nil && s.Thumbnail != nil {
		s.attachThumbnail(ctx)
	}
	if s.pullIsDue(s.report()) {
		// The remote may have changed again, so this sync looks at what it is about to pull.
		_ = s.settle(ctx, func() (Result, error) { return s.job(s.continues).run(ctx, choice{}) })
	}
}

// ChooseLocal settles a choice for this device's game. The other stays among [Session.Earlier]. If no choice is due, as at
// the second click of a double click, it does nothing.
func (s *Session) ChooseLocal(ctx context.Context) error {
	status := s.Status()
	if !status.Choose {
		return nil
	}
	s.stopSyncing()
	defer s.startSyncing()
	if err := s.slot.Flush(ctx); err != nil {
		return s.settled.note(Result{}, err)
	}
	return s.settled.note(status.Last.ChooseLocal(ctx))
}

// ChooseRemote is [Session.ChooseLocal] for the other side. It replaces the world.
func (s *Session) ChooseRemote(ctx context.Context) error {
	status := s.Status()
	if !status.Choose {
		return nil
	}
	return s.settle(ctx, func() (Result, error) { return status.Last.ChooseRemote(ctx) })
}

// settle runs a sync that needs the slot closed, and opens the slot again whatever comes of that.
func (s *Session) settle(ctx context.Context, sync func() (Result, error)) error {
	s.stopSyncing()
	if err := s.closeIfSaved(ctx); err != nil {
		defer s.startSyncing()
		return s.settled.note(Result{}, err)
	}
	err := s.settled.note(sync())
	return cmp.Or(err, s.open(ctx))
}

// closeIfSaved closes the slot once all of the world is durable. After a failure it stays open, since opening it again
// would drop what is not saved.
func (s *Session) closeIfSaved(ctx context.Context) error {
	if s.slot == nil {
		return nil
	}
	if err := cmp.Or(s.slot.Flush(ctx), s.thumbnails.wait(ctx)); err != nil {
		return err
	}
	_ = s.slot.Close(ctx) // Everything is durable, and it lets go in any case.
	s.slot = nil
	return nil
}

// Import replaces the game with a save or an export, as [persist.Import] does. What the slot held is kept, even if it does
// not load. It fails while the present game cannot be saved. If there is no storage, only the world is replaced.
func (s *Session) Import(ctx context.Context, data []byte) error {
	// Trying it in memory first spares the running game a reload for a wrong file.
	memory := mem.New()
	if err := persist.Import(ctx, s.World, memory, s.Name, data, s.optionsFor(true)...); err != nil {
		return err
	}
	if errors.Is(s.openErr, persist.ErrUnavailable) {
		_, err := persist.Load(ctx, s.World, memory, s.Name, s.optionsFor(true)...)
		return err
	}
	s.stopSyncing()
	if err := s.closeIfSaved(ctx); err != nil {
		s.startSyncing()
		return err
	}
	defer s.Hurry()
	err := persist.Import(ctx, s.World, s.Local, s.Name, data, s.options(persist.Replace())...)
	return cmp.Or(err, s.open(ctx))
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

// Close closes the slot, and then pushes it. It never pulls. The session can be opened again.
func (s *Session) Close(ctx context.Context) error {
	if s.slot == nil {
		return nil
	}
	s.stopSyncing()
	err := cmp.Or(s.slot.Close(ctx), s.thumbnails.wait(ctx))
	s.slot = nil
	if err != nil || s.remote == nil {
		return err
	}
	return s.settled.note(s.job(never).run(ctx, choice{}))
}
