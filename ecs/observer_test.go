package ecs_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/cairn-ecs/cairn/ecs"
)

// A diary holds what happened, in order.
type diary []string

func (d *diary) add(words ...any) { *d = append(*d, strings.TrimSpace(fmt.Sprintln(words...))) }

func (d *diary) expect(t *testing.T, want ...string) {
	t.Helper()
	equal(t, []string(*d), want)
	*d = nil
}

func (d *diary) plain(ev ecs.Event, v *Plain) { d.add(ev.Change, ev.Entity, v) }

func TestChangesArePostedAfterEachSystemCoalescedAndByEntity(t *testing.T) {
	s, d := newSubject(), &diary{}
	var e []ecs.Entity
	s.SpawnBatch(4, func(_ int, born ecs.Entity) { e = append(e, born) }, s.plain.With(Plain{1}))
	s.plain.Observe(d.plain)
	s.AddSystem("first", func(*ecs.World) {
		s.plain.Get(e[3]).N = 9 // unmarked
		s.Despawn(s.Spawn(s.plain.With(Plain{})))
		s.plain.Remove(e[2])
		s.plain.Set(e[2], Plain{2})
		s.plain.Get(e[1]).N = 3
		s.plain.MarkModified(e[1])
		s.plain.MarkModified(e[1])
		s.plain.Set(e[0], Plain{4})
		s.Despawn(e[0])
		s.plain.Set(s.Spawn(s.plain.With(Plain{})), Plain{5})
		d.add("first ends")
	})
	s.AddSystem("second", func(*ecs.World) { d.add("second") })
	s.Update(0)
	d.expect(t, "first ends", "removed 1 &{4}", "added 1v1 &{5}", "changed 2 &{3}", "changed 3 &{2}", "second")
}

func TestAnObserverHearsOnlyWhatHappensWhileItIsSubscribed(t *testing.T) {
	s, d := newSubject(), &diary{}
	var early *ecs.Observer
	early = s.plain.Observe(func(ev ecs.Event, _ *Plain) { d.add("early", ev.Entity); early.Stop() })
	a, b := s.Spawn(s.plain.With(Plain{})), s.Spawn(s.plain.With(Plain{}))
	late := s.plain.Observe(d.plain)
	s.queries[0].Observe(func(ev ecs.Event) { d.add("query", ev.Change, ev.Entity) })
	s.plain.Set(b, Plain{1})
	s.Update(0)
	d.expect(t, "early 1", "changed 2 &{1}", "query changed 2")
	s.Despawn(a)
	late.Stop()
	late.Stop()
	s.Update(0)
	d.expect(t, "query removed 1")
}

func TestAnEntityIsObservedUntilItDies(t *testing.T) {
	s, d := newSubject(), &diary{}
	names := map[ecs.Term]string{s.plain: "plain", s.loose: "loose", s.Hierarchy(): "parent", nil: "itself"}
	a, b := s.Spawn(), s.Spawn()
	var e ecs.Entity
	for range s.all.Tables() {
		e = s.Spawn(s.plain.With(Plain{}), s.ChildOf(b))
		s.Observe(e, func(ev ecs.Event) { d.add(ev.Change, names[ev.Term], ev.Target) })
	}
	s.Update(0)
	d.expect(t, "added parent 2", "added plain none", "added itself none")
	must(t, s.SetParent(e, a))
	s.loose.SetBatch(s.all, Loose{})
	s.Update(0)
	d.expect(t, "removed parent 2", "added parent 1", "added loose none")
	s.Despawn(a)
	s.Update(0)
	d.expect(t, "removed parent 1", "removed loose none", "removed plain none", "removed itself none")
	s.Observe(e, func(ecs.Event) { d.add("dead") }).Stop()
	s.Reset()
	d.expect(t)
}

func TestAQueryPostsChangesOfItsOwnValuesOnly(t *testing.T) {
	s, d := newSubject(), &diary{}
	e := s.Spawn(s.plain.With(Plain{}), s.loose.With(Loose{}))
	ecs.NewQuery2(s.plain, s.boxed, ecs.Optional(s.boxed), ecs.With(s.loose), ecs.Without(s.tag)).Observe(func(ev ecs.Event) { d.add(ev.Change) })
	for _, change := range []func(){
		func() { s.loose.Set(e, Loose{1}) },
		func() { s.plain.MarkModified(e) },
		func() { s.boxed.Set(e, Boxed{}) },
		func() { s.tag.Set(e, Frozen{}); s.tag.Remove(e) },
		func() { s.tag.Set(e, Frozen{}) },
		func() { s.plain.MarkModified(e) },
		func() { s.tag.Remove(e) },
	} {
		change()
		s.Update(0)
		d.add("|")
	}
	equal(t, strings.Join(*d, ""), "|changed|changed||removed||added|")
}

func TestALoadPostsOneResetWithEverythingInPlace(t *testing.T) {
	s, d := newSubject(), &diary{}
	gold := ecs.RegisterResource[int](s.World)
	budget, house := ecs.RegisterPrefabState[Budget](s.World), s.Prefabs().Define("house")
	root := s.Spawn(s.plain.With(Plain{}))
	s.Spawn(s.ChildOf(root))
	gold.Set(7)
	budget.Get(house).Gold = 8
	data := save(t, s.World, codecs[0])
	gold.Observe(func(ev ecs.Event, v *int) { d.add(ev.Change, *v, s.CountChildren(root), budget.Get(house).Gold) })
	s.plain.Observe(d.plain)
	s.Observe(root, func(ev ecs.Event) { d.add("root", ev.Change) })
	gold.Set(1)
	gold.Set(2)
	s.Update(0)
	d.expect(t, "changed 2 1 8")
	budget.Get(house).Gold = 0
	s.Despawn(root)
	load(t, s.World, data)
	s.Update(0)
	d.expect(t, "reset 7 1 8", "reset none <nil>", "root reset")
}

func TestChangesMadeByObserversArePostedInAFurtherRound(t *testing.T) {
	s, d := newSubject(), &diary{}
	s.tag.Observe(func(ev ecs.Event, _ *Frozen) { s.plain.Set(ev.Entity, Plain{1}); d.add("tag", ev.Entity) })
	s.plain.Observe(d.plain)
	s.SpawnBatch(2, nil, s.tag.With(Frozen{}))
	s.Update(0)
	d.expect(t, "tag 1", "tag 2", "added 1 &{1}", "added 2 &{1}")
}

func TestEndlessFeedbackPanicsAndLeavesTheWorldUsable(t *testing.T) {
	s := newSubject()
	s.plain.Observe(func(ev ecs.Event, _ *Plain) { s.plain.MarkModified(ev.Entity) })
	s.Spawn(s.plain.With(Plain{}))
	panics(t, "more to do, lately about github.com/cairn-ecs/cairn/ecs_test.Plain", func() { s.Update(0) })
	s.assign.Handle(s.assign.Send)
	s.assign.Send(Assign{})
	panics(t, "ecs_test.Assign", func() { s.Update(0) })
	s.Update(0)
	equal(t, s.Tick(), 1)
}

func TestDebugMarksNamesTheUnmarkedWriteAndItsWriter(t *testing.T) {
	w, d := ecs.NewWorld(), &diary{}
	boxed, plain := ecs.Register[Boxed](w, ecs.Name("Boxed")), ecs.Register[Plain](w)
	owner, gold := ecs.RegisterRelation[Owner](w, ecs.Name("Owner")), ecs.RegisterResource[map[string]int](w, ecs.Name("Gold"))
	cheat := ecs.RegisterCommand[int](w, ecs.Name("Cheat"))
	boxed.Observe(func(ecs.Event, *Boxed) {})
	owner.Observe(func(ecs.Event, *Owner) {})
	gold.Observe(func(ecs.Event, *map[string]int) {})
	gold.Set(map[string]int{"ann": 1})
	e := w.Spawn(boxed.With(Boxed{[]int{0}}), plain.With(Plain{}))
	owner.Set(e, e, Owner{})
	w.DebugMarks(func(err error) {
		d.add(strings.TrimSuffix(err.Error(), " wrote it without telling; use Set, or call MarkModified"))
	})
	cheat.Handle(func(n int) { (*gold.Get())["ann"] = n })
	w.AddSystem("honest", func(*ecs.World) {
		boxed.Get(e).N[0]++
		boxed.MarkModified(e)
		owner.Get(e, e).N++
		owner.MarkModified(e, e)
		plain.Get(e).N++ // nobody observes it
	})
	w.AddGroup("ai").AddSystem("sly", func(*ecs.World) { boxed.Get(e).N[0]++; cheat.Send(9) })
	owner.Get(e, e).N++
	w.Update(0)
	d.expect(t, "ecs: Owner from entity 1 to 1 is observed, but code between ticks",
		`ecs: Boxed of entity 1 is observed, but the system "ai/sly"`, `ecs: Gold is observed, but the handler of "Cheat"`)
	w.DebugMarks(nil)
	w.Update(0)
	d.expect(t)
}
