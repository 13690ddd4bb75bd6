package inspect_test

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"github.com/cairn-ecs/cairn/ecs"
	"github.com/cairn-ecs/cairn/internal/inspect"
	"github.com/cairn-ecs/cairn/internal/inspect/formats"
	"github.com/cairn-ecs/cairn/persist"
	"github.com/cairn-ecs/cairn/store/mem"
)

func TestASearchKnowsTheNamesOfEveryMoment(t *testing.T) {
	type (
		Kind  struct{ Prefab ecs.Prefab }
		Stock map[ecs.Prefab]int
		Mood  uint8
		Old   struct{ N int }
		New   struct{ N int }
	)
	saves := mem.New()
	// Each release of the game replaces the save of the one before, at a tick of its own.
	release := func(tick int, key, mood string, extra func(*ecs.World) ecs.Part) {
		w := ecs.NewWorld()
		persist.Enum(w, persist.Member(mood, Mood(0)))
		prefab := w.Prefabs().Define(key)
		w.Spawn(ecs.Register[Kind](w).With(Kind{prefab}), ecs.Register[Stock](w).With(Stock{prefab: 3}), ecs.Register[Mood](w).With(0), extra(w))
		for range tick {
			w.Update(1)
		}
		must(w, persist.Save(context.Background(), w, saves, "w.cairn"))
	}
	release(1, "hut", "Glad", func(w *ecs.World) ecs.Part { return ecs.Register[Old](w).With(Old{1}) })
	release(2, "house", "Happy", func(w *ecs.World) ecs.Part { return ecs.Register[New](w).With(New{1}) })
	h := must(inspect.FromStore(saves, nil, "w.cairn", formats.Light()).History(t.Context()))

	for query, want := range map[string]string{
		`Kind == "hut"`: "tick 1", `Kind == "house"`: "tick 2", `Kind != "house"`: "tick 1", `Kind != "hut"`: "tick 2",
		`Kind == "hut" && Kind == "house"`: "never", `Kind == "house" || Old.N > 0`: "tick 1",
		`Stock["hut"] == 3`: "tick 1", "Mood == Glad": "tick 1", "Mood != Happy": "tick 1",
		"Old": "tick 1", "!Old": "tick 2", "!New": "tick 1", "New.N != 5": "tick 2",
		`Kind == "hose"`: `no prefab "hose"; the nearest is house`, "!Nwe": "nothing named Nwe", "Old && Mood == Sad": "no member Sad",
	} {
		got := "never"
		if i, _, err := h.First(t.Context(), query); err != nil {
			got = err.Error()
		} else if i >= 0 {
			got = fmt.Sprint("tick ", h.Commits[i].Tick)
		}
		if !strings.Contains(got, want) {
			t.Errorf("%s: %s, want %s", query, got, want)
		}
	}
}

func TestAFieldOfAnInnerStructIsPromotedAsInGo(t *testing.T) {
	w := column("#1={Point {X int32, Y int32, Deep {X int32, Z int32}}, Size *{Y int32, W int32}, Next *#1}",
		`{"Point": {"X": 6, "Y": 0, "Deep": {"X": 0, "Z": 1}}, "Size": null, "Next": null}`,
		`{"Point": {"X": 0, "Y": 0, "Deep": {"X": 9, "Z": 0}}, "Size": {"Y": 0, "W": 2}, "Next": null}`)
	for query, want := range map[string]string{
		"V.X > 5": "1", "V.Z == 1": "1", "V.Deep.X > 5": "2", "V.W == 2": "2",
		"V.Y > 0": "V.Y is ambiguous; write V.Point.Y or V.Size.Y", "V.Pont > 0": "V has no field Pont; the nearest is Point",
	} {
		ids, err := w.Query(t.Context(), query)
		got := list(ids)
		if err != nil {
			got = err.Error()
		}
		if got != want {
			t.Errorf("%s: %s, want %s", query, got, want)
		}
	}
	if got, _ := must(must(w.Set(2, "V.X", "7")).Path("V.Point.X")).Text(2, 0); got != "7" {
		t.Errorf("setting V.X made V.Point.X %s", got)
	}
}

func TestTheTablesOfAManifestAreNotSaves(t *testing.T) {
	files := []inspect.File{
		{Name: "a/cairn.toml", Data: []byte(`file = "tables/units.msgpack"`)},
		{Name: "a/tables/units.msgpack"}, {Name: "a/tables/trees.csv"}, {Name: "a/rocks.parquet"}, {Name: "a/old.msgpack"},
	}
	if got := fmt.Sprint(inspect.Saves(files)); got != "[a/cairn.toml a/old.msgpack]" {
		t.Errorf("got %s", got)
	}
}
