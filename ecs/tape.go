package ecs

import (
	"cmp"
	"encoding/binary"
	"slices"
	"time"
)

// A timeline is the part of a recording that is not commands. It is a resource of the recording's world.
type timeline struct {
	Start uint64 // the first tick
	// Runs holds, for each run of ticks, as varints: its length times 2, plus 1 if its first tick has commands; its delta
	// less that of the run before, signed; and the number of those commands, if there are any.
	Runs     []byte
	Switches []switched // by tick
	Checks   []check    // by tick
}

// switched is the state of the systems as a tick began, where the game had changed that since the tick before.
type switched struct {
	Tick   uint64
	States []systemState
}

// A check is the digest of the world as a tick ended.
type check struct{ Tick, Digest uint64 }

// A run is ticks with one delta, of which only the first may have commands.
type run struct {
	ticks    uint64
	delta    time.Duration
	commands uint64
}

func (r run) appendTo(dst []byte, deltaBefore time.Duration) []byte {
	dst = binary.AppendUvarint(dst, 2*r.ticks+min(r.commands, 1))
	dst = binary.AppendVarint(dst, int64(r.delta-deltaBefore))
	if r.commands > 0 {
		dst = binary.AppendUvarint(dst, r.commands)
	}
	return dst
}

// readRun returns the run at the start of data and its length in bytes, which is 0 if it is damaged.
func readRun(data []byte, deltaBefore time.Duration) (r run, size int) {
	head, n := binary.Uvarint(data)
	if n <= 0 || head < 2 {
		return run{}, 0
	}
	change, m := binary.Varint(data[n:])
	if m <= 0 {
		return run{}, 0
	}
	r = run{ticks: head / 2, delta: deltaBefore + time.Duration(change)}
	if head%2 == 0 {
		return r, n + m
	}
	commands, k := binary.Uvarint(data[n+m:])
	if k <= 0 {
		return run{}, 0
	}
	r.commands = commands
	return r, n + m + k
}

// A runWriter adds ticks to a timeline. It rewrites the last run as that grows, so the timeline is whole after each tick.
type runWriter struct {
	last        run
	offset      int // of last
	deltaBefore time.Duration
}

func (w *runWriter) add(t *timeline, delta time.Duration, commands int) {
	if w.last.ticks > 0 && commands == 0 && delta == w.last.delta {
		w.last.ticks++
	} else {
		*w = runWriter{last: run{1, delta, uint64(commands)}, offset: len(t.Runs), deltaBefore: w.last.delta}
	}
	t.Runs = w.last.appendTo(t.Runs[:w.offset], w.deltaBefore)
}

// A runReader is a position in a timeline.
type runReader struct {
	run
	first   uint64 // the first tick of the run
	next    int    // the offset of the run after it
	earlier uint64 // how many commands the runs before it have
}

// seek moves on to the run of a sound timeline that holds a tick, and reports whether there is one. If not, it stops at the last.
func (r *runReader) seek(t *timeline, tick uint64) bool {
	if r.ticks == 0 || tick < r.first {
		*r = runReader{first: t.Start}
	}
	for (tick < r.first || tick-r.first >= r.ticks) && r.next < len(t.Runs) {
		next, size := readRun(t.Runs[r.next:], r.delta)
		*r = runReader{run: next, first: r.first + r.ticks, next: r.next + size, earlier: r.earlier + r.commands}
	}
	return tick >= r.first && tick-r.first < r.ticks
}

func (t *timeline) switchesAt(tick uint64) ([]systemState, bool) {
	i, ok := slices.BinarySearchFunc(t.Switches, tick, func(s switched, tick uint64) int { return cmp.Compare(s.Tick, tick) })
	if !ok {
		return nil, false
	}
	return t.Switches[i].States, true
}

// findCheck returns the position of the check of a tick, or of the next one.
func (t *timeline) findCheck(tick uint64) (int, bool) {
	return slices.BinarySearchFunc(t.Checks, tick, func(c check, tick uint64) int { return cmp.Compare(c.Tick, tick) })
}
