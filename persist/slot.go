package persist

import (
	"cmp"
	"context"
	"sync/atomic"
	"time"

	"github.com/cairn-ecs/cairn/internal/slot"
	"github.com/cairn-ecs/cairn/internal/storage"
	"github.com/cairn-ecs/cairn/persist/internal/binding"
)

// A Slot saves one world under one name. But for [Slot.Status], its methods belong to the world's
// goroutine. Those that take a context wait for the store: they fail inside a tick or a loop, and in
// a browser must not be called from a JavaScript callback.
type Slot struct {
	config  *config
	binding *binding.Binding
	world   *storage.World
	writer  *slot.Writer
	report  Report
	fresh   bool
	closed  bool
	closing bool // in a browser, the game can tick while Close waits
	loading bool // in a browser, the game can tick while Load waits

	stopWatchingPage func()
	leaving          atomic.Pointer[context.Context] // set by a signal, for the next tick to close the slot
	captureErr       atomic.Pointer[error]
	behindSince      atomic.Pointer[time.Time] // when a capture was first put off, or failed; nil once one succeeds
	capturer
}

// A Status is how far saving has got.
type Status struct {
	_ struct{} // so that fields can be added

	Tick    uint64        // the newest durable tick; after going back, no more than the tick that was gone back to
	Time    time.Time     // when that was captured; zero if nothing is durable yet
	Waiting bool          // later commits are not durable yet
	Lag     time.Duration // how long the oldest of them has waited
	Err     error         // why saving fails; nil again once it works

	Written int64         // how many bytes the slot has put to its stores since it was opened
	Reach   time.Duration // how much play lies between the oldest moment of this game that is kept, and Tick
}

// Fresh reports whether Open found no save to resume, so that the game should set up a new world.
func (s *Slot) Fresh() bool { return s.fresh }

// Report describes the last load, by Open or [Slot.Load].
func (s *Slot) Report() Report { return s.report }

// Status may be called from any goroutine.
func (s *Slot) Status() Status {
	w := s.writer.Status()
	status := Status{Tick: w.Durable.Tick, Time: timeOf(w.Durable), Waiting: w.Pending, Err: w.Err, Written: w.Written, Reach: w.Reach}
	if !w.Since.IsZero() {
		status.Lag = time.Since(w.Since)
	}
	if since := s.behindSince.Load(); since != nil {
		status.Waiting = true
		status.Lag = max(status.Lag, time.Since(*since))
	}
	if err := s.captureErr.Load(); err != nil {
		status.Err = cmp.Or(w.Err, *err)
	}
	status.Err = s.failed("save", status.Err)
	return status
}

// Commit captures the world and starts writing it, without waiting. Inside a tick or a loop, it
// captures when that ends. It is safe in a JavaScript callback. A game that stops ticking calls it.
func (s *Slot) Commit() {
	switch {
	case s.closed || s.closing || s.config.manual:
	case s.world.MayBeBusy() || s.world.Torn || s.loading:
		s.wanted = true
		s.fallBehind()
		s.world.WakeAtRest()
	default:
		s.tellNew(s.commit())
	}
}

// Flush commits, and waits until that is durable. After a failure the commit stays queued.
func (s *Slot) Flush(ctx context.Context) error {
	err := s.ready()
	if err == nil && s.config.manual {
		err = errManual
	}
	if err == nil {
		err = s.commitAnd(ctx, s.writer.Flush)
	}
	return s.failed("flush", err)
}

// Save commits, and waits until the slot's checkpoint alone holds the whole world.
func (s *Slot) Save(ctx context.Context) error {
	err := s.ready()
	if err == nil {
		err = s.commitAnd(ctx, s.writer.Fold)
	}
	return s.failed("save", err)
}

// commitAnd commits, and then waits as told. If that finds the stored log damaged or gone, the world is still here,
// and starts a new lineage.
func (s *Slot) commitAnd(ctx context.Context, wait func(context.Context) error) error {
	err := cmp.Or(s.commit(), wait(ctx))
	if err != nil && s.writer.Status().Broken {
		err = cmp.Or(s.commit(), wait(ctx))
	}
	return err
}

// Load takes the world back to the last commit, once that is durable.
func (s *Slot) Load(ctx context.Context) error {
	err := s.ready()
	if err == nil {
		err = s.load(ctx, s.config)
	}
	return s.failed("load", err)
}

// load installs the state that c asks for, which is the slot's config or a copy.
func (s *Slot) load(ctx context.Context, c *config) error {
	s.loading = true
	defer func() { s.loading = false }()
	if err := s.writer.Flush(ctx); err != nil {
		return err
	}
	st, recovery, err := c.recoverExisting(ctx)
	if err != nil {
		return err
	}
	p, err := c.prepare(s.binding, st.Archive)
	if err != nil {
		return err
	}
	if c.rewind != nil {
		s.report = c.install(s.binding, st, p, recovery)
	} else {
		adopted := s.writer.Adopt(st)
		s.continueFrom(st, p, recovery)
		if adopted || !s.writer.EndsWith(st) {
			s.shadow = nil
		} else if s.shadow != nil {
			s.writer.CameBack(st.Archive.Tick)
		}
	}
	s.setCaptureErr(nil)
	s.told = false
	return nil
}

// Rewind takes the world back to a moment from [History], and returns when that is durable. The state before it is
// committed first, and no moment is removed, so going back can be undone by going back again. A manual slot writes
// nothing until [Slot.Save].
//
// If it fails before the world has changed, [Slot.Report] is as it was. After that, a failure to write leaves the
// commit queued, as for [Slot.Flush].
func (s *Slot) Rewind(ctx context.Context, to Moment) error {
	err := s.ready()
	if err == nil {
		err = s.rewind(ctx, to)
	}
	return s.failed("rewind", err)
}

func (s *Slot) rewind(ctx context.Context, to Moment) error {
	logs := !s.config.manual
	if logs {
		// A world that cannot be captured is a good reason to go back.
		s.tellNew(s.commit())
	}
	c := *s.config
	At(to).apply(&c)
	if err := s.load(ctx, &c); err != nil || !logs {
		return err
	}
	return s.commitAnd(ctx, s.writer.Flush)
}

// Close is [Slot.Save], unless the slot is manual, and then lets go of the slot even if that failed.
// After a tick that panicked, it keeps the last commit, and returns an error that says so.
// Closing again does nothing.
func (s *Slot) Close(ctx context.Context) error {
	if s.closed || s.closing {
		return nil
	}
	if err := s.ready(); err != nil {
		return s.failed("close", err)
	}
	defer ignoreSignals(s)
	return s.failed("close", s.close(ctx))
}

func (s *Slot) close(ctx context.Context) (err error) {
	s.closing = true
	defer func() { // The game's label or marshaler may panic.
		s.detach()
		err = cmp.Or(err, s.writer.Stop(ctx))
		s.binding.See(s.writer.Status().Lineage)
	}()
	switch {
	case s.config.manual:
		return s.writer.Fold(ctx)
	case s.world.Torn:
		return cmp.Or(s.writer.Fold(ctx), errClosedTorn)
	}
	return s.commitAnd(ctx, s.writer.Fold)
}

// detach ends capturing.
func (s *Slot) detach() {
	if !s.closed {
		s.closed = true
		s.shadow = nil
		s.stopWatchingPage()
		s.world.RemoveWatcher((*watcher)(s))
		s.binding.RemoveSlot((*inspected)(s))
	}
}

func (s *Slot) ready() error {
	switch {
	case s.closed || s.closing:
		return errClosed
	case s.world.Busy():
		return errBusy
	case s.loading:
		return errLoading // a commit now would not follow from the state that is being read
	}
	return nil
}

func (s *Slot) failed(op string, err error) error { return failed(op, s.config.slot.Name, err) }

// tell passes a background failure to the game.
func (s *Slot) tell(err error) { s.config.onError(s.failed("save", err)) }
