package bevy_test

import (
	"archive/zip"
	"bytes"
	"encoding/base64"
	"errors"
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/tinylib/msgp/msgp"

	"github.com/cairn-ecs/cairn/ecs"
	"github.com/cairn-ecs/cairn/internal/encoding/jsonvalue"
	"github.com/cairn-ecs/cairn/internal/test/archivetest"
	"github.com/cairn-ecs/cairn/persist"
	"github.com/cairn-ecs/cairn/persist/archive"
	"github.com/cairn-ecs/cairn/persist/codec/bevy"
	"github.com/cairn-ecs/cairn/persist/codec/internal/parquet"
	"github.com/cairn-ecs/cairn/store"
	"github.com/cairn-ecs/cairn/store/mem"
)

func describe(a *archive.Archive) string {
	var out strings.Builder
	for _, s := range a.Schemas {
		fmt.Fprintln(&out, s.Name, s.Type)
	}
	var values jsonvalue.Encoder
	for _, t := range a.Tables {
		for row, id := range t.IDs {
			for _, c := range t.Columns {
				fmt.Fprintf(&out, "%s %s %s\n", id, c.Schema.Name, values.Append(nil, c.Schema.Type, c.Row(row)))
			}
		}
	}
	return out.String()
}

// Every form below holds this world.
const ships = `Hull {max_hp float64, crew []string}
Pirate {}
Rules {seed int64}
speed int64
4 Hull {"max_hp": 1.5, "crew": ["Ada", "Bo"]}
4 Pirate {}
4 speed 7
3 Hull {"max_hp": 2, "crew": []}
3 Pirate {}
3 speed -1
none Rules {"seed": 9}
`

const shipsCSV = `id,Hull.max_hp,speed,Hull.crew,Pirate
0,1.5,7,"[""Ada"",""Bo""]",
3,2.0,-1,[],
`

const shipsJSON = `{"component_types": ["Hull", "speed", "Pirate"], "storage_types": ["Table", "Table", "SparseSet"],
"columns": [[{"max_hp": 1.5, "crew": ["Ada", "Bo"]}, {"max_hp": 2.0, "crew": []}], [7, -1], [null, null]], "entities": [0, 3]}`

type (
	list    = []any
	ordered []any // keys and values, alternating
)

func pack(dst []byte, v any) []byte {
	elems, isList := v.(list)
	if members, ok := v.(ordered); ok {
		dst, elems = msgp.AppendMapHeader(dst, uint32(len(members)/2)), members
	} else if isList {
		dst = msgp.AppendArrayHeader(dst, uint32(len(elems)))
	} else {
		dst, _ = msgp.AppendIntf(dst, v)
	}
	for _, elem := range elems {
		dst = pack(dst, elem)
	}
	return dst
}

func shipsParquet() []byte {
	id, hp := &parquet.Node{Name: "id", Kind: parquet.Uint, Width: 32}, &parquet.Node{Name: "Hull.max_hp", Kind: parquet.Float, Width: 64}
	crew := &parquet.Node{Name: "Hull.crew", Kind: parquet.List, Children: []*parquet.Node{{Kind: parquet.Bytes, Text: true}}}
	speed, pirate := &parquet.Node{Name: "speed.item", Kind: parquet.Int, Width: 32}, &parquet.Node{Name: "Pirate.item", Kind: parquet.Int, Width: 32, Optional: true}
	w := parquet.NewWriter([]*parquet.Node{id, hp, crew, speed, pirate})
	row := func(index uint64, health float64, knots int64) {
		id.PutBits(0, index)
		hp.PutBits(0, math.Float64bits(health))
		speed.PutBits(0, uint64(knots))
		pirate.PutNull(0)
		w.EndRow()
	}
	crew.Children[0].PutBytes(0, []byte("Ada"))
	crew.Children[0].PutBytes(crew.Again(), []byte("Bo"))
	row(0, 1.5, 7)
	crew.PutEmpty(0)
	row(3, 2, -1)
	data, _ := w.Close()
	return data
}

func shipTables() map[string][]byte {
	hulls := list{ordered{"max_hp", 1.5, "crew", list{"Ada", "Bo"}}, ordered{"max_hp", 2.0, "crew", list{}}}
	return map[string][]byte{
		"csv": []byte(shipsCSV), "json": []byte(shipsJSON), "parquet": shipsParquet(),
		"msgpack":     pack(nil, list{list{"Hull", "speed", "Pirate"}, list{"Table", "Table", "Table"}, list{hulls, list{7, -1}, list{nil, nil}}, list{0, 3}}),
		"csv.msgpack": pack(nil, list{list{"Hull.max_hp", "Hull.crew", "speed"}, list{list{1.5, 2.0}, list{list{"Ada", "Bo"}, list{}}, list{7, -1}}, list{0, 3}}),
	}
}

func aurora(source, format string, data []byte) []byte {
	if format != "csv" && format != "json" {
		data = base64.StdEncoding.AppendEncode(nil, data)
	}
	return fmt.Appendf(nil, `[world]
version = "0.1"
[[world.archetypes]]
name = "arch_0"
components = ["Hull", "speed", "Pirate"]
source = %q
[world.embed.arch_0]
format = %q
data = %q
[world.resources.Rules]
seed = 9
`, source, format, data)
}

func embedded(csv string) []byte { return aurora("embed://arch_0", "csv", []byte(csv)) }

// zipped takes names and contents, alternating.
func zipped(files ...string) []byte {
	var out bytes.Buffer
	z := zip.NewWriter(&out)
	for i := 0; i < len(files); i += 2 {
		w, _ := z.Create(files[i])
		_, _ = w.Write([]byte(files[i+1]))
	}
	_ = z.Close()
	return out.Bytes()
}

func forms() map[string][]byte {
	empty, _ := parquet.NewWriter([]*parquet.Node{{Name: "id", Kind: parquet.Uint, Width: 32}}).Close()
	all := map[string][]byte{
		"JSON manifest": fmt.Appendf(nil, `{"metadata": null, "world": {"version": "0.1", "name": null, "resources": {"Rules": {"seed": 9}},
			"archetypes": [{"name": null, "components": ["Hull"], "storage": null, "source": "embed://a"}], "embed": {"a": {"format": "csv", "data": %q}}}}`, shipsCSV),
		"MsgPackArchive":            packed("MsgPack", shipTables()["msgpack"]),
		"MsgPackArchive of Parquet": packed("Parquet", shipsParquet()),
		"Arrow ZIP": zipped("meta.toml", "", "entities.msgpack", "\x91\x90", "resources/Rules.msgpack", string(pack(nil, ordered{"seed", 9})),
			"archetypes/arch_0.parquet", string(empty), "archetypes/arch_1.parquet", string(shipsParquet())),
	}
	for format, data := range shipTables() {
		all["embedded "+format] = aurora("embed://arch_0", format, data)
		all["zipped "+format] = zipped("w/manifest.toml", string(aurora("file://data/a."+format, "csv", nil)), "w/data/a."+format, string(data))
	}
	return all
}

func TestEveryFormGivesTheSameWorld(t *testing.T) {
	for name, data := range forms() {
		a, err := bevy.Codec.Decode(data, archive.Env{})
		if err != nil || !bevy.Codec.Detect(data) {
			t.Errorf("%s is not recognised or read: %v", name, err)
		} else if got := describe(a); got != ships {
			t.Errorf("%s: got\n%swant\n%s", name, got, ships)
		}
	}
}

func TestCellsAreJSONOrElseText(t *testing.T) {
	a, err := bevy.Codec.Decode(embedded("id,Hull,speed,speed.Fast\n1,\"\"\"7\"\"\",\"\"\"Slow\"\"\",\"\"\"Slow\"\"\"\n2,7 // seven,,3\n"), archive.Env{})
	if err != nil {
		t.Fatal(err)
	}
	for _, want := range []string{`1 Hull "7"`, `2 Hull "7 // seven"`, `1 speed {"string": "Slow"}`, `2 speed {"struct": {"Fast": 3}}`} {
		if got := describe(a); !strings.Contains(got, want+"\n") {
			t.Errorf("%s lacks %s", got, want)
		}
	}
}

func TestMistakesAreNamed(t *testing.T) {
	for _, c := range []struct {
		data []byte
		kind error
		want string
	}{
		{embedded("id,speed\n1,2\n1,3\n"), archive.ErrCorrupt, "world.embed.arch_0: line 3, column 1: the id 1 is also in"},
		{embedded("id,speed\n-1,2\n"), archive.ErrCorrupt, "-1 does not fit uint32"},
		{embedded("id;speed\n1;2,5\n"), archive.ErrCorrupt, "commas"},
		{embedded("id,speed\n4000000000,2\n"), archive.ErrLimit, "Limits.Entities"},
		{embedded("id,speed\n1,\"[" + strings.Repeat("1,", 20000) + "1]\"\n"), archive.ErrLimit, "Limits.Bytes"},
		{aurora("embed://arch_O", "csv", nil), archive.ErrCorrupt, `line 6, column 10: nothing is embedded as "arch_O"; the nearest is "arch_0"`},
		{zipped("w/m.toml", string(aurora("file://../a.csv", "csv", nil)), "a.csv", shipsCSV), archive.ErrCorrupt, "within the manifest's folder"},
		{zipped("w/m.toml", string(aurora("file:///etc/a.csv", "csv", nil)), "etc/a.csv", shipsCSV), archive.ErrCorrupt, "within the manifest's folder"},
		{forms()["MsgPackArchive"][:90], archive.ErrCorrupt, "cut short"},
		{[]byte(`{"entities": [{"id": 1, "components": [{"type": "A"}, {"type": "A"}]}]}`), archive.ErrCorrupt, `has "A" twice`},
		{aurora("embed://arch_0", "json", []byte(strings.Replace(shipsJSON, "[7, -1]", "[7]", 1))), archive.ErrCorrupt, "a value for each of the 2 entities"},
		{bytes.Replace(embedded(shipsCSV), []byte("0.1"), []byte("0.2"), 1), archive.ErrTooNew, `version "0.2"`},
		{zipped("entities.msgpack", "", "archetypes/a.parquet", strings.Repeat("0", 1<<17)), archive.ErrLimit, "archetypes/a.parquet: it exceeds Limits.Bytes"},
		{forms()["Arrow ZIP"][:300], archive.ErrCorrupt, "cut short"},
	} {
		_, err := bevy.Codec.Decode(c.data, archive.Env{Limits: archive.Limits{Bytes: 1 << 16}})
		if !bevy.Codec.Detect(c.data) || !errors.Is(err, c.kind) || !strings.Contains(err.Error(), c.want) {
			t.Errorf("got %v, want %q", err, c.want)
		}
	}
}

func TestAGameLoadsItIntoItsOwnTypes(t *testing.T) {
	type (
		Hull struct {
			MaxHP  float32
			Sailor *string
			Rust   int
		}
		Velocity struct{ X, Y int16 }
		Follows  struct{ Leader ecs.Entity }
		Pirate   struct{}
		Rules    struct{ Seed uint8 }
	)
	w, s := ecs.NewWorld(), mem.New()
	hull, velocity, follows := ecs.Register[Hull](w), ecs.Register[Velocity](w), ecs.Register[Follows](w)
	pirate, rules := ecs.Register[Pirate](w, ecs.Sparse()), ecs.RegisterResource[Rules](w)
	for name, data := range map[string]string{
		"old/world.toml": string(aurora("file://ships.csv", "csv", nil)),
		"old/ships.csv":  "id,Hull.max_hp,Hull.captain,Hull.paint,speed,follows,flag\n0,1.5,Ada,red,\"[1,2]\",4294967295,1\n3,2,,blue,\"{\"\"0\"\":3,\"\"1\"\":4}\",0,2\n",
	} {
		if _, err := s.Put(t.Context(), name, []byte(data), store.Always()); err != nil {
			t.Fatal(err)
		}
	}
	_, err := persist.Load(t.Context(), w, s, "old/world.toml", persist.AlsoRead(bevy.Codec))
	if want := `ships.csv: line 2, column 1: Hull: the game has no one field for "captain"`; !errors.Is(err, persist.ErrSchema) || !strings.Contains(err.Error(), want) {
		t.Fatalf("got %v, want %s", err, want)
	}
	codec := bevy.New(bevy.RenameType("speed", "bevy_test.Velocity"), bevy.RenameField("Hull", "captain", "Sailor"), bevy.DropField("Hull", "paint"))
	if _, err := persist.Load(t.Context(), w, s, "old/world.toml", persist.AlsoRead(codec)); err != nil {
		t.Fatal(err)
	}
	var got []string
	for e, row := range ecs.NewQuery2(hull, follows).All() {
		h, f := row.Get()
		leader := "nobody"
		if w.Alive(f.Leader) {
			leader = *hull.Get(f.Leader).Sailor
		}
		got = append(got, fmt.Sprint(h.MaxHP, h.Sailor == nil, *velocity.Get(e), pirate.Has(e), rules.Get().Seed, " ", leader))
	}
	if want := "1.5 false {1 2} true 9 nobody; 2 true {3 4} true 9 Ada"; strings.Join(got, "; ") != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestEnumsBecomeTheGamesEnumsAndInterfaces(t *testing.T) {
	hull, err := archive.NewSchema("game.Hull", archive.Component, 0, `{State uint8(AtSea=1), Gun union{"game.None" {}, "game.Cannon" {Range int8}}, Foes map[entity]bool}`)
	if err != nil {
		t.Fatal(err)
	}
	const csv = `id,Hull.state,Hull.gun,Hull.foes
0,at_sea,None,{}
1,AtSea,"{""Cannon"":{""range"":3}}","{""0"":true}"
`
	a, err := bevy.Codec.Decode(embedded(csv), archive.Env{Schemas: []*archive.Schema{hull}})
	if err != nil {
		t.Fatal(err)
	}
	for _, want := range []string{
		`2 game.Hull {"State": "AtSea", "Gun": {"game.None": {}}, "Foes": {}}`,
		`1 game.Hull {"State": "AtSea", "Gun": {"game.Cannon": {"Range": 3}}, "Foes": {"2": true}}`,
	} {
		if got := describe(a); !strings.Contains(got, want) {
			t.Errorf("%s lacks %s", got, want)
		}
	}
}

func FuzzDecode(f *testing.F) {
	for _, data := range forms() {
		f.Add(data)
	}
	for _, text := range snapshots {
		f.Add([]byte(text))
	}
	f.Fuzz(func(t *testing.T, data []byte) { archivetest.Survives(t, bevy.Codec, data, archive.Env{}) })
}

// FuzzTable reaches past the base64 and the checksums that hide a table from FuzzDecode.
func FuzzTable(f *testing.F) {
	for format, data := range shipTables() {
		f.Add(format, data)
	}
	hull, _ := archive.NewSchema("Hull", archive.Component, 0, "#1={MaxHP float32, Crew []string, Next *#1}")
	f.Fuzz(func(t *testing.T, format string, data []byte) {
		env := archive.Env{ReadFile: func(string) ([]byte, error) { return data, nil }}
		archivetest.Survives(t, bevy.Codec, aurora("file://a."+format, "csv", nil), env)
		env.Schemas = []*archive.Schema{hull}
		archivetest.Survives(t, bevy.Codec, aurora("file://a."+format, "csv", nil), env)
	})
}
