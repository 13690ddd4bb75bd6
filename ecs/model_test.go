package ecs_test

import (
	"maps"
	"slices"

	"github.com/cairn-ecs/cairn/ecs"
)

// A model is a world as plain maps. Every value is one number.
type model struct {
	alive  map[ecs.Entity]bool
	values map[fact]int

	ordered bool         // children keep their order
	line    []ecs.Entity // every child so far, in that order
	score   int          // what the systems and the listener compute
	paused  bool         // the system that adds one is switched off
}

// A fact is a component of an entity, or an edge from it.
type fact struct {
	kind           int
	entity, target ecs.Entity
}

// The kinds of fact: four components, three relations and the hierarchy.
const (
	plainKind = iota
	boxedKind
	sparseKind
	tagKind
	ownerKind // one target, and dies with it
	likesKind // many targets
	needsKind // many targets, and dies with the last
	parentKind
	kinds
)

func newModel() *model { return &model{alive: map[ecs.Entity]bool{}, values: map[fact]int{}} }

func (m *model) clone() *model {
	c := *m
	c.alive = maps.Clone(m.alive)
	c.values = maps.Clone(m.values)
	c.line = slices.Clone(m.line)
	return &c
}

func (m *model) children(e ecs.Entity) []ecs.Entity {
	children := m.sources(parentKind, e)
	if m.ordered {
		slices.SortFunc(children, func(a, b ecs.Entity) int { return slices.Index(m.line, a) - slices.Index(m.line, b) })
	}
	return children
}

// moveChild puts a child before a sibling, or last if that is none.
func (m *model) moveChild(child, sibling ecs.Entity) {
	parent := m.targets(parentKind, child)
	if parent == nil || child == sibling || !sibling.IsZero() && !slices.Equal(parent, m.targets(parentKind, sibling)) {
		return
	}
	m.line = slices.DeleteFunc(m.line, func(e ecs.Entity) bool { return e == child })
	at := len(m.line)
	if !sibling.IsZero() {
		at = slices.Index(m.line, sibling)
	}
	m.line = slices.Insert(m.line, at, child)
}

func (m *model) targets(kind int, e ecs.Entity) (list []ecs.Entity) {
	for f := range m.values {
		if f.kind == kind && f.entity == e {
			list = append(list, f.target)
		}
	}
	slices.SortFunc(list, ecs.Entity.Compare)
	return list
}

func (m *model) sources(kind int, e ecs.Entity) (list []ecs.Entity) {
	for f := range m.values {
		if f.kind == kind && f.target == e {
			list = append(list, f.entity)
		}
	}
	slices.SortFunc(list, ecs.Entity.Compare)
	return list
}

func (m *model) has(kind int, e ecs.Entity) bool { return len(m.targets(kind, e)) > 0 }

func (m *model) descendants(e ecs.Entity) (list []ecs.Entity) {
	for _, child := range m.children(e) {
		list = append(append(list, child), m.descendants(child)...)
	}
	return list
}

func (m *model) cycle(f fact) bool {
	return f.kind == parentKind && m.alive[f.entity] && (f.entity == f.target || slices.Contains(m.descendants(f.entity), f.target))
}

func (m *model) set(f fact, v int) {
	if !m.alive[f.entity] || f.kind >= ownerKind && !m.alive[f.target] || m.cycle(f) {
		return
	}
	_, had := m.values[f]
	if f.kind == ownerKind || f.kind == parentKind {
		m.clear(f.kind, f.entity)
	}
	if f.kind == tagKind || f.kind == needsKind || f.kind == parentKind {
		v = 0
	}
	m.values[f] = v
	if f.kind == parentKind && !had {
		m.moveChild(f.entity, ecs.Entity{})
	}
}

func (m *model) clear(kind int, e ecs.Entity) {
	maps.DeleteFunc(m.values, func(f fact, _ int) bool { return f.kind == kind && f.entity == e })
}

func (m *model) despawn(e ecs.Entity) {
	if !m.alive[e] {
		return
	}
	delete(m.alive, e)
	doomed := slices.Concat(m.sources(ownerKind, e), m.sources(parentKind, e))
	for _, source := range m.sources(needsKind, e) {
		if len(m.targets(needsKind, source)) == 1 {
			doomed = append(doomed, source)
		}
	}
	maps.DeleteFunc(m.values, func(f fact, _ int) bool { return f.entity == e || f.target == e })
	for _, source := range doomed {
		m.despawn(source)
	}
}

// shapes say which entities the queries of a subject find.
var shapes = []func(has func(kind int) bool) bool{
	func(has func(int) bool) bool { return has(plainKind) },
	func(has func(int) bool) bool { return has(plainKind) && !has(tagKind) },
	func(has func(int) bool) bool { return has(plainKind) && has(sparseKind) },
	func(has func(int) bool) bool { return has(boxedKind) || has(likesKind) },
	func(has func(int) bool) bool { return !has(parentKind) },
}

func (m *model) matching(shape int) (list []ecs.Entity) {
	for e := range m.alive {
		if shapes[shape](func(kind int) bool { return m.has(kind, e) }) {
			list = append(list, e)
		}
	}
	slices.SortFunc(list, ecs.Entity.Compare)
	return list
}
