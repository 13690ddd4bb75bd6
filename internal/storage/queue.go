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
)

func (w *World) queueSpawn(parts []Part) Entity {
	for _, p := range parts {
		w.TypeOf(p) // a bad part panics before anything is queued
	}
	e := w.Reserve()
	w.ops = append(w.ops, op{kind: opSpawn, entity: e, n: len(parts)})
	for _, p := range parts {
		ty := w.Types[p.Type]
		ty.Copy(w.queueValue(opPart, ty, e), p.Value)
	}
	return e
}

func (w *World) queueValue(kind opKind, ty *Type, e Entity) unsafe.Pointer {
	w.ops = append(w.ops, op{kind, e, ty, len(ty.pending.IDs)})
	return ty.pending.Push(&ty.Layout, e)
}

func (w *World) queueRemove(ty *Type, e Entity) {
	w.ops = append(w.ops, op{kind: opRemove, entity: e, ty: ty})
	if ty.leaving == nil {
		ty.leaving = map[Entity]bool{}
	}
	ty.leaving[e] = true // a Set that follows must be queued too
}

// WakeAtRest asks that the watchers be told when the loop that is under way ends.
func (w *World) WakeAtRest() { w.wake = true }

// EndLoop ends a query loop. The outermost applies the queued changes.
func (w *World) EndLoop() {
	if w.Depth--; w.Depth < 0 {
		w.Depth = 0
		panic("ecs: Update was called inside a query loop; call it after the loop")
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

// Rest tells the watchers that the world may be saved.
func (w *World) Rest(ticked bool) {
	w.wake = false
	for _, watcher := range w.Watchers {
		watcher.AtRest(ticked)
	}
}

func (w *World) flush() {
	for i, o := range w.ops {
		switch o.kind {
		case opSpawn:
			w.parts = w.parts[:0]
			for _, p := range w.ops[i+1:][:o.n] {
				w.parts = append(w.parts, Part{p.ty.At(p.ty.pending.Base, p.n), p.ty.ID, w.Serial})
			}
			w.place(o.entity, w.TableFor(w.parts), w.parts)
		case opSet:
			if p := w.ensure(o.ty, o.entity); p != nil {
				o.ty.Copy(p, o.ty.At(o.ty.pending.Base, o.n))
			}
		case opRemove:
			w.Remove(o.ty, o.entity)
			delete(o.ty.leaving, o.entity)
		case opDespawn:
			w.Despawn(o.entity)
		case opPart:
		}
	}
	for _, o := range w.ops {
		if o.ty != nil && len(o.ty.pending.IDs) > 0 {
			o.ty.pending.Clear(&o.ty.Layout)
		}
	}
	w.ops = w.ops[:0]
}
