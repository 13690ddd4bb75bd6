package jsontext

import (
	"slices"

	"github.com/cairn-ecs/cairn/internal/encoding/token"
)

var (
	_ token.SplitWriter = (*Writer)(nil)
	_ token.SplitReader = (*Reader)(nil)
)

// Split implements [token.SplitWriter].
func (w *Writer) Split() token.SplitWriter {
	return &Writer{level: level{count: 1, layout: w.level.layout}, indent: w.indent}
}

// Len implements [token.SplitWriter].
func (w *Writer) Len() int { return len(w.Buf) }

// Grow implements [token.SplitWriter].
func (w *Writer) Grow(size int) { w.Buf = slices.Grow(w.Buf, size) }

// Join implements [token.SplitWriter].
func (w *Writer) Join(part token.SplitWriter) {
	text := part.(*Writer).Buf
	w.reserve(len(text))
	w.Buf = append(w.Buf, text...)
}

// markGap is about how many bytes lie between two marks.
const markGap = 64 << 10

// A mark is where an object starts, in a list that is a value of the outermost object.
type mark struct{ list, at int }

// Split implements [token.SplitReader].
func (r *Reader) Split(most int) []token.Reader {
	list := r.base + r.lexer.GetPos() - 1
	marks := slices.DeleteFunc(slices.Clone(r.marks), func(m mark) bool { return m.list != list })
	n := min(most, len(marks)/4)
	if n < 2 || r.err != nil {
		return nil
	}
	part := new(*r)
	parts := []token.Reader{part}
	for i := 1; i < n; i++ {
		part.stop = marks[i*len(marks)/n].at
		part = new(*part)
		part.Seek(part.stop)
		part.stop = 0
		parts = append(parts, part)
	}
	return parts
}

// Resume implements [token.SplitReader].
func (r *Reader) Resume(last token.Reader) { *r = *last.(*Reader) }
