package inspect

import (
	"math"
	"strconv"
	"unicode/utf8"

	"github.com/cairn-ecs/cairn/internal/data/encoded"
	"github.com/cairn-ecs/cairn/internal/data/wire"
	"github.com/cairn-ecs/cairn/persist/archive"
)

// Text shows a value on one line, with every digit of its numbers, and enums and prefabs by name. A
// string is given as it is, and quoted only inside another value. Unless limit is zero, text that is
// longer is cut to that many bytes and an ellipsis.
func (w *World) Text(n Node, limit int) string {
	if n.Type.Kind == archive.String {
		return clip(textOf(n.Data), limit)
	}
	return w.Literal(n, limit)
}

// Literal is [World.Text] with quotes around every string.
func (w *World) Literal(n Node, limit int) string {
	p := printer{w: w, limit: limit}
	p.value(n.Type, n.Data)
	return clip(p.buf, limit)
}

func clip(text []byte, limit int) string {
	if limit <= 0 || len(text) <= limit {
		return string(text)
	}
	for limit > 0 && !utf8.RuneStart(text[limit]) {
		limit--
	}
	return string(text[:limit]) + "…"
}

type printer struct {
	w     *World
	buf   []byte
	limit int
}

func (p *printer) add(s string) { p.buf = append(p.buf, s...) }

func (p *printer) value(t *archive.Type, data []byte) {
	if isTime(t) {
		var shown bool
		p.buf, shown = appendTime(p.buf, data)
		if shown {
			return
		}
	}
	switch {
	case nilable(t) && data[0] == 0:
		p.add("nil")
	case t.Kind == archive.Pointer:
		p.value(t.Elem, data[1:])
	case t.Kind == archive.String:
		text := textOf(data)
		if p.limit > 0 {
			text = text[:min(len(text), p.limit+utf8.UTFMax)]
		}
		p.buf = strconv.AppendQuote(p.buf, string(text))
	case encoded.IsComplex(t):
		half := encoded.Part(t)
		p.add(strconv.FormatComplex(complex(floatOf(half, data), floatOf(half, data[half.Size():])), 'g', -1, 8*t.Size()))
	case encoded.IsScalar(t):
		p.scalar(t, data)
	default:
		p.list(t, data)
	}
}

func (p *printer) list(t *archive.Type, data []byte) {
	open, end := "{", "}"
	switch t.Kind {
	case archive.Array, archive.Slice:
		open, end = "[", "]"
	case archive.Union:
		open = "("
		end = ")"
		p.add(fieldName(t, int((&wire.Reader{Data: data}).Uvarint())-1))
	default:
	}
	p.add(open)
	for part := range parts(t, data) {
		if p.limit > 0 && len(p.buf) > p.limit {
			return
		}
		if part.position > 0 && t.Kind != archive.Union {
			p.add(", ")
		}
		if t.Kind == archive.Struct {
			p.add(fieldName(t, part.position) + ": ")
		} else if t.Key != nil {
			p.value(t.Key, part.key)
			p.add(": ")
		}
		p.value(part.t, part.data)
	}
	p.add(end)
}

func (p *printer) scalar(t *archive.Type, data []byte) {
	bits := bitsOf(t, data)
	for _, m := range t.Members {
		if m.Value == bits && !numeral(m.Name) {
			p.add(m.Name)
			return
		}
	}
	switch {
	case t.Kind == archive.Bool:
		p.buf = strconv.AppendBool(p.buf, bits != 0)
	case t.Kind == archive.Entity:
		p.add(archive.ID(bits).String())
	case t.Kind == archive.Prefab:
		p.add(p.w.prefab(bits))
	case encoded.IsFloat(t):
		f, layout := floatOf(t, data), byte('f')
		if size := math.Abs(f); size != 0 && (size < 1e-6 || size >= 1e21) {
			layout = 'e'
		}
		p.buf = strconv.AppendFloat(p.buf, f, layout, -1, 8*t.Size())
	case t.Kind.Signed():
		p.buf = strconv.AppendInt(p.buf, int64(bits), 10)
	default:
		p.buf = strconv.AppendUint(p.buf, bits, 10)
	}
}

// prefab returns the key that a prefab reference means.
func (w *World) prefab(ref uint64) string {
	if ref == 0 || ref > uint64(len(w.Archive.Prefabs)) {
		return "none"
	}
	if key := w.Archive.Prefabs[ref-1]; key != "none" {
		return key
	}
	return keyNone
}

// keyNone tells a prefab whose key is "none" from no prefab.
const keyNone = `"none"`

func decimal(n uint64) string { return strconv.FormatUint(n, 10) }
