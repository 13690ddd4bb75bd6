package jsontext

import (
	"math"
	"slices"
	"strconv"
	"unicode/utf8"

	"github.com/mailru/easyjson/jwriter"

	"github.com/cairn-ecs/cairn/internal/encoding/token"
)

// perLine is how many elements share a line in [token.Wrapped].
const perLine = 16

// A Writer is the [token.Writer] of JSON. The zero value is ready for use.
type Writer struct {
	Pause func() // if not nil, called now and then

	full   []jwriter.Writer // what comes before out, after a Join
	out    jwriter.Writer
	level  level
	outer  []level
	indent int
	keyed  bool // a key awaits its value
	steps  uint
}

type level struct {
	count  int
	layout token.Layout
	closer byte // 0 outside all brackets
}

var _ token.Writer = (*Writer)(nil)

// Finish appends what was written to dst, and leaves the writer ready for another value.
func (w *Writer) Finish(dst []byte) []byte {
	w.level = level{}
	if b := &w.out.Buffer; b.Size() == len(b.Buf) && w.full == nil {
		dst, b.Buf = append(dst, b.Buf...), b.Buf[:0]
		return dst
	}
	size := w.out.Size() + 1
	for i := range w.full {
		size += w.full[i].Size()
	}
	s := sink{slices.Grow(dst, size), w.Pause}
	for i := range w.full {
		_, _ = w.full[i].DumpTo(&s)
	}
	_, _ = w.out.DumpTo(&s)
	w.full = nil
	return s.data
}

type sink struct {
	data  []byte
	pause func()
}

func (s *sink) Write(p []byte) (int, error) {
	if s.data = append(s.data, p...); s.pause != nil {
		s.pause()
	}
	return len(p), nil
}

// next writes what precedes a key or value, and returns the buffer with room for size more bytes.
func (w *Writer) next(size int) []byte {
	w.out.Buffer.EnsureSpace(size + 2 + len(margin))
	b := w.out.Buffer.Buf
	if w.keyed {
		w.keyed = false
		return b
	}
	if w.steps++; w.steps%1024 == 0 && w.Pause != nil {
		w.Pause()
	}
	l := &w.level
	if l.count > 0 {
		b = append(b, ',')
	}
	if l.layout == token.Lines || l.layout == token.Wrapped && l.count%perLine == 0 {
		b = append(b, w.newline()...)
	} else if l.count > 0 {
		b = append(b, ' ')
	}
	l.count++
	return b
}

const margin = "\n                "

func (w *Writer) newline() string { return margin[:min(1+2*w.indent, len(margin))] }

// Null implements [token.Writer].
func (w *Writer) Null() { w.out.Buffer.Buf = append(w.next(4), "null"...) }

// Bool implements [token.Writer].
func (w *Writer) Bool(b bool) { w.out.Buffer.Buf = strconv.AppendBool(w.next(5), b) }

// Int implements [token.Writer].
func (w *Writer) Int(n int64) { w.out.Buffer.Buf = strconv.AppendInt(w.next(20), n, 10) }

// Uint implements [token.Writer].
func (w *Writer) Uint(n uint64) { w.out.Buffer.Buf = strconv.AppendUint(w.next(20), n, 10) }

// Float implements [token.Writer]. What JSON has no number for becomes a string.
func (w *Writer) Float(bits uint64, width int) {
	f, usual := math.Float64frombits(bits), uint64(token.NaN64)
	if width == 4 {
		f, usual = float64(math.Float32frombits(uint32(bits))), token.NaN32
	}
	b := w.next(32)
	switch size := math.Abs(f); {
	case size >= 1e-6 && size < 1e15 && width == 8:
		b = appendPlain(b, f)
	case size >= 1e-6 && size < 1e15:
		b = strconv.AppendFloat(b, f, 'f', -1, 32)
	case bits == 0:
		b = append(b, '0')
	case f == 0:
		b = append(b, "-0.0"...) // many parsers take -0 for the integer 0
	case size <= math.MaxFloat64:
		b = strconv.AppendFloat(b, f, 'e', -1, 8*width)
	case f > 0:
		b = append(b, `"Infinity"`...)
	case f < 0:
		b = append(b, `"-Infinity"`...)
	case bits == usual:
		b = append(b, `"NaN"`...)
	default:
		b = append(strconv.AppendUint(append(b, `"NaN:`...), bits, 16), '"')
	}
	w.out.Buffer.Buf = b
}

// Text implements [token.Writer]. What is not UTF-8 becomes {"base64": "..."}, since jwriter would
// replace its bytes.
func (w *Writer) Text(s string) {
	switch {
	case simple(s):
		w.out.Buffer.Buf = append(append(append(w.next(len(s)+2), '"'), s...), '"')
	case utf8.ValidString(s):
		w.out.Buffer.Buf, w.out.NoEscapeHTML = w.next(0), true
		w.out.String(s)
	default:
		w.Object(1, token.Inline)
		w.Key("base64")
		w.out.Buffer.Buf = w.next(0)
		w.out.Base64Bytes([]byte(s))
		w.End()
	}
}

// simple reports whether s is short and needs no escapes.
func simple(s string) bool {
	for i := range len(s) {
		if !plain[s[i]] {
			return false
		}
	}
	return len(s) < 100
}

// Key implements [token.Writer]. The key must be UTF-8.
func (w *Writer) Key(s string) {
	if simple(s) {
		w.out.Buffer.Buf = append(append(append(w.next(len(s)+4), '"'), s...), `": `...)
	} else {
		w.Text(s)
		w.out.RawString(": ")
	}
	w.keyed = true
}

// Bytes implements [token.Writer].
func (w *Writer) Bytes(b []byte, layout token.Layout) {
	w.Array(len(b), layout)
	for _, c := range b {
		w.Uint(uint64(c))
	}
	w.End()
}

// Array implements [token.Writer].
func (w *Writer) Array(n int, layout token.Layout) { w.open('[', ']', n, layout) }

// Object implements [token.Writer].
func (w *Writer) Object(n int, layout token.Layout) { w.open('{', '}', n, layout) }

func (w *Writer) open(opener, closer byte, n int, layout token.Layout) {
	w.out.Buffer.Buf = append(w.next(1), opener)
	if n == 0 || layout == token.Wrapped && n <= perLine {
		layout = token.Inline
	}
	if layout != token.Inline {
		w.indent++
	}
	w.outer, w.level = append(w.outer, w.level), level{layout: layout, closer: closer}
}

// End implements [token.Writer].
func (w *Writer) End() {
	if w.level.layout != token.Inline {
		w.indent--
		w.out.RawString(w.newline())
	}
	w.out.RawByte(w.level.closer)
	last := len(w.outer) - 1
	w.level, w.outer = w.outer[last], w.outer[:last]
}
