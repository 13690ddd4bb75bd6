package ecs

import (
	"errors"
	"fmt"
	"time"

	"github.com/cairn-ecs/cairn/internal/storage"
)

// ErrReplay means that a recording does not fit the world, or is damaged.
var ErrReplay = errors.New("the recording cannot be replayed")

// A Recording holds the input of a run of ticks: each one's delta, and the commands that were waiting when
// it began. Commands sent during a tick are left out, since replaying sends them again. A game that takes
// all its input as commands replays, from a save of any of those ticks, to the very same world.
type Recording struct {
	game *World
	// tape has a twin of each command type. Its queue is the recording: a tickMark, that tick's
	// commands, the next tickMark, and so on.
	tape   *World
	marks  *Command[tickMark]
	twins  map[*storage.Type]*storage.Type // in both directions
	cursor int                             // where in the tape's queue Step expects its mark
	epoch  uint64                          // of the game, when recording started
}

type tickMark struct {
	Tick     uint64
	Delta    time.Duration
	Commands int
}

// NewRecording returns an empty recording for w. Register all commands first.
func NewRecording(w *World) *Recording {
	r := &Recording{game: w, tape: NewWorld(), twins: map[*storage.Type]*storage.Type{}}
	r.marks = RegisterCommand[tickMark](r.tape, Name("cairn.Tick"))
	for _, t := range w.s.Types {
		if t.Role == storage.Command {
			twin := &storage.Type{Layout: t.Layout, Declared: t.Declared, Role: t.Role, Name: t.Name, RenamedFrom: t.RenamedFrom, Version: t.Version, Transient: t.Transient}
			r.tape.register(twin)
			r.twins[t], r.twins[twin] = twin, t
		}
	}
	tape := &r.tape.s
	tape.PrefabOwner, tape.PrefabDefined = &w.s, w.s.PrefabDefined
	return r
}

// World returns the recording in the form that persist.Save and persist.Load take, in any codec. It is a
// world that holds only commands, and is not to be updated or changed.
func (r *Recording) World() *World { return r.tape }

// Start empties the recording, and adds each later tick to it. Recording stops at [Recording.Stop], when
// another recording of the world starts, and when the world is loaded or reset.
func (r *Recording) Start() {
	r.tape.Reset()
	r.game.recording, r.epoch = r, r.game.s.Epoch
}

// Stop ends recording.
func (r *Recording) Stop() {
	if r.game.recording == r {
		r.game.recording = nil
	}
}

func (r *Recording) add(dt time.Duration) {
	if r.epoch != r.game.s.Epoch {
		r.Stop()
		return
	}
	waiting := r.game.s.Commands.Waiting()
	for _, c := range waiting {
		if r.twins[c.Type] == nil {
			panic("ecs: the command " + c.Type.Name + " was registered after NewRecording; register it before")
		}
	}
	r.marks.Send(tickMark{r.game.Tick(), dt, len(waiting)})
	r.copy(r.tape, waiting)
}

func (r *Recording) copy(to *World, commands []storage.Queued) {
	for _, c := range commands {
		twin := r.twins[c.Type]
		at := to.s.Commands.Push(twin)
		twin.Copy(at, c.Value())
		twin.Unshare(at) // a handler may keep a slice and write to it
	}
}

// Replay runs the recorded ticks from the world's present one to the end.
func (r *Recording) Replay() error {
	for {
		if more, err := r.Step(); !more {
			return err
		}
	}
}

// Step runs the world's next tick with its recorded input, in place of the commands that are queued. It
// returns false at the end of the recording, and with [ErrReplay] if the world is at a tick outside it.
func (r *Recording) Step() (bool, error) {
	w := r.game
	if w.s.Busy() {
		panic("ecs: a recording is replayed inside a tick or a query loop; do it between ticks")
	}
	r.Stop()
	mark, found := r.seek(r.cursor)
	if !found {
		mark, found = r.seek(0)
	}
	if !found {
		if mark == nil || mark.Tick+1 == w.Tick() {
			return false, nil
		}
		return false, fmt.Errorf("ecs: %w: it has no tick %d, and ends with tick %d; load the save that it starts from", ErrReplay, w.Tick(), mark.Tick)
	}
	commands := r.tape.s.Commands.Waiting()[r.cursor+1:]
	n := 0
	for n < len(commands) && commands[n].Type != r.marks.h.t {
		n++
	}
	if n != mark.Commands {
		return false, fmt.Errorf("ecs: %w: tick %d had %d commands, and %d are left; register every command type, and none as transient", ErrReplay, mark.Tick, mark.Commands, n)
	}
	w.s.Commands.Admit()
	w.s.Commands.Clear()
	r.copy(w, commands[:n])
	w.advance(mark.Delta)
	return true, nil
}

// seek moves the cursor to the mark of the world's tick. Failing that, it returns the last mark, if any.
func (r *Recording) seek(from int) (mark *tickMark, found bool) {
	tape := r.tape.s.Commands.Waiting()
	for i := from; i < len(tape); i++ {
		if tape[i].Type != r.marks.h.t {
			continue
		}
		if mark = (*tickMark)(tape[i].Value()); mark.Tick == r.game.Tick() {
			r.cursor = i
			return mark, true
		}
	}
	return mark, false
}
