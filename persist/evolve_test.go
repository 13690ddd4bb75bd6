package persist_test

import (
	"math"
	"math/big"
	"testing"

	"github.com/cairn-ecs/cairn/ecs"
	"github.com/cairn-ecs/cairn/persist"
	"github.com/cairn-ecs/cairn/persist/archive"
)

func TestFieldsAreMatchedByName(t *testing.T) {
	type oldItem struct {
		Count uint8
		Label string
	}
	type oldBag struct {
		Gold  int16
		Items map[int8][]*oldItem
		Junk  []string
		Slots [1]int8
		Stats struct{ Wit int }
	}
	type item struct {
		Name   string `cairn:"was=Title,was=Label"`
		Count  int64
		Weight float32
	}
	type stats struct{ Luck, Wit int }
	type bag struct {
		Stats stats
		Items map[int32][]*item
		Coins float64 `cairn:"was=Gold"`
		Gold  bool
		Tags  []string
		Slots [2]int16
		Spare item
	}
	onEachShelf(t, func(s shelf) {
		old := oldBag{-7, map[int8][]*oldItem{-1: {{200, "rope"}, nil}, 1: nil}, []string{"x"}, [1]int8{4}, struct{ Wit int }{2}}
		s.save(newHolder[oldBag](nil).with(old, oldBag{}))
		h := newHolder[bag](func(w *ecs.World) {
			persist.DropField[bag](w, "Junk")
			persist.Default(w, item{Weight: 0.5})
			persist.Default(w, bag{Tags: []string{"old"}, Stats: stats{Luck: 3}, Coins: 99})
		})
		report := s.load(h.World)
		got := h.values()
		s.equal(got[0], bag{stats{3, 2}, map[int32][]*item{-1: {{"rope", 200, 0.5}, nil}, 1: nil}, -7, false, []string{"old"}, [2]int16{4, 0}, item{Weight: 0.5}})
		got[0].Tags[0] = "changed"
		s.equal(got[1], bag{Stats: stats{Luck: 3}, Tags: []string{"old"}, Spare: item{Weight: 0.5}})
		s.equal(report, persist.Report{
			Renamed:   []persist.Rename{{Path: "Thing.Coins", Was: "Gold"}, {Path: "Thing.Items[][].Name", Was: "Label"}},
			Defaulted: []string{"Thing.Gold", "Thing.Items[][].Weight", "Thing.Slots[]", "Thing.Spare", "Thing.Stats.Luck", "Thing.Tags"},
			Converted: []string{"Thing.Coins", "Thing.Items[][].Count", "Thing.Items[key]", "Thing.Slots[]"},
			Dropped:   []string{"Thing.Junk"},
		})
	})
}

func TestRecursiveTypeEvolves(t *testing.T) {
	type link struct {
		Extra int
		Next  *link
	}
	onEachShelf(t, func(s shelf) {
		got, err := evolved[link](s, func(w *ecs.World) { persist.Default(w, link{Extra: 1}) }, valueNode{&valueNode{&valueNode{}}})
		noError(s, err)
		s.equal(got, []link{{1, &link{1, &link{1, nil}}}})
	})
}

func TestWhatWouldBeLostIsRefusedAndTheWorldStays(t *testing.T) {
	type wallet struct{ Coins int }
	type point struct{ X, Y int }
	type column struct{ X int }
	onEachShelf(t, func(s shelf) {
		s.save(newHolder[struct{ Gold int }](nil).with(struct{ Gold int }{5}))
		h := newHolder[wallet](nil)
		h.with(wallet{1}, wallet{2})
		s.refused(s.tryLoad(h.World), `Thing of entity 1: saved field Gold has no place`, `cairn:"was=Gold"`, "persist.DropField[persist_test.wallet]")
		s.refused(s.tryMerge(h.World), "saved field Gold")
		s.equal(h.values(), []wallet{{1}, {2}})

		_, err := evolved[[]struct{ N int8 }](s, nil, []struct{ N int }{{1}}, []struct{ N int }{{2}, {300}})
		s.refused(err, "Thing[].N of entity 2: the saved value 300 does not fit int8", "persist.Migrate")
		_, err = evolved[struct{ N string }](s, nil, struct{ N int }{})
		s.refused(err, "Thing.N of entity 1: it is saved as int64, and is now string", "persist.Migrate")
		_, err = evolved[[1]int](s, nil, [2]int{})
		s.refused(err, "saved as [2]int64")
		_, err = evolved[map[column]int](s, func(w *ecs.World) { persist.DropField[column](w, "Y") }, map[point]int{{1, 1}: 1, {1, 2}: 2})
		s.refused(err, "two keys of the map")
		_, err = evolved[struct {
			A, B int `cairn:"was=X"`
		}](s, nil, column{})
		s.refused(err, "both A and B claim")
	})
}

type evolveNumber interface {
	persist.Integer | float32 | float64
}

// exactly is the model of a number: nil for NaN.
func exactly[N evolveNumber](n N) *big.Float {
	switch f := float64(n); {
	case math.IsNaN(f):
		return nil
	case N(1)/2 != 0:
		return big.NewFloat(f)
	case n < 0:
		return new(big.Float).SetInt64(int64(n))
	}
	return new(big.Float).SetUint64(uint64(n))
}

func checkNumberChange[New, Old evolveNumber](s shelf, fit []Old, misfit ...Old) {
	s.Helper()
	got, err := evolved[New](s, nil, fit...)
	noError(s, err)
	for i, n := range fit {
		if x, y := exactly(got[i]), exactly(n); (x == nil) != (y == nil) || x != nil && x.Cmp(y) != 0 {
			s.Errorf("the %T %[1]v loads as the %T %[2]v", n, got[i])
		}
	}
	for _, n := range misfit {
		_, err := evolved[New](s, nil, n)
		s.refused(err, "does not fit")
	}
}

func TestNumberChangesTypeOnlyIfItStaysTheSame(t *testing.T) {
	onEachShelf(t, func(s shelf) {
		checkNumberChange[int8](s, []int64{-128, 127}, -129, 128, math.MinInt64)
		checkNumberChange[uint64](s, []int8{0, 127}, -1)
		checkNumberChange[int64](s, []uint64{math.MaxInt64}, 1<<63, math.MaxUint64)
		checkNumberChange[uint8](s, []uint32{255}, 256)
		checkNumberChange[float32](s, []int32{1 << 24, math.MinInt32}, 1<<24+1, math.MaxInt32)
		checkNumberChange[float64](s, []int64{-1 << 53, math.MinInt64}, 1<<53+1, math.MaxInt64)
		checkNumberChange[float64](s, []uint64{1 << 63}, math.MaxUint64)
		checkNumberChange[float64](s, []float32{0.1, float32(math.NaN())})
		checkNumberChange[float32](s, []float64{0.5, math.Inf(-1), math.NaN()}, 0.1, 1e300, 1e-300)
		checkNumberChange[int64](s, []float64{-3, -1 << 63}, 0.5, 1<<63, math.NaN(), math.Inf(1))
		checkNumberChange[uint64](s, []float32{1 << 63}, 1<<64, -1)
		got, err := evolved[complex64](s, nil, 1-0.5i)
		noError(s, err)
		s.equal(got, []complex64{1 - 0.5i})
		_, err = evolved[complex64](s, nil, 1-0.1i)
		s.refused(err, "-0.1 does not fit complex64")
	})
}

func TestEnumMembersKeepTheirMeaning(t *testing.T) {
	type mood uint8
	declare := func(members ...persist.EnumMember[mood]) func(*ecs.World) {
		return func(w *ecs.World) { persist.Enum(w, members...) }
	}
	m := persist.Member[mood]
	first := declare(m("Calm", 1), m("Angree", 2), m("Sad", 3))
	second := declare(m("Calm", 1), m("Bored", 2), m("Angry", 3, "Angree"))
	onEachShelf(t, func(s shelf) {
		s.save(newHolder[map[mood]mood](first).with(map[mood]mood{1: 2, 2: 0}))
		h := newHolder[map[mood]mood](second)
		report := s.load(h.World)
		s.equal(h.values(), []map[mood]mood{{1: 3, 3: 0}})
		s.equal(report.Renamed, []persist.Rename{{Path: "Thing[].Angry", Was: "Angree"}, {Path: "Thing[key].Angry", Was: "Angree"}})

		s.save(newHolder[mood](first).with(3))
		s.refused(s.tryLoad(newHolder[mood](second).World), "Thing of entity 1: saved member Sad", "persist.Member")
		s.save(newHolder[mood](first).with(9))
		s.refused(s.tryLoad(newHolder[mood](second).World), "the saved value 9 is no member")
		grown := newHolder[mood](declare(m("Calm", 1), m("Angree", 2), m("Sad", 3), m("Glad", 4)))
		s.load(grown.World)
		s.equal(grown.values(), []mood{9})
	})
}

func TestVariantsAreMatchedByName(t *testing.T) {
	onEachShelf(t, func(s shelf) {
		declare := func(w *ecs.World) {
			persist.Variant[valueItem, valueRock](w, "Boulder")
			persist.Variant[valueItem, valueGold](w, "Treasure", "Gold")
		}
		s.save(newHolder[valueItem](declareValueItems).with(valueGold(4), nil))
		h := newHolder[valueItem](declare)
		s.equal(s.load(h.World).Renamed, []persist.Rename{{Path: "Thing.(Treasure)", Was: "(Gold)"}})
		s.equal(h.values(), []valueItem{valueGold(4), nil})
		s.save(newHolder[valueItem](declareValueItems).with(&valueSword{}))
		s.refused(s.tryLoad(h.World), "saved variant Sword", "persist.Variant")
	})
}

// A roster has a type of every role.
type roster[T any] struct {
	*ecs.World
	part     *ecs.Component[T]
	tag      *ecs.Component[struct{}]
	resource *ecs.Resource[T]
	likes    *ecs.Relation[T]
	order    *ecs.Command[T]
	state    *ecs.PrefabState[T]
}

// newRoster names each type with the first of the prefixes, and gives it the others as earlier names.
func newRoster[T any](version int, prefixes ...string) roster[T] {
	opts := func(name string, more ...ecs.Option) []ecs.Option {
		for _, old := range prefixes[1:] {
			more = append(more, ecs.RenamedFrom(old+name))
		}
		return append(more, ecs.Name(prefixes[0]+name))
	}
	w, v := ecs.NewWorld(), ecs.Version(version)
	return roster[T]{
		w, ecs.Register[T](w, opts("Part", v)...), ecs.Register[struct{}](w, opts("Tag")...), ecs.RegisterResource[T](w, opts("Resource", v)...),
		ecs.RegisterRelation[T](w, opts("Likes", v, ecs.Many())...), ecs.RegisterCommand[T](w, opts("Order", v)...), ecs.RegisterPrefabState[T](w, opts("State", v)...),
	}
}

// fill gives a value to each role, and two to the relation.
func (r roster[T]) fill(value func(int) T) *ecs.World {
	a, b := r.Spawn(r.part.With(value(1)), r.tag.With(struct{}{})), r.Spawn()
	*r.resource.Get() = value(2)
	r.likes.Set(a, a, value(3))
	r.likes.Set(a, b, value(4))
	r.order.Send(value(5))
	*r.state.Get(r.Prefabs().Define("hut")) = value(6)
	return r.World
}

func (r roster[T]) values() (values []T) {
	for e, row := range ecs.NewQuery1(r.part, ecs.With(r.tag)).All() {
		values = append(values, *row.Get(), *r.resource.Get())
		for _, payload := range r.likes.Targets(e) {
			values = append(values, *payload)
		}
	}
	r.order.Handle(func(v T) { values = append(values, v) })
	r.Update(0)
	return append(values, *r.state.Get(r.Prefabs().Ref("hut")))
}

func TestEveryRoleIsRenamedAndEvolves(t *testing.T) {
	type before struct{ N int8 }
	type after struct {
		Extra  int
		Number int `cairn:"was=N"`
	}
	onEachShelf(t, func(s shelf) {
		for _, prefix := range []string{"z.", "b."} {
			s = s.empty()
			s.save(newRoster[before](0, prefix).fill(func(n int) before { return before{int8(n)} }))
			r := newRoster[after](0, "c.", "b.", "z.")
			persist.Default(r.World, after{Extra: 9})
			report := s.load(r.World)
			s.equal(r.values(), []after{{9, 1}, {9, 2}, {9, 3}, {9, 4}, {9, 5}, {9, 6}})
			s.equal(report.Renamed[:2], []persist.Rename{{Path: "c.Likes", Was: prefix + "Likes"}, {Path: "c.Likes.Number", Was: "N"}})
			s.equal([]any{len(report.Renamed), report.Unknown, report.MissingPrefabs}, []any{11, []string(nil), []string{"hut"}})
		}
		s.failed(s.tryLoad(newRoster[before](0, "other.").World), persist.ErrWrongGame, "ecs.RenamedFrom")
		s.save(newRoster[before](1, "b.").World)
		s.failed(s.tryLoad(newRoster[before](0, "c.", "b.").World), persist.ErrTooNew, "version 1")
	})
}

func TestNameThatIsUsedAgainDoesNotTakeTheOldData(t *testing.T) {
	onEachShelf(t, func(s shelf) {
		s.save(newHolder[int](nil).with(5))
		for range 2 {
			h := newHolder[string](nil)
			heir := ecs.Register[int](h.World, ecs.Name("Heir"), ecs.RenamedFrom("Thing"))
			s.load(h.World)
			s.equal(holder[int]{h.World, heir}.values(), []int{5})
			s.save(h.with("new"))
		}
	})
}

func TestOrderOfRegistrationAndEqualGoNamesHaveNoEffect(t *testing.T) {
	first := func(w *ecs.World) {
		type Health struct{ HP int }
		w.Spawn(ecs.Register[Health](w, ecs.Name("a/stats.Health")).With(Health{1}))
	}
	second := func(w *ecs.World) {
		type Health struct{ Armour string }
		ecs.Register[Health](w, ecs.Name("b/stats.Health"))
		persist.Variant[valueItem, valueRock](w, "Rock")
	}
	third := func(w *ecs.World) {
		declareValueItems(w)
		*ecs.RegisterResource[valueItem](w).Get() = valueGold(1)
	}
	onEachShelf(t, func(s shelf) {
		var digests []uint64
		for _, order := range [][]func(*ecs.World){{first, second, third}, {third, second, first}} {
			w := ecs.NewWorld()
			for _, register := range order {
				register(w)
			}
			if digests != nil {
				s.equal(s.load(w), persist.Report{})
			}
			s.save(w)
			digests = append(digests, s.archive().Digest(archive.Env{}))
		}
		s.equal(digests[0], digests[1])
	})
}

func TestComponentMovesBetweenTableAndSparseStorage(t *testing.T) {
	build := func(opts ...ecs.Option) (holder[string], *ecs.Component[int]) {
		h := newHolder[string](nil, opts...)
		return h, ecs.Register[int](h.World)
	}
	onEachShelf(t, func(s shelf) {
		h, number := build()
		gone := h.Spawn()
		a, b, c := h.Spawn(h.thing.With("a"), number.With(1)), h.Spawn(number.With(2)), h.Spawn(h.thing.With("c"))
		noError(s, h.SetParent(a, c))
		h.Despawn(gone)
		for _, opts := range [][]ecs.Option{{ecs.Sparse()}, nil} {
			s.save(h.World)
			h, number = build(opts...)
			s.equal(s.load(h.World).Converted, []string{"Thing"})
			s.equal([]any{*h.thing.Get(a), h.thing.Has(b), *h.thing.Get(c), *number.Get(a), *number.Get(b), number.Has(c), h.Parent(a)}, []any{"a", false, "c", 1, 2, false, c})
		}
		s.equal([]any{h.Spawn().String(), h.Alive(gone)}, []any{"1v1", false})

		w := ecs.NewWorld()
		ecs.RegisterResource[string](w, ecs.Name("Thing"))
		s.refused(s.tryLoad(w), "the role sparse, and now has the role resource", "persist.MigrateWorld")
	})
}

func TestRelationGainsAPayloadAndMoreTargets(t *testing.T) {
	type bond struct{ Strength int }
	onEachShelf(t, func(s shelf) {
		first, second := ecs.NewWorld(), ecs.NewWorld()
		a, b := first.Spawn(), first.Spawn()
		ecs.RegisterRelation[struct{}](first, ecs.Name("Likes")).Set(a, b, struct{}{})
		s.save(first)
		likes := ecs.RegisterRelation[bond](second, ecs.Name("Likes"), ecs.Many())
		persist.Default(second, bond{5})
		s.load(second)
		s.equal([]any{*likes.Get(a, b), likes.CountSources(b)}, []any{bond{5}, 1})

		third := ecs.NewWorld()
		only := ecs.RegisterRelation[bond](third, ecs.Name("Likes"))
		s.save(second)
		s.load(third)
		s.equal(only.Target(a), b)
		likes.Set(a, a, bond{})
		s.save(second)
		s.refused(s.tryLoad(third), "Likes of entity 1: it is saved with 2 targets")
	})
}

func TestResourceIsReplacedOrDefaultedAndNeverBlended(t *testing.T) {
	type keys map[string]int
	type start struct{ Home ecs.Prefab }
	onEachShelf(t, func(s shelf) {
		first, second := ecs.NewWorld(), ecs.NewWorld()
		*ecs.RegisterResource[keys](first).Get() = keys{"jump": 1}
		first.Prefabs().MarkUsed(first.Prefabs().Define("cave"))
		s.save(first)
		bound, added, bare := ecs.RegisterResource[keys](second), ecs.RegisterResource[start](second, ecs.Name("Start")), ecs.RegisterResource[int](second)
		hut := second.Prefabs().Define("hut")
		persist.Default(second, start{hut})
		persist.Default(second, keys{"duck": 3})
		*bound.Get(), *bare.Get() = keys{"duck": 2}, 4
		s.equal(s.load(second), persist.Report{Defaulted: []string{"Start", "int"}, MissingPrefabs: []string{"cave"}})
		s.equal([]any{*bound.Get(), *added.Get(), *bare.Get()}, []any{keys{"jump": 1}, start{hut}, 0})
	})
}

func TestEveryHouseIsStillAHouse(t *testing.T) {
	type plot struct{ Building, Annex ecs.Prefab }
	onEachShelf(t, func(s shelf) {
		first := newHolder[map[ecs.Prefab]ecs.Prefab](nil)
		house, mill, tower := first.Prefabs().Define("house"), first.Prefabs().Define("mill"), first.Prefabs().Define("tower")
		s.save(first.with(map[ecs.Prefab]ecs.Prefab{house: tower, mill: {}}))

		second := newHolder[map[ecs.Prefab]ecs.Prefab](nil)
		mill, _, house = second.Prefabs().Define("mill"), second.Prefabs().Define("barn"), second.Prefabs().Define("house")
		s.equal(s.load(second.World).MissingPrefabs, []string{"tower"})
		s.equal(second.values(), []map[ecs.Prefab]ecs.Prefab{{house: second.Prefabs().Ref("tower"), mill: {}}})
		s.save(second.World)
		a := s.archive()
		marks := a.Tables[len(a.Tables)-1]
		s.equal([]any{a.Prefabs, marks.Columns[0].Schema.Name, marks.IDs}, []any{[]string{"house", "mill", "tower"}, "cairn.MissingPrefab", []archive.ID{3}})

		third := newHolder[plot](nil, ecs.Version(1))
		c := third.Prefabs()
		tower, house = c.Define("tower"), c.Define("house")
		persist.Migrate[plot](third.World, 0, 1, func(old map[ecs.Prefab]ecs.Prefab) (plot, error) { return plot{old[house], c.Ref("shed")}, nil })
		s.equal(s.load(third.World).MissingPrefabs, []string{"shed"})
		s.equal(third.values(), []plot{{tower, c.Ref("shed")}})
	})
}

func TestRecycledIDsContinueAndDeadReferencesAreReported(t *testing.T) {
	type pair struct {
		Flag bool
		Both [2]ecs.Entity
	}
	onEachShelf(t, func(s shelf) {
		build := func() (holder[pair], *ecs.Resource[[]ecs.Entity]) {
			h := newHolder[pair](nil)
			return h, ecs.RegisterResource[[]ecs.Entity](h.World, ecs.Name("List"))
		}
		h, list := build()
		stale, free := h.Spawn(), h.Spawn()
		h.Despawn(stale)
		reused := h.Spawn()
		e := h.Spawn(h.thing.With(pair{true, [2]ecs.Entity{reused, stale}}))
		h.Despawn(free)
		*list.Get() = []ecs.Entity{{}, e, free}
		s.save(h.World)
		loaded, _ := build()
		s.equal(s.load(loaded.World).Dangling, []persist.Reference{{Type: "Thing", Holder: e, Target: stale}, {Type: "List", Target: free}})
		s.equal([]any{loaded.Alive(stale), loaded.Spawn(), loaded.Spawn()}, []any{false, h.Spawn(), h.Spawn()})
	})
}

func TestLoadingAllocatesNothingForEachEntity(t *testing.T) {
	type padded struct {
		Flag   bool
		Target ecs.Entity
	}
	allocations := func(n int) float64 {
		s, h := shelf{t, nil, archive.Binary}.empty(), newHolder[[2]float64](nil)
		other := ecs.Register[padded](h.World)
		for last := (ecs.Entity{}); n > 0; n-- {
			last = h.Spawn(h.thing.With([2]float64{}), other.With(padded{true, last}))
		}
		s.save(h.World)
		return testing.AllocsPerRun(3, func() { s.load(h.World) })
	}
	if few, many := allocations(10), allocations(10000); many > few+10 {
		t.Errorf("loading 10 entities takes %v allocations, and 10,000 take %v", few, many)
	}
}
