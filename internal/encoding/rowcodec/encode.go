// Package rowcodec converts one encoded row to tokens and back, by its archive type. It is the one
// definition of how a value looks in JSON and in MessagePack, which docs/formats.md describes.
package rowcodec

import (
	"strconv"

	"github.com/cairn-ecs/cairn/internal/data/encoded"
	"github.com/cairn-ecs/cairn/internal/data/wire"
	"github.com/cairn-ecs/cairn/internal/encoding/token"
	"github.com/cairn-ecs/cairn/persist/archive"
)

// An Encoder writes rows of a valid archive. It reuses its memory.
type Encoder struct {
	Prefabs []string // the archive's
	// QuoteLarge writes integers beyond 2^53 as strings, which JavaScript does not round.
	QuoteLarge bool
	// Spread lays large values out over several lines.
	Spread bool

	w       token.Writer
	r       wire.Reader
	entries []entry
	scratch []byte
}

// Write writes one row.
func (e *Encoder) Write(w token.Writer, t *archive.Type, row []byte) {
	e.w = w
	e.r = wire.Reader{Data: row}
	e.value(t, 0)
}

func (e *Encoder) value(t *archive.Type, depth int) {
	switch t.Kind {
	case archive.Float32, archive.Float64:
		e.w.Float(e.r.Uint(t.Size()), t.Size())
	case archive.Bool:
		e.w.Bool(e.r.Bool())
	case archive.String:
		e.w.Text(token.View(e.r.Bytes()))
	case archive.Entity, archive.Prefab:
		if ref := e.r.Uint(t.Size()); ref == 0 {
			e.w.Null()
		} else {
			e.w.Text(e.name(t, ref))
		}
	case archive.Complex64, archive.Complex128:
		e.w.Array(2, token.Inline)
		e.value(encoded.Part(t), depth)
		e.value(encoded.Part(t), depth)
		e.w.End()
	case archive.Struct:
		e.w.Object(len(t.Fields), e.layout(t, depth))
		for _, f := range t.Fields {
			e.w.Key(f.Name)
			e.value(f.Type, depth+1)
		}
		e.w.End()
	case archive.Union:
		e.union(t, depth)
	case archive.Array, archive.Slice, archive.Pointer, archive.Map:
		e.container(t, depth)
	default:
		e.integer(t, encoded.Bits(&e.r, t))
	}
}

func (e *Encoder) integer(t *archive.Type, bits uint64) {
	const exact = 1 << 53
	signed := t.Kind.Signed()
	switch name, member := memberName(t, bits); {
	case member:
		e.w.Text(name)
	case e.QuoteLarge && bits >= exact && (!signed || -bits >= exact) && len(t.Members) == 0:
		e.w.Text(e.name(t, bits))
	case signed:
		e.w.Int(int64(bits))
	default:
		e.w.Uint(bits)
	}
}

func memberName(t *archive.Type, bits uint64) (string, bool) {
	for _, m := range t.Members {
		if m.Value == bits {
			return m.Name, true
		}
	}
	return "", false
}

// name returns an integer, entity or prefab as text, which is valid until the next call.
func (e *Encoder) name(t *archive.Type, bits uint64) string {
	switch name, member := memberName(t, bits); {
	case member:
		return name
	case t.Kind == archive.Prefab:
		return e.Prefabs[bits-1]
	case t.Kind == archive.Entity:
		e.scratch, _ = archive.ID(bits).AppendText(e.scratch[:0])
	case t.Kind.Signed():
		e.scratch = strconv.AppendInt(e.scratch[:0], int64(bits), 10)
	default:
		e.scratch = strconv.AppendUint(e.scratch[:0], bits, 10)
	}
	return token.View(e.scratch)
}

func (e *Encoder) union(t *archive.Type, depth int) {
	n := e.r.Int(len(t.Fields))
	if n == 0 {
		e.w.Null()
		return
	}
	e.w.Object(1, token.Inline)
	e.w.Key(t.Fields[n-1].Name)
	e.value(t.Fields[n-1].Type, depth+1)
	e.w.End()
}

func (e *Encoder) container(t *archive.Type, depth int) {
	layout := e.layout(t, depth)
	switch n := encoded.Len(&e.r, t); {
	case n < 0:
		e.w.Null()
	case t.Kind == archive.Map:
		e.mapping(t, n, layout, depth)
	case t.Kind == archive.Pointer && !encoded.Nullable(t.Elem):
		// A pointer to what can be null is an array of one element, so that the two nulls differ.
		e.value(t.Elem, depth)
	case holdsBytes(t):
		e.w.Bytes(e.r.Take(n), layout)
	default:
		e.w.Array(n, layout)
		for range n {
			e.value(t.Elem, depth+1)
		}
		e.w.End()
	}
}

// isShort reports whether several values of t fit on a line.
func isShort(t *archive.Type) bool {
	return t.Kind == archive.Bool || t.Kind == archive.Entity || encoded.IsNumber(t) || encoded.IsComplex(t)
}

func holdsBytes(t *archive.Type) bool {
	return t.Elem.Kind == archive.Uint8 && len(t.Elem.Members) == 0
}

// layout chooses for the value that is next.
func (e *Encoder) layout(t *archive.Type, depth int) token.Layout {
	if !e.Spread || depth > 2 {
		return token.Inline
	}
	ahead := e.r
	switch {
	case len(encoded.Skip(&ahead, t)) <= 64:
		return token.Inline
	case t.Kind != archive.Struct && t.Kind != archive.Map && isShort(t.Elem):
		return token.Wrapped
	}
	return token.Lines
}
