package ecs_test

import (
	"context"
	"math"
	"slices"
	"testing"
	"time"

	"github.com/cairn-ecs/cairn/ecs"
	"github.com/cairn-ecs/cairn/persist"
	"github.com/cairn-ecs/cairn/persist/archive"
	"github.com/cairn-ecs/cairn/store/mem"
)

type (
	Kind   struct{ Prefab ecs.Prefab }
	Budget struct{ Gold int }
)

type town struct {
	*ecs.World
	*ecs.Catalogue
	kind   *ecs.Component[Kind]
	budget *ecs.PrefabState[Budget]
}

// newTown defines the keys, in that order, each with a budget of 100.
func newTown(keys ...string) town {
	w := ecs.NewWorld()
	t := town{w, w.Prefabs(), ecs.Register[Kind](w), ecs.RegisterPrefabState[Budget](w)}
	for _, key := range keys {
		t.Define(key, t.kind.With(Kind{t.Ref(key)}), t.budget.With(Budget{100}))
	}
	return t
}

func (t town) gold(key string) *int { return &t.budget.Get(t.Ref(key)).Gold }

func savedKeys(t *testing.T, w *ecs.World, opts ...persist.Option) []string {
	t.Helper()
	a, err := archive.Binary.Decode(save(t, w, archive.Binary, opts...), archive.Env{})
	must(t, err)
	return a.Prefabs
}

func TestATemplateSpawnsItsTreeWithOverrides(t *testing.T) {
	s := newSubject()
	cat := s.Prefabs()
	door := cat.Define("door", s.plain.With(Plain{2}), ecs.Child(s.plain.With(Plain{3})))
	house := cat.Define("house", s.plain.With(Plain{1}), s.loose.With(Loose{1}), ecs.Child(door), ecs.Child(door, s.plain.With(Plain{4})))
	inn := cat.Define("inn", house, s.loose.With(Loose{5}))
	street := s.Spawn()
	cat.Spawn(house, s.ChildOf(street))
	for range s.Children(street) {
		cat.Spawn(inn, s.ChildOf(street), s.plain.With(Plain{9}))
	}
	var got []int
	for e := range s.Descendants(street) {
		got = append(got, len(slices.Collect(s.Ancestors(e)))*10+s.plain.Get(e).N)
	}
	equal(t, got, []int{11, 22, 33, 24, 33, 19, 22, 33, 24, 33})
	loose, ok := s.loose.InPrefab(inn)
	_, boxed := s.boxed.InPrefab(inn)
	equal(t, []any{loose, ok, boxed, cat.Spawn(cat.Ref("gone")), cat.Spawn(ecs.Prefab{})}, []any{Loose{5}, true, false, ecs.Entity{}, ecs.Entity{}})
}

func TestInstancesShareNothingThatIsSaved(t *testing.T) {
	type deep struct {
		list    [1][]int
		table   map[string][]int
		pointer *int
		boxed   any
		when    time.Time
		texture *int `cairn:"-"`
	}
	texture := new(0)
	fresh := func() deep {
		return deep{[1][]int{{1}}, map[string][]int{"a": {1}}, new(1), []int{1}, time.Unix(1, 0), texture}
	}
	spoil := func(v *deep) { v.list[0][0], v.table["a"][0], *v.pointer, v.boxed.([]int)[0] = 2, 2, 2, 2 }
	w, original := ecs.NewWorld(), fresh()
	c := ecs.Register[deep](w)
	p := w.Prefabs().Define("p", c.With(original))
	spoil(&original)
	spoil(c.Get(w.Prefabs().Spawn(p)))
	got := c.Get(w.Prefabs().Spawn(p))
	equal(t, *got, fresh())
	equal(t, got.texture == texture && got.when.Location() == time.Local, true)
}

func TestASaveHoldsOnlyTheKeysInUseWhateverTheCatalogueOrder(t *testing.T) {
	for _, codec := range codecs {
		old := newTown("well", "tower", "school", "mill", "house", "farm")
		e := old.Catalogue.Spawn(old.Ref("tower"))
		*old.gold("house") = 5
		*old.gold("farm") = 100
		old.MarkUsed(old.Ref("well"))
		old.MarkUsed(old.Ref("mill"))
		equal(t, savedKeys(t, old.World), []string{"house", "mill", "tower", "well"})

		patched := newTown("farm", "barn", "house", "mill", "tower", "well")
		farm := patched.gold("farm")
		*farm = 1
		transfer(t, old.World, patched.World, codec)
		patched.Define("farm", patched.budget.With(Budget{250}))
		patched.Define("house", patched.budget.With(Budget{250}))
		equal(t, []any{patched.Key(patched.kind.Get(e).Prefab), *patched.gold("house"), *farm}, []any{"tower", 5, 250})
		sameSave(t, patched.World, old.World)

		old.Reset()
		equal(t, []any{*old.gold("house"), savedKeys(t, old.World)}, []any{100, []string{"mill", "well"}})
	}
}

func TestPrefabStateIsLoggedAndCostsAnIdleTickNoAllocation(t *testing.T) {
	type ledger struct {
		Rate    float64
		Entries []string
	}
	ctx, s := context.Background(), mem.New()
	start := func() (town, *ledger) {
		game := newTown("house", "tower")
		state := ecs.RegisterPrefabState[ledger](game.World)
		return game, state.Get(game.Define("bank", state.With(ledger{math.NaN(), []string{"open"}})))
	}
	game, bank := start()
	slot, err := persist.Open(ctx, game.World, s, "slot", persist.EveryTick())
	must(t, err)
	equal(t, len(savedKeys(t, game.World)), 0)
	for _, change := range []func(){func() { *game.gold("tower") = 1 }, func() { bank.Entries[0] = "shut" }, func() { *game.gold("house") = 2 }, func() { *game.gold("tower") = 100 }} {
		change()
		game.Update(0)
		must(t, slot.Flush(ctx))
		resumed, _ := start()
		_, err := persist.Load(ctx, resumed.World, copyOfStore(t, s), "slot")
		must(t, err)
		sameSave(t, resumed.World, game.World)
	}
	equal(t, savedKeys(t, game.World), []string{"bank", "house"})
	equal(t, testing.AllocsPerRun(100, slot.Commit), 0)
	must(t, slot.Close(ctx))
}

func TestAnyDifferenceFromTheDefaultIsSavedAndNothingElse(t *testing.T) {
	type state struct {
		zero    float64
		wave    complex64
		list    []int
		table   map[string]*int
		pointer *string
		boxed   any
		cache   func() `cairn:"-"`
	}
	w := ecs.NewWorld()
	persist.Variant[any, int](w, "int")
	persist.Variant[any, []int](w, "ints")
	states := ecs.RegisterPrefabState[state](w)
	s := states.Get(w.Prefabs().Define("p", states.With(state{table: map[string]*int{"a": new(1)}, pointer: new("a"), boxed: []int{1}})))
	for i, change := range []func(){
		func() { s.zero = math.Copysign(0, -1) }, func() { s.wave = 1i }, func() { s.list = []int{} },
		func() { *s.table["a"] = 2 }, func() { s.table["b"] = nil }, func() { clear(s.table) }, func() { s.table = nil },
		func() { *s.pointer = "b" }, func() { s.pointer = nil },
		func() { s.boxed.([]int)[0] = 2 }, func() { s.boxed = 1 }, func() { s.boxed = nil },
	} {
		w.Reset()
		s.cache = func() {}
		before := len(savedKeys(t, w))
		change()
		equal(t, all(i, before, len(savedKeys(t, w))), all(i, 0, 1))
	}
}

func TestAValueThatContainsItselfCannotBeATemplate(t *testing.T) {
	type ring struct{ next *ring }
	w, r := ecs.NewWorld(), &ring{}
	r.next = r
	panics(t, "contains itself", func() { w.Prefabs().Define("ring", ecs.Register[ring](w).With(*r)) })
}

func TestTheCatalogueIsListedByKey(t *testing.T) {
	game := newTown("b", "c", "a")
	game.Ref("placeholder")
	var got []string
	for key, p := range game.All() {
		got = append(got, key, game.Key(p))
	}
	equal(t, got, []string{"a", "a", "b", "b", "c", "c"})
}
