package inspect_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/cairn-ecs/cairn/ecs"
	"github.com/cairn-ecs/cairn/internal/inspect"
	"github.com/cairn-ecs/cairn/internal/slot"
	"github.com/cairn-ecs/cairn/persist"
	"github.com/cairn-ecs/cairn/persist/archive"
	"github.com/cairn-ecs/cairn/store/mem"
)

func TestATimeIsOneValueThatSortsAndCompares(t *testing.T) {
	type Calf struct {
		Born time.Time
		Legs int
	}
	game, saves := ecs.NewWorld(), mem.New()
	calves := ecs.Register[Calf](game)
	noon := time.Date(2030, 1, 31, 12, 0, 0, 0, time.UTC)
	for _, born := range []time.Time{noon.Add(time.Millisecond), noon.In(time.FixedZone("", 2*3600)), {}} {
		game.Spawn(calves.With(Calf{born, 4}))
	}
	if err := persist.Save(t.Context(), game, saves, "farm"); err != nil {
		t.Fatal(err)
	}
	w := must(inspect.FromStore(saves, nil, "farm", slot.Formats{}).Open(t.Context()))
	born := must(w.Path("Calf.Born"))
	ids, fields := []archive.ID{1, 2, 3}, w.Fields(born.Schema)
	if err := born.Sort(t.Context(), ids, false); err != nil || list(ids) != "3 2 1" || fmt.Sprint(fields) != "[Calf.Born Calf.Legs]" {
		t.Errorf("sorted as %v, %v, with the fields %v", ids, err, fields)
	}
	for id, want := range map[archive.ID]string{1: "2030-01-31T12:00:00.001Z", 2: "2030-01-31T14:00:00+02:00", 3: "0001-01-01T00:00:00Z"} {
		if got, _ := born.Text(id, 0); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
	for query, want := range map[string]string{
		`Calf.Born == "2030-01-31T12:00:00Z"`: "2", `Calf.Born > "2030-01-31T13:00:00+01:00"`: "1", `"1969-01-01" > Calf.Born`: "3", "Calf.Born.Offset > 0": "2",
	} {
		if ids, err := w.Query(t.Context(), query); err != nil || list(ids) != want {
			t.Errorf("%s: [%s], %v; want [%s]", query, list(ids), err, want)
		}
	}
	if _, err := w.Query(t.Context(), "Calf.Born > 2030"); err == nil || !strings.Contains(err.Error(), "is a time; write one in quotes") {
		t.Errorf("got %v", err)
	}
}

func TestATimeThatNoDateShowsExactlyKeepsItsFields(t *testing.T) {
	const layout = `{"Unix": %d, "Nanos": %d, "Location": "Europe/Paris", "Zone": "CET", "Offset": %d}`
	w := column("{Unix int64, Nanos uint32, Location string, Zone string, Offset int32}",
		fmt.Sprintf(layout, 0, 0, 3600), fmt.Sprintf(layout, int64(1)<<40, 0, 0), fmt.Sprintf(layout, 0, int(2e9), 0), fmt.Sprintf(layout, 0, 0, 561))
	for id, want := range map[archive.ID]string{1: "1970-01-01T01:00:00+01:00[Europe/Paris]", 2: "Unix: 1099511627776", 3: "Nanos: 2000000000", 4: "Offset: 561"} {
		if got, _ := must(w.Path("V")).Text(id, 0); !strings.Contains(got, want) {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
