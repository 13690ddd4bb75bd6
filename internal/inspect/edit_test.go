package inspect_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/cairn-ecs/cairn/internal/inspect"
	"github.com/cairn-ecs/cairn/internal/test/archivetest"
	"github.com/cairn-ecs/cairn/persist/archive"
)

func diff(t *testing.T, a, b *inspect.World) string {
	t.Helper()
	var lines []string
	err := inspect.Diff(t.Context(), a, b, func(c inspect.Change) bool {
		lines = append(lines, strings.Join(strings.Fields(fmt.Sprint(c.Kind, " ", c.Subject, " ", c.Path, " ", c.Old, " ", c.New)), " "))
		return true
	})
	return strings.Join(must(lines, err), "; ")
}

var recycled = archive.NewID(4, 2)

func TestSetChangesOneValueOfACopy(t *testing.T) {
	w := sample()
	for _, c := range []struct {
		id               archive.ID
		path, text, want string
	}{
		{recycled, "Health.HP", " 1e3 ", "changed 4v2 Health.HP 0 1000"},
		{2, "Name", "Z", `changed 2 Name "Zoë \"Z\"" "Z"`},
		{1, "Unit.State", "Idle", "changed 1 Unit.State Walking Idle"},
		{1, "Unit.Kind", "oak", "changed 1 Unit.Kind house oak"},
		{1, "Unit.Kind", `"barn"`, "changed 1 Unit.Kind house barn"},
		{1, `Unit.Skills["art"]`, "5", `changed 1 Unit.Skills["art"] -1 5`},
		{1, "Unit.Skills", `{"mining": 3, "x": 1}`, `removed 1 Unit.Skills["art"] -1; added 1 Unit.Skills["x"] 1`},
		{1, "Unit.Items", `[{"ID": 7, "Count": 3}, {"ID": 1, "Count": 1}]`, "changed 1 Unit.Items[0].Count 2 3; added 1 Unit.Items[1] {ID: 1, Count: 1}"},
		{2, "Unit.Items", "[]", "changed 2 Unit.Items nil []"},
		{1, "Unit.Weapon", `{"Fists": {}}`, "removed 1 Unit.Weapon.Sword {Edge: 0.7}; added 1 Unit.Weapon.Fists {}"},
		{1, "Likes[0].Target", "6", "changed 1 Likes[0].Target 2 4v2; changed 1 Likes[0].Value 0.5 -1; changed 1 Likes[1].Target 4v2 6; changed 1 Likes[1].Value -1 0.5"},
		{1, "Likes", "[]", "removed 1 Likes [{Target: 2, Value: 0.5}, {Target: 4v2, Value: -1}]"},
		{6, "ChildOf", "2", "added 6 ChildOf {Target: 2}"},
		{6, "Health", `{"HP": 1, "Max": 2}`, "added 6 Health {HP: 1, Max: 2}"},
		{0, "Odds.Seed", "18446744073709551614", "changed resource Odds.Seed 18446744073709551615 18446744073709551614"},
		{0, "Odds.Floats[0]", "0", "changed resource Odds.Floats[0] -0 0"},
		{0, "Odds.Floats[2]", "NaN", "changed resource Odds.Floats[2] NaN (bytes 070000000000f4ff) NaN (bytes 010000000000f87f)"},
		{2, "Move.X", "6", "changed command 2 Move.X -5 6"},
		{3, "Price.Gold", "0", "changed prefab house Price.Gold 120 0"},
	} {
		next, err := w.Set(c.id, c.path, c.text)
		if err != nil {
			t.Errorf("%s = %s: %v", c.path, c.text, err)
		} else if got := diff(t, w, next); got != c.want {
			t.Errorf("%s = %s:\n got %s\nwant %s", c.path, c.text, got, c.want)
		} else if next.Archive.Envelope.Lineage != 0 {
			t.Error("an edit still claims its place in a log")
		}
	}
	archivetest.Equal(t, w.Archive, archivetest.Sample())
}

func TestSetRefusesWhatDoesNotFit(t *testing.T) {
	w := sample()
	for _, c := range [][3]string{
		{"Unit.Items[0].Count", "65536", "65536 does not fit uint16, which holds 0 to 65535"},
		{"Unit.Items[0].Count", "1.5", "1.5 is not a whole number, as uint16 needs"},
		{"Position.X", "1,5", "write it with a decimal point"},
		{"Likes[0].Value", "1e39", "1e39 does not fit float32"},
		{"Unit.Kind", "hose", "the nearest is house; put a new key in double quotes"},
		{"Odds.On", "yes", `"yes" is neither true nor false`},
		{"Unit.Target", "x", `"x" is not an entity`},
		{"Position", `{"X": 1, "Z": 2}`, `"Z"`},
		{"Health.HP", "1", "1 has no Health.HP"},
		{"Unit.Items[1].ID", "1", "1 has no Unit.Items[1].ID"},
		{"Unit.Items.ID", "1", "Unit.Items[*].ID is not one value"},
		{"Likes[0].Target", "3", "must be alive, and 3 is not"},
		{"Likes[0].Target", "4v2", "two edges to 4v2"},
	} {
		if _, err := w.Set(1, c[0], c[1]); err == nil || !strings.Contains(err.Error(), c[2]) {
			t.Errorf("%s = %s: %v", c[0], c[1], err)
		}
	}
}

func TestComponentsAndEntitiesComeAndGo(t *testing.T) {
	w := sample()
	schema := func(name string) *archive.Schema { return must(w.Schema(name)) }
	spawned, id, err := w.Spawn()
	must(spawned, err)
	for want, next := range map[string]*inspect.World{
		"added 1 Health {HP: 0, Max: 0}": must(w.Add(1, schema("Health"))),
		"added 6 Burning {Left: 0}":      must(w.Add(6, schema("Burning"))),
		"removed 4v2 Dead {}":            must(w.Remove(recycled, schema("Dead"))),
		"removed 2 ChildOf {Target: 1}":  must(w.Remove(2, schema("ChildOf"))),
		"added 3v1":                      spawned,
		"removed 6; added 6v1":           must(respawn(must(w.Despawn(6)))),
		"removed 1 Likes[1] {Target: 4v2, Value: -1}; removed 4v2; removed 4v2 Dead {}; removed 4v2 Health {HP: 0, Max: 10}; " +
			"removed 4v2 Position {X: -3, Y: 1e-09}; removed 4v2 Burning {Left: 3}": must(w.Despawn(recycled)),
	} {
		if got := diff(t, w, next); got != want {
			t.Errorf("\n got %s\nwant %s", got, want)
		}
	}
	if id != archive.NewID(3, 1) {
		t.Errorf("spawned %s", id)
	}
	for want, try := range map[string]func() (*inspect.World, error){
		"1 already has Name":    func() (*inspect.World, error) { return w.Add(1, schema("Name")) },
		"needs a target":        func() (*inspect.World, error) { return w.Add(6, schema("Likes")) },
		"entity 4 is not alive": func() (*inspect.World, error) { return w.Add(4, schema("Name")) },
		"6 has no Name":         func() (*inspect.World, error) { return w.Remove(6, schema("Name")) },
		"entity 3 is not alive": func() (*inspect.World, error) { return w.Despawn(3) },
	} {
		if _, err := try(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
	archivetest.Equal(t, w.Archive, archivetest.Sample())
}

func respawn(w *inspect.World) (*inspect.World, error) {
	w, _, err := w.Spawn()
	return w, err
}

func TestSettingAValueToItsOwnTextChangesNothing(t *testing.T) {
	for seed := range uint64(25) {
		w := inspect.NewWorld(archivetest.Random(seed))
		eachNode(w, func(id archive.ID, _ *archive.Schema, n inspect.Node) {
			if shown := w.Text(n, 0); shown == "NaN" || !utf8.ValidString(shown) {
				return
			}
			next, err := w.Set(id, n.Path, w.EditText(n))
			if err != nil {
				t.Fatalf("seed %d: %s = %s: %v", seed, n.Path, w.EditText(n), err)
			}
			if got := diff(t, w, next); got != "" {
				t.Fatalf("seed %d: %s = %s: %s", seed, n.Path, w.EditText(n), got)
			}
		})
	}
}

func TestAnyWorldCanBeTakenApart(t *testing.T) {
	for seed := range uint64(60) {
		first := inspect.NewWorld(archivetest.Random(seed))
		w := first
		for _, id := range must(w.Query(t.Context(), "")) {
			for _, cell := range w.Index().Cells(nil, id) {
				if w = must(w.Remove(id, cell.Schema)); cell.Schema.Role != archive.Relation {
					w = must(w.Add(id, cell.Schema))
				}
			}
			w = must(w.Despawn(id))
		}
		if w.Archive.Len() != 0 {
			t.Fatalf("seed %d: %d entities are left", seed, w.Archive.Len())
		}
		archivetest.Equal(t, first.Archive, archivetest.Random(seed))
	}
}

func TestAWorldThatNeedsARaisedDepthCanBeEdited(t *testing.T) {
	depth := 2 * archive.Limits{}.WithDefaults().Depth
	chain := must(archive.NewSchema("Chain", archive.Component, 0, "#1={Next *#1}"))
	column := archive.Column{Schema: chain}
	column.Append([]byte(strings.Repeat("\x01", depth) + "\x00"))
	a := &archive.Archive{Schemas: []*archive.Schema{chain}}
	a.Tables = []*archive.Table{{Role: archive.Component, IDs: []archive.ID{1}, Columns: []archive.Column{column}}}
	if err := a.Validate(archive.Env{}); !errors.Is(err, archive.ErrLimit) {
		t.Fatalf("the usual limits gave %v", err)
	}
	if _, id, err := inspect.NewWorld(a).Spawn(); id != 2 || err != nil {
		t.Errorf("got the entity %s, and %v", id, err)
	}
}
