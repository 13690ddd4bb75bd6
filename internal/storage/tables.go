package storage

import (
	"encoding/binary"
	"slices"

	"github.com/cairn-ecs/cairn/internal/storage/raw"
)

// tableIndex finds a world's tables, and drops those that stay empty.
type tableIndex struct {
	root, transientRoot *Table   // of the entities with no components; never dropped
	live                []*Table // in the order of their making
	byKey               map[string]*Table
	dense               []*Type // the components that have a place for every table
	freeIDs             []uint32
	sweepAt             int // a sweep is due at this many tables

	// Sweeps counts the times that tables were dropped. Whoever keeps tables must look for them again when it changes.
	Sweeps int
}

// spareTables is how many tables may be empty in any case. A game that cycles through a few keeps their memory.
const spareTables = 64

func (w *World) initTables() {
	w.Tables = []*Table{{allocator: &w.Allocator}}
	w.byKey = map[string]*Table{}
	w.sweepAt = 2 * spareTables
	w.root = w.tableOf(&w.Allocator, nil)
	w.transientRoot = w.tableOf(&w.Transients, nil)
}

// rootOf returns the table of the entities of e's kind that have no components.
func (w *World) rootOf(e Entity) *Table {
	if e.Transient() {
		return w.transientRoot
	}
	return w.root
}

// LiveTables returns the tables, which the caller must not change. Until [World.Sweeps] changes, the list only grows.
func (w *World) LiveTables() []*Table { return w.live }

// TableOf returns the table of the saved entities with exactly these components, which it may reorder.
func (w *World) TableOf(types []*Type) *Table { return w.tableOf(&w.Allocator, types) }

func tableKey(a *Allocator, types []*Type) string {
	key := binary.AppendUvarint(make([]byte, 0, 64), uint64(a.kind))
	for _, ty := range types {
		key = binary.AppendUvarint(key, uint64(ty.ID))
	}
	return string(key)
}

func (w *World) tableOf(a *Allocator, types []*Type) *Table {
	slices.SortFunc(types, compareTypes)
	key := tableKey(a, types)
	if t := w.byKey[key]; t != nil {
		return t
	}
	t := &Table{ID: w.newTableID(), Types: slices.Clone(types), Transient: a.kind != 0, allocator: a}
	w.Tables[t.ID] = t
	w.live = append(w.live, t)
	w.byKey[key] = t
	for _, ty := range types {
		ty.columns++
		ty.setBase(t.ID, ty.Make(0))
		if ty.baseMap != nil && !ty.rare(denseSpread/2) {
			ty.makeDense()
		}
		if ty.Size > 0 {
			t.sized = append(t.sized, ty)
		}
		if ty.HasPointers() {
			t.pointing = append(t.pointing, ty)
		}
	}
	return t
}

func (w *World) newTableID() uint32 {
	if last := len(w.freeIDs) - 1; last >= 0 {
		id := w.freeIDs[last]
		w.freeIDs = w.freeIDs[:last]
		return id
	}
	w.Tables = append(w.Tables, w.Tables[0])
	dense := w.dense[:0]
	for _, ty := range w.dense {
		if ty.rare(denseSpread) {
			ty.makeMapped()
			continue
		}
		ty.Bases = append(ty.Bases, nil)
		dense = append(dense, ty)
	}
	w.dense = dense
	return uint32(len(w.Tables) - 1)
}

// A component has a place for every table while there are few, or while one in denseSpread has it.
const (
	denseTables = 512
	denseSpread = 32
)

// rare reports whether fewer than one table in spread has the component, in a world with many.
func (t *Type) rare(spread int) bool { return len(t.world.Tables) > denseTables+spread*t.columns }

// Base returns the column of a Component in a table, or nil.
func (t *Type) Base(table uint32) raw.Pointer {
	if table < uint32(len(t.Bases)) {
		return t.Bases[table]
	}
	return t.baseMap[table]
}

func (t *Type) setBase(table uint32, base raw.Pointer) {
	switch {
	case t.baseMap == nil:
		t.Bases[table] = base
	case base == nil:
		delete(t.baseMap, table)
	default:
		t.baseMap[table] = base
	}
}

func (t *Type) makeMapped() {
	t.baseMap = map[uint32]raw.Pointer{}
	for table, base := range t.Bases {
		t.setBase(uint32(table), base)
	}
	t.Bases = nil
	t.Records = new([]Record)
}

func (t *Type) makeDense() {
	t.Bases = make([]raw.Pointer, len(t.world.Tables))
	for table, base := range t.baseMap {
		t.Bases[table] = base
	}
	t.baseMap = nil
	t.Records = &t.world.Records
	t.world.dense = append(t.world.dense, t)
}

// neighbours are the tables that differ from one by a single type, as far as they have been asked for.
type neighbours struct {
	byID []*Table // for the first nearTypes types, and for more in a world with few tables
	far  map[*Type]*Table
}

const nearTypes = 64

// near returns the neighbour, or nil if it has not been asked for yet.
func (n *neighbours) near(ty *Type) *Table {
	if uint(ty.ID) < uint(len(n.byID)) {
		return n.byID[ty.ID]
	}
	return n.far[ty]
}

func (w *World) remember(n *neighbours, ty *Type, t *Table) *Table {
	mayGrow := n.far == nil && (ty.ID < nearTypes || len(w.live) < denseTables)
	if missing := int(ty.ID) + 1 - len(n.byID); missing > 0 && mayGrow {
		n.byID = append(n.byID, make([]*Table, missing)...)
	}
	if int(ty.ID) < len(n.byID) {
		n.byID[ty.ID] = t
		return t
	}
	if n.far == nil {
		n.far = map[*Type]*Table{}
	}
	n.far[ty] = t
	return t
}

func (n *neighbours) forgetDropped() {
	for i, t := range n.byID {
		if t != nil && t.ID == 0 {
			n.byID[i] = nil
		}
	}
	for ty, t := range n.far {
		if t.ID == 0 {
			delete(n.far, ty)
		}
	}
}

// With returns the table that has the components of t, and ty.
func (w *World) With(t *Table, ty *Type) *Table {
	if next := t.with.near(ty); next != nil {
		return next
	}
	return w.remember(&t.with, ty, w.tableOf(t.allocator, append(t.typesBut(ty), ty)))
}

// Without returns the table that has the components of t, but for ty.
func (w *World) Without(t *Table, ty *Type) *Table {
	if next := t.without.near(ty); next != nil {
		return next
	}
	return w.remember(&t.without, ty, w.tableOf(t.allocator, t.typesBut(ty)))
}

func (t *Table) typesBut(ty *Type) []*Type {
	return slices.DeleteFunc(slices.Clone(t.Types), func(other *Type) bool { return other == ty })
}

// sweepIfDue is called before tables are made, by a caller that holds no empty one.
func (w *World) sweepIfDue() {
	if len(w.live) >= w.sweepAt {
		w.Sweep()
	}
}

// Sweep drops the empty tables, if they are many. It must not be called inside a loop. No order depends on which
// tables exist, so the game cannot tell.
func (w *World) Sweep() {
	droppable := func(t *Table) bool { return len(t.IDs) == 0 && len(t.Types) > 0 }
	empty := 0
	for _, t := range w.live {
		if droppable(t) {
			empty++
		}
	}
	if empty > spareTables+(len(w.live)-empty)/2 {
		var kept []*Table
		for _, t := range w.live {
			if droppable(t) {
				w.drop(t)
			} else {
				kept = append(kept, t)
			}
		}
		for _, t := range kept {
			t.with.forgetDropped()
			t.without.forgetDropped()
		}
		w.live = kept
		w.Sweeps++
	}
	w.sweepAt = 2 * max(len(w.live), spareTables)
}

func (w *World) drop(t *Table) {
	for _, ty := range t.Types {
		ty.setBase(t.ID, nil)
		ty.columns--
	}
	delete(w.byKey, tableKey(t.allocator, t.Types))
	w.Tables[t.ID] = w.Tables[0]
	w.freeIDs = append(w.freeIDs, t.ID)
	*t = Table{Types: t.Types, Transient: t.Transient, allocator: t.allocator}
}
