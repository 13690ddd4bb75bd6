package inspect_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/cairn-ecs/cairn/internal/inspect"
	"github.com/cairn-ecs/cairn/internal/test/archivetest"
	"github.com/cairn-ecs/cairn/persist/archive"
)

func TestDiffSeesAllThatAGameWould(t *testing.T) {
	for want, change := range map[string]func(a *archive.Archive){
		"": func(a *archive.Archive) { a.Envelope = archive.Envelope{}; a.Prefabs = append(a.Prefabs, "spare") },
		`changed world game "sample" "x"; changed world tick 600 601`:  func(a *archive.Archive) { a.Game, a.Tick = "x", 601 },
		"removed schema example.com/game.Unused component v0 {N int8}": func(a *archive.Archive) { a.Schemas = a.Schemas[:len(a.Schemas)-1] },
		"changed world next entities [3v1 5v1] [5v1 3v1]":              func(a *archive.Archive) { slices.Reverse(a.Tables[len(a.Tables)-1].IDs) },
		"added prefab barn Price {Gold: 120}; removed prefab house Price {Gold: 120}; changed 1 Unit.Kind house barn": func(a *archive.Archive) {
			a.Prefabs[2] = "barn"
		},
	} {
		a := archivetest.Sample()
		change(a)
		if got := diff(t, sample(), inspect.NewWorld(a)); got != want {
			t.Errorf("\n got %s\nwant %s", got, want)
		}
	}
	a, b := column("{}", "{}", "{}", "{}"), column("{}", "{}", "{}", "{}")
	slices.Reverse(b.Archive.Tables[0].IDs[1:])
	if got := diff(t, a, b); got != "changed world order of component table [V] [… 2 3] [… 3 2]" {
		t.Error(got)
	}
}

func TestDiffMatchesFieldsByNameAcrossReleases(t *testing.T) {
	a := column("{A int8, B uint8(X=0, Y=1), C bool}", `{"A": 1, "B": "Y", "C": true}`)
	b := column("{B uint8(Y=0), A int64, D string}", `{"A": 2, "B": "Y", "D": ""}`)
	if got := diff(t, a, b); !strings.HasSuffix(got, `}; changed 1 V.A 1 2; removed 1 V.C true; added 1 V.D ""`) || !strings.HasPrefix(got, "changed schema V") {
		t.Error(got)
	}
}

func TestDiffNoticesAnyChangedByte(t *testing.T) {
	random, tried := rand.New(rand.NewPCG(5, 6)), 0
	for seed := range uint64(150) {
		w := inspect.NewWorld(archivetest.Random(seed))
		if got := diff(t, w, inspect.NewWorld(archivetest.Random(seed))); got != "" {
			t.Fatalf("seed %d differs from itself: %s", seed, got)
		}
		if diff(t, w, inspect.NewWorld(archivetest.Random(seed+1))) == "" {
			t.Fatalf("seed %d equals the next", seed)
		}
		for i, table := range w.Archive.Tables {
			for j, c := range table.Columns {
				if len(c.Data) == 0 {
					continue
				}
				a := w.Archive.Clone()
				a.Tables[i].Columns[j].Data[random.IntN(len(c.Data))] ^= 1 << random.IntN(8)
				if a.Validate(archive.Env{}) != nil {
					continue
				}
				changed := inspect.NewWorld(a)
				must(changed.Suspects(t.Context(), 100))
				if tried++; diff(t, w, changed) == "" {
					t.Fatalf("seed %d: a change in %s goes unseen", seed, c.Schema.Name)
				}
			}
		}
	}
	if tried < 200 {
		t.Errorf("only %d changes were valid", tried)
	}
}

func suspects(t *testing.T, w *inspect.World, limit int) string {
	t.Helper()
	found := must(w.Suspects(t.Context(), limit))
	var lines []string
	for _, s := range found.List {
		lines = append(lines, fmt.Sprint(w.Subject(s.Schema.Role, s.ID), " ", s.Path, " ", s.Text))
	}
	return strings.Join(append(lines, fmt.Sprint(found.Counts)), "; ")
}

func TestSuspectsAreListedAndCounted(t *testing.T) {
	broken := table(archive.Relation, "R", "[]{Target entity}", `[{"Target": "2"}, {"Target": "3"}]`, `[{"Target": "1"}]`, `[{"Target": "1"}]`)
	rows := &broken.Archive.Tables[1].Columns[0]
	rows.Row(0)[9], rows.Row(1)[1], rows.Row(2)[1] = 2, 9, 0

	lacking := sample()
	marks := must(archive.NewSchema("cairn.MissingPrefab", archive.PrefabState, 0, "{}"))
	lacking.Archive.Schemas = append(lacking.Archive.Schemas, marks)
	lacking.Archive.Tables = append(lacking.Archive.Tables, &archive.Table{Role: marks.Role, IDs: []archive.ID{3}, Columns: []archive.Column{{Schema: marks}}})
	lacking.Archive.Sort()

	for want, w := range map[string]*inspect.World{
		"2 Unit.Target refers to 3, which is not alive; 1 Unit.Kind is house, which the game's catalogue lacked; " +
			"resource Odds.Floats[1] is NaN; resource Odds.Floats[2] is NaN; map[dangling:1 missing-prefab:1 not-finite:3]": lacking,
		"2 V.Y is +Inf; map[not-finite:1]": column("{X float32, Y float32}", `{"X": 3e38, "Y": 0}`, `{"X": 0, "Y": "Infinity"}`),
		"1 V.X is NaN; map[not-finite:1]":  column("{X float64}", `{"X": "NaN"}`),
		"map[]":                            column("{X float64, E entity}", `{"X": 1e308, "E": null}`, `{"X": 0, "E": "1"}`),
		"1 V[1v1] refers to 1v1, which is not alive; map[dangling:1]":                                      column("map[entity]bool", `{"1": true, "1v1": true}`),
		"2 Parent makes the entity its own ancestor; map[bad-relation:1]":                                  table(archive.Relation, "cairn.Parent", "{Target entity}", `{"Target": "2"}`, `{"Target": "3"}`, `{"Target": "2"}`, `{"Target": "5"}`, ""),
		"1 R has its edge to 2 twice or out of order; 3 R has an edge with no target; map[bad-relation:3]": broken,
	} {
		if got := suspects(t, w, 2); got != want {
			t.Errorf("\n got %s\nwant %s", got, want)
		}
	}
}

func TestReferrersFollowReferencesAndEdgesBackwards(t *testing.T) {
	var got []string
	found, total, err := sample().Referrers(t.Context(), recycled, 10)
	for _, r := range must(found, err) {
		got = append(got, r.ID.String()+" "+r.Path)
	}
	if !slices.Equal(got, []string{"1 Unit.Target", "1 Likes[1].Target"}) || total != 2 {
		t.Error(got, total)
	}
	if found, total, _ := sample().Referrers(t.Context(), 1, 1); len(found) != 1 || total != 2 {
		t.Error(found, total)
	}
}
