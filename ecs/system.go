package ecs

import (
	"slices"
	"strconv"
	"strings"
	"time"
)

// A System is a function that ticks run. Whether it is enabled is saved under its name, so systems with
// one name in one group are switched together.
type System struct {
	w    *World
	path string // its name, after those of its groups
	off  bool   // by default
	run  func(*World)
}

// A Group is a list of systems and groups that run in the order of adding, and are switched together.
type Group struct {
	System
	members  []*System
	step     time.Duration // 0 unless it is fixed
	maxSteps int
}

type schedule struct {
	root   Group
	groups map[string]bool
	delta  time.Duration
	states *Resource[[]systemState] // sorted by name, and only those that differ from the default
}

type systemState struct {
	Name      string
	Enabled   bool
	Remainder time.Duration
}

func (w *World) initSchedule() {
	s := &w.schedule
	s.root.w, s.groups = w, map[string]bool{}
	s.states = RegisterResource[[]systemState](w, Name("cairn.Schedule"))
	s.states.h.t.Idle = func() bool { return len(*s.states.Get()) == 0 }
}

// AddSystem adds a function that each tick runs, after those added before it.
func (w *World) AddSystem(name string, run func(*World)) *System { return w.root.AddSystem(name, run) }

// AddGroup adds an empty group, which runs once in each tick.
func (w *World) AddGroup(name string) *Group { return w.root.AddGroup(name) }

// AddFixedGroup adds an empty group that runs once for each step of time that ticks stand for: in one tick
// maybe not at all, or several times. Its systems see step as [World.Delta]. The time left over is saved.
func (w *World) AddFixedGroup(name string, step time.Duration) *Group {
	return w.root.AddFixedGroup(name, step)
}

func (g *Group) member(name string) System {
	if g != &g.w.root {
		name = g.path + "/" + name
	}
	return System{w: g.w, path: name}
}

// AddSystem is [World.AddSystem] within the group.
func (g *Group) AddSystem(name string, run func(*World)) *System {
	s := g.member(name)
	s.run = func(w *World) {
		run(w)
		w.settle("the system", s.path)
	}
	g.members = append(g.members, &s)
	return &s
}

// AddGroup is [World.AddGroup] within the group.
func (g *Group) AddGroup(name string) *Group {
	inner := &Group{System: g.member(name), maxSteps: 1000}
	if g.w.groups[inner.path] {
		panic("ecs: two groups are named " + strconv.Quote(inner.path) + "; keep the first, or give this one another name")
	}
	g.w.groups[inner.path], inner.run = true, inner.runAll
	g.members = append(g.members, &inner.System)
	return inner
}

// AddFixedGroup is [World.AddFixedGroup] within the group.
func (g *Group) AddFixedGroup(name string, step time.Duration) *Group {
	if step <= 0 {
		panic("ecs: the fixed group " + strconv.Quote(name) + " has the step " + step.String() + "; give it a positive one")
	}
	inner := g.AddGroup(name)
	inner.step, inner.run = step, inner.runSteps
	return inner
}

// SetMaxSteps limits how often a fixed group runs in one tick, so that a long pause does not stall the
// game. Whole steps beyond the limit are dropped. The default is 1000.
func (g *Group) SetMaxSteps(n int) {
	if n < 1 {
		panic("ecs: SetMaxSteps needs at least 1; to stop a group, disable it")
	}
	g.maxSteps = n
}

// Remainder returns the time that a fixed group has yet to run, for drawing between two steps.
func (g *Group) Remainder() time.Duration { return g.state().Remainder }

func (g *Group) runAll(w *World) {
	for _, s := range g.members {
		if s.Enabled() {
			s.run(w)
		}
	}
}

func (g *Group) runSteps(w *World) {
	state, outer := g.state(), w.delta
	due := uint64(max(state.Remainder, 0)) + uint64(max(outer, 0))
	state.Remainder = time.Duration(due % uint64(g.step))
	g.setState(state)
	w.delta = g.step
	for n := min(due/uint64(g.step), uint64(g.maxSteps)); n > 0 && g.Enabled(); n-- {
		g.runAll(w)
	}
	w.delta = outer
}

// Enabled reports whether ticks run it, given that they run its group.
func (s *System) Enabled() bool { return s.state().Enabled }

// SetEnabled switches it on or off, from its next turn. No time passes for a fixed group that is off.
func (s *System) SetEnabled(enabled bool) {
	state := s.state()
	state.Enabled = enabled
	s.setState(state)
}

// DisableByDefault makes it off in a new game, and in any save that does not say otherwise.
func (s *System) DisableByDefault() { s.off = true }

func (s *System) find() int {
	return slices.IndexFunc(*s.w.states.Get(), func(state systemState) bool { return state.Name == s.path })
}

func (s *System) state() systemState {
	if i := s.find(); i >= 0 {
		return (*s.w.states.Get())[i]
	}
	return systemState{Name: s.path, Enabled: !s.off}
}

func (s *System) setState(state systemState) {
	states := s.w.states.Get()
	*states = slices.DeleteFunc(*states, func(old systemState) bool { return old.Name == s.path })
	if state.Enabled == s.off || state.Remainder != 0 {
		i, _ := slices.BinarySearchFunc(*states, s.path, func(old systemState, name string) int { return strings.Compare(old.Name, name) })
		*states = slices.Insert(*states, i, state)
	}
}
