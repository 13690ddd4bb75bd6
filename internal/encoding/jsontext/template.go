package jsontext

import (
	"encoding/binary"
	"strconv"

	"github.com/mailru/easyjson/jlexer"

	"github.com/cairn-ecs/cairn/internal/data/encoded"
	"github.com/cairn-ecs/cairn/internal/data/wire"
	"github.com/cairn-ecs/cairn/internal/encoding/token"
	"github.com/cairn-ecs/cairn/persist/archive"
)

// A template is the text that a [Writer] gives a struct of numbers on one line, with a gap for each number.
// Text that differs from it in any way is left to the lexer, which also words every error.
type template struct {
	gaps  []gap
	after string // the text after the last gap
	size  int    // that the text can reach
}

type gap struct {
	before string // the text since the last gap
	width  int    // of the number in a row
	float  bool
	signed bool
}

// maxTemplateSize bounds the memory of a template.
const maxTemplateSize = 2048

var (
	_ token.RowReader = (*Reader)(nil)
	_ token.RowWriter = (*Writer)(nil)
)

// newTemplate returns nil unless t is a number, or a struct of such types.
func newTemplate(t *archive.Type) *template {
	tp := &template{}
	if !tp.add(t) {
		return nil
	}
	return tp
}

func (tp *template) add(t *archive.Type) bool {
	if encoded.IsNumber(t) && len(t.Members) == 0 {
		tp.gaps = append(tp.gaps, gap{before: tp.after, width: t.Size(), float: encoded.IsFloat(t), signed: t.Kind.Signed()})
		tp.after = ""
		tp.size += maxNumberSize
		return tp.size <= maxTemplateSize
	}
	if t.Kind != archive.Struct {
		return false
	}
	tp.addText("{")
	for i, f := range t.Fields {
		if i > 0 {
			tp.addText(", ")
		}
		tp.addText(`"` + f.Name + `": `)
		if !simple(f.Name) || !tp.add(f.Type) {
			return false
		}
	}
	tp.addText("}")
	return tp.size <= maxTemplateSize
}

func (tp *template) addText(text string) {
	tp.after += text
	tp.size += len(text)
}

// RowFunc implements [token.RowWriter].
func (w *Writer) RowFunc(key string, t *archive.Type) func(row []byte) bool {
	tp := newTemplate(t)
	if tp == nil || !simple(key) {
		return nil
	}
	keyText := `"` + key + `": `
	return func(row []byte) bool {
		w.Buf = append(w.next(len(keyText)+tp.size), keyText...)
		text, ok := tp.write(w.Buf, row)
		if ok {
			w.Buf = text
		}
		w.keyed = !ok
		return ok
	}
}

// write returns false for a row with an integer that may have to be quoted.
func (tp *template) write(dst, row []byte) ([]byte, bool) {
	const largest = 1<<53 - 1
	for i := range tp.gaps {
		g := &tp.gaps[i]
		dst = append(dst, g.before...)
		bits := wire.Uint(row[:g.width])
		row = row[g.width:]
		if g.float {
			dst = appendFloat(dst, bits, g.width)
			continue
		}
		n := int64(bits)
		if g.signed {
			unused := 64 - 8*g.width
			n = n << unused >> unused
		}
		if n > largest || n < -largest || n < 0 && !g.signed {
			return nil, false
		}
		dst = strconv.AppendInt(dst, n, 10)
	}
	return append(dst, tp.after...), true
}

// RowFunc implements [token.RowReader].
func (r *Reader) RowFunc(t *archive.Type) func(dst []byte) ([]byte, bool) {
	tp := newTemplate(t)
	if tp == nil {
		return nil
	}
	// The lexer has consumed the key, and nothing after it.
	if len(tp.gaps) > 0 {
		tp.gaps[0].before = ": " + tp.gaps[0].before
	} else {
		tp.after = ": " + tp.after
	}
	return func(dst []byte) ([]byte, bool) {
		if r.err != nil {
			return dst, false
		}
		start := r.base + r.lexer.GetPos()
		row, length := tp.read(dst, r.clean[start:])
		if length == 0 {
			return dst, false
		}
		r.pos = start
		r.skipTo(start + length)
		r.lexer.WantComma()
		return row, true
	}
}

// NextKey implements [token.RowReader].
func (r *Reader) NextKey() ([]byte, bool) {
	text, start := r.clean, r.base+r.lexer.GetPos()
	if r.err != nil || start == len(text) || text[start] != ',' {
		return nil, false
	}
	// The scan of the whole text has shown that a bracket is still to come, so neither loop runs past the end.
	i := start + 1
	for text[i] == ' ' || text[i] == '\n' {
		i++
	}
	if text[i] != '"' {
		return nil, false
	}
	end := i + 1
	for plain[text[end]] {
		end++
	}
	if text[end] != '"' {
		return nil, false
	}
	r.step()
	r.pos = start
	r.skipTo(end + 1)
	r.lexer.WantColon()
	return text[i+1 : end], true
}

// skipTo moves the lexer past text that was read without it.
func (r *Reader) skipTo(offset int) {
	r.base = offset
	r.lexer = jlexer.Lexer{Data: r.clean[offset:]}
}

// read appends the row that text starts with. It also returns the length of that text, or 0 if it does
// not fit the template.
func (tp *template) read(dst, text []byte) ([]byte, int) {
	at := 0
	for i := range tp.gaps {
		g := &tp.gaps[i]
		if !hasAt(text, at, g.before) {
			return nil, 0
		}
		at += len(g.before)
		n := scanPlain(text[at:])
		bits, ok := n.bits(g)
		if !ok && n.length > 0 && g.float {
			var err error
			bits, err = token.Numeral{Text: text[at : at+n.length]}.Float(g.width)
			ok = err == nil
		}
		if !ok {
			return nil, 0
		}
		at += n.length
		dst = binary.LittleEndian.AppendUint64(dst, bits)
		dst = dst[:len(dst)-8+g.width]
	}
	if !hasAt(text, at, tp.after) {
		return nil, 0
	}
	return dst, at + len(tp.after)
}

// hasAt compares byte by byte, which for a few bytes is quicker than a call, above all in wasm.
func hasAt(text []byte, at int, want string) bool {
	if len(text)-at < len(want) {
		return false
	}
	for i := range len(want) {
		if text[at+i] != want[i] {
			return false
		}
	}
	return true
}
