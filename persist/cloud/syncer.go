package cloud

import (
	"context"
	"sync"
	"time"

	"github.com/cairn-ecs/cairn/persist"
)

const (
	syncEvery  = 5 * time.Second  // between two syncs
	syncSoon   = time.Second      // after the player has done something
	answerWait = 2 * time.Second  // how long a game waits for a sign of life from the remote
	pullWait   = 20 * time.Second // how long it waits for the remote's save, once there was such a sign
)

// A report is how syncing has gone.
type report struct {
	last      Result    // of the last sync that worked
	err       error     // of the last sync
	waitUntil time.Time // The game does not tick before this time.
}

// note takes the outcome of a sync, and returns its error.
func (r *report) note(result Result, err error) error {
	r.err = err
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
	looks int // how often lookForNews was called
}

func (s *Session) job(mayPull func(local, remote persist.Summary) bool) *job {
	return &job{local: s.Local, remote: s.remote, name: s.Name, opts: s.options(), mayPull: mayPull}
}

// never forbids every pull.
func never(_, _ persist.Summary) bool { return false }

func (s *Session) startSyncing() {
	if s.slot == nil || s.remote == nil {
		return
	}
	// A pull is left to Update. On a store without locks, nothing else would keep it from passing the open slot.
	y := &syncer{job: s.job(never), slot: s.slot, changed: make(chan struct{}, 1), due: time.Now().Add(syncEvery), state: s.settled}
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
		// The game may not have set up a fresh world yet. Saved empty, that would never be fresh again.
		if !s.slot.Fresh() || s.World.Tick() > 0 {
			s.slot.Commit()
		}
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
	y.looks++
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
		y.mu.Lock()
		looks := y.looks
		y.mu.Unlock()
		result, err := y.job.run(ctx, choice{})
		if err != nil && ctx.Err() != nil {
			return
		}
		y.mu.Lock()
		_ = y.state.note(result, err)
		// A sync that began before the page was shown again may have old news, so the game waits for the next.
		if y.looks == looks {
			y.state.waitUntil = time.Time{}
		}
		y.mu.Unlock()
	}
}

// sleepUntilDue returns false if the syncer is stopped first. It sets the time of the sync after this one.
func (y *syncer) sleepUntilDue(ctx context.Context) bool {
	for ctx.Err() == nil {
		y.mu.Lock()
		left := time.Until(y.due)
		if left <= 0 {
			y.due = time.Now().Add(syncEvery)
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
	start := time.Now()
	for time.Since(start) < time.Second && ctx.Err() == nil {
		status := y.slot.Status()
		onlyNewerOnesWait := status.Lag < time.Since(start)
		if !status.Waiting || onlyNewerOnesWait {
			return
		}
		time.Sleep(10 * time.Millisecond)
	}
}
