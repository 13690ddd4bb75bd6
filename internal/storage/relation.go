package storage

import "github.com/cairn-ecs/cairn/internal/storage/raw"

// Link gives a source the edge, at once or, inside a loop, when that ends. It ignores the dead. It
// returns false, and does nothing, if the edge would close a cycle in an Acyclic relation.
func (w *World) Link(ty *Type, source Entity, edge raw.Pointer) bool {
	target := TargetOf(edge)
	if !w.gone(source) {
		ty.checkEdge(source, target)
	}
	if w.Depth == 0 {
		return w.link(ty, source, edge)
	}
	if ty.Edge(source, target) != nil && !ty.leaving[source] {
		return w.link(ty, source, edge) // It only replaces a payload, which is no structural change.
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

// checkEdge refuses an edge that a save would have to leave out. Only the kind of the source counts.
func (t *Type) checkEdge(source, target Entity) {
	if target.Transient() && !source.Transient() && t.world.aliveOrSpawning(target) {
		panic("ecs: a saved entity cannot have the transient entity as its target in " + t.Name + "; turn the edge around, or keep the entity in a transient component")
	}
}

func (w *World) aliveOrSpawning(e Entity) bool { return w.Find(e) != nil || w.Spawning(e) }

// reaches reports whether following edges from one entity leads to the other. expected overrides edges.
func (w *World) reaches(ty *Type, from, to Entity, expected map[Entity]Entity) bool {
	willHaveSources := len(expected) > 0 && ty.Edges.awaited[to]
	if !willHaveSources && w.Sources(ty, to).Len == 0 {
		return from == to
	}
	// The bound is for a cycle among expected edges, which takes an entity that was named before its spawn.
	for steps := len(w.Records) + len(w.Transients.Records); from != 0 && from != to && steps > 0; steps-- {
		next, queued := expected[from]
		if !queued {
			next = ty.Target(from)
		}
		from = next
	}
	return from == to
}

func (w *World) link(ty *Type, source Entity, edge raw.Pointer) bool {
	x, target := ty.Edges, TargetOf(edge)
	// A transient target passes checkEdge if it is not spawned until after its edge was queued.
	if w.Find(source) == nil || w.Find(target) == nil || target.Transient() && !source.Transient() {
		return true
	}
	if old := ty.Edge(source, target); old != nil {
		w.Mark(ty, source, target)
		x.Copy(old, edge)
		return true
	}
	if x.Acyclic && w.reaches(ty, target, source, nil) {
		return false
	}
	at := ty.Get(source)
	switch {
	case at == nil:
		w.note(Note{Entity: source, Type: ty})
		at = ty.SetOf(source).Add(&ty.Layout, source)
		if x.Many {
			*raw.As[EdgeList](at) = EdgeList{}
		}
	case !x.Many:
		w.noteRemoval(ty, source, TargetOf(at), at)
		w.removeSource(x, source, TargetOf(at))
	}
	if x.Many {
		at = x.outgoing.insert(source, raw.As[EdgeList](at), target)
	}
	x.Copy(at, edge)
	w.addSource(x, source, target)
	if w.Order != nil && w.Order.Parents == ty {
		w.Order.putLast(w, source)
	}
	w.note(Note{Entity: source, Target: target, Type: ty})
	return true
}

// Unlink removes the edge from a source to a target, or all its edges if target is 0, at once or,
// inside a loop, when that ends.
func (w *World) Unlink(ty *Type, source, target Entity) {
	switch {
	case w.Depth > 0:
		w.refuseInParallel()
		*raw.As[Entity](ty.Edges.scratch) = target
		w.queueLink(opUnlink, ty, source, ty.Edges.scratch)
		ty.Edges.expect(source, 0)
	case target == 0:
		w.unlinkAll(ty, source)
	default:
		w.unlink(ty, source, target)
	}
}

func (w *World) unlink(ty *Type, source, target Entity) {
	x, edge := ty.Edges, ty.Edge(source, target)
	if edge == nil {
		return
	}
	w.noteRemoval(ty, source, target, edge)
	w.Yielded(ty, source)
	w.removeSource(x, source, target)
	if ty.From(source).Len > 1 {
		x.outgoing.delete(source, raw.As[EdgeList](ty.Get(source)), target)
		return
	}
	w.note(Note{Entity: source, Type: ty, Had: true})
	ty.SetOf(source).drop(&ty.Layout, source)
	if w.Order != nil && w.Order.Parents == ty {
		w.Order.Forget(source)
	}
}

func (w *World) unlinkAll(ty *Type, source Entity) {
	for list := ty.From(source); list.Len > 0; list = ty.From(source) {
		w.unlink(ty, source, list.lastTarget())
	}
}

// unlinkSources removes the edges to a dying target, and adds to the cascade the sources that die with it.
func (w *World) unlinkSources(ty *Type, target Entity) {
	for {
		sources := w.Sources(ty, target)
		if sources.Len == 0 {
			return
		}
		source := sources.PopTarget()
		w.unlink(ty, source, target)
		if ty.diesWithTarget(source) {
			w.cascade = append(w.cascade, source)
		}
	}
}

// diesWithTarget reports whether a source that has just lost a target dies by the relation's rule.
func (t *Type) diesWithTarget(source Entity) bool {
	return t.Edges.Rule == DespawnSource || t.Edges.Rule == DespawnOrphan && t.Get(source) == nil
}
