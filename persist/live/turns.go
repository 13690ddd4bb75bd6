//go:build !js

package live

import (
	"context"
	"errors"
	"sync/atomic"
	"time"

	"github.com/cairn-ecs/cairn/internal/storage"
)

// turnTimeout is how long a request waits for the game.
const turnTimeout = 5 * time.Second

var errNoTurn = errors.New("the game has not called Update for five seconds; a game that does not tick can answer with live.Poll")

// turns gives requests their turns with the world while that is at rest. Natively the world's own goroutine runs them.
type turns struct {
	waiting chan *turn
}

type turn struct {
	run     func()
	settled atomic.Bool // the world has begun it, or its request has given up
	done    chan struct{}
}

func (t *turns) init(*storage.World) { t.waiting = make(chan *turn, 64) }

// take has f run with the world, and waits until it has. After an error, f is never run.
func (t *turns) take(ctx context.Context, f func()) error {
	ctx, cancel := context.WithTimeoutCause(ctx, turnTimeout, errNoTurn)
	defer cancel()
	mine := &turn{run: f, done: make(chan struct{})}
	select {
	case t.waiting <- mine:
	case <-ctx.Done():
		return context.Cause(ctx)
	}
	select {
	case <-mine.done:
	case <-ctx.Done():
		if mine.settled.CompareAndSwap(false, true) {
			return context.Cause(ctx)
		}
		<-mine.done
	}
	return nil
}

// give runs the turns that are waiting now, and reports whether the world is free to tick.
func (t *turns) give() bool {
	// The game's hooks run in a turn, and one that calls Poll takes the turns after it.
	for left := len(t.waiting); left > 0 && len(t.waiting) > 0; left-- {
		next := <-t.waiting
		if next.settled.CompareAndSwap(false, true) {
			next.run()
			close(next.done)
		}
	}
	return true
}
