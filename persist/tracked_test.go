package persist_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/cairn-ecs/cairn/ecs"
	"github.com/cairn-ecs/cairn/persist"
	"github.com/cairn-ecs/cairn/store/mem"
)

type trackedGame struct {
	*ecs.World
	pos   *ecs.Component[churnPosition]
	bag   *ecs.Component[churnBag]
	fire  *ecs.Component[churnFire]
	likes *ecs.Relation[int]
	score *ecs.Resource[churnScore]
	aim   *ecs.Component[trackedAim]
}

type trackedAim struct {
	At   ecs.Entity
	With ecs.Prefab
}

func newTrackedGame(entities int) trackedGame {
	w, tracked := ecs.NewWorld(), ecs.Tracked()
	g := trackedGame{
		w, ecs.Register[churnPosition](w, tracked), ecs.Register[churnBag](w, tracked), ecs.Register[churnFire](w, tracked, ecs.Sparse()),
		ecs.RegisterRelation[int](w, tracked, ecs.Many()), ecs.RegisterResource[churnScore](w, tracked), ecs.Register[trackedAim](w, tracked),
	}
	for i := range 3 {
		w.Prefabs().Define(fmt.Sprint("kind", i))
	}
	w.SpawnBatch(entities, nil, g.pos.With(churnPosition{}))
	return g
}

// wantEveryCommit checks the log, which only Update has written, against the digests of the ticks.
func wantEveryCommit(t *testing.T, s *mem.Store, digests map[uint64]uint64) {
	t.Helper()
	moments, err := persist.History(t.Context(), s, "w")
	noError(t, err)
	loaded := newTrackedGame(0)
	for _, m := range moments {
		_, err := persist.Load(t.Context(), loaded.World, s, "w", persist.At(m))
		if noError(t, err); digest(t, loaded.World) != digests[m.Tick] {
			t.Fatalf("the commit of tick %d lacks a change", m.Tick)
		}
	}
	if len(moments) != len(digests) {
		t.Errorf("%d commits for %d ticks", len(moments), len(digests))
	}
}

func TestEveryAnnouncedWriteOfATrackedTypeIsInItsCommit(t *testing.T) {
	// The digests come from a twin without a slot, since taking one makes the next capture encode everything.
	twin, digests := newTrackedGame(6000), map[uint64]uint64{}
	playTracked(t, twin, func() { digests[twin.Tick()] = digest(t, twin.World) })
	g, s := newTrackedGame(6000), mem.New()
	open, err := persist.Open(t.Context(), g.World, s, "w", persist.EveryTick(), persist.OnError(func(err error) { t.Error(err) }))
	noError(t, err)
	playTracked(t, g, func() {})
	noError(t, open.Close(t.Context()))
	wantEveryCommit(t, s, digests)
}

func playTracked(t *testing.T, g trackedGame, afterTick func()) {
	r := rand.New(rand.NewPCG(1, 6))
	some := slices.Collect(g.Entities())[5970:]
	burning, bags := ecs.NewQuery2(g.pos, g.fire), ecs.NewQuery1(g.bag)
	snapshot := g.Snapshot(nil)
	changes := []func(e, other ecs.Entity){
		func(e, other ecs.Entity) {
			g.aim.Set(e, trackedAim{other, g.Prefabs().Ref(fmt.Sprint("kind", r.IntN(3)))})
		},
		func(e, _ ecs.Entity) { g.aim.Set(e, trackedAim{At: g.SpawnTransient()}) },
		func(e, _ ecs.Entity) { g.bag.Set(e, churnBag{Name: "full"}) },
		func(e, _ ecs.Entity) { g.pos.Set(e, churnPosition{X: r.Float64()}) },
		func(e, _ ecs.Entity) { g.bag.Set(e, churnBag{Name: fmt.Sprint(r.IntN(200))}) },
		func(e, _ ecs.Entity) { g.bag.Remove(e) },
		func(e, _ ecs.Entity) { g.fire.Set(e, churnFire{r.Int64()}) },
		func(e, _ ecs.Entity) { g.fire.Remove(e) },
		func(e, other ecs.Entity) { g.likes.Set(e, other, r.Int()) },
		func(e, _ ecs.Entity) { g.likes.Remove(e, g.likes.Target(e)) },
		func(_, _ ecs.Entity) { g.score.Set(churnScore{r.Int64()}) },
		func(e, _ ecs.Entity) {
			g.Despawn(e)
			some[slices.Index(some, e)] = g.Spawn(g.pos.With(churnPosition{Y: 1}))
		},
		func(e, _ ecs.Entity) {
			if p := g.pos.Get(e); p != nil {
				p.Y++
				g.pos.MarkModified(e)
			}
		},
		func(e, _ ecs.Entity) {
			for _, payload := range g.likes.Sources(e) {
				*payload++
			}
		},
		func(_, _ ecs.Entity) {
			for _, row := range burning.All() {
				p, fire := row.Get()
				p.X++
				fire.Left--
			}
		},
		func(_, _ ecs.Entity) {
			bags.Parallel(func(rows ecs.Table1[churnBag]) { rows.Columns()[0].Name += "!" })
		},
	}
	for tick := range 120 {
		if tick == 40 {
			snapshot = g.Snapshot(snapshot)
			g.pos.SetBatch(ecs.Entities(some), churnPosition{X: -1})
			g.Restore(snapshot)
		}
		if tick%10 == 9 { // Rows come and go while someone else reads the world.
			visitors := ecs.Entities{g.Spawn(g.pos.With(churnPosition{}), g.bag.With(churnBag{Name: "visitor"}))}
			digest(t, g.World)
			g.DespawnBatch(visitors)
		}
		for range r.IntN(12) {
			changes[r.IntN(len(changes))](some[r.IntN(len(some))], some[r.IntN(len(some))])
		}
		g.Update(0)
		afterTick()
	}
}

// countedText counts how often it is encoded and decoded.
type countedText struct{ text string }

func TestACaptureEncodesFewTrackedValuesAndTriesOnlyNewOnes(t *testing.T) {
	for _, opts := range [][]ecs.Option{nil, {ecs.Tracked()}} {
		w, encoded, decoded := ecs.NewWorld(), 0, 0
		persist.Encoding(w, func(c countedText) (string, error) {
			encoded++
			return c.text, nil
		}, func(text string) (countedText, error) {
			decoded++
			return countedText{text}, nil
		})
		name := ecs.Register[countedText](w, opts...)
		var last ecs.Entity
		for i := range 5000 {
			last = w.Spawn(name.With(countedText{fmt.Sprintf("%200d", i)}))
		}
		open, err := persist.Open(t.Context(), w, mem.New(), "w", persist.EveryTick())
		noError(t, err)
		w.Update(0)
		w.Update(0)
		encoded, decoded = 0, 0
		name.Set(last, countedText{"new"})
		w.Update(0)
		if decoded != 1 || opts != nil && encoded > 500 {
			t.Errorf("tracked %v: %d values were encoded, and %d decoded", opts != nil, encoded, decoded)
		}
		noError(t, open.Close(t.Context()))
	}
}

func TestTheAuditFindsAWriteThatChangesTheSizeOfARow(t *testing.T) {
	g, heard := newTrackedGame(0), 0
	g.SpawnBatch(3000, nil, g.bag.With(churnBag{Name: strings.Repeat("a", 100)}))
	s := mem.New()
	open, err := persist.Open(t.Context(), g.World, s, "w", persist.EveryTick(), persist.OnError(func(error) { heard++ }))
	noError(t, err)
	g.Update(0)
	g.Update(0)
	e := slices.Collect(g.Entities())[2000]
	g.bag.Get(e).Name = "short"
	for range 10 {
		g.Update(0)
	}
	noError(t, open.Close(t.Context()))
	_, err = persist.Load(t.Context(), g.World, s, "w", persist.AtTick(11))
	noError(t, err)
	if got := g.bag.Get(e).Name; got != "short" || heard != 1 {
		t.Errorf("the commit has %q, and the game heard %d errors", got, heard)
	}
}

func TestUnannouncedWriteIsSavedLateAndReportedOnce(t *testing.T) {
	for _, flushes := range []bool{false, true} {
		g, s := newTrackedGame(30_000), mem.New()
		last := slices.Collect(g.Entities())[29_999]
		var heard []string
		open, err := persist.Open(t.Context(), g.World, s, "w", persist.EveryTick(), persist.OnError(func(err error) { heard = append(heard, err.Error()) }))
		noError(t, err)
		g.Update(0)
		g.Update(0)
		g.pos.Get(last).X = 7
		if flushes {
			noError(t, open.Flush(t.Context()))
		}
		for range 10 {
			g.Update(0)
		}
		noError(t, open.Close(t.Context()))
		var saved []float64
		for _, tick := range []uint64{3, 11} {
			_, err = persist.Load(t.Context(), g.World, s, "w", persist.AtTick(tick))
			noError(t, err)
			saved = append(saved, g.pos.Get(last).X)
		}
		if flushes && (len(heard) > 0 || !slices.Equal(saved, []float64{7, 7})) ||
			!flushes && (len(heard) != 1 || !strings.Contains(heard[0], "churnPosition of entity 30000 is tracked") || !slices.Equal(saved, []float64{0, 7})) {
			t.Errorf("with a flush %v: the commits hold %v, and the game heard %q", flushes, saved, heard)
		}
	}
}

func TestEveryChangeToALargeMapIsSaved(t *testing.T) {
	newGame := func() (*ecs.World, *map[string]int) {
		w := ecs.NewWorld()
		return w, ecs.RegisterResource[map[string]int](w).Get()
	}
	s := mem.New()
	w, m := newGame()
	open, err := persist.Open(t.Context(), w, s, "w")
	noError(t, err)
	*m = map[string]int{}
	for i := range 100 {
		(*m)[fmt.Sprint(i)] = i
	}
	nothing := func() {}
	for i, change := range []func(){
		nothing, nothing, nothing, func() { (*m)["1"], (*m)["2"] = 2, 1 }, nothing, func() { (*m)["1"], (*m)["2"] = 1, 2 },
		func() { delete(*m, "50"); (*m)["05"] = 50 }, nothing,
	} {
		change()
		noError(t, open.Flush(t.Context()))
		loaded, _ := newGame()
		_, err := persist.Load(t.Context(), loaded, s, "w")
		if noError(t, err); digest(t, loaded) != digest(t, w) {
			t.Fatalf("change %d was not saved", i)
		}
	}
	noError(t, open.Close(t.Context()))
}

func TestATrackedPayloadThatALoopYieldsInsideParallelIsInItsCommit(t *testing.T) {
	g, s := newTrackedGame(100), mem.New()
	first := slices.Collect(g.Entities())[0]
	for e := range g.Entities() {
		g.likes.Set(e, first, 0)
	}
	open, err := persist.Open(t.Context(), g.World, s, "w", persist.EveryTick(), persist.OnError(func(err error) { t.Error(err) }))
	noError(t, err)
	digests := map[uint64]uint64{}
	for range 3 {
		ecs.NewQuery1(g.pos).Parallel(func(rows ecs.Table1[churnPosition]) {
			for _, e := range rows.Entities() {
				for _, n := range g.likes.Targets(e) {
					*n++
				}
			}
		})
		g.Update(0)
		digests[g.Tick()] = digest(t, g.World)
	}
	noError(t, open.Close(t.Context()))
	wantEveryCommit(t, s, digests)
}
