package ecs

import (
	"errors"
	"slices"
	"time"

	"github.com/cairn-ecs/cairn/internal/storage"
)

// ErrReplay means that a recording does not fit the world or is damaged, or that a replay has left the recorded game.
var ErrReplay = errors.New("the recording cannot be replayed")

// A Recording holds the input of a run of ticks: each one's delta, the commands that were waiting when it began, and which
// systems were switched on. Commands sent during a tick are left out, since replaying sends them again. A game that takes
// all its input so replays, from a save of any of those ticks, to the very same world.
//
// Once package persist has saved, loaded or opened the world, a recording also holds its digest now and then. A replay
// that comes to another world gives [ErrReplay].
type Recording struct {
	game *World
	// tape has a twin of each command type, and its queue holds the commands of all ticks.
	tape     *World
	twins    map[*storage.Type]*storage.Type // in both directions
	timeline *Resource[timeline]
	// marks are what release 1 had in place of a timeline: one in the queue before the commands of each tick.
	marks *Command[tickMark]

	// These are for recording.
	epoch          uint64 // of the game, when recording started
	writer         runWriter
	states         []systemState // as the last tick ended
	checksEachTick bool          // the world is small, so each tick gets a check, which the next replaces
	provisional    bool          // the last check will be replaced by the next

	// These are for replaying.
	reader    runReader
	wanted    uint64 // how many commands the timeline tells of
	cursor    int    // where in the queue the mark of the next tick is expected
	tapeEpoch uint64 // of the tape, when the reader and the cursor were set
}

type tickMark struct {
	Tick     uint64
	Delta    time.Duration
	Commands int
}

// A recorder is a recording as its world sees it.
type recorder interface {
	beforeTick(time.Duration)
	afterTick()
}

// NewRecording returns an empty recording for w. Register all commands first.
func NewRecording(w *World) *Recording {
	r := &Recording{game: w, tape: NewWorld(), twins: map[*storage.Type]*storage.Type{}}
	r.marks = RegisterCommand[tickMark](r.tape, Name("cairn.Tick"))
	r.timeline = RegisterResource[timeline](r.tape, Name("cairn.Timeline"))
	r.timeline.h.t.Idle = func() bool { return len(r.timeline.Get().Runs) == 0 }
	for _, t := range w.s.Types {
		if t.Role == storage.Command {
			twin := &storage.Type{Layout: t.Layout, Declared: t.Declared, Role: t.Role, Name: t.Name, RenamedFrom: t.RenamedFrom, Version: t.Version, Transient: t.Transient}
			r.tape.register(twin)
			r.twins[t] = twin
			r.twins[twin] = t
		}
	}
	r.tape.s.PrefabOwner = &w.s
	r.tape.s.PrefabDefined = w.s.PrefabDefined
	return r
}

// World returns the recording in the form that persist.Save and persist.Load take, in any codec. It is a
// world that holds only commands and one resource, and is not to be updated or changed.
func (r *Recording) World() *World { return r.tape }

// Start empties the recording, and adds each later tick to it. Recording stops at [Recording.Stop], when
// another recording of the world starts, and when the world is loaded, reset or restored.
func (r *Recording) Start() {
	r.tape.Reset()
	r.game.recording = r
	r.epoch = r.game.s.Epoch
	r.writer = runWriter{}
	r.checksEachTick = true
	r.provisional = false
}

// Stop ends recording.
func (r *Recording) Stop() {
	if r.game.recording == r {
		r.game.recording = nil
	}
}

func (r *Recording) beforeTick(dt time.Duration) {
	w, t := r.game, r.timeline.Get()
	first := len(t.Runs) == 0
	// A tick that panicked has not advanced, and what it did cannot be replayed.
	if r.epoch != w.s.Epoch || !first && w.s.Torn {
		r.Stop()
		return
	}
	waiting := w.s.Commands.Waiting()
	for _, c := range waiting {
		if r.twins[c.Type] == nil {
			panic("ecs: the command " + c.Type.Name + " was registered after NewRecording; register it before")
		}
	}
	if first {
		t.Start = w.Tick()
	}
	if states := *w.states.Get(); first || !slices.Equal(states, r.states) {
		t.Switches = append(t.Switches, switched{w.Tick(), slices.Clone(states)})
	}
	r.writer.add(t, dt, len(waiting))
	r.copy(r.tape, waiting)
}

const (
	checkEvery = 256      // ticks; the first few are checked more often
	smallWorld = 64 << 10 // bytes that can be read in each tick without a thought
)

func (r *Recording) afterTick() {
	w, t := r.game, r.timeline.Get()
	if w.recording != r {
		return
	}
	r.states = append(r.states[:0], *w.states.Get()...)
	count := w.Tick() - t.Start
	isPowerOfTwo := count&(count-1) == 0
	kept := count%checkEvery == 0 || isPowerOfTwo
	if w.s.Binding == nil || !kept && !r.checksEachTick {
		return
	}
	digest, size, err := w.s.Binding.Digest()
	r.checksEachTick = err == nil && size <= smallWorld
	if err != nil {
		return // Saving reports a world that cannot be saved.
	}
	if r.provisional {
		t.Checks = t.Checks[:len(t.Checks)-1]
	}
	t.Checks = append(t.Checks, check{w.Tick(), digest})
	r.provisional = !kept
}

func (r *Recording) copy(to *World, commands []storage.Queued) {
	for _, c := range commands {
		twin := r.twins[c.Type]
		at := to.s.Commands.Push(twin)
		twin.Copy(at, c.Value())
		twin.Unshare(at) // A handler may keep a slice and write to it.
	}
}
