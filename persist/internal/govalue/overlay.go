package govalue

import (
	"bytes"
	"unsafe"

	"github.com/cairn-ecs/cairn/persist/archive"
)

// Overlay makes the value at dst encode as the one at src does, and changes as little of it as it can. So an edit of one
// field keeps the fields that are not saved, and the pointers that the game shares. dst may take over memory of src.
func (e *Encoder) Overlay(p *Plan, dst, src unsafe.Pointer) {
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
				e.Overlay(f.Plan, unsafe.Add(dst, f.Offset), unsafe.Add(src, f.Offset))
			}
		}
	case p.Kind == archive.Array, p.Kind == archive.Slice && to.Len() == from.Len() && to.Len() > 0:
		for i := range to.Len() {
			e.Overlay(p.Elem, to.Index(i).Addr().UnsafePointer(), from.Index(i).Addr().UnsafePointer())
		}
	case p.Kind == archive.Pointer && !to.IsNil() && !from.IsNil():
		e.Overlay(p.Elem, to.UnsafePointer(), from.UnsafePointer())
	default:
		to.Set(from)
	}
}

func (e *Encoder) sameEncoding(p *Plan, a, b unsafe.Pointer) bool {
	first, err := e.Append(nil, p, a)
	if err != nil {
		return false
	}
	second, err := e.Append(nil, p, b)
	return err == nil && bytes.Equal(first, second)
}
