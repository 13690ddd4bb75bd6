package storage

import "unsafe"

// A queue holds the structural changes made inside loops, in order.
type queue struct {
	ops   []op
	parts []Part
	wake  bool
}

type op struct {
	kind   opKind
	entity Entity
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
	opUnlink // of the edge in ty.pending, or of all edges if its target is 0
)

func (w *World) queueSpawn(parts []Part) Entity {
	for _, p := range parts {
		w.TypeOf(p) // a bad part panics before anything is queued
	}
	e := w.Reserve()
	w.ops = append(w.ops, op{kind: opSpawn, entity: e, n: len(parts)})
	for _, p := range parts {
		if ty := w.Types[p.Type]; ty.Edges != nil {
			w.queueLink(opPart, ty, e, p.Value)
		} else {
			ty.Copy(w.queueValue(opPart, ty, e), p.Value)
		}
	}
	return e
}

func (w *World) queueValue(kind opKind, ty *Type, e Entity) unsafe.Pointer {
	w.ops = append(w.ops, op{kind, e, ty, len(ty.pending.IDs)})
	return ty.pending.Push(ty.Item(), e)
}

func (w *World) queueRemove(ty *Type, e Entity) {
	w.ops = append(w.ops, op{kind: opRemove, entity: e, ty: ty})
	ty.holdBack(e)
}

// holdBack makes a Set that follows wait in the queue too.
func (t *Type) holdBack(e Entity) {
	if t.leaving == nil {
		t.leaving = map[Entity]bool{}
	}
	t.leaving[e] = true
}

func (w *World) queueLink(kind opKind, ty *Type, e Entity, edge unsafe.Pointer) {
	ty.Edges.Copy(w.queueValue(kind, ty, e), edge)
	ty.holdBack(e)
	ty.Edges.expect(e, TargetOf(edge))
}

func (o *op) item() unsafe.Pointer { return o.ty.Item().At(o.ty.pending.Base, o.n) }

// Spawning reports whether e is queued to be spawned.
func (w *World) Spawning(e Entity) bool {
	for i := len(w.ops) - 1; i >= 0; i-- {
		if w.ops[i].kind == opSpawn && w.ops[i].entity == e {
			return true
		}
	}
	return false
}

// BeginLoop starts a loop, which the caller must end with [World.EndLoop].
func (w *World) BeginLoop() { w.Depth++ }

// EndLoop ends a query loop. The outermost applies the queued changes.
func (w *World) EndLoop() {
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
			w.placeNoted(o.entity, w.TableFor(w.parts), w.parts)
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
		case opPart:
		}
	}
	for _, o := range w.ops {
		if ty := o.ty; ty != nil && len(ty.pending.IDs)+len(ty.leaving) > 0 {
			ty.pending.Clear(ty.Item())
			clear(ty.leaving)
			if ty.Edges != nil {
				clear(ty.Edges.expected)
			}
		}
	}
	w.ops = w.ops[:0]
}
