package refs

import (
	"github.com/cairn-ecs/cairn/internal/data/entities"
	"github.com/cairn-ecs/cairn/internal/storage"
	"github.com/cairn-ecs/cairn/persist/archive"
	"github.com/cairn-ecs/cairn/persist/internal/binding"
)

// Impossible returns the edges of the game's relations that a world cannot hold and so removes, as an
// edited save may have: one with no target, a second to one target, and one in each cycle of parents.
func Impossible(b *binding.Binding, a *archive.Archive) (found []Reference) {
	var edges []entities.Edge
	for _, t := range a.Tables {
		if t.Role != archive.Relation || b.Known(t.Columns[0].Schema.Name) == nil {
			continue
		}
		c := &t.Columns[0]
		for row, id := range t.IDs {
			edges = entities.SplitEdges(edges[:0], c.Schema, c.Row(row))
			for _, target := range surplus(edges) {
				found = append(found, reference(c, id, target))
			}
		}
		if c.Schema.Name == parent {
			var f forest
			f.add(t)
			for _, id := range f.cycles() {
				found = append(found, reference(c, id, f[id.Index()].parent))
			}
		}
	}
	return found
}

// surplus returns the targets of one source that are none, or that it has already.
func surplus(edges []entities.Edge) (targets []archive.ID) {
	rising, last := true, uint32(0)
	for _, e := range edges {
		rising = rising && e.Target().Index() > last
		last = e.Target().Index()
	}
	if rising {
		return nil
	}
	seen := map[archive.ID]bool{0: true}
	for _, e := range edges {
		if seen[e.Target()] {
			targets = append(targets, e.Target())
		}
		seen[e.Target()] = true
	}
	return targets
}

// A forest has the edge to its parent of each child, by the child's index.
type forest []struct{ child, parent archive.ID }

func (f *forest) set(child, parent archive.ID) {
	i := int(child.Index())
	*f = append(*f, make(forest, max(i+1-len(*f), 0))...)
	(*f)[i].child = child
	(*f)[i].parent = parent
}

func (f forest) hasParent(id archive.ID) bool {
	return id != 0 && uint(id.Index()) < uint(len(f)) && f[id.Index()].child == id
}

func (f *forest) add(t *archive.Table) {
	for row, child := range t.IDs {
		f.set(child, entities.Edge(t.Columns[0].Row(row)).Target())
	}
}

// cycles returns, for each cycle, the entity that a world takes from its parent: the one at which a walk
// from the lowest index meets itself.
func (f forest) cycles() (cuts []archive.ID) {
	walks := make([]uint32, len(f)) // where the walk that passed each child began
	for start := range f {
		for id := f[start].child; f.hasParent(id); id = f[id.Index()].parent {
			if seen := walks[id.Index()]; seen != 0 {
				if seen == uint32(start) {
					cuts = append(cuts, id)
				}
				break
			}
			walks[id.Index()] = uint32(start)
		}
	}
	return cuts
}

// cyclesAfterMerge is [forest.cycles] for the world's parents, once those in a have been set.
func cyclesAfterMerge(b *binding.Binding, a *archive.Archive) []archive.ID {
	var f forest
	ty := b.Known(parent).Type
	for row, child := range ty.Set.IDs {
		f.set(archive.ID(child), archive.ID(storage.TargetOf(ty.At(ty.Set.Base, row))))
	}
	for _, t := range a.Tables {
		if t.Role == archive.Relation && t.Columns[0].Schema.Name == parent {
			f.add(t)
		}
	}
	return f.cycles()
}
