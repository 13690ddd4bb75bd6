package cloud

import "time"

// pauseTime is how long a game goes without a tick before it counts as paused.
const pauseTime = 2 * time.Second

// A pause notices that a game has stopped ticking. A slot commits only when a tick ends, so the last few ticks
// before a pause would otherwise be neither saved nor pushed.
type pause struct {
	tick uint64
	seen time.Time // when tick was first seen, or zero once its pause is reported
}

// began takes the game's present tick, and returns true once for each pause.
func (p *pause) began(tick uint64) bool {
	if tick != p.tick {
		*p = pause{tick: tick, seen: time.Now()}
		return false
	}
	// A world at tick 0 may be waiting to be set up. Saved empty, it would replace the player's game on every device.
	if tick == 0 || p.seen.IsZero() || time.Since(p.seen) < pauseTime {
		return false
	}
	p.seen = time.Time{}
	return true
}
