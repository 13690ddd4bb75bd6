package ecs_test

import (
	"errors"
	"sync"
	"testing"
	"time"

	"github.com/cairn-ecs/cairn/ecs"
	"github.com/cairn-ecs/cairn/persist"
)

func talkative(d *diary) (*ecs.World, *ecs.Command[int], *ecs.Command[string]) {
	w := ecs.NewWorld()
	number, word := ecs.RegisterCommand[int](w), ecs.RegisterCommand[string](w)
	number.Handle(func(n int) { d.add(n) })
	word.Handle(func(s string) {
		if d.add(s); s == "boom" {
			panic(s)
		}
		number.Send(len(s))
	})
	return w, number, word
}

func TestTheQueueDrainsBeforeTheTickAndAfterEachSystem(t *testing.T) {
	d := &diary{}
	w, number, word := talkative(d)
	w.AddSystem("a", func(*ecs.World) { number.Send(10); number.Submit(30); d.add("a") })
	w.AddSystem("b", func(*ecs.World) { word.Send("last"); d.add("b") })
	word.Send("go")
	number.Send(1)
	w.Update(0)
	d.expect(t, "go", "1", "2", "a", "10", "b", "last", "4")
	w.Update(0)
	d.expect(t, "30", "a", "10", "b", "last", "4")
}

func TestQueuedCommandsAreSavedInOrder(t *testing.T) {
	for _, codec := range codecs {
		d := &diary{}
		w, number, word := talkative(d)
		local := ecs.RegisterCommand[func()](w, ecs.Transient())
		word.Send("a")
		local.Send(func() {})
		number.Send(5)
		word.Submit("bb")
		loaded, number, _ := talkative(d)
		number.Send(98)
		number.Submit(99)
		transfer(t, w, loaded, codec)
		number.Send(6)
		transfer(t, loaded, loaded, codec)
		loaded.Update(0)
		d.expect(t, "a", "5", "bb", "6", "1", "2")
	}
}

func TestAHandlerThatPanicsLosesOnlyItsOwnCommand(t *testing.T) {
	d := &diary{}
	w, number, word := talkative(d)
	word.Send("boom")
	number.Send(1)
	word.Send("boom")
	panics(t, "boom", func() { w.Update(0) })
	panics(t, "boom", func() { w.Update(0) })
	w.Update(0)
	transfer(t, w, w, codecs[0])
	w.Update(0)
	d.expect(t, "boom", "1", "boom")
}

func TestGoroutinesSubmitWhileTheWorldTicksAndIsSaved(t *testing.T) {
	type step struct{ Sender, N int }
	const senders, each = 8, 500
	w := ecs.NewWorld()
	steps, next, handled := ecs.RegisterCommand[step](w), [senders]int{}, 0
	steps.Handle(func(s step) {
		equal(t, s.N, next[s.Sender])
		next[s.Sender]++
		handled++
	})
	var group sync.WaitGroup
	for sender := range senders {
		group.Go(func() {
			for n := range each {
				steps.Submit(step{sender, n})
			}
		})
	}
	for range 20 {
		save(t, w, codecs[0])
		w.Update(0)
	}
	group.Wait()
	w.Update(0)
	equal(t, handled, senders*each)
}

type Build struct {
	Kind  ecs.Prefab
	Stock []int
}

// builders is a game with input of every awkward sort: commands that hold prefabs and slices, commands
// from systems, and a fixed step.
func builders(keys ...string) (*subject, *ecs.Command[Build]) {
	s := newSubject()
	for _, key := range keys {
		s.Prefabs().Define(key, s.plain.With(Plain{len(key)}))
	}
	build := ecs.RegisterCommand[Build](s.World)
	build.Handle(func(b Build) { s.Prefabs().Spawn(b.Kind, s.boxed.With(Boxed{b.Stock})) })
	q := ecs.NewQuery2(s.plain, s.boxed)
	s.AddFixedGroup("fixed", 10*time.Millisecond).AddSystem("grow", func(*ecs.World) {
		for e, row := range q.All() {
			p, b := row.Get()
			b.N[0]++
			s.assign.Send(Assign{e, p.N + b.N[0]})
		}
	})
	return s, build
}

func TestARecordingReplaysFromAnySaveWithinIt(t *testing.T) {
	s, build := builders("hut", "tower")
	s.Update(time.Millisecond)
	before := save(t, s.World, codecs[0])
	s.Update(time.Millisecond)
	rec := ecs.NewRecording(s.World)
	rec.Start()
	var saves [][]byte
	for i := range 6 {
		build.Send(Build{s.Prefabs().Ref("tower"), []int{i}})
		build.Submit(Build{s.Prefabs().Ref("hut"), []int{-i}})
		saves = append(saves, save(t, s.World, codecs[i%2]))
		s.Update(time.Duration(i) * 7 * time.Millisecond)
	}
	rec.Stop()
	for i, data := range saves {
		other, _ := builders("mill", "tower", "hut")
		tape := ecs.NewRecording(other.World)
		transfer(t, rec.World(), tape.World(), codecs[i%2])
		for range 2 {
			load(t, other.World, data)
			must(t, tape.Replay())
			sameSave(t, other.World, s.World)
		}
	}
	equal(t, s.Len(), 12)
	load(t, s.World, before)
	err := rec.Replay()
	equal(t, errors.Is(err, ecs.ErrReplay), true)
	equal(t, err.Error(), "ecs: the recording cannot be replayed: it has no tick 1, and ends with tick 7; load the save that it starts from")
}

func TestARecordingWithACommandMissingIsRefused(t *testing.T) {
	s, build := builders()
	rec := ecs.NewRecording(s.World)
	rec.Start()
	s.Update(0)
	build.Send(Build{})
	s.Update(0)
	other := newSubject()
	tape := ecs.NewRecording(other.World)
	transfer(t, rec.World(), tape.World(), codecs[0])
	equal(t, errors.Is(tape.Replay(), ecs.ErrReplay), true)
	equal(t, other.Tick(), 1)
}

func TestARecordingIsSavedWithTheDeclarationsOfItsGame(t *testing.T) {
	d, w := &diary{}, ecs.NewWorld()
	persist.Variant[any, string](w, "string")
	say := ecs.RegisterCommand[any](w)
	say.Handle(func(v any) { d.add(v) })
	rec, tape := ecs.NewRecording(w), ecs.NewRecording(w)
	rec.Start()
	say.Send("hello")
	w.Update(0)
	transfer(t, rec.World(), tape.World(), codecs[1])
	w.Reset()
	must(t, tape.Replay())
	d.expect(t, "hello", "hello")
}

func TestRecordingStopsWhenTheWorldIsReplaced(t *testing.T) {
	s := newSubject()
	rec := ecs.NewRecording(s.World)
	rec.Start()
	s.Update(0)
	s.Reset()
	s.Update(0)
	s.Update(0)
	s.Reset()
	must(t, rec.Replay())
	equal(t, s.Tick(), 1)
}
