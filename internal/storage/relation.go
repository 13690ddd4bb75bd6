package storage

import "unsafe"

// Link gives a source the edge, at once or, inside a loop, when that ends. It ignores the dead. It
// returns false, and does nothing, if the edge would close a cycle in an Acyclic relation.
func (w *World) Link(ty *Type, source Entity, edge unsafe.Pointer) bool {
	target := TargetOf(edge)
	if w.Depth == 0 || ty.Edge(source, target) != nil && !ty.leaving[source] {
		return w.link(ty, source, edge)
	}
	if w.gone(source) || w.gone(target) {
		return true
	}
	if ty.Edges.Acyclic && w.reaches(ty, target, source, ty.Edges.expected) {
		return false
	}
	w.queueLink(opLink, ty, source, edge)
	return true
}

// gone reports whether e is surely neither alive nor queued to be spawned.
func (w *World) gone(e Entity) bool {
	return e == 0 || uint(e.Index()) >= uint(len(w.Records)) || w.Records[e.Index()].Generation != e.Generation()
}

// reaches reports whether following edges from one entity leads to the other. expected overrides edges.
func (w *World) reaches(ty *Type, from, to Entity, expected map[Entity]Entity) bool {
	if len(expected) == 0 && len(w.Sources(ty, to)) == 0 {
		return from == to
	}
	// The bound is for a cycle among expected edges, which takes an entity that was named before its spawn.
	for steps := len(w.Records); from != 0 && from != to && steps > 0; steps-- {
		next, queued := expected[from]
		if !queued {
			next = ty.Target(from)
		}
		from = next
	}
	return from == to
}

func (w *World) link(ty *Type, source Entity, edge unsafe.Pointer) bool {
	x, target := ty.Edges, TargetOf(edge)
	if w.Find(source) == nil || w.Find(target) == nil {
		return true
	}
	list := ty.From(source)
	i, found := x.search(list, target)
	if found {
		w.Mark(ty, source, target)
		x.Copy(x.At(list.Data, i), edge)
		return true
	}
	if x.Acyclic && w.reaches(ty, target, source, nil) {
		return false
	}
	at := list.Data
	switch {
	case list.Len == 0:
		w.note(Note{Entity: source, Type: ty})
		if at = ty.Set.Add(&ty.Layout, source); x.Many {
			*(*EdgeList)(at) = EdgeList{}
		}
	case !x.Many:
		w.noteRemoval(ty, source, TargetOf(at), at)
		w.removeSource(x, source, TargetOf(at))
	}
	if x.Many {
		at = x.insert((*EdgeList)(ty.Get(source)), i)
	}
	x.Copy(at, edge)
	w.addSource(x, source, target)
	w.note(Note{Entity: source, Target: target, Type: ty})
	return true
}

// Unlink removes the edge from a source to a target, or all its edges if target is 0, at once or,
// inside a loop, when that ends.
func (w *World) Unlink(ty *Type, source, target Entity) {
	switch {
	case w.Depth > 0:
		*(*Entity)(ty.Edges.scratch) = target
		w.queueLink(opUnlink, ty, source, ty.Edges.scratch)
		ty.Edges.expect(source, 0)
	case target == 0:
		w.unlinkAll(ty, source)
	default:
		w.unlink(ty, source, target)
	}
}

func (w *World) unlink(ty *Type, source, target Entity) {
	x, list := ty.Edges, ty.From(source)
	i, found := x.search(list, target)
	if !found {
		return
	}
	w.noteRemoval(ty, source, target, x.At(list.Data, i))
	w.removeSource(x, source, target)
	if list.Len > 1 {
		x.delete((*EdgeList)(ty.Get(source)), i)
		return
	}
	w.note(Note{Entity: source, Type: ty, Had: true})
	ty.Set.Remove(&ty.Layout, ty.Set.Row(source))
}

func (w *World) unlinkAll(ty *Type, source Entity) {
	list := ty.From(source)
	for i := list.Len - 1; i >= 0; i-- {
		w.unlink(ty, source, TargetOf(ty.Edges.At(list.Data, i)))
	}
}

// orphan removes the edges to a dying target, and dooms the sources that the rule says.
func (w *World) orphan(ty *Type, target Entity) {
	for {
		sources := w.Sources(ty, target)
		if len(sources) == 0 {
			return
		}
		source := sources[0]
		w.unlink(ty, source, target)
		if rule := ty.Edges.Rule; rule == DespawnSource || rule == DespawnOrphan && ty.Set.Row(source) < 0 {
			w.doomed = append(w.doomed, source)
		}
	}
}
