package ecs_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/cairn-ecs/cairn/ecs"
)

type (
	counter struct{ N int }
	badge   struct{ N int }
	follows struct{ N int }
	knows   struct{ N int }
	boundTo struct{ N int }
)

// A scripted world names its entities by the order of their birth, since a loop delays the reuse of indices.
type scripted struct {
	*ecs.World
	counter *ecs.Component[counter]
	badge   *ecs.Component[badge]
	follows *ecs.Relation[follows]
	knows   *ecs.Relation[knows]
	boundTo *ecs.Relation[boundTo]
	counted *ecs.Query1[counter]
	family  ecs.Prefab
	born    []ecs.Entity
	steps   []string
}

func newScripted() *scripted {
	w := ecs.NewWorld()
	s := &scripted{
		World: w, counter: ecs.Register[counter](w), badge: ecs.Register[badge](w, ecs.Sparse()),
		follows: ecs.RegisterRelation[follows](w), knows: ecs.RegisterRelation[knows](w, ecs.Many()),
		boundTo: ecs.RegisterRelation[boundTo](w, ecs.OnTargetDeath(ecs.DespawnSource)),
	}
	w.Hierarchy().KeepOrder()
	s.counted = ecs.NewQuery1(s.counter)
	s.family = w.Prefabs().Define("family", s.counter.With(counter{-1}), ecs.Child(s.badge.With(badge{-1})))
	for i := range 12 {
		s.born = append(s.born, w.Spawn(s.counter.With(counter{i})))
	}
	return s
}

// step does one random thing. What it picks depends on r alone.
func (s *scripted) step(r *rand.Rand, alive func(int) bool) {
	i, j, n, op := r.IntN(len(s.born)), r.IntN(len(s.born)), r.IntN(100), r.IntN(19)
	a, b := s.born[i], s.born[j]
	if !alive(i) || !alive(j) {
		return // Outside a loop most calls panic on the dead.
	}
	s.steps = append(s.steps, fmt.Sprintf("op %d on %d and %d", op, i, j))
	switch op {
	case 0:
		s.born = append(s.born, s.Spawn(s.counter.With(counter{n}), s.ChildOf(a), s.knows.To(b, knows{n})))
	case 1:
		s.born = append(s.born, s.Prefabs().Spawn(s.family, s.follows.To(a, follows{n})))
	case 2:
		s.SpawnBatch(2, func(_ int, e ecs.Entity) { s.born = append(s.born, e) }, s.badge.With(badge{n}))
	case 3:
		s.Despawn(a)
	case 4:
		s.counter.Set(a, counter{n})
	case 5:
		s.counter.Remove(a)
	case 6:
		s.badge.Set(a, badge{n})
	case 7:
		s.badge.Remove(a)
	case 8:
		s.follows.Set(a, b, follows{n})
	case 9:
		s.follows.Remove(a, b)
	case 10:
		s.knows.Set(a, b, knows{n})
	case 11:
		s.knows.Clear(a)
	case 12:
		s.boundTo.Set(a, b, boundTo{n})
	case 13, 14:
		s.steps = append(s.steps, fmt.Sprint("refused: ", s.SetParent(a, b) != nil))
	case 15:
		s.MoveChild(a, ecs.Entity{})
	case 16:
		s.counter.SetBatch(ecs.Entities{a, b}, counter{n})
	case 17:
		s.badge.RemoveBatch(ecs.Entities{a, b})
	case 18:
		s.DespawnBatch(ecs.Entities{a, b})
	}
}

func (s *scripted) String() string {
	var text strings.Builder
	name := func(e ecs.Entity) int { return slices.Index(s.born, e) }
	fmt.Fprintln(&text, s.Len(), "entities")
	for i, e := range s.born {
		if !s.Alive(e) {
			continue
		}
		var known, children []string
		for target, v := range s.knows.Targets(e) {
			known = append(known, fmt.Sprint(name(target), v))
		}
		slices.Sort(known)
		for child := range s.Children(e) {
			children = append(children, fmt.Sprint(name(child)))
		}
		leader := s.follows.Target(e)
		fmt.Fprintln(&text, i, s.counter.Get(e), s.badge.Get(e), name(leader), s.follows.Get(e, leader), name(s.boundTo.Target(e)), known, children)
	}
	return text.String()
}

func TestAScriptGivesTheSameWorldInsideALoopAndOutside(t *testing.T) {
	const steps = 25
	for seed := range uint64(1500) {
		outside, inside := newScripted(), newScripted()
		var living [steps][]bool
		r := rand.New(rand.NewPCG(seed, 1))
		for i := range living {
			for _, e := range outside.born {
				living[i] = append(living[i], outside.Alive(e))
			}
			outside.step(r, func(n int) bool { return living[i][n] })
		}
		r = rand.New(rand.NewPCG(seed, 1))
		for range inside.counted.All() {
			for i := range living {
				inside.step(r, func(n int) bool { return living[i][n] })
			}
			break
		}
		if inside.String() != outside.String() || !slices.Equal(inside.steps, outside.steps) {
			t.Fatalf("seed %d\noutside, after %q:\n%s\ninside, after %q:\n%s", seed, outside.steps, outside, inside.steps, inside)
		}
	}
}
