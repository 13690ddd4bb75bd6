package storage

import (
	"slices"
	"sort"
	"unsafe"
)

// relink restores the invariant of [Edges] over rows from a save, which may have been edited. Rows that
// already keep it are left as they are.
func (w *World) relink(ty *Type) {
	x := ty.Edges
	w.ties -= x.count
	x.count = 0
	for i := range x.sources {
		x.sources[i] = x.sources[i][:0]
	}
	for row := len(ty.Set.IDs) - 1; row >= 0; row-- {
		at := ty.At(ty.Set.Base, row)
		if x.Many && w.tidy(x, (*EdgeList)(at)) == 0 || !x.Many && w.Find(TargetOf(at)) == nil {
			ty.Set.Remove(&ty.Layout, row)
		}
	}
	if len(ty.Set.IDs) == 0 {
		return
	}
	if x.Acyclic {
		w.breakCycles(ty)
	}
	for _, r := range ty.Set.index {
		if r.Table != 0 {
			source := ty.Set.IDs[r.Row]
			for list, i := ty.From(source), 0; i < list.Len; i++ {
				w.addSource(x, source, TargetOf(x.At(list.Data, i)))
			}
		}
	}
}

// tidy sorts a list, keeps the first edge to each living target, and returns how many are left.
func (w *World) tidy(x *Edges, list *EdgeList) int {
	sound := true
	for i := 0; sound && i < list.Len; i++ {
		target := TargetOf(x.At(list.Data, i))
		sound = w.Find(target) != nil && (i == 0 || TargetOf(x.At(list.Data, i-1)).Index() < target.Index())
	}
	if sound {
		return list.Len
	}
	var edges []unsafe.Pointer
	for i := range list.Len {
		if edge := x.At(list.Data, i); w.Find(TargetOf(edge)) != nil {
			edges = append(edges, edge)
		}
	}
	sort.SliceStable(edges, func(a, b int) bool { return TargetOf(edges[a]).Index() < TargetOf(edges[b]).Index() })
	edges = slices.CompactFunc(edges, func(a, b unsafe.Pointer) bool { return TargetOf(a) == TargetOf(b) })
	*list = EdgeList{x.Make(len(edges)), len(edges), len(edges)}
	for i, edge := range edges {
		x.Copy(x.At(list.Data, i), edge)
	}
	return list.Len
}

// breakCycles walks from each source in the order of indices, and cuts the edge of the entity at which
// a walk meets itself.
func (w *World) breakCycles(ty *Type) {
	walks := make([]uint32, len(w.Records)) // by entity index: where the walk that passed it began
	for start := range ty.Set.index {
		r := ty.Set.index[start]
		if r.Table == 0 || walks[start] != 0 {
			continue
		}
		e := ty.Set.IDs[r.Row]
		for ; e != 0 && walks[e.Index()] == 0; e = ty.Target(e) {
			walks[e.Index()] = uint32(start)
		}
		if e != 0 && walks[e.Index()] == uint32(start) {
			ty.Set.Remove(&ty.Layout, ty.Set.Row(e))
		}
	}
}
