package refs

import (
	"github.com/cairn-ecs/cairn/internal/data/entities"
	"github.com/cairn-ecs/cairn/persist/archive"
)

// mendEdges returns a copy of a in which relations are as a world keeps them: each row has edges, to
// living targets, in the order of their indices. The world mends only the relations that it knows.
func mendEdges(a *archive.Archive, alive func(archive.ID) bool) *archive.Archive {
	mended := *a
	mended.Tables = make([]*archive.Table, 0, len(a.Tables))
	for _, t := range a.Tables {
		if t.Role == archive.Relation {
			t, _ = entities.MendEdges(t, alive, archive.Env{})
		}
		if len(t.IDs) > 0 {
			mended.Tables = append(mended.Tables, t)
		}
	}
	return &mended
}
