package ecs_test

import (
	"math"
	"strings"
	"testing"
	"time"

	"github.com/cairn-ecs/cairn/ecs"
)

type clockwork struct {
	*ecs.World
	physics     *ecs.Group
	draw, debug *ecs.System
}

func newClockwork(d *diary) clockwork {
	w := ecs.NewWorld()
	ecs.Register[Plain](w)
	say := func(name string) func(*ecs.World) { return func(w *ecs.World) { d.add(name, w.Delta()) } }
	c := clockwork{World: w, physics: w.AddGroup("game").AddFixedGroup("physics", 10*time.Second)}
	c.draw, c.debug = w.AddSystem("draw", say("draw")), w.AddSystem("debug", say("debug"))
	c.debug.DisableByDefault()
	c.physics.AddSystem("move", say("move"))
	return c
}

func TestAFixedGroupRunsOnceForEachStepAndItsRemainderIsSaved(t *testing.T) {
	for _, codec := range codecs {
		d := &diary{}
		c, loaded := newClockwork(d), newClockwork(d)
		c.Update(4 * time.Second)
		c.Update(23 * time.Second)
		d.expect(t, "draw 4s", "move 10s", "move 10s", "draw 23s")
		transfer(t, c.World, loaded.World, codec)
		equal(t, []time.Duration{loaded.physics.Remainder(), c.Delta()}, []time.Duration{7 * time.Second, 0})
		loaded.Update(3 * time.Second)
		d.expect(t, "move 10s", "draw 3s")
	}
}

func TestSwitchesAreSavedAndResetToTheirDefaults(t *testing.T) {
	d := &diary{}
	c, loaded := newClockwork(d), newClockwork(d)
	c.physics.SetEnabled(false)
	c.draw.SetEnabled(false)
	c.debug.SetEnabled(true)
	transfer(t, c.World, loaded.World, codecs[1])
	loaded.Update(15 * time.Second)
	d.expect(t, "debug 15s")
	equal(t, loaded.physics.Remainder(), 0)
	loaded.Reset()
	loaded.Update(10 * time.Second)
	d.expect(t, "move 10s", "draw 10s")
}

func TestALongPauseRunsABoundedNumberOfSteps(t *testing.T) {
	d := &diary{}
	c := newClockwork(d)
	c.draw.SetEnabled(false)
	c.Update(time.Second)
	c.Update(math.MaxInt64)
	equal(t, len(*d), 1000)
	c.physics.SetMaxSteps(2)
	c.Update(-time.Hour)
	c.Update(time.Hour)
	equal(t, len(*d), 1002)
}

func TestUnusedBuiltInsLeaveNoRowsInASave(t *testing.T) {
	c := newClockwork(&diary{})
	c.draw.SetEnabled(false)
	c.draw.SetEnabled(true)
	c.Update(20 * time.Second)
	for _, section := range []string{`"cairn.Schedule": [`, `"prefabStates"`, `"commands"`} {
		if got := text(t, c.World); strings.Contains(got, section) {
			t.Errorf("the save has %s:\n%s", section, got)
		}
	}
}

func TestMisuseOfTheRuntimePanicsWithTheRemedy(t *testing.T) {
	s, other := newSubject(), newSubject()
	e, cat := s.Spawn(), s.Prefabs()
	group := s.AddGroup("g")
	for want, misuse := range map[string]func(){
		"another name":           func() { s.AddFixedGroup("g", 1) },
		"a positive one":         func() { s.AddFixedGroup("h", 0) },
		"disable it":             func() { group.SetMaxSteps(0) },
		"ecs.RegisterRelation":   func() { ecs.Register[Label](s.World, ecs.Many()) },
		"pass it to NewQuery":    func() { ecs.NewQuery1(s.plain, ecs.Optional(s.tag)) },
		"query of another world": func() { s.DespawnBatch(other.all) },
		"negative":               func() { s.SpawnBatch(-1, nil) },
		"another world":          func() { s.SpawnBatch(2, nil, other.tag.With(Frozen{})) },
		"not empty":              func() { cat.Define("") },
		"define that first":      func() { cat.Define("a", cat.Ref("b")) },
		"use ecs.Child":          func() { cat.Define("a", s.ChildOf(e)) },
		"look it up by key":      func() { other.Prefabs().Key(cat.Ref("a")) },
		"call Handle":            func() { ecs.RegisterCommand[int](s.World).Send(1); s.Update(0) },
		"game's loop only": func() {
			other.assign.Handle(func(Assign) { other.Update(0) })
			other.assign.Send(Assign{})
			other.Update(0)
		},
	} {
		panics(t, want, misuse)
	}
	s.Update(0)
	equal(t, s.read().alive, map[ecs.Entity]bool{e: true})
}
