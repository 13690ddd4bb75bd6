package storage

import (
	"reflect"
	"unsafe"
)

// A Role says where the values of a type live. The numbers are those of archive.Role.
type Role uint8

// The roles.
const (
	Component   Role = iota // in the columns of tables
	Sparse                  // in Set, by entity
	Relation                // in Set, by source entity: one edge, or a slice sorted by the target's index
	Resource                // at Value
	Command                 // in Set.Rows, whose IDs are positions in the queue
	PrefabState             // in Set.Rows, whose IDs are prefabs
)

// OnEntities reports whether the values belong to entities.
func (r Role) OnEntities() bool { return r == Component || r == Sparse || r == Relation }

// A Type is a Go type registered with one world.
type Type struct {
	Layout
	// Records locates a saved entity's value in Bases: the columns by table ID, nil where absent. They are the
	// world's records for a Component, and otherwise those of Set. An entity past their end takes a longer way.
	Records *[]Record
	Bases   []unsafe.Pointer
	// thin takes the place of Bases, and leaves Records empty, for a Component that few of very many tables have.
	thin    map[uint32]unsafe.Pointer
	columns int // how many tables have it

	Set          Set
	TransientSet Set            // the rows of transient entities
	Value        unsafe.Pointer // of a Resource; it never moves
	ID           uint32
	Role         Role
	// Watched means that changes of this type may be wanted, in the journal or in Writes.
	Watched bool
	Tracked bool    // the game announces its writes
	Writes  *Writes // nil until a slot relies on that
	Edges   *Edges  // of a Relation that is not Opaque
	Handle  any     // belongs to package ecs

	Name        string
	RenamedFrom []string
	Version     int
	Transient   bool
	Hidden      bool // it is a part of another type, and no observer hears of it
	Opaque      bool // stands for a saved type that the game does not know
	// Declared is the type that the game named. It differs from Go only for a relation, where it is
	// the payload, and Go is struct{Target Entity; Value Declared}, a slice of that, or either without Value.
	Declared reflect.Type
	// Idle, if not nil, reports that a resource holds nothing, so that a save needs no row for it.
	Idle func() bool

	pending   Rows            // items of queued changes; of a Command, those that were submitted
	leaving   map[Entity]bool // entities whose later changes must wait behind a queued one
	removed   Rows            // items that the journal refers to
	observers int
	world     *World
	traits    *traits // of an item, once [Type.Deep] has asked
}

// Get returns the address of e's value of a type that lives on entities, or nil.
func (t *Type) Get(e Entity) unsafe.Pointer { return t.GetOr(e, GetSlowly) }

// GetOr is Get, given [GetSlowly]. It is written to stay within the compiler's budget for inlining, together with its
// callers in package ecs: a call of a parameter counts for a third of any other.
func (t *Type) GetOr(e Entity, slowly func(*Type, Entity) unsafe.Pointer) (none unsafe.Pointer) {
	if uint32(e) < uint32(len(*t.Records)) {
		r := (*t.Records)[uint32(e)]
		if t.Bases[r.Table] != nil && r.Generation == uint32(e>>32) {
			return unsafe.Add(t.Bases[r.Table], uintptr(r.Row)*t.Size)
		}
		return // Naming the nil would cost one point too many.
	}
	return slowly(t, e)
}

// GetSlowly is [Type.Get] for any entity and any form of storage.
func GetSlowly(t *Type, e Entity) unsafe.Pointer {
	if t.Role != Component {
		set := t.SetOf(e)
		if row := set.Row(e); row >= 0 {
			return t.At(set.Base, row)
		}
	} else if r := t.world.Find(e); r != nil {
		if base := t.Base(r.Table); base != nil {
			return t.At(base, int(r.Row))
		}
	}
	return nil
}

// SetOf returns the set that holds e's row of a type that is not a Component, if e has one.
func (t *Type) SetOf(e Entity) *Set {
	if e.Transient() {
		return &t.TransientSet
	}
	return &t.Set
}

// Item returns the layout of what is set or removed in one step: an edge of a relation, or else a value.
func (t *Type) Item() *Layout {
	if t.Edges != nil {
		return &t.Edges.Layout
	}
	return &t.Layout
}

// A Layout moves values of one Go type as raw memory.
//
// Invariant: a word that holds a pointer is only ever read and written as a pointer, so the garbage
// collector and escape analysis both see it. Arrays come from make, with their real type.
type Layout struct {
	Size     uintptr
	pointers []bool // for each word; nil if there is no pointer
	Go       reflect.Type
	// Make allocates n zero values. CopyAll and ClearAll are copy and clear on n values.
	Make     func(n int) unsafe.Pointer
	CopyAll  func(dst, src unsafe.Pointer, n int)
	ClearAll func(p unsafe.Pointer, n int)
}

const wordSize = unsafe.Sizeof(uintptr(0))

// LayoutOf returns the layout of T.
func LayoutOf[T any]() Layout {
	l := Layout{
		Go:       reflect.TypeFor[T](),
		Make:     func(n int) unsafe.Pointer { return unsafe.Pointer(unsafe.SliceData(make([]T, n))) },
		CopyAll:  func(dst, src unsafe.Pointer, n int) { copy(unsafe.Slice((*T)(dst), n), unsafe.Slice((*T)(src), n)) },
		ClearAll: func(p unsafe.Pointer, n int) { clear(unsafe.Slice((*T)(p), n)) },
	}
	l.Size = l.Go.Size()
	l.findPointers(l.Go, 0)
	return l
}

func (l *Layout) findPointers(t reflect.Type, offset uintptr) (found bool) {
	words := uintptr(1)
	switch t.Kind() {
	case reflect.Struct:
		for i := range t.NumField() {
			f := t.Field(i)
			found = l.findPointers(f.Type, offset+f.Offset) || found
		}
		return found
	case reflect.Array:
		for i := 0; i < t.Len() && l.findPointers(t.Elem(), offset+uintptr(i)*t.Elem().Size()); i++ {
			found = true
		}
		return found
	case reflect.Interface:
		words = 2
	case reflect.String, reflect.Slice, reflect.Pointer, reflect.UnsafePointer, reflect.Map, reflect.Chan, reflect.Func:
	default:
		return false
	}
	if l.pointers == nil {
		l.pointers = make([]bool, l.Size/wordSize)
	}
	for i := range words {
		l.pointers[offset/wordSize+i] = true
	}
	return true
}

// At returns the address of value i of an array.
func (l *Layout) At(base unsafe.Pointer, i int) unsafe.Pointer {
	return unsafe.Add(base, uintptr(i)*l.Size)
}

// Copy copies one value. src does not escape, though what it points to does. It is just small enough to inline.
func (l *Layout) Copy(dst, src unsafe.Pointer) {
	if l.pointers != nil {
		for i, pointer := range l.pointers {
			to, from := unsafe.Add(dst, uintptr(i)*wordSize), unsafe.Add(src, uintptr(i)*wordSize)
			if pointer {
				*(*unsafe.Pointer)(to) = *(*unsafe.Pointer)(from)
			} else {
				*(*uintptr)(to) = *(*uintptr)(from)
			}
		}
		return
	}
	switch l.Size {
	case 4:
		*(*[4]byte)(dst) = *(*[4]byte)(src)
	case 8:
		*(*[8]byte)(dst) = *(*[8]byte)(src)
	case 16:
		*(*[16]byte)(dst) = *(*[16]byte)(src)
	default:
		copy(unsafe.Slice((*byte)(dst), l.Size), unsafe.Slice((*byte)(src), l.Size))
	}
}

// release lets the garbage collector have what n unused values point to.
func (l *Layout) release(p unsafe.Pointer, n int) {
	if l.pointers != nil {
		l.ClearAll(p, n)
	}
}

// swapRemove moves value last of an array into the place of value row.
func (l *Layout) swapRemove(base unsafe.Pointer, row, last int) {
	if row != last {
		l.Copy(l.At(base, row), l.At(base, last))
	}
	l.release(l.At(base, last), 1)
}

// regrow returns a new array of the given capacity, which starts with the n values at base.
func (l *Layout) regrow(base unsafe.Pointer, n, capacity int) unsafe.Pointer {
	grown := l.Make(capacity)
	l.CopyAll(grown, base, n)
	return grown
}

// grownIDs returns a copy of ids with room for n more.
func grownIDs(ids []Entity, n int) []Entity {
	return append(make([]Entity, 0, max(len(ids)+n, 2*cap(ids), 8)), ids...)
}

// DefaultName returns the name under which a type is saved unless the game gives another.
func DefaultName(t reflect.Type) string {
	if t.PkgPath() == "" {
		return t.String()
	}
	return t.PkgPath() + "." + t.Name()
}
