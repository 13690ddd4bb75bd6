package jsontext

import (
	"slices"
	"sync"

	"github.com/cairn-ecs/cairn/internal/encoding/token"
)

var (
	_ token.SplitWriter = (*Writer)(nil)
	_ token.SplitReader = (*Reader)(nil)
)

// Split implements [token.SplitWriter].
func (w *Writer) Split() token.Writer {
	part := splitWriters.Get().(*Writer)
	*part = Writer{Buf: part.Buf[:0], level: level{count: 1, layout: w.level.layout}, indent: w.indent}
	return part
}

// Join implements [token.SplitWriter].
func (w *Writer) Join(part token.Writer) {
	text := part.(*Writer).Buf
	w.reserve(len(text))
	w.Buf = append(w.Buf, text...)
	splitWriters.Put(part)
}

// splitWriters keeps the memory of parts from one save to the next.
var splitWriters = sync.Pool{New: func() any { return new(Writer) }}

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
