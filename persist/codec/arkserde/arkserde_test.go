package arkserde_test

import (
	"bytes"
	"errors"
	"math"
	"os"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/cairn-ecs/cairn/ecs"
	"github.com/cairn-ecs/cairn/internal/test/archivetest"
	"github.com/cairn-ecs/cairn/persist"
	"github.com/cairn-ecs/cairn/persist/archive"
	"github.com/cairn-ecs/cairn/persist/codec/arkserde"
	"github.com/cairn-ecs/cairn/persist/codec/gzipcompress"
	"github.com/cairn-ecs/cairn/persist/codec/jsoncodec"
	"github.com/cairn-ecs/cairn/store"
	"github.com/cairn-ecs/cairn/store/mem"
)

// The game of internal/fixtures, moved to Cairn. It no longer has Modded.
type (
	Position struct{ X, Y float32 }
	Health   struct {
		HP, MaxHP int16
		Armor     uint8
		cache     int
	}
	Hostile  struct{}
	Nickname string
	Identity struct{ Serial uint64 }
	Pack     struct {
		Identity
		Items   []Item
		Stock   map[string]int
		Slots   map[int]ecs.Entity
		Sigil   []byte
		Corners [2]float64
		Spare   *Item
		Coins   int64
	}
	Item struct {
		Kind  string
		Maker ecs.Entity
	}
	Likes struct{ Strength float32 }
	Clock struct {
		Day     int
		Started time.Time
		Leader  ecs.Entity
	}
)

type village struct {
	*ecs.World
	position *ecs.Component[Position]
	health   *ecs.Component[Health]
	hostile  *ecs.Component[Hostile]
	nickname *ecs.Component[Nickname]
	pack     *ecs.Component[Pack]
	likes    *ecs.Relation[Likes]
	clock    *ecs.Resource[Clock]
}

func newVillage(relation ...ecs.Option) *village {
	w := ecs.NewWorld()
	return &village{
		w, ecs.Register[Position](w), ecs.Register[Health](w), ecs.Register[Hostile](w, ecs.Sparse()), ecs.Register[Nickname](w),
		ecs.Register[Pack](w), ecs.RegisterRelation[Likes](w, relation...), ecs.RegisterResource[Clock](w),
	}
}

var moved = arkserde.New(arkserde.RenameType("main.ChildOf", "cairn.Parent"), arkserde.RenameField("main.Health", "def", "Armor"))

func fixture(t testing.TB, name string) []byte {
	data, err := os.ReadFile("testdata/" + name)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func holding(t testing.TB, data []byte) store.Store {
	s := mem.New()
	if _, err := s.Put(t.Context(), "save", data, store.Always()); err != nil {
		t.Fatal(err)
	}
	return s
}

func entity(text string) (e ecs.Entity) {
	if err := e.UnmarshalText([]byte(text)); err != nil {
		panic(err)
	}
	return e
}

func same(t *testing.T, got, want any) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

var chief, smith, wolf, ghost = entity("2v1"), entity("3"), entity("4"), entity("5")

func (v *village) check(t *testing.T) {
	t.Helper()
	same(t, v.Len(), 4)
	same(t, v.position.Get(chief), &Position{0.1, -2})
	same(t, v.position.Get(wolf), &Position{1e10, 0})
	same(t, v.nickname.Get(chief), new(Nickname(`Åsa <the> "Bold"`)))
	same(t, v.health.Get(chief), &Health{HP: 30, MaxHP: 40, Armor: 3, cache: 0})
	same(t, v.health.Get(wolf), &Health{HP: -1})
	same(t, v.pack.Get(chief), &Pack{
		Identity{math.MaxUint64}, []Item{{"axe", smith}, {"relic", ghost}, {Kind: "stone"}}, map[string]int{"wood": 12, "ale": 3},
		map[int]ecs.Entity{-1: wolf, 300: chief}, []byte{0, 1, 254}, [2]float64{1, 1e-7}, &Item{Kind: "rope"}, -9007199254740993,
	})
	same(t, v.pack.Get(smith), &Pack{Items: []Item{}})
	same(t, []bool{v.hostile.Has(wolf), v.hostile.Has(smith), v.Alive(entity("7")), v.Alive(ghost)}, []bool{true, false, true, false})
	same(t, []ecs.Entity{v.Parent(smith), v.Parent(wolf), v.clock.Get().Leader}, []ecs.Entity{chief, {}, chief})
	same(t, v.likes.Get(smith, wolf), &Likes{0.7})
	same(t, []int{v.CountChildren(chief), v.likes.CountSources(wolf), v.likes.CountTargets(wolf)}, []int{1, 1, 0})
	same(t, v.clock.Get().Started.Format(time.RFC3339Nano), "2024-05-06T07:08:09.00000001+02:00")
}

func TestAnArkSaveLoadsIntoTheGamesTypes(t *testing.T) {
	for name, relation := range map[string][]ecs.Option{"village.json": nil, "village.json.gz": {ecs.Many()}} {
		t.Run(name, func(t *testing.T) {
			v := newVillage(relation...)
			report, err := persist.Load(t.Context(), v.World, holding(t, fixture(t, name)), "save",
				persist.AlsoRead(moved, gzipcompress.Compression))
			if err != nil {
				t.Fatal(err)
			}
			v.check(t)
			same(t, report.Unknown, []string{"main.Likes (no target)", "main.Modded"})
			same(t, []ecs.Entity{v.Spawn(), v.Spawn()}, []ecs.Entity{entity("5v1"), entity("6v1")}) // as in Ark
		})
	}
}

func TestTypesLeftUnknownByOneLoadDoNotBindTheNext(t *testing.T) {
	v, first := newVillage(), fixture(t, "village.json")
	other := bytes.ReplaceAll(first, []byte(`"main.Modded" : {`), []byte(`"main.Modded" : {"Extra":true,`))
	if bytes.Equal(other, first) {
		t.Fatal("the fixture has no Modded")
	}
	for _, data := range [][]byte{first, other, first} {
		if _, err := persist.Load(t.Context(), v.World, holding(t, data), "save", persist.AlsoRead(moved)); err != nil {
			t.Fatal(err)
		}
		v.check(t)
	}
}

func TestOpeningAnArkSaveMovesItToCairnAndKeepsTheOriginal(t *testing.T) {
	ctx, original := t.Context(), fixture(t, "village.json")
	s := holding(t, original)
	slot, err := persist.Open(ctx, newVillage().World, s, "save", persist.AlsoRead(moved), persist.Game("village", 1))
	if err == nil {
		err = errors.Join(slot.Flush(ctx), slot.Close(ctx))
	}
	v := newVillage()
	if err == nil {
		_, err = persist.Load(ctx, v.World, s, "save", persist.Game("village", 1))
	}
	if err != nil {
		t.Fatal(err)
	}
	v.check(t)
	blobs, _ := s.List(ctx, "save.")
	for _, blob := range blobs {
		if data, _, _ := s.Get(ctx, blob.Name); bytes.Equal(data, original) {
			return
		}
	}
	t.Errorf("the original is not among %v", blobs)
}

func TestARelationCanBecomeAComponentWithATarget(t *testing.T) {
	type Likes struct {
		Strength float32
		Target   ecs.Entity
	}
	w := ecs.NewWorld()
	likes := ecs.Register[Likes](w)
	if _, err := persist.Load(t.Context(), w, holding(t, fixture(t, "village.json")), "save", persist.AlsoRead(arkserde.Codec)); err != nil {
		t.Fatal(err)
	}
	same(t, []*Likes{likes.Get(smith), likes.Get(wolf)}, []*Likes{{0.7, wolf}, {Strength: 0.25}})
}

func TestADroppedFieldIsIgnored(t *testing.T) {
	type Position struct{ X float64 }
	w := ecs.NewWorld()
	position := ecs.Register[Position](w)
	codec := arkserde.New(arkserde.DropField("main.Position", "Y"))
	if _, err := persist.Load(t.Context(), w, holding(t, fixture(t, "village.json")), "save", persist.AlsoRead(codec)); err != nil {
		t.Fatal(err)
	}
	same(t, position.Get(chief), &Position{0.1})
}

func TestWithoutAGameSchemasAreInferred(t *testing.T) {
	for name, want := range map[string][]string{
		"village.json": {
			`"main.Health": {"role": "component", "type": "{hp int64, max_hp *int64, def int64}"}`,
			`"main.Likes": {"role": "relation", "type": "{Target entity, Value {Strength float64}}"}`,
			`"main.Likes": {"Target": "4", "Value": {"Strength": 0.7}}`,
			`"main.Likes (no target)": {"Strength": 0.25}`,
			`"main.ChildOf": {"Target": "2v1"}`,
			`{"Serial": "18446744073709551615", "Items": [{"Kind": "axe", "Maker": [3, 0]}`,
			`"allocator": {"highest": 7, "free": ["1", "6v1", "5v1"]}`,
		},
		"only-resources.json": {`"main.Clock": {"Day": 12, `, `"entities": []`},
		"only-entities.json":  {`"id": "2v1"`, `"schemas": {}`},
	} {
		data := fixture(t, name)
		a, err := arkserde.Codec.Decode(data, archive.Env{})
		if err != nil || !arkserde.Codec.Detect(data) || jsoncodec.Codec.Detect(data) {
			t.Fatalf("%s is not recognised as it should be; error %v", name, err)
		}
		text := archivetest.RoundTrip(t, jsoncodec.Codec, a)
		for _, part := range want {
			if !bytes.Contains(text, []byte(part)) || arkserde.Codec.Detect(text) {
				t.Errorf("%s: %s is missing from\n%s", name, part, text)
			}
		}
	}
}

func TestWhatDoesNotFitIsRefusedWithItsPlace(t *testing.T) {
	for _, c := range []struct {
		old, new string
		kind     error
		want     string
	}{
		{`"def":3`, `"armour":3`, persist.ErrSchema, `line 19, column 51: entity 2v1: main.Health: the game has no one field for "armour"; the nearest is "Armor"; declare arkserde.RenameField("main.Health", "armour", ...)`},
		{`"hp":30`, `"hp":40000`, persist.ErrSchema, `line 19, column 27: entity 2v1: main.Health.HP: 40000 does not fit int16`},
		{`"hp":30`, `"hp":30,"HP":1`, persist.ErrSchema, `"HP" and another key both belong in the field HP`},
		{`"Maker":[3,0]`, `"Maker":3`, persist.ErrSchema, `main.Pack.Items[0].Maker: the save has a number where the game has entity`},
		{`"Maker":[3,0]`, `"Maker":[3,true]`, persist.ErrCorrupt, `expected an entity`},
		{`[1,1e-07]`, `[1]`, persist.ErrSchema, `the save has an array of 1 where the game has [2]float64`},
		{`"300":`, `"-01":`, persist.ErrSchema, `this key and another are the same int64`},
		{`"main.ChildOf" : {}`, `"main.ChildOf" : {"Rank":1}`, persist.ErrSchema, `the game has no one field for "Rank"`},
		{`"main.Hostile" : {}`, `"main.Hostle" : {}`, persist.ErrCorrupt, `it is not among the "Types"; the nearest is "main.Hostile"`},
		{`"main.ChildOf" : {},`, ``, persist.ErrCorrupt, `the entity has this target, and no main.ChildOf`},
		{`"Types" : [`, `"Types" : ["other.Position",`, persist.ErrSchema, `could be main.Position or other.Position; choose with arkserde.RenameType`},
		{`"Alive":[7,`, `"Alive":[`, persist.ErrCorrupt, `there are components for 4 entities, and 3 are alive`},
		{`"Available":2`, `"Available":4000000000`, persist.ErrCorrupt, `the index 0 is listed twice, or is not in the pool`},
		{"\n}}", "", persist.ErrCorrupt, `cut short`},
	} {
		v, data := newVillage(), bytes.Replace(fixture(t, "village.json"), []byte(c.old), []byte(c.new), 1)
		_, err := persist.Load(t.Context(), v.World, holding(t, data), "save", persist.AlsoRead(moved))
		if !errors.Is(err, c.kind) || !strings.Contains(err.Error(), c.want) || v.Len() != 0 {
			t.Errorf("with %s:\n got %v\nwant %s", c.new, err, c.want)
		}
	}
}

func TestARenameToNothingIsRefused(t *testing.T) {
	codec := arkserde.New(arkserde.RenameType("main.Modded", "Hostil"))
	_, err := persist.Load(t.Context(), newVillage().World, holding(t, fixture(t, "village.json")), "save", persist.AlsoRead(codec))
	if !errors.Is(err, persist.ErrSchema) || !strings.HasSuffix(err.Error(), `arkserde_test.Hostile"`) {
		t.Errorf("got %v", err)
	}
}

func TestLimitsApply(t *testing.T) {
	for _, limits := range []archive.Limits{{Bytes: 500}, {Entities: 6}, {Depth: 1}, {Name: 8}} {
		if _, err := arkserde.Codec.Decode(fixture(t, "village.json"), archive.Env{Limits: limits}); !errors.Is(err, archive.ErrLimit) {
			t.Errorf("with %+v: got %v", limits, err)
		}
	}
}

func TestItCannotWrite(t *testing.T) {
	if _, err := arkserde.Codec.Encode(nil, archivetest.Sample(), archive.Env{}); !errors.Is(err, errors.ErrUnsupported) {
		t.Errorf("got %v", err)
	}
}

func FuzzDecode(f *testing.F) {
	f.Add(fixture(f, "village.json"))
	s := mem.New()
	if err := persist.Save(f.Context(), newVillage().World, s, "save"); err != nil {
		f.Fatal(err)
	}
	empty, _, _ := s.Get(f.Context(), "save")
	game, err := archive.Binary.Decode(empty, archive.Env{})
	if err != nil {
		f.Fatal(err)
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		archivetest.Survives(t, arkserde.Codec, data, archive.Env{})
		archivetest.Survives(t, moved, data, archive.Env{Schemas: game.Schemas})
	})
}
