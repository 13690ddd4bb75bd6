package storage

import (
	"unsafe"

	"github.com/cairn-ecs/cairn/internal/storage/raw"
)

// Get returns the address of e's value of a type that lives on entities, or nil.
func (t *Type) Get(e Entity) raw.Pointer { return t.GetOr(e, GetSlowly) }

// GetOr is Get, given [GetSlowly]. It is written to stay within the compiler's budget for inlining, together with its
// callers in package ecs: a call of a parameter counts for a third of any other, and a call of [raw.Layout.At] would
// be too much.
//
// Invariant: a record that has the entity's generation names a row within each column of its table.
func (t *Type) GetOr(e Entity, slowly func(*Type, Entity) raw.Pointer) (none raw.Pointer) {
	if uint32(e) < uint32(len(*t.Records)) {
		r := (*t.Records)[uint32(e)]
		if t.Bases[r.Table] != nil && r.Generation == uint32(e>>32) {
			return raw.Pointer(unsafe.Add(unsafe.Pointer(t.Bases[r.Table]), uintptr(r.Row)*t.Size))
		}
		return // Naming the nil would cost one point too many.
	}
	return slowly(t, e)
}

// GetSlowly is [Type.Get] for any entity and any form of storage.
func GetSlowly(t *Type, e Entity) raw.Pointer {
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
