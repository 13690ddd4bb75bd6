package inspect_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/cairn-ecs/cairn/internal/data/entities"
	"github.com/cairn-ecs/cairn/internal/encoding/jsonvalue"
	"github.com/cairn-ecs/cairn/internal/inspect"
	"github.com/cairn-ecs/cairn/internal/test/archivetest"
	"github.com/cairn-ecs/cairn/persist/archive"
)

func sample() *inspect.World { return inspect.NewWorld(archivetest.Sample()) }

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// column returns a world whose entities, from 1 up, have a component V with the given JSON values.
func column(expr string, values ...string) *inspect.World {
	return table(archive.Component, "V", expr, values...)
}

// table is column for any name and role. An empty value makes an entity without one.
func table(role archive.Role, name, expr string, values ...string) *inspect.World {
	s := must(archive.NewSchema(name, role, 0, expr))
	var b entities.Builder
	var d jsonvalue.Decoder
	for i, text := range values {
		if text == "" {
			b.Spawn(archive.ID(i + 1))
		} else {
			b.Spawn(archive.ID(i+1), entities.Cell{Schema: s, Row: must(d.Parse(nil, s.Type, []byte(text)))})
		}
	}
	a := &archive.Archive{Schemas: []*archive.Schema{s}, Prefabs: d.Prefabs}
	return inspect.NewWorld(must(a, b.Finish(a, archive.Env{})))
}

func list(ids []archive.ID) string { return strings.Trim(fmt.Sprint(ids), "[]") }

// eachNode visits every value of a world, at every depth.
func eachNode(w *inspect.World, visit func(id archive.ID, s *archive.Schema, n inspect.Node)) {
	for _, t := range w.Archive.Tables {
		for _, c := range t.Columns {
			for _, id := range t.IDs {
				var walk func(inspect.Node)
				walk = func(n inspect.Node) {
					visit(id, c.Schema, n)
					for child := range w.Children(n) {
						walk(child)
					}
				}
				root, _ := w.Root(id, c.Schema)
				walk(root)
			}
		}
	}
}

func TestSummaryCountsEachSchema(t *testing.T) {
	sum := sample().Summary()
	if sum.Game != "sample" || sum.GameVersion != 3 || sum.Tick != 600 || sum.Entities != 4 || sum.Free != 2 || sum.Label != "Day 12" {
		t.Errorf("%+v", sum)
	}
	got := map[string][2]int{}
	for _, u := range sum.Components {
		got[u.Short] = [2]int{u.Count, u.Bytes}
	}
	for name, want := range map[string][2]int{"Position": {3, 48}, "Dead": {1, 0}, "Burning": {2, 4}, "Unused": {0, 0}, "Name": {2, 13}} {
		if got[name] != want {
			t.Errorf("%s: %v, want %v", name, got[name], want)
		}
	}
	if !slices.IsSortedFunc(sum.Components, func(a, b inspect.Usage) int { return b.Bytes - a.Bytes }) {
		t.Error("the largest is not first")
	}
}

func TestNamesAreTheShortestThatMeanOneSchema(t *testing.T) {
	want := map[string]string{
		"a.com/x/stats.Health": "x/stats.Health", "a.com/y/stats.Health": "y/stats.Health", "a.com/mod.Health": "mod.Health",
		"a.com/g.Box[a.com/g.Item]": "`Box[a.com/g.Item]`", "a.com/g.Item": "Item", "bevy::ui::Node": "Node",
		"id": "`id`", "two words": "`two words`", "9lives": "`9lives`", "Pos": "`Pos`", "Pos.X": "X", "g.Pos": "g.Pos", "tick`s": "`tick``s`",
	}
	a := &archive.Archive{}
	for name := range want {
		a.Schemas = append(a.Schemas, must(archive.NewSchema(name, archive.Component, 0, "{X int8}")))
	}
	a.Sort()
	w := inspect.NewWorld(a)
	for _, s := range a.Schemas {
		if w.Name(s) != want[s.Name] {
			t.Errorf("%s goes by %s, want %s", s.Name, w.Name(s), want[s.Name])
		}
		if must(w.Path(w.Name(s)+".X")).Schema != s || must(w.Schema(w.Name(s))) != s || must(w.Schema(s.Name)) != s {
			t.Errorf("%s is not found again", s.Name)
		}
	}
	const ambiguous = "Health is ambiguous; write one of mod.Health, x/stats.Health, y/stats.Health"
	if _, err := w.Path("Health.X"); err == nil || err.Error() != ambiguous {
		t.Errorf("got %v", err)
	}
}

func TestTextShowsValuesExactly(t *testing.T) {
	w := sample()
	for path, want := range map[string]string{
		"Name": "Ada", "Position": "{X: 1.5, Y: 2}", "Likes": "[{Target: 2, Value: 0.5}, {Target: 4v2, Value: -1}]",
		"Likes.Target": "[2, 4v2]", "len(Unit.Skills)": "2", "Unit.Weapon.Sword.Edge": "0.7",
		"Unit":      `{State: Walking, Kind: house, Target: 4v2, Items: [{ID: 7, Count: 2}], Skills: {"art": -1, "mining": 3}, Weapon: Sword({Edge: 0.7})}`,
		"Odds.Seed": "18446744073709551615", "Odds.Debt": "-9007199254740993", "Odds.Floats": "[-0, NaN, NaN, -Inf]",
		"Odds.Large": "(0.5-4i)", "Odds.Small.Imag": "2", "Odds.Grid": "{[1, -1]: true}", "Odds.Chain": "{Next: {Next: nil}}",
	} {
		p := must(w.Path(path))
		quick, _ := p.AppendText(nil, 1, 0)
		if got, ok := p.Text(1, 0); got != want || !ok || string(quick) != want {
			t.Errorf("%s is %s and %s, want %s", path, got, quick, want)
		}
	}
	if got, _ := must(w.Path("Name")).Text(2, 3); got != "Zo…" {
		t.Errorf("cut to %q", got)
	}
}

func TestThePathOfEveryNodeLeadsBackToIt(t *testing.T) {
	for seed := range uint64(150) {
		w := inspect.NewWorld(archivetest.Random(seed))
		eachNode(w, func(id archive.ID, _ *archive.Schema, n inspect.Node) {
			p, err := w.Path(n.Path)
			if err != nil {
				t.Fatalf("seed %d: %s: %v", seed, n.Path, err)
			}
			if got, ok := p.Get(id); !ok || got.Type != n.Type || !slices.Equal(got.Data, n.Data) || p.String() != n.Path {
				t.Fatalf("seed %d: %s of %s leads to %s: %v, want %v", seed, n.Path, id, p, got.Data, n.Data)
			}
			if short := w.Text(n, 10); len(short) > 10+len("…") {
				t.Fatalf("seed %d: %q is not cut", seed, short)
			}
		})
	}
}

func TestCSVKeepsTextAndDigitsFromASpreadsheet(t *testing.T) {
	w := column("{N uint64, S string}", `{"N": 18446744073709551615, "S": "=1+1"}`, "", `{"N": 7, "S": "a,b"}`)
	var out strings.Builder
	if err := w.WriteCSV(t.Context(), &out, []archive.ID{1, 2, 3}, w.Fields(w.Archive.Schemas[0])); err != nil {
		t.Fatal(err)
	}
	if want := "id,V.N,V.S\n1,'18446744073709551615,'=1+1\n2,,\n3,7,\"a,b\"\n"; out.String() != want {
		t.Errorf("got %q", out.String())
	}
}

func TestCSVWritesWhatAPointerLeadsToAsItIs(t *testing.T) {
	w := column("{Pos *int32, Step *float64, Side *string, Note string}",
		`{"Pos": -1, "Step": 1.5, "Side": "hv", "Note": ""}`, `{"Pos": null, "Step": null, "Side": null, "Note": "=1"}`)
	var out strings.Builder
	if err := w.WriteCSV(t.Context(), &out, []archive.ID{1, 2}, w.Fields(w.Archive.Schemas[0])); err != nil {
		t.Fatal(err)
	}
	if want := "id,V.Pos,V.Step,V.Side,V.Note\n1,-1,1.5,hv,\"\"\n2,,,,'=1\n"; out.String() != want {
		t.Errorf("got\n%s\nwant\n%s", &out, want)
	}
}
