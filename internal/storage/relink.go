package storage

// relink rebuilds the reverse index of a relation whose rows came from a save or a snapshot. The rows must keep the
// invariant of [Edges] already: a save is mended before it is loaded.
func (w *World) relink(ty *Type) {
	x := ty.Edges
	ty.joinEdges()
	x.incoming.split = nil
	w.dependents -= x.count
	x.count = 0
	for _, lists := range x.sources {
		for i := range lists {
			lists[i] = lists[i][:0]
		}
	}
	for _, set := range [...]*Set{&ty.Set, &ty.TransientSet} {
		for row, source := range set.IDs {
			edges := ty.EdgesIn(ty.At(set.Base, row))
			for edges.Len > 0 {
				sources := x.sourcesOf(edges.PopTarget())
				*sources = append(*sources, source)
				x.count++
			}
		}
	}
	w.dependents += x.count
	for _, lists := range x.sources {
		for _, list := range lists {
			if len(list) > 1 {
				sortByIndex(list)
			}
		}
	}
}
