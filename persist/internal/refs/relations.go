package refs

import (
	"slices"

	"github.com/cairn-ecs/cairn/internal/data/entities"
	"github.com/cairn-ecs/cairn/internal/storage"
	"github.com/cairn-ecs/cairn/persist/archive"
	"github.com/cairn-ecs/cairn/persist/internal/binding"
)

// cutImpossible lists the edges of the game's relations that no world can hold, as an edited save may have: one with no
// target, a second to one target, and one in each cycle of parents. It returns a copy of a without the last kind,
// and leaves the others to [mendEdges].
func cutImpossible(b *binding.Binding, a *archive.Archive) (_ *archive.Archive, cut []Reference) {
	out := *a
	out.Tables = slices.Clone(a.Tables)
	var edges []entities.Edge
	for i, t := range a.Tables {
		if !isKnownRelation(b, t) {
			continue
		}
		c := &t.Columns[0]
		for row, id := range t.IDs {
			edges = entities.SplitEdges(edges[:0], c.Schema, c.Row(row))
			for _, target := range surplus(edges) {
				cut = append(cut, reference(c, id, target))
			}
		}
		if c.Schema.Name == parent {
			var inCycles []Reference
			out.Tables[i], inCycles = cutCycles(t)
			cut = append(cut, inCycles...)
		}
	}
	return &out, cut
}

// cutCycles returns a table of parents without one edge of each cycle, and those edges.
func cutCycles(t *archive.Table) (_ *archive.Table, cut []Reference) {
	var f forest
	f.add(t)
	for _, child := range f.cycles() {
		cut = append(cut, reference(&t.Columns[0], child, f[child.Index()].parent))
		f[child.Index()].child = 0
	}
	if cut == nil {
		return t, nil
	}
	return pick(t, f.hasParent), cut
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

// cycles returns, for each cycle, the entity to take from its parent: the one at which a walk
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
