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

	Tick    uint64        // the newest durable tick
	Time    time.Time     // when that was captured; zero if nothing is durable yet
	Waiting bool          // later commits are not durable yet
	Lag     time.Duration // how long the oldest of them has waited
	Err     error         // why saving fails; nil again once it works
}

// Fresh reports whether Open found no save to resume, so that the game should set up a new world.
func (s *Slot) Fresh() bool { return s.fresh }

// Report describes the last load, by Open or [Slot.Load].
func (s *Slot) Report() Report { return s.report }

// Status may be called from any goroutine.
func (s *Slot) Status() Status {
	w := s.writer.Status()
	status := Status{Tick: w.Durable.Tick, Time: timeOf(w.Durable), Waiting: w.Pending, Err: w.Err}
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
		err = cmp.Or(s.commit(), s.writer.Flush(ctx))
	}
	return s.failed("flush", err)
}

// Save commits, and waits until the slot's checkpoint alone holds the whole world.
func (s *Slot) Save(ctx context.Context) error {
	err := s.ready()
	if err == nil {
		err = s.checkpoint(ctx)
	}
	return s.failed("save", err)
}

func (s *Slot) checkpoint(ctx context.Context) error {
	err := cmp.Or(s.commit(), s.writer.Fold(ctx))
	if err != nil && s.writer.Status().Damaged {
		err = cmp.Or(s.commit(), s.writer.Fold(ctx)) // the world is still here, and starts a new lineage
	}
	return err
}

// Load takes the world back to the last commit, once that is durable.
func (s *Slot) Load(ctx context.Context) error {
	if err := s.ready(); err != nil {
		return s.failed("load", err)
	}
	s.loading = true
	defer func() { s.loading = false }()
	if err := s.writer.Flush(ctx); err != nil {
		return s.failed("load", err)
	}
	st, recovery, err := s.config.recoverExisting(ctx)
	if err != nil {
		return s.failed("load", err)
	}
	p, err := s.config.prepare(s.binding, st.Archive)
	if err == nil {
		s.continueFrom(st, p, recovery)
		s.setCaptureErr(nil)
		s.told = false
	}
	return s.failed("load", err)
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
	}()
	switch {
	case s.config.manual:
		return s.writer.Fold(ctx)
	case s.world.Torn:
		return cmp.Or(s.writer.Fold(ctx), errClosedTorn)
	}
	return s.checkpoint(ctx)
}

// detach ends capturing.
func (s *Slot) detach() {
	if !s.closed {
		s.closed, s.shadow = true, nil
		s.stopWatchingPage()
		s.world.RemoveWatcher((*watcher)(s))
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
