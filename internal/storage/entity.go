package storage

import "cmp"

// An Entity has its index, counted from 1, in the low half and its generation in the high half.
// A struct with one field of this type is saved as a reference to an entity.
type Entity uint64

// transientBit is set in the index of a transient entity. Those have an allocator, records, tables and sets of their
// own, so nothing that they do can move a saved entity.
const transientBit = 1 << 31

// Index returns the low half.
func (e Entity) Index() uint32 { return uint32(e) }

// Generation returns the high half.
func (e Entity) Generation() uint32 { return uint32(e >> 32) }

// Transient reports whether the entity is one that is never saved.
func (e Entity) Transient() bool { return e&transientBit != 0 }

// slot returns the entity's position among the records of its kind.
func (e Entity) slot() uint32 { return uint32(e) &^ transientBit }

// successor returns the next entity to have e's index.
func (e Entity) successor() Entity { return e + 1<<32 }

// Compare orders entities by index and then by generation.
func (e Entity) Compare(other Entity) int { return cmp.Compare(e.swapHalves(), other.swapHalves()) }

func (e Entity) swapHalves() Entity { return e<<32 | e>>32 }

// A Record locates an entity. Table 0 has no rows, and stands for the dead and the not yet spawned.
type Record struct{ Generation, Table, Row uint32 }

// An Allocator hands out the entities of one kind, saved or transient.
type Allocator struct {
	Records []Record // by the entity's slot
	Free    []Entity // the next to be spawned is last
	Living  int
	kind    Entity // transientBit, or 0
}

// Reserve takes the next entity. It is not alive until it is put in a table.
func (a *Allocator) Reserve() Entity {
	if last := len(a.Free) - 1; last >= 0 {
		e := a.Free[last]
		a.Free = a.Free[:last]
		return e
	}
	a.Records = append(a.Records, Record{})
	return Entity(len(a.Records)-1) | a.kind
}

// free ends a living entity that has been taken out of its table.
func (a *Allocator) free(e Entity) {
	a.Records[e.slot()] = Record{Generation: e.Generation() + 1}
	a.Free = append(a.Free, e.successor())
	a.Living--
}

// reserveExactly takes the given entity, whose index no living one has.
func (a *Allocator) reserveExactly(e Entity) {
	for len(a.Records) <= int(e.slot()) {
		a.Free = append(a.Free, Entity(len(a.Records))|a.kind)
		a.Records = append(a.Records, Record{Row: uint32(len(a.Free) - 1)})
	}
	// The row of a free index is a hint of its place in the free list.
	record := &a.Records[e.slot()]
	if int(record.Row) >= len(a.Free) || a.Free[record.Row].slot() != e.slot() {
		for i, free := range a.Free {
			a.Records[free.slot()].Row = uint32(i)
		}
	}
	last := len(a.Free) - 1
	a.Free[record.Row] = a.Free[last]
	a.Records[a.Free[last].slot()].Row = record.Row
	a.Free = a.Free[:last]
}

func (w *World) allocatorOf(e Entity) *Allocator {
	if e.Transient() {
		return &w.Transients
	}
	return &w.Allocator
}

// Find returns the record of a living entity, or nil.
func (w *World) Find(e Entity) *Record {
	records := w.Records
	if e&transientBit != 0 {
		records = w.Transients.Records
	}
	if i := uint(uint32(e) &^ transientBit); i < uint(len(records)) {
		if r := &records[i]; r.Generation == uint32(e>>32) && r.Table != 0 {
			return r
		}
	}
	return nil
}

// gone reports whether e is surely neither alive nor queued to be spawned.
func (w *World) gone(e Entity) bool {
	records := w.allocatorOf(e).Records
	return e.slot() == 0 || uint(e.slot()) >= uint(len(records)) || records[e.slot()].Generation != e.Generation()
}

// SavedEntities returns the living entities that are not transient, in a new slice.
func (w *World) SavedEntities() []Entity {
	var all []Entity
	for i := range w.Records {
		if e := livingAt(w.Records, i); e != 0 {
			all = append(all, e)
		}
	}
	return all
}

// LivingAfter returns the living entity that follows e, or with 0 the first. The saved ones come first, by index, and
// then the transient ones. After the last it returns 0.
func (w *World) LivingAfter(e Entity) Entity {
	a := w.allocatorOf(e)
	for i := int(e.slot()) + 1; i < len(a.Records); i++ {
		if next := livingAt(a.Records, i); next != 0 {
			return next | a.kind
		}
	}
	if e.Transient() {
		return 0
	}
	return w.LivingAfter(transientBit)
}
