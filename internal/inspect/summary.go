package inspect

import (
	"cmp"
	"slices"

	"github.com/cairn-ecs/cairn/persist/archive"
)

// A Summary says what a world is, and what takes its space.
type Summary struct {
	Game        string
	GameVersion int
	Tick        uint64
	Label       string
	Time        int64 // of the last commit, in milliseconds since 1970; 0 if unknown
	Format      string
	Entities    int
	Free        int     // indices that wait to be used again
	Bytes       int     // of all rows and IDs, as in memory
	Components  []Usage // of every schema, the largest first
}

// A Usage counts the rows of one schema.
type Usage struct {
	Schema *archive.Schema
	Short  string
	Count  int
	Bytes  int // of the values alone
}

// Summary looks at no row, so it is quick on any world.
func (w *World) Summary() Summary {
	a := w.Archive
	sum := Summary{
		Game: a.Game, GameVersion: a.GameVersion, Tick: a.Tick, Label: a.Envelope.Label, Time: a.Envelope.Time,
		Format: w.Format, Entities: a.Len(), Free: w.indices() - 1 - a.Len(), Bytes: a.Size(),
	}
	for _, s := range a.Schemas {
		sum.Components = append(sum.Components, Usage{Schema: s, Short: w.Name(s)})
	}
	for _, t := range a.Tables {
		for _, c := range t.Columns {
			i, _ := a.SchemaIndex(c.Schema.Name)
			sum.Components[i].Count += len(t.IDs)
			sum.Components[i].Bytes += len(c.Data)
		}
	}
	slices.SortStableFunc(sum.Components, func(x, y Usage) int { return cmp.Or(y.Bytes-x.Bytes, y.Count-x.Count) })
	return sum
}

// Present returns the schemas that any of the entities has, the commonest first.
func (w *World) Present(ids []archive.ID) []*archive.Schema {
	chosen := newSet(w.indices())
	for _, id := range ids {
		if int64(id.Index()) < int64(len(chosen))*64 {
			chosen.add(id)
		}
	}
	counts := map[*archive.Schema]int{}
	for _, t := range w.Archive.Tables {
		if !t.Role.OnEntities() {
			continue
		}
		n := 0
		for _, id := range t.IDs {
			if chosen.has(id) {
				n++
			}
		}
		for _, c := range t.Columns {
			counts[c.Schema] += n
		}
	}
	present := slices.DeleteFunc(slices.Clone(w.Archive.Schemas), func(s *archive.Schema) bool { return counts[s] == 0 })
	slices.SortStableFunc(present, func(x, y *archive.Schema) int { return counts[y] - counts[x] })
	return present
}
