package ecs

import (
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/cairn-ecs/cairn/internal/storage"
	"github.com/cairn-ecs/cairn/internal/storage/raw"
)

// Replay runs the recorded ticks from the world's present one to the end.
func (r *Recording) Replay() error {
	for {
		more, err := r.Step()
		if !more {
			return err
		}
	}
}

// An input is what one tick was given.
type input struct {
	delta    time.Duration
	commands []storage.Queued
}

// Step runs the world's next tick with its recorded input, in place of the commands that are queued. It returns false at
// the end of the recording. It returns false and [ErrReplay] if the world is at a tick outside the recording, or if the tick
// has led to another world than was recorded.
func (r *Recording) Step() (bool, error) {
	w, t := r.game, r.timeline.Get()
	if w.s.Busy() {
		panic("ecs: a recording is replayed inside a tick or a query loop; do it between ticks")
	}
	r.Stop()
	if r.tapeEpoch != r.tape.s.Epoch {
		r.tapeEpoch = r.tape.s.Epoch
		r.reader = runReader{}
		r.cursor = 0
	}
	find := r.findInTimeline
	if len(t.Runs) == 0 {
		find = r.findByMarks
	}
	in, found, err := find()
	if !found {
		return false, err
	}
	if states, ok := t.switchesAt(w.Tick()); ok {
		*w.states.Get() = sortedStates(slices.Clone(states))
	}
	w.s.Commands.AdmitForTick()
	w.s.Commands.Clear()
	r.copy(w, in.commands)
	w.tick(in.delta)
	err = r.verify()
	w.rest()
	return err == nil, err
}

// verify compares the world with the check of the tick that has just ended, if there is one.
func (r *Recording) verify() error {
	w, t := r.game, r.timeline.Get()
	i, found := t.findCheck(w.Tick())
	if !found || w.s.Binding == nil {
		return nil
	}
	digest, _, err := w.s.Binding.Digest()
	if err != nil {
		return fmt.Errorf("ecs: %w: the world at tick %d cannot be compared with it: %w", ErrReplay, w.Tick(), err)
	}
	if digest == t.Checks[i].Digest {
		return nil
	}
	before := t.Start
	if i > 0 {
		before = t.Checks[i-1].Tick
	}
	return fmt.Errorf("ecs: %w: at tick %d the world differs from the recorded one, and the check before is of tick %d; "+
		"look for input that is no command, and for use of the clock, of unsaved state or of a map's order", ErrReplay, w.Tick(), before)
}

// outside is the result for a tick that the recording lacks. It is no error for the one after the last.
func (r *Recording) outside(last uint64) error {
	if last+1 == r.game.Tick() {
		return nil
	}
	return fmt.Errorf("ecs: %w: it has no tick %d, and ends with tick %d; load the save that it starts from", ErrReplay, r.game.Tick(), last)
}

const missingCommands = "register every command type, and none as transient"

func (r *Recording) findInTimeline() (in input, found bool, err error) {
	t := r.timeline.Get()
	queue := r.tape.s.Commands.Waiting()
	tick := r.game.Tick()
	at := &r.reader
	if at.ticks == 0 { // Nothing has been read of this tape yet.
		if r.wanted, err = t.countCommands(); err != nil {
			return input{}, false, err
		}
	}
	if !at.seek(t, tick) {
		return input{}, false, r.outside(at.first + at.ticks - 1)
	}
	in.delta = at.delta
	if tick > at.first || at.commands == 0 {
		return in, true, nil
	}
	// Nothing tells which ticks have lost commands, so none that had any is run.
	if r.wanted != uint64(len(queue)) || len(r.marks.h.t.Set.IDs) > 0 {
		return input{}, false, fmt.Errorf("ecs: %w: it had %d commands, from tick %d on, and %d are left; %s", ErrReplay, r.wanted, tick, len(queue), missingCommands)
	}
	in.commands = queue[at.earlier:][:at.commands]
	return in, true, nil
}

// countCommands verifies that the timeline is sound, and returns how many commands it tells of.
func (t *timeline) countCommands() (count uint64, err error) {
	for data := t.Runs; len(data) > 0; {
		next, size := readRun(data, 0)
		if size == 0 || next.commands > math.MaxUint32 {
			return 0, fmt.Errorf("ecs: %w: its list of ticks is damaged", ErrReplay)
		}
		count += next.commands
		data = data[size:]
	}
	return count, nil
}

// findByMarks reads a recording of release 1.
func (r *Recording) findByMarks() (in input, found bool, err error) {
	mark, found := r.seekMark(r.cursor)
	if !found {
		mark, found = r.seekMark(0)
	}
	if mark == nil {
		return input{}, false, nil
	}
	if !found {
		return input{}, false, r.outside(mark.Tick)
	}
	commands := r.tape.s.Commands.Waiting()[r.cursor+1:]
	n := 0
	for n < len(commands) && commands[n].Type != r.marks.h.t {
		n++
	}
	if n != mark.Commands {
		return input{}, false, fmt.Errorf("ecs: %w: tick %d had %d commands, and %d are left; %s", ErrReplay, mark.Tick, mark.Commands, n, missingCommands)
	}
	return input{mark.Delta, commands[:n]}, true, nil
}

// seekMark moves the cursor to the mark of the world's tick. Failing that, it returns the last mark, if any.
func (r *Recording) seekMark(from int) (mark *tickMark, found bool) {
	queue := r.tape.s.Commands.Waiting()
	for i := from; i < len(queue); i++ {
		if queue[i].Type != r.marks.h.t {
			continue
		}
		mark = raw.As[tickMark](queue[i].Value())
		if mark.Tick == r.game.Tick() {
			r.cursor = i
			return mark, true
		}
	}
	return mark, false
}
