package jsontext

import (
	"encoding/base64"
	"math"
	"slices"
	"strconv"
	"unicode/utf8"

	"github.com/mailru/easyjson/jwriter"

	"github.com/cairn-ecs/cairn/internal/encoding/token"
)

// perLine is how many elements share a line in [token.Wrapped].
const perLine = 16

// A Writer is the [token.Writer] of JSON. It appends to Buf. The zero value is ready for use.
type Writer struct {
	Buf   []byte // what was written so far
	Pause func() // if not nil, called now and then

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
	dst = append(dst, w.Buf...)
	w.Buf = w.Buf[:0]
	w.level = level{}
	return dst
}

// reserve makes room for size more bytes. Append alone would grow a large text by a quarter, and copy it five times over.
func (w *Writer) reserve(size int) {
	if cap(w.Buf)-len(w.Buf) < size {
		w.Buf = slices.Grow(w.Buf, len(w.Buf)+size)
	}
}

// next writes what precedes a key or value, and returns the buffer with room for size more bytes.
func (w *Writer) next(size int) []byte {
	w.reserve(size + 2 + len(margin))
	b := w.Buf
	if w.keyed {
		w.keyed = false
		return b
	}
	w.steps++
	if w.steps%1024 == 0 && w.Pause != nil {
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
func (w *Writer) Null() { w.Buf = append(w.next(4), "null"...) }

// Bool implements [token.Writer].
func (w *Writer) Bool(b bool) { w.Buf = strconv.AppendBool(w.next(5), b) }

// Int implements [token.Writer].
func (w *Writer) Int(n int64) { w.Buf = strconv.AppendInt(w.next(20), n, 10) }

// Uint implements [token.Writer].
func (w *Writer) Uint(n uint64) { w.Buf = strconv.AppendUint(w.next(20), n, 10) }

// Float implements [token.Writer]. What JSON has no number for becomes a string.
func (w *Writer) Float(bits uint64, width int) {
	w.Buf = appendFloat(w.next(maxNumberSize), bits, width)
}

// maxNumberSize is more than the length of any number's text.
const maxNumberSize = 32

func appendFloat(b []byte, bits uint64, width int) []byte {
	f := math.Float64frombits(bits)
	usualNaN := uint64(token.NaN64)
	if width == 4 {
		f = float64(math.Float32frombits(uint32(bits)))
		usualNaN = token.NaN32
	}
	switch size := math.Abs(f); {
	case size >= 1e-6 && size < 1e15 && width == 8:
		return appendPlain(b, f)
	case size >= 1e-6 && size < 1e15:
		return strconv.AppendFloat(b, f, 'f', -1, 32)
	case bits == 0:
		return append(b, '0')
	case f == 0:
		return append(b, "-0.0"...) // many parsers take -0 for the integer 0
	case size <= math.MaxFloat64:
		return strconv.AppendFloat(b, f, 'e', -1, 8*width)
	case f > 0:
		return append(b, `"Infinity"`...)
	case f < 0:
		return append(b, `"-Infinity"`...)
	case bits == usualNaN:
		return append(b, `"NaN"`...)
	}
	b = strconv.AppendUint(append(b, `"NaN:`...), bits, 16)
	return append(b, '"')
}

// Text implements [token.Writer]. What is not UTF-8 becomes {"base64": "..."}, since jwriter would
// replace its bytes.
func (w *Writer) Text(s string) {
	switch {
	case simple(s):
		b := append(w.next(len(s)+2), '"')
		b = append(b, s...)
		b = append(b, '"')
		w.Buf = b
	case utf8.ValidString(s):
		escaper := jwriter.Writer{NoEscapeHTML: true}
		escaper.String(s)
		escaped, _ := escaper.BuildBytes() // Only a writer that was given an error fails.
		w.Buf = append(w.next(len(escaped)), escaped...)
	default:
		w.Object(1, token.Inline)
		w.Key("base64")
		w.Text(base64.StdEncoding.EncodeToString([]byte(s)))
		w.End()
	}
}

// simple reports whether s needs no escapes.
func simple(s string) bool {
	for i := range len(s) {
		if !plain[s[i]] {
			return false
		}
	}
	return true
}

// Key implements [token.Writer]. The key must be UTF-8.
func (w *Writer) Key(s string) {
	if simple(s) {
		b := append(w.next(len(s)+4), '"')
		b = append(b, s...)
		b = append(b, `": `...)
		w.Buf = b
	} else {
		w.Text(s)
		w.Buf = append(w.Buf, ": "...)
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
	w.Buf = append(w.next(1), opener)
	if n == 0 || layout == token.Wrapped && n <= perLine {
		layout = token.Inline
	}
	if layout != token.Inline {
		w.indent++
	}
	w.outer = append(w.outer, w.level)
	w.level = level{layout: layout, closer: closer}
}

// End implements [token.Writer].
func (w *Writer) End() {
	if w.level.layout != token.Inline {
		w.indent--
		w.Buf = append(w.Buf, w.newline()...)
	}
	w.Buf = append(w.Buf, w.level.closer)
	last := len(w.outer) - 1
	w.level = w.outer[last]
	w.outer = w.outer[:last]
}
