package ecs_test

import (
	"fmt"
	"maps"
	"slices"

	"pgregory.net/rapid"

	"github.com/cairn-ecs/cairn/ecs"
)

// A scheduled is a subject with systems and a listener that work on one saved number, so that any other order shows.
type scheduled struct {
	*subject
	score  *ecs.Resource[int]
	add    *ecs.System
	double *ecs.System // nil while it is removed
	draw   *ecs.Group
	tags   []*ecs.Component[Frozen] // only transient entities get these
}

func newScheduled(ordered bool, opts ...ecs.Option) *scheduled {
	s := &scheduled{subject: newSubject(opts...)}
	if ordered {
		s.Hierarchy().KeepOrder()
	}
	s.score = ecs.RegisterResource[int](s.World, ecs.Name("Score"))
	s.assign.Listen(func(c Assign) { s.compute(5, c.N) })
	triple := s.AddSystem("triple", func(*ecs.World) { s.compute(3, 0) }).RunIf(func() bool { return s.Tick()%3 > 0 })
	s.add = s.AddGroup("first").AddSystem("add", func(*ecs.World) { s.compute(1, 1) }).Before(triple)
	s.draw = s.AddManualGroup("draw")
	s.draw.AddSystem("seven", func(*ecs.World) { s.compute(1, 7) })
	for i := range 8 {
		s.tags = append(s.tags, ecs.Register[Frozen](s.World, ecs.Name(fmt.Sprint("tag", i))))
	}
	return s
}

func computed(score, times, plus int) int { return (score*times + plus) % 1009 }

func (s *scheduled) compute(times, plus int) { s.score.Set(computed(*s.score.Get(), times, plus)) }

func (s *scheduled) setDoubling(on bool) {
	if s.double != nil {
		s.double.Remove()
		s.double = nil
	}
	if on {
		s.double = s.AddSystem("double", func(*ecs.World) { s.compute(2, 0) }).Before(s.add)
	}
}

// expectTick does to the model's score what a tick will.
func (r *trial) expectTick() {
	m := r.model
	for _, c := range r.commands {
		m.score = computed(m.score, 5, c.N)
	}
	if r.quiet.double != nil {
		m.score = computed(m.score, 2, 0)
	}
	if !m.paused {
		m.score = computed(m.score, 1, 1)
	}
	if r.quiet.Tick()%3 > 0 {
		m.score = computed(m.score, 3, 0)
	}
}

// reschedule switches a system, adds or removes one, or runs the manual group.
func (r *trial) reschedule(t *rapid.T) {
	choice, on := rapid.IntRange(0, 2).Draw(t, "choice"), rapid.Bool().Draw(t, "on")
	for _, s := range []*scheduled{r.quiet, r.busy} {
		switch choice {
		case 0:
			s.add.SetEnabled(on)
			r.model.paused = !on
		case 1:
			s.setDoubling(on)
		default:
			s.draw.Run()
		}
	}
	if choice == 2 {
		r.model.score = computed(r.model.score, 1, 7)
	}
}

// reloadAfterTick has the busy world save and load itself when its tick ends.
func (r *trial) reloadAfterTick(t *rapid.T) {
	r.busy.AfterTick(func() {
		transfer(t, r.busy.World, r.busy.World, codecs[0])
		clear(r.lastSeen)
	})
	r.update(t)
}

// crowd makes so many tables in the busy world that its empty ones are dropped.
func (r *trial) crowd(*rapid.T) {
	for combination := range 1 << len(r.busy.tags) {
		var parts []ecs.Part
		for i, tag := range r.busy.tags {
			if combination>>i&1 == 1 {
				parts = append(parts, tag.With(Frozen{}))
			}
		}
		r.busy.Despawn(r.busy.SpawnTransient(parts...))
	}
}

func (r *trial) moveChild(t *rapid.T, _ int) {
	child, sibling := r.entity(t), r.entity(t)
	if parent := r.quiet.Parent(child); rapid.Bool().Draw(t, "first") {
		for sibling = range r.quiet.Children(parent) {
			break
		}
	}
	if r.model.ordered {
		r.both(func(s *subject) { s.MoveChild(child, sibling) })
		r.expect(func() { r.model.moveChild(child, sibling) })
	}
}

// checkListings compares the score, the lists of entities and of their types, and the edges of a query.
func (r *trial) checkListings(t *rapid.T, s *scheduled) {
	living := slices.SortedFunc(maps.Keys(r.model.alive), ecs.Entity.Compare)
	if got := saved(slices.Collect(s.Entities())); !slices.Equal(got, living) || *s.score.Get() != r.model.score {
		t.Fatalf("the world has %v and the score %d, and not %v and %d", got, *s.score.Get(), living, r.model.score)
	}
	terms := [kinds]ecs.Term{s.plain, s.boxed, s.loose, s.tag, s.owner, s.likes, s.needs, s.Hierarchy()}
	for _, e := range living {
		var has [kinds]bool
		for _, term := range s.TypesOf(e) {
			has[slices.Index(terms[:], term)] = true
		}
		for kind := range kinds {
			if has[kind] != r.model.has(kind, e) {
				t.Fatalf("the types of %v are listed as %v", e, has)
			}
		}
	}
	edges := maps.Clone(r.model.values)
	maps.DeleteFunc(edges, func(f fact, _ int) bool { return f.kind != likesKind })
	got := map[fact]int{}
	for _, edge := range ecs.Edges(s.likes, s.all.All()) {
		if !edge.Source.IsTransient() {
			got[fact{likesKind, edge.Source, edge.Target}] = edge.Value.N[0]
		}
	}
	if !maps.Equal(got, edges) {
		t.Fatalf("the edges are %v, and not %v", got, edges)
	}
}
