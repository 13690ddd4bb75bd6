package ecs

import "time"

// maxRounds is how often handlers and observers may give each other more to do, in one place of a tick.
// What is still waiting then is dropped, so that the next tick can run.
const maxRounds = 10_000

// Delta returns the time that the running system stands for: the tick's, or the step of its fixed group.
// It is 0 between ticks.
func (w *World) Delta() time.Duration { return w.delta }

// Update runs one tick, which stands for the time dt. Before the first system and after each, it posts
// changes to observers and handles commands, until neither is left.
//
// If anything panics, the panic goes on to the caller and the world stays usable, but is not saved until
// a later tick completes. An open slot reports that as a failure to save.
//
// While the live inspector has paused the game, Update returns without a tick.
func (w *World) Update(dt time.Duration) {
	if w.s.Ticking {
		panic("ecs: Update was called inside a system, handler or observer; call it from the game's loop only")
	}
	if w.s.Busy() {
		panic("ecs: Update was called inside a query loop; call it after the loop")
	}
	if w.s.Gate != nil && !w.s.Gate.BeforeTick() {
		return
	}
	w.s.Commands.AdmitForTick()
	recording := w.recording
	if recording != nil {
		recording.beforeTick(dt)
	}
	w.tick(dt)
	if recording != nil {
		recording.afterTick()
	}
	w.rest()
}

// AfterTick calls f once, when the tick that is under way has ended, or else the next. The world is then at rest, so
// this is the place for saving, loading and merging, which fail inside a system.
func (w *World) AfterTick(f func()) {
	if w.s.InParallel() {
		panic("ecs: AfterTick is called inside Parallel, where it has no order; call it afterwards")
	}
	w.afterTick = append(w.afterTick, f)
}

// sweepEvery is how many ticks pass between two looks for tables that have become empty.
const sweepEvery = 256

// rest does what follows a whole tick.
func (w *World) rest() {
	if w.s.Tick%sweepEvery == 0 {
		w.s.Sweep()
	}
	w.s.Rest(true)
	// Those that these add wait for the next tick. If one panics, so do the rest.
	for n := len(w.afterTick); n > 0 && len(w.afterTick) > 0; n-- {
		f := w.afterTick[0]
		w.afterTick[0] = nil
		w.afterTick = w.afterTick[1:]
		f()
	}
}

func (w *World) tick(dt time.Duration) {
	s := &w.s
	w.ticks++
	s.Ticking = true
	s.Torn = true // until the tick is whole
	w.delta = dt
	defer func() {
		s.Ticking = false
		w.delta = 0
		s.AbandonLoops()
		if s.Torn {
			s.TickPanicked()
		}
	}()
	w.settle("code between ticks", "")
	w.root.runAll(w, true)
	s.Tick++
	s.Torn = false
}

// settle posts changes and handles commands until there are none. The arguments say what ran last.
func (w *World) settle(kind, name string) {
	w.publish(kind, name)
	queue := &w.s.Commands
	for round := 0; len(queue.Waiting()) > 0; round++ {
		if round == maxRounds {
			name := queue.Waiting()[0].Type.Name
			queue.Clear()
			panic("ecs: commands keep leading to more, lately " + name + "; repeat work in a system")
		}
		w.drain()
	}
	queue.Clear()
}

// publish posts changes until there are none. The arguments say what ran last.
func (w *World) publish(kind, name string) {
	s := &w.s
	s.AbandonLoops()
	w.checkMarks(kind, name)
	for round := 0; s.Journal.Pending(); round++ {
		if round == maxRounds {
			name := "entities"
			if t := s.Journal.Notes()[0].Type; t != nil {
				name = t.Name
			}
			s.Journal.Drop(s.Types)
			panic("ecs: observers keep giving each other more to do, lately about " + name + "; change a value only if it differs")
		}
		w.post()
	}
}
