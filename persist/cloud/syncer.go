package cloud

import (
	"context"
	"sync"
	"time"

	"github.com/cairn-ecs/cairn/persist"
)

const (
	every = 5 * time.Second // between two syncs
	soon  = time.Second     // after the player has done something
	// A game waits this long for a sign of life from the remote, and then for its save.
	answerWait, pullWait = 2 * time.Second, 20 * time.Second
)

// A report is how syncing has gone.
type report struct {
	last      Result
	err       error
	pulled    bool      // a sync has replaced the local save under the open slot
	waitUntil time.Time // for the sync that is under way
}

// note takes the outcome of a sync, and returns its error.
func (r *report) note(result Result, err error) error {
	r.err = err
	r.waitUntil = time.Time{}
	if err == nil {
		r.last = result
	}
	return err
}

// A syncer syncs an open slot again and again, on a goroutine of its own. So it goes on in a hidden page, which has no frames.
type syncer struct {
	job     *job
	slot    *persist.Slot
	changed chan struct{} // due was moved
	stop    func()        // returns when the goroutine has ended

	mu    sync.Mutex
	due   time.Time
	state report
}

func (s *Session) job() *job { return &job{s.Local, s.remote, s.Name, s.options()} }

func (s *Session) startSyncing() {
	if s.slot == nil || s.remote == nil {
		return
	}
	y := &syncer{job: s.job(), slot: s.slot, changed: make(chan struct{}, 1), due: time.Now().Add(every), state: s.settled}
	ctx, cancel := context.WithCancel(context.Background())
	var running sync.WaitGroup
	stopWatching := watchPage(func(hidden bool) {
		if hidden {
			y.slot.Commit()
			y.hurry(0)
		} else {
			y.lookForNews(ctx, &running)
		}
	})
	y.stop = func() {
		stopWatching()
		cancel()
		running.Wait()
	}
	if s.settled.last.Outcome == "" && s.settled.err == nil {
		s.slot.Commit()
		y.lookForNews(ctx, &running)
	}
	running.Go(func() { y.run(ctx) })
	s.syncer = y
}

// stopSyncing interrupts any sync that is under way, which the next one finishes.
func (s *Session) stopSyncing() {
	if s.syncer == nil {
		return
	}
	s.syncer.stop()
	s.settled = s.syncer.report()
	s.settled.waitUntil = time.Time{}
	s.syncer = nil
}

func (y *syncer) report() report {
	y.mu.Lock()
	defer y.mu.Unlock()
	return y.state
}

// hurry makes the next sync start within some time.
func (y *syncer) hurry(within time.Duration) {
	y.mu.Lock()
	defer y.mu.Unlock()
	if wanted := time.Now().Add(within); wanted.Before(y.due) {
		y.due = wanted
	}
	select {
	case y.changed <- struct{}{}:
	default:
	}
}

// lookForNews syncs at once, and has the game wait for that, but for long only if the remote is there.
func (y *syncer) lookForNews(ctx context.Context, running *sync.WaitGroup) {
	y.mu.Lock()
	y.state.waitUntil = time.Now().Add(answerWait)
	y.mu.Unlock()
	y.hurry(0)
	running.Go(func() {
		ctx, cancel := context.WithTimeout(ctx, answerWait)
		defer cancel()
		if _, err := y.job.remote.Stat(ctx, y.job.name); err != nil {
			return
		}
		y.mu.Lock()
		defer y.mu.Unlock()
		if time.Now().Before(y.state.waitUntil) {
			y.state.waitUntil = time.Now().Add(pullWait)
		}
	})
}

func (y *syncer) run(ctx context.Context) {
	for y.sleepUntilDue(ctx) {
		y.awaitCommits(ctx)
		result, err := y.job.run(ctx, choice{})
		if err != nil && ctx.Err() != nil {
			return
		}
		y.mu.Lock()
		_ = y.state.note(result, err)
		y.state.pulled = y.state.pulled || result.Outcome == Pulled
		y.mu.Unlock()
	}
}

// sleepUntilDue returns false if the syncer is stopped first. It sets the time of the sync after this one.
func (y *syncer) sleepUntilDue(ctx context.Context) bool {
	for ctx.Err() == nil {
		y.mu.Lock()
		left := time.Until(y.due)
		if left <= 0 {
			y.due = time.Now().Add(every)
		}
		y.mu.Unlock()
		if left <= 0 {
			return true
		}
		select {
		case <-ctx.Done():
		case <-y.changed:
		case <-time.After(left):
		}
	}
	return false
}

// awaitCommits gives the commits made so far a second to become durable, since a sync pushes only those that are.
func (y *syncer) awaitCommits(ctx context.Context) {
	for start := time.Now(); time.Since(start) < time.Second && ctx.Err() == nil; time.Sleep(10 * time.Millisecond) {
		if status := y.slot.Status(); !status.Waiting || status.Lag < time.Since(start) {
			return
		}
	}
}
