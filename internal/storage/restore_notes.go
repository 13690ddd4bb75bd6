package storage

import "github.com/cairn-ecs/cairn/internal/storage/raw"

// An ItemKey names a value, an edge or a resource. With no type it names an entity. With a relation and no target
// it stands for having any edge.
type ItemKey struct {
	Type           *Type
	Entity, Target Entity
}

// EachObserved visits the values or edges of a type that someone observes.
func (w *World) EachObserved(ty *Type, visit func(ItemKey, raw.Pointer)) {
	switch {
	case !ty.Watched || ty.Opaque:
	case ty.Role == Resource && w.Observed(ty, 0):
		visit(ItemKey{Type: ty}, ty.Value)
	case ty.Role == Component:
		for _, t := range w.live {
			if t.Has(ty) {
				w.eachObservedOf(ty, t.IDs, visit)
			}
		}
	case ty.Role.OnEntities():
		w.eachObservedOf(ty, ty.Set.IDs, visit)
		w.eachObservedOf(ty, ty.TransientSet.IDs, visit)
	}
}

func (w *World) eachObservedOf(ty *Type, entities []Entity, visit func(ItemKey, raw.Pointer)) {
	for _, e := range entities {
		switch {
		case !w.Observed(ty, e):
		case ty.Edges == nil:
			visit(ItemKey{Type: ty, Entity: e}, ty.Get(e))
		default:
			for edges := ty.From(e); edges.Len > 0; {
				edge := edges.Pop()
				visit(ItemKey{ty, e, TargetOf(edge)}, edge)
			}
		}
	}
}

// observed is what observers knew of the saved state before a restore. Its items are shallow copies, which is enough,
// since a restore writes into nothing that they refer to.
type observed struct {
	rows  map[ItemKey]int // in the items of the key's type; -1 for having any edge
	items map[*Type]*Rows
	keys  []ItemKey // of rows, in a fixed order
	born  []Entity
	ended []Entity
}

func (w *World) eachSavedObserved(visit func(ItemKey, raw.Pointer)) {
	for _, ty := range w.Types {
		if ty.Transient {
			continue
		}
		var source Entity
		w.EachObserved(ty, func(key ItemKey, item raw.Pointer) {
			if key.Entity.Transient() {
				return
			}
			if key.Target != 0 && key.Entity != source {
				source = key.Entity
				visit(ItemKey{Type: ty, Entity: source}, nil)
			}
			visit(key, item)
		})
	}
}

func (w *World) observe(s *Snapshot) *observed {
	o := &observed{rows: map[ItemKey]int{}, items: map[*Type]*Rows{}}
	w.eachSavedObserved(func(key ItemKey, item raw.Pointer) {
		o.keys = append(o.keys, key)
		o.rows[key] = -1
		if item == nil {
			return
		}
		if o.items[key.Type] == nil {
			o.items[key.Type] = &Rows{}
		}
		items, layout := o.items[key.Type], key.Type.Item()
		o.rows[key] = len(items.IDs)
		layout.Copy(items.Push(layout, key.Entity), item)
	})
	for i := range max(len(w.Records), len(s.records)) {
		now, then := livingAt(w.Records, i), livingAt(s.records, i)
		if now != then && now != 0 {
			o.ended = append(o.ended, now)
		}
		if now != then && then != 0 {
			o.born = append(o.born, then)
		}
	}
	return o
}

// livingAt returns the saved entity at an index, or 0.
func livingAt(records []Record, i int) Entity {
	if i >= len(records) || records[i].Table == 0 {
		return 0
	}
	return Entity(records[i].Generation)<<32 | Entity(i)
}

func (o *observed) item(key ItemKey, row int) raw.Pointer {
	return key.Type.Item().At(o.items[key.Type].Base, row)
}

// noteDifferences tells the journal what a restore has changed.
func (w *World) noteDifferences(before *observed) {
	w.eachSavedObserved(func(key ItemKey, item raw.Pointer) {
		row, had := before.rows[key]
		delete(before.rows, key)
		if !had || item != nil && !key.Type.Same(item, before.item(key, row)) {
			w.note(Note{Entity: key.Entity, Target: key.Target, Type: key.Type, Had: had})
		}
	})
	for _, key := range before.keys {
		row, gone := before.rows[key]
		if gone && row < 0 {
			w.note(Note{Entity: key.Entity, Type: key.Type, Had: true})
		} else if gone {
			w.noteRemoval(key.Type, key.Entity, key.Target, before.item(key, row))
		}
	}
	for _, e := range before.ended {
		w.note(Note{Entity: e, Had: true})
	}
	for _, e := range before.born {
		w.note(Note{Entity: e})
	}
}
