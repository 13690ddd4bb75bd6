package live

import (
	"context"
	"errors"
	"time"

	"github.com/cairn-ecs/cairn/internal/storage"
)

// turnTimeout is how long a request waits for the game.
const turnTimeout = 3 * time.Second

var errNoTurn = errors.New("the game has been in one tick for three seconds")

// turns gives requests their turns with the world while that is at rest. A browser has one thread, so a request's own
// goroutine takes its turn. That works while the game does not tick, and lets a turn wait for the store, which Update
// must not do in a callback.
type turns struct {
	world *storage.World
	taken bool
}

func (t *turns) init(w *storage.World) { t.world = w }

// take runs f with the world. After an error, f has not run.
func (t *turns) take(ctx context.Context, f func()) error {
	for start := time.Now(); t.taken || t.world.MayBeBusy(); time.Sleep(5 * time.Millisecond) {
		if err := ctx.Err(); err != nil {
			return err
		}
		if !t.taken && time.Since(start) > turnTimeout {
			return errNoTurn
		}
	}
	t.taken = true
	defer func() { t.taken = false }()
	f()
	return nil
}

// give reports whether the world is free to tick, which it is not while a turn waits for the store.
func (t *turns) give() bool { return !t.taken }
