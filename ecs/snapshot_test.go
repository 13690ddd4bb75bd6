package ecs_test

import (
	"container/list"
	"fmt"
	"strings"
	"testing"

	"github.com/cairn-ecs/cairn/ecs"
	"github.com/cairn-ecs/cairn/persist"
)

func TestASubmittedCommandOutlastsRestoresUntilItIsHandled(t *testing.T) {
	var tr trace
	w := ecs.NewWorld()
	say := ecs.RegisterCommand[Label](w)
	say.Handle(func(l Label) { tr.note(l.Text) })
	before := w.Snapshot(nil)
	say.Submit(Label{"input"})
	after := w.Snapshot(nil)
	for _, s := range []*ecs.Snapshot{before, after, before} {
		w.Restore(s)
	}
	w.Update(0)
	equal(t, tr.take(), "input")
	w.Restore(after)
	w.Restore(before)
	w.Update(0)
	equal(t, tr.take(), "")

	say.Submit(Label{"once"})
	w.Restore(w.Snapshot(nil))
	w.Update(0)
	equal(t, tr.take(), "once")
}

func TestASnapshotAfterAPanicHoldsNoCommandThatWasHandled(t *testing.T) {
	s := newSubject()
	fail := ecs.RegisterCommand[Label](s.World)
	fail.Handle(func(Label) { panic("oops") })
	s.assign.Send(Assign{})
	fail.Send(Label{})
	panics(t, "oops", func() { s.Update(0) })
	snapshot := s.Snapshot(nil)
	s.Update(0)
	want := text(t, s.World)
	s.Restore(snapshot)
	s.Update(0)
	equal(t, text(t, s.World), want)
}

// A Route has parts that point to each other, which only its marshalers can put together again.
type Route struct {
	stops   []string
	current *string
}

func (r Route) MarshalText() ([]byte, error) { return []byte(strings.Join(r.stops, " ")), nil }

func (r *Route) UnmarshalText(text []byte) error {
	r.stops = strings.Split(string(text), " ")
	r.current = &r.stops[0]
	return nil
}

func TestValuesWhosePartsPointToEachOtherAreCopiedAsALoadWouldMakeThem(t *testing.T) {
	type Line struct{ waiting *list.List }
	newLine := func(n int) (Line, error) {
		line := Line{list.New()}
		for i := range n {
			line.waiting.PushBack(i)
		}
		return line, nil
	}
	w := ecs.NewWorld()
	persist.Encoding(w, func(l Line) (int, error) { return l.waiting.Len(), nil }, newLine)
	line, route := ecs.Register[Line](w), ecs.Register[Route](w)
	e := w.Spawn(line.With(Line{list.New()}), route.With(Route{}))
	line.Get(e).waiting.PushBack(0)
	must(t, route.Get(e).UnmarshalText([]byte("mill farm")))
	changed := ecs.NewQuery1(line, ecs.Modified(line, route))
	equal(t, fmt.Sprint(len(keys(changed.All())), changed.Count()), "1 0")

	snapshot := w.Snapshot(nil)
	line.Get(e).waiting.PushBack(1)
	equal(t, changed.Count(), 1)
	w.Restore(snapshot)
	equal(t, changed.Count(), 0)
	waiting := line.Get(e).waiting
	waiting.Remove(waiting.Front())
	*route.Get(e).current = "inn"
	equal(t, fmt.Sprint(waiting.Len(), route.Get(e).stops), "0 [inn farm]")
}

func TestAnEdgeToADeadTransientEntityDoesNothing(t *testing.T) {
	w := ecs.NewWorld()
	e, spark := w.Spawn(), w.SpawnTransient()
	w.Despawn(spark)
	var never ecs.Entity
	must(t, never.UnmarshalText([]byte("3000000000")))
	for _, dead := range []ecs.Entity{spark, never} {
		must(t, w.SetParent(e, dead))
		equal(t, fmt.Sprint(w.Parent(e), w.Parent(w.Spawn(w.ChildOf(dead)))), "none none")
	}
}
