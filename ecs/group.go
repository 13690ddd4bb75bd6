package ecs

import (
	"strconv"
	"time"
)

// A Group is a list of systems and groups that are switched together. They run in the order of adding, as far as
// [System.After] and [System.Before] allow.
type Group struct {
	System
	name     string
	members  []*System       // It is replaced or appended to, so that it can be ranged over meanwhile.
	groups   map[string]bool // the names of the members that are groups
	reorder  func()          // sorts the members; nil while they are in order
	step     time.Duration   // 0 unless it is fixed
	maxSteps int
	manual   bool
}

// AddGroup adds an empty group, which runs once in each tick.
func (w *World) AddGroup(name string) *Group { return w.root.AddGroup(name) }

// AddFixedGroup adds an empty group that runs once for each step of time that ticks stand for: in one tick
// maybe not at all, or several times. Its systems see step as [World.Delta]. The time left over is saved.
func (w *World) AddFixedGroup(name string, step time.Duration) *Group {
	return w.root.AddFixedGroup(name, step)
}

// AddManualGroup adds an empty group that ticks leave out. It runs only by [Group.Run], as from an engine's Draw.
func (w *World) AddManualGroup(name string) *Group {
	g := w.root.AddGroup(name)
	g.manual = true
	return g
}

// Run runs a manual group once, if it is enabled. That is no tick: commands and observers wait for the next, or if a
// system calls Run, until that returns.
func (g *Group) Run() {
	if !g.manual {
		panic("ecs: Run is called on the group " + strconv.Quote(g.path) + ", which ticks run; make it with AddManualGroup")
	}
	g.takeTurn(g.w, false)
}

func (g *Group) pathOf(name string) string {
	if g == &g.w.root {
		return name
	}
	return g.path + "/" + name
}

func (g *Group) add(s *System, name string) {
	w := g.w
	s.w = w
	s.group = g
	s.path = w.freePath(g.pathOf(name))
	s.serial = w.added
	w.added++
	w.paths[s.path] = s
	g.members = append(g.members, s)
}

// AddSystem is [World.AddSystem] within the group.
func (g *Group) AddSystem(name string, run func(*World)) *System {
	s := &System{run: run}
	g.add(s, name)
	return s
}

// AddGroup is [World.AddGroup] within the group.
func (g *Group) AddGroup(name string) *Group {
	path := g.pathOf(name)
	if g.groups[name] {
		panic("ecs: two groups are named " + strconv.Quote(path) + "; keep the first, or give this one another name")
	}
	g.groups[name] = true
	inner := &Group{name: name, maxSteps: 1000, groups: map[string]bool{}}
	inner.inner = inner
	g.add(&inner.System, name)
	return inner
}

// AddFixedGroup is [World.AddFixedGroup] within the group.
func (g *Group) AddFixedGroup(name string, step time.Duration) *Group {
	if step <= 0 {
		panic("ecs: the fixed group " + strconv.Quote(name) + " has the step " + step.String() + "; give it a positive one")
	}
	inner := g.AddGroup(name)
	inner.step = step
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

// ordered returns the members in the order in which they run.
func (g *Group) ordered() []*System {
	if g.reorder != nil {
		g.reorder()
		g.reorder = nil
	}
	return g.members
}

func (g *Group) runAll(w *World, inTick bool) {
	for _, s := range g.ordered() {
		if s.inner == nil || !s.inner.manual {
			s.takeTurn(w, inTick)
		}
	}
}

func (g *Group) runSteps(w *World, inTick bool) {
	state, outer := g.state(), w.delta
	due := uint64(max(state.Remainder, 0)) + uint64(max(outer, 0))
	state.Remainder = time.Duration(due % uint64(g.step))
	g.setState(state)
	w.delta = g.step
	for n := min(due/uint64(g.step), uint64(g.maxSteps)); n > 0 && g.Enabled(); n-- {
		g.runAll(w, inTick)
	}
	w.delta = outer
}
