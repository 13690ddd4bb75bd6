package ecs_test

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/cairn-ecs/cairn/ecs"
	"github.com/cairn-ecs/cairn/persist"
	"github.com/cairn-ecs/cairn/persist/archive"
	"github.com/cairn-ecs/cairn/store/mem"
)

// A trace notes what ran.
type trace []string

func (tr *trace) note(text string) { *tr = append(*tr, text) }

func (tr *trace) system(g interface {
	AddSystem(string, func(*ecs.World)) *ecs.System
}, name string) *ecs.System {
	return g.AddSystem(name, func(*ecs.World) { tr.note(name) })
}

func (tr *trace) take() string {
	text := strings.Join(*tr, " ")
	*tr = nil
	return text
}

func digestOf(t *testing.T, w *ecs.World) uint64 {
	t.Helper()
	digest, err := persist.Digest(w)
	must(t, err)
	return digest
}

func TestListenersHearACommandAfterItsHandler(t *testing.T) {
	var tr trace
	w := ecs.NewWorld()
	died := ecs.RegisterCommand[Label](w)
	var music *ecs.Observer
	audio := died.Listen(func(l Label) { tr.note("audio:" + l.Text) })
	died.Listen(func(l Label) {
		tr.note("badge:" + l.Text)
		music.Stop()
	})
	music = died.Listen(func(Label) { tr.note("music") })
	died.Send(Label{"orc"})
	w.Update(0)
	equal(t, tr.take(), "audio:orc badge:orc")
	died.Handle(func(l Label) { tr.note("handler:" + l.Text) })
	audio.Stop()
	died.Send(Label{"elf"})
	w.Update(0)
	equal(t, tr.take(), "handler:elf badge:elf")
}

func TestSystemsRunInTheOrderOfAddingAsFarAsTheirOrderingAllows(t *testing.T) {
	var tr trace
	w := ecs.NewWorld()
	draw, input := tr.system(w, "draw"), tr.system(w, "input")
	physics := w.AddGroup("physics")
	collide, move := tr.system(physics, "collide"), tr.system(physics, "move")
	tr.system(w, "sound")
	move.Before(collide).After(input)
	draw.After(collide)
	w.Update(0)
	equal(t, tr.take(), "input move collide draw sound")
	panics(t, `cycle: "input" after "draw" after "physics" after "input"`, func() { input.After(draw) })
	panics(t, `cycle: "draw" after "draw"`, func() { draw.After(draw) })
	panics(t, "within the other", func() { move.After(&physics.System) })
	physics.Remove()
	tr.system(w, "last").Before(draw)
	w.Update(0)
	equal(t, tr.take(), "input sound last draw")
}

func TestConditionsRemovalAndManualGroups(t *testing.T) {
	var tr trace
	w := ecs.NewWorld()
	say := ecs.RegisterCommand[Label](w)
	say.Handle(func(l Label) { tr.note(l.Text) })
	var doomed *ecs.System
	tr.system(w, "even").RunIf(func() bool { return w.Tick()%2 == 0 }).RunIf(func() bool { return w.Tick() < 4 })
	w.AddSystem("reap", func(*ecs.World) { doomed.Remove() }).RunIf(func() bool { return w.Tick() == 1 })
	doomed = tr.system(w, "doomed")
	draw := w.AddManualGroup("draw")
	tr.system(draw, "sprites")
	for range 5 {
		w.Update(0)
	}
	equal(t, tr.take(), "even doomed even")
	say.Send(Label{"command"})
	draw.Run()
	draw.SetEnabled(false)
	draw.Run()
	equal(t, tr.take(), "sprites")
	equal(t, w.Tick(), 5)
	panics(t, "AddManualGroup", w.AddGroup("ordinary").Run)
}

func TestSystemsOfOneNameHaveSwitchesOfTheirOwn(t *testing.T) {
	var tr trace
	build := func() (*ecs.World, *ecs.System) {
		w := ecs.NewWorld()
		w.AddSystem("update", func(*ecs.World) { tr.note("first") })
		return w, w.AddSystem("update", func(*ecs.World) { tr.note("second") })
	}
	w, second := build()
	second.SetEnabled(false)
	loaded, _ := build()
	transfer(t, w, loaded, codecs[0])
	loaded.Update(0)
	equal(t, tr.take()+" "+second.Name(), "first update#2")
}

func TestSystemsAreListedWithTheirTimes(t *testing.T) {
	w := ecs.NewWorld()
	g := w.AddGroup("ai")
	g.AddSystem("think", func(*ecs.World) { time.Sleep(2 * time.Millisecond) })
	w.AddSystem("idle", func(*ecs.World) {}).SetEnabled(false)
	describe := func() (text string) {
		w.Update(0)
		for s := range w.Systems() {
			text += fmt.Sprint(s.Name(), ":", s.Elapsed() > 0, " ")
		}
		return text
	}
	equal(t, describe(), "ai:false ai/think:false idle:false ")
	w.TimeSystems(true)
	equal(t, describe(), "ai:true ai/think:true idle:false ")
	g.SetEnabled(false)
	equal(t, describe(), "ai:false ai/think:false idle:false ")
}

func TestAfterTickIsAPlaceToSave(t *testing.T) {
	s, saves := newSubject(), mem.New()
	calls := 0
	s.AddSystem("F5", func(w *ecs.World) {
		w.AfterTick(func() {
			calls++
			must(t, persist.Save(t.Context(), w, saves, "quick"))
		})
	}).RunIf(func() bool { return s.Tick() == 1 })
	s.AddSystem("spawn", func(w *ecs.World) { w.Spawn() })
	for range 4 {
		s.Update(0)
	}
	_, err := persist.Load(t.Context(), s.World, saves, "quick")
	must(t, err)
	equal(t, fmt.Sprint(calls, s.Tick(), s.Len()), "1 2 2")
}

func TestCommandsKeepTheirOrderWhateverIsSaved(t *testing.T) {
	play := func(between func(*ecs.World)) string {
		var tr trace
		w := ecs.NewWorld()
		say := ecs.RegisterCommand[Label](w)
		say.Handle(func(l Label) { tr.note(l.Text) })
		w.AddSystem("ai", func(*ecs.World) { say.Submit(Label{"ai"}) })
		for range 2 {
			w.Update(0)
			between(w)
			say.Send(Label{"sent"})
			say.Submit(Label{"submitted"})
		}
		w.Update(0)
		return tr.take()
	}
	const want = "ai sent submitted ai sent submitted"
	equal(t, play(func(*ecs.World) {}), want)
	equal(t, play(func(w *ecs.World) { save(t, w, codecs[0]) }), want)
	equal(t, play(func(w *ecs.World) { transfer(t, w, w, codecs[0]) }), want)
	equal(t, play(func(w *ecs.World) { w.Restore(w.Snapshot(nil)) }), want)
}

func TestTrySubmitRefusesPastItsLimit(t *testing.T) {
	s := newSubject()
	var taken []bool
	for i := range 5 {
		switch i {
		case 2:
			save(t, s.World, codecs[0])
		case 4:
			s.Update(0)
		}
		taken = append(taken, s.assign.TrySubmit(Assign{}, 3))
	}
	equal(t, fmt.Sprint(taken), "[true true true false true]")
}

func TestReferencesToTransientEntitiesAreSavedAsNone(t *testing.T) {
	type Aim struct {
		At   ecs.Entity
		Hate map[ecs.Entity][]ecs.Entity
	}
	type Lock struct{ On ecs.Entity }
	w := ecs.NewWorld()
	aim, lock := ecs.Register[Aim](w), ecs.Register[Lock](w)
	e, a, b := w.Spawn(), w.SpawnTransient(), w.SpawnTransient()
	aim.Set(e, Aim{a, map[ecs.Entity][]ecs.Entity{a: {e}, b: nil, e: {e, b}}})
	lock.Set(e, Lock{b})
	data := save(t, w, codecs[0])
	equal(t, lock.Get(e).On, b)
	panics(t, "turn the edge around", func() { _ = w.SetParent(e, a) })
	panics(t, "turn the edge around", func() { w.Spawn(w.ChildOf(a)) })
	equal(t, w.Len(), 3)
	load(t, w, data)
	equal(t, fmt.Sprint(*aim.Get(e), *lock.Get(e), w.Len(), w.Alive(a)), "{none map[1:[1 none]]} {none} 1 false")
	if next := w.SpawnTransient(); next == a || next == b {
		t.Error("a transient entity is alive again")
	}
}

func TestEntitiesAndTheirTypesAreListed(t *testing.T) {
	s := newSubject()
	spark, gone, e := s.SpawnTransient(), s.Spawn(), s.Spawn(s.loose.With(Loose{}), s.plain.With(Plain{}))
	s.likes.Set(e, e, Likes{})
	s.Despawn(gone)
	equal(t, slices.Collect(s.Entities()), []ecs.Entity{e, spark})
	var terms []ecs.Term
	for name, term := range s.TypesOf(e) {
		terms = append(terms, term)
		equal(t, strings.Contains(name, "ecs_test."), true)
	}
	equal(t, slices.Equal(terms, []ecs.Term{s.likes, s.loose, s.plain}), true)
}

func TestEdgesYieldTargetsAndPayloadsWithRows(t *testing.T) {
	s := newSubject()
	a, b := s.Spawn(s.plain.With(Plain{1})), s.Spawn(s.plain.With(Plain{2}))
	s.Spawn(s.plain.With(Plain{3}), s.likes.To(b, Likes{[]int{20}}), s.likes.To(a, Likes{[]int{10}}))
	var tr trace
	for row, edge := range ecs.Edges(s.likes, s.queries[0].All()) {
		tr.note(fmt.Sprint(row.Get().N, edge.Source, edge.Target, edge.Value.N))
		s.Despawn(edge.Target)
	}
	equal(t, tr.take(), "3 3 1 [10] 3 3 2 [20]")
	equal(t, s.Len(), 1)
}

func TestOrderedChildrenAreSavedAndMovable(t *testing.T) {
	build := func() (*ecs.World, *ecs.Component[Label]) {
		w := ecs.NewWorld()
		w.Hierarchy().KeepOrder()
		return w, ecs.Register[Label](w)
	}
	w, label := build()
	child := func(text string) ecs.Trait { return ecs.Child(label.With(Label{text})) }
	prefab := w.Prefabs().Define("menu", child("play"), child("options"), child("quit"))
	w.Despawn(w.Prefabs().Spawn(prefab)) // The ids now come in reverse.
	menu := w.Prefabs().Spawn(prefab)
	entries := func() (text string) {
		for e := range w.Descendants(menu) {
			text += label.Get(e).Text + " "
		}
		return text
	}
	equal(t, entries(), "play options quit ")
	items, before := slices.Collect(w.Children(menu)), digestOf(t, w)
	cursor := w.SpawnTransient(label.With(Label{">"}), w.ChildOf(menu))
	w.MoveChild(cursor, items[1])
	equal(t, entries(), "play > options quit ")
	equal(t, digestOf(t, w), before)
	for range w.Children(menu) {
		w.MoveChild(items[2], items[0])
		w.MoveChild(items[0], ecs.Entity{})
		equal(t, entries(), "play > options quit ")
		break
	}
	equal(t, entries(), "quit > options play ")
	data := save(t, w, codecs[1])
	w, label = build()
	load(t, w, data)
	w.Spawn(label.With(Label{"credits"}), w.ChildOf(menu))
	equal(t, entries(), "quit options play credits ")
	panics(t, "KeepOrder", func() { ecs.NewWorld().MoveChild(menu, menu) })
}

func TestModifiedComparesBitsInLargeTables(t *testing.T) {
	w := ecs.NewWorld()
	pos, frozen := ecs.Register[Position](w), ecs.Register[Frozen](w)
	w.SpawnBatch(1000, nil, pos.With(Position{X: math.NaN()}))
	q, all := ecs.NewQuery1(pos, ecs.Modified(pos)), slices.Collect(w.Entities())
	equal(t, len(keys(q.All())), 1000)
	equal(t, len(keys(q.All())), 0)
	pos.Get(all[70]).Y = math.Copysign(0, -1)
	pos.Get(all[999]).X = 1
	pos.Set(all[5], *pos.Get(all[5]))
	frozen.Set(all[300], Frozen{})
	w.Despawn(all[301])
	equal(t, fmt.Sprint(q.Contains(all[70]), q.Contains(all[5]), q.Count()), "true false 2")
	for _, row := range q.All() {
		row.Get().X = 5
		pos.Get(all[0]).X = 6
	}
	equal(t, keys(q.All()), all[:1])
}

func TestParallelIsTheSameOnAnyNumberOfCores(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	results := map[uint64]bool{}
	for _, cores := range []int{1, 2, 7} {
		runtime.GOMAXPROCS(cores)
		s := newSubject()
		s.SpawnBatch(5000, nil, s.plain.With(Plain{}))
		s.SpawnBatch(20, func(i int, e ecs.Entity) { s.loose.Set(e, Loose{i}) }, s.boxed.With(Boxed{}))
		beacons := ecs.NewQuery1(s.boxed, ecs.With(s.loose), ecs.Without(s.likes))
		s.queries[4].Parallel(func(rows ecs.Table1[Plain]) {
			for i := range rows.Columns() {
				rows.Columns()[i].N = i
				for e := range beacons.All() {
					rows.Columns()[i].N += s.loose.Get(e).N
				}
			}
		})
		equal(t, s.plain.Get(keys(s.queries[0].All())[1]).N, 191)
		results[digestOf(t, s.World)] = true
	}
	equal(t, len(results), 1)
}

func TestParallelPanicsWithTheTrueCause(t *testing.T) {
	s := newSubject()
	s.SpawnBatch(500, nil, s.plain.With(Plain{}))
	before := digestOf(t, s.World)
	for _, c := range []struct {
		want   string
		misuse func(ecs.Entity)
	}{
		{"inside Parallel", s.Despawn},
		{"inside Parallel", s.plain.Remove},
		{"inside Parallel", s.likes.Clear},
		{"inside Parallel", func(ecs.Entity) { s.Spawn() }},
		{"inside Parallel", func(e ecs.Entity) { s.loose.Set(e, Loose{}) }},
		{"inside Parallel", func(ecs.Entity) { s.DespawnBatch(s.all) }},
		{"added or stopped inside Parallel", func(e ecs.Entity) { s.Observe(e, func(ecs.Event) {}) }},
		{"added or stopped inside Parallel", func(ecs.Entity) { s.assign.Listen(func(Assign) {}) }},
		{"first named inside Parallel", func(ecs.Entity) { s.Prefabs().Ref("new") }},
		{"sent inside Parallel", func(ecs.Entity) { s.assign.Send(Assign{}) }},
		{"Modified is used inside Parallel", func(ecs.Entity) { s.modified[0].Count() }},
		{"inside a query loop", func(ecs.Entity) { s.Update(0) }},
		{"the game's own, at 1", func(e ecs.Entity) { panic("the game's own, at " + e.String() + ".") }},
	} {
		panics(t, c.want, func() { s.queries[0].Parallel(func(rows ecs.Table1[Plain]) { c.misuse(rows.Entities()[0]) }) })
		equal(t, digestOf(t, s.World), before)
	}
}

// Many tags in many combinations take the storage to its other forms: dropped tables, thin columns and far indices.
func TestWorldWithVeryManyTablesBehavesAsAnyOther(t *testing.T) {
	w, r := ecs.NewWorld(), rand.New(rand.NewPCG(1, 1))
	var types []*ecs.Component[int]
	for i := range 300 {
		types = append(types, ecs.Register[int](w, ecs.Name(fmt.Sprint("type", i))))
	}
	entities, model := make([]ecs.Entity, 3000), map[[2]int]int{}
	for i := range entities {
		entities[i] = w.Spawn()
	}
	q := ecs.NewQuery1(types[7], ecs.Without(types[8]))
	snapshot, atSnapshot := w.Snapshot(nil), digestOf(t, w)
	for step := range 40_000 {
		e, kind := r.IntN(len(entities)), r.IntN(1+r.IntN(len(types)))
		if _, has := model[[2]int{e, kind}]; has {
			types[kind].Remove(entities[e])
			delete(model, [2]int{e, kind})
		} else {
			types[kind].Set(entities[e], step)
			model[[2]int{e, kind}] = step
		}
		if step == 20_000 {
			snapshot, atSnapshot = w.Snapshot(snapshot), digestOf(t, w)
		}
		if step%5000 != 4999 {
			continue
		}
		matches := 0
		for e := range entities {
			for kind := range types {
				want, has := model[[2]int{e, kind}]
				if got := types[kind].Get(entities[e]); (got != nil) != has || has && *got != want {
					t.Fatalf("step %d: entity %d has %v of type %d", step, e, got, kind)
				}
			}
			if types[7].Has(entities[e]) && !types[8].Has(entities[e]) {
				matches++
			}
		}
		equal(t, len(keys(q.All())), matches)
	}
	w.Restore(snapshot)
	equal(t, digestOf(t, w), atSnapshot)
}

func TestMemoryFollowsWhatTheWorldHolds(t *testing.T) {
	heap := func() int {
		var stats runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&stats)
		return int(stats.HeapAlloc)
	}
	for name, c := range map[string]struct {
		types, entities, values, most int
		opts                          []ecs.Option
	}{
		"1,000 types on 10,000 entities":         {1000, 10_000, 50_000, 60 << 20, nil},
		"100 sparse types on a million entities": {100, 1_000_000, 100_000, 80 << 20, []ecs.Option{ecs.Sparse()}},
	} {
		start, w, r := heap(), ecs.NewWorld(), rand.New(rand.NewPCG(1, 2))
		var types []*ecs.Component[int]
		for i := range c.types {
			types = append(types, ecs.Register[int](w, append(c.opts, ecs.Name(fmt.Sprint(i)))...))
		}
		w.SpawnBatch(c.entities, nil)
		entities := slices.Collect(w.Entities())
		for i := range c.values {
			e, kind := entities[r.IntN(c.entities)], types[r.IntN(c.types)]
			if kind.Set(e, i); *kind.Get(e) != i {
				t.Fatal("the value is not there")
			}
		}
		grown := heap() - start
		if t.Logf("%s: %d MB", name, grown>>20); grown > c.most || w.Len() != c.entities {
			t.Errorf("%s take %d bytes", name, grown)
		}
	}
}

func TestRestoreKeepsWhatIsTransientOrSubmitted(t *testing.T) {
	s := newSubject()
	sprite := ecs.Register[Label](s.World, ecs.Transient())
	old := s.Spawn(s.plain.With(Plain{1}))
	snapshot := s.Snapshot(nil)
	young := s.Spawn(sprite.With(Label{"young"}))
	sprite.Set(old, Label{"old"})
	glow, smoke := s.SpawnTransient(s.ChildOf(old)), s.SpawnTransient(s.ChildOf(young))
	s.assign.Send(Assign{old, 2})
	s.assign.Submit(Assign{old, 3})
	save(t, s.World, codecs[0])
	s.Restore(snapshot)
	reborn := s.Spawn()
	s.Update(0)
	equal(t, fmt.Sprintln(reborn == young, sprite.Has(reborn), sprite.Get(old).Text, s.Parent(glow), s.Alive(smoke), s.plain.Get(old).N), "true false old 1 false 3\n")
	panics(t, "another world", func() { ecs.NewWorld().Restore(snapshot) })
}

func TestSnapshotCoversUnknownDataAndPrefabState(t *testing.T) {
	build := func() (*ecs.World, *int) {
		w := ecs.NewWorld()
		return w, ecs.RegisterPrefabState[int](w).Get(w.Prefabs().Define("hut"))
	}
	modded, built := build()
	*built = 4
	ecs.RegisterResource[Label](modded).Set(Label{"mod"})
	modded.Spawn(ecs.Register[Position](modded).With(Position{X: 1}), ecs.Register[Loose](modded, ecs.Sparse()).With(Loose{2}))
	w, built := build()
	transfer(t, modded, w, codecs[0])
	snapshot := w.Snapshot(nil)
	*built = 5
	transfer(t, ecs.NewWorld(), w, codecs[0])
	w.Restore(snapshot)
	equal(t, *built, 4)
	sameSave(t, w, modded)
}

func TestRestoringAtRandomEndsInTheGameLeftAlone(t *testing.T) {
	play := func(meddle func(*subject)) uint64 {
		s := newSubject()
		s.AddFixedGroup("sim", 3).AddSystem("churn", func(w *ecs.World) {
			r, all := rand.New(rand.NewPCG(w.Tick(), 9)), append(slices.Collect(w.Entities()), w.Spawn())
			for range 8 {
				f := fact{r.IntN(kinds), all[r.IntN(len(all))], all[r.IntN(len(all))]}
				if _ = s.set(f, r.IntN(100)); r.IntN(20) == 0 {
					w.Despawn(f.target)
				}
			}
		})
		saves := mem.New()
		slot, err := persist.Open(t.Context(), s.World, saves, "w", persist.EveryTick())
		must(t, err)
		for s.Tick() < 200 {
			meddle(s)
			if slot.Status().Tick > s.Tick() {
				t.Fatalf("tick %d is durable at tick %d", slot.Status().Tick, s.Tick())
			}
			s.Update(2)
			must(t, slot.Flush(t.Context()))
		}
		must(t, slot.Close(t.Context()))
		moments, err := persist.History(t.Context(), saves, "w")
		must(t, err)
		equal(t, moments[0].Generation, 0)
		_, err = persist.Load(t.Context(), s.World, saves, "w")
		must(t, err)
		return digestOf(t, s.World)
	}
	var snapshot *ecs.Snapshot
	r := rand.New(rand.NewPCG(3, 3))
	alone := play(func(*subject) {})
	equal(t, play(func(s *subject) {
		if snapshot == nil || r.IntN(3) == 0 {
			snapshot = s.Snapshot(snapshot)
		} else if r.IntN(4) == 0 {
			s.Restore(snapshot)
		}
	}), alone)
	equal(t, alone, uint64(8520893051656691805)) // on every platform
}

func TestSnapshotAndRestoreOfPlainValuesDoNotAllocate(t *testing.T) {
	s := newSubject()
	s.SpawnBatch(1000, nil, s.plain.With(Plain{}), s.loose.With(Loose{}))
	snapshot := s.Snapshot(s.Snapshot(nil))
	equal(t, testing.AllocsPerRun(20, func() { s.Restore(s.Snapshot(snapshot)) }), 0)
}

func TestReplayRepeatsSwitchesAndNoticesADivergence(t *testing.T) {
	w := ecs.NewWorld()
	fallen, cheat := ecs.RegisterResource[int](w), uint64(math.MaxUint64)
	fall := w.AddSystem("fall", func(*ecs.World) { *fallen.Get()++ })
	w.AddSystem("wind", func(*ecs.World) { *fallen.Get()++ }).RunIf(func() bool { return w.Tick() == cheat })
	start, recording := save(t, w, codecs[0]), ecs.NewRecording(w)
	recording.Start()
	for i := range 700 {
		fall.SetEnabled(i%100 < 30)
		w.Update(time.Duration(i / 7))
	}
	live, tape := digestOf(t, w), ecs.NewRecording(w)
	transfer(t, recording.World(), tape.World(), codecs[1])
	for tick, want := range map[uint64]string{cheat: "", 300: "at tick 512 the world differs", 690: "at tick 700 the world differs"} {
		cheat = tick
		load(t, w, start)
		if err := tape.Replay(); want == "" {
			must(t, err)
			equal(t, digestOf(t, w), live)
		} else if !errors.Is(err, ecs.ErrReplay) || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestRecordingOfAnHourIsSmall(t *testing.T) {
	s := newSubject()
	save(t, s.World, codecs[0])
	recording := ecs.NewRecording(s.World)
	recording.Start()
	for tick := range 60 * 60 * 60 {
		if tick%120 == 0 {
			s.assign.Send(Assign{N: tick})
		}
		s.Update(time.Second / 60)
	}
	if size := len(save(t, recording.World(), archive.Binary)); size > 100_000 {
		t.Errorf("it takes %d bytes", size)
	}
}

func TestPrefabStateCanBeReadInsideParallel(t *testing.T) {
	s := newSubject()
	price := ecs.RegisterPrefabState[int](s.World)
	var prefabs []ecs.Prefab
	for i := range 2000 {
		prefabs = append(prefabs, s.Prefabs().Define(fmt.Sprint(i), price.With(i)))
		s.Spawn(s.plain.With(Plain{i}))
	}
	s.queries[0].Parallel(func(rows ecs.Table1[Plain]) {
		for i, p := range rows.Columns() {
			rows.Columns()[i].N -= *price.Get(prefabs[p.N])
		}
	})
	for _, row := range s.queries[0].All() {
		equal(t, row.Get().N, 0)
	}
}
