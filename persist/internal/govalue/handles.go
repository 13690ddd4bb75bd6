package govalue

import (
	"reflect"
	"unique"

	"github.com/cairn-ecs/cairn/internal/data/fault"
	"github.com/cairn-ecs/cairn/internal/storage/raw"
	"github.com/cairn-ecs/cairn/internal/storage/typerules"
)

// A Fixup finishes a value whose fields have been loaded.
type Fixup func(value raw.Pointer)

// Intern is the Fixup of a unique.Handle[T], which loads with a pointer to a T of its own.
func Intern[T comparable](value raw.Pointer) {
	handle := raw.As[unique.Handle[T]](value)
	if *handle != (unique.Handle[T]{}) {
		*handle = unique.Make(handle.Value())
	}
}

// classify applies what [typerules] says of the plan's type, which has no encoding.
func (c *compiler) classify(p *Plan, path string) error {
	switch typerules.ClassOf(p.Go) {
	case typerules.Unsavable:
		return cannotSave(path, p.Go.String())
	case typerules.Interned:
		held := p.Go.Field(0).Type.Elem()
		p.fixup = c.rules[held].Intern
		if p.fixup == nil {
			return fault.New(fault.ErrSchema, "%s: a %v would load unequal to every other; declare persist.Interned[%v](w)", path, p.Go, held)
		}
	case typerules.Script:
		p.fixup = forgetObject(p.Go)
	default:
	}
	return nil
}

// forgetObject returns the Fixup of a js.Value. One that has a pointer in its last field is a number in a
// table of the page that saved it, and would stand for some other object here. It becomes undefined.
func forgetObject(t reflect.Type) Fixup {
	pointer := t.Field(t.NumField() - 1).Offset
	return func(value raw.Pointer) {
		if *raw.As[raw.Pointer](raw.Add(value, pointer)) != nil {
			raw.Value(t, value).SetZero()
		}
	}
}
