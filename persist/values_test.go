package persist_test

import (
	"errors"
	"fmt"
	"math"
	"math/big"
	"math/rand/v2"
	"net/netip"
	"strings"
	"testing"
	"time"
	_ "time/tzdata"

	"github.com/cairn-ecs/cairn/ecs"
	"github.com/cairn-ecs/cairn/persist"
	"github.com/cairn-ecs/cairn/persist/archive"
)

type (
	valueItem  interface{ weight() int }
	valueSword struct{ Edge float32 }
	valueGold  int
	valueSack  struct{ Items []valueItem }
	valueRock  struct{}

	valueTree[T any] struct {
		Value    T
		Children []valueTree[T]
		ByName   map[string]*valueTree[T]
	}
	valueNode struct{ Next *valueNode }
)

func (*valueSword) weight() int { return 3 }
func (valueGold) weight() int   { return 0 }
func (valueSack) weight() int   { return 1 }
func (valueRock) weight() int   { return 9 }

func declareValueItems(w *ecs.World) {
	persist.Variant[valueItem, *valueSword](w, "Sword")
	persist.Variant[valueItem, valueGold](w, "Gold")
	persist.Variant[valueItem, valueSack](w, "Sack")
}

type valueZoo struct {
	hidden        int8
	Limits        [2]int64
	Highest       uint64
	Complex       complex64
	Bytes         string
	NilSlice      []int
	EmptySlice    []int
	NilMap        map[int]bool
	EmptyMap      map[int]bool
	Set           map[[2]int16]struct{}
	ByItem        map[valueItem]string
	Pointer, None **string
	Tree          valueTree[uint8]
	Items         []valueItem
	Wait          time.Duration
	Address       netip.Addr
	Padded        []struct {
		A uint32
		B bool
		C int16
	}
}

func newValueZoo() valueZoo {
	z := valueZoo{
		hidden: -3, Limits: [2]int64{math.MinInt64, math.MaxInt64}, Highest: math.MaxUint64, Complex: 1 - 2i,
		Bytes: "\xff\x00é\"", EmptySlice: []int{}, EmptyMap: map[int]bool{}, Set: map[[2]int16]struct{}{{1, -1}: {}, {0, 7}: {}},
		ByItem: map[valueItem]string{valueGold(1): "one", nil: "none"}, Pointer: new(new("deep")),
		Tree:  valueTree[uint8]{1, []valueTree[uint8]{{Value: 2}}, map[string]*valueTree[uint8]{"a": {Value: 3}, "b": nil}},
		Items: []valueItem{&valueSword{0.5}, (*valueSword)(nil), nil, valueSack{[]valueItem{valueGold(7)}}},
		Wait:  -time.Hour, Address: netip.MustParseAddr("2001:db8::1"),
	}
	z.Padded = append(z.Padded, struct {
		A uint32
		B bool
		C int16
	}{1, true, -2})
	return z
}

func TestEveryKindOfValueLoadsExactly(t *testing.T) {
	onEachShelf(t, func(s shelf) {
		s.equal(reloaded(s, declareValueItems, newValueZoo()), newValueZoo())
		bits := []uint64{0x7ff8000000000123, 0xfff0000000000001, 1 << 63, 1, math.Float64bits(math.Inf(-1))}
		for _, b := range bits {
			s.equal(math.Float64bits(reloaded(s, nil, math.Float64frombits(b))), b)
		}
		s.equal(len(reloaded(s, nil, map[float64]int{math.NaN(): 1, math.NaN(): 2})), 2)
	})
}

func TestSharedPointersLoadAsTwoValues(t *testing.T) {
	onEachShelf(t, func(s shelf) {
		shared := new(5)
		got := reloaded(s, nil, [2]*int{shared, shared})
		*got[0]++
		s.equal([]int{*got[0], *got[1]}, []int{6, 5})
	})
}

func TestRandomGeneratorsContinue(t *testing.T) {
	type dice struct {
		Source rand.PCG
		Rands  []*rand.Rand
	}
	onEachShelf(t, func(s shelf) {
		chacha := rand.NewChaCha8([32]byte{1})
		_, _ = chacha.Read(make([]byte, 3))
		d := dice{*rand.NewPCG(1, 2), []*rand.Rand{rand.New(rand.NewPCG(3, 4)), rand.New(chacha)}}
		roll := func(d *dice) (rolls []uint64) {
			for range 100 {
				rolls = append(rolls, d.Source.Uint64(), d.Rands[0].Uint64(), d.Rands[1].Uint64())
			}
			return rolls
		}
		roll(&d)
		got := reloaded(s, nil, d)
		s.equal(roll(&got), roll(&d))
	})
}

func TestBigNumbersKeepTheirValueAndPrecision(t *testing.T) {
	type numbers struct {
		Int   *big.Int
		Rat   big.Rat
		Float *big.Float
	}
	onEachShelf(t, func(s shelf) {
		third := new(big.Float).SetPrec(300).SetMode(big.ToZero)
		want := numbers{new(big.Int).Lsh(big.NewInt(-3), 200), *big.NewRat(-1, 3), third.Quo(big.NewFloat(1), big.NewFloat(3))}
		got := reloaded(s, nil, want)
		s.equal([]int{got.Int.Cmp(want.Int), got.Rat.Cmp(&want.Rat), got.Float.Cmp(want.Float)}, []int{0, 0, 0})
		s.equal([]any{got.Float.Prec(), got.Float.Mode(), got.Float.Acc()}, []any{uint(300), big.ToZero, big.Below})
		s.equal(reloaded(s, nil, new(big.Rat)).Sign(), 0)
	})
}

func TestTimesKeepTheirZones(t *testing.T) {
	type deadline time.Time
	paris, err := time.LoadLocation("Europe/Paris")
	noError(t, err)
	winter := time.Date(2030, 1, 2, 3, 4, 5, 6, paris)
	inSummer := func(t time.Time) string {
		return t.Add(180*24*time.Hour).Format(time.RFC3339Nano+" MST ") + t.Location().String()
	}
	onEachShelf(t, func(s shelf) {
		for _, want := range []time.Time{winter, winter.In(time.FixedZone("CET", 3600)), winter.In(time.FixedZone("", -1234)), winter.AddDate(20000, 0, 0)} {
			s.equal(inSummer(reloaded(s, nil, want)), inSummer(want))
		}
		for _, want := range []time.Time{{}, winter.UTC(), winter.Local()} {
			s.equal(reloaded(s, nil, want) == want, true) //nolint:staticcheck // the location must be the same too
		}
		s.equal(inSummer(time.Time(reloaded(s, nil, deadline(winter)))), inSummer(winter))
		s.equal(inSummer(winter.In(reloaded(s, nil, paris))), inSummer(winter))
		s.equal(reloaded(s, nil, (*time.Location)(nil)) == nil, true)
	})
}

func TestZoneThatThisMachineLacksKeepsItsClockAndName(t *testing.T) {
	type moment struct {
		Unix           int64
		Nanos          uint32
		Location, Zone string
		Offset         int32
	}
	onEachShelf(t, func(s shelf) {
		saved := moment{86400, 7, "Mars/Olympus", "MOT", -5400}
		times, err := evolved[time.Time](s, nil, saved)
		noError(s, err)
		s.equal(times[0].Format(time.RFC3339Nano+" MST"), "1970-01-01T22:30:00.000000007-01:30 MOT")
		again, err := evolved[moment](s, nil, times[0])
		noError(s, err)
		s.equal(again[0], saved)
	})
}

// A valueCode is saved by its marshalers, since its func could not be.
type valueCode struct {
	text string
	run  func()
}

func (c valueCode) MarshalText() ([]byte, error) {
	if c.text == "unspeakable" {
		return nil, errors.New("it has no text")
	}
	return []byte(c.text), nil
}

func (c *valueCode) UnmarshalText(text []byte) error {
	if text[0] == '!' {
		return errors.New("it does not compile")
	}
	c.text, c.run = string(text), func() {}
	return nil
}

func TestMarshalersAndEncodingsStandInForFields(t *testing.T) {
	type stamped struct {
		time.Time
		*big.Int
		valueCode
		Sibling int
	}
	type signal struct{ c chan int }
	declare := func(w *ecs.World) {
		persist.Encoding(w, func(v signal) (int, error) { return cap(v.c), nil }, func(n int) (signal, error) { return signal{make(chan int, n)}, nil })
	}
	onEachShelf(t, func(s shelf) {
		got := reloaded(s, nil, stamped{time.Unix(5, 0), big.NewInt(6), valueCode{text: "x"}, 7})
		s.equal([]any{got.Unix(), got.Int64(), got.text, got.run != nil, got.Sibling}, []any{int64(5), int64(6), "x", true, 7})
		s.equal(reloaded(s, nil, struct {
			valueCode
			Sibling int
		}{valueCode{text: "x"}, 7}).Sibling, 7)
		s.equal(cap(reloaded(s, declare, []signal{{make(chan int, 4)}})[0].c), 4)

		_, err := evolved[[]valueCode](s, nil, []string{"a", "!"})
		s.refused(err, "Thing[1] of entity 1", "it does not compile")
		_, err = evolved[valueCode](s, nil, "")
		s.refused(err, "Thing of entity 1", "panicked")
	})
}

func refusedAtSave[T any](s shelf, declare func(*ecs.World), v T, parts ...string) {
	s.Helper()
	s.refused(s.trySave(newHolder[T](declare).with(v)), parts...)
	blobs, err := s.store.List(s.Context(), "")
	noError(s, err)
	s.equal(len(blobs), 0)
}

func TestWhatCannotBeSavedIsRefusedByFieldPath(t *testing.T) {
	type key struct {
		Name string
		Salt int `cairn:"-"`
	}
	type loop []loop
	type wrapper struct{ Code valueCode }
	onEachShelf(t, func(s shelf) {
		refusedAtSave(s, nil, struct{ A []struct{ run func() } }{}, "Thing.A[].run: a func", `cairn:"-"`)
		refusedAtSave(s, nil, map[string]*chan int{}, "Thing[]: a chan")
		refusedAtSave(s, nil, struct{ Any any }{}, "Thing.Any", "persist.Variant")
		refusedAtSave(s, nil, struct {
			A int `cairn:"was:B"`
		}{}, "Thing.A", `"was:B"`)
		refusedAtSave(s, declareValueItems, map[string]valueSack{"left": {[]valueItem{nil, valueRock{}}}},
			`Thing["left"].Items[1] of entity 1`, "persist.Variant[persist_test.valueItem, persist_test.valueRock]")
		refusedAtSave(s, nil, wrapper{valueCode{text: "unspeakable"}}, "Thing.Code of entity 1", "it has no text")
		refusedAtSave(s, nil, struct{ M map[key]int }{map[key]int{{"a", 1}: 1, {"a", 2}: 2}}, "Thing.M of entity 1", "two keys")
		refusedAtSave(s, func(w *ecs.World) {
			persist.Encoding(w, func(c valueCode) (wrapper, error) { return wrapper{c}, nil }, func(w wrapper) (valueCode, error) { return w.Code, nil })
		}, valueCode{}, "leads back")

		ring, slice, tree := &valueNode{}, loop{nil}, &valueTree[int]{}
		ring.Next, slice[0], tree.ByName = &valueNode{ring}, slice, map[string]*valueTree[int]{"self": tree}
		refusedAtSave(s, nil, *ring, "Thing.Next.Next.Next of entity 1: it is a cycle")
		refusedAtSave(s, nil, slice, "Thing[0] of entity 1: it is a cycle")
		refusedAtSave(s, nil, *tree, `Thing.ByName["self"].ByName of entity 1: it is a cycle`)
	})
}

func TestSkippedFieldsLoadAsZero(t *testing.T) {
	type sprite struct {
		Frame int16
		Draw  func() `cairn:"-"`
		Cache int    `cairn:"-"`
	}
	onEachShelf(t, func(s shelf) {
		h := newHolder[sprite](nil)
		s.save(h.with(sprite{3, func() {}, 9}))
		s.load(h.World)
		s.equal(h.values(), []sprite{{Frame: 3}})
	})
}

func TestSavingRefusesJustTheDepthsThatLoadingWould(t *testing.T) {
	s := shelf{t, nil, archive.Binary}
	check := func(w func() *ecs.World) {
		deep := s.empty()
		deep.save(w())
		for depth := 1; depth < 12; depth++ {
			limits := persist.WithLimits(archive.Limits{Depth: depth})
			saving, loading := s.empty().trySave(w(), limits), deep.tryLoad(w(), limits)
			if (saving == nil) != (loading == nil) || saving != nil && !errors.Is(saving, persist.ErrLimit) || depth == 11 && saving != nil {
				t.Errorf("at depth %d, saving gives %v and loading %v", depth, saving, loading)
			}
		}
	}
	check(func() *ecs.World { return newHolder[valueZoo](declareValueItems).with(newValueZoo()) })
	check(func() *ecs.World { return newHolder[valueNode](nil).with(valueNode{&valueNode{&valueNode{}}}) })
	check(func() *ecs.World { return newHolder[[][][1][1]int](nil).with([][][1][1]int{{{}}}) })
	check(func() *ecs.World { return newHolder[[][][1][1]bool](nil).with([][][1][1]bool{{{}}}) })
	check(func() *ecs.World { return newHolder[[]*time.Time](nil).with([]*time.Time{{}}) })
}

func TestCaptureSeesAWriteThroughAnyValue(t *testing.T) {
	type state struct {
		Zoo  valueZoo
		Dice *rand.Rand
		Big  *big.Int
		When time.Time
	}
	writes := []func(*state){
		func(v *state) { v.Zoo.EmptyMap[1] = true },
		func(v *state) { v.Zoo.NilSlice = []int{} },
		func(v *state) { **v.Zoo.Pointer = "deeper" },
		func(v *state) { v.Zoo.Tree.ByName["a"].Value++ },
		func(v *state) { v.Zoo.Items[0].(*valueSword).Edge++ },
		func(v *state) { v.Zoo.Items[3].(valueSack).Items[0] = valueGold(8) },
		func(v *state) { v.Dice.Uint64() },
		func(v *state) { v.Big.Add(v.Big, v.Big) },
		func(v *state) { v.When = v.When.Add(1) },
	}
	onEachShelf(t, func(s shelf) {
		h := newHolder[state](declareValueItems)
		slot := s.open(h.World, persist.EveryTick())
		e := h.Spawn(h.thing.With(state{newValueZoo(), rand.New(rand.NewPCG(1, 2)), big.NewInt(3), time.Time{}}))
		noError(s, slot.Flush(s.Context()))
		for _, write := range writes {
			write(h.thing.Get(e))
			noError(s, slot.Flush(s.Context()))
			reader := newHolder[state](declareValueItems)
			s.load(reader.World)
			s.equal(reader.values(), h.values())
		}
		s.kill(slot)
	})
}

func TestCapturingMapsInterfacesAndTimesDoesNotAllocate(t *testing.T) {
	type state struct {
		Tree  valueTree[int]
		Items map[int]valueItem
		Dice  *rand.Rand
		When  time.Time
	}
	s, h := shelf{t, nil, archive.Binary}.empty(), newHolder[state](declareValueItems)
	h.with(state{
		valueTree[int]{ByName: map[string]*valueTree[int]{"a": {ByName: map[string]*valueTree[int]{"b": {}}}, "c": {}}},
		map[int]valueItem{1: &valueSword{}, 2: valueSack{[]valueItem{valueGold(1000)}}}, rand.New(rand.NewPCG(1, 2)), time.Now(),
	})
	slot := s.open(h.World)
	noError(t, slot.Flush(t.Context()))
	s.equal(testing.AllocsPerRun(50, slot.Commit), 0.0)
	s.kill(slot)
}

func TestMisusedDeclarationPanicsWithTheRemedy(t *testing.T) {
	w := ecs.NewWorld()
	declareValueItems(w)
	wantPanic(t, "give the pointer type", func() { persist.Variant[valueItem, valueSword](w, "Blade") })
	wantPanic(t, `the name "Gold"`, func() { persist.Variant[valueItem, valueRock](w, "Rock", "Gold") })
	wantPanic(t, "twice", func() { persist.Variant[valueItem, valueGold](w, "Coins") })
	wantPanic(t, "a second member, B", func() { persist.Enum(w, persist.Member("A", 1), persist.Member("B", 1)) })
	s := shelf{t, nil, archive.Binary}.empty()
	s.save(w)
	s.load(w)
	wantPanic(t, "declare it before", func() { persist.Enum(w, persist.Member("A", 1)) })
}

func TestDeclarationsBelongToOneWorldAndMayFollowASave(t *testing.T) {
	s, h := shelf{t, nil, archive.Binary}.empty(), newHolder[valueGold](nil)
	var types []string
	for _, w := range []*ecs.World{h.with(1), h.World, newHolder[valueGold](nil).World} {
		s.save(w)
		types = append(types, fmt.Sprint(s.archive().Schema("Thing").Type))
		if len(types) == 1 {
			persist.Enum(w, persist.Member("Rich", valueGold(9)), persist.Member("Owing", valueGold(-1)))
		}
	}
	s.equal(strings.Join(types, "; "), "int64; int64(Owing=-1, Rich=9); int64")
}
