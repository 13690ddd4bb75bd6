package govalue

import (
	"bytes"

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
				e.Overlay(f.Plan, dst.Add(f.Offset), src.Add(f.Offset))
			}
		}
	case p.Kind == archive.Array, p.Kind == archive.Slice && to.Len() == from.Len() && to.Len() > 0:
		for i := range to.Len() {
			e.Overlay(p.Elem, raw.Address(to.Index(i)), raw.Address(from.Index(i)))
		}
	case p.Kind == archive.Pointer && !to.IsNil() && !from.IsNil():
		e.Overlay(p.Elem, raw.Target(to), raw.Target(from))
	default:
		to.Set(from)
	}
}

func (e *Encoder) sameEncoding(p *Plan, a, b raw.Pointer) bool {
	first, err := e.Append(nil, p, a)
	if err != nil {
		return false
	}
	second, err := e.Append(nil, p, b)
	return err == nil && bytes.Equal(first, second)
}
