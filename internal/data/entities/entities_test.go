package entities_test

import (
	"slices"
	"testing"

	"github.com/cairn-ecs/cairn/internal/data/encoded"
	"github.com/cairn-ecs/cairn/internal/data/entities"
	"github.com/cairn-ecs/cairn/internal/test/archivetest"
	"github.com/cairn-ecs/cairn/persist/archive"
)

func TestAnIndexFindsExactlyTheRowsOfEachEntity(t *testing.T) {
	for seed := range uint64(100) {
		a := archivetest.Random(seed)
		want := map[archive.ID][]string{}
		for _, table := range a.Tables {
			for row, id := range table.IDs {
				for _, c := range table.Columns {
					if table.Role.OnEntities() {
						want[id] = append(want[id], c.Schema.Name+string(c.Row(row)))
					}
				}
			}
		}
		index, living := entities.NewIndex(a), 0
		for i := range index.Top() + 2 {
			var got []string
			id := index.At(i)
			for _, c := range index.Cells(nil, id) {
				got = append(got, c.Schema.Name+string(c.Row))
			}
			if !slices.Equal(got, want[id]) || index.Alive(id+1<<32) {
				t.Fatalf("seed %d, entity %s: got %q, want %q", seed, id, got, want[id])
			}
			if id != 0 {
				living++
			}
		}
		if living != a.Len() {
			t.Fatalf("seed %d: found %d of %d entities", seed, living, a.Len())
		}
	}
}

func TestSettlingLeavesASoundArchiveAlone(t *testing.T) {
	for seed := range uint64(100) {
		a := archivetest.Random(seed)
		var b entities.Builder
		for _, table := range a.Tables {
			for row, id := range table.IDs {
				var cells []entities.Cell
				for _, c := range table.Columns {
					cells = append(cells, entities.Cell{Schema: c.Schema, Row: c.Row(row)})
				}
				switch table.Role {
				case archive.Component:
					b.Spawn(id, cells...)
				case archive.Free:
					b.Free(id)
				default:
					b.Add(id, cells[0])
				}
			}
		}
		if err := b.Finish(a, archive.Env{}); err != nil {
			t.Fatal(err)
		}
		archivetest.Equal(t, a, archivetest.Random(seed))
	}
}

// without rebuilds a with no rows for the entities that drop picks, and returns those.
func without(t *testing.T, a *archive.Archive, drop func(archive.ID) bool) (removed []archive.ID) {
	var b entities.Builder
	index := entities.NewIndex(a)
	for i := range index.Top() {
		if id := index.At(i + 1); id != 0 && drop(id) {
			removed = append(removed, id)
		} else if id != 0 {
			b.Spawn(id, index.Cells(nil, id)...)
		}
	}
	b.Reserve(index.Top())
	if err := b.Finish(a, archive.Env{}); err != nil {
		t.Fatal(err)
	}
	return removed
}

func TestARemovedEntityHasNoEdgesAndIsNeverSpawnedAgainWhileReferredTo(t *testing.T) {
	references := 0
	for seed := range uint64(200) {
		a := archivetest.Random(seed)
		removed := without(t, a, func(id archive.ID) bool { return id.Index()%3 == 0 && id.Generation() < 10 })
		for _, table := range a.Tables {
			visit := encoded.Remapper{Kind: archive.Entity, To: func(ref uint64) uint64 {
				if slices.Contains(removed, archive.ID(ref)) {
					references++
					free := a.Tables[len(a.Tables)-1].IDs
					if i := slices.IndexFunc(free, func(id archive.ID) bool { return id.Index() == uint32(ref) }); i < 0 || uint64(free[i]) <= ref {
						t.Fatalf("seed %d: with the free list %v, %s would come back", seed, free, archive.ID(ref))
					}
				}
				return ref
			}}
			for i := range table.Columns {
				visit.Column(&table.Columns[i], len(table.IDs))
			}
			for row := 0; table.Role == archive.Relation && row < len(table.IDs); row++ {
				v := archivetest.Decode(table.Columns[0].Schema.Type, table.Columns[0].Row(row))
				edges := []archivetest.Value{v}
				if v.Type.Kind == archive.Slice {
					edges = v.Elems
				}
				if len(edges) == 0 || slices.ContainsFunc(edges, func(e archivetest.Value) bool { return slices.Contains(removed, archive.ID(e.Elems[0].Bits)) }) {
					t.Fatalf("seed %d: %s has an empty row, or an edge to one of %v", seed, table, removed)
				}
			}
		}
	}
	if references == 0 {
		t.Error("nothing referred to a removed entity")
	}
}
