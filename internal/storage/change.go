package storage

import "unsafe"

// A Part is a value for a new entity. It names its type and world by number, since a pointer to
// either would make escape analysis move the value to the heap.
type Part struct {
	Value       unsafe.Pointer
	Type, World uint32
}

// TypeOf returns the type of a part.
func (w *World) TypeOf(p Part) *Type {
	if p.World != w.Serial {
		panic("ecs: a Part is zero or belongs to another world; make it with the With method of a component of this world")
	}
	return w.Types[p.Type]
}

// Spawn makes an entity, at once or, inside a loop, when that ends.
func (w *World) Spawn(parts []Part) Entity {
	if w.Depth > 0 {
		return w.queueSpawn(parts)
	}
	t := w.TableFor(parts)
	e := w.Reserve()
	w.place(e, t, parts)
	return e
}

// TableFor returns the table of an entity made of parts.
func (w *World) TableFor(parts []Part) *Table {
	t := w.root
	for _, p := range parts {
		if ty := w.TypeOf(p); ty.Role == Component {
			t = w.With(t, ty)
		}
	}
	return t
}

func (w *World) place(e Entity, t *Table, parts []Part) {
	row := t.push(e)
	w.Records[e.Index()] = Record{e.Generation(), t.ID, uint32(row)}
	w.Living++
	for _, p := range parts {
		if ty := w.Types[p.Type]; ty.Role == Component {
			ty.Copy(ty.At(ty.Bases[t.ID], row), p.Value)
		} else {
			ty.Copy(w.ensure(ty, e), p.Value)
		}
	}
}

// Despawn ends an entity, at once or, inside a loop, when that ends. It ignores the dead.
func (w *World) Despawn(e Entity) {
	if w.Depth > 0 {
		w.ops = append(w.ops, op{kind: opDespawn, entity: e})
		return
	}
	r := w.Find(e)
	if r == nil {
		return
	}
	for _, ty := range w.sets {
		if row := ty.Set.Row(e); row >= 0 {
			ty.Set.Remove(&ty.Layout, row)
		}
	}
	w.removeRow(w.Tables[r.Table], int(r.Row))
	*r = Record{Generation: r.Generation + 1}
	w.Free = append(w.Free, e+1<<32)
	w.Living--
}

// Slot returns where to write e's value of ty, whole, adding the component if need be. Inside a loop,
// an addition is written to the queue. It is nil for a dead entity.
func (w *World) Slot(ty *Type, e Entity) unsafe.Pointer {
	if w.Depth == 0 {
		return w.ensure(ty, e)
	}
	if p := w.Get(ty, e); p != nil && !ty.leaving[e] {
		return p
	}
	return w.queueValue(opSet, ty, e)
}

func (w *World) ensure(ty *Type, e Entity) unsafe.Pointer {
	r := w.Find(e)
	if r == nil {
		return nil
	}
	if ty.Role != Component {
		if row := ty.Set.Row(e); row >= 0 {
			return ty.At(ty.Set.Base, row)
		}
		return ty.Set.Add(&ty.Layout, e)
	}
	if ty.Bases[r.Table] == nil {
		from := w.Tables[r.Table]
		w.move(e, r, from, w.With(from, ty), from.sized)
	}
	return ty.At(ty.Bases[r.Table], int(r.Row))
}

// Remove takes a component from an entity, at once or, inside a loop, when that ends. It ignores an
// entity that is dead or lacks it.
func (w *World) Remove(ty *Type, e Entity) {
	switch {
	case w.Depth > 0:
		w.queueRemove(ty, e)
	case ty.Role != Component:
		if row := ty.Set.Row(e); row >= 0 {
			ty.Set.Remove(&ty.Layout, row)
		}
	default:
		if r := w.Find(e); r != nil && ty.Bases[r.Table] != nil {
			from := w.Tables[r.Table]
			to := w.Without(from, ty)
			w.move(e, r, from, to, to.sized)
		}
	}
}
