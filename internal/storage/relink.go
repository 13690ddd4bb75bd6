package storage

import (
	"slices"
	"sort"

	"github.com/cairn-ecs/cairn/internal/storage/raw"
)

// relink restores the invariant of [Edges] over rows from a save, which may have been edited. Rows that
// already keep it are left as they are.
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
	sets := [...]*Set{&ty.Set, &ty.TransientSet}
	for _, set := range sets {
		for row := len(set.IDs) - 1; row >= 0; row-- {
			if !w.mendRow(x, ty.At(set.Base, row)) {
				set.Remove(&ty.Layout, row)
			}
		}
	}
	if x.Acyclic && len(ty.Set.IDs) > 0 && w.findCycles(ty, ty.Set.IDs) != nil {
		// Which edge of a cycle is cut must not depend on the order of the rows.
		sources := slices.Clone(ty.Set.IDs)
		sortByIndex(sources)
		for _, e := range w.findCycles(ty, sources) {
			ty.Set.drop(&ty.Layout, e)
		}
	}
	for _, set := range sets {
		for row, source := range set.IDs {
			for edges := ty.EdgesIn(ty.At(set.Base, row)); edges.Len > 0; {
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

// mendRow drops the edges that a row cannot have, and reports whether any is left.
func (w *World) mendRow(x *Edges, row raw.Pointer) bool {
	if x.Many {
		return w.sortEdges(x, raw.As[EdgeList](row)) > 0
	}
	return w.Find(TargetOf(row)) != nil
}

// sortEdges sorts a list, keeps the first edge to each living target, and returns how many are left.
func (w *World) sortEdges(x *Edges, list *EdgeList) int {
	sound := true
	for i := 0; sound && i < list.Len; i++ {
		target := TargetOf(x.At(list.Data, i))
		sound = w.Find(target) != nil && (i == 0 || TargetOf(x.At(list.Data, i-1)).Index() < target.Index())
	}
	if sound {
		return list.Len
	}
	var edges []raw.Pointer
	for i := range list.Len {
		if edge := x.At(list.Data, i); w.Find(TargetOf(edge)) != nil {
			edges = append(edges, edge)
		}
	}
	sort.SliceStable(edges, func(a, b int) bool { return TargetOf(edges[a]).Index() < TargetOf(edges[b]).Index() })
	edges = slices.CompactFunc(edges, func(a, b raw.Pointer) bool { return TargetOf(a) == TargetOf(b) })
	*list = EdgeList{x.Make(len(edges)), len(edges), len(edges)}
	for i, edge := range edges {
		x.Copy(x.At(list.Data, i), edge)
	}
	return list.Len
}

// findCycles walks from each of some saved sources in turn, and returns the entities at which a walk meets itself.
func (w *World) findCycles(ty *Type, sources []Entity) []Entity {
	var found []Entity
	// This is by entity index, and says where the walk that passed it began.
	walks := slices.Grow(w.walks[:0], len(w.Records))[:len(w.Records)]
	clear(walks)
	w.walks = walks
	for _, start := range sources {
		if walks[start.Index()] != 0 {
			continue
		}
		e := start
		for e != 0 && walks[e.Index()] == 0 {
			walks[e.Index()] = start.Index()
			e = ty.Target(e)
		}
		if e != 0 && walks[e.Index()] == start.Index() {
			found = append(found, e)
		}
	}
	return found
}
