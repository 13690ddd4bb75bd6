package storage

import "github.com/cairn-ecs/cairn/internal/storage/raw"

// A queue holds the structural changes made inside loops, in order.
type queue struct {
	ops      []op
	parts    []Part
	wake     bool
	spawning map[Entity]bool // the entities that are queued to be spawned; nil until someone asks
}

type op struct {
	kind   opKind
	entity Entity
	other  Entity
	ty     *Type
	n      int // the row of the value in ty.pending; for opSpawn, how many opPart follow
}

type opKind uint8

const (
	opSpawn opKind = iota
	opPart
	opSet
	opRemove
	opDespawn
	opLink
	opMove   // of a child, to before the other entity
	opUnlink // of the edge in ty.pending, or of all edges if its target is 0
)

func (w *World) enqueue(o op) {
	w.refuseInParallel()
	w.ops = append(w.ops, o)
}

func (w *World) queueSpawn(a *Allocator, parts []Part) Entity {
	w.refuseInParallel()
	w.checkParts(a.kind, parts)
	e := a.Reserve()
	w.enqueue(op{kind: opSpawn, entity: e, n: len(parts)})
	if w.spawning != nil {
		w.spawning[e] = true
	}
	for _, p := range parts {
		if ty := w.Types[p.Type]; ty.Edges != nil {
			w.queueLink(opPart, ty, e, p.Value)
		} else {
			ty.Copy(w.queueValue(opPart, ty, e), p.Value)
		}
	}
	return e
}

func (w *World) queueValue(kind opKind, ty *Type, e Entity) raw.Pointer {
	w.enqueue(op{kind: kind, entity: e, ty: ty, n: len(ty.pending.IDs)})
	return ty.pending.Push(ty.Item(), e)
}

func (w *World) queueRemove(ty *Type, e Entity) {
	w.enqueue(op{kind: opRemove, entity: e, ty: ty})
	ty.holdBack(e)
}

// holdBack makes a Set that follows wait in the queue too.
func (t *Type) holdBack(e Entity) {
	if t.leaving == nil {
		t.leaving = map[Entity]bool{}
	}
	t.leaving[e] = true
}

func (w *World) queueLink(kind opKind, ty *Type, e Entity, edge raw.Pointer) {
	ty.Edges.Copy(w.queueValue(kind, ty, e), edge)
	ty.holdBack(e)
	ty.Edges.expect(e, TargetOf(edge))
}

func (o *op) item() raw.Pointer { return o.ty.Item().At(o.ty.pending.Base, o.n) }

// Spawning reports whether e is queued to be spawned.
func (w *World) Spawning(e Entity) bool {
	if w.spawning == nil && len(w.ops) > 0 {
		w.spawning = map[Entity]bool{}
		for _, o := range w.ops {
			if o.kind == opSpawn {
				w.spawning[o.entity] = true
			}
		}
	}
	return w.spawning[e]
}

// BeginLoop starts a loop, which the caller must end with [World.EndLoop].
func (w *World) BeginLoop() {
	if !w.inParallel {
		w.Depth++
	}
}

// endReading ends a loop in which nothing can have been queued.
func (w *World) endReading() {
	if !w.inParallel {
		w.Depth--
	}
}

// EndLoop ends a query loop. The outermost applies the queued changes.
func (w *World) EndLoop() {
	if w.inParallel {
		return
	}
	w.Depth--
	if w.Depth < 0 {
		w.Depth = 0
		panic("ecs: the world was updated, saved or loaded while a query loop was suspended; finish the loop first")
	}
	if w.Depth > 0 {
		return
	}
	if len(w.ops) > 0 {
		w.flush()
	}
	if w.wake && !w.Ticking {
		w.Rest(false)
	}
}

// AbandonLoops ends the loops that a panic left open. They use no defer, which would stop them being inlined.
func (w *World) AbandonLoops() {
	if w.Depth > 0 {
		w.Depth = 0
		w.flush()
	}
}

func (w *World) flush() {
	for i, o := range w.ops {
		switch o.kind {
		case opSpawn:
			w.parts = w.parts[:0]
			for _, p := range w.ops[i+1:][:o.n] {
				w.parts = append(w.parts, Part{p.item(), p.ty.ID, w.Serial})
			}
			w.placeNoted(o.entity, w.tableOfParts(w.rootOf(o.entity), w.parts), w.parts)
		case opSet:
			if p := w.Slot(o.ty, o.entity); p != nil {
				o.ty.Copy(p, o.item())
			}
		case opRemove:
			w.Remove(o.ty, o.entity)
		case opDespawn:
			w.Despawn(o.entity)
		case opLink:
			w.link(o.ty, o.entity, o.item())
		case opUnlink:
			w.Unlink(o.ty, o.entity, TargetOf(o.item()))
		case opMove:
			w.MoveChild(o.entity, o.other)
		case opPart:
		}
	}
	for _, o := range w.ops {
		if ty := o.ty; ty != nil && len(ty.pending.IDs)+len(ty.leaving) > 0 {
			ty.pending.Clear(ty.Item())
			ty.leaving = emptied(ty.leaving)
			if ty.Edges != nil {
				ty.Edges.expected = emptied(ty.Edges.expected)
				ty.Edges.awaited = emptied(ty.Edges.awaited)
			}
		}
	}
	w.ops = w.ops[:0]
	w.spawning = nil
}

// emptied returns an empty map in place of m. A large one is replaced, since every later clear would cost its whole size.
func emptied[V any](m map[Entity]V) map[Entity]V {
	const large = 4096
	if len(m) > large {
		return map[Entity]V{}
	}
	clear(m)
	return m
}
