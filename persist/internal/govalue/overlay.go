package govalue

import (
	"bytes"
	"reflect"

	"github.com/cairn-ecs/cairn/internal/storage/raw"
	"github.com/cairn-ecs/cairn/persist/archive"
)

// Overlay makes the value at dst encode as the one at src does, and changes as little of it as it can. So an edit of one
// field keeps the fields that are not saved, and the pointers that the game shares. dst may take over memory of src.
func (e *Encoder) Overlay(p *Plan, dst, src raw.Pointer) {
	if e.sameEncoding(p, dst, src) {
		return
	}
	to, from := p.At(dst), p.At(src)
	switch {
	case p.StandIn != nil, p.fixup != nil:
		to.Set(from)
	case p.Kind == archive.Struct:
		for _, f := range p.Fields {
			if !f.reset {
				e.Overlay(f.Plan, raw.Add(dst, f.Offset), raw.Add(src, f.Offset))
			}
		}
	case p.Kind == archive.Array, p.Kind == archive.Slice && to.Len() == from.Len() && to.Len() > 0:
		for i := range to.Len() {
			e.Overlay(p.Elem, raw.Address(to.Index(i)), raw.Address(from.Index(i)))
		}
	case p.Kind == archive.Pointer && !to.IsNil() && !from.IsNil():
		e.Overlay(p.Elem, raw.Target(to), raw.Target(from))
	case p.Kind == archive.Map && !to.IsNil() && !from.IsNil():
		e.overlayMap(p, to, from)
	case p.Kind == archive.Union && !to.IsNil() && !from.IsNil() && to.Elem().Type() == from.Elem().Type():
		e.overlayVariant(p, to, from)
	default:
		to.Set(from)
	}
}

// overlayMap gives a map the entries of another. Those whose keys it had already are overlaid.
func (e *Encoder) overlayMap(p *Plan, to, from reflect.Value) {
	for _, key := range from.MapKeys() {
		if had := to.MapIndex(key); had.IsValid() {
			from.SetMapIndex(key, e.overlaid(p.Elem, had, from.MapIndex(key)))
		}
	}
	to.Clear()
	for entry := from.MapRange(); entry.Next(); {
		to.SetMapIndex(entry.Key(), entry.Value())
	}
}

// overlayVariant is Overlay for two interfaces that hold the same type.
func (e *Encoder) overlayVariant(p *Plan, to, from reflect.Value) {
	for _, variant := range p.Fields {
		if variant.Plan.Go == from.Elem().Type() {
			to.Set(e.overlaid(variant.Plan, to.Elem(), from.Elem()))
			return
		}
	}
	to.Set(from)
}

// overlaid is Overlay for values that have no address. It returns the new value of to.
func (e *Encoder) overlaid(p *Plan, to, from reflect.Value) reflect.Value {
	dst, src := reflect.New(to.Type()).Elem(), reflect.New(to.Type()).Elem()
	dst.Set(to)
	src.Set(from)
	e.Overlay(p, raw.Address(dst), raw.Address(src))
	return dst
}

func (e *Encoder) sameEncoding(p *Plan, a, b raw.Pointer) bool {
	first, err := e.Append(nil, p, a)
	if err != nil {
		return false
	}
	second, err := e.Append(nil, p, b)
	return err == nil && bytes.Equal(first, second)
}
