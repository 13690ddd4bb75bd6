package ecs

import "time"

type schedule struct {
	systems []system
	delta   time.Duration
}

type system struct {
	name string
	run  func(*World)
}

// AddSystem adds a function that each tick runs, after those added before it.
func (w *World) AddSystem(name string, run func(*World)) {
	w.systems = append(w.systems, system{name, run})
}

// Delta returns the time that the current or last tick stands for.
func (w *World) Delta() time.Duration { return w.delta }

// Update runs one tick, which stands for the time dt. If a system panics, the panic goes on to the
// caller and the world stays usable, but is not saved until a later tick completes.
func (w *World) Update(dt time.Duration) {
	s := &w.s
	if s.Ticking {
		panic("ecs: Update was called inside a system; call it from the game's loop only")
	}
	s.AbandonLoops()
	w.tick(dt)
	s.Rest(true)
}

func (w *World) tick(dt time.Duration) {
	s := &w.s
	s.Ticking, s.Torn, w.delta = true, true, dt
	defer func() {
		s.Ticking = false
		s.AbandonLoops()
	}()
	for _, sys := range w.systems {
		sys.run(w)
		s.AbandonLoops()
	}
	s.Tick++
	s.Torn = false
}
