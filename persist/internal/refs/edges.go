package refs

import (
	"slices"

	"github.com/cairn-ecs/cairn/internal/data/entities"
	"github.com/cairn-ecs/cairn/persist/archive"
	"github.com/cairn-ecs/cairn/persist/internal/binding"
)

// Mend returns a valid archive as a world can load it, since a world checks no edge itself. It removes the edges to the
// dead, which [Dangling] lists, and those that no world can hold, which it lists as cut. It leaves alone the
// relations that the game does not know, and does not change a.
func Mend(b *binding.Binding, a *archive.Archive) (mended *archive.Archive, cut []Reference) {
	known := func(t *archive.Table) bool { return isKnownRelation(b, t) }
	if !slices.ContainsFunc(a.Tables, known) {
		return a, nil
	}
	var living liveness
	living.read(a)
	a, cut = cutImpossible(b, a)
	return mendEdges(a, known, living.alive), cut
}

func isRelation(t *archive.Table) bool { return t.Role == archive.Relation }

func isKnownRelation(b *binding.Binding, t *archive.Table) bool {
	return isRelation(t) && b.Known(t.Columns[0].Schema.Name) != nil
}

// mendEdges returns a copy of a in which the chosen relations are as a world keeps them: each row has edges, to
// living targets, in the order of their indices.
func mendEdges(a *archive.Archive, chosen func(*archive.Table) bool, alive func(archive.ID) bool) *archive.Archive {
	mended := *a
	mended.Tables = make([]*archive.Table, 0, len(a.Tables))
	for _, t := range a.Tables {
		if chosen(t) {
			t, _ = entities.MendEdges(t, alive, archive.Env{})
		}
		if len(t.IDs) > 0 {
			mended.Tables = append(mended.Tables, t)
		}
	}
	return &mended
}
