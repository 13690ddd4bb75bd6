package ecs

import (
	"slices"
	"sort"
	"strconv"
	"time"
)

// A System is a function that ticks run. Whether it is enabled is saved under its name. If a group has several
// systems of one name, the second is known as "name#2", and so on.
type System struct {
	w       *World
	group   *Group // that it is a member of; nil for the root, and once it is removed
	path    string // its name, after those of its groups
	off     bool   // by default
	run     func(*World)
	inner   *Group // if it is a group
	serial  int    // counts the systems that were added before it
	follows []*System
	leads   bool // another has been put after it
	runIf   []func() bool

	elapsed time.Duration
	timedAt uint64 // the value of [schedule.ticks] when it last ran
}

type schedule struct {
	root   Group
	paths  map[string]*System
	twins  map[string]int // for a path that several have, a number below which all are taken
	added  int
	delta  time.Duration
	states *Resource[[]systemState] // sorted by name, and only those that differ from the default
	timed  bool
	ticks  uint64 // how many have begun, whatever was loaded since
}

type systemState struct {
	Name      string
	Enabled   bool
	Remainder time.Duration
}

func (w *World) initSchedule() {
	s := &w.schedule
	s.root.w = w
	s.root.groups = map[string]bool{}
	s.paths = map[string]*System{}
	s.twins = map[string]int{}
	s.states = RegisterResource[[]systemState](w, Name("cairn.Schedule"))
	s.states.h.t.Idle = func() bool { return len(*s.states.Get()) == 0 }
}

// AddSystem adds a function that each tick runs, after those added before it.
func (w *World) AddSystem(name string, run func(*World)) *System { return w.root.AddSystem(name, run) }

// Name returns the system's name, after those of its groups, as in "physics/collide".
func (s *System) Name() string { return s.path }

// RunIf makes it run only when a condition holds, which is asked at each of its turns. With several, all must hold.
// No time passes for a fixed group that does not run.
func (s *System) RunIf(condition func() bool) *System {
	s.runIf = append(s.runIf, condition)
	return s
}

// Remove takes it out of the world, with its members if it is a group, and forgets whether it was enabled. It does not run
// again, even in this tick. The others keep their order.
func (s *System) Remove() {
	g := s.group
	if g == nil {
		return
	}
	if s.inner != nil {
		delete(g.groups, s.inner.name)
	}
	members := g.ordered()
	s.detach()
	g.members = slices.DeleteFunc(slices.Clone(members), func(other *System) bool { return other == s })
	for _, other := range g.members {
		if i := slices.Index(other.follows, s); i >= 0 {
			other.follows = append(slices.Delete(other.follows, i, i+1), s.follows...)
		}
	}
}

// detach frees its name and its state, and those of its members.
func (s *System) detach() {
	if s.inner != nil {
		for _, member := range s.inner.members {
			member.detach()
		}
		s.inner.members = nil
	}
	s.setState(systemState{Name: s.path, Enabled: !s.off})
	delete(s.w.paths, s.path)
	clear(s.w.twins)
	s.group = nil
}

// TimeSystems switches the measuring of [System.Elapsed] on or off. It is off at first, since reading the clock is slow in wasm.
func (w *World) TimeSystems(on bool) { w.timed = on }

// Elapsed returns how long it ran in the last tick and since, with the commands and observers that it led to. That is 0 without
// [World.TimeSystems].
func (s *System) Elapsed() time.Duration {
	if s.timedAt != s.w.ticks {
		return 0
	}
	return s.elapsed
}

// takeTurn runs it, if it is due. In a tick, the world settles after each system.
func (s *System) takeTurn(w *World, inTick bool) {
	if !s.due() {
		return
	}
	if !w.timed && !w.s.Inspected {
		s.work(w, inTick)
		return
	}
	start := time.Now()
	s.work(w, inTick)
	s.elapsed = s.Elapsed() + time.Since(start)
	s.timedAt = w.ticks
}

func (s *System) due() bool {
	if s.group == nil || !s.Enabled() {
		return false
	}
	for _, condition := range s.runIf {
		if !condition() {
			return false
		}
	}
	return true
}

func (s *System) work(w *World, inTick bool) {
	switch {
	case s.inner != nil && s.inner.step > 0:
		s.inner.runSteps(w, inTick)
	case s.inner != nil:
		s.inner.runAll(w, inTick)
	default:
		s.run(w)
		if inTick {
			w.settle("the system", s.path)
		}
	}
}

// Enabled reports whether ticks run it, given that they run its group.
func (s *System) Enabled() bool { return s.state().Enabled }

// SetEnabled switches it on or off, from its next turn. No time passes for a fixed group that is off.
func (s *System) SetEnabled(enabled bool) {
	if s.group == nil {
		return
	}
	state := s.state()
	state.Enabled = enabled
	s.setState(state)
}

// DisableByDefault makes it off in a new game, and in any save that does not say otherwise.
func (s *System) DisableByDefault() { s.off = true }

// findState returns the place that its state has, or would have.
func (s *System) findState() (at int, found bool) {
	states := *s.w.states.Get()
	at = sort.Search(len(states), func(i int) bool { return states[i].Name >= s.path })
	return at, at < len(states) && states[at].Name == s.path
}

func (s *System) state() systemState {
	if at, found := s.findState(); found {
		return (*s.w.states.Get())[at]
	}
	return systemState{Name: s.path, Enabled: !s.off}
}

func (s *System) setState(state systemState) {
	states := s.w.states.Get()
	at, found := s.findState()
	isDefault := state.Enabled != s.off && state.Remainder == 0
	switch {
	case found && isDefault:
		*states = slices.Delete(*states, at, at+1)
	case found:
		(*states)[at] = state
	case !isDefault:
		*states = slices.Insert(*states, at, state)
	}
}

// sortedStates sorts states by name, in place, and keeps the first of each name.
func sortedStates(states []systemState) []systemState {
	sort.SliceStable(states, func(i, j int) bool { return states[i].Name < states[j].Name })
	return slices.CompactFunc(states, func(a, b systemState) bool { return a.Name == b.Name })
}

// freePath returns a path that no system has: the given one, or that with the lowest number from 2.
func (s *schedule) freePath(path string) string {
	if s.paths[path] == nil {
		return path
	}
	for n := max(s.twins[path], 2); ; n++ {
		if free := path + "#" + strconv.Itoa(n); s.paths[free] == nil {
			s.twins[path] = n
			return free
		}
	}
}
