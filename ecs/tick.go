package ecs

import "time"

// maxRounds is how often handlers and observers may give each other more to do, in one place of a tick.
const maxRounds = 10_000

// Delta returns the time that the running system stands for: the tick's, or the step of its fixed group.
// It is 0 between ticks.
func (w *World) Delta() time.Duration { return w.delta }

// Update runs one tick, which stands for the time dt. Before the first system and after each, it posts
// changes to observers and handles commands, until neither is left.
//
// If anything panics, the panic goes on to the caller and the world stays usable, but is not saved until
// a later tick completes.
func (w *World) Update(dt time.Duration) {
	if w.s.Ticking {
		panic("ecs: Update was called inside a system, handler or observer; call it from the game's loop only")
	}
	w.s.AbandonLoops()
	w.s.Commands.Admit()
	if w.recording != nil {
		w.recording.add(dt)
	}
	w.advance(dt)
}

func (w *World) advance(dt time.Duration) {
	w.tick(dt)
	w.s.Rest(true)
}

func (w *World) tick(dt time.Duration) {
	s := &w.s
	s.Ticking, s.Torn, w.delta = true, true, dt
	defer func() {
		s.Ticking, w.delta = false, 0
		s.AbandonLoops()
	}()
	w.settle("code between ticks", "")
	w.root.runAll(w)
	s.Tick++
	s.Torn = false
}

// settle posts changes and handles commands until there are none. The arguments say what ran last.
func (w *World) settle(kind, name string) {
	s := &w.s
	s.AbandonLoops()
	w.checkMarks(kind, name)
	for round := 0; s.Journal.Pending() || len(s.Commands.Waiting()) > 0; round++ {
		if round == maxRounds {
			w.stopRunaway()
		}
		if s.Journal.Pending() {
			w.post()
		}
		w.drain()
	}
	s.Commands.Clear() // a handler that panicked may have been the last in the queue
}

// stopRunaway drops what is waiting, so that the next tick can run, and panics.
func (w *World) stopRunaway() {
	s, example := &w.s, "entities"
	if waiting := s.Commands.Waiting(); len(waiting) > 0 {
		example = waiting[0].Type.Name
	} else if t := s.Journal.Notes()[0].Type; t != nil {
		example = t.Name
	}
	s.Commands.Clear()
	s.Journal.Drop(s.Types)
	panic("ecs: observers and command handlers keep giving each other more to do, lately about " + example + "; change a value only if it differs, and repeat work in a system")
}
