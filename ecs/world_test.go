package ecs_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/cairn-ecs/cairn/ecs"
)

type (
	Position struct{ X, Y float64 }
	Velocity struct{ X, Y float64 }
	Label    struct{ Text string }
	Frozen   struct{}
)

func panics(t *testing.T, want string, f func()) {
	t.Helper()
	defer func() {
		t.Helper()
		if got, _ := recover().(string); !strings.Contains(got, want) {
			t.Errorf("got panic %q, want one with %q", got, want)
		}
	}()
	f()
}

func TestStaleEntityStaysDead(t *testing.T) {
	w := ecs.NewWorld()
	pos := ecs.Register[Position](w)
	old := w.Spawn(pos.With(Position{X: 1}))
	w.Despawn(old)
	reused := w.Spawn(pos.With(Position{X: 2}))
	pos.Set(old, Position{X: 3})
	pos.Remove(old)
	w.Despawn(old)
	if old.String() != "1" || reused.String() != "1v1" || w.Alive(old) || w.Alive(ecs.Entity{}) || pos.Get(old) != nil {
		t.Fatalf("old %v and reused %v are confused", old, reused)
	}
	if pos.Get(reused).X != 2 || w.Len() != 1 {
		t.Fatal("the stale entity reached its successor")
	}
}

func TestChangesInsideALoopApplyInOrderAtItsEnd(t *testing.T) {
	w := ecs.NewWorld()
	pos, label := ecs.Register[Position](w), ecs.Register[Label](w)
	a := w.Spawn(pos.With(Position{}), label.With(Label{"old"}))
	b := w.Spawn(pos.With(Position{}))
	var born ecs.Entity
	for range ecs.NewQuery1(pos).All() {
		label.Remove(a)
		label.Set(a, Label{"new"})
		w.Despawn(b)
		born = w.Spawn(pos.With(Position{X: 7}))
		label.Set(born, Label{"born"})
		if label.Get(a).Text != "old" || !w.Alive(b) || pos.Has(born) {
			t.Error("a change was seen inside the loop")
		}
		break
	}
	if label.Get(a).Text != "new" || w.Alive(b) || pos.Get(born).X != 7 || label.Get(born).Text != "born" {
		t.Error("a change was lost")
	}
}

func TestQueriesFilterByRowAndByTable(t *testing.T) {
	for _, opts := range [][]ecs.Option{nil, {ecs.Sparse()}} {
		w := ecs.NewWorld()
		pos, vel, frozen := ecs.Register[Position](w), ecs.Register[Velocity](w, opts...), ecs.Register[Frozen](w, opts...)
		moving := ecs.NewQuery2(pos, vel, ecs.Without(frozen))
		for i := range 6 {
			e := w.Spawn(pos.With(Position{X: float64(i)}))
			if i > 0 {
				vel.Set(e, Velocity{X: 10})
			}
			if i%3 == 2 {
				frozen.Set(e, Frozen{})
			}
		}
		for _, row := range moving.All() {
			p, v := row.Get()
			p.X += v.X
		}
		var got []float64
		for table := range moving.Tables() {
			ps, _ := table.Columns()
			for i, e := range table.Entities() {
				got = append(got, ps[i].X, pos.Get(e).X)
			}
		}
		if want := []float64{11, 11, 13, 13, 14, 14}; !slices.Equal(got, want) {
			t.Errorf("got %v, want %v", got, want)
		}
	}
}

func TestWorldIsUsableAfterASystemPanics(t *testing.T) {
	w := ecs.NewWorld()
	pos := ecs.Register[Position](w)
	w.Spawn(pos.With(Position{}))
	w.AddSystem("fail", func(*ecs.World) {
		for range ecs.NewQuery1(pos).All() {
			panic("boom")
		}
	})
	panics(t, "boom", func() { w.Update(0) })
	if e := w.Spawn(); !w.Alive(e) || w.Tick() != 0 {
		t.Error("the loop was left open, or the tick was counted")
	}
}

func TestMisusePanicsWithTheRemedy(t *testing.T) {
	w, other := ecs.NewWorld(), ecs.NewWorld()
	pos, foreign := ecs.Register[Position](w, ecs.Name("P")), ecs.Register[Velocity](other)
	panics(t, "another ecs.Name", func() { ecs.Register[Velocity](w, ecs.Name("P")) })
	panics(t, "another world", func() { w.Spawn(foreign.With(Velocity{})) })
	panics(t, "two worlds", func() { ecs.NewQuery2(pos, foreign) })
}

func TestLoopsAndSpawnsDoNotAllocate(t *testing.T) {
	w := ecs.NewWorld()
	pos, label := ecs.Register[Position](w), ecs.Register[Label](w)
	w.Spawn(pos.With(Position{}), label.With(Label{}))
	q := ecs.NewQuery2(pos, label)
	allocs := testing.AllocsPerRun(100, func() {
		e := w.Spawn(pos.With(Position{X: 1}), label.With(Label{"x"}))
		for _, row := range q.All() {
			p, _ := row.Get()
			p.X++
		}
		w.Despawn(e)
	})
	if allocs != 0 {
		t.Errorf("%v allocations", allocs)
	}
}
